/* Measures a snippet: the cost of one copy, from the slope between a short and a long run of copies. Both have the
 * same timer and the same number of loop passes, so the overhead of each cancels exactly. */
#pragma once

#include "kernel/measure/job.h"

void measure_slope(struct job *job, const struct snippet *snippet, uint32_t instructions);
/* The driver of every benchmark that is just a snippet: the slope, or with `once` a single execution. */
void measure_snippet(struct job *job);
