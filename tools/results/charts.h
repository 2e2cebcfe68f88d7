/* One row's charts as inline SVG: the overlaid histograms, the tail plot, and the curve if it has one. */
#pragma once

#include <stdio.h>

#include "tools/results/comparison.h"

enum { SIDE_COLOURS = 6 }; /* The classes s0 to s5 of page.css. */

void write_charts(const struct comparison *comparison, const struct row *row, FILE *out);
