#include "kernel/cpu/tables.h"

#include <cpuid.h>

#include "kernel/measure/platform/cpu.h"

#define TSS_BUSY (1ULL << 41)
enum { SELECTOR_CODE = 0x08, SELECTOR_DATA = 0x10 };
enum { STACK_TRAP = 1, STACK_NMI = 2, VECTOR_UD = 6, EXCEPTIONS = 32, STUB_BYTES = 16 };

extern const uint8_t trap_stubs[], trap_step_over_ud2[], trap_park[];
_Noreturn void enter_park(uint32_t mwait_hint);
void load_segments(uint64_t code_selector, uint64_t data_selector);

/* A present 64-bit interrupt gate: Intel SDM volume 3, figure 6-8. */
static void set_gate(uint64_t gate[2], uint64_t address, uint64_t selector, uint64_t stack) {
    gate[0] = (address & 0xffff) | selector << 16 | stack << 32 | 0x8eULL << 40 | (address >> 16 & 0xffff) << 48;
    gate[1] = address >> 32;
}

void tables_step_over_ud2(struct tables *tables) {
    set_gate(tables->idt[VECTOR_UD], (uintptr_t)trap_step_over_ud2, SELECTOR_CODE, STACK_TRAP);
}

/* HLT reaches only C1, in which Intel's turbo limits count a core as active. This is MWAIT's hint for the deepest state
 * in CPUID leaf 5, as Linux uses for an offline core; or 0, for HLT. */
static uint32_t deep_sleep_hint(void) {
    enum { MONITOR = 1 << 3, LISTS_STATES = 1 };
    bool intel = cpu_leaf(&this_cpu, 0).ebx == signature_INTEL_ebx;
    uint32_t features = cpu_leaf(&this_cpu, 1).ecx, hypervisor = features >> 31;
    struct cpuid_regs sleep = cpu_leaf(&this_cpu, 5);
    if (!intel || hypervisor || !(features & MONITOR) || !(sleep.ecx & LISTS_STATES) || sleep.edx >> 8 == 0)
        return 0;
    uint32_t state = (31 - (uint32_t)__builtin_clz(sleep.edx)) / 4, substates = sleep.edx >> 4 * state;
    return (state - 1) << 4 | (substates - 1);
}

void tables_park(void) {
    static uint64_t idts[2][EXCEPTIONS][2]; /* For cores on the firmware's GDT, and on ours. Each writes the same. */
    uint16_t code;
    __asm__ volatile("cli; mov %%cs, %0" : "=r"(code));
    uint64_t(*idt)[2] = idts[code == SELECTOR_CODE];
    for (size_t vector = 0; vector < EXCEPTIONS; vector++)
        set_gate(idt[vector], (uintptr_t)trap_park, code, 0);
    __asm__ volatile("lidt %0" : : "m"((struct table_register){sizeof idts[0] - 1, (uintptr_t)idt}) : "memory");
    enter_park(deep_sleep_hint());
}

static void load(struct table_register gdt, struct table_register idt, uint16_t code, uint16_t data) {
    __asm__ volatile("lgdt %0" : : "m"(gdt) : "memory");
    load_segments(code, data);
    __asm__ volatile("lidt %0" : : "m"(idt) : "memory");
}

static void load_task_register(const struct tables *tables, uint16_t selector) {
    struct table_register gdt = {sizeof tables->gdt - 1, (uintptr_t)tables->gdt};
    __asm__ volatile("lgdt %0; ltr %1" : : "m"(gdt), "r"(selector) : "memory");
}

static void save(struct tables *tables) {
    __asm__ volatile("sgdt %0; sidt %1; mov %%cs, %2; mov %%ss, %3; str %4"
                     : "=m"(tables->saved_gdt), "=m"(tables->saved_idt), "=m"(tables->saved_code),
                       "=m"(tables->saved_data), "=m"(tables->saved_task));
    if (tables->saved_task >= SELECTOR_TSS || tables->saved_task + 15 > tables->saved_gdt.limit)
        tables->saved_task = 0;
    if (tables->saved_task)
        memcpy(tables->saved_task_descriptor, (const uint8_t *)tables->saved_gdt.base + (tables->saved_task & ~7),
               sizeof tables->saved_task_descriptor);
}

void tables_load(struct tables *tables, struct traps *traps) {
    save(tables);
    tables->tss = (struct tss){.io_map = sizeof(struct tss)};
    for (size_t i = 0; i < COUNT_OF(tables->stacks); i++) {
        tables->stacks[i].traps = traps;
        tables->tss.interrupt_stacks[i] = (uintptr_t)&tables->stacks[i].traps;
    }

    uint64_t tss = (uintptr_t)&tables->tss;
    tables->gdt[SELECTOR_CODE / 8] = 0x00af9b000000ffff;
    tables->gdt[SELECTOR_DATA / 8] = 0x00cf93000000ffff;
    tables->gdt[SELECTOR_TSS / 8] =
        (sizeof(struct tss) - 1) | (tss & 0xffffff) << 16 | 0x89ULL << 40 | (tss >> 24 & 0xff) << 56;
    tables->gdt[SELECTOR_TSS / 8 + 1] = tss >> 32;

    for (size_t vector = 0; vector < COUNT_OF(tables->idt); vector++)
        set_gate(tables->idt[vector], (uintptr_t)trap_stubs + vector * STUB_BYTES, SELECTOR_CODE,
                 vector == VECTOR_NMI ? STACK_NMI : STACK_TRAP);

    load_task_register(tables, SELECTOR_TSS); /* Before the IDT, whose gates need its stacks. */
    load((struct table_register){sizeof tables->gdt - 1, (uintptr_t)tables->gdt},
         (struct table_register){sizeof tables->idt - 1, (uintptr_t)tables->idt}, SELECTOR_CODE, SELECTOR_DATA);
}

void tables_restore(struct tables *tables) {
    /* LTR wants a descriptor that is not busy, and writes to it. The firmware's table may be read-only. */
    if (tables->saved_task) {
        tables->gdt[tables->saved_task / 8] = tables->saved_task_descriptor[0] & ~TSS_BUSY;
        tables->gdt[tables->saved_task / 8 + 1] = tables->saved_task_descriptor[1];
        load_task_register(tables, tables->saved_task);
    }
    load(tables->saved_gdt, tables->saved_idt, tables->saved_code, tables->saved_data);
}
