/* CPUID, MSRs, traps, the local APIC and the page tables. */
#include "kernel/cpu/msr.h"
#include "kernel/cpu/paging.h"
#include "kernel/cpu/trap.h"
#include "kernel/measure/platform/event_table.h"
#include "kernel/measure/platform/pmu_event.h"
#include "tests/unit/sim_board.h"
#include "tests/unit/unit.h"

#define DE_CFG 0xc0011029

TEST(a_leaf_above_the_highest_is_not_read) {
    struct cpu cpu;
    sim_board_reset();
    board.leaves[0] = (struct sim_leaf){0, {0xd, INTEL}};
    board.leaves[1] = (struct sim_leaf){1, {0x506e3, 0, 0, 0}};
    cpu_identify(&sim_cpu, &cpu);
    assert_false(known(cpu.claimed_tsc_hz));
    assert_true(cpu.intel && cpu.family == 6 && cpu.model == 0x5e && cpu.stepping == 3);
    assert_string_equal(cpu.brand, "");
    assert_string_equal(cpu_lacks(&cpu, CPU_RDTSCP), "RDTSCP");
}

TEST(the_claim_comes_from_leaf_0x15_or_without_a_crystal_from_0x16) {
    struct cpu cpu;
    sim_board_reset();
    board.leaves[0] = (struct sim_leaf){0, {0x16, INTEL}};
    board.leaves[1] = (struct sim_leaf){0x15, {2, 188, 38400000, 0}};
    board.leaves[2] = (struct sim_leaf){0x16, {2200, 0, 0, 0}};
    cpu_identify(&sim_cpu, &cpu);
    assert_near(cpu.claimed_tsc_hz, 3609.6e6, 0);
    board.leaves[1].regs.ecx = 0;
    cpu_identify(&sim_cpu, &cpu);
    assert_near(cpu.claimed_tsc_hz, 2200e6, 0);
}

TEST(windows_on_hyper_v_is_no_guest_where_it_is_the_root_partition) {
    struct cpu cpu;
    sim_board_reset();
    board.leaves[0] = (struct sim_leaf){0, {1, INTEL}};
    board.leaves[1] = (struct sim_leaf){1, {0x906a3, 0, 1U << 31, 0}};
    board.leaves[2] = (struct sim_leaf){0x40000000, {0x4000000c, 0x7263694d, 0x666f736f, 0x76482074}};
    board.leaves[3] = (struct sim_leaf){0x40000003, {0x3fff, 1 << 12 | 1}};
    cpu_identify(&sim_cpu, &cpu);
    assert_true(text_equal(cpu.hypervisor, "Microsoft Hv") && cpu.root_partition);
    board.leaves[3].regs.ebx = 0x30;
    cpu_identify(&sim_cpu, &cpu);
    assert_false(cpu.root_partition);
}

TEST(avx_counts_only_while_its_state_is_enabled) {
    struct cpu cpu;
    sim_board_reset();
    board.leaves[0] = (struct sim_leaf){0, {1, AMD}};
    board.leaves[1] = (struct sim_leaf){1, {0xa20f10, 0, 1 << 28 | 1 << 12, 0}};
    cpu_identify(&sim_cpu, &cpu);
    assert_true(cpu.amd && cpu.family == 0x19 && cpu.model == 0x21);
    assert_string_equal(cpu_lacks(&cpu, CPU_AVX | CPU_FMA), "AVX");
    board.leaves[1].regs.ecx |= 1 << 27;
    cpu_identify(&sim_cpu, &cpu);
    assert_null(cpu_lacks(&cpu, CPU_AVX | CPU_FMA));
}

TEST(lfence_is_made_serialising_on_amd_and_put_back) {
    const struct cpu zen = {.amd = true, .family = 0x17};
    struct msr_change change;
    sim_board_reset();
    board.msrs[0].index = DE_CFG;
    board.msrs[0].value = 0x500;
    assert_string_equal(msr_serialise_lfence(&zen, &change), "made serialising");
    assert_int_equal(board.msrs[0].value, 0x502);
    msr_undo(&change);
    assert_int_equal(board.msrs[0].value, 0x500);
    assert_string_equal(msr_serialise_lfence(&(struct cpu){.intel = true}, &change), "serialising");
    assert_int_equal(board.msrs[0].value, 0x500);
}

TEST(an_msr_that_faults_or_drops_writes_is_not_believed) {
    const struct cpu zen = {.amd = true, .family = 0x17};
    struct msr_change change;
    uint32_t revision;
    sim_board_reset();
    assert_contains(msr_serialise_lfence(&zen, &change), "not confirmed");
    assert_false(msr_microcode(&zen, &revision));
    assert_false(known(msr_smi_count(&(struct cpu){.intel = true})));
    board.msrs[0].index = DE_CFG;
    board.msrs[0].kind = MSR_DROPS_WRITES;
    assert_contains(msr_serialise_lfence(&zen, &change), "not confirmed");
    board.msrs[0].kind = MSR_FAULTS_ON_WRITE;
    assert_contains(msr_serialise_lfence(&zen, &change), "not confirmed");
    board.msrs[1].index = 0x34; /* Reads as 0, but means nothing on AMD. */
    assert_false(known(msr_smi_count(&zen)));
}

static int fatal_faults;

static void count_fatal(const struct trap_frame *frame, uint64_t cr2) {
    fatal_faults++;
}

TEST(a_trap_resumes_where_it_should) {
    struct slots slots = {.caller_rsp = 0x7000};
    struct traps traps = {.apic = &(struct apic){0}, .fatal = count_fatal};
    struct trap_frame frame = {.vector = 13, .rip = (uintptr_t)hw_wrmsr_site};
    trap_handle(&frame, &traps, 0);
    assert_int_equal(frame.rip, (uintptr_t)hw_msr_refused);

    traps.running = &(struct program){.slots = &slots};
    frame = (struct trap_frame){.vector = 0xf0, .rip = 0x1234, .rflags = 0x202};
    trap_handle(&frame, &traps, 0);
    assert_true(frame.rip == 0x1234 && traps.interrupts == 1 && traps.running);

    frame = (struct trap_frame){.vector = 14, .rip = 0x1234, .rflags = 0x502};
    trap_handle(&frame, &traps, 0x99);
    assert_true(frame.rip == (uintptr_t)harness_abandon && frame.rsp == 0x7000 && frame.rflags == 2);
    assert_true(!traps.running && traps.fault.rip == 0x1234 && traps.fault.address == 0x99 && fatal_faults == 0);
    trap_handle(&frame, &traps, 0);
    assert_int_equal(fatal_faults, 1);
}

static bool overdue;

static bool say_overdue(bool in_program) {
    return overdue;
}

TEST(an_nmi_is_counted_and_ends_a_program_only_when_that_is_overdue) {
    struct traps traps = {.running = &(struct program){.slots = &(struct slots){0}}, .is_overdue = say_overdue};
    struct trap_frame frame = {.vector = VECTOR_NMI, .rip = 0x1234};
    trap_handle(&frame, &traps, 0);
    assert_true(frame.rip == 0x1234 && traps.nmis == 1 && traps.running);
    overdue = true;
    trap_handle(&frame, &traps, 0);
    assert_true(frame.rip == (uintptr_t)harness_abandon && traps.nmis == 2 && !traps.running);
}

TEST(the_firmware_gets_the_interrupts_that_it_missed) {
    struct apic apic = {.present = true, .base = SIM_APIC};
    sim_board_reset();
    board.apic[0x3] = 5 << 16;
    board.apic[0x32] = 0x40; /* A one-shot timer, which may run out while it is masked. */
    board.apic[0xf] = 0x10f;
    apic_mask(&apic);
    apic_dismiss(&apic, 0x68);
    apic_dismiss(&apic, APIC_TIMER_VECTOR);
    apic_dismiss(&apic, APIC_WAKE_VECTOR);
    apic_restore(&apic);
    assert_true(apic.woken);
    assert_int_equal(board.ipi_count, 2);
    assert_memory_equal(board.ipis, ((uint32_t[]){0x44040, 0x44068}), 8);
}

TEST(the_local_apic_is_masked_except_for_nmis_and_restored) {
    struct apic apic;
    sim_board_reset();
    board.leaves[0] = (struct sim_leaf){0, {1, INTEL}};
    board.leaves[1] = (struct sim_leaf){1, {0, 0, 0, 1 << 9}};
    board.msrs[0].index = 0x1b;
    board.msrs[0].value = SIM_APIC | 0x900;
    board.apic[0x3] = 5 << 16;
    board.apic[0x32] = 0x20020;
    board.apic[0x35] = 0x700;
    board.apic[0x36] = 0x400;
    struct sim_board before = board;
    apic_find(&apic);
    apic_mask(&apic);
    assert_true(board.apic[0x32] == 0x30020 && board.apic[0x35] == 0x10700 && board.apic[0x36] == 0x400);
    assert_int_equal(board.apic[0x2f], 0);         /* This APIC has no such entry. */
    assert_false(apic_start_timer(&apic, 100000)); /* The simulated timer never counts. */
    apic_restore(&apic);
    assert_memory_equal(board.apic, before.apic, sizeof board.apic);
}

/* "rwx", "r--" and so on, as the CPU would find them. */
static const char *rights(const struct paging *paging, uint64_t address) {
    const uint64_t *table = paging->root;
    for (unsigned level = paging->levels;; level--) {
        uint64_t entry = table[address >> (3 + 9 * level) & 511], target = entry & 0x000ffffffffff000;
        if (!(entry & 1))
            return "---";
        if (level == 1 || entry & 0x80) {
            assert_int_equal(target, address >> (3 + 9 * level) << (3 + 9 * level));
            return entry >> 63 ? (entry & 2 ? "rw-" : "r--") : entry & 2 ? "rwx" : "r-x";
        }
        table = (const uint64_t *)target;
    }
}

TEST(page_tables_map_only_what_is_asked_above_4_gib_too) {
    static uint8_t memory[2 * MIB];
    const uint64_t base = 0x13ffff000, middle = base + 5 * MIB;
    for (unsigned levels = 4; levels <= 5; levels++) {
        struct paging paging;
        assert_true(paging_init(&paging, (struct arena){.base = memory, .size_bytes = sizeof memory}, levels, true));
        assert_true(paging_map(&paging, base, 3000 * MIB, ACCESS_DATA));
        assert_true(paging_map(&paging, middle, PAGE_BYTES, ACCESS_CODE));
        assert_true(paging_map(&paging, middle + PAGE_BYTES, PAGE_BYTES, ACCESS_NONE));
        assert_string_equal(rights(&paging, 0), "---");
        assert_string_equal(rights(&paging, base - 1), "---");
        assert_string_equal(rights(&paging, middle - 1), "rw-");
        assert_string_equal(rights(&paging, middle), "r-x");
        assert_string_equal(rights(&paging, middle + PAGE_BYTES), "---");
        assert_string_equal(rights(&paging, middle + 2 * PAGE_BYTES), "rw-");
        assert_string_equal(rights(&paging, base + 3000 * MIB - 1), "rw-");
        assert_string_equal(rights(&paging, base + 3000 * MIB), "---");
    }
}

TEST(page_tables_are_not_used_up_by_splitting_and_joining_pages) {
    static uint8_t memory[MIB];
    struct paging paging;
    assert_true(paging_pool_bytes(200 * MIB) <= sizeof memory);
    assert_true(paging_init(&paging, (struct arena){memory, paging_pool_bytes(200 * MIB)}, 4, true));
    for (int round = 0; round < 5; round++) {
        assert_true(paging_map_small(&paging, 64 * MIB, 200 * MIB));
        assert_string_equal(rights(&paging, 264 * MIB - 1), "rw-");
        assert_true(paging_map(&paging, 64 * MIB, 200 * MIB, ACCESS_READ));
        assert_string_equal(rights(&paging, 100 * MIB), "r--");
    }
}

TEST(a_spurious_interrupt_is_moved_off_the_exceptions_and_gets_no_eoi) {
    struct apic apic = {.present = true, .base = SIM_APIC};
    struct traps traps = {.apic = &apic, .running = &(struct program){0}};
    sim_board_reset();
    board.apic[0xf] = 0x10f; /* As EDK2 leaves it. */
    board.apic[0xb] = 77;
    apic_mask(&apic);
    trap_handle(&(struct trap_frame){.vector = board.apic[0xf] & 0xff, .rflags = 0x202}, &traps, 0);
    apic_restore(&apic);
    assert_true(traps.running && traps.interrupts == 1);
    assert_true(board.apic[0xb] == 77 && board.ipi_count == 0 && board.apic[0xf] == 0x10f);
}

TEST(xcr0_gets_every_register_file_that_the_cpu_has) {
    struct cpu cpu;
    sim_board_reset();
    board.leaves[0] = (struct sim_leaf){0, {0xd, INTEL}};
    board.leaves[1] = (struct sim_leaf){1, {0x806f8, 0, 7 << 26, 0}};
    board.leaves[2] = (struct sim_leaf){7, {0, 1 << 16, 0, 1 << 24}};
    board.leaves[3] = (struct sim_leaf){0xd, {0x602e7}}; /* Sapphire Rapids. */
    assert_int_equal(cpu_register_state(&sim_cpu), 0x600e7);
    cpu_identify(&sim_cpu, &cpu); /* The simulated XCR0 is 7. */
    assert_string_equal(cpu_lacks(&cpu, CPU_AMX), "AMX");
    board.leaves[3].regs.eax = 0x202e7; /* XSETBV refuses one of AMX's bits without the other. */
    assert_int_equal(cpu_register_state(&sim_cpu), 0xe7);
    board.leaves[1].regs.ecx = 1 << 28;
    assert_int_equal(cpu_register_state(&sim_cpu), 0);
}

static struct cpu amd_core(uint32_t signature, uint32_t eax, uint32_t ebx) {
    struct cpu cpu;
    sim_board_reset();
    board.leaves[0] = (struct sim_leaf){0, {1, AMD}};
    board.leaves[1] = (struct sim_leaf){1, {signature}};
    board.leaves[2] = (struct sim_leaf){0x80000000, {0x80000028, AMD}};
    board.leaves[3] = (struct sim_leaf){0x80000026, {eax, ebx, 0x100}};
    cpu_identify(&sim_cpu, &cpu);
    return cpu;
}

TEST(amds_hybrid_flag_is_believed_only_after_zen_4) {
    struct cpu phoenix = amd_core(0xa70f41, 0x40000001, 2), z1 = amd_core(0xa70f80, 1, 2);
    assert_true(!phoenix.hybrid && !phoenix.kind);
    assert_true(z1.hybrid && !z1.kind);
    assert_string_equal(amd_core(0xb20f40, 0x60000001, 2).kind, "P-core"); /* Strix Point. */
    assert_string_equal(amd_core(0xb20f40, 0x60000001, 0x10000002).kind, "E-core");
    assert_null(amd_core(0xb40f40, 1, 2).kind);
}

/* A core of a hybrid Intel CPU, whose leaf 0xA shows three fixed counters. `own_fixed` is leaf 0x23's bitmap, or 0. */
static struct cpu hybrid_core(uint32_t signature, uint32_t type, uint32_t own_fixed, bool wide_unit_mask) {
    struct cpu cpu;
    sim_board_reset();
    board.leaves[0] = (struct sim_leaf){0, {own_fixed ? 0x23 : 0x20, INTEL}};
    board.leaves[1] = (struct sim_leaf){1, {signature}};
    board.leaves[2] = (struct sim_leaf){7, {.edx = 1 << 15}};
    board.leaves[3] = (struct sim_leaf){0xa, {0x07300605, 0, 7, 0x8603}};
    board.leaves[4] = (struct sim_leaf){0x1a, {type << 24}};
    board.leaves[5] = (struct sim_leaf){0x23, {0xb, wide_unit_mask}};
    board.leaves[6] = (struct sim_leaf){0x23, {0xff, own_fixed}, 1};
    cpu_identify(&sim_cpu, &cpu);
    return cpu;
}

static bool fits(const char *text, struct cpu cpu, struct pmu_event *event) {
    assert_true(pmu_event_parse(span_of(text), event, &(struct reason){0}));
    return pmu_event_fit(event, &cpu, &(struct reason){0});
}

TEST(only_the_p_cores_of_a_hybrid_cpu_count_slots) {
    struct pmu_event event;
    assert_true(fits("00.04", hybrid_core(0x90672, 0x40, 0, false), &event));
    assert_false(fits("00.04", hybrid_core(0x90672, 0x20, 0, false), &event));
    assert_true(fits("00.04", hybrid_core(0xb06d1, 0x40, 0x0f, true), &event));
    assert_false(fits("00.04", hybrid_core(0xb06d1, 0x20, 0x77, true), &event));
}

TEST(a_second_unit_mask_goes_to_bits_40_to_47_of_a_core_that_has_them) {
    struct pmu_event event;
    char spelt[PMU_EVENT_LIMIT_BYTES];
    assert_false(fits("d1.101", hybrid_core(0x90672, 0x40, 0, false), &event));
    assert_true(fits("d1.101", hybrid_core(0xb06d1, 0x40, 0x0f, true), &event));
    assert_int_equal(event.select, 0x100000001d1);
    assert_true(fits("r100000001d1", hybrid_core(0xb06d1, 0x40, 0x0f, true), &event));
    pmu_event_spell(&event, spelt);
    assert_string_equal(spelt, "d1.101");
}

TEST(events_suit_one_kind_of_core_by_its_name_or_its_signature) {
    struct cpu big = hybrid_core(0x90672, 0x40, 0, false), small = hybrid_core(0x90672, 0x20, 0, false);
    struct cpu unlisted = hybrid_core(0xb06d1, 0x20, 0x77, true);
    struct reason why;
    assert_true(event_table_suits("adl_glc", &big, &why) && event_table_suits("gracemont", &small, &why));
    assert_false(event_table_suits("alderlake", &small, &why) || event_table_suits("adl_grt", &big, &why));
    assert_true(event_table_suits("cpuid-6-bd-e", &unlisted, &why));
    assert_false(event_table_suits("cpuid-6-bd", &unlisted, &why) || event_table_suits("knl", &unlisted, &why));
}
