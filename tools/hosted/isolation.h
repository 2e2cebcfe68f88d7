/* The isolation ladder: none, pinned, realtime. It changes this process and its children, and no system setting. */
#pragma once

#include <sched.h>

#include "kernel/measure/plan.h"

enum rung { RUNG_NONE, RUNG_PINNED, RUNG_REALTIME };

struct isolation {
    enum rung asked, in_force;
    size_t cpu;
    bool cpu_ignored;
    cpu_set_t allowed;
    struct reason refusal;
    double rested_at_seconds;
};

/* Finds out how high the system lets us climb, and pins this process. Dies if `cpu` names one that we may not use. */
void isolation_begin(struct isolation *isolation, const struct plan *plan);
/* Unpins this process, so that watching over the benchmarks does not disturb them. */
void isolation_step_aside(const struct isolation *isolation);
/* In a benchmark's process: climbs to the rung in force. */
void isolation_enter(struct isolation *isolation, double stall_seconds);
/* With no isolation, moves to the next CPU that we may use, and stays free to leave it. */
void isolation_move_on(const struct isolation *isolation);
/* Between samples: a realtime process sleeps for a tenth of the time, so that it starves nothing. */
void isolation_rest(struct isolation *isolation);
void isolation_describe(const struct isolation *isolation, struct value *run);
