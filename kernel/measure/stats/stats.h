/* Statistics of samples. Pure functions; all run in time linear in the number of samples. */
#pragma once

#include "kernel/measure/record/value.h"

enum { HISTOGRAM_EXACT_LIMIT = 1024, HISTOGRAM_LIMIT = HISTOGRAM_EXACT_LIMIT + 64 * 32 + 1 };

/* The median and p99 are samples that occurred (nearest rank), and the deviation is that of the sample (n - 1). */
struct summary {
    uint64_t min, median, mode, p99, max;
    double mean, deviation;
};

void sort_ticks(uint64_t *ticks, size_t count);
/* The rest take sorted samples, at least one. */
struct summary summarise(const uint64_t *sorted, size_t count);
/* How many lie more than 10% and more than four TSC steps above the median. */
size_t count_disturbed(const uint64_t *sorted, size_t count, double step_ticks);
/* Fills `out` with [ticks, count] and returns how many. Exact for up to 64 distinct values, and beyond that up to the
 * p99, within HISTOGRAM_EXACT_LIMIT; the rest falls in buckets a 32nd of an octave wide, each named by its smallest
 * sample. The maximum always stands alone. */
size_t make_histogram(const uint64_t *sorted, size_t count, struct point out[HISTOGRAM_LIMIT]);
/* The amount by which the TSC advances, from intervals of many lengths. A TSC that moves every 10 ns at 2.45 GHz reads
 * 24 or 25 more each time, so this is the spacing of clusters, not a common divisor. UNKNOWN if all are alike. */
double find_step(const uint64_t *sorted, size_t count);

/* The mean of the samples within `window` of the smallest, in any order, and the share that they make up. */
struct floor {
    double ticks;
    double share;
};
struct floor find_floor(const uint64_t *ticks, size_t count, double window);

/* For a few thousand numbers at the most. */
void sort_numbers(double *numbers, size_t count);
void sort_costs(float *costs, size_t count);
/* The numbers below `count`, in random order. */
void shuffle(size_t *order, size_t count, uint64_t *random);
/* Interpolates. `fraction` is from 0 to 1. */
double quantile(const double *sorted, size_t count, double fraction);

/* Mean and variance, one number at a time (Welford). */
struct moments {
    double count, mean, squares;
};
void moments_add(struct moments *moments, double x);
/* UNKNOWN for fewer than two numbers. */
double moments_variance(const struct moments *moments);
/* The mean of the middle half: as deaf to outliers as the median, and finer than the TSC's step. Sorts the numbers. */
double middle_mean(double *numbers, size_t count);
double middle_ticks(uint64_t *ticks, size_t count);
