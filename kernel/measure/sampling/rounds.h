/* The one loop in which samples are taken. A round is one sample of each series, so that whatever the machine does
 * meanwhile, it does to all of them alike. */
#pragma once

#include "kernel/measure/sampling/tally.h"

static inline double shape_copies(struct shape shape) {
    return (double)shape.unroll * (shape.loops ? shape.loops : 1);
}

struct series {
    struct program program;
    uint64_t *ticks; /* Room for the samples, or NULL to keep only the least. */
    /* Optional, and untimed: before each sample. False if it has concluded the job. */
    bool (*prepare)(struct job *job, void *ctx);
    void *ctx;
    const struct tally *tally; /* Optional: the counters that its program reads... */
    uint64_t *const *counted;  /* ...and for each of them, room as in `ticks`. */

    size_t count; /* Samples so far. The next goes to `ticks[count]`. */
    uint64_t least;

    bool discounts_waits; /* Takes off a long sample the time in which an OS ran something else. */
    bool was_short;       /* These two are for that. */
    struct busy_time busy;
};

struct rounds {
    size_t count;
    size_t warm_up; /* Rounds before those, whose samples are dropped. */
    /* Optional: no round begins after this reading of the TSC, once `least` have been kept. */
    uint64_t deadline;
    size_t least;
    bool unbroken; /* No heartbeat, which may sleep. For short stretches only. */
};

/* False if a sample faulted or the time ran out; the job is then concluded. */
bool sample_rounds(struct job *job, struct series *series, size_t count, struct rounds rounds);

/* Of one program. */
bool sample_program(struct job *job, const struct program *program, size_t count, uint64_t *ticks);

struct busy_time busy_now(const struct job *job);
/* What took `ticks`, at some time since `before`, took no longer than this thread has been running since then, unless
 * it slept of its own accord. */
uint64_t less_waits(const struct job *job, struct busy_time before, uint64_t ticks);
