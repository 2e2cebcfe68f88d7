/* Draws a view as text of TEXT_COLUMNS. */
#pragma once

#include "kernel/measure/view/view.h"

void render_section(const struct sink *sink, const struct view_section *section);
/* With a blank line before each section, unless it opens the report. `begun` tells, and is set. */
void render_view(const struct sink *sink, const struct view *view, bool *begun);

/* render_plot.c */
/* Draws nothing for so few dots that their table says it all. */
void render_curve(const struct sink *sink, const struct view_curve *curve);
void render_grid(const struct sink *sink, const struct view_grid *grid);
/* Draws [ticks, count] pairs, merging neighbours so that separate peaks and the tail stay apart. */
void render_histogram(const struct sink *sink, const struct point *points, size_t count);
