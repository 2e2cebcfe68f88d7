/* Work on two CPUs at once, with no OS: a parked core is woken for its task, and parks again. */
#include "kernel/cpu/control.h"
#include "kernel/measure/platform/cpu_pairs.h"
#include "kernel/takeover.h"
#include "kernel/wake.h"

/* Seconds at any rate of the TSC, and longer than a task waits for its partner. */
#define PARK_TICKS 5000000000ULL

static struct {
    const struct acpi *acpi;
    /* Copies, as a core that was given up on may yet read its own. */
    struct errand {
        _Alignas(16) uint8_t stack[4 * KIB];
        struct cpu_task task;
    } errands[2];
    struct errand *_Atomic waiting; /* For the core that is being woken. */
    uint32_t all_parked;            /* What tables_parked will then be. */
} woken;

static void work_and_park(void *argument) {
    const struct errand *errand = argument;
    woken.waiting = NULL; /* It has left the stack that every woken core starts on. */
    errand->task.work(errand->task.argument);
    tables_park();
}

static void begin_errand(void) {
    struct errand *errand = woken.waiting;
    call_on_stack(errand, work_and_park, errand->stack + sizeof errand->stack);
}

static bool has_begun(void) {
    return !woken.waiting;
}

static bool have_parked(void) {
    return tables_parked >= woken.all_parked;
}

static bool is_ours(size_t cpu) {
    return woken.acpi->apic_ids[cpu] == takeover.core.cpu.apic_id;
}

static bool may_use(size_t cpu) {
    return is_ours(cpu) || takeover_can_wake(cpu);
}

static bool run(const struct cpu_task tasks[2], struct reason *why) {
    const struct cpu_task *ours = NULL;
    bool begun = true;
    woken.all_parked = tables_parked;
    for (size_t i = 0; begun && i < 2; i++) {
        if (is_ours(tasks[i].cpu)) {
            ours = &tasks[i];
            continue;
        }
        woken.errands[i].task = tasks[i];
        woken.waiting = &woken.errands[i];
        begun = takeover_wake(tasks[i].cpu, begin_errand, has_begun, why);
        woken.all_parked += begun;
    }
    if (begun && ours)
        ours->work(ours->argument);
    return (spin_until(have_parked, PARK_TICKS) ||
            fail(why, "CPU %zu or %zu did not finish its part", tasks[0].cpu, tasks[1].cpu)) &&
           begun;
}

const struct cpu_pairs *woken_pairs(const struct machine *machine) {
    static struct cpu_pairs pairs = {0, may_use, run};
    woken.acpi = &machine->acpi;
    pairs.cpu_limit = machine->acpi.cpu_count;
    return &pairs;
}
