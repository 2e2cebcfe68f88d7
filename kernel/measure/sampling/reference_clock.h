/* The core's clock, from chains of known latency, and whether the core is ours alone, from probes that want all of it.
 * A visit samples them between its own samples; a trace reads them when it likes. */
#pragma once

#include "kernel/measure/sampling/rounds.h"

/* Once for a run: what CPUID says of a sibling thread. */
void references_begin(const struct environment *env);
/* With no OS the sibling is parked; a hypervisor may hide one, or lend it to another guest. */
bool can_be_shared(const struct environment *env);

static inline size_t reference_count(const struct environment *env) {
    return env->cpu.emulated ? 0 : REFERENCE_COUNT;
}

/* Between harness_open and harness_seal. */
bool references_build(struct job *job, struct series series[REFERENCE_COUNT]);
/* Under an OS, goes on with another CPU if this one has not been quiet for a while. */
void move_if_crowded(struct job *job, const struct core_state *core);
/* Before a visit that is costly: looks at the core, and at another if it is crowded. Discards the programs. */
bool seek_quiet_core(struct job *job);

struct reference_clock {
    struct snippet snippet;
    struct series series[REFERENCE_COUNT];
    double multiply_cycles;
    bool usable;
    struct reason why; /* If it is not. */
};

/* Learns how many cycles a multiply takes on this core. Discards the programs that were built. */
bool reference_clock_check(struct job *job, struct reference_clock *clock);
/* `init` runs before each chain, untimed. Between harness_open and harness_seal. */
bool reference_clock_build(struct job *job, struct reference_clock *clock, struct code init);
/* From one pair of chains, some microseconds long; so it may be disturbed either way. UNKNOWN if it is not usable. */
bool reference_clock_read(struct job *job, const struct reference_clock *clock, double *ticks_per_cycle);
/* Its mean over so many seconds, with the interrupts that any loop of that length meets. Discards the programs. */
bool reference_clock_mean(struct job *job, double seconds, double *ticks_per_cycle);
/* Keeps the core busy for that long, and then times it. UNKNOWN under an emulator or with no clock. */
double reference_clock_hz(struct environment *env, double settle_seconds);
