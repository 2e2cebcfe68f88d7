/* A curve: a table of points that differ in one value, for which a benchmark writes a loop. The benchmark looks at the
 * curve after each pass, and says which points its result rests on.
 * As in job.h, a function that returns false has already concluded the result. */
#pragma once

#include "kernel/measure/sampling/driver.h"
#include "kernel/measure/sampling/scheduler.h"
#include "kernel/measure/stats/knee.h"

enum { LOOP_SAMPLES = 7 }; /* In a visit. The first ones may be cold, and the middle one counts. */

struct loop {
    struct snippet snippet;
    uint32_t passes;
    double units;                                /* How many of what the curve prices a sample holds. */
    bool (*prepare)(struct job *job, void *ctx); /* As in `struct series`. */
    struct snippet control; /* Optional. As many passes of it are taken off, in place of an empty interval. */
    bool ignores_sibling;   /* It waits for what other cores share just as much. */
};

struct spot {
    size_t value;
    struct estimate estimate;
    struct interval cost; /* In the survey's unit. */
    double least;         /* The cost of its cheapest visit... */
    uint32_t placement;   /* ...and where that lay. */
    /* The benchmark's `review` sets these two. */
    enum { SPOT_PLAIN, SPOT_WATCHED, SPOT_VITAL } role; /* The result waits for quiet visits to the vital ones. */
    double ceiling; /* A visit that cost more was not quiet, whatever the probes say. Or UNKNOWN. */
};

struct curve {
    const void *variant;
    struct table_point *table;
    struct spot spots[KNEE_CURVE_LIMIT];
    struct point points[KNEE_CURVE_LIMIT]; /* Each spot's value and cost. */
    size_t count;
    struct knee knees[KNEE_LIMIT];
    size_t knee_count;
};

struct survey {
    struct curve *curves; /* They are measured in turns, so the machine treats them alike. */
    size_t count;
    bool is_timed;  /* Costs are in nanoseconds, not cycles. */
    double budgets; /* For how long to watch for a better moment, after the fewest visits. */
    /* `placement` is a random number, or one that has done well. `ctx` also goes to `prepare`. */
    struct loop (*write)(void *ctx, const struct curve *curve, size_t value, uint32_t placement);
    void (*review)(struct job *job, void *ctx, struct curve *curve);
    void *ctx;
};

/* Makes its curves, with no points, in the job's memory. */
bool survey_open(struct job *job, struct survey *survey);
/* Keeps the points in order, and each value once. */
void add_spot(struct curve *curve, size_t value);
bool survey_measure(struct job *job, struct survey *survey);

static inline bool is_settled(const struct spot *spot) {
    return spot->estimate.is_quiet && spot->estimate.readings >= READINGS_LEAST;
}

/* Its figures and their intervals, in cycles or in nanoseconds. With no clock, ticks stand in for those. */
void curve_series(struct job *job, const struct curve *curve, bool is_timed, struct points *values, struct points *lows,
                  struct points *highs);
/* Makes the result noisy if a vital point has not settled. */
void curve_check(struct job *job, const struct curve *curve);
/* The same, and makes the curve the result's series. */
void curve_report(struct job *job, const struct curve *curve, bool is_timed);
