#include "kernel/measure/methods/per_copy.h"

#include "kernel/measure/methods/estimators.h"

/* Turbo moves a clock by some percent all the time. This much more is worth a note. */
#define CLOCK_CHANGE_NOTED 1.1

/* An emulator has no cycles to settle on; what counts there is enough samples to show the tail. */
enum { KEPT_SAMPLES = 1 << 16, EMULATED_SAMPLES = 8192 };

bool keep_samples_for(struct job *job, struct kept_samples *kept) {
    struct history *history = job->history;
    if (kept->subject)
        return true;
    size_t series = 1 + (size_t)plan_flag(job->env->plan, SETTING_ESTIMATORS);
    kept->capacity = history->takes_turns
                         ? history->sample_room / history->count
                         : job_sample_limit(job, job->env->cpu.emulated ? EMULATED_SAMPLES : KEPT_SAMPLES);
    kept->subject = history->takes_turns ? ARENA_ARRAY(history->memory, uint64_t, kept->capacity)
                                         : job_take(job, series * kept->capacity, sizeof(uint64_t));
    kept->base = kept->subject && series > 1 ? kept->subject + kept->capacity : NULL;
    return kept->subject != NULL;
}

void need_samples(const struct job *job, size_t index, const struct kept_samples *kept) {
    if (plan_given(job->env->plan, SETTING_SAMPLES))
        job->history->points[index].need = kept->count < kept->capacity ? NEED_MORE : NEED_NONE;
}

static bool visit(struct job *job, void *experiment, size_t index, struct visit *out) {
    return experiment_visit(job, experiment, job->history->state, out);
}

static void review(struct job *job, void *experiment) {
    need_samples(job, 0, job->history->state);
}

struct kept_samples *measure_experiment(struct job *job, const struct experiment *experiment) {
    struct point_table table = {1, sizeof(struct kept_samples), visit, review, (void *)experiment};
    bool is_over = table_open(job, &table) && keep_samples_for(job, job->history->state) && table_measure(job, &table);
    return is_over ? job->history->state : NULL;
}

static void report_clock(struct job *job, const struct estimate *clock) {
    double tsc_hz = job->env->tsc_hz, change = clock->most_ticks_per_cycle / clock->fewest_ticks_per_cycle;
    job_metric(job, "core_hz", tsc_hz / clock->ticks_per_cycle, "Hz");
    job_metric(job, "core_hz_low", tsc_hz / clock->most_ticks_per_cycle, "Hz");
    job_metric(job, "core_hz_high", tsc_hz / clock->fewest_ticks_per_cycle, "Hz");
    job_metric(job, "probe_width", clock->probe_width, "ADDs/cycle");
    job_metric(job, "quiet", 100 * clock->quiet_share, "%");
    if (change > CLOCK_CHANGE_NOTED && known(tsc_hz))
        job_note(job,
                 "the core's clock moved between %.2f and %.2f GHz; cycles follow it, ticks and ns are for %.2f GHz",
                 tsc_hz / clock->most_ticks_per_cycle / 1e9, tsc_hz / clock->fewest_ticks_per_cycle / 1e9,
                 tsc_hz / clock->ticks_per_cycle / 1e9);
    else if (change > CLOCK_CHANGE_NOTED)
        job_note(job, "the core's clock moved by %.0f%%; cycles follow it, ticks do not", 100 * (change - 1));
}

static void report_cycles(struct job *job, const struct estimate *estimate) {
    struct result *result = job->result;
    const struct found_speed *speeds = estimate->speeds;
    result->cycles = estimate->cycles.value;
    result->cycles_low = estimate->cycles.low;
    result->cycles_high = estimate->cycles.high;
    result->cycles_from = "chains";
    result->visits = (double)estimate->made;
    result->visits_agreeing = (double)(estimate->readings * job->history->points->visits.layouts);
    const struct visits *visits = &job->history->points->visits;
    for (size_t i = 0; i < visits->count && !(job->benchmark->flags & BENCH_BRIEF); i++)
        if (visits->kept[i].core.has_cycles && (!estimate->is_quiet || estimate->readings <= READINGS_LEAST ||
                                                visit_is_usable(&visits->kept[i], &job->env->learned->idle)))
            RESULT_ADD(result, visit_cycles, visits->kept[i].figure);
    report_clock(job, estimate);
    for (size_t i = 0; i < COUNT_OF(estimate->speeds) && speeds->readings > 0; i++)
        RESULT_ADD(result, speeds, speeds[i].cycles, (double)speeds[i].readings);
    if (speeds->readings > 0)
        job_note(job, "two speeds, %.4g and %.4g cycles: %s", speeds[0].cycles, speeds[1].cycles,
                 text_or(estimate->speeds_cause,
                         "where the code lies, how its registers were written or the core's power state can do that"));
}

bool report_estimate(struct job *job, const struct estimate *estimate) {
    struct result *result = job->result;
    if (known(estimate->cycles.value))
        report_cycles(job, estimate);
    report_doubt(job, estimate);
    if (job->timer->reads == READS_TICKS) {
        result->ticks = estimate->ticks;
        result->ns = job_nanoseconds(job, estimate->ticks);
    }
    return known(larger(estimate->ticks, result->cycles));
}

static bool visit_for_counts(struct job *job, void *experiment, size_t index, struct visit *out) {
    return experiment_visit(job, experiment, NULL, out);
}

struct point_table counting_table(const struct experiment *experiment) {
    return (struct point_table){1, 0, visit_for_counts, .ctx = (void *)experiment};
}

bool count_experiment(struct job *job, const struct experiment *experiment, uint32_t instructions) {
    const struct planned_series *subject = &experiment->series[SUBJECT];
    struct point_table table = counting_table(experiment);
    return report_counts(job, &table, instructions) &&
           report_cycle_samples(job, subject->snippet, subject->shape, CYCLE_SAMPLES, NULL, NULL);
}

void report_scaled(struct job *job, const char *name, double factor, const char *unit) {
    job_metric(job, name, job->result->cycles * factor, unit);
    result_bound_metric(job->result, name, job->result->cycles_low * factor, job->result->cycles_high * factor);
}

void report_samples(struct job *job, const struct estimate *estimate, const struct kept_samples *kept, double copies,
                    double more) {
    job->result->copies = copies;
    if (job->timer->reads != READS_TICKS)
        return;
    if (kept->base)
        report_estimators(job, &(struct series_pair){kept->subject, kept->base, kept->count, more}, estimate->ticks,
                          known(estimate->cycles.value) ? estimate->ticks_per_cycle : UNKNOWN);
    job_distribution(job, kept->subject, kept->count);
}
