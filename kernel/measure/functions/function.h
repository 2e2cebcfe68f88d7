/* The result for one of a user's functions: the average cost of a call, the spread of its calls, and what in them looks
 * unlike what its author meant. */
#pragma once

#include "kernel/measure/functions/series.h"

void measure_function(struct job *job, const struct executable *executable, size_t index);
/* With no fences between the calls. */
void measure_back_to_back(struct job *job, const struct executable *executable, size_t index);

/* For `job_contain`. */
struct inspection {
    struct job *job;
    const struct entrant *entrant;
};

/* Why the average does not stand for the calls that a user has in mind. Empty where it does. */
struct reason unsteadiness(const struct job *job, const struct call_series *series);
