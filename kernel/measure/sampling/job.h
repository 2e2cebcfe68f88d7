/* One benchmark with one value of each parameter under one timer, while it is being measured: what a benchmark's driver
 * has to work with. A function that returns false or NULL has already marked the result as failed, so the driver just
 * returns. */
#pragma once

#include "kernel/measure/base/maths.h"
#include "kernel/measure/plan/benchmark.h"
#include "kernel/measure/plan/parameter.h"
#include "kernel/measure/record/result.h"
#include "kernel/measure/stats/idle.h"

/* A visit places its programs at random within this much, which is more than the sets of any instruction cache,
 * micro-op cache or first branch target buffer span. */
#define PLACEMENT_BYTES (64 * KIB)

/* What a run finds out about its core as it goes. It lies with the records, so that it outlives `contain`. */
struct learned {
    struct pmu_trial {
        const struct timer *timer; /* With which the counters were last tried, or NULL. */
        struct reason distrust;    /* Empty if they passed. */
        bool is_wrong, knows_flops;
        const struct flop_part *flop_parts; /* NULL where none passed. */
    } pmu;
    struct idle idle;
    uint64_t start_ticks;
    uint64_t calm_at_ticks; /* When a visit that needed it last had a quiet moment, or moved to another CPU. */
    uint64_t counting_ticks,
        countings;   /* The least that the platform's `count_events` has taken, and in how many calls. */
    size_t races;    /* How many have begun. */
    bool holds_core; /* Rivals are being visited, and another CPU would have another neighbour. */
    bool has_sibling;
};

/* What all the jobs of a run share. */
struct environment {
    const struct platform *platform;
    const struct plan *plan;
    struct cpu cpu;
    struct harness harness;
    double tsc_hz;        /* UNKNOWN with no clock. */
    double tsc_error_ppm; /* Of that rate. */
    double step_ticks;    /* UNKNOWN if it could not be found. */
    size_t planned;       /* How many jobs there are. */
    struct learned *learned;
    bool is_contained; /* Inside the platform's `contain`. */
};

/* A counter to read in each sample of a visit. */
struct counting {
    const struct timer *timer;
    struct pmu_event event;
    enum rings rings;
};

struct job {
    struct environment *env;
    const struct benchmark *benchmark;
    const struct timer *timer;
    struct result *result;
    uint64_t start_ticks;
    struct argument arguments[PARAMETER_LIMIT]; /* In the order of the benchmark's parameters. */
    struct history *history;
    LIST_OF(struct value *) records; /* They follow its result. */
    uint64_t ticks;                  /* What all the earlier calls of its driver took... */
    struct events events;            /* ...and what disturbed them. */
    bool is_finished;                /* Its result is final. */
    const struct counting *counting; /* Usually NULL. */
};

/* For waits and budgets only, never for a result: with no clock it goes by CPUID's claim, or by 2 GHz. */
uint64_t seconds_to_ticks(const struct environment *env, double seconds);
/* The TSC's step, or 1 where it is not known. */
double job_step(const struct job *job);
uint64_t job_now(const struct job *job);
double job_nanoseconds(const struct job *job, double ticks);

/* `snippet` and `program` have to outlive the samples. Between harness_open and harness_seal. */
bool job_build(struct job *job, const struct snippet *snippet, const struct timer *timer, struct shape shape,
               struct program *program);
/* Opens, builds this one program and seals. */
bool job_build_alone(struct job *job, const struct snippet *snippet, const struct timer *timer, struct shape shape,
                     struct program *program);
/* Call between batches of samples. Enforces `timeout`, allowing `extra_seconds` on top. */
bool job_heartbeat(struct job *job, double extra_seconds);
/* Skips some pages at random, so that what is taken next lies at other addresses than in the last visit. */
void job_shift_memory(struct job *job);
/* Memory until the job ends. */
void *job_take(struct job *job, size_t count, size_t size_bytes);

/* Runs `work`, and adds what disturbed it to the job's events. */
void job_count_events(struct job *job, void (*work)(void *argument), void *argument);
/* Runs `work` inside the platform's `contain`, unless the job is there already, and gives back the memory that it
 * took. Only what it writes to the result and the history comes back. False if the job has ended. */
bool job_contain(struct job *job, void (*work)(void *argument), void *argument);

/* The `samples` setting, or `fallback` without it. */
size_t job_sample_limit(const struct job *job, size_t fallback);
/* The `budget` setting, less with BENCH_BRIEF and more with BENCH_CALLS or BENCH_LAUNCHES, cut to fit in the `timeout`.
 */
uint64_t job_budget_ticks(const struct job *job);
/* When a `share` of the budget will have been used from now on. 0, for never, where `samples` is set. */
uint64_t job_deadline(const struct job *job, double share);

/* NULL if the benchmark has no such parameter. */
const struct argument *job_argument(const struct job *job, const char *name);

/* Sets the status and its reason. Returns false. */
bool job_conclude(struct job *job, enum status status, const char *format, ...) PRINTF_LIKE(3);
#define job_note(job, ...) result_note((job)->result, __VA_ARGS__)
#define job_metric(job, ...) result_set_metric((job)->result, __VA_ARGS__)
/* A record with the result's name and parameters, to follow it. */
struct value *job_add_record(struct job *job, const char *type);
/* Sorts the samples. */
struct distribution distribution_of(struct job *job, uint64_t *samples, size_t count, double step);
/* Makes that the result's distribution in ticks. */
void job_distribution(struct job *job, uint64_t *samples, size_t count);
