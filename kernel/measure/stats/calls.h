/* What a long series of single calls shows of a function's cost, and so how many calls its average needs.
 * Pure arithmetic. */
#pragma once

#include "kernel/measure/base/freestanding.h"

struct call_pattern {
    size_t count;       /* Of the calls that were looked at. */
    size_t needed;      /* The fewest whose average stands for them all. */
    size_t period;      /* Rare work recurs after so many. 1 if there is none, or if it follows no rule. */
    double early, late; /* What a call costs in its second eighth, and in its second half. */
    bool has_trend;     /* The cost keeps rising or falling from the one to the other. */
};

/* The costs have had the machine's disturbance taken out, and each includes `base`. `least` calls are to be made
 * anyway. A cost has to exceed the usual by `jitter` to count as rare work, and averages that differ by the share
 * `tolerance` are alike. */
struct call_pattern pattern_of_calls(const float *costs, size_t count, double base, size_t least, double jitter,
                                     double tolerance);
double mean_cost(const float *costs, size_t count);
