/* How long a function's series has to be, from surveys whose true average is known. */
#include "kernel/measure/base/maths.h"
#include "kernel/measure/stats/calls.h"
#include "tests/unit/unit.h"

enum { COUNT = 65536, LEAST = 256, BASE = 100, JITTER = 125 };
static float costs[COUNT];

static struct call_pattern survey(size_t count, uint64_t *seed) {
    for (size_t i = 0; i < count; i++)
        costs[i] += BASE + (next_random(seed) % 2 ? 15.0F : -15.0F); /* The TSC's step. */
    return pattern_of_calls(costs, count, BASE, LEAST, JITTER, 0.05);
}

TEST(a_steady_function_needs_no_more_calls_than_any) {
    for (size_t i = 0; i < COUNT; i++)
        costs[i] = 30;
    struct call_pattern pattern = survey(COUNT, &(uint64_t){1});
    assert_int_equal(pattern.needed, LEAST);
    assert_int_equal(pattern.period, 1);
    assert_false(pattern.has_trend);
}

TEST(rare_work_of_any_period_and_phase_is_counted_a_whole_number_of_times) {
    uint64_t seed = 3;
    for (int trial = 0; trial < 60; trial++) {
        size_t period = 8 + next_random(&seed) % (trial % 2 ? 200 : 20000), phase = next_random(&seed) % period;
        float each = (float)(100 + next_random(&seed) % 400);
        for (size_t i = 0; i < COUNT; i++)
            costs[i] = i % period == phase ? each * (float)period : 0;
        struct call_pattern pattern = survey(COUNT, &seed);
        assert_int_equal(pattern.period, period);
        assert_false(pattern.has_trend);
        assert_near(mean_cost(costs, pattern.needed) - BASE, each, 0.03 * each);
    }
}

TEST(rare_work_that_follows_no_rule_and_a_cost_that_drifts_get_a_series_that_has_their_average) {
    uint64_t seed = 4;
    for (int kind = 0; kind < 2; kind++) {
        for (size_t i = 0; i < COUNT; i++)
            costs[i] = kind ? (float)(i % 5000) : next_random(&seed) % 500 == 0 ? 100000 : 10;
        struct call_pattern pattern = survey(COUNT, &seed);
        assert_near(mean_cost(costs, pattern.needed) / mean_cost(costs, COUNT), 1, 0.05);
        assert_false(pattern.has_trend);
    }
}

TEST(a_vector_that_grows_by_a_constant_has_no_steady_cost_and_one_that_doubles_has) {
    for (int doubles = 0; doubles < 2; doubles++) {
        for (size_t i = 0, size = 17; i < COUNT; i++, size++)
            costs[i] = (doubles ? (size & (size - 1)) == 0 : size % 64 == 0) ? 4 * (float)size : 2;
        struct call_pattern pattern = survey(COUNT, &(uint64_t){5});
        assert_int_equal(pattern.has_trend, !doubles);
        assert_true(pattern.needed >= COUNT / 2);
    }
}
