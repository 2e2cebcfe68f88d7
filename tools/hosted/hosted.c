#include "tools/hosted/hosted.h"

#include "kernel/measure/run/run.h"
#include "tools/hosted/isolation.h"
#include "tools/support/tool.h"

/* Room for the harness and for any benchmark with no `samples` setting. Pages that are not touched cost nothing. */
#define BASE_ARENA_BYTES (17 * MIB)
/* Linux's clock is quick to read, so a short window bounds the rate within some 20 ppm, which is less than a
 * crystal's own error. Windows' moves every 100 ns. */
#define CALIBRATION_SECONDS (ON_LINUX ? 0.003 : 0.02)
#define PULSE_SECONDS 0.5
/* A realtime worker rests for a tenth of the time. Linux throttles one that uses more than 95% of a second, which
 * would show as gaps of 50 ms, and under Windows it would starve even the mouse. */
#define WORK_SECONDS 0.09
#define REST_SECONDS 0.01
/* The heartbeat is looked at this many times in a stall. Counting looks instead of seconds means that Ctrl-Z is not
 * taken for a hang. */
enum { LOOKS = 8 };

struct shared {
    volatile uint64_t heartbeat;
    uint64_t pulsed_at_ticks, rested_at_ticks;
    struct arena records;
    _Alignas(64) uint8_t memory[RECORDS_BYTES];
};

/* Static, so that the worker sees it. */
static struct {
    struct plan plan;
    struct listener listener;
    struct isolation isolation;
    struct arena arena;
    struct platform platform;
    struct run run;
    struct shared *shared;
    void (*work)(void *argument);
    void *argument;
} hosted;

static uint64_t ticks(void *ctx) {
    return tsc_read_fenced();
}

static void describe(void *ctx, struct value *run) {
    os_describe(&hosted.plan, run);
    value_set_number(value_object(run, "system"), "memory_node", os_memory_node(hosted.run.env.harness.slots));
    isolation_describe(&hosted.isolation, run);
}

static void emit(void *ctx, const struct value *record) {
    hosted.listener.record(hosted.listener.ctx, record);
}

static bool have_passed(double seconds, uint64_t since_ticks) {
    return tsc_read_fenced() - since_ticks > seconds_to_ticks(&hosted.run.env, seconds);
}

static void heartbeat(void *ctx) {
    struct shared *shared = hosted.shared;
    shared->heartbeat++;
    if (hosted.isolation.in_force == ISOLATION_REALTIME && have_passed(WORK_SECONDS, shared->rested_at_ticks)) {
        os_sleep(ctx, REST_SECONDS);
        shared->rested_at_ticks = tsc_read_fenced();
    }
    if (hosted.listener.pulse && have_passed(PULSE_SECONDS, shared->pulsed_at_ticks)) {
        hosted.listener.pulse(hosted.listener.ctx);
        shared->pulsed_at_ticks = tsc_read_fenced();
    }
}

static void try_another_core(void *ctx) {
    isolation_move_on(&hosted.isolation);
}

static bool may_use(size_t cpu) {
    return hosted.isolation.allowed.has[cpu];
}

/* The task for our own CPU starts last, or it would spin there before we had started its partner. */
static bool run_pair(const struct cpu_task tasks[2], struct reason *why) {
    size_t far = tasks[0].cpu == os_cpu_now();
    struct os_thread *first = os_thread_start(&tasks[far], why);
    struct os_thread *second = first ? os_thread_start(&tasks[1 - far], why) : NULL;
    if (first)
        os_thread_join(first);
    if (second)
        os_thread_join(second);
    return second != NULL;
}

static void work_isolated(void) {
    isolation_enter(&hosted.isolation);
    hosted.work(hosted.argument);
}

static bool contain(void *ctx, void (*work)(void *argument), void *argument, struct reason *why) {
    double stall_seconds = run_stall_seconds(&hosted.plan);
    hosted.work = work;
    hosted.argument = argument;
    bool rests = hosted.isolation.in_force == ISOLATION_REALTIME; /* Under chrt alone it does not. */
    if (!os_worker_start(work_isolated, rests ? stall_seconds + 0.5 : UNKNOWN, why))
        return false;
    enum worker_state state = WORKER_BUSY;
    for (int missed = 0; state == WORKER_BUSY && missed < LOOKS;) {
        uint64_t beat = hosted.shared->heartbeat;
        state = os_worker_await((int)(stall_seconds * 1000 / LOOKS) + 1, why);
        missed = beat == hosted.shared->heartbeat ? missed + 1 : 0;
    }
    if (state == WORKER_BUSY)
        os_worker_stop();
    if (state == WORKER_BUSY || state == WORKER_STALLED)
        fail(why, "timed out: a sample did not return within the timeout of %g s", stall_seconds);
    return state == WORKER_DONE;
}

void hosted_run(const struct plan *plan, const struct listener *listener) {
    static const struct cpu_pairs pairs = {OS_CPU_LIMIT, may_use, run_pair};
    hosted.listener = *listener;
    hosted.arena.size_bytes = BASE_ARENA_BYTES + SELECTION_BYTES + user_code_memory(plan) +
                              2 * sizeof(uint64_t) * (size_t)larger(plan_number(plan, SETTING_SAMPLES), 0);
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        hosted.arena.size_bytes += align_up(plan_bytes(plan, id).length, PAGE_BYTES);
    struct shared *shared = hosted.shared = os_worker_prepare(&hosted.arena, sizeof *shared);
    shared->records = (struct arena){.base = shared->memory, .size_bytes = sizeof shared->memory};
    hosted.platform = (struct platform){
        .target = os_name,
        .cpu = &this_cpu,
        .arena = &hosted.arena,
        .records = &shared->records,
        .calibration_seconds = CALIBRATION_SECONDS,
        .ticks = ticks,
        .protect = os_protect,
        .populate = os_populate,
        .execute = os_execute,
        .count_events = os_count_events,
        .describe = describe,
        .emit = emit,
        .take_buffer = os_take_buffer,
        .take_stack = os_take_stack,
        .linux_kernel = os_linux_kernel(),
        .pmu = os_pmu(),
        .pairs = &pairs,
        .heartbeat = heartbeat,
        .sleep = os_sleep,
        .busy_time = ON_LINUX ? os_busy_time : NULL,
        .try_another_core = try_another_core,
        .contain = contain,
    };
    hosted.platform.sources = os_clocks(&hosted.platform.source_count);

    struct reason why;
    isolation_begin(&hosted.isolation, plan);
    plan_copy(&hosted.plan, plan); /* With its code in the arena, where the worker can reach it. */
    if (!plan_move_code(&hosted.plan, &hosted.arena, &why) ||
        !run_begin(&hosted.run, &hosted.platform, &hosted.plan, &why))
        die(EXIT_FELL_SHORT, "%s", why.text);
    isolation_step_aside(&hosted.isolation);
    for (size_t i = 0; listener->method && i < hosted.run.selection.user.count; i++)
        hosted.run.selection.user.benchmarks[i].method = listener->method;
    run_benchmarks(&hosted.run);
}
