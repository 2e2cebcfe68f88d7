#include "kernel/measure/stats/knee.h"

#include "kernel/measure/base/maths.h"
#include "kernel/measure/stats/stats.h"

/* All in octaves, on both axes. The curve is compared over this span on each side of a point... */
#define SPAN 0.4
/* ...and has a knee there if it rises by so much more on the right than on the left: 15%, and so many times the
 * scatter of one point that none of a few hundred would by chance. */
#define LEAST_BEND 0.2
#define LEAST_SCATTERS 6.0
/* A step makes the middle half of its rise within this: 15%. */
#define STEP_WIDTH 0.2
#define DEVIATION_PER_MAD 1.4826

struct log_curve {
    double x[KNEE_CURVE_LIMIT], y[KNEE_CURVE_LIMIT];
    size_t count;
};

/* Of one point, from how far each lies from the next. Knees and spikes spoil too few of those to move the median, and
 * a trend makes it larger only where the points are sparse. */
static double scatter(const struct point *curve, size_t count) {
    double off[KNEE_CURVE_LIMIT];
    for (size_t i = 0; i + 1 < count; i++)
        off[i] = absolute(log_two(curve[i + 1].y / curve[i].y));
    sort_numbers(off, count - 1);
    return DEVIATION_PER_MAD * quantile(off, count - 1, 0.5) / square_root(2);
}

/* Leaves a rising curve as it is, and takes out a lone dip, which would otherwise lower all that comes before it. */
static double median_around(const struct point *curve, size_t count, size_t i) {
    if (i == 0)
        return curve[i].y;
    if (i + 1 == count)
        return larger(curve[i - 1].y, curve[i].y);
    double three[] = {curve[i - 1].y, curve[i].y, curve[i + 1].y};
    sort_numbers(three, COUNT_OF(three));
    return three[1];
}

/* The points a span away, or at the curve's ends. */
static size_t span_before(const struct log_curve *curve, size_t i) {
    size_t before = i - 1;
    while (before > 0 && curve->x[i] - curve->x[before] < SPAN)
        before--;
    return before;
}

static size_t span_after(const struct log_curve *curve, size_t i) {
    size_t after = i + 1;
    while (after + 1 < curve->count && curve->x[after] - curve->x[i] < SPAN)
        after++;
    return after;
}

/* How far point `to` lies above the trend of the span before `from`. A short span is not stretched, as its noise would
 * be. */
static double above_trend(const struct log_curve *curve, size_t from, size_t to) {
    size_t before = span_before(curve, from);
    double reach = (curve->x[to] - curve->x[from]) / larger(curve->x[from] - curve->x[before], SPAN);
    return curve->y[to] - curve->y[from] - reach * (curve->y[from] - curve->y[before]);
}

/* The last point, from `from` on, that lies no more than `height` above the trend. */
static size_t last_below(const struct log_curve *curve, size_t from, double height) {
    size_t last = from;
    while (last + 1 < curve->count && above_trend(curve, from, last + 1) <= height)
        last++;
    return last;
}

/* The bend is as large anywhere within a span before a step, so the knee lies at or after `from`. */
static struct knee locate(const struct log_curve *curve, size_t from, double share) {
    double rise = above_trend(curve, from, span_after(curve, from));
    size_t low = last_below(curve, from, rise / 4), high = last_below(curve, from, rise * 3 / 4);
    bool is_step = low == high || curve->x[high] - curve->x[low + 1] < STEP_WIDTH;
    size_t last = last_below(curve, from, rise * share);
    return (struct knee){last, power_of_two(curve->y[smaller_size(low, last)]),
                         power_of_two(curve->y[span_after(curve, last)]),
                         power_of_two(curve->y[last] - above_trend(curve, from, last) + rise * share), is_step};
}

size_t find_knees(const struct point *curve, size_t count, double share, struct knee out[KNEE_LIMIT]) {
    enum { SIDE_LEAST = 2 }; /* One point alone shows no level. */
    struct log_curve logs = {.count = count};
    double bends[KNEE_CURVE_LIMIT] = {0};
    if (count < 2 * SIDE_LEAST + 1 || count > KNEE_CURVE_LIMIT)
        return 0;
    for (size_t i = 0; i < count; i++)
        if (!(curve[i].x > 0 && curve[i].y > 0))
            return 0;
    for (size_t i = count; i-- > 0;) {
        logs.x[i] = log_two(curve[i].x);
        logs.y[i] = smaller(log_two(median_around(curve, count, i)), i + 1 < count ? logs.y[i + 1] : UNKNOWN);
    }
    for (size_t i = SIDE_LEAST - 1; i + SIDE_LEAST < count; i++)
        bends[i] = above_trend(&logs, i, span_after(&logs, i));

    double least = larger(LEAST_BEND, LEAST_SCATTERS * scatter(curve, count));
    size_t found = 0;
    while (found < KNEE_LIMIT) {
        size_t sharpest = 0;
        for (size_t i = 1; i < count; i++)
            sharpest = bends[i] > bends[sharpest] ? i : sharpest;
        if (bends[sharpest] < least)
            break;
        struct knee knee = locate(&logs, sharpest, share);
        for (size_t i = 0; i < count; i++)
            if (i == sharpest || absolute(logs.x[i] - logs.x[knee.index]) < 2 * SPAN)
                bends[i] = 0;
        if (knee.index + SIDE_LEAST >= count)
            continue;
        size_t at = found++;
        for (; at > 0 && out[at - 1].index > knee.index; at--)
            out[at] = out[at - 1];
        out[at] = knee;
    }
    return found;
}

struct line_fit fit_line(const struct point *from, const struct point *to, size_t count) {
    double slopes[KNEE_CURVE_LIMIT];
    size_t pairs = count / 2, apart = count - pairs;
    if (count < 4 || count > KNEE_CURVE_LIMIT)
        return (struct line_fit){UNKNOWN, UNKNOWN};
    for (size_t i = 0; i < pairs; i++)
        slopes[i] = (to[i + apart].y - from[i].y) / (to[i + apart].x - from[i].x);
    sort_numbers(slopes, pairs);
    double slope = quantile(slopes, pairs, 0.5);
    return (struct line_fit){slope, (quantile(slopes, pairs, 0.75) - quantile(slopes, pairs, 0.25)) / absolute(slope)};
}
