/* The frame of a chart in inline SVG: its caption, its legend and its axes. */
#pragma once

#include "kernel/measure/view/axes.h"
#include "tools/formats/markup.h"

#define LEFT 58.0
#define RIGHT 456.0
#define TOP 12.0
#define BOTTOM 222.0
enum { COLOURS = 8 }; /* The classes s0 to s7 of page.css. */

struct frame {
    FILE *out;
    struct axes axes; /* With an unknown y, it has no such axis. */
    double bottom;
    const char *y_suffix;
};

static inline double x_at(const struct frame *frame, double value) {
    return LEFT + along(frame->axes.x, value) * (RIGHT - LEFT);
}

static inline double y_at(const struct frame *frame, double value) {
    return frame->bottom - along(frame->axes.y, value) * (frame->bottom - TOP);
}

/* With a legend of the `curve`'s lines, unless that is NULL. */
void frame_begin(const struct frame *frame, const char *caption, const char *x_title, const struct view_curve *curve);
void frame_end(const struct frame *frame);
