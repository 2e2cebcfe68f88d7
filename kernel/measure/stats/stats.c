#include "kernel/measure/stats/stats.h"

#include "kernel/measure/base/maths.h"

#define INSERTION_SORT(type, items, count, gap)                                                                        \
    for (size_t i = (gap); i < (count); i++) {                                                                         \
        type item = (items)[i];                                                                                        \
        size_t at = i;                                                                                                 \
        for (; at >= (gap) && (items)[at - (gap)] > item; at -= (gap))                                                 \
            (items)[at] = (items)[at - (gap)];                                                                         \
        (items)[at] = item;                                                                                            \
    }

/* An in-place radix sort from the highest byte that differs: linear, and it needs no second array. */
void sort_ticks(uint64_t *ticks, size_t count) {
    if (count < 48) {
        INSERTION_SORT(uint64_t, ticks, count, 1)
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= ticks[i] ^ ticks[0];
    if (differing == 0)
        return;
    int shift = (63 - __builtin_clzll(differing)) & ~7;
    size_t next[256], end[256] = {0};
    for (size_t i = 0; i < count; i++)
        end[ticks[i] >> shift & 0xff]++;
    for (size_t digit = 0, start = 0; digit < 256; start = end[digit++]) {
        next[digit] = start;
        end[digit] += start;
    }
    for (size_t digit = 0, start = 0; digit < 256; start = end[digit++]) {
        while (next[digit] < end[digit]) {
            uint64_t item = ticks[next[digit]];
            size_t home = next[item >> shift & 0xff]++;
            if ((item >> shift & 0xff) != digit) {
                ticks[next[digit]] = ticks[home];
                ticks[home] = item;
            }
        }
        sort_ticks(ticks + start, end[digit] - start);
    }
}

#define SHELL_SORT(type, items, count)                                                                                 \
    for (size_t gap = (count) + 1; gap > 1;) {                                                                         \
        gap = (gap + 1) / 3;                                                                                           \
        INSERTION_SORT(type, items, count, gap)                                                                        \
    }

void sort_numbers(double *numbers, size_t count) {
    SHELL_SORT(double, numbers, count)
}

void sort_costs(float *costs, size_t count) {
    SHELL_SORT(float, costs, count)
}

void shuffle(size_t *order, size_t count, uint64_t *random) {
    for (size_t i = 0; i < count; i++) {
        size_t other = next_random(random) % (i + 1);
        order[i] = other < i ? order[other] : i;
        order[other] = i;
    }
}

double quantile(const double *sorted, size_t count, double fraction) {
    double position = fraction * (double)(count - 1);
    size_t below = (size_t)position;
    size_t above = smaller_size(below + 1, count - 1);
    return sorted[below] + (sorted[above] - sorted[below]) * (position - (double)below);
}

void moments_add(struct moments *moments, double x) {
    double before = x - moments->mean;
    moments->mean += before / ++moments->count;
    moments->squares += before * (x - moments->mean);
}

double moments_variance(const struct moments *moments) {
    return moments->count < 2 ? UNKNOWN : moments->squares / (moments->count - 1);
}

static uint64_t percentile(const uint64_t *sorted, size_t count, size_t percent) {
    return sorted[(count * percent + 99) / 100 - 1];
}

/* The index of the first sample above `limit`, searching from `from`. */
static size_t first_above(const uint64_t *sorted, size_t count, size_t from, uint64_t limit) {
    while (from < count && sorted[from] <= limit)
        from++;
    return from;
}

struct summary summarise(const uint64_t *sorted, size_t count) {
    struct summary summary = {.min = sorted[0],
                              .median = percentile(sorted, count, 50),
                              .p99 = percentile(sorted, count, 99),
                              .max = sorted[count - 1]};
    struct moments moments = {0};
    for (size_t i = 0, longest_run = 0, run = 0; i < count; i++) {
        moments_add(&moments, (double)sorted[i]);
        run = i > 0 && sorted[i] == sorted[i - 1] ? run + 1 : 1;
        if (run > longest_run) {
            longest_run = run;
            summary.mode = sorted[i];
        }
    }
    summary.mean = moments.mean;
    summary.deviation = square_root(moments_variance(&moments));
    return summary;
}

size_t count_disturbed(const uint64_t *sorted, size_t count, double step_ticks) {
    double median = (double)percentile(sorted, count, 50);
    return count - first_above(sorted, count, count / 2, (uint64_t)(median + larger(median / 10, 4 * step_ticks)));
}

size_t make_histogram(const uint64_t *sorted, size_t count, struct point out[HISTOGRAM_LIMIT]) {
    enum { ALWAYS_EXACT = 64 };
    uint64_t p99 = percentile(sorted, count, 99), max = sorted[count - 1];
    size_t rows = 0;
    for (size_t i = 0; i < count; rows++) {
        uint64_t last = sorted[i];
        bool exact = rows < ALWAYS_EXACT || (last <= p99 && rows < HISTOGRAM_EXACT_LIMIT);
        if (!exact && last < max) {
            last |= ((uint64_t)1 << (58 - __builtin_clzll(last))) - 1;
            last = last < max ? last : max - 1;
        }
        size_t end = first_above(sorted, count, i, last);
        out[rows] = (struct point){(double)sorted[i], (double)(end - i)};
        i = end;
    }
    return rows;
}

double find_step(const uint64_t *sorted, size_t count) {
    enum { CLUSTERS = 64, WIDEST_CLUSTER = 4 };
    double centres[CLUSTERS], spacings[CLUSTERS];
    size_t clusters = 0;
    count -= count / 10; /* Outliers are too sparse to show their spacing. */
    for (size_t i = 0; i < count && clusters < CLUSTERS;) {
        struct moments cluster = {0};
        uint64_t first = sorted[i];
        do
            moments_add(&cluster, (double)sorted[i++]);
        while (i < count && sorted[i] - sorted[i - 1] <= 1);
        if (sorted[i - 1] - first >= WIDEST_CLUSTER)
            return 1;
        centres[clusters++] = cluster.mean;
    }
    if (clusters < 2)
        return sorted[count - 1] > sorted[0] ? 1 : UNKNOWN;
    for (size_t i = 1; i < clusters; i++)
        spacings[i - 1] = centres[i] - centres[i - 1];
    sort_numbers(spacings, clusters - 1);
    double typical = spacings[(clusters - 2) / 2];
    struct moments step = {0};
    for (size_t i = 0; i + 1 < clusters; i++)
        if (absolute(spacings[i] - typical) < typical / 4)
            moments_add(&step, spacings[i]);
    return step.mean;
}

struct floor find_floor(const uint64_t *ticks, size_t count, double window) {
    uint64_t min = UINT64_MAX, sum = 0, inside = 0;
    for (size_t i = 0; i < count; i++)
        min = ticks[i] < min ? ticks[i] : min;
    for (size_t i = 0; i < count; i++) {
        if ((double)(ticks[i] - min) <= window) {
            sum += ticks[i] - min;
            inside++;
        }
    }
    return (struct floor){(double)min + (double)sum / (double)inside, (double)inside / (double)count};
}

double middle_mean(double *numbers, size_t count) {
    struct moments middle = {0};
    size_t outer = (count + 1) / 4;
    sort_numbers(numbers, count);
    for (size_t i = outer; i < count - outer; i++)
        moments_add(&middle, numbers[i]);
    return count > 0 ? middle.mean : UNKNOWN;
}

double middle_ticks(uint64_t *ticks, size_t count) {
    size_t outer = (count + 1) / 4;
    sort_ticks(ticks, count);
    return count > 0 ? find_floor(ticks + outer, count - 2 * outer, 0x1p64).ticks : UNKNOWN;
}
