/* The empty interval under each timer: what the timer itself costs, and how much that varies. */
#include "kernel/measure/estimators.h"
#include "kernel/measure/stats.h"

enum { DEFAULT_SAMPLES = 10000, WARM_UP_SAMPLES = 32, BATCH = 64 };

static void measure_empty(struct job *job) {
    static const struct snippet nothing;
    struct program program;
    double warm;
    size_t limit = job_sample_limit(job, DEFAULT_SAMPLES), count = 0;
    uint64_t *samples = job_take(job, limit, sizeof *samples);
    value_set_format(job->result, "code", "%016lx", harness_hash(&nothing, job->timer));
    if (!samples || !job_build_alone(job, &nothing, job->timer, (struct shape){0}, &program) ||
        !job_least(job, &program, WARM_UP_SAMPLES, &warm))
        return;
    uint64_t start = job_now(job);
    do {
        for (size_t end = smaller_size(count + BATCH, limit); count < end; count++)
            if (!job_sample(job, &program, &samples[count]))
                return;
        if (!job_breathe(job, 0))
            return;
    } while (count < limit && !job_over_budget(job, start, 1));

    if (plan_flag(job->bench->plan, SETTING_ESTIMATORS))
        report_estimators(job, &(struct series_pair){.longer = samples, .count = count, .copies = 1},
                          find_floor(samples, count, 2 * (job_step(job) + 1)).ticks, UNKNOWN);
    value_set_count(job->result, "copies", 0);
    job_distribution(job, samples, count);
}

#define EMPTY_INTERVAL(name, summary)                                                                                  \
    { "timer." name, summary, measure_empty, .timer = (name) }

static const struct benchmark empty_intervals[TIMER_COUNT] = {
    EMPTY_INTERVAL("rdtsc", "RDTSC at both ends, with no fence"),
    EMPTY_INTERVAL("lfence", "RDTSC between LFENCEs: the default timer"),
    EMPTY_INTERVAL("mfence", "MFENCE and LFENCE before RDTSC, to drain stores"),
    EMPTY_INTERVAL("rdtscp", "RDTSCP and LFENCE at both ends"),
    EMPTY_INTERVAL("cpuid", "CPUID leaf 0 before each RDTSC"),
    EMPTY_INTERVAL("cpuid-unzeroed", "The same with EAX varying: the classic mistake"),
    EMPTY_INTERVAL("paoloni", "CPUID, RDTSC to start; RDTSCP, CPUID to stop"),
    EMPTY_INTERVAL("serialize", "RDTSC between SERIALIZEs"),
};
BENCHMARKS(empty_intervals);
