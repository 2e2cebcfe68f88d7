/* The empty interval under each timer: what the timer itself costs, and how much that varies. */
#include "kernel/measure/counters/counts.h"
#include "kernel/measure/methods/estimators.h"
#include "kernel/measure/sampling/driver.h"
#include "kernel/measure/stats/stats.h"

enum { DEFAULT_SAMPLES = 10000, WARM_UP_SAMPLES = 32, SAMPLES_LEAST = 64, EMPTY_CYCLE_SAMPLES = 2000 };

static const struct snippet nothing;

static void measure_empty_in_cycles(struct job *job) {
    driver_name_code(job, &nothing);
    if (report_cycle_samples(job, &nothing, (struct shape){0}, EMPTY_CYCLE_SAMPLES, NULL, NULL))
        job->result->copies = 0;
}

static void measure_empty(struct job *job) {
    size_t limit = job_sample_limit(job, DEFAULT_SAMPLES);
    struct series series = {.ticks = job_take(job, limit, sizeof(uint64_t))};
    driver_name_code(job, &nothing);
    if (!series.ticks || !job_build_alone(job, &nothing, job->timer, (struct shape){0}, &series.program) ||
        !sample_rounds(job, &series, 1, (struct rounds){limit, WARM_UP_SAMPLES, job_deadline(job, 1), SAMPLES_LEAST}))
        return;
    uint64_t *samples = series.ticks;
    size_t count = series.count;
    if (plan_flag(job->env->plan, SETTING_ESTIMATORS))
        report_estimators(job, &(struct series_pair){.longer = samples, .count = count, .copies = 1},
                          find_floor(samples, count, 2 * (job_step(job) + 1)).ticks, UNKNOWN);
    job->result->copies = 0;
    job_distribution(job, samples, count);
}

#define EMPTY_INTERVAL(name, summary)                                                                                  \
    { "timer." name, summary, measure_empty, .timer = (name) }

#define EMPTY_IN_CYCLES(name, summary)                                                                                 \
    { "timer." name, summary, measure_empty_in_cycles, .timer = (name) }

static const struct benchmark empty_intervals[TIMER_COUNT] = {
    EMPTY_INTERVAL("rdtsc", "RDTSC at both ends, with no fence"),
    EMPTY_INTERVAL("lfence", "RDTSC between LFENCEs: the default timer"),
    EMPTY_INTERVAL("mfence", "MFENCE and LFENCE before RDTSC, to drain stores"),
    EMPTY_INTERVAL("rdtscp", "RDTSCP and LFENCE at both ends"),
    EMPTY_INTERVAL("cpuid", "CPUID leaf 0 before each RDTSC"),
    EMPTY_INTERVAL("cpuid-unzeroed", "The same with EAX varying: the classic mistake"),
    EMPTY_INTERVAL("paoloni", "CPUID, RDTSC to start; RDTSCP, CPUID to stop"),
    EMPTY_INTERVAL("serialize", "RDTSC between SERIALIZEs"),
    EMPTY_IN_CYCLES("rdpmc", "Core cycles, by RDPMC between LFENCEs"),
    EMPTY_IN_CYCLES("rdpmc-cpuid", "Core cycles, by RDPMC between CPUIDs"),
    EMPTY_IN_CYCLES("rdpru", "Core cycles, by RDPRU between LFENCEs"),
};
BENCHMARKS(empty_intervals);
