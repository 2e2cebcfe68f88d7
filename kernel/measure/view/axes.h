/* The axes that suit a curve, for whatever draws it. */
#pragma once

#include "kernel/measure/view/view.h"

struct axis {
    double low, high;
    bool logarithmic, in_bytes;
};

/* They just hold the dots, and the intervals as far as those do not dwarf them. UNKNOWN if there are no dots. */
struct axes {
    struct axis x, y;
};
struct axes axes_of(const struct view_curve *curve);

/* From 0 at the low end to 1 at the high end. */
static inline double along(struct axis axis, double value) {
    double share = axis.logarithmic ? log_two(value / axis.low) / log_two(axis.high / axis.low)
                                    : (value - axis.low) / (axis.high - axis.low);
    return smaller(larger(share, 0), 1);
}
