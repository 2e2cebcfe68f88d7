/* A simulated core as a platform. It runs no code: it works out how long each program would take. */
#pragma once

#include "kernel/measure/record/record.h"

struct program;

struct sim_core {
    double core_hz, step_ticks;
    double snippet_cycles; /* Of any snippet but the references. */
    double imul_cycles;
    double squared_cycles; /* Added for each copy squared. */
    double later_core_hz, changes_at_seconds;
    double interrupt_hz;
    double sibling_least, sibling_most; /* By how much a sibling slows the wide probe. */
    double sibling_until_seconds;       /* 0 for the whole run. */
    double rations_until_seconds;       /* Till then loads are an eighth slower, and ADDs are not. */
    bool snippet_suffers;               /* As much as the probe. */
    double width;                       /* ADDs a cycle. */
    uint32_t threads;                   /* Of the core, by CPUID. */
    double fence_cycles;                /* What any interval that is not empty reads too high. */
    size_t slow_places_percent;         /* Of all placements, where the snippet takes half as long again. */
    /* Optional: prices any snippet but the references. */
    double (*cycles_of)(const struct program *program, bool shared);
    double clock_read_cycles;
    bool next_core_is_quiet;
    bool no_clock;
    void (*fit_pmu)(void); /* Optional: one of sim_pmu.h's, for a run with no OS that has counters. */
    struct pmu *(*wrap_pmu)(struct pmu *driver); /* Optional: puts an OS between the core and that PMU. */
    double kernel_cycles;                        /* Of the snippet's, how many the counters miss. */
    uint64_t seed;
    double seconds;
};

#define SIM_TSC_HZ 2.45e9

/* A quiet 3.24 GHz core whose TSC steps every 10 ns, and a snippet of three cycles. */
struct sim_core sim_core_default(void);
/* Runs the plan in this baretick.cfg text, and returns its last result. */
const struct value *sim_core_run(struct sim_core *simulated, const char *plan_text);
/* Those of the run in progress. */
struct slots *sim_core_slots(void);
