#include "kernel/measure/suites/launcher.h"

#include "kernel/measure/process/whole_program.h"
#include "kernel/measure/sampling/reference_clock.h"
#include "kernel/measure/sampling/scheduler.h"

/* Of the `budget`: for how long the library is asked to time a loop. At 0.2 ms by default, most loops fall between two
 * timer interrupts, and the library's own readings of the clock still add only about a thousandth. A launch repeats
 * the loop, and its fastest counts. */
#define LOOP_SHARE 0.005
enum { REPETITIONS = 7 };
/* A first iteration finds the caches cold. So loops grow to hold many while the repetitions' time lasts, and a few up
 * to the library's own default. */
enum { MANY_ITERATIONS = 32, FEW_ITERATIONS = 4 };
#define LOOP_SECONDS_MOST 0.5
#define ITERATIONS_MOST 1e9 /* The library stops there, or in later releases beyond. */
/* Short loops miss rare work and caches that overflow, and repeating them teaches the branch predictor their input. So
 * loops of this share of the `budget` are tried beside them, and if the two disagree, loops of twice that are timed. A
 * busy sibling can make them disagree too, which costs only precision. */
#define LONG_SHARE 0.25
enum { LENGTH_TRIALS = 5, ATTEMPTS = 8 };

struct suite_item program_of(const struct job *job, size_t side) {
    struct code rest = plan_bytes(job->env->plan, SETTING_SUITE_BASE64);
    struct suite_item program;
    for (size_t i = 0; i <= side; i++)
        suite_take(&rest, ITEM_PROGRAM, &program);
    return program;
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

/* CPU time leaves out what other programs took of the core, but also what the benchmark waited for. */
static double iteration_nanoseconds(const struct launcher *launcher, const struct launch *launch, struct span row) {
    bool by_cpu = !launch->slept && !(launcher->benchmark->head.traits & BENCHMARK_TIMED_BY_HAND);
    return smaller(row_nanoseconds(row, "real_time"), by_cpu ? row_nanoseconds(row, "cpu_time") : UNKNOWN);
}

/* The library copies its context, so the length of that moves both the stack and the heap. Rivals get the same. Until
 * it has shown that it has no threads, it may use every CPU. */
static bool launch_once(struct job *job, struct launcher *launcher, size_t side, struct loop_length length,
                        struct outcome *out) {
    const struct suite_item program = program_of(job, side);
    const struct linux_kernel *kernel = job->env->platform->linux_kernel;
    const char *name = (const char *)launcher->benchmark->data.bytes;
    char *filter = job_take(job, SUITE_FILTER_BYTES(name), 1), *padding = job_take(job, 2, PAGE_BYTES);
    char time[64], repetitions[64];
    uint64_t pass = job->history->passes;
    struct launch launch = {{program.name, filter, time, repetitions, padding, "--benchmark_format=json",
                             "--benchmark_out_format=json", ("--benchmark_out=" LAUNCH_REPORT_PATH)},
                            job_take(job, LAUNCH_REPORT_BYTES, 1),
                            .is_pinned = launcher->stayed_awake[side]};
    if (!filter || !padding || !launch.report)
        return false;
    suite_filter(name, filter, SUITE_FILTER_BYTES(name));
    text_format(time, sizeof time, "--benchmark_min_time=%.9f%s", length.seconds,
                program.head.traits & PROGRAM_WANTS_UNIT ? "s" : "");
    text_format(repetitions, sizeof repetitions, "--benchmark_repetitions=%d", (int)larger(length.repetitions, 1));
    text_format(padding, 2 * PAGE_BYTES, "--benchmark_context=padding=%*d", (int)(next_random(&pass) % PAGE_BYTES), 0);
    if (kernel)
        kernel->launch(&launch);
    else
        whole_program_run(job, &program, &launch);
    launcher->stayed_awake[side] |= !launch.slept;
    struct span row = report_row(&launch, launcher->benchmark->head.number);
    double iterations =
        span_is(row_text(row, "run_type"), "iteration") ? plain_number(row_text(row, "iterations")) : UNKNOWN;
    double seconds = iteration_nanoseconds(launcher, &launch, row) / 1e9;
    *out = (struct outcome){row, seconds, iterations * seconds, row_clock(&launch, row)};
    launcher->is_brief = out->loop_seconds < length.seconds / 4;
    out->was_cut_short = launcher->is_brief && iterations < ITERATIONS_MOST &&
                         !(launcher->benchmark->head.traits & BENCHMARK_OWN_LENGTH);
    /* The compiler has removed the loop. Two such are equal. */
    if (launcher->is_brief && iterations >= ITERATIONS_MOST)
        out->seconds = 1e-15;
    return was_measured(job->result) && check_row(job, &launch, row) && job_heartbeat(job, 0);
}

/* The library goes by real time too, so if the core is taken away it settles for too few iterations, even for one. */
bool launcher_run(struct job *job, struct launcher *launcher, size_t side, struct loop_length length,
                  struct outcome *out) {
    struct arena *arena = job->env->platform->arena;
    for (size_t attempt = 1, mark = arena->used; launch_once(job, launcher, side, length, out);
         attempt++, arena->used = mark)
        if (!out->was_cut_short || attempt == ATTEMPTS || job->env->platform->ring0)
            return true;
    return false;
}

/* One launch with loops of that length, of which only the times are kept. */
static bool try_length(struct job *job, struct launcher *launcher, size_t side, struct loop_length length,
                       struct outcome *out) {
    struct arena *arena = job->env->platform->arena;
    size_t mark = arena->used;
    bool has_run = launcher_run(job, launcher, side, length, out);
    arena->used = mark;
    return has_run;
}

static struct loop_length long_loop(const struct job *job) {
    return (struct loop_length){LONG_SHARE * plan_number(job->env->plan, SETTING_BUDGET), 1};
}

/* They agree once their ranges in cycles come near. A long loop goes by the clock's mean, unless both its ends were
 * slower, as its own vector code can make them. */
static bool compare_lengths(struct job *job, struct launcher *launcher, size_t side) {
    double least[2] = {UNKNOWN, UNKNOWN}, most[2] = {0}, mean_clock;
    for (size_t trial = 0; trial < LENGTH_TRIALS; trial++) {
        struct outcome brief, lengthy;
        if (!try_length(job, launcher, side, launcher->loop, &brief) ||
            !try_length(job, launcher, side, long_loop(job), &lengthy) ||
            !reference_clock_mean(job, long_loop(job).seconds, &mean_clock))
            return false;
        const double costs[] = {brief.seconds / (known(brief.clock.fastest) ? brief.clock.fastest : mean_clock),
                                lengthy.seconds / larger(lengthy.clock.fastest, mean_clock)};
        for (size_t i = 0; i < 2; i++) {
            least[i] = smaller(least[i], costs[i]);
            most[i] = larger(most[i], costs[i]);
        }
        if (least[0] <= LENGTH_MARGIN * most[1] && least[1] <= LENGTH_MARGIN * most[0])
            return true;
    }
    launcher->length_effect = least[1] / least[0];
    return true;
}

/* A benchmark may have a time or a count of iterations of its own. */
bool launcher_size_loops(struct job *job, struct launcher *launcher) {
    const size_t sides = suite_count(job->env->plan, ITEM_PROGRAM);
    const double least = LOOP_SHARE * plan_number(job->env->plan, SETTING_BUDGET);
    double iteration = 0, loop = 0;
    for (size_t side = 0; side < sides; side++) {
        struct outcome own;
        if (!try_length(job, launcher, side, (struct loop_length){least, 1}, &own))
            return false;
        iteration = larger(iteration, own.seconds);
        loop = larger(loop, own.loop_seconds);
    }
    double seconds = larger(larger(least, smaller(MANY_ITERATIONS * iteration, REPETITIONS * least)),
                            smaller(FEW_ITERATIONS * iteration, LOOP_SECONDS_MOST));
    launcher->loop =
        (struct loop_length){seconds, loop > REPETITIONS * least ? 1 : REPETITIONS * least / seconds + 0.5};
    launcher->is_short = 2 * seconds < long_loop(job).seconds && !launcher->is_brief &&
                         !(launcher->benchmark->head.traits & BENCHMARK_OWN_LENGTH);
    for (size_t side = 0; side < sides && launcher->is_short; side++) {
        if (!compare_lengths(job, launcher, side))
            return false;
        launcher->is_short = launcher->length_effect == 0;
    }
    if (launcher->length_effect > 0)
        launcher->loop = (struct loop_length){2 * long_loop(job).seconds, 1};
    return true;
}

/* The faster clock leaves it an upper bound. */
bool launcher_time_long_loop(struct job *job, struct launcher *launcher, double ticks_per_cycle, double *cycles) {
    struct outcome lengthy;
    if (!try_length(job, launcher, 0, long_loop(job), &lengthy))
        return false;
    *cycles = lengthy.seconds * job->env->tsc_hz / smaller(lengthy.clock.fastest, ticks_per_cycle);
    return true;
}
