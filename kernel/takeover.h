/* Runs work on the measuring core while that core and the board's interrupt controllers are wholly ours, and gives
 * both back afterwards. If it is not the boot core, that one is halted meanwhile. Call these on the boot core. */
#pragma once

#include "kernel/cpu/core.h"
#include "kernel/devices/clocks.h"
#include "kernel/machine.h"

struct takeover {
    struct core core;
    struct clocks clocks;
    const char *others; /* What the other CPUs do meanwhile, or NULL if there are none. */
};

/* Valid inside the work. */
extern struct takeover takeover;

/* Once. Takes stacks and page tables from the arena. */
bool takeover_prepare(struct machine *machine, struct reason *why);
/* Whether the machine has a CPU of that number. */
bool takeover_has_cpu(const struct acpi *acpi, size_t number, struct reason *why);
/* Chooses the measuring core. While the firmware is there, the choice cannot be changed: the rest are halted for
 * good. */
bool takeover_choose(size_t number, struct reason *why);
/* False if the core could not be started. */
bool takeover_run(void (*work)(void), struct reason *why);

/* These two are for inside the work. */
bool takeover_can_wake(size_t number);
/* Has a parked core call `entry`, on a stack that it has to leave before `has_begun` holds. It parks if that returns.
 */
bool takeover_wake(size_t number, void (*entry)(void), bool (*has_begun)(void), struct reason *why);
/* woken_pairs.c: work on two CPUs at once, inside the work. Call it after takeover_prepare. */
const struct cpu_pairs *woken_pairs(const struct machine *machine);
