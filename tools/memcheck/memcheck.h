/* Follows a secret through a user's function: the buffers are marked as undefined, and
 * Valgrind's memcheck then reports each branch and each address that depends on them. */
#pragma once

#include "kernel/measure/plan/plan.h"
#include "kernel/measure/record/value.h"

/* Builds and runs the function of a `leak` record, with its parameters, and adds what memcheck finds or why it could
 * not tell. The plan has to name the source, and to hold what was built from it. */
void memcheck_follow(const struct plan *plan, struct value *record);
