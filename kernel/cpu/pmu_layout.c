#include "kernel/cpu/pmu_layout.h"

#include "kernel/cpu/hw.h"

#define MSR_PERF_CAPABILITIES 0x345U
#define CAPABLE_OF_WIDE_WRITES (1U << 13)

enum {
    CORE_2 = 1,
    NEHALEM = 2,
    SANDY_BRIDGE = 4, /* To Skylake. */
    ICE_LAKE = 8,     /* And later. */
    AMD_15H = 16,
    INTEL = CORE_2 | NEHALEM | SANDY_BRIDGE | ICE_LAKE,
    ANY_UMASK = 0,
};

/* The first row that matches holds. The facts are those of Linux's tables in arch/x86/events; where the models of a
 * generation differ, a row has the counters that suit them all. That costs a pass at the most. */
static const struct constraint {
    uint32_t generations, first_code, last_code, counters, umask;
} constraints[] = {
    {CORE_2, 0x11, 0x13, 0x2},
    {CORE_2, 0x19, 0x19, 0x2},
    {CORE_2, 0x10, 0x18, 0x1},
    {CORE_2, 0xa1, 0xa1, 0x1},
    {CORE_2, 0xc9, 0xcb, 0x1},
    {NEHALEM, 0x60, 0x60, 0x1},
    {NEHALEM, 0xb3, 0xb3, 0x1},
    {NEHALEM, 0x40, 0x63, 0x3},
    {SANDY_BRIDGE | ICE_LAKE, 0x48, 0x48, 0x4},
    {SANDY_BRIDGE | ICE_LAKE, 0xa3, 0xa3, 0x4, 0x08},
    {SANDY_BRIDGE | ICE_LAKE, 0xa3, 0xa3, 0x4, 0x0c},
    {SANDY_BRIDGE, 0xa3, 0xa3, 0x4, 0x02},
    {SANDY_BRIDGE, 0xa3, 0xa3, 0x4, 0x06},
    {SANDY_BRIDGE, 0xc0, 0xc0, 0x2, 0x01},
    {ICE_LAKE, 0xcd, 0xcd, 0x1, 0x02},
    {SANDY_BRIDGE | ICE_LAKE, 0xcd, 0xcd, 0x8},
    {ICE_LAKE, 0x75, 0x75, 0x4, 0x01},
    {ICE_LAKE, 0xa4, 0xa4, 0x1, 0x04},
    {ICE_LAKE, 0xa4, 0xa4, 0x1, 0x08},
    {ICE_LAKE, 0xa4, 0xa4, 0x8, 0x10},
    {ICE_LAKE, 0xb1, 0xb1, 0x8, 0x01},
    {ICE_LAKE, 0xce, 0xce, 0x1},
    {ICE_LAKE, 0xd0, 0xd0, 0x3, 0x05}, /* An E-core's load latency. */
    /* Which of the other events the counters from 4 up can count changes with every core. All count on 0 to 3. */
    {INTEL, 0x2e, 0x2e, 0xff},
    {INTEL, 0x3c, 0x3c, 0xff},
    {INTEL, 0xc0, 0xc5, 0xff},
    {INTEL, 0x00, 0xff, 0x0f},

    {AMD_15H, 0x000, 0x00d, 0x08},
    {AMD_15H, 0x00e, 0x01f, 0x38},
    {AMD_15H, 0x02d, 0x02e, 0x08},
    {AMD_15H, 0x08f, 0x08f, 0x01},
    {AMD_15H, 0x187, 0x188, 0x01},
    {AMD_15H, 0x1c0, 0x1c0, 0x38},
    {AMD_15H, 0x0c0, 0x0cf, 0x3f},
    {AMD_15H, 0x000, 0xfff, 0x07},
};

uint32_t pmu_counters_for(const struct pmu_layout *layout, uint64_t select) {
    enum { AMD_15H_NORTHBRIDGE = 0xe0 };
    uint32_t code = select_code(select), all = (1U << layout->general) - 1;
    if (layout->generation == AMD_15H && (code & AMD_15H_NORTHBRIDGE) == AMD_15H_NORTHBRIDGE)
        return 0;
    for (const struct constraint *row = constraints; row < constraints + COUNT_OF(constraints); row++)
        if (row->generations & layout->generation && code >= row->first_code && code <= row->last_code &&
            (row->umask == ANY_UMASK || row->umask == select_umask(select)))
            /* An Atom has too few counters for its generation's rows, and no constraints. */
            return row->counters & all ? row->counters & all : layout->generation & INTEL ? all : 0;
    return all;
}

/* Those whose model numbers lie among Ice Lake's and its successors'. */
static bool is_skylake(uint32_t model) {
    return model == 0x8e || model == 0x9e || model == 0xa5 || model == 0xa6;
}

static uint32_t intel_generation(const struct cpu *cpu, uint32_t version) {
    static const uint8_t nehalems[] = {0x1a, 0x1e, 0x1f, 0x2e, 0x25, 0x2c, 0x2f};
    if (cpu->family != 6)
        return ICE_LAKE;
    for (size_t i = 0; i < COUNT_OF(nehalems); i++)
        if (cpu->model == nehalems[i])
            return NEHALEM;
    /* A hypervisor may report version 2 for any core, so the old ones go by their model. */
    return cpu->model <= 0x1d                                                ? CORE_2
           : version >= 5 || (cpu->model >= 0x6a && !is_skylake(cpu->model)) ? ICE_LAKE
                                                                             : SANDY_BRIDGE;
}

static uint32_t at_most(uint32_t value, uint32_t limit) {
    return value < limit ? value : limit;
}

/* Intel SDM volume 3, "Architectural Performance Monitoring". */
static void find_intel(const struct cpu *cpu, struct pmu_layout *out) {
    static const struct {
        uint64_t select;
        uint32_t missing_bit, fixed;
    } events[PMU_FLOPS] = {
        [PMU_CYCLES] = {SELECT(0x3c, 0), 0, 2},
        [PMU_INSTRUCTIONS] = {SELECT(0xc0, 0), 1, 1},
        [PMU_BRANCHES] = {SELECT(0xc4, 0), 5},
        [PMU_BRANCH_MISSES] = {SELECT(0xc5, 0), 6},
        [PMU_CACHE_REFERENCES] = {SELECT(0x2e, 0x4f), 3},
        [PMU_CACHE_MISSES] = {SELECT(0x2e, 0x41), 4},
        [PMU_BUS_CYCLES] = {SELECT(0x3c, 0x01), 2},
        /* The general event of this name counts a slower clock than the fixed counter does, so it is no stand-in. */
        [PMU_REFERENCE_CYCLES] = {0, 2, 3},
    };
    struct cpuid_regs leaf = hw_leaf(0xa);
    uint32_t version = leaf.eax & 0xff, described_events = leaf.eax >> 24;
    if (version == 0)
        return;
    uint64_t capabilities;
    bool wide = hw_leaf(1).ecx >> 15 & 1 && hw_read_msr(MSR_PERF_CAPABILITIES, &capabilities) &&
                capabilities & CAPABLE_OF_WIDE_WRITES;
    *out = (struct pmu_layout){
        .general = at_most(leaf.eax >> 8 & 0xff, 8), /* Any more are at other addresses. */
        .general_bits = leaf.eax >> 16 & 0xff,
        .fixed = cpu->fixed_counters,
        .fixed_bits = leaf.edx >> 5 & 0xff,
        .first_select = 0x186,
        .stride = 1,
        .first_count = wide ? 0x4c1 : 0xc1,
        .global_control = version >= 2 ? 0x38f : 0,
        .generation = intel_generation(cpu, version),
        .latency_has_enable = version < 5,
    };
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        bool offered = events[i].missing_bit < described_events && !(leaf.ebx >> events[i].missing_bit & 1);
        out->portable[i].select = offered ? events[i].select : 0;
        out->portable[i].fixed = events[i].fixed <= out->fixed ? events[i].fixed : 0;
    }
}

/* AMD APM volume 2, "Performance Monitoring Counters". The legacy four have no feature bit. */
static void find_amd(const struct cpu *cpu, struct pmu_layout *out) {
    struct cpuid_regs leaf = hw_leaf(0x80000022);
    bool version2 = leaf.eax & 1, extended = version2 || hw_leaf(0x80000001).ecx >> 23 & 1;
    *out = (struct pmu_layout){
        .general = version2   ? at_most(leaf.ebx & 0xf, 6)
                   : extended ? 6
                              : 4,
        .general_bits = 48,
        .first_select = extended ? 0xc0010200 : 0xc0010000,
        .first_count = extended ? 0xc0010201 : 0xc0010004,
        .stride = extended ? 2 : 1,
        .global_control = version2 ? 0xc0000301 : 0,
        .generation = cpu->family == 0x15 && extended ? AMD_15H : 0,
        .merges_flops = cpu->family >= 0x17,
        .portable = {[PMU_CYCLES] = {SELECT(0x76, 0)},
                     [PMU_INSTRUCTIONS] = {SELECT(0xc0, 0)},
                     [PMU_BRANCHES] = {SELECT(0xc2, 0)},
                     [PMU_BRANCH_MISSES] = {SELECT(0xc3, 0)}},
    };
    if (cpu->family < 0x17)
        return;
    /* What Linux counts under these names. */
    bool zen1 = cpu->family == 0x18 || (cpu->family == 0x17 && cpu->model < 0x30);
    out->portable[PMU_CACHE_REFERENCES].select = SELECT(0x60, 0xff);
    out->portable[PMU_CACHE_MISSES].select = SELECT(0x64, 0x09);
    out->portable[PMU_FRONTEND_STALLS].select = zen1 ? SELECT(0x87, 0x02) : SELECT(0xa9, 0);
    out->portable[PMU_BACKEND_STALLS].select = zen1 ? SELECT(0x87, 0x01) : 0;
    out->portable[PMU_REFERENCE_CYCLES].select = version2 ? SELECT(0x120, 0x01) : 0; /* Both came with Zen 4. */
}

void pmu_find_layout(const struct cpu *cpu, struct pmu_layout *out) {
    *out = (struct pmu_layout){0};
    if (cpu->amd)
        find_amd(cpu, out);
    else
        find_intel(cpu, out);
    out->has_aperf = hw_leaf(6).ecx & 1;
}
