#include "kernel/measure/counters/counts.h"

/* Cycles are counted unasked, so they get little time. */
#define CYCLES_BUDGETS 0.25
#define EVENT_BUDGETS 12.0
/* Less than this may hide in the fences. */
#define MEASURABLE_CYCLES 2.0
enum { LAYOUTS_MOST = 4, WARM_UP = 3 };

static bool skip_timer(struct job *job, const struct counter *counter) {
    return job_conclude(job, STATUS_SKIPPED, "the %s timer is unavailable: %s", job->timer->name,
                        counter->refusal.text);
}

bool check_cycle_timer(struct job *job) {
    struct counter counter = CYCLE_COUNTER;
    if (job->timer->reads == READS_TICKS || job->history->passes > 0)
        return true;
    return vet_counters(job, job->timer, &counter, 1) && (was_counted(&counter) || skip_timer(job, &counter));
}

bool report_cycle_samples(struct job *job, const struct snippet *snippet, struct shape shape, size_t samples,
                          bool (*prepare)(struct job *job, void *ctx), void *ctx) {
    const struct schedule schedule = {
        snippet, job->timer, {[SERIES_MAIN] = shape}, WARM_UP, job_sample_limit(job, samples), prepare, ctx};
    struct counter counter = CYCLE_COUNTER;
    if (job->timer->reads == READS_TICKS)
        return true;
    if (!sample_counters(job, &schedule, &counter, 1) || !(was_counted(&counter) || skip_timer(job, &counter)))
        return false;
    job->result->in_cycles = distribution_of(job, counter.samples[SERIES_MAIN], schedule.samples, 1);
    job->result->in_ticks.samples = (double)schedule.samples;
    return true;
}

/* Leaves the counter stopped: a visit starts it, in whichever process takes the samples. */
static void try_to_start(struct job *job, const struct counting *counting, struct counter *counter) {
    struct tally tally;
    struct reason why;
    tally_begin(&tally, job, counting->timer);
    if (was_counted(counter) && tally_add(&tally, &counting->event, counting->rings, &why) != PMU_STARTED)
        counter->refusal = why;
    counter->user_only = tally.gauges[0].user_only;
    tally_end(job);
}

/* A visit that fails is the counter's refusal, and no failure of the job. */
static struct count count_with(struct job *job, const struct point_table *table, const struct timer *timer,
                               struct counter *counter, double budgets) {
    const struct counting counting = {timer, counter->event, counter->rings};
    const struct result result = *job->result;
    struct visit kept[READINGS_LEAST * LAYOUTS_MOST];
    struct visits visits = {kept, .layouts = larger_size(table->layouts, 1)};
    struct arena *arena = job->env->platform->arena;
    size_t passes = job->history->passes, mark = arena->used;
    uint64_t deadline = job_now(job) + (job->env->cpu.emulated ? 0 : budgets_ticks(job, budgets));
    try_to_start(job, &counting, counter);
    job->counting = &counting;
    for (size_t n = 0; was_counted(counter) && n < smaller_size(READINGS_LEAST * visits.layouts, COUNT_OF(kept)) &&
                       (n == 0 || n % visits.layouts != 0 || job_now(job) < deadline);
         n = ++visits.count) {
        job->history->passes = n;
        if (!table->visit(job, table->ctx, 0, &kept[n]))
            fail(&counter->refusal, "%s", job->result->reason);
        kept[n].layout = n % visits.layouts;
        tally_end(job);
        arena->used = mark;
    }
    job->counting = NULL;
    job->history->passes = passes;
    *job->result = result;
    struct count count = {{UNKNOWN, UNKNOWN, UNKNOWN}, UNKNOWN};
    if (was_counted(counter))
        count.counted = estimate_count(&visits, &job->env->learned->idle, &count.by_chains);
    if (is_clock(counter) && count.counted.value == 0 && count.by_chains > MEASURABLE_CYCLES)
        fail(&counter->refusal, "its counter does not count");
    return count;
}

struct count count_point(struct job *job, const struct point_table *table, struct counter *counter, double budgets) {
    return count_with(job, table, timer_for_ticks(job->timer), counter, budgets);
}

/* A counter knows the core's clock, but not whether a sibling thread slowed the code, nor what a kernel or a hypervisor
 * did for it. So the chains' interval and status stay. A timer that reads cycles has been asked for its own figure. */
static bool report_cycles(struct job *job, const struct point_table *table, double copies) {
    struct result *result = job->result;
    struct counter counter = CYCLE_COUNTER;
    bool by_timer = job->timer->reads != READS_TICKS;
    if (!by_timer && (!job->env->platform->pmu || result->status != STATUS_OK || !known(result->cycles) ||
                      plan_is(job->env->plan, SETTING_CYCLES_FROM, "chains")))
        return true;
    if (!vet_counters(job, job->timer, &counter, 1))
        return false;
    struct count count = count_with(job, table, job->timer, &counter, by_timer ? EVENT_BUDGETS : CYCLES_BUDGETS);
    if (!was_counted(&counter))
        return !by_timer || skip_timer(job, &counter);
    double cycles = count.counted.value / copies, chains = result->cycles;
    bool agrees =
        count.counted.low / copies >= result->cycles_low && count.counted.high / copies <= result->cycles_high;
    if (!agrees && !by_timer) {
        if (absolute(cycles - count.by_chains / copies) >
            larger(TRUSTED_ERROR * chains, result->cycles_high - result->cycles_low))
            job_note(job,
                     "the counter gave %.2f cycles and is not used: it can miss time spent blocked%s; 'baretick check' "
                     "tests it",
                     cycles, counter.user_only ? " or in the kernel" : " or in a hypervisor");
        return true;
    }
    if (result->status == STATUS_OK &&
        absolute(cycles - chains) > larger(TRUSTED_ERROR * chains, result->cycles_high - result->cycles_low))
        job_conclude(job, STATUS_NOISY,
                     "the counter gives %.2f cycles, but the reference chains give %.2f; try --timer lfence", cycles,
                     chains);
    result->cycles_from = job->timer->reads == READS_APERF ? "aperf" : "counter";
    result->cycles_by_chains = chains;
    result->cycles = cycles;
    result->cycles_low = smaller(result->cycles_low, cycles);
    result->cycles_high = larger(result->cycles_high, cycles);
    return true;
}

/* The weighted sum of the recipe's events. */
static struct interval count_flops(struct job *job, const struct point_table *table, struct counter *counter) {
    struct interval sum = {0};
    for (const struct flop_part *part = counter->flop_parts; part->weight && was_counted(counter); part++) {
        counter->event = (struct pmu_event){PMU_RAW, part->select};
        struct interval count = count_point(job, table, counter, EVENT_BUDGETS).counted;
        sum = (struct interval){sum.value + part->weight * count.value, sum.low + part->weight * count.low,
                                sum.high + part->weight * count.high};
    }
    return sum;
}

static bool report_events(struct job *job, const struct point_table *table, double copies) {
    size_t count;
    struct counter *counters = counters_of_plan(job, &count);
    if (!counters || !vet_counters(job, LFENCE_TIMER, counters, count))
        return false;
    for (struct counter *counter = counters; counter < counters + count; counter++) {
        struct interval figure = counter->flop_parts ? count_flops(job, table, counter)
                                                     : count_point(job, table, counter, EVENT_BUDGETS).counted;
        struct event_count counted = counter_describe(job, counter);
        if (was_counted(counter)) {
            counted.value = figure.value / copies;
            counted.low = figure.low / copies;
            counted.high = figure.high / copies;
        }
        list_add(job->result->arena, &job->result->counters, &counted, sizeof counted);
    }
    return true;
}

bool report_counts(struct job *job, const struct point_table *table, double copies) {
    return report_cycles(job, table, copies) &&
           (plan_given(job->env->plan, SETTING_UNROLL) || report_events(job, table, copies));
}
