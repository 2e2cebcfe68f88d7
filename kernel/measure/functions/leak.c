#include "kernel/measure/functions/leak.h"

#include "kernel/measure/functions/callee.h"
#include "kernel/measure/sampling/rounds.h"
#include "kernel/measure/sampling/scheduler.h"
#include "kernel/measure/stats/stats.h"
#include "kernel/measure/stats/welch.h"

#define USUAL_SECONDS 0.8
enum { USUAL_SAMPLES = 200000, LEAST_SAMPLES = 8 * WELCH_LEAST, WARM_UP_SAMPLES = 32 };

struct experiment {
    struct callee callee;
    struct series series;
    uint8_t *is_random;
    uint64_t state;
};

/* Both classes take the same instructions to the same addresses, or the preparing would be the leak that is found. */
static bool choose_class(struct job *job, void *ctx) {
    struct experiment *experiment = ctx;
    uint64_t is_random = next_random(&experiment->state) >> 31;
    experiment->is_random[experiment->series.count] = (uint8_t)is_random;
    experiment->callee.pattern = (enum pattern)(PATTERN_ZEROS * (1 - is_random) + PATTERN_RANDOM * is_random);
    return callee_prepare(job, &experiment->callee);
}

/* A longer budget buys more samples. */
static size_t sample_limit(const struct plan *plan) {
    double seconds = plan_given(plan, SETTING_BUDGET) ? plan_number(plan, SETTING_BUDGET) : 0;
    return (size_t)(plan_given(plan, SETTING_SAMPLES)
                        ? plan_number(plan, SETTING_SAMPLES)
                        : smaller(USUAL_SAMPLES * larger(seconds / USUAL_SECONDS, 1), settings[SETTING_SAMPLES].most));
}

size_t leak_memory(const struct plan *plan) {
    return plan_flag(plan, SETTING_LEAK) ? sample_limit(plan) * (2 * sizeof(uint64_t) + 1) : 0;
}

static uint64_t deadline(const struct job *job) {
    const struct plan *plan = job->env->plan;
    double budgets = plan_given(plan, SETTING_BUDGET) ? 1 : USUAL_SECONDS / plan_number(plan, SETTING_BUDGET);
    return plan_given(plan, SETTING_SAMPLES) ? 0 : job_now(job) + budgets_ticks(job, budgets);
}

static void conclude(struct job *job, const struct experiment *experiment, uint64_t *sorted) {
    const struct series *series = &experiment->series;
    memcpy(sorted, series->ticks, series->count * sizeof *sorted);
    sort_ticks(sorted, series->count);
    job->result->in_ticks.samples = (double)series->count;
    struct welch found = welch_cropped(series->ticks, experiment->is_random, sorted, series->count);
    if (!known(found.t)) {
        job_conclude(job, STATUS_FAILED, "%zu samples are too few to test: each class needs %d", series->count,
                     WELCH_LEAST);
        return;
    }
    job_metric(job, "t", found.t, "");
    job_metric(job, "random_less_fixed", found.difference, "ticks");
    struct value *record = job_add_record(job, "leak");
    value_set_number(record, "t", found.t);
    value_set_number(record, "samples", (double)series->count);
    value_set_text(record, "verdict", found.t > WELCH_THRESHOLD ? "leak" : "undecided");
    value_set_flag(record, "memcheck", false);
    value_set_text(record, "cause", found.t > WELCH_THRESHOLD ? "time" : NULL);
    value_set_text(record, "reason", "only the timing test ran: memcheck needs 'baretick leak --code' with no --on");
}

void measure_leak(struct job *job, const struct executable *executable, size_t index) {
    size_t limit = sample_limit(job->env->plan);
    uint64_t *ticks = job_take(job, 2 * limit, sizeof *ticks);
    struct experiment experiment = {
        .series = {.ticks = ticks, choose_class, &experiment}, ticks ? job_take(job, limit, 1) : NULL, job_now(job)};
    struct entrant entrant = entrant_of(job, executable, index);
    if (!experiment.is_random || !callee_open(&experiment.callee, job, &entrant, 0))
        return;
    if (callee_describe(&experiment.callee) &&
        job_build_alone(job, &experiment.callee.snippet, job->timer, (struct shape){1}, &experiment.series.program) &&
        sample_rounds(job, &experiment.series, 1,
                      (struct rounds){limit, WARM_UP_SAMPLES, deadline(job), LEAST_SAMPLES}))
        conclude(job, &experiment, ticks + limit);
    callee_close(&experiment.callee);
}
