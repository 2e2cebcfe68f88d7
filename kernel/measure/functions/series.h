/* A function's cost is its average over a series of calls, with the machine's disturbance taken out and the code's own
 * rare work left in. The two are told apart by replay: the same calls are made twice, each time from a freshly started
 * program, and an interrupt does not come back at the same call where a flush does.
 *
 * A survey of many single calls comes first. It gives their spread, and shows how long the series has to be. */
#pragma once

#include "kernel/measure/functions/callee.h"
#include "kernel/measure/sampling/scheduler.h"
#include "kernel/measure/stats/calls.h"

/* Usual code is aligned to 16 bytes, and so has four places in a cache line. An emulator minds none. */
static inline size_t series_layouts(const struct job *job) {
    return job->env->cpu.emulated ? 1 : 4;
}

/* What a point keeps. Costs are in cycles, or where there are none, in ticks. */
struct call_series {
    struct call_pattern pattern;
    double mean, median, p99, max, first, empty; /* The last is what calling an empty function takes. */
    double sample_ticks;                         /* Of a single call, roughly, with all that precedes it. */
    double cycle_ticks, start_ticks;             /* Of a cycle; of starting the program. */
    size_t warm_up;                              /* Calls between the first and the series. */
    bool was_quiet;                              /* The core, during the survey. */
    bool first_leads;                            /* The first call does work that the later ones do not. */
    bool is_single;                              /* Each call needs something done before it. */
    size_t calls, copies;                        /* In the series, and in each of its samples. */
};

bool series_survey(struct job *job, const struct entrant *entrant, struct call_series *series);
/* After their surveys. Those that are to be compared get the same length, where that could matter. */
void series_choose_lengths(const struct job *job, struct call_series *series, size_t count, bool is_back_to_back);
/* The layout and the input follow from the number of the pass, and so are the same for all the points of a table. */
bool series_visit(struct job *job, const struct entrant *entrant, const struct call_series *series, struct visit *out);
