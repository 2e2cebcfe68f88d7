/* Looks for a function's time to depend on its input, as Reparaz, Balasch and Verbauwhede do in "Dude, is my code
 * constant time?" (2017): calls on a buffer of zeros and on random ones, in random order. */
#pragma once

#include "kernel/measure/plan/executable.h"
#include "kernel/measure/sampling/job.h"

/* Gives the result its count of samples, and `metrics.t`, and adds the `leak` record. */
void measure_leak(struct job *job, const struct executable *executable, size_t index);
size_t leak_memory(const struct plan *plan);
