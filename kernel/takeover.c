#include "kernel/takeover.h"

#include <stdatomic.h>

#include "kernel/cpu/control.h"
#include "kernel/cpu/hw.h"
#include "kernel/crash.h"
#include "kernel/devices/irq.h"
#include "kernel/wake.h"

#define STACK_BYTES (256 * KIB)
#define START_TICKS 10000000000ULL

/* How far the two cores have come in handing over. */
enum stage { LAUNCHED, BOOT_CORE_READY, ANSWERED, BOOT_CORE_HALTS, BOOT_CORE_POLLS, GIVEN_UP, PARKING };
/* The firmware's stacks are not in our page tables. */
enum { STACK_WORK, STACK_WAITING, STACK_WAKING, STACK_COUNT };

struct takeover takeover;

static struct {
    struct machine *machine;
    struct paging paging;
    struct core boot_core; /* While it waits for another. */
    uint8_t *stack_tops[STACK_COUNT];
    size_t number;
    uint32_t parked;
    bool can_wake, halted_others;
    void (*work)(void);
    void (*_Atomic errand)(void); /* Of the core that takeover_wake is waking. */
    _Atomic enum stage stage;
} turn;

static void take_and_work(void *unused) {
    const struct acpi *acpi = &turn.machine->acpi;
    struct irq_masks masks;
    core_take(&takeover.core);
    irq_mask(&masks, acpi);
    core_drain_interrupts();
    clocks_open(&takeover.clocks, acpi);
    turn.work();
    enable_interrupts(false);
    clocks_close(&takeover.clocks);
    irq_restore(&masks, acpi);
    core_release(&takeover.core);
}

static bool advance(enum stage from, enum stage to) {
    return atomic_compare_exchange_strong(&turn.stage, &from, to);
}

/* These spins wait for the boot core's next few instructions, not for hardware. */
static void on_other_core(void) {
    while (turn.stage == LAUNCHED)
        __builtin_ia32_pause();
    if (turn.stage == PARKING)
        return;
    bool polls = turn.stage == BOOT_CORE_POLLS;
    if (!polls && !advance(BOOT_CORE_READY, ANSWERED))
        return;
    while (turn.stage == ANSWERED)
        __builtin_ia32_pause();
    call_on_stack(NULL, take_and_work, turn.stack_tops[STACK_WORK]);
    if (!polls)
        apic_send(&takeover.core.apic, turn.machine->acpi.apic_ids[0], APIC_FIXED | APIC_WAKE_VECTOR);
}

static void on_woken_core(void) {
    void (*errand)(void) = atomic_exchange(&turn.errand, NULL);
    if (errand)
        errand();
    else if (!turn.machine->start_core)
        on_other_core();
    tables_park();
}

static bool has_answered(void) {
    return turn.stage == ANSWERED;
}

static void wait_halted(void *unused) {
    const struct machine *machine = turn.machine;
    core_take(&turn.boot_core);
    turn.stage = BOOT_CORE_READY;
    if (machine->start_core)
        spin_until(has_answered, START_TICKS);
    else
        wake_core(&turn.boot_core.apic, machine->acpi.apic_ids[turn.number], machine->low_memory, has_answered);
    if (!advance(BOOT_CORE_READY, GIVEN_UP)) {
        turn.stage = BOOT_CORE_HALTS;
        core_await_wake(&turn.boot_core);
    }
    core_release(&turn.boot_core);
}

bool takeover_run(void (*work)(void), struct reason *why) {
    const struct machine *machine = turn.machine;
    uint32_t apic_id = machine->acpi.apic_ids[turn.number];
    turn.work = work;
    if (turn.number == 0) {
        call_on_stack(NULL, take_and_work, turn.stack_tops[STACK_WORK]);
        return true;
    }
    turn.stage = LAUNCHED;
    if (machine->start_core && !machine->start_core(machine->ctx, apic_id, on_other_core, false, why)) {
        /* The PI specification lets firmware refuse to return early once it has begun to boot. */
        turn.stage = BOOT_CORE_POLLS;
        takeover.others = "the boot CPU polls, since the firmware allows nothing else";
        return machine->start_core(machine->ctx, apic_id, on_other_core, true, why) ||
               fail(why, "cannot start CPU %zu: %s; firmware = exit does without its help", turn.number, why->text);
    }
    call_on_stack(NULL, wait_halted, turn.stack_tops[STACK_WAITING]);
    return turn.stage != GIVEN_UP || fail(why, "CPU %zu (APIC ID %u) did not answer", turn.number, apic_id);
}

/* An INIT would reset the boot core, and the firmware with it. */
bool takeover_can_wake(size_t number) {
    const struct apic *apic = &takeover.core.apic;
    return turn.can_wake && number != 0 && number != turn.number && apic->present &&
           (apic->x2 || turn.machine->acpi.apic_ids[number] < 0xff);
}

bool takeover_wake(size_t number, void (*entry)(void), bool (*has_begun)(void), struct reason *why) {
    uint32_t apic_id = turn.machine->acpi.apic_ids[number];
    turn.errand = entry;
    bool begun = wake_core(&takeover.core.apic, apic_id, turn.machine->low_memory, has_begun);
    turn.errand = NULL;
    return begun || fail(why, "CPU %zu (APIC ID %u) did not answer", number, apic_id);
}

bool takeover_has_cpu(const struct acpi *acpi, size_t number, struct reason *why) {
    if (number == 0 || number < acpi->cpu_count)
        return true;
    if (acpi->cpu_count == 0)
        return fail(why, "cpu = %zu: the firmware's ACPI tables list no CPUs, so only 0 can be used", number);
    return fail(why, "cpu = %zu: this machine has %zu, numbered from 0", number, acpi->cpu_count);
}

static bool has_parked(void) {
    return tables_parked != turn.parked;
}

static void park_others(void *all_parked) {
    const struct machine *machine = turn.machine;
    bool all = true;
    core_take(&turn.boot_core);
    for (size_t i = 1; all && i < machine->acpi.cpu_count; i++) {
        turn.stage = PARKING;
        turn.parked = tables_parked;
        all = wake_core(&turn.boot_core.apic, machine->acpi.apic_ids[i], machine->low_memory, has_parked);
    }
    core_release(&turn.boot_core);
    *(bool *)all_parked = all;
}

/* Firmware may keep its idle cores spinning, or in an MWAIT that a hypervisor turns into a spin. */
static bool halt_others(void) {
    static bool all;
    const struct machine *machine = turn.machine;
    all = machine->start_core != NULL;
    if (!machine->start_core && turn.can_wake)
        call_on_stack(&all, park_others, turn.stack_tops[STACK_WAITING]);
    for (size_t i = 1; machine->start_core && all && i < machine->acpi.cpu_count; i++)
        all = i == turn.number ||
              machine->start_core(machine->ctx, machine->acpi.apic_ids[i], tables_park, false, &(struct reason){0});
    return all;
}

bool takeover_choose(size_t number, struct reason *why) {
    const struct machine *machine = turn.machine;
    if (!takeover_has_cpu(&machine->acpi, number, why))
        return false;
    if (number > 0 && !machine->start_core && !turn.can_wake)
        return fail(why, "cpu = %zu: the firmware left no memory below 1 MiB to start it in", number);
    turn.number = number;
    if (machine->acpi.cpu_count > 1 && !turn.halted_others)
        takeover.others = halt_others() ? "halted" : "idle as the firmware keeps them, which may be spinning";
    turn.halted_others = true;
    return true;
}

static bool map_range(const uint8_t *start, const uint8_t *end, enum access access) {
    return paging_map(&turn.paging, (uintptr_t)start, (uintptr_t)end - (uintptr_t)start, access);
}

static bool map_registers(uint64_t address) {
    return address < HW_PORT_LIMIT || paging_map_device(&turn.paging, address, KIB);
}

static bool map_all(const struct machine *machine) {
    const struct arena *arena = &machine->arena;
    bool mapped = map_range(image_text, image_rodata, ACCESS_CODE) &&
                  map_range(image_rodata, image_data, ACCESS_READ) && map_range(image_data, image_end, ACCESS_DATA) &&
                  map_range(arena->base, arena->base + arena->size_bytes, ACCESS_DATA) &&
                  map_registers(machine->acpi.hpet) && map_registers(machine->acpi.pm_timer) &&
                  map_registers(machine->console.uart.base);
    for (size_t i = 0; i < machine->acpi.io_apic_count; i++)
        mapped = mapped && map_registers(machine->acpi.io_apics[i]);
    for (size_t i = 0; i < STACK_COUNT; i++)
        mapped = mapped && map_range(turn.stack_tops[i] - STACK_BYTES - PAGE_BYTES, turn.stack_tops[i] - STACK_BYTES,
                                     ACCESS_NONE);
    return mapped;
}

bool takeover_prepare(struct machine *machine, struct reason *why) {
    struct arena *arena = &machine->arena;
    size_t pool_bytes = paging_pool_bytes(arena->size_bytes);
    struct arena pool = {.base = arena_take(arena, pool_bytes, PAGE_BYTES), .size_bytes = pool_bytes};
    uint8_t *stacks = arena_take(arena, STACK_COUNT * (PAGE_BYTES + STACK_BYTES), PAGE_BYTES);
    turn.machine = machine;
    for (size_t i = 0; stacks && i < STACK_COUNT; i++)
        turn.stack_tops[i] = stacks + (i + 1) * (PAGE_BYTES + STACK_BYTES);
    bool has_no_execute = hw_leaf(0x80000001).edx >> 20 & 1;
    if (arena->refused || !paging_init(&turn.paging, pool, read_cr4() & CR4_LA57 ? 5 : 4, has_no_execute) ||
        !map_all(machine))
        return fail(why, "too little memory for stacks and page tables");
    turn.can_wake = machine->low_memory &&
                    wake_prepare(machine->low_memory, &turn.paging, turn.stack_tops[STACK_WAKING], on_woken_core);
    core_prepare(&takeover.core, &turn.paging, crash_on_fault);
    core_prepare(&turn.boot_core, &turn.paging, crash_on_fault);
    return true;
}
