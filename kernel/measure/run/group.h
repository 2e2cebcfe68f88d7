/* Jobs that are measured together. They take turns, pass after pass, so that the visits of each are spread over the
 * group's time, and one that has not settled gets the time that the others leave. Its results come at its end. A job
 * that cannot take turns is a group by itself.
 *
 * It lies with the records, where it outlives `contain`. */
#pragma once

#include "kernel/measure/run/task.h"

/* What a full group takes of the records' arena, before any result. */
#define GROUP_BYTES (8 * MIB)

struct group;

struct group *group_begin(struct environment *env);
/* False if the job has to begin the next group instead. */
bool group_add(struct group *group, const struct job *job);
size_t group_count(const struct group *group);

/* Goes on with the passes for a fraction of a second. False when they are over. */
bool group_continue(struct group *group);
/* From 0 to 1. */
double group_progress(const struct group *group);
/* One job; `group_finish` makes the last call of its driver, which gives its result. */
struct job *group_job(struct group *group, size_t index);
void group_finish(struct group *group, size_t index);
