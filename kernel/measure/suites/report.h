/* Reads what Google Benchmark writes with --benchmark_out. Every release puts each member of its JSON on a line of its
 * own. It is read as such lines, since NaN makes it no JSON, and a program that crashes leaves it unfinished. */
#pragma once

#include "kernel/measure/record/result.h"

/* The members of one run of the `index`th benchmark: one that failed, or else the fastest of its repetitions, or their
 * median if the program reports no more. Empty if there is none. */
struct span report_row(struct span report, size_t index);
/* Without its quotes. Empty if it has no such member. */
struct span row_text(struct span row, const char *key);
/* The time of an iteration by `real_time` or `cpu_time`, or UNKNOWN. */
double row_nanoseconds(struct span row, const char *key);
/* Adds its counters to the result's metrics, and its label to the notes. The result is `speed` times as fast as this
 * run, and so are the library's own two rates. */
void row_describe(struct span row, double speed, struct result *result);
