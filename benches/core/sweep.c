#include "benches/core/sweep.h"

/* Points are added at a knee until its two sides are this close, and it is placed if they come within the second. */
#define RESOLUTION 0.01
#define RESOLUTION_LEAST 0.1
/* Right at a knee a loop fits in some visits and not in others. From this far past it, it never does. */
#define CLEAR 1.02
/* A sibling takes half at the most, so a knee may truly lie twice as far. */
#define REACH 2.2
#define NEAR 1.4
#define STRAIGHT_DOUBT 0.2
enum { VITAL_POINTS = 2, WATCH_BUDGETS = 7 };

bool sweep_can_run(struct job *job) {
    return !job->env->cpu.emulated ||
           job_conclude(job, STATUS_SKIPPED, "an emulator has none of a core's structures, so there are no sizes");
}

static void add_value(const struct sweep *sweep, struct curve *curve, size_t value) {
    add_spot(curve, sweep->grain ? value / sweep->grain * sweep->grain : value);
}

const struct knee *steepest_knee(const struct curve *curve) {
    const struct knee *steepest = curve->knees;
    for (const struct knee *knee = curve->knees; knee < curve->knees + curve->knee_count; knee++)
        steepest = knee->above / knee->below > steepest->above / steepest->below ? knee : steepest;
    return steepest;
}

/* Where a loop has once fitted, it and every shorter one always would on a core of our own. So a visit in which they
 * did not was shared, even if the sibling was too idle for the probes to show. Only a step is sharp enough for that to
 * hold right beside the knee. */
static void watch_knee(const struct sweep *sweep, struct curve *curve, const struct knee *knee, bool is_placed) {
    double at = curve->points[knee->index].x, fitted = 0;
    for (size_t i = 0; is_placed && !sweep->lucky && i < curve->count; i++) {
        double x = curve->points[i].x;
        bool is_proof = sweep->shape == STEP || (x >= NEAR * at && x <= REACH * at);
        fitted = is_proof && curve->spots[i].least < knee->limit ? x : fitted;
    }
    for (size_t i = 0, vital = 0; i < curve->count; i++) {
        struct spot *spot = &curve->spots[i];
        double x = curve->points[i].x;
        if (x > CLEAR * at && vital++ < VITAL_POINTS)
            spot->role = SPOT_VITAL;
        else if (NEAR * x >= at && x <= REACH * at && spot->role == SPOT_PLAIN)
            spot->role = SPOT_WATCHED;
        spot->ceiling = NEAR * x >= at && x <= fitted ? knee->limit : spot->ceiling;
    }
}

static void review(struct job *job, void *ctx, struct curve *curve) {
    const struct sweep *sweep = ctx;
    double share = sweep->shape == STEP ? KNEE_MIDDLE : KNEE_FOOT;
    curve->knee_count = sweep->shape == LINE ? 0 : find_knees(curve->points, curve->count, share, curve->knees);
    if (sweep->shape != RAMPS && curve->knee_count > 0) {
        curve->knees[0] = *steepest_knee(curve);
        curve->knee_count = sweep->shape == RAMP || curve->knees->is_step; /* What is full stops the core at once. */
    }
    curve->knee_count = smaller_size(curve->knee_count, sweep->levels ? sweep->levels : KNEE_LIMIT);
    for (struct spot *spot = curve->spots; spot < curve->spots + curve->count; spot++) {
        bool is_known = curve->knee_count > 0 && is_settled(spot);
        spot->role = sweep->shape == LINE ? SPOT_VITAL : is_known ? SPOT_PLAIN : SPOT_WATCHED;
        spot->ceiling = UNKNOWN;
    }
    for (size_t k = 0; k < curve->knee_count; k++)
        watch_knee(sweep, curve, &curve->knees[k], job->history->passes >= READINGS_LEAST);
    /* From the right, since a new point moves those after it. */
    for (size_t k = curve->knee_count; !parameter_is_swept(job->env->plan, job->benchmark->parameters) && k-- > 0;) {
        const struct spot *fits = &curve->spots[curve->knees[k].index], *next = fits + 1;
        if ((double)next->value > (1 + RESOLUTION) * (double)fits->value &&
            smaller_size(fits->estimate.made, next->estimate.made) >= READINGS_LEAST)
            add_value(sweep, curve, (fits->value + next->value) / 2);
    }
}

static struct loop write_loop(void *ctx, const struct curve *curve, size_t value, uint32_t placement) {
    const struct sweep *sweep = ctx;
    return sweep->write(sweep->ctx, curve->variant, value, sweep->body);
}

bool sweep_measure(struct job *job, struct sweep *sweep, const void *const *variants, size_t count) {
    const struct parameter *parameter = job->benchmark->parameters;
    struct survey *survey = &sweep->survey;
    *survey = (struct survey){NULL,   count, sweep->shape == STEP, WATCH_BUDGETS * (double)(count + 1), write_loop,
                              review, sweep};
    struct number_list *list = sweep_can_run(job) ? job_take(job, 1, sizeof *list) : NULL;
    if (!list || !(sweep->body = job_take(job, LOOP_BYTES, 1)) || !survey_open(job, survey))
        return false;
    parameter_values(job->env->plan, parameter, list);
    if (list->count > KNEE_CURVE_LIMIT)
        return job_conclude(job, STATUS_FAILED, "%s has %zu values; the limit is %d", parameter->name, list->count,
                            KNEE_CURVE_LIMIT);
    for (const struct number *number = list->values; number < list->values + list->count; number++) {
        if (!number->whole || number->real < (double)sweep->least || number->real > (double)sweep->most)
            return job_conclude(job, STATUS_FAILED, "%s must be whole numbers from %zu to %zu, not %g", parameter->name,
                                sweep->least, sweep->most, number->real);
        for (size_t i = 0; i < count; i++) {
            survey->curves[i].variant = variants[i];
            add_value(sweep, &survey->curves[i], number->magnitude);
        }
    }
    if (!survey_measure(job, survey))
        return false;
    if (count == 1)
        sweep_report(job, sweep, survey->curves);
    return true;
}

void sweep_report(struct job *job, const struct sweep *sweep, const struct curve *curve) {
    struct result *result = job->result;
    const char *unit = sweep->shape != STEP ? "cycles" : known(job->env->tsc_hz) ? "ns" : "ticks";
    result->kind = RESULT_SIZE;
    result->series_x = sweep->x;
    result->series_y = result_text(result, "%s %s", unit, sweep->y);
    for (const struct knee *knee = curve->knees; knee < curve->knees + curve->knee_count; knee++)
        RESULT_ADD(result, knees, curve->points[knee->index].x, knee->below, knee->above);
    curve_report(job, curve, sweep->shape == STEP);
}

void report_interval(struct job *job, const char *name, struct interval interval, const char *unit) {
    job_metric(job, name, interval.value, unit);
    result_bound_metric(job->result, name, interval.low, interval.high);
}

/* The interval runs from the last point that surely fits to just before the first whose cost has surely made half of
 * the rise. So a structure that overflows gradually has a wide one. */
struct interval report_size(struct job *job, const struct curve *curve, const struct knee *knee, const char *name,
                            double beside, const char *unit) {
    const struct point *points = curve->points, *fits = points + knee->index;
    const struct spot *spots = curve->spots;
    if (curve->knee_count == 0 || fits[1].x > larger(fits->x + 1, (1 + RESOLUTION_LEAST) * fits->x)) {
        fits = curve->knee_count == 0 ? points : fits;
        job_conclude(job, STATUS_NOISY, "the curve has no clear knee from %.0f to %.0f; give more values with --sweep",
                     fits->x, curve->knee_count == 0 ? points[curve->count - 1].x : fits[1].x);
        return (struct interval){UNKNOWN, UNKNOWN, UNKNOWN};
    }
    size_t low = knee->index, past = low + 1;
    double halfway = square_root(knee->below * knee->above);
    while (low > 0 && (is_settled(&spots[low]) ? spots[low].cost.high : points[low].y) > knee->limit)
        low--;
    while (past + 1 < curve->count && !(is_settled(&spots[past]) && spots[past].cost.low > halfway))
        past++;
    struct interval size = {fits->x + beside, points[low].x + beside, points[past].x - 1 + beside};
    report_interval(job, name, size, unit);
    if (job->result->status == STATUS_OK && size.high > NEAR * size.low)
        job_conclude(job, STATUS_NOISY,
                     "the knee may lie anywhere from %.0f to %.0f; a larger --budget makes more visits", points[low].x,
                     points[past].x);
    return size;
}

struct interval reported_slope(struct job *job, const struct curve *curve) {
    const struct result *result = job->result;
    const struct point *low = result->series_low.items, *high = result->series_high.items;
    const struct estimate *last = &curve->spots[curve->count - 1].estimate;
    size_t count = result->series.count;
    if (last->most_cycles > (1 + 2 * TRUSTED_ERROR) * last->least_cycles && result->status == STATUS_OK)
        job_conclude(job, STATUS_NOISY,
                     "its longest loop took from %.0f to %.0f cycles at different times; run it again",
                     last->least_cycles, last->most_cycles);
    struct line_fit fit = fit_line(result->series.items, result->series.items, count);
    if (fit.slope > 0 && fit.doubt < STRAIGHT_DOUBT)
        return (struct interval){fit.slope, larger(fit_line(high, low, count).slope, 0),
                                 fit_line(low, high, count).slope};
    job_conclude(job, STATUS_NOISY, "the curve is no straight line of four points or more; try others with --sweep");
    return (struct interval){UNKNOWN, UNKNOWN, UNKNOWN};
}
