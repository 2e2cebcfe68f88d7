#include "kernel/measure/stats/calls.h"

#include "kernel/measure/base/maths.h"

/* How far a series that is too short may move the average: half of the 1% that is the least anyone asks about. */
#define NEGLIGIBLE 0.005
/* From one doubling of the series to the next. A cost in proportion to the number of calls doubles. */
#define TREND 1.25

double mean_cost(const float *costs, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += costs[i];
    return sum / (double)count;
}

/* The calls that cost more than a level. */
struct spikes {
    size_t count;
    size_t period; /* 0 unless they are evenly spaced, from the start of the series to its end. */
    double sum;
};

static struct spikes spikes_above(const float *costs, size_t count, double level) {
    struct spikes spikes = {0};
    size_t first = 0, last = 0;
    bool is_even = true;
    for (size_t i = 0; i < count; i++) {
        if (costs[i] <= level)
            continue;
        first = spikes.count == 0 ? i : first;
        is_even &= spikes.count < 2 || i - last == spikes.period;
        spikes.period = spikes.count == 0 ? 0 : i - last;
        spikes.count++;
        spikes.sum += costs[last = i];
    }
    if (!is_even || first >= spikes.period || count - last > spikes.period)
        spikes.period = 0;
    return spikes;
}

/* Goes down through the costliest calls by halves. The first kind that matters and is evenly spaced gives the period.
 * Of any other the series needs so many that one more or fewer makes no difference. */
static void allow_for_spikes(const float *costs, double jitter, struct call_pattern *pattern) {
    double mean = mean_cost(costs, pattern->count), level = 0;
    for (size_t i = 0; i < pattern->count; i++)
        level = larger(level, costs[i]);
    while ((level /= 2) > mean + jitter && pattern->period == 1) {
        struct spikes spikes = spikes_above(costs, pattern->count, level);
        if (spikes.sum < NEGLIGIBLE * mean * (double)pattern->count)
            continue;
        if (spikes.period > 0)
            pattern->period = spikes.period;
        while (spikes.period == 0 && (double)(pattern->needed * spikes.count) * mean * NEGLIGIBLE < spikes.sum)
            pattern->needed *= 2;
    }
}

/* The least of the averages of its four quarters, so that one costly call does not count. */
static double steady_cost(const float *costs, size_t count) {
    double least = UNKNOWN;
    for (size_t quarter = 0; quarter < 4; quarter++)
        least = smaller(least, mean_cost(costs + quarter * (count / 4), count / 4));
    return least;
}

/* Only a trend shows at two doublings running. Rare work that fills some quarters and not others would pass for one. */
static void find_trend(const float *costs, double base, struct call_pattern *pattern) {
    size_t eighth = pattern->count / 8;
    if (eighth < 4 || (eighth < 4 * pattern->period && 3 * pattern->period <= pattern->count))
        return;
    pattern->early = steady_cost(costs + eighth, eighth);
    pattern->late = steady_cost(costs + 4 * eighth, 4 * eighth);
    double middle = steady_cost(costs + 2 * eighth, 2 * eighth);
    pattern->has_trend = smaller(middle / pattern->early, pattern->late / middle) > TREND ||
                         larger(middle / pattern->early, pattern->late / middle) < 1 / TREND;
    pattern->early -= base;
    pattern->late -= base;
}

struct call_pattern pattern_of_calls(const float *costs, size_t count, double base, size_t least, double jitter,
                                     double tolerance) {
    struct call_pattern pattern = {count, least, 1, UNKNOWN, UNKNOWN};
    allow_for_spikes(costs, jitter, &pattern);
    find_trend(costs, base, &pattern);
    size_t whole = count / pattern.period * pattern.period;
    double mean = mean_cost(costs, whole);
    pattern.needed = (pattern.needed + pattern.period - 1) / pattern.period * pattern.period;
    /* A cost that drifts, as a table fills, shows as an average that the first calls do not have. */
    while (pattern.needed < whole && absolute(mean_cost(costs, pattern.needed) - mean) > tolerance * mean)
        pattern.needed *= 2;
    pattern.needed = pattern.has_trend ? whole : smaller_size(pattern.needed, whole);
    return pattern;
}
