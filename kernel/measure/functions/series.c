#include "kernel/measure/functions/series.h"

#include "kernel/measure/functions/replay.h"
#include "kernel/measure/stats/stats.h"

/* In `budget`s. A survey takes the first, or up to the second where that brings it to CALLS_WANTED. */
#define SURVEY_BUDGETS 0.6
#define SURVEY_BUDGETS_MOST 4.0
/* A function that changes no variable cannot be saving work up for later. */
#define SURVEY_BUDGETS_STATELESS 0.2
/* The shortest series. No predictor learns the branches of so long a stretch in one go. */
#define SERIES_BUDGETS 0.01
#define SLOW_START_SECONDS 0.1
/* An emulator's seconds may hold any number of instructions, so there a budget is so many empty samples. */
#define EMULATED_BUDGET_SAMPLES 150000
/* Work that comes once in 4,096 calls then shows twice, which gives its period. */
enum { CALLS_WANTED = 8192, WARM_UP_MOST = 16, FIRST_CALLS = 5 };
/* A sample of several calls is about this many cycles long: short enough for an interrupt to stand out. Without fences
 * it is longer, since its start-up and drain are not taken off. */
enum { SAMPLE_CYCLES = 4 * INTERRUPT_CYCLES, BACK_TO_BACK_CYCLES = 32 * INTERRUPT_CYCLES };
/* A first call finds the caches and the predictors cold. That costs some times a later one, and some empty calls: more
 * of them where it goes through a library, as for the first malloc. */
enum { FIRST_CALL_TIMES = 8, COLD_START_CALLS = 5, COLD_LIBRARY_CALLS = 64 };
/* Averages closer than this are alike: predictors go on learning for thousands of calls. A sibling that comes and goes
 * makes them differ by more. */
#define ALIKE (2 * TRUSTED_ERROR)
#define ALIKE_WHEN_SHARED 0.3

static double budget_ticks(const struct job *job, const struct replay *replay) {
    const struct plan *plan = job->env->plan;
    double budget = plan_number(plan, SETTING_BUDGET);
    double ticks = job->env->cpu.emulated && !plan_given(plan, SETTING_BUDGET)
                       ? EMULATED_BUDGET_SAMPLES * replay->empty_ticks
                       : (double)seconds_to_ticks(job->env, budget);
    double timeout = plan_number(plan, SETTING_TIMEOUT);
    return known(timeout) ? smaller(ticks, (double)seconds_to_ticks(job->env, timeout) / (16 * SURVEY_BUDGETS_MOST))
                          : ticks;
}

static size_t power_of_two_below(double x) {
    return (size_t)1 << (63 - __builtin_clzll((uint64_t)smaller(larger(x, 1), CALLS_LIMIT)));
}

/* The cost of a call whose sample took that many cycles. */
static struct visit visit_at(const struct replay *replay, struct block block, double cycles) {
    block.cycles[SUBJECT] = cycles;
    return visit_of(&replay->design, &block);
}

/* The TSC moves in steps, so like calls read as either of two. Their mean is finer. Takes sorted costs. */
static double cost_near(const struct replay *replay, const struct block *block, double fraction, double step_ticks) {
    const float *costs = replay->costs;
    double centre = costs[(size_t)(fraction * (double)(replay->count - 1) + 0.5)];
    struct moments near = {0};
    for (size_t i = 0; i < replay->count; i++)
        if (absolute(costs[i] - centre) * block->core.ticks_per_cycle <= step_ticks * (1 + 4 * TRUSTED_ERROR))
            moments_add(&near, costs[i]);
    return visit_at(replay, *block, near.mean).figure;
}

/* As a program does that opens a GPU. Such a one cannot be started four times for each reading. */
static bool starts_slowly(const struct job *job, const struct call_series *series) {
    return series->start_ticks > (double)seconds_to_ticks(job->env, SLOW_START_SECONDS);
}

/* A few calls, to see what one takes. The first is timed too, and is more often disturbed than not. */
static bool try_calls(struct job *job, struct replay *replay, struct call_series *series, double *first_ticks) {
    bool has_library = replay->entrant->executable->header.linking != LINKED_ALONE;
    *first_ticks = series->start_ticks = UNKNOWN;
    for (size_t i = 0; i < (job->env->cpu.emulated ? 1 : FIRST_CALLS); i++) {
        uint64_t start = job_now(job);
        if (!replay_run(replay))
            return false;
        *first_ticks = smaller(*first_ticks, replay->first_ticks);
        series->start_ticks = smaller(series->start_ticks, (double)(job_now(job) - start) - replay->first_ticks);
        if (i > 0 && (*first_ticks > SERIES_BUDGETS * budget_ticks(job, replay) || starts_slowly(job, series)))
            break;
    }
    /* malloc maps a large block for the first call, and moves the break for the second. */
    replay->warm_up = has_library && *first_ticks < budget_ticks(job, replay) ? 2 : 0;
    replay->count = *first_ticks < SERIES_BUDGETS * budget_ticks(job, replay) ? WARM_UP_MOST : 1;
    replay->block_samples = replay->count;
    replay->seeks_state = true;
    replay->made = 0;
    if (!replay_run(replay))
        return false;
    series->is_single = replay->is_single;
    series->sample_ticks = replay->sample_ticks;
    series->warm_up = larger_size(
        replay->warm_up,
        (size_t)smaller(SERIES_BUDGETS / 8 * budget_ticks(job, replay) / series->sample_ticks, WARM_UP_MOST));
    return true;
}

bool series_survey(struct job *job, const struct entrant *entrant, struct call_series *series) {
    struct entrant fenced = *entrant;
    fenced.is_back_to_back = false;
    struct replay *replay = replay_begin(job, &fenced, 0);
    double first_ticks;
    if (!try_calls(job, replay, series, &first_ticks))
        return false;
    double budget = budget_ticks(job, replay);
    bool has_state = replay->has_state;
    replay->warm_up = series->warm_up;
    replay->block_samples = power_of_two_below(SERIES_BUDGETS * budget / series->sample_ticks);
    replay->count = smaller_size(CALLS_LIMIT, BLOCK_LIMIT * replay->block_samples);
    replay->usual_ticks = (has_state ? SURVEY_BUDGETS : SURVEY_BUDGETS_STATELESS) * budget;
    replay->most_ticks = SURVEY_BUDGETS_MOST * budget;
    replay->calls_wanted = has_state ? CALLS_WANTED : 0;
    replay->seeks_state = false;
    replay->made = 0;
    if (!replay_run(replay) || (!job->env->cpu.emulated && !replay_run(replay)))
        return false;

    const struct idle *idle = &job->env->learned->idle;
    struct block block = replay_merge(replay);
    series->sample_ticks = replay->sample_ticks;
    series->was_quiet = job->env->cpu.emulated || is_quiet(idle, &block.core);
    series->empty = block.cycles[BASE];
    series->first = visit_at(replay, block, first_ticks / block.core.ticks_per_cycle).figure;
    if (job->env->cpu.emulated && !block.core.is_steady) /* Then it is the time of translating the code. */
        series->first = UNKNOWN;
    series->mean = visit_at(replay, block, block.cycles[SUBJECT]).figure;
    bool has_library = entrant->executable->header.linking != LINKED_ALONE;
    series->first_leads = series->first > FIRST_CALL_TIMES * series->mean +
                                              (has_library ? COLD_LIBRARY_CALLS : COLD_START_CALLS) * series->empty;
    double tolerance = job->env->cpu.emulated ? 0 : !has_state ? 1 : series->was_quiet ? ALIKE : ALIKE_WHEN_SHARED;
    series->pattern = pattern_of_calls(replay->costs, replay->count, series->empty,
                                       power_of_two_below(SERIES_BUDGETS * budget / series->sample_ticks),
                                       job->env->cpu.emulated ? 0 : INTERRUPT_CYCLES / 8, tolerance);
    sort_costs(replay->costs, replay->count);
    series->median = cost_near(replay, &block, 0.5, job_step(job));
    series->p99 = larger(cost_near(replay, &block, 0.99, job_step(job)), series->median);
    series->max = larger(cost_near(replay, &block, 1, job_step(job)), series->p99);
    series->cycle_ticks = block.core.ticks_per_cycle;
    return true;
}

/* Code that is much alike must not differ by the calls that each was given. A cost that has no steady level can be
 * compared only over the same calls. */
static size_t length_among(const struct call_pattern *own, const struct call_series *all, size_t count) {
    enum { ALIKE_TIMES = 4 };
    size_t calls = own->needed, most = own->count;
    for (size_t i = 0; i < count; i++) {
        const struct call_pattern *other = &all[i].pattern;
        if (other->needed <= ALIKE_TIMES * own->needed)
            calls = larger_size(calls, other->needed);
        if ((own->has_trend && other->has_trend) || other->count * ALIKE_TIMES >= own->count)
            most = smaller_size(most, other->count);
    }
    calls = smaller_size(calls + own->period - 1, most) / own->period * own->period;
    return larger_size(calls, own->period);
}

void series_choose_lengths(const struct job *job, struct call_series *series, size_t count, bool is_back_to_back) {
    for (struct call_series *own = series; own < series + count; own++) {
        const struct call_pattern *pattern = &own->pattern;
        double cycles =
            is_back_to_back ? BACK_TO_BACK_CYCLES / larger(own->mean, 1) : SAMPLE_CYCLES / (own->mean + own->empty);
        for (size_t i = 0; starts_slowly(job, own) && i < job->history->count; i++)
            job->history->points[i].visits.layouts = 1;
        own->calls = length_among(pattern, series, count);
        own->copies = own->is_single && !is_back_to_back
                          ? 1
                          : power_of_two_below(smaller(cycles, plan_number(job->env->plan, SETTING_COPIES)));
        if (is_back_to_back && !pattern->has_trend && own->calls < own->copies)
            own->calls *= power_of_two_below((double)smaller_size(own->copies, CALLS_LIMIT) / (double)own->calls);
        while (own->calls % own->copies != 0 && 2 * own->calls <= pattern->count && !pattern->has_trend)
            own->calls *= 2;
        while (own->calls % own->copies != 0)
            own->copies /= 2;
    }
}

/* Where a single call fills the series, no replay is free of the timer's interrupts, and one will do. */
bool series_visit(struct job *job, const struct entrant *entrant, const struct call_series *series, struct visit *out) {
    struct replay *replay = replay_begin(job, entrant, job->history->passes);
    replay->copies = series->copies;
    replay->warm_up = (series->warm_up + series->copies - 1) / series->copies;
    replay->count = series->calls / series->copies;
    replay->empty_ticks = series->empty * series->cycle_ticks;
    size_t block_calls = power_of_two_below(SERIES_BUDGETS * budget_ticks(job, replay) / series->sample_ticks);
    replay->block_samples = larger_size(block_calls / series->copies, (replay->count + BLOCK_LIMIT - 1) / BLOCK_LIMIT);
    for (int i = 0; i < (job->env->cpu.emulated || series->calls == 1 ? 1 : 2); i++)
        if (!replay_run(replay))
            return false;
    struct block block = replay_merge(replay);
    *out = visit_of(&replay->design, &block);
    return true;
}
