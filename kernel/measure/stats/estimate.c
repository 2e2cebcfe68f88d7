#include "kernel/measure/stats/estimate.h"

#include "kernel/measure/base/maths.h"
#include "kernel/measure/stats/stats.h"

/* The chance that the true median lies beyond a bound, on each side. */
#define TAIL 0.005
#define RATIO_TAIL 0.001

/* Which visits a figure rests on, from the best downwards. */
enum basis { QUIET_VISITS, UNHARMED_VISITS, VISITS_WITH_CYCLES, ALL_VISITS };

struct readings {
    double values[READINGS_LIMIT];
    size_t count;
};

static bool belongs(const struct visit *visit, enum basis basis, const struct idle *idle) {
    return is_quiet(idle, &visit->core) || basis == ALL_VISITS ||
           (visit->core.has_cycles && basis == VISITS_WITH_CYCLES) ||
           (visit->core.has_cycles && basis == UNHARMED_VISITS && visit->harm <= TRUSTED_ERROR / 2 * visit->figure);
}

bool visit_is_usable(const struct visit *visit, const struct idle *idle) {
    return belongs(visit, UNHARMED_VISITS, idle);
}

/* Of two visits that are to be compared, one must not have had the core to itself while the other shared it. */
static bool are_alike(const struct visit *visit, const struct visit *twin, enum basis basis, const struct idle *idle) {
    return belongs(visit, basis, idle) && belongs(twin, basis, idle) &&
           (basis != VISITS_WITH_CYCLES ||
            absolute(core_share(idle, &visit->core) - core_share(idle, &twin->core)) <= 2 * TRUSTED_ERROR);
}

/* The kth reading is the mean of the kth visit at each layout. A visit counts only if its `twin` does too. */
static void take_readings(const struct visits *visits, const struct visits *twin, enum basis basis,
                          const struct idle *idle, struct readings *out) {
    out->count = READINGS_LIMIT;
    for (size_t layout = 0; layout < visits->layouts; layout++) {
        size_t count = 0;
        for (size_t i = 0; i < visits->count && i < twin->count && count < out->count; i++) {
            const struct visit *visit = &visits->kept[i];
            if (visit->layout != layout || !are_alike(visit, &twin->kept[i], basis, idle))
                continue;
            out->values[count] = (layout > 0 ? out->values[count] : 0) + visit->figure / (double)visits->layouts;
            count++;
        }
        out->count = count;
    }
}

/* Each reading falls below the median as a fair coin falls, so the binomial distribution tells how many may lie
 * outside each bound. With too few for that chance, the bounds are the extremes. Sorts the readings. */
static struct interval bound_median(struct readings *readings, double tail) {
    size_t count = readings->count, outside = 0;
    double term = power_of_two(-(double)count), chance = term, *values = readings->values;
    while ((chance += term *= (double)(count - outside) / (double)(outside + 1)) <= tail)
        outside++;
    sort_numbers(values, count);
    struct moments middle = {0};
    for (size_t trimmed = larger_size(outside, count / 4), i = trimmed; i < count - trimmed; i++)
        moments_add(&middle, values[i]);
    return (struct interval){middle.mean, values[outside], values[count - 1 - outside]};
}

/* Of the number that lies where `member` does in the first visit, over the visits of the basis. */
static double quantile_of(const struct visits *visits, enum basis basis, const struct idle *idle, const double *member,
                          double fraction) {
    struct readings column;
    size_t offset = (size_t)((const char *)member - (const char *)visits->kept);
    column.count = 0;
    for (size_t i = 0; i < visits->count && column.count < READINGS_LIMIT; i++) {
        memcpy(&column.values[column.count], (const char *)&visits->kept[i] + offset, sizeof(double));
        column.count += belongs(&visits->kept[i], basis, idle) && known(column.values[column.count]);
    }
    sort_numbers(column.values, column.count);
    return column.count > 0 ? quantile(column.values, column.count, fraction) : UNKNOWN;
}
#define QUANTILE(member, fraction) quantile_of(visits, basis, idle, &visits->kept->member, fraction)

static void describe(const struct visits *visits, enum basis basis, const struct idle *idle, struct estimate *out) {
    out->least_cycles = QUANTILE(figure, 0.1);
    out->most_cycles = QUANTILE(figure, 0.9);
    out->bend = QUANTILE(bend, 0.5);
    out->bias = QUANTILE(bias, 0.5);
    out->ticks_per_cycle = QUANTILE(core.ticks_per_cycle, 0.5);
    out->fewest_ticks_per_cycle = QUANTILE(core.ticks_per_cycle, 0);
    out->most_ticks_per_cycle = QUANTILE(core.ticks_per_cycle, 1);
    out->multiply_cycles = QUANTILE(core.multiply_cycles, 0.5);
    out->probe_width = QUANTILE(core.widths[ADDS], 0.5);
    for (size_t i = 0; i < visits->count; i++)
        out->quiet_share += is_quiet(idle, &visits->kept[i].core) / (double)visits->made;
}

/* Sorted readings show two speeds if their widest gap parts two tight groups, of an eighth of them or more. */
static void find_speeds(const struct readings *readings, double trusted, struct estimate *out) {
    const double *values = readings->values;
    size_t count = readings->count, fewest = larger_size(2, count / 8), split = fewest;
    for (size_t i = fewest; i + fewest <= count; i++)
        split = values[i] - values[i - 1] > values[split] - values[split - 1] ? i : split;
    const double *groups[] = {values, values + split};
    const size_t counts[] = {split, count - split};
    bool are_speeds = values[split] - values[split - 1] > trusted;
    for (size_t i = 0; i < 2; i++)
        are_speeds &= quantile(groups[i], counts[i], 0.75) - quantile(groups[i], counts[i], 0.25) <= trusted;
    for (size_t i = 0; are_speeds && i < 2; i++)
        out->speeds[i] = (struct found_speed){quantile(groups[i], counts[i], 0.5), counts[i]};
}

/* No agreement between readings can show what all of them share: the phase of the clock's sweep that samples of one
 * length tend to catch, a slope that is not straight, and a sibling's harm. */
static void widen(struct interval *cycles, double bend, double harm) {
    double shared = SPREAD_SPECTRUM / 2 * absolute(cycles->value) + absolute(bend);
    cycles->low -= shared + harm;
    cycles->high += shared + harm; /* It slows the chain that gives the clock, too. */
}

static bool is_within(struct interval interval, double distance) {
    return interval.value - interval.low <= distance && interval.high - interval.value <= distance;
}

/* The middle of those that lie near the first reading, from an eighth up to half way, that has any near it. One that
 * stands alone may have had its clock misread. */
static double lowest_cluster(const struct readings *readings) {
    const double *values = readings->values;
    for (size_t i = readings->count / 8; i < readings->count / 2; i++) {
        size_t first = i, end = i + 1;
        while (first > 0 && values[i] - values[first - 1] <= TRUSTED_ERROR * absolute(values[i]))
            first--;
        while (end < readings->count && values[end] - values[i] <= TRUSTED_ERROR * absolute(values[i]))
            end++;
        if (end - first > 1)
            return quantile(values + first, end - first, 0.5);
    }
    return values[readings->count / 8];
}

/* On a shared core the readings are only upper bounds, and the truth may lie as far below as the probes were slowed. */
static void allow_for_sharing(const struct visits *visits, const struct readings *readings, const struct idle *idle,
                              struct interval *cycles) {
    double share = 1 - TRUSTED_ERROR;
    for (size_t i = 0; i < visits->count; i++)
        share = visits->kept[i].core.has_cycles ? smaller(share, core_share(idle, &visits->kept[i].core)) : share;
    cycles->value = lowest_cluster(readings);
    cycles->low = readings->values[0] - absolute(readings->values[0]) * (1 - larger(share, 0.5));
    cycles->high += TRUSTED_ERROR * absolute(cycles->high);
}

/* A fenced interval takes a whole number of cycles, and a few more or fewer by where its code lies. */
static double trusted_error(const struct estimate *estimate) {
    return larger(TRUSTED_ERROR * absolute(estimate->cycles.value),
                  known(estimate->bias) ? estimate->multiply_cycles : 0);
}

struct estimate estimate_of(const struct visits *visits, const struct idle *idle) {
    struct readings readings;
    enum basis basis = QUIET_VISITS;
    size_t least = larger_size(smaller_size(READINGS_LEAST, visits->count / visits->layouts), 1);
    for (;; basis++) {
        take_readings(visits, visits, basis, idle, &readings);
        if (readings.count >= (basis == VISITS_WITH_CYCLES ? (least + 1) / 2 : least) || basis == ALL_VISITS)
            break;
    }
    struct estimate out = {bound_median(&readings, TAIL), .is_quiet = basis == QUIET_VISITS, visits->made,
                           readings.count};
    describe(visits, basis, idle, &out);
    double trusted = trusted_error(&out);
    if (basis == VISITS_WITH_CYCLES)
        allow_for_sharing(visits, &readings, idle, &out.cycles);
    if (out.is_quiet && readings.count >= READINGS_LEAST && visits->layouts == 1)
        find_speeds(&readings, trusted, &out);
    widen(&out.cycles, out.bend, basis == UNHARMED_VISITS ? larger(QUANTILE(harm, 0.5), 0) : 0);
    out.figure = out.cycles.value;
    out.ticks = out.figure * out.ticks_per_cycle;
    out.doubt = basis == ALL_VISITS                ? DOUBT_NO_CYCLES
                : least < READINGS_LEAST           ? DOUBT_FEW
                : basis == VISITS_WITH_CYCLES      ? DOUBT_SHARED
                : is_within(out.cycles, trusted)   ? DOUBT_NONE
                : !out.is_quiet                    ? DOUBT_SHARED
                : out.speeds[0].readings > 0       ? DOUBT_TWO_SPEEDS
                : absolute(out.bend) > trusted / 2 ? DOUBT_BENT
                                                   : DOUBT_SCATTERED;
    if (basis == ALL_VISITS)
        out.cycles = (struct interval){UNKNOWN, UNKNOWN, UNKNOWN};
    return out;
}

struct interval estimate_count(struct visits *visits, const struct idle *idle, double *figure) {
    struct readings readings;
    take_readings(visits, visits, QUIET_VISITS, idle, &readings);
    enum basis basis = 2 * readings.count * visits->layouts >= visits->count ? QUIET_VISITS : ALL_VISITS;
    take_readings(visits, visits, basis, idle, &readings);
    *figure = bound_median(&readings, TAIL).value;
    for (size_t i = 0; i < visits->count; i++)
        visits->kept[i].figure = visits->kept[i].counted;
    take_readings(visits, visits, basis, idle, &readings);
    struct interval count = bound_median(&readings, TAIL);
    return readings.count > 1 ? count : (struct interval){count.value, UNKNOWN, UNKNOWN};
}

bool layout_matters(const struct estimate *estimate) {
    return estimate->is_quiet && estimate->most_cycles - estimate->least_cycles > 2 * trusted_error(estimate);
}

/* Bonferroni's correction. */
static double ratio_tail(size_t family) {
    return RATIO_TAIL / larger((double)family / 10, 1);
}

size_t ratio_readings_least(size_t family) {
    return 1 + (size_t)-log_two(ratio_tail(family));
}

struct interval estimate_ratio(const struct visits *new, const struct visits *old, double added, size_t family,
                               const struct idle *idle, bool *was_quiet) {
    struct readings ratios = {0}, olds = {0};
    enum basis basis = QUIET_VISITS;
    for (;; basis++) {
        take_readings(new, old, basis, idle, &ratios);
        if (ratios.count >= ratio_readings_least(family) || basis == ALL_VISITS)
            break;
    }
    *was_quiet = basis <= UNHARMED_VISITS;
    take_readings(old, new, basis, idle, &olds);
    for (size_t i = 0; i < ratios.count; i++)
        ratios.values[i] = larger(ratios.values[i] + added, 0) / larger(olds.values[i] + added, 0x1p-20);
    struct interval ratio = bound_median(&ratios, ratio_tail(family));
    if (ratios.count < ratio_readings_least(family))
        ratio.low = ratio.high = UNKNOWN;
    return ratio;
}
