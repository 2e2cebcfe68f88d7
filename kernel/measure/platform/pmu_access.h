/* The performance counters, as a platform offers them: the image's driver, or the OS. A platform only starts and stops
 * them. The harness reads them, and counter.c decides whether to believe them. */
#pragma once

#include "kernel/measure/platform/pmu_event.h"

enum { GAUGE_LIMIT = 12 };

/* A counter that is running, and how to read it. */
struct gauge {
    enum gauge_kind {
        GAUGE_RDPMC,
        GAUGE_RDMSR,
        GAUGE_PAGE,    /* By RDPMC, as Linux's page for the event directs. */
        GAUGE_OUTSIDE, /* By `look`, around the whole program. */
    } kind;
    uint64_t selector; /* For ECX, or the address of that page. */
    uint64_t mask;     /* It wraps there. */
    bool user_only;    /* It stands still while the kernel runs. */
};

/* Which privilege levels to count under an OS. RINGS_WIDEST is all of them if that is allowed, and otherwise ring 3. */
enum rings { RINGS_USER, RINGS_KERNEL, RINGS_ALL, RINGS_WIDEST };

enum pmu_answer {
    PMU_STARTED,
    PMU_FULL, /* Only while other events are running: ask again after `stop_all`. */
    PMU_REFUSED,
};

struct snapshot {
    uint64_t count;     /* Of a GAUGE_OUTSIDE. */
    uint64_t missed_ns; /* For how long it has been on no counter while its thread ran. */
};

struct pmu {
    /* Starts one more event, beside fewer than GAUGE_LIMIT others. */
    enum pmu_answer (*start)(const struct pmu_event *event, enum rings rings, struct gauge *out, struct reason *why);
    /* Leaves every register as the first `start` found it. */
    void (*stop_all)(void);
    /* Optional. Called before and after each sample, with the events numbered in the order of their start. False if
     * this one is no longer being counted. */
    bool (*look)(size_t index, struct snapshot *out);
};
