#include "kernel/measure/platform/cpu.h"

#include "kernel/measure/base/maths.h"

#define LEAF_HYPERVISOR 0x40000000U
#define LEAF_EXTENDED 0x80000000U

static struct cpuid_regs execute_cpuid(uint32_t leaf, uint32_t subleaf) {
    struct cpuid_regs regs;
    __asm__ volatile("cpuid"
                     : "=a"(regs.eax), "=b"(regs.ebx), "=c"(regs.ecx), "=d"(regs.edx)
                     : "a"(leaf), "c"(subleaf));
    return regs;
}

static uint64_t execute_xgetbv(void) {
    uint32_t low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (uint64_t)high << 32 | low;
}

const struct cpu_probe this_cpu = {execute_cpuid, execute_xgetbv};

static bool bit(uint32_t word, int index) {
    return word >> index & 1;
}

bool cpu_offers_leaf(const struct cpu_probe *probe, uint32_t leaf) {
    uint32_t range = leaf & 0xffff0000;
    uint32_t highest = probe->cpuid(range, 0).eax;
    return (highest & 0xffff0000) == range && leaf <= highest;
}

struct cpuid_regs cpu_leaf(const struct cpu_probe *probe, uint32_t leaf) {
    return cpu_offers_leaf(probe, leaf) ? probe->cpuid(leaf, 0) : (struct cpuid_regs){0};
}

/* `out` has room for the words and a NUL. */
static void copy_name(char *out, const uint32_t *words, size_t size_bytes) {
    memcpy(out, words, size_bytes);
    out[size_bytes] = '\0';
    struct span name = span_trim(span_of(out));
    memmove(out, name.start, name.length);
    out[name.length] = '\0';
}

enum word {
    LEAF1_ECX,
    LEAF7_EBX,
    LEAF7_ECX,
    LEAF7_EDX,
    LEAF7_1_EAX,
    LEAF7_1_EDX,
    EXTENDED1_ECX,
    EXTENDED1_EDX,
    EXTENDED8_EBX,
    WORD_COUNT
};

/* Intel SDM volume 2A, CPUID; AMD APM volume 3, appendix E. A feature comes after any that it builds on. */
static const struct feature {
    const char *name;
    uint64_t flag;
    enum word word;
    int bit;
    uint64_t builds_on;
} features[] = {
    {"RDTSCP", CPU_RDTSCP, EXTENDED1_EDX, 27},
    {"SERIALIZE", CPU_SERIALIZE, LEAF7_EDX, 14},
    {"POPCNT", CPU_POPCNT, LEAF1_ECX, 23},
    {"AVX", CPU_AVX, LEAF1_ECX, 28},
    {"AVX2", CPU_AVX2, LEAF7_EBX, 5, CPU_AVX},
    {"FMA", CPU_FMA, LEAF1_ECX, 12, CPU_AVX},
    {"AVX-512", CPU_AVX512, LEAF7_EBX, 16, CPU_AVX},
    {"RDPRU", CPU_RDPRU, EXTENDED8_EBX, 4},
    {"SSE3", CPU_SSE3, LEAF1_ECX, 0},
    {"SSSE3", CPU_SSSE3, LEAF1_ECX, 9},
    {"SSE4.1", CPU_SSE41, LEAF1_ECX, 19},
    {"SSE4.2", CPU_SSE42, LEAF1_ECX, 20},
    {"AES", CPU_AES, LEAF1_ECX, 25},
    {"PCLMULQDQ", CPU_PCLMUL, LEAF1_ECX, 1},
    {"SHA", CPU_SHA, LEAF7_EBX, 29},
    {"BMI1", CPU_BMI1, LEAF7_EBX, 3},
    {"BMI2", CPU_BMI2, LEAF7_EBX, 8},
    {"LZCNT", CPU_LZCNT, EXTENDED1_ECX, 5},
    {"ADX", CPU_ADX, LEAF7_EBX, 19},
    {"MOVBE", CPU_MOVBE, LEAF1_ECX, 22},
    {"CMPXCHG16B", CPU_CX16, LEAF1_ECX, 13},
    {"RDRAND", CPU_RDRAND, LEAF1_ECX, 30},
    {"F16C", CPU_F16C, LEAF1_ECX, 29, CPU_AVX},
    {"VAES", CPU_VAES, LEAF7_ECX, 9, CPU_AVX},
    {"AVX-512BW", CPU_AVX512BW, LEAF7_EBX, 30, CPU_AVX512},
    {"AVX-512DQ", CPU_AVX512DQ, LEAF7_EBX, 17, CPU_AVX512},
    {"WAITPKG", CPU_WAITPKG, LEAF7_ECX, 5},
    {"MONITORX", CPU_MONITORX, EXTENDED1_ECX, 29},
    {"AMX", CPU_AMX, LEAF7_EDX, 24},
    {"LAHF", CPU_LAHF, EXTENDED1_ECX, 0},
    {"PREFETCHW", CPU_PREFETCHW, EXTENDED1_ECX, 8},
    {"RDPID", CPU_RDPID, LEAF7_ECX, 22},
    {"RDSEED", CPU_RDSEED, LEAF7_EBX, 18},
    {"TBM", CPU_TBM, EXTENDED1_ECX, 21},
    {"SSE4a", CPU_SSE4A, EXTENDED1_ECX, 6},
    {"FMA4", CPU_FMA4, EXTENDED1_ECX, 16, CPU_AVX},
    {"XOP", CPU_XOP, EXTENDED1_ECX, 11, CPU_AVX},
    {"GFNI", CPU_GFNI, LEAF7_ECX, 8},
    {"VPCLMULQDQ", CPU_VPCLMUL, LEAF7_ECX, 10, CPU_AVX},
    {"AVX-VNNI", CPU_AVXVNNI, LEAF7_1_EAX, 4, CPU_AVX2},
    {"AVX-512CD", CPU_AVX512CD, LEAF7_EBX, 28, CPU_AVX512},
    {"AVX-512 IFMA", CPU_AVX512IFMA, LEAF7_EBX, 21, CPU_AVX512},
    {"AVX-512 VBMI", CPU_AVX512VBMI, LEAF7_ECX, 1, CPU_AVX512},
    {"AVX-512 VBMI2", CPU_AVX512VBMI2, LEAF7_ECX, 6, CPU_AVX512},
    {"AVX-512 VNNI", CPU_AVX512VNNI, LEAF7_ECX, 11, CPU_AVX512},
    {"AVX-512 BITALG", CPU_AVX512BITALG, LEAF7_ECX, 12, CPU_AVX512},
    {"AVX-512 VPOPCNTDQ", CPU_AVX512POPCNT, LEAF7_ECX, 14, CPU_AVX512},
    {"AVX-512 VP2INTERSECT", CPU_AVX512INTERSECT, LEAF7_EDX, 8, CPU_AVX512},
    {"AVX-512 BF16", CPU_AVX512BF16, LEAF7_1_EAX, 5, CPU_AVX512},
    {"AVX-512 FP16", CPU_AVX512FP16, LEAF7_EDX, 23, CPU_AVX512},
    {"AVX-VNNI-INT8", CPU_AVXVNNI8, LEAF7_1_EDX, 4, CPU_AVX2},
    {"AVX-VNNI-INT16", CPU_AVXVNNI16, LEAF7_1_EDX, 10, CPU_AVX2},
    {"AVX-IFMA", CPU_AVXIFMA, LEAF7_1_EAX, 23, CPU_AVX2},
    {"AVX-NE-CONVERT", CPU_AVXCONVERT, LEAF7_1_EDX, 5, CPU_AVX2},
    {"SHA512", CPU_SHA512, LEAF7_1_EAX, 0, CPU_AVX2},
    {"SM3", CPU_SM3, LEAF7_1_EAX, 1, CPU_AVX2},
    {"SM4", CPU_SM4, LEAF7_1_EAX, 2, CPU_AVX2},
};

static bool has_all(uint64_t word, uint64_t bits) {
    return (word & bits) == bits;
}

uint64_t cpu_register_state(const struct cpu_probe *probe) {
    enum { XSAVE = 26, AVX = 28, AVX512F = 16, AMX_TILE = 24 };
    uint32_t leaf1 = cpu_leaf(probe, 1).ecx, offered = cpu_leaf(probe, 0xd).eax;
    struct cpuid_regs leaf7 = cpu_leaf(probe, 7);
    if (!bit(leaf1, XSAVE) || !bit(leaf1, AVX) || !has_all(offered, XCR0_AVX))
        return 0;
    return XCR0_AVX | (bit(leaf7.ebx, AVX512F) && has_all(offered, XCR0_AVX512) ? XCR0_AVX512 : 0U) |
           (bit(leaf7.edx, AMX_TILE) && has_all(offered, XCR0_AMX) ? XCR0_AMX : 0U) | (offered & XCR0_APX);
}

static uint64_t usable_features(const struct cpu_probe *probe, struct cpuid_regs leaf1) {
    enum { OSXSAVE = 27, AVX512VL = 31 };
    struct cpuid_regs leaf7 = cpu_leaf(probe, 7), extended = cpu_leaf(probe, LEAF_EXTENDED + 1);
    struct cpuid_regs leaf7_1 = leaf7.eax >= 1 ? probe->cpuid(7, 1) : (struct cpuid_regs){0};
    const uint32_t words[WORD_COUNT] = {leaf1.ecx,    leaf7.ebx,    leaf7.ecx,
                                        leaf7.edx,    leaf7_1.eax,  leaf7_1.edx,
                                        extended.ecx, extended.edx, cpu_leaf(probe, LEAF_EXTENDED + 8).ebx};
    uint64_t xcr0 = bit(leaf1.ecx, OSXSAVE) ? probe->read_xcr0() : 0;
    uint64_t barred = (has_all(xcr0, XCR0_AVX) ? 0U : CPU_AVX) | (has_all(xcr0, XCR0_AMX) ? 0U : CPU_AMX) |
                      (has_all(xcr0, XCR0_AVX512) && bit(leaf7.ebx, AVX512VL) ? 0U : CPU_AVX512);
    uint64_t usable = 0;
    for (const struct feature *it = features; it < features + COUNT_OF(features); it++)
        if (bit(words[it->word], it->bit) && (usable & it->builds_on) == it->builds_on)
            usable |= it->flag & ~barred;
    return usable;
}

static void read_claim(const struct cpu_probe *probe, struct cpu *cpu) {
    struct cpuid_regs ratio = cpu_leaf(probe, 0x15);
    uint32_t base_mhz = cpu_leaf(probe, 0x16).eax & 0xffff;
    uint32_t guest_khz = cpu->hypervisor[0] ? cpu_leaf(probe, LEAF_HYPERVISOR + 0x10).eax : 0;
    cpu->claimed_tsc_hz = UNKNOWN;
    if (guest_khz) {
        cpu->claimed_tsc_hz = guest_khz * 1e3;
        cpu->claim_source = "leaf 0x40000010";
    } else if (ratio.eax && ratio.ebx && ratio.ecx) {
        cpu->claimed_tsc_hz = (double)ratio.ecx * ratio.ebx / ratio.eax;
        cpu->claim_source = "leaf 0x15";
    } else if (base_mhz) {
        cpu->claimed_tsc_hz = base_mhz * 1e6;
        cpu->claim_source = "leaf 0x16";
    }
}

/* On AMD's family 19h the flag says nothing: the 7940H, all Zen 4, sets it, and the Z1, with Zen 4c too, does not. Only
 * the Z1's die mixes the two, and its cores all give the same type. */
static void read_kind(const struct cpu_probe *probe, struct cpu *cpu) {
    if (cpu->amd && cpu->family == 0x19) {
        cpu->hybrid = cpu->model >= 0x78 && cpu->model <= 0x7f;
    } else if (cpu->amd) {
        struct cpuid_regs leaf = cpu_leaf(probe, LEAF_EXTENDED + 0x26);
        cpu->hybrid = bit(leaf.eax, 30);
        cpu->kind = !cpu->hybrid ? NULL : leaf.ebx >> 28 == 0 ? "P-core" : leaf.ebx >> 28 == 1 ? "E-core" : NULL;
    } else {
        uint32_t type = cpu_leaf(probe, 0x1a).eax >> 24;
        cpu->hybrid = bit(cpu_leaf(probe, 7).edx, 15);
        cpu->kind = !cpu->hybrid ? NULL : type == 0x40 ? "P-core" : type == 0x20 ? "E-core" : NULL;
    }
}

/* On a hybrid CPU leaf 0xA has only what all cores have. Leaf 0x23, from Meteor Lake on, describes this core; before
 * that a P-core has a fourth fixed counter unannounced. Linux's intel_pmu_init has both. */
static void read_counters(const struct cpu_probe *probe, struct cpu *cpu) {
    struct cpuid_regs common = cpu_leaf(probe, 0xa), own = cpu_leaf(probe, 0x23);
    if (cpu->amd || (common.eax & 0xff) < 2)
        return;
    cpu->wide_unit_mask = bit(own.ebx, 0);
    cpu->fixed_counters = common.edx & 0x1f;
    if (bit(own.eax, 1))
        cpu->fixed_counters = (uint32_t)__builtin_ctzll(~(uint64_t)probe->cpuid(0x23, 1).ebx);
    else if (cpu->fixed_counters == 3 && cpu->kind && text_equal(cpu->kind, "P-core"))
        cpu->fixed_counters = 4;
}

void cpu_identify(const struct cpu_probe *probe, struct cpu *cpu) {
    *cpu = (struct cpu){0};
    struct cpuid_regs leaf0 = probe->cpuid(0, 0);
    copy_name(cpu->vendor, (uint32_t[]){leaf0.ebx, leaf0.edx, leaf0.ecx}, 12);
    cpu->intel = text_equal(cpu->vendor, "GenuineIntel");
    cpu->amd = text_equal(cpu->vendor, "AuthenticAMD") || text_equal(cpu->vendor, "HygonGenuine");

    struct cpuid_regs leaf1 = cpu_leaf(probe, 1);
    uint32_t family = leaf1.eax >> 8 & 0xf;
    cpu->family = family + (family == 0xf ? leaf1.eax >> 20 & 0xff : 0);
    cpu->model = (leaf1.eax >> 4 & 0xf) | (family >= 6 ? leaf1.eax >> 12 & 0xf0 : 0);
    cpu->stepping = leaf1.eax & 0xf;
    struct cpuid_regs topology = cpu_leaf(probe, 0xb);
    cpu->apic_id = topology.ebx ? topology.edx : leaf1.ebx >> 24;

    uint32_t brand[12];
    for (uint32_t i = 0; i < 3; i++) {
        struct cpuid_regs part = cpu_leaf(probe, LEAF_EXTENDED + 2 + i);
        memcpy(&brand[(size_t)4 * i], &part, sizeof part);
    }
    copy_name(cpu->brand, brand, sizeof brand);

    if (bit(leaf1.ecx, 31)) {
        struct cpuid_regs id = probe->cpuid(LEAF_HYPERVISOR, 0);
        copy_name(cpu->hypervisor, (uint32_t[]){id.ebx, id.ecx, id.edx}, 12);
        if (!cpu->hypervisor[0])
            text_format(cpu->hypervisor, sizeof cpu->hypervisor, "unnamed");
        /* Only the root partition has the privilege CpuManagement: Hypervisor TLFS, HV_PARTITION_PRIVILEGE_MASK. */
        cpu->root_partition = text_equal(cpu->hypervisor, "Microsoft Hv") && id.eax >= LEAF_HYPERVISOR + 3 &&
                              bit(probe->cpuid(LEAF_HYPERVISOR + 3, 0).ebx, 12);
    }
    cpu->emulated = text_equal(cpu->hypervisor, "TCGTCGTCGTCG");
    cpu->invariant_tsc = bit(cpu_leaf(probe, LEAF_EXTENDED + 7).edx, 8);
    read_kind(probe, cpu);
    read_counters(probe, cpu);
    cpu->features = usable_features(probe, leaf1);
    read_claim(probe, cpu);
}

const char *cpu_lacks(const struct cpu *cpu, uint64_t needs) {
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (needs & ~cpu->features & features[i].flag)
            return features[i].name;
    return NULL;
}

void cpu_describe(const struct cpu *cpu, struct value *run) {
    struct value *out = value_object(run, "cpu");
    value_set_text(out, "vendor", cpu->vendor);
    value_set_count(out, "family", cpu->family);
    value_set_count(out, "model", cpu->model);
    value_set_count(out, "stepping", cpu->stepping);
    value_set_text(out, "brand", cpu->brand);
    value_set_count(out, "apic_id", cpu->apic_id);
    value_set_flag(out, "invariant_tsc", cpu->invariant_tsc);
    if (cpu->hybrid) {
        value_set_flag(value_object(out, "topology"), "hybrid", true);
        value_set_text(value_object(out, "topology"), "kind", cpu->kind);
    }
    struct value *names = value_list(out, "features");
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (cpu->features & features[i].flag)
            value_set_text(names, NULL, features[i].name);
    value_set_text(run, "hypervisor", cpu->hypervisor[0] ? cpu->hypervisor : "none");
    if (cpu->root_partition)
        value_set_flag(run, "root_partition", true);
    value_set_flag(run, "emulated", cpu->emulated);
}
