/* The one estimator: from a point's visits to a figure, an interval and a status. Pure arithmetic.
 *
 * A reading is one visit, or for code that is measured at several layouts, the mean of one visit at each. The figure is
 * the middle of the readings, and the interval bounds their median by the sign test, which assumes nothing of their
 * distribution. Errors that all readings share then widen it. docs/method.md has the reasoning. */
#pragma once

#include "kernel/measure/stats/visit.h"

/* With fewer, even readings that all lie on one side of the median could be chance: 1 in 200, and 1 in 1,000. */
enum { READINGS_LEAST = 8, RATIO_READINGS_LEAST = 10, READINGS_LIMIT = 1000 };

struct visits {
    struct visit *kept;
    size_t count, made;
    size_t layouts; /* 1 or more. */
};

/* Why a figure cannot be trusted. */
enum doubt { DOUBT_NONE, DOUBT_FEW, DOUBT_NO_CYCLES, DOUBT_SHARED, DOUBT_SCATTERED, DOUBT_TWO_SPEEDS, DOUBT_BENT };

struct interval {
    double value, low, high;
};

struct estimate {
    struct interval cycles; /* UNKNOWN where there are none. */
    double ticks, figure;   /* The second is in cycles, or in what stands in for them. */
    enum doubt doubt;
    bool is_quiet;                    /* It rests on visits in which the core was ours alone. */
    size_t made, readings;            /* Visits in all, and the readings that it rests on. */
    double least_cycles, most_cycles; /* Of its visits, less a tenth at each end. */
    struct found_speed {
        double cycles;
        size_t readings;
    } speeds[2];              /* The faster first. With no readings unless there are two. */
    const char *speeds_cause; /* For a benchmark that knows it. */
    double bend, bias;        /* As in `struct visit`. */
    double ticks_per_cycle, fewest_ticks_per_cycle, most_ticks_per_cycle, multiply_cycles;
    double probe_width, quiet_share;
};

/* Whether the estimator would rest a figure on it. */
bool visit_is_usable(const struct visit *visit, const struct idle *idle);
/* Of one visit or more. */
struct estimate estimate_of(const struct visits *visits, const struct idle *idle);

/* The same of what a counter read in them, which has no clock's errors to widen it. One reading gives no bounds. Leaves
 * the counts in place of the visits' figures, and what those gave in `figure`. */
struct interval estimate_count(struct visits *visits, const struct idle *idle, double *figure);

/* Whether its visits differ by more than its figure is trusted to, as code does that minds where it lies. */
bool layout_matters(const struct estimate *estimate);

/* The fewest pairs that give a ratio its bounds. */
size_t ratio_readings_least(size_t family);
/* `new` over `old`, whose visits were made in pairs. Where it is a matter of chance which code is called old, the
 * bounds miss 1 twice in a thousand times, whatever the machine does. They are UNKNOWN for too few pairs. `added`
 * cycles count on both sides. In a large `family` of ratios that are judged together, the bounds are wider, so that
 * any of them misses no more often than one of ten does. `was_quiet` tells whether it rests on a core that was ours
 * alone. */
struct interval estimate_ratio(const struct visits *new, const struct visits *old, double added, size_t family,
                               const struct idle *idle, bool *was_quiet);
