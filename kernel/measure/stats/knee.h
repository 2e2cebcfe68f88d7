/* Where a curve of costs stops going on as it has: the point at which something in the core overflows. Pure. */
#pragma once

#include "kernel/measure/record/value.h"

#define KNEE_MIDDLE 0.5
#define KNEE_FOOT 0.15
enum { KNEE_CURVE_LIMIT = 256, KNEE_LIMIT = 4 };

struct knee {
    size_t index;        /* Of the last point that still fits. The next one does not. */
    double below, above; /* The cost a little before and a little past it. */
    double limit;        /* The cost between them that parts what fits from what does not. */
    bool is_step;        /* It rises at once, and not along a ramp. */
};

/* `curve` has positive values, in rising order of x. More is never cheaper, so a point above a later one counts as
 * disturbed. Returns the knees that stand clear of the curve's own scatter, from left to right. Each lies
 * where the cost has made `share` of its rise: the middle suits a step, and the foot a ramp. */
size_t find_knees(const struct point *curve, size_t count, double share, struct knee out[KNEE_LIMIT]);

/* The slope of a curve that should be straight, by Theil's method: the median slope from each point of its first half
 * to its partner in the second. The first are read in `from` and the second in `to`, so the curve's two bounds give the
 * slope's. `doubt` is the slopes' interquartile range, as a share. UNKNOWN for fewer than four points. */
struct line_fit {
    double slope, doubt;
};
struct line_fit fit_line(const struct point *from, const struct point *to, size_t count);
