/* What `versus` compares. Several builds make one race for each function, with a rival from each build. A single build
 * makes one race, in which its functions are the rivals. The first rival is the baseline. */
#pragma once

#include "kernel/measure/plan/executable.h"
#include "kernel/measure/plan/plan.h"

/* Several KiB, so keep an array of them off the firmware's stack. */
struct rival_code {
    char name[sizeof(((struct executable_header *)0)->rival)];
    struct executable executable;
    size_t function;
};

size_t races_count(const struct plan *plan);
size_t rivals_count(const struct plan *plan);
/* `value` is the index in the plan's sweep, or 0. False if the plan holds no such code. */
bool rival_at(const struct plan *plan, size_t value, size_t race, size_t rival, struct rival_code *out);
