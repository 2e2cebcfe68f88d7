/* The one scheduler. A benchmark is a table of points: it says how to visit one, and reads its result from their
 * estimates. The scheduler decides which point to visit next, and when to stop.
 *
 * It goes over the points in passes. Jobs that share a group take turns, so each call of their driver makes one pass,
 * and their visits are spread over the group's time. Any other job makes all its passes in one call. */
#pragma once

#include "kernel/measure/sampling/job.h"
#include "kernel/measure/stats/estimate.h"

/* A point that is trusted is left alone after so many readings, which together take about its budget. */
enum { READINGS_SETTLED = 32 };
/* What a job of one point or two takes of its group's memory, with its state. */
#define HISTORY_BYTES (12 * KIB)

/* Enough for any method, between a worker and the run. */
#define SCRATCH_BYTES (704 * KIB)
/* Even the fewest visits are cut short after so many `budget`s, where each takes very long. */
#define FEWEST_VISITS_BUDGETS 500.0
enum { PAIRED_LIMIT = 16 };

/* How many visits a benchmark wants for a point. */
enum need {
    NEED_TRUST,  /* Until its figure can be trusted, and for its share of the time. */
    NEED_FEWEST, /* Enough for an interval. The result stands even if this one is noisy, so nobody waits for it. */
    NEED_NONE,
    NEED_MORE, /* Whatever the time, while there is room for them. */
};

struct table_point {
    struct visits visits;
    enum need need;
};

/* What a job keeps from one pass to the next. It outlives `contain`. */
struct history {
    struct arena *memory; /* Its group's. */
    void *scratch;
    size_t sample_room; /* How many samples it may keep there. */
    bool takes_turns;
    uint64_t start_ticks, usual_end_ticks, latest_end_ticks;
    bool is_last;    /* Set by the group: this call has to give the result. */
    bool is_pending; /* Set by a call that gave none. */

    struct table_point *points;
    size_t count, capacity; /* Of points; of the visits that each keeps. */
    size_t passes;
    bool is_paired;
    size_t settled_at; /* One more than the idle core's `rises`, when it last wanted no pass. */
    void *state;       /* The benchmark's own. Zeros to begin with. */
};

struct point_table {
    size_t count;
    size_t state_bytes;
    /* False if it has concluded the job. What it takes with `job_take` is given back. */
    bool (*visit)(struct job *job, void *ctx, size_t index, struct visit *out);
    /* Optional, after each pass. It may change what the points need. */
    void (*review)(struct job *job, void *ctx);
    void *ctx;
    size_t layouts;  /* If more than 1: pass p visits layout p % layouts, and a reading needs one visit at each. */
    bool is_paired;  /* Each pass visits every point, in random order, so their visits can be compared one by one. */
    double budgets;  /* For a job that is alone: its usual time. 0 for one budget. */
    double patience; /* The same for how long it may wait for a quiet core. 0 for the usual. */
};

/* On the job's first call it makes the points. NULL if there is no room for them. */
struct history *table_open(struct job *job, const struct point_table *table);
/* True when the visits are over. False if the job has ended, or is to be called again. */
bool table_measure(struct job *job, const struct point_table *table);
/* Of a point that has had a visit. */
struct estimate table_estimate(const struct job *job, size_t index);

/* So many of the `budget` setting, cut to leave the result time to be written within the `timeout`. */
uint64_t budgets_ticks(const struct job *job, double budgets);

/* For the group. */
void history_set_times(const struct job *job, uint64_t start_ticks, uint64_t usual_ticks, double patience);
bool wants_pass(const struct job *job);

/* Makes the result noisy if the estimate is, with the cause and what to try. */
void report_doubt(struct job *job, const struct estimate *estimate);
