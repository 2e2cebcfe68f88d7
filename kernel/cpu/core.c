#include "kernel/cpu/core.h"

#include "kernel/cpu/control.h"
#include "kernel/cpu/hw.h"

#define MSR_EFER 0xc0000080U
#define EFER_SCE 1U
enum { HIGHEST_PRIORITY = 15, VECTORS = 256 };

void core_prepare(struct core *core, struct paging *paging, void (*fatal)(const struct trap_frame *, uint64_t)) {
    core->paging = paging;
    core->traps = (struct traps){.apic = &core->apic, .fatal = fatal};
}

/* Firmware leaves AVX off. Setting OSXSAVE on a CPU without XSAVE can hang, so CPUID comes first. */
static void enable_vector_state(struct core *core) {
    uint64_t state = cpu_register_state(&this_cpu);
    core->xcr0_changed = state != 0;
    if (!core->xcr0_changed)
        return;
    write_cr4(read_cr4() | CR4_OSXSAVE);
    core->saved_xcr0 = this_cpu.read_xcr0();
    write_xcr0(core->saved_xcr0 | state);
}

void core_take(struct core *core) {
    core->saved_interrupts = interrupts_enabled();
    enable_interrupts(false);
    core->saved_cr0 = read_cr0();
    core->saved_cr3 = read_cr3();
    core->saved_cr4 = read_cr4();
    core->saved_cr8 = read_cr8();
    core->saved_dr7 = read_dr7();
    tables_load(&core->tables, &core->traps);

    apic_find(&core->apic);
    if (core->apic.present && !core->apic.x2)
        core->apic.present = paging_map_device(core->paging, core->apic.base, PAGE_BYTES);
    hw_read_msr(MSR_EFER, &core->saved_efer);
    hw_write_msr(MSR_EFER, (core->saved_efer & ~(uint64_t)EFER_SCE) | (core->paging->no_execute ? EFER_NXE : 0));
    hw_read_msr(MSR_FS_BASE, &core->saved_fs_base);
    core->fs_base = core->saved_fs_base;
    write_cr0((core->saved_cr0 | CR0_WP | CR0_NE) & ~(uint64_t)(CR0_EM | CR0_TS));
    write_cr3((uintptr_t)core->paging->root);
    /* Clearing PGE also drops the firmware's global translations. */
    write_cr4((core->saved_cr4 | CR4_OSFXSR | CR4_OSXMMEXCPT) & ~(uint64_t)CR4_PGE);

    apic_mask(&core->apic);
    enable_vector_state(core);
    cpu_identify(&this_cpu, &core->cpu);
    core->lfence = msr_serialise_lfence(&core->cpu, &core->de_cfg);
}

void core_release(struct core *core) {
    enable_interrupts(false);
    write_dr7(core->saved_dr7);
    msr_undo(&core->de_cfg);
    if (core->xcr0_changed) {
        write_cr4(read_cr4() | CR4_OSXSAVE); /* In case a snippet cleared it. */
        if (this_cpu.read_xcr0() & XCR0_AMX) /* TILERELEASE: tiles left in use would weigh on the next benchmark. */
            __asm__ volatile(".byte 0xc4, 0xe2, 0x78, 0x49, 0xc0");
        write_xcr0(core->saved_xcr0);
    }
    apic_restore(&core->apic);
    write_cr8(core->saved_cr8);
    write_cr3(core->saved_cr3);
    write_cr4(core->saved_cr4);
    write_cr0(core->saved_cr0);
    hw_write_msr(MSR_EFER, core->saved_efer);
    hw_write_msr(MSR_FS_BASE, core->saved_fs_base);
    tables_restore(&core->tables);
    enable_interrupts(core->saved_interrupts);
}

void core_drain_interrupts(void) {
    write_cr8(0);
    for (int i = 0; i < VECTORS; i++) {
        enable_interrupts(true);
        enable_interrupts(false);
    }
    write_cr8(HIGHEST_PRIORITY); /* A device's message that comes later is then never presented to the core. */
}

void core_await_wake(struct core *core) {
    write_cr8(APIC_WAKE_VECTOR / 16 - 1);
    while (!core->apic.woken)
        __asm__ volatile("sti; hlt; cli" : : : "memory"); /* Nothing is delivered between STI and HLT. */
}

bool core_start_ticking(struct core *core, uint64_t period_ticks) {
    if (!apic_start_timer(&core->apic, period_ticks))
        return false;
    write_cr8(APIC_TIMER_VECTOR / 16 - 1);
    enable_interrupts(true);
    return true;
}

/* We have no use for FS ourselves, so its base stays until the core is released. */
static void call_as_thread(struct core *core, const struct program *program) {
    const struct thread *thread = program->slots->thread;
    uint32_t own_mxcsr = __builtin_ia32_stmxcsr();
    if (core->fs_base != thread->fs_base)
        hw_write_msr(MSR_FS_BASE, thread->fs_base);
    __builtin_ia32_ldmxcsr(thread->mxcsr);
    harness_call(program->entry, program->slots);
    __builtin_ia32_ldmxcsr(own_mxcsr);
    core->fs_base = thread->fs_base;
}

bool core_execute(struct core *core, const struct program *program, struct fault *fault) {
    core->traps.running = program;
    if (program->slots->thread)
        call_as_thread(core, program);
    else
        harness_call(program->entry, program->slots);
    bool finished = core->traps.running != NULL;
    core->traps.running = NULL;
    *fault = core->traps.fault;
    return finished;
}
