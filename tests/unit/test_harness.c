/* The generated code, run on the real CPU. */
#include <sys/mman.h>

#include "kernel/measure/harness.h"
#include "tests/unit/unit.h"

extern const struct code test_set_state, test_save_state, test_count, test_late_init, test_wreck;

static struct harness harness;
static struct cpu cpu;

static void protect(void *ctx, void *start, size_t size_bytes, enum access access) {
    int rights = access == ACCESS_NONE ? PROT_NONE : PROT_READ | (access == ACCESS_CODE ? PROT_EXEC : PROT_WRITE);
    assert_int_equal(mprotect(start, size_bytes, rights), 0);
}

static bool execute(void *ctx, const struct program *program, struct fault *fault) {
    harness_call(program->entry, program->slots);
    return true;
}

/* Returns the words at R14. */
static const uint64_t *run_once(struct snippet snippet, const struct timer *timer, struct shape shape) {
    static struct arena arena = {.size_bytes = 8 * MIB};
    static const struct platform platform = {.arena = &arena, .protect = protect, .execute = execute};
    struct reason why;
    struct program program;
    uint64_t ticks;
    if (!arena.base) {
        arena.base = mmap(NULL, arena.size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        cpu_identify(&this_cpu, &cpu);
        assert_true(harness_init(&harness, &platform, cpu.features, &why));
    }
    harness_clear_areas(&harness);
    harness_open(&harness);
    assert_true(harness_build(&harness, &snippet, timer, shape, &program));
    assert_int_equal((uintptr_t)program.body % 64, 0);
    harness_seal(&harness);
    if (!cpu_lacks(&cpu, timer->needs))
        assert_true(harness_sample(&harness, &program, &ticks, &why));
    return cpu_lacks(&cpu, timer->needs) ? NULL : (const uint64_t *)(harness.area[AREA_R14] + AREA_BYTES / 2);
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
