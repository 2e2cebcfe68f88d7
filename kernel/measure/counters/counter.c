#include "kernel/measure/counters/counter.h"

#include "kernel/measure/counters/passes.h"
#include "kernel/measure/platform/event_table.h"
#include "kernel/measure/stats/stats.h"

extern const struct code known_addition, known_flops;

#define KNOWN_FLOPS 11
#define COUNT_TOLERANCE 0.01
/* A busy sibling thread can slow the chain, but nothing speeds it up. */
#define ADDITION_CYCLES_LEAST 0.95
#define ADDITION_CYCLES_MOST 2.0
enum { KNOWN_UNROLL = 128, KNOWN_LOOPS = 16, KNOWN_SAMPLES = 12, FLOP_PARTS_LIMIT = 5 };

/* Raw events that add up to floating-point operations on some cores. Which, if any, fits this core is found by trial,
 * since CPUID does not say and model numbers keep coming. */
static const struct recipe {
    bool amd;
    struct flop_part parts[FLOP_PARTS_LIMIT + 1];
} recipes[] = {
    /* Instructions by width and precision, from Broadwell on. A fused one counts twice by itself. */
    {false,
     {{SELECT(0xc7, 0x03), 1},
      {SELECT(0xc7, 0x04), 2},
      {SELECT(0xc7, 0x18), 4},
      {SELECT(0xc7, 0x60), 8},
      {SELECT(0xc7, 0x80), 16}}},
    {false, {{SELECT(0xc8, 0x03), 1}}}, /* Crestmont and Skymont. */
    {true, {{SELECT(0x003, 0x0f), 1}}}, /* Zen 2 and later. */
    {true, {{SELECT(0x003, 0xff), 1}}}, /* Zen 1, which keeps double precision in the upper half. */
};

static struct schedule known_loop(const struct snippet *snippet, const struct timer *timer) {
    return (struct schedule){
        snippet, timer, {{KNOWN_UNROLL, KNOWN_LOOPS}, {2 * KNOWN_UNROLL, KNOWN_LOOPS}}, 2, KNOWN_SAMPLES};
}

static double known_loop_count(const struct counter *counter) {
    if (!was_counted(counter))
        return UNKNOWN;
    return (find_floor(counter->samples[SERIES_MAIN], KNOWN_SAMPLES, 0).ticks -
            find_floor(counter->samples[SERIES_BASE], KNOWN_SAMPLES, 0).ticks) /
           (KNOWN_UNROLL * KNOWN_LOOPS);
}

/* RDPRU has only cycles to show. */
static void try_counters(void *argument) {
    struct job *job = argument;
    struct pmu_trial *trial = &job->env->learned->pmu;
    const struct timer *timer = trial->timer;
    struct reason *distrust = &trial->distrust;
    const struct snippet chain = {.body = known_addition};
    struct counter cycles = CYCLE_COUNTER;
    struct counter instructions = {.event = {PMU_INSTRUCTIONS}, .rings = RINGS_WIDEST};
    struct schedule schedule = known_loop(&chain, timer);
    if (!run_passes(job, &schedule, &cycles, 1))
        return;
    schedule.timer = LFENCE_TIMER;
    bool has_instructions = was_counted(&cycles) && timer->reads != READS_APERF;
    if (has_instructions && !run_passes(job, &schedule, &instructions, 1))
        return;
    *distrust = was_counted(&cycles) ? instructions.refusal : cycles.refusal;
    if (distrust->text[0])
        return;
    if (has_instructions && !(absolute(known_loop_count(&instructions) - 1) <= COUNT_TOLERANCE))
        fail(distrust, "the PMU is not to be trusted: in a loop of known length it counted each instruction %.2f times",
             known_loop_count(&instructions));
    else if (!(known_loop_count(&cycles) >= ADDITION_CYCLES_LEAST && known_loop_count(&cycles) <= ADDITION_CYCLES_MOST))
        fail(distrust, "the counters are not to be trusted: they gave %.2f cycles for each addition of a chain, not 1",
             known_loop_count(&cycles));
    trial->is_wrong = distrust->text[0] && known_loop_count(&cycles) > 0;
}

static bool sample_flops(struct job *job, const struct schedule *schedule, struct counter *sum) {
    struct counter parts[FLOP_PARTS_LIMIT];
    size_t count = 0;
    for (; sum->flop_parts[count].weight; count++)
        parts[count] = (struct counter){.event = {PMU_RAW, sum->flop_parts[count].select}, .rings = sum->rings};
    if (!counter_make_room(job, schedule, sum) || !run_passes(job, schedule, parts, count))
        return false;
    for (size_t part = 0; part < count && was_counted(sum); part++) {
        sum->refusal = parts[part].refusal;
        sum->user_only = parts[part].user_only;
        for (size_t series = 0; series < SERIES_PAIR && was_counted(sum); series++)
            for (size_t i = 0; i < schedule->samples; i++)
                sum->samples[series][i] += sum->flop_parts[part].weight * parts[part].samples[series][i];
    }
    return true;
}

static void try_recipes(void *argument) {
    struct job *job = argument;
    struct pmu_trial *trial = &job->env->learned->pmu;
    const struct snippet snippet = {.body = known_flops};
    struct schedule schedule = known_loop(&snippet, LFENCE_TIMER);
    for (const struct recipe *recipe = recipes; recipe < recipes + COUNT_OF(recipes) && !trial->flop_parts; recipe++) {
        struct counter sum = {.rings = RINGS_WIDEST, .flop_parts = recipe->parts};
        if (recipe->amd != job->env->cpu.amd)
            continue;
        if (!sample_flops(job, &schedule, &sum))
            return;
        if (absolute(known_loop_count(&sum) / KNOWN_FLOPS - 1) <= COUNT_TOLERANCE)
            trial->flop_parts = recipe->parts;
    }
    trial->knows_flops = true;
}

/* A trial holds for the rest of the run. It is contained, since RDPMC may fault. */
bool vet_counters(struct job *job, const struct timer *timer, struct counter *counters, size_t count) {
    struct pmu_trial *trial = &job->env->learned->pmu;
    timer = timer->reads == READS_TICKS ? LFENCE_TIMER : timer;
    for (struct counter *counter = counters; counter < counters + count; counter++) {
        if (!was_counted(counter) || counter->event.kind > PMU_RAW)
            continue;
        if (trial->timer != timer) {
            *trial = (struct pmu_trial){timer, {"the counters' self-test did not finish"}};
            if (!job_contain(job, try_counters, job))
                return false;
        }
        counter->refusal = trial->distrust;
        counter->is_wrong = trial->is_wrong;
        if (!was_counted(counter) || counter->event.kind != PMU_FLOPS)
            continue;
        if (!trial->knows_flops && !job_contain(job, try_recipes, job))
            return false;
        if (!(counter->flop_parts = trial->flop_parts))
            fail(&counter->refusal,
                 "this core has no event that counted a loop of known floating-point work correctly");
    }
    return true;
}

bool is_clock(const struct counter *counter) {
    enum pmu_kind kind = counter->event.kind;
    return counter->rings != RINGS_KERNEL &&
           (kind == PMU_CYCLES || kind == PMU_REFERENCE_CYCLES || kind == PMU_APERF || kind == PMU_MPERF);
}

static void refuse_if_dead(struct counter *counter, size_t samples) {
    if (!is_clock(counter) || !was_counted(counter))
        return;
    for (size_t i = 0; i < samples; i++)
        if (counter->samples[SERIES_MAIN][i] != 0)
            return;
    fail(&counter->refusal, "its counter does not count");
}

bool sample_counters(struct job *job, const struct schedule *schedule, struct counter *counters, size_t count) {
    if (!vet_counters(job, schedule->timer, counters, count) || !run_passes(job, schedule, counters, count))
        return false;
    for (struct counter *counter = counters; counter < counters + count; counter++) {
        if (counter->flop_parts && !sample_flops(job, schedule, counter))
            return false;
        refuse_if_dead(counter, schedule->samples);
    }
    return true;
}

struct counter *counters_of_plan(struct job *job, size_t *count) {
    const struct plan *plan = job->env->plan;
    const char *list = plan_given(plan, SETTING_EVENTS) ? plan_text(plan, SETTING_EVENTS) : "";
    const char *meant_for = plan_text(plan, SETTING_EVENT_CPU);
    const struct cpu *cpu = &job->env->cpu;
    enum rings rings = job->env->platform->ring0                ? RINGS_WIDEST
                       : plan_is(plan, SETTING_RINGS, "user")   ? RINGS_USER
                       : plan_is(plan, SETTING_RINGS, "kernel") ? RINGS_KERNEL
                       : plan_is(plan, SETTING_RINGS, "all")    ? RINGS_ALL
                                                                : RINGS_WIDEST;
    struct span word, rest = span_of(list);
    for (*count = 0; span_next_word(&rest, &word);)
        ++*count;
    struct counter *counters = job_take(job, *count, sizeof *counters);
    rest = span_of(list);
    for (struct counter *counter = counters; counter && span_next_word(&rest, &word); counter++) {
        *counter = (struct counter){.rings = rings};
        pmu_event_parse(word, &counter->event, &counter->refusal);
        counter->name = counter->event.name;
        if (counter->event.kind != PMU_RAW || !meant_for || event_table_suits(meant_for, cpu, &counter->refusal))
            pmu_event_fit(&counter->event, cpu, &counter->refusal);
    }
    return counters;
}

struct event_count counter_describe(struct job *job, const struct counter *counter) {
    return (struct event_count){result_text(job->result, "%.*s", (int)counter->name.length, counter->name.start),
                                result_text(job->result, "%s", counter->refusal.text),
                                UNKNOWN,
                                UNKNOWN,
                                UNKNOWN,
                                UNKNOWN,
                                was_counted(counter) && counter->user_only && counter->rings == RINGS_WIDEST};
}
