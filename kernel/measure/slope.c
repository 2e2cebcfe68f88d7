#include "kernel/measure/slope.h"

#include "kernel/measure/estimators.h"
#include "kernel/measure/once.h"
#include "kernel/measure/refine.h"

/* A long sample spans at least this much. Shorter ones are too coarse; longer ones are rarely left in peace. */
#define SAMPLE_TICKS 3400.0
#define SAMPLE_STEPS 140.0
#define SAMPLE_OVERHEADS 8.0
/* One pass of the loop stays small enough for the micro-op cache, and short enough to leave several passes. */
#define PASS_BYTES 1536.0
#define PASS_TICKS 320.0
#define LOOPLESS_BYTES 6144.0
#define COPIES_LIMIT 65536.0

/* The same programs at several addresses, so that no accident of where code lies decides the result. */
enum { PLACEMENTS = 3, BLOCKS_ON_A_SHARED_CORE = 3 * PLACEMENTS };
enum { WARM_UP_ROUNDS = 4, ADAPTIVE_SAMPLES_LIMIT = 1 << 18, EMULATED_SAMPLES = 8192 };

static uint32_t power_of_two_below(double x, uint32_t least) {
    uint32_t power = least;
    while (2.0 * power <= x)
        power *= 2;
    return power;
}

/* Runs the snippet for the first time, with two values in R15 to see whether it leaves that alone. */
static bool try_one_copy(struct job *job, const struct snippet *snippet, double *ticks, bool *keeps_r15) {
    struct slots *slots = job->bench->harness.slots;
    struct program program;
    if (!job_build_alone(job, snippet, timer_named(span_of("lfence")), (struct shape){.unroll = 1}, &program))
        return false;
    *keeps_r15 = true;
    for (uint64_t r15 = 1; r15 <= 6; r15 += 5) {
        slots->r15_before = r15;
        bool ran = job_least(job, &program, 2, ticks);
        slots->r15_before = 0;
        if (!ran)
            return false;
        *keeps_r15 = *keeps_r15 && slots->r15_after == r15;
    }
    return true;
}

static bool least_of_shape(struct job *job, const struct snippet *snippet, const struct timer *timer, uint32_t unroll,
                           double *ticks) {
    struct program program;
    return job_build_alone(job, snippet, timer, (struct shape){.unroll = unroll}, &program) &&
           job_least(job, &program, 12, ticks);
}

/* Finds the shape of the long series. Powers of two make it likely that two runs choose the same. */
static bool find_shape(struct job *job, const struct snippet *snippet, uint32_t instructions, struct shape *shape) {
    const struct timer *lfence = timer_named(span_of("lfence"));
    double bytes = (double)snippet->body.length, ticks, empty, overhead;
    double limit = smaller(plan_number(job->bench->plan, SETTING_COPIES) / instructions, COPIES_LIMIT);
    bool keeps_r15;
    if (!try_one_copy(job, snippet, &ticks, &keeps_r15) || !least_of_shape(job, snippet, lfence, 0, &empty) ||
        !least_of_shape(job, snippet, job->timer, 0, &overhead))
        return false;
    uint32_t trial = 1;
    while (ticks - empty < PASS_TICKS && 4 * trial * bytes <= 2 * PASS_BYTES && 4 * trial <= limit) {
        trial *= 4;
        if (!least_of_shape(job, snippet, lfence, trial, &ticks))
            return false;
    }
    double copy_ticks = larger(ticks - empty, job_step(job)) / trial;
    double wanted_ticks = larger(SAMPLE_TICKS, larger(SAMPLE_STEPS * job_step(job), SAMPLE_OVERHEADS * overhead));
    uint32_t copies = power_of_two_below(smaller(2 * wanted_ticks / copy_ticks, limit), 4);
    if (!keeps_r15) {
        job_note(job, "the code changes R15, which would count the loop, so the copies run without one");
        *shape = (struct shape){.unroll = power_of_two_below(smaller(copies, LOOPLESS_BYTES / bytes), 4)};
        return true;
    }
    shape->unroll = power_of_two_below(smaller(copies, smaller(PASS_BYTES / bytes, PASS_TICKS / copy_ticks)), 4);
    shape->loops = copies > shape->unroll ? copies / shape->unroll : 0;
    return true;
}

static bool build(struct job *job, const struct snippet *snippet, uint32_t instructions, struct evidence *evidence,
                  struct program programs[PLACEMENTS][SERIES_COUNT]) {
    struct shape longest;
    if (!find_shape(job, snippet, instructions, &longest))
        return false;
    evidence->copy_bytes = (double)snippet->body.length / instructions;
    harness_open(&job->bench->harness);
    bool built = true;
    for (size_t placement = 0; built && placement < PLACEMENTS; placement++) {
        built = references_build(job, evidence, programs[placement]);
        for (size_t series = SNIPPET_LONG; built && series < SERIES_COUNT; series++) {
            struct shape shape = {longest.unroll >> (series - SNIPPET_LONG), longest.loops};
            evidence->copies[series] = (double)shape.unroll * larger(shape.loops, 1) * instructions;
            built = job_build(job, snippet, job->timer, shape, &programs[placement][series]);
        }
    }
    harness_seal(&job->bench->harness);
    return built;
}

/* A result that is good enough takes half the budget. Only a noisy one waits longer for a quiet moment. */
static bool has_enough(const struct job *job, const struct evidence *evidence, uint64_t start) {
    if (plan_given(job->bench->plan, SETTING_SAMPLES))
        return false;
    /* An emulator has no cycles to settle on; what counts there is enough samples to show the tail. */
    if (job_over_budget(job, start, evidence->has_references ? 1 : 4))
        return true;
    size_t blocks = evidence->rounds / BLOCK_ROUNDS;
    if (!evidence->has_references || blocks % (blocks < 128 ? PLACEMENTS : 64) != 0)
        return false;
    struct estimate estimate;
    estimate_slope(evidence, &estimate);
    const struct platform *platform = job->bench->platform;
    if (estimate.noisy && !estimate.quiet && blocks % BLOCKS_ON_A_SHARED_CORE == 0 && platform->try_another_core)
        platform->try_another_core(platform->ctx);
    return estimate.settled || (!estimate.noisy && job_over_budget(job, start, 0.5));
}

static void report(struct job *job, const struct program programs[SERIES_COUNT], const struct evidence *evidence,
                   const struct series_pair *series) {
    struct estimate estimate;
    estimate_slope(evidence, &estimate);
    if (!(estimate.ticks > 0)) {
        estimate.ticks = UNKNOWN;
        estimate.noisy = true;
        fail(&estimate.reason, "more copies took no longer than fewer, so there is no slope");
    }
    refine_estimate(job, programs, evidence, &estimate);
    references_report(job, evidence, &estimate);
    if (job->benchmark->flags & BENCH_LATENCY && estimate.cycles_high < 0.9)
        job_note(job, "folded: this core merges such a chain at rename and runs several links in a cycle");
    if (series->shorter)
        report_estimators(job, series, estimate.ticks, estimate.clock.ticks_per_cycle);
    value_set_number(job->result, "copies", evidence->copies[SNIPPET_LONG]);
    job_distribution(job, series->longer, series->count);
}

void measure_slope(struct job *job, const struct snippet *snippet, uint32_t instructions) {
    struct program programs[PLACEMENTS][SERIES_COUNT];
    struct block_samples block;
    struct evidence *evidence = references_begin(job);
    if (!evidence || !build(job, snippet, instructions, evidence, programs))
        return;
    size_t limit = job_sample_limit(job, evidence->has_references ? ADAPTIVE_SAMPLES_LIMIT : EMULATED_SAMPLES);
    struct series_pair series = {.longer = job_take(job, limit, sizeof(uint64_t)),
                                 .copies = evidence->copies[SNIPPET_LONG] - evidence->copies[SNIPPET_SHORT]};
    if (!series.longer ||
        (plan_flag(job->bench->plan, SETTING_ESTIMATORS) && !(series.shorter = job_take(job, limit, sizeof(uint64_t)))))
        return;

    uint64_t start = job_now(job);
    for (size_t placement = 0; placement < PLACEMENTS; placement++)
        if (!references_sample(job, evidence, programs[placement], WARM_UP_ROUNDS, start, &block))
            return;
    start = job_now(job);
    do {
        size_t rounds = next_block_size(limit - series.count, BLOCK_ROUNDS);
        if (!references_sample(job, evidence, programs[series.count / BLOCK_ROUNDS % PLACEMENTS], rounds, start,
                               &block))
            return;
        memcpy(series.longer + series.count, block.ticks[SNIPPET_LONG], block.rounds * sizeof(uint64_t));
        if (series.shorter)
            memcpy(series.shorter + series.count, block.ticks[SNIPPET_SHORT], block.rounds * sizeof(uint64_t));
        series.count += block.rounds;
        references_add_block(job, evidence, &block);
    } while (series.count < limit && !has_enough(job, evidence, start));
    report(job, programs[0], evidence, &series);
}

static void show_bytes(struct job *job, const char *key, struct code code) {
    char *hex = job_take(job, 2 * code.length + 1, 1);
    if (hex) {
        text_hex(hex, code.bytes, code.length);
        value_set_text(job->result, key, hex);
    }
}

void measure_snippet(struct job *job) {
    const struct benchmark *benchmark = job->benchmark;
    value_set_format(job->result, "code", "%016lx", harness_hash(&benchmark->snippet, job->timer));
    show_bytes(job, "bytes", benchmark->snippet.body);
    show_bytes(job, "init_bytes", benchmark->snippet.init);
    if (plan_flag(job->bench->plan, SETTING_ONCE))
        measure_once(job, &benchmark->snippet, benchmark->instructions);
    else
        measure_slope(job, &benchmark->snippet, benchmark->instructions);
}
