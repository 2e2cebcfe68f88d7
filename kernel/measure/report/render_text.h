/* Draws a view as text of TEXT_COLUMNS. */
#pragma once

#include "kernel/measure/view/view.h"

void render_section(const struct sink *sink, const struct view_section *section);
/* With a blank line before each section, unless it opens the report. `begun` tells, and is set. */
void render_view(const struct sink *sink, const struct view *view, bool *begun);
