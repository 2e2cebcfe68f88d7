/* The generated code, run on the real CPU. */
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "kernel/measure/harness/harness.h"
#include "tests/unit/unit.h"

extern const struct code test_set_state, test_save_state, test_count, test_late_init, test_wreck;

static struct harness harness;
static struct perf_event_mmap_page page;
static struct cpu cpu;

static void protect(void *ctx, void *start, size_t size_bytes, enum access access) {
    int rights = access == ACCESS_NONE ? PROT_NONE : PROT_READ | (access == ACCESS_CODE ? PROT_EXEC : PROT_WRITE);
    assert_int_equal(mprotect(start, size_bytes, rights), 0);
}

static uint64_t counter_reads;

/* A program may not run RDPMC or RDMSR, and few CPUs have RDPRU. So each is a fault, and this stands in for it: the
 * high half of a reading is ECX, and the low half counts the reads. */
static void emulate_read(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const uint8_t *code = (const uint8_t *)registers[REG_RIP];
    bool is_rdpru = memcmp(code, "\x0f\x01\xfd", 3) == 0;
    if (!is_rdpru && !(code[0] == 0x0f && (code[1] == 0x32 || code[1] == 0x33)))
        abort();
    registers[REG_RAX] = (greg_t)++counter_reads;
    registers[REG_RDX] = (uint32_t)registers[REG_RCX] + (code[1] == 0x32 ? 0x1000 : 0);
    registers[REG_RIP] += is_rdpru ? 3 : 2;
    if (is_rdpru)
        registers[REG_EFL] = (registers[REG_EFL] & ~0x8d5) | 1;
}

static bool execute(void *ctx, const struct program *program, struct fault *fault) {
    struct sigaction emulation = {.sa_sigaction = emulate_read, .sa_flags = SA_SIGINFO}, segv, ill;
    sigaction(SIGSEGV, &emulation, &segv);
    sigaction(SIGILL, &emulation, &ill);
    counter_reads = 0;
    for (size_t i = 0; i < GAUGE_LIMIT; i++)
        program->slots->gauges[i] = (struct gauge_slots){.selector = 0x100 + i}; /* No CPU has such a counter. */
    if (program->timer->gauges && program->timer->gauges->kind == GAUGE_PAGE)
        program->slots->gauges->selector = (uintptr_t)&page;
    harness_call(program->entry, program->slots);
    sigaction(SIGSEGV, &segv, NULL);
    sigaction(SIGILL, &ill, NULL);
    return true;
}

/* Returns the words at R14. */
static const uint64_t *run_once(struct snippet snippet, const struct timer *timer, struct shape shape) {
    static struct arena arena = {.size_bytes = 8 * MIB};
    static const struct platform platform = {.arena = &arena, .protect = protect, .execute = execute};
    struct reason why;
    struct program program;
    if (!arena.base) {
        arena.base = mmap(NULL, arena.size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        cpu_identify(&this_cpu, &cpu);
        assert_true(harness_init(&harness, &platform, cpu.features, &why));
    }
    harness_clear_areas(&harness);
    harness_open(&harness);
    assert_true(harness_build(&harness, &snippet, timer, shape, &program));
    assert_int_equal((uintptr_t)program.body % 64, shape.offset);
    harness_seal(&harness);
    bool runs = !cpu_lacks(&cpu, timer->needs & ~(uint32_t)CPU_RDPRU);
    if (runs)
        assert_true(harness_run(&harness, &program, &why));
    return !runs ? NULL : (const uint64_t *)(harness.area[AREA_R14] + AREA_BYTES / 2);
}

TEST(registers_and_flags_survive_every_timer_and_the_loop) {
    for (const struct timer *timer = timers; timer < timers + TIMER_COUNT; timer++) {
        const uint64_t *saved =
            run_once((struct snippet){.init = test_set_state, .body = test_save_state}, timer, (struct shape){2, 3});
        for (uint64_t i = 0; saved && i < 4; i++)
            assert_int_equal(saved[i], 0x1111111111111111 * (i + 1));
        assert_int_equal(saved ? saved[4] & 0x8d5 : 0x8d5, 0x8d5);
    }
}

TEST(pointers_are_in_separate_areas_and_the_rest_is_zero_even_after_a_wreck) {
    run_once((struct snippet){.body = test_wreck}, &timers[1], (struct shape){1, 0});
    volatile double third = 1.0;
    third /= 3;
    assert_near(third * 3, 1, 0); /* Rounding is to nearest again. */
    const uint64_t *saved = run_once((struct snippet){.body = test_save_state}, &timers[1], (struct shape){1, 0});
    assert_int_equal(saved[0] | saved[1] | saved[2] | saved[3] | saved[9], 0);
    for (size_t area = AREA_RDI; area < AREA_COUNT; area++)
        assert_int_equal(saved[4 + area], (uintptr_t)harness.area[area] + AREA_BYTES / 2);
}

TEST(the_snippet_runs_unroll_times_loops_and_late_init_once) {
    const uint64_t *counts =
        run_once((struct snippet){.late_init = test_late_init, .body = test_count}, &timers[1], (struct shape){5, 7});
    assert_int_equal(counts[0], 35);
    assert_int_equal(counts[1], 5 * (7 + 6 + 5 + 4 + 3 + 2 + 1)); /* R15 counts down. */
    assert_int_equal(counts[2], 1);
}

TEST(the_hash_covers_the_timer_and_the_snippet_but_not_init) {
    struct snippet snippet = {.body = test_count};
    uint64_t hash = harness_hash(&snippet, &timers[1]);
    for (size_t i = 0; i < TIMER_COUNT; i++)
        assert_int_equal(harness_hash(&snippet, &timers[i]) == hash, i == 1);
    assert_int_equal(harness_hash(&(struct snippet){.init = test_wreck, .body = test_count}, &timers[1]), hash);
    assert_int_not_equal(harness_hash(&(struct snippet){.body = test_wreck}, &timers[1]), hash);
}

TEST(counters_are_read_on_both_sides_and_leave_the_registers_alone) {
    const struct gauge gauges[] = {{GAUGE_RDPMC}, {GAUGE_OUTSIDE}, {GAUGE_RDMSR}};
    struct timer timer = timers[1];
    timer.gauges = gauges;
    timer.gauge_count = COUNT_OF(gauges);
    const uint64_t *saved =
        run_once((struct snippet){.init = test_set_state, .body = test_save_state}, &timer, (struct shape){1});
    for (uint64_t i = 0; i < 4; i++)
        assert_int_equal(saved[i], 0x1111111111111111 * (i + 1));
    assert_int_equal(saved[4] & 0x8d5, 0x8d5);
    const struct gauge_slots *slots = harness.slots->gauges;
    assert_int_equal(slots[0].start, 0x10000000001);
    assert_int_equal(slots[2].start, 0x110200000002);
    assert_int_equal(slots[0].stop, 0x10000000003);
    assert_int_equal(slots[2].stop, 0x110200000004);
    assert_int_equal(slots[1].start | slots[1].stop, 0);
}

TEST(a_reading_by_linuxs_page_adds_the_offset_and_leaves_the_registers_and_flags_alone) {
    page = (struct perf_event_mmap_page){.lock = 4, .index = 0x101, .offset = -0x10000000000};
    for (const char *const *name = (const char *[]){"lfence", "rdpmc", NULL}; *name; name++) {
        struct timer timer = *timer_named(span_of(*name));
        timer_take_gauges(&timer, &(struct gauge){GAUGE_PAGE}, 1);
        const uint64_t *saved =
            run_once((struct snippet){.init = test_set_state, .body = test_save_state}, &timer, (struct shape){1});
        for (uint64_t i = 0; i < 4; i++)
            assert_int_equal(saved[i], 0x1111111111111111 * (i + 1));
        assert_int_equal(saved[4] & 0x8d5, 0x8d5);
        assert_int_equal(harness.slots->gauges[0].start, 1);
        assert_int_equal(harness.slots->gauges[0].stop, 2);
    }
}

TEST(a_timer_that_reads_cycles_never_yields_ticks) {
    for (const char *const *name = (const char *[]){"rdpmc", "rdpmc-cpuid", NULL}; *name; name++) {
        const struct timer *timer = timer_named(span_of(*name));
        struct reason why;
        uint64_t ticks;
        run_once((struct snippet){.body = test_count}, timer, (struct shape){1});
        assert_int_equal(harness.slots->gauges[0].start, 0x10000000001);
        assert_int_equal(harness.slots->gauges[0].stop, 0x10000000002);
        assert_false(harness_sample(&harness, &(struct program){.timer = timer}, &ticks, &why));
        assert_contains(why.text, "reads core cycles");
    }
}

TEST(an_offset_a_plain_loop_and_a_drain_keep_the_count_of_copies) {
    const uint64_t *counts = run_once((struct snippet){.late_init = test_late_init, .body = test_count}, &timers[1],
                                      (struct shape){5, 7, .offset = 13, .plain_loop = true, .drains = true});
    assert_int_equal(counts[0], 35);
    assert_int_equal(counts[2], 1);
}

TEST(the_hashes_of_released_timers_stay_as_they_were) {
    static const uint64_t released[TICK_TIMER_COUNT] = {0x8cee9769c6516529, 0x476f85c57350ba05, 0x88f102c4fc84f0eb,
                                                        0x61523a660867091d, 0x7b22ae258c30d4ad, 0xb9f695c211f8fc2f,
                                                        0x6591161a8a5fb724, 0x45f613eb2779ec09};
    for (size_t i = 0; i < TICK_TIMER_COUNT; i++)
        assert_int_equal(harness_hash(&(struct snippet){0}, &timers[i]), released[i]);
}

TEST(borrowed_pages_are_data_again_once_they_are_reclaimed) {
    run_once((struct snippet){.body = test_count}, &timers[1], (struct shape){1});
    const struct platform *platform = harness.platform;
    uint8_t *pages = arena_take(platform->arena, PAGE_BYTES, PAGE_BYTES);
    harness_widen(&harness, pages, PAGE_BYTES);
    harness_seal(&harness);
    harness_reclaim(&harness);
    memset(pages, 1, PAGE_BYTES); /* A page that is still protected ends the test here. */
    assert_int_equal(run_once((struct snippet){.body = test_count}, &timers[1], (struct shape){5000})[0], 5000);
}

TEST(privileged_instructions_are_told_from_their_neighbours) {
    static const char *const cases[][2] = {{"\x0f\x20\xd8", "control register"},
                                           {"\x44\x0f\x22\xc0", "control register"},
                                           {"\x66\xed", "port I/O"},
                                           {"\x0f\x01\x38", "INVLPG"},
                                           {"\x0f\x01\xf8", "SWAPGS"},
                                           {"\x0f\x01\x10", "LGDT"},
                                           {"\x0f\x01\xf9", NULL}, /* RDTSCP */
                                           {"\x0f\x01\xd0", NULL}, /* XGETBV */
                                           {"\x0f\x28\x07", NULL}, /* MOVAPS, whose #GP is for alignment. */
                                           {"\x0f", NULL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *name = fault_privileged((struct code){(const uint8_t *)cases[i][0], strlen(cases[i][0])});
        if (cases[i][1])
            assert_contains(name, cases[i][1]);
        else
            assert_null(name);
    }
}
