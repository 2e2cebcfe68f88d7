/* How fast this core runs the probes when it is ours alone and nothing holds it back, as learned from the whole run.
 * Pure arithmetic. */
#pragma once

#include "kernel/measure/stats/block.h"

enum { WIDEST_KEPT = 16 };

/* Zeros to begin with, but for the first. */
struct idle {
    double halved_width; /* What a sibling that never pauses leaves of the widest such core, or 0. */
    double widest[PROBE_COUNT][WIDEST_KEPT]; /* Descending. */
    double widths[PROBE_COUNT];
    size_t seen;
    size_t rises; /* Counts the times that earlier visits may have ceased to look quiet. */
};

void idle_learn(struct idle *idle, const struct core_state *core);
/* Whether the probes ran as on a core that is ours alone. */
bool is_quiet(const struct idle *idle, const struct core_state *core);
/* The share of the core that the probes got, at the least. */
double core_share(const struct idle *idle, const struct core_state *core);
/* Until the loads have run at a whole number a cycle, and the ADD chain on time, the run may have seen nothing but a
 * stretch in which the core was shared, or rationed its power, as Zen 3 does for milliseconds at a time. */
bool idle_is_doubtful(const struct idle *idle);
