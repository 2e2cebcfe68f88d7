/* The same calls of a function, made again and again from a freshly started program, and what each took when it was
 * least disturbed. It lies in the job's scratch memory, so each run can have a process of its own. */
#pragma once

#include "kernel/measure/functions/callee.h"
#include "kernel/measure/sampling/experiment.h"

/* No interrupt is over in less. Two replays of a sample that differ by less differ of themselves. */
enum { INTERRUPT_CYCLES = 1000, CALLS_LIMIT = 65536 };

struct replay {
    struct job *job;
    const struct entrant *entrant;
    size_t number;                        /* Chooses the layout and the input. */
    size_t copies;                        /* Calls in each sample. */
    size_t warm_up, count, block_samples; /* Samples: after the first call, in the series, and in each of its blocks. */
    /* If set, the first run ends at the power of two that fits the usual time, or the most time if `calls_wanted` do.
     */
    double usual_ticks, most_ticks;
    size_t calls_wanted;
    bool seeks_state; /* Then `has_state` tells whether the series may have changed a variable. */

    size_t made;
    struct design design;
    bool is_single, has_state;
    double first_ticks, empty_ticks; /* Whole samples, of the latest run. */
    double sample_ticks;             /* The time from one sample to the next. */
    struct block blocks[BLOCK_LIMIT];
    float costs[CALLS_LIMIT];   /* Whole samples, in cycles. */
    float counted[CALLS_LIMIT]; /* What a counter read in the same samples, while the job is `counting`. */
};
_Static_assert(sizeof(struct replay) <= SCRATCH_BYTES, "SCRATCH_BYTES");

/* With one call in a sample, and no samples. */
struct replay *replay_begin(struct job *job, const struct entrant *entrant, size_t number);
bool replay_run(struct replay *replay);
/* The whole series as one block, whose subject is the mean of the costs. */
struct block replay_merge(const struct replay *replay);
