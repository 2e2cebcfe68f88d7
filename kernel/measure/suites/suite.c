#include "kernel/measure/suites/suite.h"

#include "kernel/measure/methods/per_copy.h"
#include "kernel/measure/plan/number_list.h"
#include "kernel/measure/process/system_calls.h"
#include "kernel/measure/suites/launcher.h"
#include "kernel/measure/versus/race.h"

/* In `budget`s: what all of a suite's benchmarks share to wait for a quiet core, so that its time grows with its size.
 */
#define PATIENCE 75.0
/* An emulator's clock has any rate, so there a loop takes so many empty intervals. */
#define EMULATED_LOOP_INTERVALS 2e6
#define MOVED_NOTE                                                                                                     \
    "its own code is the same and has only moved. To rule that out as the cause, build both with "                     \
    "-falign-functions=64 -falign-loops=64, or compare several links made with lld's --shuffle-sections"
enum { LOOKS_BEFORE = 4, LOOK_BLOCKS = 4, EMPTY_SAMPLES = 64, ROW_BYTES = 8 * KIB };

struct suite_benchmark {
    struct benchmark benchmark; /* First, so that the driver gets from this to the rest. */
    struct suite_item item;
};

struct suite_state {
    struct launcher launcher;
    double long_cycles;  /* The fewest of an iteration in a long loop on a quiet core, or 0. */
    double row_ticks;    /* Of the launch that is most like the others... */
    char row[ROW_BYTES]; /* ...and what it reported. */
};

static const struct suite_item *item_of(const struct job *job) {
    return &((const struct suite_benchmark *)job->benchmark)->item;
}

/* Looks again while the core is shared, since a launch takes as long as a dozen looks. */
static bool look_at_core(struct job *job, size_t looks, struct block *out) {
    static const struct snippet nothing;
    static const struct experiment empty = {{1}, {{&nothing, {1}}, {&nothing, {1}}}, EMPTY_SAMPLES};
    const struct idle *idle = &job->env->learned->idle;
    size_t samples = job->env->cpu.emulated ? EMPTY_SAMPLES : 1;
    struct block blocks[LOOK_BLOCKS];
    struct sampler sampler;
    if (!sampler_place(&sampler, job, &empty))
        return false;
    do {
        for (size_t i = 0; i < LOOK_BLOCKS; i++) {
            if (!sampler_take_block(&sampler, samples, samples))
                return false;
            blocks[i] = sampler_read_block(&sampler);
        }
        *out = blocks_merge(blocks, LOOK_BLOCKS, idle);
    } while (--looks > 0 && !job->env->cpu.emulated && !is_quiet(idle, &out->core));
    return true;
}

/* From the launch if it can be had, or else from both looks. If it moved, the faster leaves the figure an upper bound,
 * which is what the estimator takes a visit for that is not quiet. */
static void set_clock(struct core_state *core, const struct core_state *before, struct clock_range inside) {
    bool is_inside = known(inside.fastest);
    double one = is_inside ? inside.fastest : before->ticks_per_cycle;
    double other = is_inside ? inside.slowest : core->ticks_per_cycle;
    bool has_moved = absolute(one / other - 1) > TRUSTED_ERROR;
    core->ticks_per_cycle = is_inside || has_moved ? smaller(one, other) : (one + other) / 2;
    core->is_steady &= !has_moved;
}

static bool visit(struct job *job, size_t side, struct outcome *outcome, struct visit *out) {
    const struct environment *env = job->env;
    struct suite_state *state = job->history->state;
    struct block before, after;
    struct launcher *launcher = &state->launcher;
    launcher->benchmark = item_of(job);
    if ((!env->cpu.emulated && launcher->loop.seconds == 0 && !launcher_size_loops(job, launcher)) ||
        !seek_quiet_core(job) || !look_at_core(job, LOOKS_BEFORE, &before))
        return false;
    if (env->cpu.emulated)
        launcher->loop.seconds = EMULATED_LOOP_INTERVALS * larger(before.cycles[BASE], 1) / program_clock_hz(env);
    if (!launcher_run(job, launcher, side, launcher->loop, outcome) || !look_at_core(job, 1, &after))
        return false;
    *out = (struct visit){after.core, .bias = UNKNOWN, .harm = UNKNOWN};
    set_clock(&out->core, &before.core, outcome->clock);
    out->core.has_cycles &= before.core.has_cycles && !outcome->was_cut_short;
    out->core.is_steady &= env->cpu.emulated ? env->platform->ring0 : is_quiet(&env->learned->idle, &before.core);
    out->figure = outcome->seconds * program_clock_hz(env) / out->core.ticks_per_cycle;
    return true;
}

static bool visit_rival(struct job *job, void *ctx, size_t side, struct visit *out) {
    return visit(job, side, &(struct outcome){0}, out);
}

static void keep_usual_row(const struct job *job, const struct outcome *outcome) {
    struct suite_state *state = job->history->state;
    double ticks = outcome->seconds * program_clock_hz(job->env);
    double usual = job->history->passes > 0 ? table_estimate(job, 0).ticks : ticks;
    if (absolute(ticks - usual) <= absolute(state->row_ticks - usual)) {
        state->row_ticks = ticks;
        text_format(state->row, sizeof state->row, "%.*s", (int)outcome->row.length, outcome->row.start);
    }
}

/* A busy machine can hide from the first trial that long loops disagree. So quiet visits try one until it agrees. */
static bool visit_alone(struct job *job, void *ctx, size_t side, struct visit *out) {
    struct suite_state *state = job->history->state;
    struct outcome outcome;
    double cycles;
    if (!visit(job, side, &outcome, out))
        return false;
    keep_usual_row(job, &outcome);
    if (!state->launcher.is_short || !visit_is_usable(out, &job->env->learned->idle) ||
        (state->long_cycles > 0 && state->long_cycles <= LENGTH_MARGIN * out->figure))
        return true;
    if (!launcher_time_long_loop(job, &state->launcher, out->core.ticks_per_cycle, &cycles))
        return false;
    state->long_cycles = state->long_cycles > 0 ? smaller(state->long_cycles, cycles) : cycles;
    return true;
}

static bool can_launch(struct job *job) {
    const struct platform *platform = job->env->platform;
    if (item_of(job)->head.traits & BENCHMARK_REMOVED)
        return job_conclude(job, STATUS_SKIPPED, "only the old suite has it; --run selects the others");
    if (!platform->linux_kernel && !platform->ring0)
        return job_conclude(job, STATUS_SKIPPED, "a suite is a Linux program, so it needs Linux or the image");
    return known(job->env->tsc_hz) || job_conclude(job, STATUS_SKIPPED, "a suite needs a clock, and none was found");
}

/* NULL if short loops would do. */
static const char *length_warning(struct job *job) {
    const struct launcher *launcher = &((const struct suite_state *)job->history->state)->launcher;
    if (launcher->length_effect == 0)
        return NULL;
    return result_text(job->result,
                       "an iteration read %.3g times as long in long loops as in short ones, so this is of %.3g ms "
                       "loops; --budget lengthens them",
                       launcher->length_effect, 1e3 * launcher->loop.seconds);
}

static void review(struct job *job, void *ctx) {
    uint64_t usual = job_budget_ticks(job), most = usual + budgets_ticks(job, PATIENCE / (double)job->env->planned);
    if (job->history->takes_turns)
        job->history->points->need = job->ticks < usual ? NEED_MORE : job->ticks < most ? NEED_TRUST : NEED_FEWEST;
}

static void measure_alone(struct job *job) {
    job->result->code = result_text(job->result, "%016jx", program_of(job, 0).head.number);
    if (!can_launch(job) ||
        !table_measure(job, &(struct point_table){1, sizeof(struct suite_state), visit_alone, review}))
        return;
    const struct suite_state *state = job->history->state;
    struct estimate estimate = table_estimate(job, 0);
    bool is_unconfirmed = estimate.doubt == DOUBT_NONE && state->long_cycles > LENGTH_MARGIN * estimate.cycles.high;
    estimate.cycles.high = is_unconfirmed ? state->long_cycles : estimate.cycles.high;
    report_estimate(job, &estimate);
    if (is_unconfirmed)
        job_conclude(job, STATUS_NOISY,
                     "long loops took longer, up to the top of its interval: it has rare work, or the core was never "
                     "quiet for long");
    job->result->warning = length_warning(job);
    row_describe(span_of(state->row), item_of(job)->head.traits & BENCHMARK_REAL_RATES, job->result);
    if (item_of(job)->head.traits & BENCHMARK_TIMED_BY_HAND)
        job_note(job, "this is the time that it gave to SetIterationTime");
    else if (state->launcher.is_brief && !job->env->cpu.emulated && item_of(job)->head.traits & BENCHMARK_OWN_LENGTH)
        job_conclude(job, STATUS_NOISY, "its loop is so brief that reading the clock counts too; raise its Iterations");
    else if (!*state->launcher.stayed_awake)
        job_note(job, "the program sleeps or has threads, so this is real time, and cycles are of one core's clock");
}

static void measure_rivals(struct job *job) {
    if (!can_launch(job))
        return;
    race_run(job, &(struct race){{SIDES, sizeof(struct suite_state), visit_rival, .is_paired = true},
                                 {"old", "new"},
                                 .is_unchanged = item_of(job)->head.traits & BENCHMARK_UNCHANGED,
                                 .family = job->env->planned});
    FOR_EACH_ITEM (record, job->records) {
        value_set_text(*record, "warning", length_warning(job));
        if (item_of(job)->head.traits & BENCHMARK_MOVED &&
            list_holds("faster slower", span_of(value_text(*record, "verdict", ""))))
            value_set_text(*record, "note", MOVED_NOTE);
    }
}

bool suite_check(const struct plan *plan, struct reason *why) {
    struct code rest = plan_bytes(plan, SETTING_SUITE_BASE64);
    size_t programs = rest.length == 0 ? 0 : plan_flag(plan, SETTING_VERSUS) ? SIDES : 1;
    while (suite_take(&rest, ITEM_BENCHMARK, &(struct suite_item){0})) {
    }
    return (rest.length == 0 && suite_count(plan, ITEM_PROGRAM) == programs) ||
           fail(why, "suite-base64 is damaged; write it again with --suite");
}

const struct benchmark *suite_benchmark(const struct plan *plan, const struct suite_item *item, struct arena *arena) {
    struct suite_benchmark *made = ARENA_ARRAY(arena, struct suite_benchmark, 1);
    bool is_race = plan_flag(plan, SETTING_VERSUS);
    if (!made)
        return NULL;
    *made =
        (struct suite_benchmark){{item->name, "From your suite", is_race ? measure_rivals : measure_alone, "lfence",
                                  .instructions = 1, .flags = is_race ? 0 : BENCH_SLOPE | BENCH_CALLS | BENCH_LAUNCHES},
                                 *item};
    return &made->benchmark;
}
