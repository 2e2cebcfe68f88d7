/* What performance counters add to a result. A count is one more reading of a sample: the point's first visits are made
 * again, with the same layouts, inputs and set-up, while a counter runs, and the same arithmetic gives its figure. The
 * visits behind the result's own figure are thus never disturbed by a counter. */
#pragma once

#include "kernel/measure/counters/counter.h"
#include "kernel/measure/sampling/scheduler.h"

/* Skips the job, with the reason, if its timer reads cycles from a counter that does not work. */
bool check_cycle_timer(struct job *job);
/* Under such a timer: takes `samples` unless the plan says otherwise, and writes their distribution. `prepare` is as in
 * `struct series`. */
bool report_cycle_samples(struct job *job, const struct snippet *snippet, struct shape shape, size_t samples,
                          bool (*prepare)(struct job *job, void *ctx), void *ctx);
enum { CYCLE_SAMPLES = 256 };

/* For one copy. UNKNOWN where the counter has a refusal. */
struct count {
    struct interval counted;
    double by_chains; /* The cycles of the same samples. */
};

/* Of the table's one point, by a counter that has been vetted. Makes one reading, and more within `budgets`. */
struct count count_point(struct job *job, const struct point_table *table, struct counter *counter, double budgets);
/* After the chains' figures, which a count of cycles replaces only if it agrees with them. Also counts the plan's
 * events, unless the plan fixes the shape, which has arithmetic of its own. A visit's figure is for so many copies. */
bool report_counts(struct job *job, const struct point_table *table, double copies);
