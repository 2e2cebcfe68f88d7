/* The `frequency` setting and the topology, on simulated Intel and AMD machines. */
#include "kernel/clock_check.h"
#include "kernel/measure/report/machine_facts.h"
#include "tests/unit/sim_board.h"
#include "tests/unit/unit.h"

#define TURBO_OFF (1ULL << 38)
#define HWCR 0xc0010015
#define PSTATE_CONTROL 0xc0010062
#define CPPC_REQUEST 0xc00102b3

static struct cpu cpu;

/* With turbo, SpeedStep, HWP that is off, APERF/MPERF and thermal logs. The firmware hands over at 800 MHz. */
static void make_intel(void) {
    sim_board_reset();
    board.leaves[0] = (struct sim_leaf){0, {0x16, INTEL}};
    board.leaves[1] = (struct sim_leaf){1, {0x506e3, 0, 1 << 7, 1 << 22}};
    board.leaves[2] = (struct sim_leaf){6, {1 << 7 | 1 << 4 | 1 << 1, 0, 1, 0}};
    board.leaves[3] = (struct sim_leaf){0x16, {2200, 2800, 100, 0}};
    *sim_msr(0x1a0) = 0x840089;
    *sim_msr(0xce) = 0x80838f1011600;
    *sim_msr(0x199) = 0x800;
    *sim_msr(0x770) = 0;
    *sim_msr(0x771) = 0x0108161c;
    *sim_msr(0x774) = 0x4008000ff01;
    cpu_identify(&sim_cpu, &cpu);
}

static void make_amd(void) {
    sim_board_reset();
    board.leaves[0] = (struct sim_leaf){0, {1, AMD}};
    board.leaves[1] = (struct sim_leaf){1, {0xa20f10, 0, 0, 0}};
    board.leaves[2] = (struct sim_leaf){0x80000000, {0x80000008, AMD}};
    board.leaves[3] = (struct sim_leaf){0x80000007, {0, 0, 0, 1 << 9 | 1 << 7}};
    board.leaves[4] = (struct sim_leaf){0x80000008, {0, 1 << 27, 0, 0}};
    *sim_msr(HWCR) = 0x9000011;
    *sim_msr(PSTATE_CONTROL) = 2;
    *sim_msr(0xc00102b0) = 0xa67a3e14;
    *sim_msr(0xc00102b1) = 0;
    *sim_msr(CPPC_REQUEST) = 0x800014a6;
    cpu_identify(&sim_cpu, &cpu);
}

/* Only the registers that are named change, and all are put back. */
static const char *expect(enum frequency_goal goal, uint32_t first, uint64_t first_value, uint32_t second,
                          uint64_t second_value) {
    static struct frequency_control control;
    static struct sim_board before, wanted;
    before = board;
    if (first)
        *sim_msr(first) = first_value;
    if (second)
        *sim_msr(second) = second_value;
    wanted = board;
    board = before;
    frequency_set(&control, &cpu, goal);
    assert_memory_equal(board.msrs, wanted.msrs, sizeof board.msrs);
    frequency_restore(&control);
    assert_memory_equal(board.msrs, before.msrs, sizeof board.msrs);
    return control.account;
}

TEST(intel_gets_turbo_off_and_the_base_ratio_or_if_hwp_is_on_its_guaranteed_level) {
    make_intel();
    assert_string_equal(expect(FREQUENCY_FIRMWARE, 0, 0, 0, 0), "");
    assert_string_equal(expect(FREQUENCY_NO_TURBO, 0x1a0, TURBO_OFF | 0x840089, 0, 0), "turbo disabled");
    assert_contains(expect(FREQUENCY_BASE, 0x1a0, TURBO_OFF | 0x850089, 0x199, 0x1600), "the base ratio requested");
    *sim_msr(0x770) = 1;
    assert_contains(expect(FREQUENCY_BASE, 0x1a0, TURBO_OFF | 0x840089, 0x774, 0x80001616), "HWP held");
}

TEST(amd_gets_boost_off_and_p0_or_if_cppc_is_on_its_nominal_level) {
    make_amd();
    assert_string_equal(expect(FREQUENCY_NO_TURBO, HWCR, 0xb000011, 0, 0), "boost disabled");
    assert_string_equal(expect(FREQUENCY_BASE, HWCR, 0xb000011, PSTATE_CONTROL, 0), "boost disabled, P0 requested");
    *sim_msr(0xc00102b1) = 1;
    assert_contains(expect(FREQUENCY_BASE, HWCR, 0xb000011, CPPC_REQUEST, 0x807a7a7a), "CPPC held");
}

/* A Core i7-8550U: a TSC of 2.0 GHz, a base clock of 1.8 and turbo to 4.0. The first three registers are from public
 * dumps; those of the TDP levels are written for the test. */
static void make_laptop(void) {
    make_intel();
    *sim_msr(0xce) = 0x4043df1011400;
    *sim_msr(0x1ad) = 0x25252828;
    *sim_msr(0x771) = 0x1081228;
    *sim_msr(0x648) = 18;
    *sim_msr(0x649) = 8 << 16;
    *sim_msr(0x64b) = 0;
    *sim_msr(0x1a0) |= 1 << 16;
}

TEST(the_base_clock_follows_the_tdp_level_in_force) {
    make_laptop();
    assert_near(frequency_stated_base_hz(&cpu), 1.8e9, 0);
    expect(FREQUENCY_BASE, 0x1a0, TURBO_OFF | 0x850089, 0x199, 0x1200);
    *sim_msr(0x64b) = 0x80000001; /* Locked at the low level. */
    assert_near(frequency_stated_base_hz(&cpu), 0.8e9, 0);
}

TEST(max_asks_for_the_highest_level_by_each_means_and_leaves_turbo_off_if_the_firmware_did) {
    make_laptop();
    *sim_msr(0x199) = 1ULL << 32 | 0x800;
    assert_string_equal(expect(FREQUENCY_MAX, 0x199, 0x2800, 0, 0), "turbo allowed, the highest ratio requested");
    *sim_msr(0x1a0) |= TURBO_OFF;
    assert_contains(expect(FREQUENCY_MAX, 0x199, 0x1200, 0, 0), "turbo is off in the firmware");
    *sim_msr(0x770) = 1;
    assert_contains(expect(FREQUENCY_MAX, 0x774, 0x2828, 0, 0), "HWP held at its highest level");
    make_amd();
    assert_string_equal(expect(FREQUENCY_MAX, PSTATE_CONTROL, 0, 0, 0), "turbo allowed, P0 requested");
    *sim_msr(0xc00102b1) = 1;
    assert_contains(expect(FREQUENCY_MAX, CPPC_REQUEST, 0xa6a6a6, 0, 0), "CPPC held at its highest level");
}

TEST(a_control_that_faults_is_locked_or_is_not_offered_is_named_and_left) {
    make_amd();
    board.msrs[0].kind = MSR_FAULTS_ON_WRITE;
    board.msrs[1].kind = MSR_DROPS_WRITES;
    assert_string_equal(expect(FREQUENCY_BASE, 0, 0, 0, 0), "boost disabled (refused), P0 requested (refused)");
    make_intel();
    *sim_msr(0xce) = 0; /* As under KVM. */
    board.leaves[2].regs.eax = 0;
    assert_string_equal(expect(FREQUENCY_BASE, 0, 0, 0, 0), "no turbo to disable, the base ratio requested (refused)");
}

static struct value *new_record(void) {
    static _Alignas(8) uint8_t memory[8 * KIB];
    static struct arena arena;
    arena = (struct arena){memory, sizeof memory};
    return value_record(&arena, "run");
}

static const char *words(const struct value *run, const char *which) {
    static struct fact fact;
    machine_fact(run, which, &fact);
    return fact.text;
}

static const char *verdict(enum frequency_goal goal, double measured_hz) {
    struct value *run = new_record();
    const struct clock_check check = {goal, 2.208e9, frequency_stated_base_hz(&cpu), false, frequency_has_turbo(&cpu)};
    clock_check_describe(&check, measured_hz, &(struct frequency_watch){.ratio = UNKNOWN},
                         value_object(run, "frequency"));
    return words(run, "Frequency");
}

TEST(the_measured_clock_decides_whether_the_setting_holds) {
    make_intel();
    assert_contains(verdict(FREQUENCY_NO_TURBO, 2.8e9),
                    "measured 2.800 GHz, against a base of 2.200 GHz: the setting does NOT hold");
    assert_contains(verdict(FREQUENCY_NO_TURBO, 0.8e9), "the setting holds");
    assert_contains(verdict(FREQUENCY_BASE, 0.8e9), "does NOT hold");
    assert_contains(verdict(FREQUENCY_BASE, 2.194e9), "the setting holds");
    assert_null(strstr(verdict(FREQUENCY_FIRMWARE, 2.8e9), "hold"));
    assert_null(strstr(verdict(FREQUENCY_BASE, UNKNOWN), "hold"));
    assert_contains(verdict(FREQUENCY_MAX, 2.8e9), "the setting holds");
    assert_contains(verdict(FREQUENCY_MAX, 2.2e9), "does NOT hold");
    make_laptop();
    assert_contains(verdict(FREQUENCY_BASE, 1.796e9), "against a base of 1.800 GHz: the setting holds");
    assert_contains(verdict(FREQUENCY_NO_TURBO, 2.208e9), "does NOT hold");
}

TEST(aperf_and_throttling_are_reported_where_they_exist_and_absent_elsewhere) {
    const struct clock_check check = {FREQUENCY_NO_TURBO, 2.2e9, UNKNOWN};
    struct frequency_watch watch;
    struct result result;
    result_init(&result, new_record()->arena);
    make_intel();
    *sim_msr(0xe7) = *sim_msr(0xe8) = 5000;
    *sim_msr(0x19c) = 0x2; /* From before. */
    frequency_watch_begin(&watch, &cpu);
    *sim_msr(0xe7) += 2200;
    *sim_msr(0xe8) += 2800;
    *sim_msr(0x19c) |= 0x800;
    frequency_watch_end(&watch, &cpu);
    clock_check_annotate(&check, &watch, &result);
    assert_near(result.frequency.aperf_hz, 2.8e9, 1);
    assert_contains(result.notes.items[0], "throttled by a power limit");
    assert_contains(result.notes.items[1], "APERF/MPERF gives 2.800 GHz");

    make_amd();
    result_init(&result, result.arena);
    frequency_watch_begin(&watch, &cpu);
    frequency_watch_end(&watch, &cpu);
    clock_check_annotate(&check, &watch, &result);
    assert_true(!value_get(result_encode(&result), "frequency") && result.notes.count == 0);
    *sim_msr(0xc0010061) = 0x21;
    frequency_watch_end(&watch, &cpu);
    assert_string_equal(watch.throttled, "a P-state limit");
}

static const char *place(const uint32_t *apic_ids, size_t count) {
    struct value *run = new_record();
    cpu_identify(&sim_cpu, &cpu);
    topology_describe(&sim_cpu, &cpu, apic_ids, count, run);
    return words(run, "Core");
}

TEST(a_hybrid_intel_core_is_placed_with_its_kind_and_its_sibling) {
    static const uint32_t apic_ids[] = {0, 1, 8, 9, 64, 66};
    make_intel();
    board.leaves[0].regs.eax = 0x20;
    board.leaves[2] = (struct sim_leaf){7, {0, 0, 0, 1 << 15}};
    board.leaves[3] = (struct sim_leaf){0x1a, {0x40000001}};
    board.leaves[4] = (struct sim_leaf){0xb, {1, 2, 0x100, 9}};
    board.leaves[5] = (struct sim_leaf){0x1f, {1, 2, 0x100, 9}};
    board.leaves[6] = (struct sim_leaf){0x1f, {7, 6, 0x201, 9}, 1};
    board.leaves[7] = (struct sim_leaf){0x1f, {0, 0, 0x002, 9}, 2};
    assert_string_equal(place(apic_ids, 6), "package 0, core 4, thread 1, a P-core; CPU 3 of 6, in 4 cores and 1 "
                                            "package; its SMT sibling is CPU 2");
    board.leaves[3].regs.eax = 0x20000001;
    board.leaves[4].regs.edx = 66;
    assert_contains(place(apic_ids, 6), "core 33, thread 0, an E-core; CPU 5 of 6, in 4 cores and 1 package; no SMT");
    assert_string_equal(place(NULL, 0), "package 0, core 33, thread 0, an E-core");
}

TEST(an_amd_core_with_no_leaf_0xb_is_placed_by_amds_own_leaves) {
    static const uint32_t apic_ids[] = {0, 2, 16, 18, 1, 3, 17, 19};
    make_amd();
    board.leaves[1].regs.ebx = 18 << 24;
    board.leaves[2].regs.eax = 0x8000001e;
    board.leaves[4].regs.ecx = 0x4003;
    board.leaves[5] = (struct sim_leaf){0x8000001e, {18, 0x101, 0, 0}};
    assert_string_equal(place(apic_ids, 8),
                        "package 1, core 1, thread 0; CPU 3 of 8, in 4 cores and 2 packages; its SMT sibling is CPU 7");
}
