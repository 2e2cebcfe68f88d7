/* The counters under Linux. Software events go through the real kernel; what needs a PMU is checked as plain data. */
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/unit.h"
#include "tools/os/linux/perf.h"

TEST(the_kernel_counts_a_page_fault_for_each_new_page) {
    enum { PAGES = 100 };
    const struct pmu *pmu = os_pmu();
    struct gauge gauge;
    struct snapshot before, after;
    struct reason why;
    if (pmu->start(&(struct pmu_event){PMU_PAGE_FAULTS}, RINGS_USER, &gauge, &why) != PMU_STARTED) {
        assert_contains(why.text, "perf_event_open");
        skip();
    }
    volatile uint8_t *pages = mmap(NULL, PAGES * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(gauge.kind, GAUGE_OUTSIDE);
    assert_true(pmu->look(0, &before));
    for (size_t i = 0; i < PAGES; i++)
        pages[i * PAGE_BYTES] = 1;
    assert_true(pmu->look(0, &after));
    assert_in_range(after.count - before.count, PAGES, PAGES + 30); /* The sanitizer's shadow has pages too. */
    pmu->stop_all();
    munmap((void *)pages, PAGES * PAGE_BYTES);
}

TEST(events_and_rings_become_perf_attributes) {
    struct perf_event_attr attributes;
    struct pmu_event event;
    assert_true(pmu_event_parse(span_of("1C7.A3.CMSK=4.INV.EDG"), &event, &(struct reason){0}));
    assert_true(perf_describe(&event, RINGS_USER, 0, &attributes));
    assert_int_equal(attributes.type, PERF_TYPE_RAW);
    assert_int_equal(attributes.config, 0x10484a3c7);
    assert_true(attributes.pinned && attributes.exclude_kernel && !attributes.exclude_user);
    assert_true(perf_describe(&(struct pmu_event){PMU_BRANCHES}, RINGS_KERNEL, 0, &attributes));
    assert_true(attributes.config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS && attributes.exclude_user &&
                !attributes.exclude_kernel);
    assert_true(perf_describe(&(struct pmu_event){PMU_CONTEXT_SWITCHES}, RINGS_USER, 0, &attributes));
    assert_false(attributes.exclude_kernel);
    assert_false(perf_describe(&(struct pmu_event){PMU_APERF}, RINGS_USER, 0, &attributes));
}

TEST(the_mapped_page_shows_whether_the_event_has_been_off_its_counter) {
    struct perf_event_mmap_page page = {.lock = 6, .index = (1U << 30) + 2, .time_enabled = 900, .time_running = 700};
    struct snapshot snapshot;
    assert_true(perf_look(&page, &snapshot));
    assert_int_equal(snapshot.missed_ns, 200);
    page.index = 0;
    assert_false(perf_look(&page, &snapshot));
}

static struct perf_event_attr described(const char *text, uint32_t hybrid_type) {
    struct perf_event_attr attributes;
    struct pmu_event event;
    assert_true(pmu_event_parse(span_of(text), &event, &(struct reason){0}));
    assert_true(perf_describe(&event, RINGS_USER, hybrid_type, &attributes));
    return attributes;
}

TEST(perfs_own_names_and_second_registers_become_perf_attributes) {
    assert_int_equal(described("cache-misses", 0).config, PERF_COUNT_HW_CACHE_MISSES);
    assert_int_equal(described("branch-instructions", 0).config, PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
    assert_int_equal(described("LLC-store-misses", 0).type, PERF_TYPE_HW_CACHE);
    assert_int_equal(described("LLC-store-misses", 0).config, PERF_COUNT_HW_CACHE_LL |
                                                                  PERF_COUNT_HW_CACHE_OP_WRITE << 8 |
                                                                  PERF_COUNT_HW_CACHE_RESULT_MISS << 16);
    assert_int_equal(described("iTLB-loads", 0).config, PERF_COUNT_HW_CACHE_ITLB);
    assert_int_equal(described("b7.01.msr_rsp0=0x3fbfc00001", 0).config1, 0x3fbfc00001);
    assert_true(described("cd.01.msr_3f6h=4", 0).precise_ip && !described("c6.01.msr_pf=11", 0).precise_ip);
}

TEST(on_a_hybrid_cpu_each_event_names_the_pmu_of_the_core_that_it_runs_on) {
    static const char *const files[][3] = {{"cpu_core", "cpus", "0-15\n"},
                                           {"cpu_core", "type", "4\n"},
                                           {"cpu_atom", "cpus", "16-19,21,22-23\n"},
                                           {"cpu_atom", "type", "8\n"}};
    char devices[] = "/tmp/baretick-XXXXXX", paths[COUNT_OF(files)][2][64];
    assert_non_null(mkdtemp(devices));
    assert_int_equal(perf_hybrid_type(devices, 0), 0);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        text_format(paths[i][0], sizeof paths[i][0], "%s/%s", devices, files[i][0]);
        text_format(paths[i][1], sizeof paths[i][1], "%s/%s", paths[i][0], files[i][1]);
        mkdir(paths[i][0], 0700);
        FILE *file = fopen(paths[i][1], "w");
        assert_true(file && fputs(files[i][2], file) >= 0 && fclose(file) == 0);
    }
    for (size_t cpu = 0; cpu < 25; cpu++)
        assert_int_equal(perf_hybrid_type(devices, cpu), cpu < 16 ? 4 : cpu == 20 || cpu == 24 ? 0 : 8);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        unlink(paths[i][1]);
        rmdir(paths[i][0]);
    }
    rmdir(devices);
    assert_int_equal(described("instructions", 8).config, 0x800000001);
    assert_int_equal(described("instructions", 8).type, PERF_TYPE_HARDWARE);
    assert_int_equal(described("L1-icache-loads", 8).config, 0x800000001);
    assert_true(described("c4.00", 8).type == 8 && described("c4.00", 8).config == 0xc4);
    assert_int_equal(described("page-faults", 8).config, PERF_COUNT_SW_PAGE_FAULTS);
}
