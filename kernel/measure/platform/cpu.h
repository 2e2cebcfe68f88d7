/* What CPUID says about the CPU. Takes the instruction as a function, so that a dump of any machine is a test case. */
#pragma once

#include "kernel/measure/platform/features.h"
#include "kernel/measure/record/value.h"

/* Bits of XCR0: Intel SDM volume 1, section 13.1. */
enum { XCR0_AVX = 0x7, XCR0_AVX512 = 0xe0, XCR0_AMX = 0x60000, XCR0_APX = 0x80000 };

struct cpuid_regs {
    uint32_t eax, ebx, ecx, edx;
};

struct cpu_probe {
    struct cpuid_regs (*cpuid)(uint32_t leaf, uint32_t subleaf);
    uint64_t (*read_xcr0)(void); /* Called only when CPUID shows OSXSAVE. */
};

struct cpu {
    char vendor[13], brand[49];
    char hypervisor[13]; /* Empty where none announces itself. */
    uint32_t family, model, stepping, apic_id;
    uint64_t features; /* Usable now: vector features count only while their state is enabled. */
    bool intel, amd;
    bool invariant_tsc;
    bool hybrid;             /* Its cores are of more than one kind. */
    const char *kind;        /* "P-core" or "E-core". NULL where they are alike, or CPUID does not tell them apart. */
    uint32_t fixed_counters; /* Intel's, on this core, as far as they are numbered without a gap. */
    bool wide_unit_mask;     /* An event's unit mask has 16 bits. */
    bool emulated;
    bool root_partition;   /* Hyper-V lies under this OS, which still owns the hardware: Windows 11 on most machines. */
    double claimed_tsc_hz; /* UNKNOWN where CPUID names no rate. */
    const char *claim_source;
};

/* The instructions themselves. */
extern const struct cpu_probe this_cpu;

bool cpu_offers_leaf(const struct cpu_probe *probe, uint32_t leaf);
/* All zeros for a leaf above the highest of its range, where real CPUs answer with another leaf's values. */
struct cpuid_regs cpu_leaf(const struct cpu_probe *probe, uint32_t leaf);
void cpu_identify(const struct cpu_probe *probe, struct cpu *cpu);
/* The bits of XCR0 for every register file that the CPU has: AVX, AVX-512, AMX and APX. 0 if it has none of them. */
uint64_t cpu_register_state(const struct cpu_probe *probe);
/* The name of the first feature in `needs` that the CPU lacks, or NULL. */
const char *cpu_lacks(const struct cpu *cpu, uint64_t needs);
/* Adds `cpu`, `hypervisor` and `emulated` to the run record. */
void cpu_describe(const struct cpu *cpu, struct value *run);
/* Adds `topology` to the run record's `cpu`. `apic_ids` are those of all CPUs in the order of their numbers; with
 * none, only what CPUID says of this one is written. */
void topology_describe(const struct cpu_probe *probe, const struct cpu *cpu, const uint32_t *apic_ids, size_t count,
                       struct value *run);

/* Reads the TSC after earlier instructions finish and before later ones start. Does not drain stores. On AMD this
 * holds only while LFENCE is dispatch-serialising. */
static inline uint64_t tsc_read_fenced(void) {
    uint32_t low, high;
    __asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}
