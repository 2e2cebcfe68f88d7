/* What performance counters add to a snippet's result: its cycles, checked against the reference chains, and the
 * events that the plan asks for. */
#pragma once

#include "kernel/measure/counters/counter.h"

/* Per copy. */
struct count {
    double value, low, high;
};

struct snippet_counts {
    struct counter cycle_counter;
    size_t cycles_samples;
    double cycles, cycles_doubt; /* UNKNOWN where no counter gave them. */
    struct counter *counters;
    struct count *counts;
    size_t count;
};

/* Skips the job, with the reason, if its timer reads cycles from a counter that does not work. */
bool check_cycle_timer(struct job *job);
/* The same, once that timer has been given a counter. */
bool cycle_timer_worked(struct job *job, const struct counter *counter);

/* `copies` is how many more the main shape holds, and `sample_ticks` roughly how long it takes. */
struct two_lengths {
    struct shape shapes[SERIES_PAIR];
    double copies, sample_ticks;
    bool (*prepare)(struct job *job, void *ctx); /* As in `struct series`. */
    void *ctx;
};
/* Counts cycles where a counter works. Also counts the plan's events, unless the plan fixes the shape, which has
 * arithmetic of its own for them. */
bool counts_take(struct job *job, const struct snippet *snippet, const struct two_lengths *shapes,
                 struct snippet_counts *out);
/* Takes away what `base` counted. */
void counts_subtract(struct snippet_counts *counts, const struct snippet_counts *base);
/* After the figures of the chains, which a count of cycles replaces only if it agrees with them. Under a timer that
 * reads cycles it writes the samples too. */
void counts_report(struct job *job, const struct snippet_counts *counts);
/* Sorts samples that are in cycles, and writes `samples` and `in_cycles`. */
void report_cycle_samples(struct job *job, uint64_t *cycles, size_t count);
