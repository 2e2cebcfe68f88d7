/* One visit: a method names its series, and they are placed at a new address and sampled in blocks, between the
 * references. As in job.h, a function that returns false has already concluded the result. */
#pragma once

#include "kernel/measure/sampling/reference_clock.h"
#include "kernel/measure/sampling/scheduler.h"

struct experiment {
    struct design design;
    struct planned_series {
        const struct snippet *snippet;
        struct shape shape;
        bool (*prepare)(struct job *job, void *ctx); /* As in `struct series`. */
        void *ctx;
    } series[SERIES_LIMIT];
    size_t block_samples; /* Of each series, at the most: slow ones get fewer. */
    /* For code that would push the references or another series out of the caches. Each series then has its samples in
     * one piece, in the middle of the block. */
    bool is_bunched;
};

/* For a distribution: in the order in which they were taken. */
struct kept_samples {
    uint64_t *subject, *base; /* `base` may be NULL. */
    size_t count, capacity;
};

/* Samples for a share of the budget; or, under an emulator or the `samples` setting, for a share of what `kept` holds.
 * That may be NULL. Discards the programs that were built. */
bool experiment_visit(struct job *job, const struct experiment *experiment, struct kept_samples *kept,
                      struct visit *out);

/* The steps of that, for a method that has to see every sample. */
struct sampler {
    struct job *job;
    const struct experiment *experiment;
    struct series references[REFERENCE_COUNT], series[SERIES_LIMIT];
    struct block_samples samples;
    struct tally tally; /* While the job is `counting`. */
    uint64_t
        subject_ticks; /* In the latest block, if bunched: the time that its samples took, with all between them. */
};
bool sampler_place(struct sampler *sampler, struct job *job, const struct experiment *experiment);
/* Leaves `count` samples of the subject in `samples`, and `others` of each other series. */
bool sampler_take_block(struct sampler *sampler, size_t count, size_t others);
/* What they show. Sorts them. */
struct block sampler_read_block(struct sampler *sampler);
