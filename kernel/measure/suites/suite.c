#include "kernel/measure/suites/suite.h"

#include "kernel/measure/methods/per_copy.h"
#include "kernel/measure/plan/number_list.h"
#include "kernel/measure/process/whole_program.h"
#include "kernel/measure/suites/report.h"
#include "kernel/measure/versus/race.h"

/* Of the `budget`: for how long the library is asked to time a loop. At 0.2 ms by default, most loops fall between two
 * timer interrupts, and the library's own readings of the clock still add only about a thousandth. A launch repeats
 * the loop, and its fastest counts. */
#define LOOP_SHARE 0.005
enum { REPETITIONS = 7 };
/* In `budget`s: the least time for a benchmark's launches. Each has the clock only from before and after it, which is
 * off by about a percent, so it takes some dozens. */
#define LEAST_BUDGETS 5
/* A first iteration finds the caches cold. So loops grow to hold many while the repetitions' time lasts, and a few up
 * to the library's own default. */
enum { MANY_ITERATIONS = 32, FEW_ITERATIONS = 4 };
#define LOOP_SECONDS_MOST 0.5
#define ITERATIONS_MOST 1e9 /* The library stops there, or in later releases beyond. */
/* An emulator's clock has any rate, so there a loop takes so many empty intervals. */
#define EMULATED_LOOP_INTERVALS 2e5
#define MOVED_NOTE                                                                                                     \
    "its own code is the same and has only moved. To rule that out as the cause, build both with "                     \
    "-falign-functions=64 -falign-loops=64, or compare several links made with lld's --shuffle-sections"
enum { SIDES = 2, ATTEMPTS = 8, LOOKS_BEFORE = 4, LOOK_BLOCKS = 4, EMPTY_SAMPLES = 64, ROW_BYTES = 8 * KIB };

struct suite_benchmark {
    struct benchmark benchmark; /* First, so that the driver gets from this to the rest. */
    struct suite_item item;
};

struct suite_state {
    double loop_seconds, repetitions; /* 0 until the first launch. */
    bool is_brief;                    /* The last loop took far less than that. */
    bool stayed_awake[SIDES];         /* In some launch. So it is the OS that takes the core away in others. */
    double row_figure, row_seconds;   /* Of the launch that is most like the others... */
    char row[ROW_BYTES];              /* ...and what it reported. */
};

struct outcome {
    struct span row;
    double seconds, loop_seconds; /* Of an iteration, and of all. The second may be UNKNOWN. */
    bool was_cut_short;
};

static const struct suite_item *item_of(const struct job *job) {
    return &((const struct suite_benchmark *)job->benchmark)->item;
}

static struct suite_item program_of(const struct job *job, size_t side) {
    struct code rest = plan_bytes(job->env->plan, SETTING_SUITE_BASE64);
    struct suite_item program;
    for (size_t i = 0; i <= side; i++)
        suite_take(&rest, ITEM_PROGRAM, &program);
    return program;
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

static bool check_row(struct job *job, const struct launch *launch, struct span row) {
    struct span skipped = row_text(row, "skip_message"), error = row_text(row, "error_message");
    if (row_text(row, "skipped").length > 0)
        return job_conclude(job, STATUS_SKIPPED, "it skipped itself: %.*s", (int)skipped.length, skipped.start);
    if (row_text(row, "error_occurred").length > 0)
        return job_conclude(job, STATUS_FAILED, "it reported an error: %.*s", (int)error.length, error.start);
    if (launch->why.text[0])
        return job_conclude(job, STATUS_FAILED, "%s", launch->why.text);
    return known(row_nanoseconds(row, "real_time") + row_nanoseconds(row, "cpu_time")) ||
           job_conclude(job, STATUS_FAILED,
                        "the program reported no time for it; its main has to pass its arguments to "
                        "benchmark::Initialize, and leave the reporter of files as it is");
}

static bool is_timed_by_hand(const struct job *job) {
    return item_of(job)->head.traits & BENCHMARK_TIMED_BY_HAND;
}

/* CPU time leaves out what other programs took of the core, but also what the benchmark waited for. */
static double iteration_nanoseconds(const struct job *job, size_t side, struct span row) {
    const struct suite_state *state = job->history->state;
    bool by_cpu = state->stayed_awake[side] && !is_timed_by_hand(job);
    return smaller(row_nanoseconds(row, "real_time"), by_cpu ? row_nanoseconds(row, "cpu_time") : UNKNOWN);
}

/* The library copies its context, so the length of that moves both the stack and the heap. Rivals get the same. Until
 * it has shown that it has no threads, it may use every CPU. */
static bool launch_once(struct job *job, size_t side, struct outcome *out) {
    const struct suite_item program = program_of(job, side);
    const struct linux_kernel *kernel = job->env->platform->linux_kernel;
    const char *name = (const char *)item_of(job)->data.bytes;
    struct suite_state *state = job->history->state;
    char *filter = job_take(job, SUITE_FILTER_BYTES(name), 1), *padding = job_take(job, 2, PAGE_BYTES);
    char time[64], repetitions[64];
    uint64_t pass = job->history->passes;
    struct launch launch = {{program.name, filter, time, repetitions, padding, "--benchmark_format=json",
                             "--benchmark_out_format=json", ("--benchmark_out=" LAUNCH_REPORT_PATH)},
                            job_take(job, LAUNCH_REPORT_BYTES, 1),
                            .is_pinned = state->stayed_awake[side]};
    if (!filter || !padding || !launch.report)
        return false;
    suite_filter(name, filter, SUITE_FILTER_BYTES(name));
    text_format(time, sizeof time, "--benchmark_min_time=%.9f%s", state->loop_seconds,
                program.head.traits & PROGRAM_WANTS_UNIT ? "s" : "");
    text_format(repetitions, sizeof repetitions, "--benchmark_repetitions=%d", (int)larger(state->repetitions, 1));
    text_format(padding, 2 * PAGE_BYTES, "--benchmark_context=padding=%*d", (int)(next_random(&pass) % PAGE_BYTES), 0);
    if (kernel)
        kernel->launch(&launch);
    else
        whole_program_run(job, &program, &launch);
    state->stayed_awake[side] |= !launch.slept;
    struct span row = report_row((struct span){launch.report, launch.report_bytes}, item_of(job)->head.number);
    double iterations =
        span_is(row_text(row, "run_type"), "iteration") ? plain_number(row_text(row, "iterations")) : UNKNOWN;
    double seconds = iteration_nanoseconds(job, side, row) / 1e9;
    *out = (struct outcome){row, seconds, iterations * seconds};
    state->is_brief = out->loop_seconds < state->loop_seconds / 4;
    out->was_cut_short =
        state->is_brief && iterations < ITERATIONS_MOST && !(item_of(job)->head.traits & BENCHMARK_OWN_LENGTH);
    if (state->is_brief && iterations >= ITERATIONS_MOST) /* The compiler has removed the loop. Two such are equal. */
        out->seconds = 1e-15;
    return was_measured(job->result) && check_row(job, &launch, row) && job_heartbeat(job, 0);
}

/* The library goes by real time too, so if the core is taken away it settles for too few iterations, even for one. */
static bool launch_whole(struct job *job, size_t side, struct outcome *out) {
    struct arena *arena = job->env->platform->arena;
    for (size_t attempt = 1, mark = arena->used; launch_once(job, side, out); attempt++, arena->used = mark)
        if (!out->was_cut_short || attempt == ATTEMPTS || job->env->platform->ring0)
            return true;
    return false;
}

/* By a first launch. A benchmark may have a time or a count of iterations of its own. */
static bool size_loops(struct job *job, size_t side) {
    struct suite_state *state = job->history->state;
    double least = state->loop_seconds = LOOP_SHARE * plan_number(job->env->plan, SETTING_BUDGET);
    struct outcome first;
    if (!launch_whole(job, side, &first))
        return false;
    state->loop_seconds = larger(larger(least, smaller(MANY_ITERATIONS * first.seconds, REPETITIONS * least)),
                                 smaller(FEW_ITERATIONS * first.seconds, LOOP_SECONDS_MOST));
    state->repetitions = first.loop_seconds > REPETITIONS * least ? 1 : REPETITIONS * least / state->loop_seconds + 0.5;
    return true;
}

static bool visit(struct job *job, void *ctx, size_t side, struct visit *out) {
    const struct environment *env = job->env;
    struct suite_state *state = job->history->state;
    struct block before, after;
    struct outcome outcome;
    if ((!env->cpu.emulated && state->loop_seconds == 0 && !size_loops(job, side)) || !seek_quiet_core(job) ||
        !look_at_core(job, LOOKS_BEFORE, &before))
        return false;
    if (env->cpu.emulated)
        state->loop_seconds = EMULATED_LOOP_INTERVALS * larger(before.cycles[BASE], 1) / program_clock_hz(env);
    if (!launch_whole(job, side, &outcome) || !look_at_core(job, 1, &after))
        return false;
    *out = (struct visit){after.core, .bias = UNKNOWN, .harm = UNKNOWN};
    out->core.ticks_per_cycle = (before.core.ticks_per_cycle + after.core.ticks_per_cycle) / 2;
    out->core.has_cycles &= before.core.has_cycles && !outcome.was_cut_short;
    out->core.is_steady &= env->cpu.emulated ? env->platform->ring0 : is_quiet(&env->learned->idle, &before.core);
    out->core.is_steady &= absolute(before.core.ticks_per_cycle / after.core.ticks_per_cycle - 1) <= TRUSTED_ERROR;
    out->figure = outcome.seconds * program_clock_hz(env) / out->core.ticks_per_cycle;
    double usual = job->history->passes > 0 ? table_estimate(job, side).figure : out->figure;
    if (absolute(out->figure - usual) <= absolute(state->row_figure - usual)) {
        state->row_figure = out->figure;
        state->row_seconds = outcome.seconds;
        text_format(state->row, sizeof state->row, "%.*s", (int)outcome.row.length, outcome.row.start);
    }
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

static void review(struct job *job, void *ctx) {
    bool is_early = job->ticks < budgets_ticks(job, LEAST_BUDGETS) && job->history->takes_turns;
    job->history->points->need = is_early ? NEED_MORE : NEED_TRUST;
}

static void measure_alone(struct job *job) {
    job->result->code = result_text(job->result, "%016jx", program_of(job, 0).head.number);
    if (!can_launch(job) || !table_measure(job, &(struct point_table){1, sizeof(struct suite_state), visit, review}))
        return;
    const struct suite_state *state = job->history->state;
    struct estimate estimate = table_estimate(job, 0);
    report_estimate(job, &estimate);
    row_describe(span_of(state->row), state->row_seconds * 1e9 / job->result->ns, job->result);
    if (is_timed_by_hand(job))
        job_note(job, "this is the time that it gave to SetIterationTime");
    else if (state->is_brief && !job->env->cpu.emulated && item_of(job)->head.traits & BENCHMARK_OWN_LENGTH)
        job_conclude(job, STATUS_NOISY, "its loop is so brief that reading the clock counts too; raise its Iterations");
    else if (!*state->stayed_awake)
        job_note(job, "the program sleeps or has threads, so this is real time, and cycles are of one core's clock");
}

static void measure_rivals(struct job *job) {
    if (!can_launch(job))
        return;
    race_run(job, &(struct race){{SIDES, sizeof(struct suite_state), visit, .is_paired = true},
                                 {"old", "new"},
                                 .is_unchanged = item_of(job)->head.traits & BENCHMARK_UNCHANGED,
                                 .family = job->env->planned});
    FOR_EACH_ITEM (record, job->records)
        if (item_of(job)->head.traits & BENCHMARK_MOVED &&
            list_holds("faster slower", span_of(value_text(*record, "verdict", ""))))
            value_set_text(*record, "note", MOVED_NOTE);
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
    *made = (struct suite_benchmark){{item->name, "From your suite", is_race ? measure_rivals : measure_alone, "lfence",
                                      .instructions = 1, .flags = is_race ? 0 : BENCH_SLOPE | BENCH_CALLS},
                                     *item};
    return &made->benchmark;
}
