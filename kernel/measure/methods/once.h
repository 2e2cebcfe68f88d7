/* Times a single execution of a snippet, finer than the TSC's step. The harness starts each sample at a random phase of
 * the step, so the mean of the readings is the true length of the interval even though no one reading is. What the
 * fences hide or add differs from core to core, so chains of known length are timed in the same way beside it. */
#pragma once

#include "kernel/measure/sampling/job.h"

/* True when the result has its figure. */
bool measure_once(struct job *job, const struct snippet *snippet, uint32_t instructions);
/* For a result that has its slope: warns if the first copy, which has the operands of the init code, costs otherwise.
 */
void check_first_copy(struct job *job, const struct snippet *snippet);
