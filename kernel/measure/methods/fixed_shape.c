#include "kernel/measure/methods/fixed_shape.h"

#include "kernel/measure/counters/counter.h"
#include "kernel/measure/methods/once.h"
#include "kernel/measure/methods/slope.h"
#include "kernel/measure/stats/stats.h"

enum { PAIRS_LIMIT = 4000 };

static uint32_t whole(const struct plan *plan, enum setting_id id) {
    return (uint32_t)plan_number(plan, id);
}

/* A pair is one sample of each series, of the TSC or of one event. */
static size_t pairs(const struct plan *plan) {
    size_t series = 1;
    struct span word, rest = span_of(plan_given(plan, SETTING_EVENTS) ? plan_text(plan, SETTING_EVENTS) : "");
    while (span_next_word(&rest, &word))
        series++;
    return series * whole(plan, SETTING_MEASUREMENTS);
}

bool fixed_shape_check(const struct plan *plan, size_t body_bytes, uint32_t alignment, struct reason *why) {
    static const enum setting_id rivals[] = {SETTING_ONCE, SETTING_COPIES, SETTING_SAMPLES, SETTING_ESTIMATORS};
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        if (settings[id].applies_with && plan_given(plan, id) && !plan_given(plan, settings[id].applies_with))
            return fail(why, "%s applies only with %s", settings[id].name, settings[settings[id].applies_with].name);
    if (!plan_given(plan, SETTING_UNROLL))
        return true;
    if (!plan_given(plan, SETTING_ASM_HEX))
        return fail(why, "unroll applies only to a snippet given with --asm");
    for (size_t i = 0; i < COUNT_OF(rivals); i++)
        if (plan_given(plan, rivals[i]) && !plan_is(plan, rivals[i], "no"))
            return fail(why, "give either unroll or %s, not both", settings[rivals[i]].name);
    if (whole(plan, SETTING_ALIGNMENT_OFFSET) % alignment != 0)
        return fail(why, "the snippet aligns itself to %u bytes, so an alignment offset must be a multiple of that",
                    alignment);
    size_t unrolled_bytes = body_bytes * whole(plan, SETTING_UNROLL);
    if (unrolled_bytes > UNROLLED_LIMIT_BYTES)
        return fail(why, "%u copies of the snippet are %zu KiB; the limit is %zu KiB", whole(plan, SETTING_UNROLL),
                    unrolled_bytes / KIB, UNROLLED_LIMIT_BYTES / KIB);
    if (plan_flag(plan, SETTING_READINGS) && pairs(plan) > PAIRS_LIMIT)
        return fail(why, "keeping every sample would make %zu pairs of readings; the limit is %d", pairs(plan),
                    PAIRS_LIMIT);
    return true;
}

size_t fixed_shape_memory(const struct plan *plan) {
    enum { FLOP_SERIES = 8 };
    if (!plan_given(plan, SETTING_UNROLL))
        return 0;
    return (pairs(plan) + FLOP_SERIES * (size_t)whole(plan, SETTING_MEASUREMENTS)) * SERIES_PAIR * sizeof(uint64_t);
}

static struct schedule schedule_of(const struct job *job, const struct snippet *snippet) {
    const struct plan *plan = job->env->plan;
    uint32_t unroll = whole(plan, SETTING_UNROLL);
    struct shape base = {unroll, whole(plan, SETTING_LOOPS), whole(plan, SETTING_ALIGNMENT_OFFSET), .plain_loop = true,
                         .drains = plan_flag(plan, SETTING_DRAIN)};
    struct shape longer = base;
    if (plan_flag(plan, SETTING_BASIC_MODE))
        base.unroll = base.loops = 0; /* As in nanoBench, so that the loop's own instructions count. */
    else
        longer.unroll += unroll;
    return (struct schedule){
        snippet, job->timer, {base, longer}, whole(plan, SETTING_WARM_UP), whole(plan, SETTING_MEASUREMENTS)};
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is written through the series. */
static bool take_ticks(struct job *job, const struct schedule *schedule, size_t which, struct rounds rounds,
                       uint64_t *out) {
    struct series series = {.ticks = out};
    return job_build_alone(job, schedule->snippet, schedule->timer, schedule->shapes[which], &series.program) &&
           sample_rounds(job, &series, 1, rounds);
}

/* A loop whose counter the snippet changes makes some other number of passes, and nothing else would show it. */
static bool check_loop(struct job *job, const struct schedule *schedule) {
    uint64_t r15[2];
    for (uint32_t copies = 0; copies < COUNT_OF(r15); copies++) {
        struct program program;
        job->env->harness.slots->r15_before = 2;
        bool ran = job_build_alone(job, schedule->snippet, schedule->timer, (struct shape){copies}, &program) &&
                   sample_program(job, &program, 1, NULL);
        job->env->harness.slots->r15_before = 0;
        if (!ran)
            return false;
        r15[copies] = job->env->harness.slots->r15_after;
    }
    return r15[0] == r15[1] || job_conclude(job, STATUS_FAILED, "the snippet changes R15, which counts the loop");
}

static double aggregate(const struct plan *plan, const uint64_t *sorted, size_t count) {
    size_t middle = count / 2, trimmed = count / 5;
    if (plan_is(plan, SETTING_AGGREGATE, "min"))
        return (double)sorted[0];
    if (plan_is(plan, SETTING_AGGREGATE, "max"))
        return (double)sorted[count - 1];
    if (plan_is(plan, SETTING_AGGREGATE, "median"))
        return (double)sorted[middle];
    struct moments moments = {0};
    for (size_t i = trimmed; i < count - trimmed; i++)
        moments_add(&moments, (double)sorted[i]);
    return moments.mean;
}

/* Sorts the samples. */
static bool report_difference(struct job *job, uint64_t *const samples[SERIES_PAIR], size_t count,
                              struct event_count *out) {
    const struct plan *plan = job->env->plan;
    uint64_t *base = samples[SERIES_BASE], *longer = samples[SERIES_MAIN];
    if (plan_flag(plan, SETTING_READINGS)) {
        struct point *readings = job_take(job, count, sizeof *readings);
        if (!readings)
            return false;
        for (size_t i = 0; i < count; i++)
            readings[i] = (struct point){(double)base[i], (double)longer[i]};
        out->readings = result_points(job->result, readings, count);
    }
    sort_ticks(base, count);
    sort_ticks(longer, count);
    double difference = aggregate(plan, longer, count) - aggregate(plan, base, count);
    double copies = whole(plan, SETTING_UNROLL) * larger(whole(plan, SETTING_LOOPS), 1);
    out->value = difference / copies;
    out->low = ((double)longer[0] - (double)base[count - 1]) / copies;
    out->high = ((double)longer[count - 1] - (double)base[0]) / copies;
    out->total = difference;
    return true;
}

/* Where the TSC's step and the scatter of the two sorted series leave more than a quarter of the difference open. */
static void note_unresolved(struct job *job, uint64_t *const sorted[SERIES_PAIR], size_t count, double difference) {
    size_t trimmed = count / 5;
    double scatter = job_step(job);
    for (size_t series = 0; series < SERIES_PAIR; series++)
        scatter += (double)(sorted[series][count - 1 - trimmed] - sorted[series][trimmed]) / square_root((double)count);
    if (difference / 4 <= 2 * scatter)
        job_note(job,
                 "%zu samples cannot resolve the RDTSC line: the series differ by %.0f ticks, give or take %.0f; "
                 "use more copies or samples, or 'baretick run --once'",
                 count, difference, 2 * scatter);
}

/* With samples of its own, and after the two series, so that those find the caches as the user's settings leave them.
 */
static void estimate_cycles(struct job *job, const struct schedule *schedule) {
    struct shape base = schedule->shapes[SERIES_BASE], longer = schedule->shapes[SERIES_MAIN];
    base.primed = longer.primed = schedule->warm_up > 0;
    if (longer.unroll == 1 && longer.loops == 0 && longer.offset == 0 && !longer.drains)
        measure_once(job, schedule->snippet, 1);
    else
        measure_shapes(job, schedule->snippet, base, longer);
}

static void report_emulated(struct job *job, const struct schedule *schedule, uint64_t *samples, double ticks) {
    struct shape shape = schedule->shapes[SERIES_MAIN];
    job->result->ticks = ticks;
    job->result->ns = job_nanoseconds(job, ticks);
    job->result->copies = shape.unroll * larger(shape.loops, 1);
    job_distribution(job, samples, schedule->samples);
    job_conclude(job, STATUS_OK, "no cycles under an emulator");
}

static bool take_all(struct job *job, const struct snippet *snippet) {
    const struct plan *plan = job->env->plan;
    struct schedule schedule = schedule_of(job, snippet);
    uint64_t *ticks[SERIES_PAIR];
    size_t count;
    if (!take_ticks(job, &schedule, SERIES_MAIN, (struct rounds){whole(plan, SETTING_INITIAL_WARM_UP)}, NULL))
        return false;
    for (size_t series = 0; series < SERIES_PAIR; series++)
        if (!(ticks[series] = job_take(job, schedule.samples, sizeof(uint64_t))) ||
            !take_ticks(job, &schedule, series, (struct rounds){schedule.samples, schedule.warm_up}, ticks[series]))
            return false;
    struct counter *counters = counters_of_plan(job, &count);
    if (!counters || !sample_counters(job, &schedule, counters, count) ||
        (schedule.shapes[SERIES_MAIN].loops > 0 && !check_loop(job, &schedule)))
        return false;

    struct event_count *difference = &job->result->tick_difference;
    if (!report_difference(job, ticks, schedule.samples, difference))
        return false;
    if (!job->env->cpu.emulated)
        note_unresolved(job, ticks, schedule.samples, difference->total);
    for (size_t i = 0; i < count; i++) {
        struct event_count counted = counter_describe(job, &counters[i]);
        if (was_counted(&counters[i]) && !report_difference(job, counters[i].samples, schedule.samples, &counted))
            return false;
        list_add(job->result->arena, &job->result->counters, &counted, sizeof counted);
    }
    if (job->env->cpu.emulated)
        report_emulated(job, &schedule, ticks[SERIES_MAIN], difference->value);
    else
        estimate_cycles(job, &schedule);
    return true;
}

void measure_fixed_shape(struct job *job) {
    describe_snippet(job, &job->benchmark->snippet);
    if (job->timer->reads == READS_TICKS)
        take_all(job, &job->benchmark->snippet);
    else
        job_conclude(job, STATUS_SKIPPED,
                     "unroll takes a timer that reads ticks; for the counter, add --events cycles");
}
