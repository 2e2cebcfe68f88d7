#include "kernel/bare.h"

#include "kernel/clock_check.h"
#include "kernel/cpu/control.h"
#include "kernel/cpu/pmu.h"
#include "kernel/crash.h"
#include "kernel/devices/watchdog.h"
#include "kernel/measure/run/run.h"
#include "kernel/measure/sampling/reference_clock.h"
#include "kernel/takeover.h"

#define CALIBRATION_SECONDS 0.3
#define CANCEL_SECONDS 0.1
/* Spread spectrum and a nominal rate in whole MHz account for about 0.5%. */
#define CLAIM_TOLERANCE 0.02
#define SETTLE_SECONDS 0.06
#define TICKING_HZ 1000
enum { OPENING_RECORDS = SOURCE_LIMIT + 2 };

/* Static, because the owned core sees only the image and the arena. */
static struct {
    struct machine *machine;
    size_t arena_mark, stacks_taken;
    struct arena records;
    struct run *run;
    struct platform platform;
    const struct plan *plan;
    struct outlet outlet;

    /* The `run` and `clock` records wait here until the core has been given back. */
    bool opening, opened;
    struct value *head;
    const struct value *held[OPENING_RECORDS];
    size_t held_count;

    struct watchdog watchdog;
    struct frequency_control control;
    struct clock_check check;
    struct frequency_watch watch;

    /* Of the benchmark under way. */
    void (*work)(void *argument);
    void *argument;
    void *cancel_point[5];
    uint64_t asked_ticks;
    volatile bool cancelled;
    struct reason trouble;
} bare;

static uint64_t ticks(void *ctx) {
    return tsc_read_fenced();
}

/* Flushes the TLB after a change to the page tables. */
static void use_mapping(bool mapped) {
    write_cr3(read_cr3());
    if (!mapped)
        crash_with("out of page tables");
}

static void protect(void *ctx, void *start, size_t size_bytes, enum access access) {
    use_mapping(paging_map(takeover.core.paging, (uintptr_t)start, size_bytes, access));
}

static bool execute(void *ctx, const struct program *program, struct fault *fault) {
    *fault = takeover.core.traps.fault;
    return !bare.watchdog.expired && core_execute(&takeover.core, program, fault);
}

static void count_events(void *ctx, struct events *out) {
    out->count[EVENT_CONTEXT_SWITCHES] = UNKNOWN;
    out->count[EVENT_INTERRUPTS] = (double)takeover.core.traps.interrupts;
    out->count[EVENT_NMIS] = (double)takeover.core.traps.nmis;
    out->count[EVENT_SMIS] = msr_smi_count(&takeover.core.cpu);
}

static void describe_nodes(const struct machine *machine, struct value *run) {
    const struct acpi *acpi = &machine->acpi;
    int of_core = acpi_node_of_cpu(acpi, takeover.core.cpu.apic_id);
    int of_memory = acpi->nodes.count == 0 && acpi->cpu_count > 0 /* With no SRAT there is one node. */
                        ? 0
                        : acpi_node_of_memory(acpi, (uintptr_t)machine->arena.base);
    if (of_core != NO_NODE)
        value_set_number(value_object(value_object(run, "cpu"), "topology"), "node", of_core);
    if (of_memory != NO_NODE)
        value_set_number(value_object(run, "system"), "memory_node", of_memory);
}

static void describe(void *ctx, struct value *run) {
    const struct machine *machine = bare.machine;
    uint32_t revision;
    if (msr_microcode(&takeover.core.cpu, &revision))
        value_set_format(value_object(run, "cpu"), "microcode", "0x%x", revision);
    topology_describe(&this_cpu, &takeover.core.cpu, machine->acpi.apic_ids, machine->acpi.cpu_count, run);
    struct value *system = value_object(run, "system");
    value_set_text(system, "firmware", machine->firmware);
    value_set_text(system, "lfence", takeover.core.lfence);
    value_set_format(system, "arena_base", "0x%lx", (uintptr_t)machine->arena.base);
    value_set_count(system, "arena_mib", machine->arena.size_bytes / MIB);
    if (machine->console.uart.base)
        value_set_format(system, "serial", "0x%lx", machine->console.uart.base);
    value_set_text(system, "other_cpus", takeover.others);
    value_set_format(system, "plan_source", "%s%s",
                     bare.plan->values[SETTING_RUN].source == SOURCE_MENU ? "the menu and " : "",
                     machine->origin.source.text);
    value_set_text(system, "skipped_options", machine->origin.skipped.text);
    value_set_text(system, "bad_checksums", machine->acpi.bad_checksums);
    describe_nodes(machine, run);
    bare.head = run;
}

static void *take_buffer(void *ctx, size_t size_bytes, size_t *page_bytes, struct reason *why) {
    struct arena *arena = &bare.machine->arena;
    size_t rounded = align_up(size_bytes, LARGE_BYTES), free_mib = arena_free_bytes(arena) / MIB;
    uint8_t *buffer = arena_take(arena, rounded, LARGE_BYTES);
    if (!buffer) {
        fail(why, "needs %zu MiB of memory, and %zu MiB are free", rounded / MIB, free_mib);
        return NULL;
    }
    protect(ctx, buffer, rounded, ACCESS_DATA);
    if (*page_bytes == PAGE_BYTES)
        use_mapping(paging_map_small(takeover.core.paging, (uintptr_t)buffer, rounded));
    return buffer;
}

static uint8_t *take_stack(void *ctx, size_t size_bytes) {
    uint64_t address = STACKS_START + bare.stacks_taken++ % STACKS_LIMIT * STACKS_APART;
    uint8_t *memory = arena_take(&bare.machine->arena, size_bytes, LARGE_BYTES);
    bool mapped = memory && paging_map_at(takeover.core.paging, address, (uintptr_t)memory, size_bytes);
    write_cr3(read_cr3());
    return mapped ? (uint8_t *)address : NULL;
}

static void step_over_ud2(void *ctx) {
    tables_step_over_ud2(&takeover.core.tables);
}

static bool start_interrupts(void *ctx) {
    return core_start_ticking(&takeover.core, seconds_to_ticks(&bare.run->env, 1.0 / TICKING_HZ));
}

static bool meets_frequency(void *ctx, double hz) {
    return clock_check_holds(&bare.check, hz);
}

static void annotate(void *ctx, struct result *result) {
    clock_check_annotate(&bare.check, &bare.watch, result);
}

static bool is_cancelled(void) {
    bare.cancelled = bare.cancelled || bare.outlet.is_cancelled(bare.outlet.ctx);
    return bare.cancelled;
}

static void heartbeat(void *ctx) {
    watchdog_feed(&bare.watchdog);
    if (!bare.outlet.is_cancelled ||
        tsc_read_fenced() - bare.asked_ticks < seconds_to_ticks(&bare.run->env, CANCEL_SECONDS))
        return;
    bare.asked_ticks = tsc_read_fenced();
    if (is_cancelled())
        __builtin_longjmp(bare.cancel_point, 1);
}

static bool is_overdue(bool in_program) {
    return watchdog_is_overdue(&bare.watchdog, in_program);
}

/* Whatever rights and size of page were given to it, it is plain data again. */
static void free_memory_from(size_t mark) {
    const struct arena *arena = &bare.machine->arena;
    mark = align_up(mark, PAGE_BYTES);
    protect(NULL, arena->base + mark, arena->size_bytes - mark, ACCESS_DATA);
}

static void work_watched(void) {
    double stall_seconds = run_stall_seconds(bare.plan);
    size_t mark = bare.machine->arena.used;
    if (plan_is(bare.plan, SETTING_INTERRUPTS, "on") && !start_interrupts(NULL)) {
        fail(&bare.trouble, "interrupts = on needs a local APIC timer that counts");
        return;
    }
    bare.asked_ticks = tsc_read_fenced();
    bare.cancelled = false;
    bare.watchdog.is_cancelled = bare.outlet.is_cancelled ? is_cancelled : NULL;
    watchdog_start(&bare.watchdog, stall_seconds);
    frequency_watch_begin(&bare.watch, &takeover.core.cpu);
    if (__builtin_setjmp(bare.cancel_point) == 0)
        bare.work(bare.argument);
    frequency_watch_end(&bare.watch, &takeover.core.cpu);
    watchdog_stop(&bare.watchdog);
    pmu_close();
    harness_reclaim(&bare.run->env.harness);
    free_memory_from(mark);
    if (bare.cancelled)
        fail(&bare.trouble, "cancelled from the serial line");
    else if (bare.watchdog.expired)
        fail(&bare.trouble, "timed out: a sample did not return within the timeout of %g s", stall_seconds);
}

static bool contain(void *ctx, void (*work)(void *argument), void *argument, struct reason *why) {
    bare.work = work;
    bare.argument = argument;
    bare.trouble.text[0] = '\0';
    bare.watch = (struct frequency_watch){.ratio = UNKNOWN};
    return takeover_run(work_watched, why) && (!bare.trouble.text[0] || fail(why, "%s", bare.trouble.text));
}

static void restore_frequency(void) {
    frequency_restore(&bare.control);
    bare.control = (struct frequency_control){0};
}

static void close_run(void) {
    if (bare.control.account[0])
        takeover_run(restore_frequency, &(struct reason){0});
}

static void emit(void *ctx, const struct value *record) {
    if (bare.opening) {
        bare.held[bare.held_count++] = record;
        return;
    }
    if (record_is(record, "end")) /* First, because an outlet may keep us waiting for ever. */
        close_run();
    bare.run->stopped = bare.run->stopped || !bare.outlet.emit(bare.outlet.ctx, record);
}

/* An emulator, or a board with another bus clock, runs at no clock that CPUID names: the TSC's rate shows that. */
static double believable_base_hz(const struct environment *env) {
    bool belied = absolute(env->cpu.claimed_tsc_hz / env->tsc_hz - 1) > CLAIM_TOLERANCE;
    return belied ? UNKNOWN : frequency_stated_base_hz(&env->cpu);
}

static void check_clock(enum frequency_goal goal) {
    struct environment *env = &bare.run->env;
    struct value *frequency = value_object(bare.head, "frequency");
    bare.check = (struct clock_check){goal, env->tsc_hz, believable_base_hz(env), env->cpu.emulated,
                                      frequency_has_turbo(&env->cpu)};
    value_set_text(frequency, "control", bare.control.account);
    frequency_watch_begin(&bare.watch, &env->cpu);
    double measured_hz = reference_clock_hz(env, SETTLE_SECONDS);
    frequency_watch_end(&bare.watch, &env->cpu);
    clock_check_describe(&bare.check, measured_hz, &bare.watch, frequency);
}

static void open_run(void) {
    enum frequency_goal goal = plan_is(bare.plan, SETTING_FREQUENCY, "base")       ? FREQUENCY_BASE
                               : plan_is(bare.plan, SETTING_FREQUENCY, "max")      ? FREQUENCY_MAX
                               : plan_is(bare.plan, SETTING_FREQUENCY, "no-turbo") ? FREQUENCY_NO_TURBO
                                                                                   : FREQUENCY_FIRMWARE;
    const struct cpu *cpu = &takeover.core.cpu;
    free_memory_from(bare.arena_mark);
    frequency_set(&bare.control, cpu, goal); /* Before calibration: an old TSC follows the core's clock. */
    bare.watchdog.expired = false;
    bare.platform.meets_frequency = goal == FREQUENCY_FIRMWARE ? NULL : meets_frequency;
    bare.platform.pmu = pmu_open(cpu);
    bare.opened = run_begin(bare.run, &bare.platform, bare.plan, &bare.trouble);
    if (!bare.opened)
        return;
    bare.run->keeps_calibration = cpu->invariant_tsc || cpu->hypervisor[0];
    watchdog_find(&bare.watchdog, &bare.machine->acpi, &takeover.clocks, cpu->apic_id, bare.run->env.tsc_hz,
                  &takeover.core.traps.nmis);
    value_set_text(value_object(bare.head, "system"), "watchdog",
                   bare.watchdog.works ? alarm_name(&bare.watchdog.alarm) : "none");
    check_clock(goal);
}

void bare_run(const struct plan *plan, const struct outlet *outlet) {
    struct arena *arena = &bare.machine->arena;
    bare.plan = plan;
    bare.outlet = *outlet;
    *arena = (struct arena){arena->base, arena->size_bytes, .used = bare.arena_mark};
    bare.records.used = bare.held_count = 0;
    bare.opening = true;
    bool opened = takeover_choose((size_t)larger(plan_number(plan, SETTING_CPU), 0), &bare.trouble) &&
                  takeover_run(open_run, &bare.trouble) && bare.opened;
    bare.opening = false;
    for (size_t i = 0; opened && i < bare.held_count; i++)
        emit(NULL, bare.held[i]);
    if (opened)
        run_benchmarks(bare.run);
    close_run();
    if (!opened)
        outlet->emit(outlet->ctx, error_record(&bare.records, bare.trouble.text));
    arena->used = bare.arena_mark;
}

double bare_tsc_hz(void) {
    return (double)seconds_to_ticks(&bare.run->env, 1);
}

bool bare_prepare(struct machine *machine, struct reason *why) {
    bare.machine = machine;
    bare.records = (struct arena){.base = arena_take(&machine->arena, RECORDS_BYTES, 8), .size_bytes = RECORDS_BYTES};
    bare.run = ARENA_ARRAY(&machine->arena, struct run, 1);
    if (!takeover_prepare(machine, why))
        return false;
    memset(bare.run, 0, sizeof *bare.run);
    bare.run->env.tsc_hz = bare.run->env.cpu.claimed_tsc_hz = UNKNOWN;
    bare.arena_mark = machine->arena.used;
    takeover.core.traps.is_overdue = is_overdue;
    bare.platform = (struct platform){
        .target = "bare",
        .cpu = &this_cpu,
        .arena = &machine->arena,
        .records = &bare.records,
        .sources = takeover.clocks.sources,
        .source_count = CLOCK_COUNT,
        .calibration_seconds = CALIBRATION_SECONDS,
        .ring0 = true,
        .nmi_count = &takeover.core.traps.nmis,
        .ticks = ticks,
        .protect = protect,
        .execute = execute,
        .count_events = count_events,
        .describe = describe,
        .emit = emit,
        .take_buffer = take_buffer,
        .take_stack = take_stack,
        .pairs = woken_pairs(machine),
        .step_over_ud2 = step_over_ud2,
        .start_interrupts = start_interrupts,
        .annotate = annotate,
        .heartbeat = heartbeat,
        .contain = contain,
    };
    return true;
}
