/* What a performance counter can be asked to count, and how the `events` setting spells that. */
#pragma once

#include "kernel/measure/platform/cpu.h"

enum pmu_kind {
    PMU_CYCLES,
    PMU_INSTRUCTIONS,
    PMU_BRANCHES,
    PMU_BRANCH_MISSES,
    PMU_REFERENCE_CYCLES,
    PMU_CACHE_REFERENCES,
    PMU_CACHE_MISSES,
    PMU_BUS_CYCLES,
    PMU_FRONTEND_STALLS,
    PMU_BACKEND_STALLS,
    PMU_FLOPS, /* Made up of raw events before a driver sees it. */
    PMU_CACHE, /* One of perf's CACHE-OPERATION names. `select` is its perf_event_attr.config. */
    PMU_FIXED, /* What only one of Intel's fixed counters counts. `select` is the counter's number. */
    PMU_RAW,
    PMU_APERF, /* These two are MSRs beside the PMU. */
    PMU_MPERF,
    PMU_PAGE_FAULTS, /* From here on, what an OS counts. */
    PMU_CONTEXT_SWITCHES,
    PMU_TASK_CLOCK,
    PMU_CPU_CLOCK,
    PMU_MINOR_FAULTS,
    PMU_MAJOR_FAULTS,
    PMU_MIGRATIONS,
    PMU_KIND_COUNT
};

/* The event-select register, which both vendors lay out alike. AMD adds event bits 11:8 at 35:32, and Intel,
 * from Lion Cove on, unit mask bits 15:8 at 47:40. */
#define SELECT_EVENT 0xf000000ffU
#define SELECT_UMASK2 0xff0000000000U
#define SELECT_USER (1U << 16)
#define SELECT_KERNEL (1U << 17)
#define SELECT_EDGE (1U << 18)
#define SELECT_ANY_THREAD (1U << 21)
#define SELECT_ENABLE (1U << 22)
#define SELECT_INVERT (1U << 23)
#define SELECT(event, umask) ((uint64_t)((event) >> 8) << 32 | (uint64_t)(umask) << 8 | (uint64_t)(event) % 256)
#define SELECT_WHAT (SELECT_EVENT | SELECT_UMASK2 | 0xff00ff00U | SELECT_EDGE | SELECT_ANY_THREAD | SELECT_INVERT)

static inline uint32_t select_code(uint64_t select) {
    return (uint32_t)((select >> 24 & 0xf00) | (select & 0xff));
}

static inline uint32_t select_umask(uint64_t select) {
    return (uint32_t)((select >> 32 & 0xff00) | (select >> 8 & 0xff));
}

/* Intel's registers that narrow an event down further than its select register can. */
#define MSR_OFFCORE_RESPONSE_0 0x1a6U
#define MSR_OFFCORE_RESPONSE_1 0x1a7U
#define MSR_LOAD_LATENCY 0x3f6U
#define MSR_FRONTEND 0x3f7U

/* A plan has room for the user's events and for the few that `nano` adds. */
enum { PMU_EVENTS_LIMIT = 512, PMU_ADDED_EVENTS = 5, PMU_EVENT_LIMIT_BYTES = 192, PMU_FIXED_SLOTS = 3 };

struct pmu_event {
    enum pmu_kind kind;
    uint64_t select;       /* Of a raw event: what to count, without the rings and the enable bit. */
    uint32_t only_counter; /* One more than the number of the only counter that can count it, or 0 for any. */
    uint32_t extra_msr;    /* One of the four above, or 0... */
    uint64_t extra;        /* ...and what it has to hold. */
    bool alone;            /* No other event may be counted beside it. */
    struct span name;      /* What results call it. Points into the text that it was read from. */
};

/* Reads a generic name, EVENT.UMASK in hex with dot-joined parts, or perf's rNNNN, in any letter case. `NAME@` before
 * one of these names it. */
bool pmu_event_parse(struct span text, struct pmu_event *out, struct reason *why);
/* The spelling of a raw event that pmu_event_parse reads. `out` holds PMU_EVENT_LIMIT_BYTES. */
void pmu_event_spell(const struct pmu_event *event, char *out);
/* Turns the codes by which Intel's tables name the fixed counters into their kinds. False if this CPU cannot express
 * the event. */
bool pmu_event_fit(struct pmu_event *event, const struct cpu *cpu, struct reason *why);
/* The generic name of a kind, or NULL. */
const char *pmu_kind_name(enum pmu_kind kind);
/* The Nth name of kind PMU_CACHE, or false past the last. `out` holds PMU_EVENT_LIMIT_BYTES. */
bool pmu_cache_name(size_t n, char *out);
