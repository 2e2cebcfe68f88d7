/* The estimator alone, on visits drawn from distributions whose median is known. */
#include <math.h>

#include "kernel/measure/stats/estimate.h"
#include "tests/unit/unit.h"

static const struct core_state quiet = {1, 3, {1, 4, 4, 2}, true, true};
static const struct idle idle = {.widths = {1, 4, 4, 2}};

/* Each has a median of 100, and is far wider than what the estimator adds for shared errors. */
static double draw(int shape, uint64_t *seed) {
    double u = random_share(seed);
    return shape == 0 ? 50 + 100 * u : shape == 1 ? 50 - 50 * log2(1 - u) : 100 + 20 * tan(M_PI * (u - 0.5));
}

TEST(the_interval_holds_the_median_99_times_in_100_whatever_the_distribution) {
    enum { TRIALS = 6000 };
    struct visit kept[48];
    uint64_t seed = 7;
    size_t misses = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        size_t count = READINGS_LEAST + trial / 3 % 40;
        for (size_t i = 0; i < count; i++)
            kept[i] = (struct visit){quiet, draw((int)(trial % 3), &seed), .bias = NAN, .harm = NAN};
        struct interval cycles = estimate_of(&(struct visits){kept, count, count, 1}, &idle).cycles;
        assert_true(cycles.low <= cycles.value && cycles.value <= cycles.high);
        misses += cycles.low > 100 || cycles.high < 100;
    }
    assert_in_range(misses, TRIALS / 1000, TRIALS / 100); /* Nor is it wider than it need be. */
}

TEST(a_figure_is_the_mean_over_the_layouts_however_unevenly_they_were_quiet) {
    const double by_layout[] = {6300, 8400, 6300, 6300};
    struct visit kept[96];
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        kept[i] = (struct visit){quiet, by_layout[i % 4], .bias = NAN, .harm = NAN, .layout = i % 4};
        if (i % 8 == 1)
            kept[i].figure *= 1.5, kept[i].core.is_steady = false;
    }
    struct estimate estimate = estimate_of(&(struct visits){kept, COUNT_OF(kept), COUNT_OF(kept), 4}, &idle);
    assert_int_equal(estimate.doubt, DOUBT_NONE);
    assert_near(estimate.cycles.value, 6825, 1e-6);
    assert_true(layout_matters(&estimate));
    assert_near(estimate.most_cycles, 8400, 0);
}
