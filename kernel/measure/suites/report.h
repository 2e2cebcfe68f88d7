/* Reads what Google Benchmark writes with --benchmark_out. Every release puts each member of its JSON on a line of its
 * own. It is read as such lines, since NaN makes it no JSON, and a program that crashes leaves it unfinished. */
#pragma once

#include "kernel/measure/platform/launch.h"
#include "kernel/measure/record/result.h"

/* In ticks per cycle. UNKNOWN if the clock was not read in the launch. */
struct clock_range {
    double fastest, slowest;
};

/* The members of one run of the `index`th benchmark: one that failed, or else the repetition of fewest cycles, or their
 * median if the program reports no more. Empty if there is none. */
struct span report_row(const struct launch *launch, size_t index);
/* At the ends of that run's loop; or over the last of the launch, if the loop cannot be found since it paused. */
struct clock_range row_clock(const struct launch *launch, struct span row);
/* Without its quotes. Empty if it has no such member. */
struct span row_text(struct span row, const char *key);
/* The time of an iteration by `real_time` or `cpu_time`, or UNKNOWN. */
double row_nanoseconds(struct span row, const char *key);
/* Adds its counters to the result's metrics, and its label to the notes. The library's own two rates, which are
 * by real or by CPU time, are made to match the result's time. */
void row_describe(struct span row, bool by_real_time, struct result *result);
