/* One call of a job's driver, and the result that it writes. */
#pragma once

#include "kernel/measure/sampling/scheduler.h"

/* Gives the job an empty result. */
void task_clear(struct job *job);
/* Finishes it as skipped, if this machine cannot run it. */
void task_check(struct job *job);
/* Whether its passes can be spread over the run, in turn with those of other jobs. */
bool task_takes_turns(const struct job *job);
/* A call that gives no result leaves nothing among the records. */
void task_call(struct job *job);
