/* What the methods with a figure per copy share: a table of one experiment, and how the result is written. */
#pragma once

#include "kernel/measure/counters/counts.h"
#include "kernel/measure/sampling/experiment.h"

/* On the job's first call: room for the distribution of one of its points. */
bool keep_samples_for(struct job *job, struct kept_samples *kept);
/* For a `review`. Under the `samples` setting, a point needs visits until it has that many, and then none. */
void need_samples(const struct job *job, size_t index, const struct kept_samples *kept);
/* NULL until the visits are over. */
struct kept_samples *measure_experiment(struct job *job, const struct experiment *experiment);

/* The figure, its interval and its status. Under a timer that reads cycles, the ticks served only to check the counter
 * and are left out. True if the result has a figure. */
bool report_estimate(struct job *job, const struct estimate *estimate);
/* For counters: a table whose visits keep no samples. */
struct point_table counting_table(const struct experiment *experiment);
/* After report_estimate. A copy of the experiment's design is so many `instructions`. */
bool count_experiment(struct job *job, const struct experiment *experiment, uint32_t instructions);
/* A metric that is a multiple of the result's cycles, with its interval. */
void report_scaled(struct job *job, const char *name, double factor, const char *unit);
/* The samples behind it, which it sorts. The subject's hold `copies`, which is `more` than those of the base. */
void report_samples(struct job *job, const struct estimate *estimate, const struct kept_samples *kept, double copies,
                    double more);
