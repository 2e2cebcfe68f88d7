/* Builds users' code as its users would, with the compilers of this machine, into what a plan carries. */
#pragma once

#include "kernel/measure/plan/plan.h"

/* Builds the plan's functions into `code-base64`, from each version: files, separated by commas. For `versus` each is
 * built with each `cc` and `cflags`, and several builds need no `function` if it is plain which is meant. Dies with the
 * cause. */
void build_plan_code(struct plan *plan, const char *const *versions, size_t count);
/* One function of the plan's `code` as a program that Linux can start, with `glue` for its main. For a child process.
 */
bool build_program(const struct plan *plan, const char *macro, const char *name, bool is_shared, const char *glue,
                   const char *output);
/* For a plan that is to leave this machine. */
void refuse_shared_libraries(const struct plan *plan);
