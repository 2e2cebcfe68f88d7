/* Ownership of the calling core. Between core_take and core_release it runs on our descriptor tables and page tables,
 * with interrupts off and its own sources masked; firmware must not be called. All state is in `struct core`. */
#pragma once

#include "kernel/cpu/msr.h"
#include "kernel/cpu/paging.h"
#include "kernel/cpu/tables.h"

struct core {
    struct paging *paging; /* Shared by all cores, and changed by one at a time. */
    struct tables tables;
    struct traps traps;
    struct apic apic;
    struct cpu cpu;
    const char *lfence;

    bool saved_interrupts, xcr0_changed;
    uint64_t saved_cr0, saved_cr3, saved_cr4, saved_cr8, saved_dr7, saved_xcr0, saved_efer, saved_fs_base;
    uint64_t fs_base;
    struct msr_change de_cfg;
};

/* The image, the stack and the arena have to be mapped in `paging`. */
void core_prepare(struct core *core, struct paging *paging, void (*fatal)(const struct trap_frame *, uint64_t));
void core_take(struct core *core);
void core_release(struct core *core);

/* Takes and dismisses interrupts that were already pending. Call it once every source is masked. */
void core_drain_interrupts(void);
/* Halts until another core sends APIC_WAKE_VECTOR. */
void core_await_wake(struct core *core);
/* Gives up exclusivity on purpose. False if there is no timer to do it with. */
bool core_start_ticking(struct core *core, uint64_t period_ticks);

bool core_execute(struct core *core, const struct program *program, struct fault *fault);
