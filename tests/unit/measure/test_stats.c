/* Statistics, the text histogram and the search for a period. */
#include <math.h>

#include "kernel/measure/report/render_text.h"
#include "kernel/measure/stats/period.h"
#include "kernel/measure/stats/stats.h"
#include "tests/unit/unit.h"

static uint64_t samples[1000000];
static struct point histogram[HISTOGRAM_LIMIT];
static struct capture drawn;

static int by_value(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

TEST(a_million_overhead_samples_give_their_known_summary) {
    const struct point expected[] = {{234, 28}, {243, 875703}, {252, 124194}, {261, 37}, {270, 2}};
    size_t count = 0;
    for (size_t i = COUNT_OF(expected); i-- > 0;)
        for (size_t n = 0; n < (size_t)expected[i].y; n++)
            samples[count++] = (uint64_t)expected[i].x;
    sort_ticks(samples, count);
    struct summary summary = summarise(samples, count);
    assert_true(summary.min == 234 && summary.median == 243 && summary.mode == 243);
    assert_true(summary.p99 == 252 && summary.max == 270);
    assert_near(summary.mean, 244.1183, 0.0001);
    assert_near(summary.deviation, 2.9711, 0.001);
    assert_near(find_step(samples, count), 9, 0);
    assert_int_equal(make_histogram(samples, count, histogram), COUNT_OF(expected));
    assert_memory_equal(histogram, expected, sizeof expected);
    assert_int_equal(count_disturbed(samples, count, 9), 0);
}

TEST(sorting_and_histograms_hold_for_any_samples) {
    static uint64_t reference[20000];
    uint64_t seed = 3;
    for (int trial = 0; trial < 200; trial++) {
        size_t count = 1 + next_random(&seed) % (trial % 2 ? 60 : COUNT_OF(reference));
        unsigned bits = 1 + next_random(&seed) % 50;
        for (size_t i = 0; i < count; i++)
            reference[i] = samples[i] = (uint64_t)exp2(random_share(&seed) * bits) - 1;
        sort_ticks(samples, count);
        qsort(reference, count, sizeof *reference, by_value);
        assert_memory_equal(samples, reference, count * sizeof *samples);

        size_t rows = make_histogram(samples, count, histogram), total = 0;
        for (size_t i = 0; i < rows; total += (size_t)histogram[i++].y)
            assert_near(histogram[i].x, (double)samples[total], 0); /* Each row is named by its smallest sample. */
        assert_int_equal(total, count);
        assert_near(histogram[rows - 1].x, (double)samples[count - 1], 0);
        struct summary s = summarise(samples, count);
        assert_true(s.min <= s.median && s.median <= s.p99 && s.p99 <= s.max);
    }
}

TEST(the_step_is_found_whether_whole_fractional_or_one) {
    const double steps[] = {1, 2, 8, 24.454, 38};
    uint64_t seed = 4;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        for (size_t n = 0; n < 1024; n++) {
            double start = 1e6 * random_share(&seed), length = n % 100 ? 60 + 200 * random_share(&seed) : 5e4;
            samples[n] = (uint64_t)(floor((start + length) / steps[i]) * steps[i]) -
                         (uint64_t)(floor(start / steps[i]) * steps[i]);
        }
        sort_ticks(samples, 1024);
        assert_near(find_step(samples, 1024), steps[i], 0.1);
    }
    assert_false(known(find_step((uint64_t[]){5, 5, 5}, 3)));
}

TEST(one_sample_has_no_deviation_rather_than_zero) {
    assert_false(known(summarise((uint64_t[]){7}, 1).deviation));
}

TEST(logarithms_agree_with_the_c_library) {
    uint64_t seed = 5;
    for (int trial = 0; trial < 1000; trial++) {
        double x = 80 * random_share(&seed) - 40;
        assert_near(power_of_two(x) / exp2(x), 1, 1e-14);
        assert_near(log_two(exp2(x)), x, 1e-13);
    }
}

TEST(the_text_histogram_keeps_two_peaks_and_a_lone_outlier_apart_in_80_columns) {
    uint64_t seed = 6;
    size_t count = 200000;
    for (size_t i = 0; i < count; i++)
        samples[i] = (i % 50 ? 188 : 420) + next_random(&seed) % 30;
    samples[1] = 9000000;
    sort_ticks(samples, count);
    struct sink sink = capture_sink(&drawn);
    render_histogram(&sink, histogram, make_histogram(samples, count, histogram));
    assert_contains(drawn.text, "9000000         1    0.00% |#");
    unsigned long total = 0;
    for (char *line = strtok(drawn.text, "\n"); line; line = strtok(NULL, "\n")) {
        assert_true(strlen(line) <= TEXT_COLUMNS);
        unsigned long low = strtoul(line, &line, 10), high = *line == '-' ? strtoul(line + 1, &line, 10) : low;
        assert_true(high < 300 || (low > 300 && high < 500) || low == 9000000);
        total += strtoul(line, NULL, 10);
    }
    assert_int_equal(total, count);
}

static double period_among(double period_ticks, size_t strays, double jitter_ticks, uint64_t seed) {
    const double span = 1e9;
    size_t count = 0;
    for (size_t i = 0; period_ticks > 0 && (double)i * period_ticks < span; i++)
        if (random_share(&seed) > 0.03)
            samples[count++] = (uint64_t)((double)i * period_ticks + jitter_ticks * random_share(&seed));
    for (size_t i = 0; i < strays; i++)
        samples[count++] = (uint64_t)(span * random_share(&seed));
    sort_ticks(samples, count);
    return take_period(samples, &count, span);
}

TEST(a_tick_is_found_among_stray_gaps_and_none_is_invented) {
    for (uint64_t seed = 1; seed <= 5; seed++) {
        assert_near(period_among(4e6, 0, 0, seed), 4e6, 1);
        assert_near(period_among(4e6, 1000, 8000, seed), 4e6, 4000);
        assert_near(period_among(1e6, 2000, 2000, seed), 1e6, 1000);
        assert_near(period_among(1e7, 30, 20000, seed), 1e7, 10000);
        for (size_t strays = 1; strays < 30000; strays *= 3)
            assert_false(known(period_among(0, strays, 0, seed)));
    }
}

TEST(a_guests_tick_is_found_behind_the_hosts_even_where_it_swallows_every_fourth) {
    for (int swallows = 0; swallows < 2; swallows++) {
        size_t count = 0;
        for (uint64_t beat = 0; beat < 1000; beat++) {
            if (beat % 4 == 0)
                samples[count++] = beat * 1000000;
            if (beat % 4 != 0 || !swallows)
                samples[count++] = beat * 1000000 + 30000;
        }
        assert_near(take_period(samples, &count, 1e9), 1e6, 100);
        assert_near(take_period(samples, &count, 1e9), 4e6, 400);
        assert_false(known(take_period(samples, &count, 1e9)));
    }
}
