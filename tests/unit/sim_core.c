#include "tests/unit/sim_core.h"

#include <math.h>

#include "kernel/cpu/pmu.h"
#include "kernel/measure/plan/plan_syntax.h"
#include "kernel/measure/run/run.h"
#include "tests/unit/sim_board.h"
#include "tests/unit/sim_pmu.h"
#include "tests/unit/unit.h"

extern const struct code reference_add, reference_imul, reference_probe, reference_moves, reference_loads, step_probe,
    known_addition, known_flops;

enum { TIMER_CYCLES = 82, BETWEEN_CYCLES = 300 };

static struct sim_core *core;
static struct run run;

struct slots *sim_core_slots(void) {
    return run.env.harness.slots;
}

struct sim_core sim_core_default(void) {
    return (struct sim_core){.core_hz = 3.24e9,
                             .step_ticks = 24.5,
                             .snippet_cycles = 3,
                             .imul_cycles = 3,
                             .width = 4,
                             .threads = 2,
                             .clock_read_cycles = 160,
                             .seed = 1};
}

static void spend(double cycles) {
    bool changed = core->later_core_hz > 0 && core->seconds >= core->changes_at_seconds;
    double seconds = cycles / (changed ? core->later_core_hz : core->core_hz);
    if (random_share(&core->seed) < seconds * core->interrupt_hz)
        seconds += 2e-6 + 40e-6 * random_share(&core->seed);
    core->seconds += seconds;
}

static uint64_t ticks(void *ctx) {
    spend(40);
    return (uint64_t)(floor(core->seconds * SIM_TSC_HZ / core->step_ticks) * core->step_ticks);
}

static uint64_t read_nanoseconds(const struct clock_source *clock) {
    spend(core->clock_read_cycles / 2);
    uint64_t now = (uint64_t)(core->seconds * 1e9);
    spend(core->clock_read_cycles / 2);
    return now;
}

static double program_cycles(const struct program *program) {
    const uint8_t *body = program->snippet->body.bytes;
    double copies = (double)program->shape.unroll * larger(program->shape.loops, 1);
    double slowed = 1 + core->sibling_least + (core->sibling_most - core->sibling_least) * random_share(&core->seed);
    if (core->sibling_until_seconds > 0 && core->seconds > core->sibling_until_seconds)
        slowed = 1;
    double rationed = core->seconds < core->rations_until_seconds ? 1.125 : 1;
    if (body == step_probe.bytes)
        return 255 * random_share(&core->seed);
    if (body == reference_add.bytes || body == known_addition.bytes)
        return copies;
    if (body == reference_imul.bytes)
        return copies * core->imul_cycles;
    if (body == reference_probe.bytes || body == reference_moves.bytes)
        return copies * 12 / core->width * slowed;
    if (body == reference_loads.bytes)
        return copies * 8 / 2 * slowed * rationed;
    if (core->cycles_of)
        return core->cycles_of(program, slowed > 1);
    bool is_slow_place = run.env.harness.code_used / 64 % 100 < core->slow_places_percent;
    double cycles = core->snippet_cycles * (core->snippet_suffers ? slowed * rationed : 1) * (is_slow_place ? 1.5 : 1);
    return copies * (cycles + copies * core->squared_cycles);
}

/* Any snippet but the known loops is two instructions, one of them a branch, and 8 + 1 floating-point operations. */
static struct sim_work program_work(const struct program *program, double cycles) {
    const uint8_t *body = program->snippet->body.bytes;
    uint64_t copies = (uint64_t)program->shape.unroll * (program->shape.loops ? program->shape.loops : 1);
    struct sim_work work = {.cycles = (uint64_t)(TIMER_CYCLES + cycles), .instructions = 12, .copies = copies};
    if (body == known_addition.bytes) {
        work.instructions += copies;
    } else if (body == known_flops.bytes) {
        work.instructions += 4 * copies;
        work.floating[SCALAR_DOUBLE] = work.floating[DOUBLE_128] = copies;
        work.floating[SINGLE_128] = 2 * copies;
    } else {
        work.cycles -= (uint64_t)(core->kernel_cycles * (double)copies);
        work.instructions += 2 * copies;
        work.branches = work.floating[SINGLE_256] = work.floating[SCALAR_DOUBLE] = copies;
    }
    return work;
}

static bool read_gauges(const struct program *program, bool stop) {
    const struct timer *timer = program->timer;
    for (size_t i = 0; i < (timer->reads == READS_TICKS ? timer->gauge_count : 1); i++) {
        struct gauge_slots *slot = &program->slots->gauges[i];
        uint64_t *out = stop ? &slot->stop : &slot->start;
        uint32_t selector = (uint32_t)slot->selector;
        bool by_msr = timer->reads == READS_TICKS && timer->gauges[i].kind == GAUGE_RDMSR;
        if (!(timer->reads == READS_APERF ? hw_read_msr(0xe7 + selector, out)
              : by_msr                    ? hw_read_msr(selector, out)
                                          : sim_rdpmc(selector, out)))
            return false;
    }
    return true;
}

static bool execute(void *ctx, const struct program *program, struct fault *fault) {
    enum { VECTOR_GENERAL_PROTECTION = 13 };
    *fault = (struct fault){VECTOR_GENERAL_PROTECTION, (uintptr_t)program->entry};
    spend((double)(BETWEEN_CYCLES + program->slots->dither_count));
    if (!read_gauges(program, false))
        return false;
    program->slots->start_ticks = ticks(NULL);
    double cycles = program_cycles(program);
    cycles += cycles > 0 ? core->fence_cycles : 0;
    spend(TIMER_CYCLES - 40 + cycles);
    program->slots->stop_ticks = ticks(NULL);
    if (core->fit_pmu)
        sim_pmu_run(program_work(program, cycles));
    if (!read_gauges(program, true))
        return false;
    program->slots->r15_after = program->slots->r15_before;
    return true;
}

static void protect(void *ctx, void *start, size_t size_bytes, enum access access) {
}

static void count_events(void *ctx, struct events *out) {
    *out = (struct events){{UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN}};
}

static void try_another_core(void *ctx) {
    if (core->next_core_is_quiet)
        core->sibling_least = core->sibling_most = 0;
}

static void describe(void *ctx, struct value *run) {
}

const struct value *sim_core_run(struct sim_core *simulated, const char *plan_text) {
    static uint8_t memory[24 * MIB], record_memory[RECORDS_BYTES];
    static struct plan plan;

    struct arena arena = {.base = memory, .size_bytes = sizeof memory};
    struct arena records = {.base = record_memory, .size_bytes = sizeof record_memory};
    const struct clock_source clock = {"simulated", "os", .read = read_nanoseconds, .mask = UINT64_MAX, .hz = 1e9};
    struct platform platform = {"linux",
                                &sim_cpu,
                                &arena,
                                &records,
                                &clock,
                                !simulated->no_clock,
                                0.002,
                                .ticks = ticks,
                                .protect = protect,
                                .execute = execute,
                                .count_events = count_events,
                                .describe = describe,
                                .emit = keep_record,
                                .try_another_core = try_another_core};
    struct reason why;
    core = simulated;
    sim_board_reset();
    board.leaves[0] = (struct sim_leaf){0, {0xb, 0x756e6547, 0x6c65746e, 0x49656e69}}; /* GenuineIntel */
    board.leaves[3] = (struct sim_leaf){0xb, {1, simulated->threads}};
    board.leaves[1] = (struct sim_leaf){1, {0, 0, 3 << 27, 0}};
    board.leaves[2] = (struct sim_leaf){7, {0, 1 << 5, 0, 0}};
    if (simulated->fit_pmu) {
        struct cpu cpu;
        simulated->fit_pmu();
        cpu_identify(&sim_cpu, &cpu);
        platform.target = "bare";
        platform.ring0 = true;
        platform.pmu = simulated->wrap_pmu ? simulated->wrap_pmu(pmu_open(&cpu)) : pmu_open(&cpu);
    }
    forget_records();
    plan_init(&plan);
    assert_true(plan_read_file(&plan, span_of(plan_text), &why));
    assert_true(run_begin(&run, &platform, &plan, &why));
    run_benchmarks(&run);
    return kept_record("result", NULL);
}
