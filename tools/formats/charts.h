/* Draws curves and grids as inline SVG. */
#pragma once

#include <stdio.h>

#include "kernel/measure/view/view.h"

/* A histogram takes two charts: its body and its tail. */
void write_curve(const struct view_curve *curve, FILE *out);
void write_grid(const struct view_grid *grid, FILE *out);
