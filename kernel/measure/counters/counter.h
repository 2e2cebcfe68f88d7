/* Samples of performance counters, in as many passes as it takes. No counter is believed before the PMU has counted a
 * loop of known length, and none is left running. */
#pragma once

#include "kernel/measure/sampling/rounds.h"

enum { SERIES_BASE, SERIES_MAIN, SERIES_PAIR };

/* Each pass takes the whole base series and then the whole main one. */
struct schedule {
    const struct snippet *snippet;
    const struct timer *timer; /* One that reads cycles gives the samples itself, for a single counter of cycles. */
    struct shape shapes[SERIES_PAIR];
    size_t warm_up, samples;                     /* In each series. */
    bool (*prepare)(struct job *job, void *ctx); /* As in `struct series`. */
    void *ctx;
};

/* One of the raw events that add up to floating-point operations. A weight of 0 ends a list of them. */
struct flop_part {
    uint64_t select;
    uint32_t weight;
};

struct counter {
    struct span name;
    struct pmu_event event;
    uint64_t *samples[SERIES_PAIR];
    enum rings rings;
    bool user_only;
    struct reason refusal;              /* Empty if it was counted. */
    bool is_wrong;                      /* The PMU is there, and miscounts. */
    const struct flop_part *flop_parts; /* For `flops`, once it has been vetted. */
};
#define CYCLE_COUNTER ((struct counter){.event = {PMU_CYCLES}, .rings = RINGS_WIDEST})

static inline bool was_counted(const struct counter *counter) {
    return !counter->refusal.text[0];
}

/* Some time passes in any sample, so a clock that shows none is dead. */
bool is_clock(const struct counter *counter);

/* Refuses each that needs the PMU, if that fails its tests. False only if the job has failed. */
bool vet_counters(struct job *job, const struct timer *timer, struct counter *counters, size_t count);
/* That, and then fills in the samples or the refusal of each. False only if the job has failed, for lack of time or
 * memory. */
bool sample_counters(struct job *job, const struct schedule *schedule, struct counter *counters, size_t count);

/* What the `events` setting asks for, in the job's memory. */
struct counter *counters_of_plan(struct job *job, size_t *count);
/* For the result's `counters`: with the refusal if there is one, and with no figures yet. */
struct event_count counter_describe(struct job *job, const struct counter *counter);
