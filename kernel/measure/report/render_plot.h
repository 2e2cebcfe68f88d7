/* Curves, histograms and grids in a few rows of text. */
#pragma once

#include "kernel/measure/view/view.h"

/* Draws nothing for so few dots that their table says it all. */
void render_curve(const struct sink *sink, const struct view_curve *curve);
void render_grid(const struct sink *sink, const struct view_grid *grid);
/* Draws [ticks, count] pairs, merging neighbours so that separate peaks and the tail stay apart. */
void render_histogram(const struct sink *sink, const struct point *points, size_t count);
