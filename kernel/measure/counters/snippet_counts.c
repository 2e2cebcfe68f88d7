#include "kernel/measure/counters/snippet_counts.h"

#include "kernel/measure/sampling/scheduler.h"
#include "kernel/measure/stats/stats.h"

/* The share of the budget for each series of each pass. */
#define BUDGET_SHARE 0.05
/* Start-up and drain differ by this much between two lengths. */
#define EDGE_CYCLES 2.0
enum { SAMPLES_LEAST = 5, SAMPLES_MOST = 256, WARM_UP = 3 };

static struct counter cycle_counter(void) {
    return (struct counter){.event = {PMU_CYCLES}, .rings = RINGS_WIDEST};
}

bool cycle_timer_worked(struct job *job, const struct counter *counter) {
    return was_counted(counter) || job_conclude(job, STATUS_SKIPPED, "the %s timer is unavailable: %s",
                                                job->timer->name, counter->refusal.text);
}

bool check_cycle_timer(struct job *job) {
    static const struct snippet nothing;
    struct counter counter = cycle_counter();
    if (job->timer->reads == READS_TICKS || job->history->passes > 0)
        return true;
    return sample_counters(job, &(struct schedule){&nothing, job->timer, .samples = 1}, &counter, 1) &&
           cycle_timer_worked(job, &counter);
}

static bool count_cycles(struct job *job, struct schedule schedule, double copies, struct snippet_counts *out) {
    bool by_timer = job->timer->reads != READS_TICKS;
    if (by_timer) {
        schedule.timer = job->timer;
        schedule.samples = job_sample_limit(job, schedule.samples);
    } else if (!job->env->platform->pmu || job->env->cpu.emulated ||
               plan_is(job->env->plan, SETTING_CYCLES_FROM, "chains")) {
        return true;
    }
    struct counter *counter = &out->cycle_counter;
    if (!sample_counters(job, &schedule, counter, 1))
        return false;
    if (!was_counted(counter))
        return !by_timer || cycle_timer_worked(job, counter);
    /* A counter has no step, so one cycle will do for the grain. */
    out->cycles_samples = schedule.samples;
    out->cycles = (level_of(counter->samples[SERIES_MAIN], schedule.samples, 1, true) -
                   level_of(counter->samples[SERIES_BASE], schedule.samples, 1, true)) /
                  copies;
    out->cycles_doubt = EDGE_CYCLES / copies;
    return true;
}

/* A counter knows the core's clock, but not whether a sibling thread slowed the code, nor what a kernel or a hypervisor
 * did for it. So the chains' interval and status stay. A timer that reads cycles has been asked for its own figure. */
static void merge(struct job *job, const struct snippet_counts *counts) {
    struct result *result = job->result;
    double cycles = counts->cycles, doubt = counts->cycles_doubt, chains = result->cycles;
    bool agrees = cycles >= result->cycles_low - doubt && cycles <= result->cycles_high + doubt;
    if (!agrees && job->timer->reads == READS_TICKS) {
        job_note(job, "the counter gave %.2f cycles, which the reference chains do not confirm, so it is not used",
                 cycles);
        return;
    }
    if (!agrees && result->status == STATUS_OK)
        job_conclude(job, STATUS_NOISY,
                     "the counter gives %.2f cycles, but the reference chains give %.2f; try --timer lfence", cycles,
                     chains);
    result->cycles_from = job->timer->reads == READS_APERF ? "aperf" : "counter";
    result->cycles_by_chains = chains;
    result->cycles = cycles;
    result->cycles_low = smaller(result->cycles_low, cycles - doubt);
    result->cycles_high = larger(result->cycles_high, cycles + doubt);
}

/* The medians' difference, between those of the opposite quartiles. */
static struct count compare_series(const struct counter *counter, size_t samples, double copies) {
    uint64_t *base = counter->samples[SERIES_BASE], *longer = counter->samples[SERIES_MAIN];
    size_t lower = samples / 4, middle = samples / 2, upper = samples - 1 - lower;
    sort_ticks(base, samples);
    sort_ticks(longer, samples);
    return (struct count){((double)longer[middle] - (double)base[middle]) / copies,
                          ((double)longer[lower] - (double)base[upper]) / copies,
                          ((double)longer[upper] - (double)base[lower]) / copies};
}

static bool count_events(struct job *job, const struct schedule *schedule, double copies, struct snippet_counts *out) {
    if (!(out->counters = counters_of_plan(job, &out->count)) ||
        !(out->counts = job_take(job, out->count, sizeof *out->counts)) ||
        !sample_counters(job, schedule, out->counters, out->count))
        return false;
    for (size_t i = 0; i < out->count; i++)
        out->counts[i] = was_counted(&out->counters[i]) ? compare_series(&out->counters[i], schedule->samples, copies)
                                                        : (struct count){UNKNOWN, UNKNOWN, UNKNOWN};
    return true;
}

bool counts_take(struct job *job, const struct snippet *snippet, const struct two_lengths *shapes,
                 struct snippet_counts *out) {
    double affordable = BUDGET_SHARE * (double)job_budget_ticks(job) / shapes->sample_ticks;
    struct schedule schedule = {snippet,
                                timer_for_ticks(job->timer),
                                {shapes->shapes[SERIES_BASE], shapes->shapes[SERIES_MAIN]},
                                WARM_UP,
                                (size_t)larger(smaller(affordable, SAMPLES_MOST), SAMPLES_LEAST),
                                shapes->prepare,
                                shapes->ctx};
    *out = (struct snippet_counts){cycle_counter(), 0, UNKNOWN, UNKNOWN};
    return count_cycles(job, schedule, shapes->copies, out) &&
           (plan_given(job->env->plan, SETTING_UNROLL) || count_events(job, &schedule, shapes->copies, out));
}

void counts_subtract(struct snippet_counts *counts, const struct snippet_counts *base) {
    counts->cycles -= base->cycles;
    counts->cycles_doubt += base->cycles_doubt;
    for (size_t i = 0; i < counts->count; i++) {
        const struct count *own = &counts->counts[i], *other = &base->counts[i];
        counts->counts[i] = (struct count){own->value - other->value, own->low - other->high, own->high - other->low};
        if (was_counted(&counts->counters[i]))
            counts->counters[i].refusal = base->counters[i].refusal;
    }
}

void report_cycle_samples(struct job *job, uint64_t *cycles, size_t count) {
    job->result->in_cycles = distribution_of(job, cycles, count, 1);
    job->result->in_ticks.samples = (double)count;
}

void counts_report(struct job *job, const struct snippet_counts *counts) {
    if (known(counts->cycles))
        merge(job, counts);
    if (job->timer->reads != READS_TICKS)
        report_cycle_samples(job, counts->cycle_counter.samples[SERIES_MAIN], counts->cycles_samples);
    for (size_t i = 0; i < counts->count; i++) {
        struct event_count counted = counter_describe(job, &counts->counters[i]);
        counted.value = counts->counts[i].value;
        counted.low = counts->counts[i].low;
        counted.high = counts->counts[i].high;
        list_add(job->result->arena, &job->result->counters, &counted, sizeof counted);
    }
}
