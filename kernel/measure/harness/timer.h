/* The timers: each is a way to start and to stop an interval. docs/method.md shows what lies inside each one. */
#pragma once

#include "kernel/measure/base/code.h"
#include "kernel/measure/platform/pmu_access.h"

#define TIMER_NAMES                                                                                                    \
    "rdtsc, lfence, mfence, rdtscp, cpuid, cpuid-unzeroed, paoloni, serialize, rdpmc, rdpmc-cpuid, rdpru"

/* The harness saves RAX and RDX, runs `start`, stores EDX:EAX, puts the registers back and runs `gate`. After the
 * snippet it runs `stop` and stores EDX:EAX again. Neither `start` nor `gate` changes the flags. */
struct timer {
    const char *name;
    const struct code *start, *gate, *stop;
    const struct code *seal; /* After the second reading is stored. */
    uint32_t needs;
    bool takes_rbx_rcx; /* `start` overwrites these two as well. */
    bool varies_leaf;   /* The harness puts a different CPUID leaf in EAX before `start` and `stop`. */
    bool fenced;        /* No part of the timer runs while the snippet does, so even a short one shows in full. */
    bool takes_flags;   /* `start` overwrites them after all, so the harness keeps them too. */

    /* A timer that reads core cycles runs `lead` before `start` and `stop`, then loads ECX for them, and runs `settle`
     * before the registers are put back. Its readings are those of gauge 0, so harness_sample refuses it. */
    enum { READS_TICKS, READS_COUNTER, READS_APERF } reads;
    const struct code *lead, *settle;
    const char *twin; /* The timer that reads the TSC in the most similar way. */

    /* Only in a copy of a timer that reads ticks: counters to read just outside it. */
    const struct gauge *gauges;
    size_t gauge_count;
};

/* Those that read ticks come first. */
enum { TICK_TIMER_COUNT = 8, TIMER_COUNT = 11 };
extern const struct timer timers[TIMER_COUNT];
/* The default, and the one for the core's own measurements. */
#define LFENCE_TIMER (&timers[1])

/* Has a copy of a timer read these counters, which must outlive it. */
void timer_take_gauges(struct timer *timer, const struct gauge *gauges, size_t count);
/* NULL if there is none of that name. */
const struct timer *timer_named(struct span name);
/* The timer itself if it reads ticks, and otherwise its twin. */
const struct timer *timer_for_ticks(const struct timer *timer);
