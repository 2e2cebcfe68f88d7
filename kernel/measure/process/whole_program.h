/* Runs a Linux program from its start to its exit where there is no OS. One that has a dynamic loader is given to that,
 * which maps it and its libraries from the files that the plan carries. */
#pragma once

#include "kernel/measure/plan/suite.h"
#include "kernel/measure/process/process.h"

/* Fails the job if the program does, and skips it if the program needs what the image lacks. */
void whole_program_run(struct job *job, const struct suite_item *program, struct launch *launch);
