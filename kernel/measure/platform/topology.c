/* Where the calling core lies among the machine's others. */
#include "kernel/measure/platform/cpu.h"

/* An APIC ID shifted right by these names its core, and its package. */
struct shifts {
    uint32_t core, package;
};

static uint32_t bits_for(uint32_t count) {
    return count > 1 ? 32 - (uint32_t)__builtin_clz(count - 1) : 0;
}

/* Intel SDM volume 3, section 9.9; AMD APM volume 3, appendix E. */
static struct shifts find_shifts(const struct cpu_probe *probe, const struct cpu *cpu) {
    enum { LEVEL_THREAD = 1, LEVELS_LIMIT = 16 };
    struct shifts shifts = {0};
    uint32_t leaf = cpu_leaf(probe, 0x1f).ebx ? 0x1f : cpu_leaf(probe, 0xb).ebx ? 0xb : 0;
    for (uint32_t level = 0; leaf && level < LEVELS_LIMIT; level++) {
        struct cpuid_regs regs = probe->cpuid(leaf, level);
        uint32_t type = regs.ecx >> 8 & 0xff;
        if (type == 0)
            break;
        shifts.package = regs.eax & 0x1f;
        shifts.core = type == LEVEL_THREAD ? shifts.package : shifts.core;
    }
    if (leaf)
        return shifts;
    struct cpuid_regs leaf1 = cpu_leaf(probe, 1);
    shifts.package = leaf1.edx >> 28 & 1 ? bits_for(leaf1.ebx >> 16 & 0xff) : 0;
    if (cpu->amd) {
        uint32_t stated = cpu_leaf(probe, 0x80000008).ecx >> 12 & 0xf;
        shifts.package = stated ? stated : shifts.package;
        shifts.core = bits_for((cpu_leaf(probe, 0x8000001e).ebx >> 8 & 0xff) + 1);
    } else {
        uint32_t core_bits = bits_for((cpu_leaf(probe, 4).eax >> 26) + 1);
        shifts.core = shifts.package > core_bits ? shifts.package - core_bits : 0;
    }
    return shifts;
}

static size_t count_distinct(const uint32_t *apic_ids, size_t count, uint32_t shift) {
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (apic_ids[first] >> shift != apic_ids[i] >> shift)
            first++;
        distinct += first == i;
    }
    return distinct;
}

void topology_describe(const struct cpu_probe *probe, const struct cpu *cpu, const uint32_t *apic_ids, size_t count,
                       struct value *run) {
    struct value *out = value_object(value_object(run, "cpu"), "topology");
    struct shifts shifts = find_shifts(probe, cpu);
    value_set_count(out, "package", cpu->apic_id >> shifts.package);
    value_set_count(out, "core", (cpu->apic_id & ((1U << shifts.package) - 1)) >> shifts.core);
    value_set_count(out, "thread", cpu->apic_id & ((1U << shifts.core) - 1));
    value_set_text(out, "kind", cpu->kind);
    if (count == 0)
        return;
    value_set_count(out, "cpus", count);
    value_set_count(out, "cores", count_distinct(apic_ids, count, shifts.core));
    value_set_count(out, "packages", count_distinct(apic_ids, count, shifts.package));
    struct value *siblings = value_list(out, "siblings");
    for (size_t i = 0; i < count; i++) {
        if (apic_ids[i] == cpu->apic_id)
            value_set_count(out, "number", i);
        else if (apic_ids[i] >> shifts.core == cpu->apic_id >> shifts.core)
            value_set_count(siblings, NULL, i);
    }
}
