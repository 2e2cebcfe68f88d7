/* Measures a snippet: the cost of one copy, from the slope between a short and a long run of copies. Both have the
 * same timer and the same number of loop passes, so the overhead of each cancels exactly.
 *
 * A driver that uses these is called once for each pass. They return true when the result has its figure. */
#pragma once

#include "kernel/measure/methods/shape.h"
#include "kernel/measure/sampling/experiment.h"

bool measure_slope(struct job *job, const struct snippet *snippet, uint32_t instructions);
/* The slope between two given shapes. */
bool measure_shapes(struct job *job, const struct snippet *snippet, struct shape base, struct shape longer);

/* For a table with several snippets: what each point keeps, all zeros to begin with, and its steps. */
struct slope {
    struct sizing sizing;
    struct kept_samples kept;
};
bool slope_visit(struct job *job, const struct subject *subject, struct slope *slope, struct visit *out);
bool slope_report(struct job *job, const struct subject *subject, struct slope *slope, struct estimate *estimate);

/* How much room the programs of a slope need, as a multiple of the longest. */
enum { SLOPE_PROGRAMS = 3 };

/* The driver of every benchmark that is just a snippet: the slope, or with `once` a single execution. */
void measure_snippet(struct job *job);
/* Adds the snippet's hash and bytes to the result. */
void describe_snippet(struct job *job, const struct snippet *snippet);
