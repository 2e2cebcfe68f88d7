#include "benches/curve.h"

#include "kernel/measure/sampling/experiment.h"

static double time_of(const struct job *job, double ticks) {
    return known(job->env->tsc_hz) ? job_nanoseconds(job, ticks) : ticks;
}

static double visit_cost(const struct job *job, const struct survey *survey, const struct visit *visit) {
    return survey->is_timed ? time_of(job, visit->figure * visit->core.ticks_per_cycle) : visit->figure;
}

static struct interval spot_cost(const struct job *job, const struct spot *spot, bool is_timed) {
    const struct estimate *estimate = &spot->estimate;
    double scale = is_timed ? time_of(job, estimate->ticks_per_cycle) : 1;
    return (struct interval){scale * estimate->figure, scale * estimate->cycles.low, scale * estimate->cycles.high};
}

void add_spot(struct curve *curve, size_t value) {
    size_t at = 0;
    while (at < curve->count && curve->spots[at].value < value)
        at++;
    if (curve->count == KNEE_CURVE_LIMIT || (at < curve->count && curve->spots[at].value == value))
        return;
    struct visits unused = curve->table[curve->count].visits;
    for (size_t i = curve->count++; i > at; i--) {
        curve->spots[i] = curve->spots[i - 1];
        curve->table[i] = curve->table[i - 1];
    }
    curve->spots[at] = (struct spot){value, .least = UNKNOWN, .ceiling = UNKNOWN};
    curve->table[at] = (struct table_point){unused, NEED_FEWEST};
}

/* Half of the visits lie somewhere new. The others return to where this point or the next did best, lest one have luck
 * that its neighbour lacks. */
static uint32_t choose_placement(struct job *job, const struct curve *curve, size_t at) {
    uint64_t *random = &job->env->harness.random;
    const struct spot *model = &curve->spots[smaller_size(at + next_random(random) % 2, curve->count - 1)];
    return next_random(random) % 2 ? next_random(random) : model->placement;
}

/* One block, since a curve has a hundred points to get round while the core is quiet. */
static bool visit(struct job *job, void *ctx, size_t index, struct visit *out) {
    const struct survey *survey = ctx;
    struct curve *curve = &survey->curves[index / KNEE_CURVE_LIMIT];
    struct spot *spot = &curve->spots[index % KNEE_CURVE_LIMIT];
    uint32_t placement = choose_placement(job, curve, index % KNEE_CURVE_LIMIT);
    struct loop loop = survey->write(survey->ctx, curve, spot->value, placement);
    struct shape shape = {1, loop.passes, .plain_loop = true};
    const struct experiment experiment = {{loop.units, .instructions = UNKNOWN},
                                          {{&loop.snippet, shape, loop.prepare, survey->ctx},
                                           {&loop.control, loop.control.body.length ? shape : (struct shape){0}}},
                                          LOOP_SAMPLES,
                                          .is_bunched = true};
    struct sampler sampler;
    if (!sampler_place(&sampler, job, &experiment) || !sampler_take_block(&sampler, LOOP_SAMPLES, LOOP_SAMPLES))
        return false;
    struct block block = sampler_read_block(&sampler);
    *out = visit_of(&experiment.design, &block);
    out->harm = loop.ignores_sibling ? 0 : UNKNOWN;
    /* A sibling can make what a control leaves seem too little, and a change of clock can do that to cycles. */
    bool is_sure = survey->is_timed || visit_is_usable(out, &job->env->learned->idle) ||
                   (out->core.has_cycles && out->core.is_steady && !loop.control.body.length);
    double cost = visit_cost(job, survey, out);
    if (is_sure && !(cost >= spot->least)) {
        spot->least = cost;
        spot->placement = placement;
    }
    job->result->sweep_samples += LOOP_SAMPLES;
    move_if_crowded(job, &out->core);
    return true;
}

static void estimate_spots(struct job *job, const struct survey *survey, struct curve *curve) {
    for (size_t i = 0; i < curve->count; i++) {
        struct spot *spot = &curve->spots[i];
        const struct visits *visits = &curve->table[i].visits;
        for (struct visit *kept = visits->kept; kept < visits->kept + visits->count; kept++)
            if (visit_cost(job, survey, kept) > spot->ceiling) {
                kept->core.is_steady = false;
                kept->harm = UNKNOWN;
            }
        spot->estimate = estimate_of(visits, &job->env->learned->idle);
        spot->cost = spot_cost(job, spot, survey->is_timed);
        curve->points[i] = (struct point){(double)spot->value, spot->cost.value};
    }
}

static const struct spot *first_unsettled(const struct curve *curve) {
    for (const struct spot *spot = curve->spots; spot < curve->spots + curve->count; spot++)
        if (spot->role == SPOT_VITAL && !is_settled(spot))
            return spot;
    return NULL;
}

/* A sibling that is awake but idle passes for none, so the watch goes on for its time, from CPU to CPU, even when all
 * looks well. A point that is full gives up a visit at random to make room. */
static void review(struct job *job, void *ctx) {
    const struct survey *survey = ctx;
    const struct platform *platform = job->env->platform;
    struct history *history = job->history;
    if (history->passes <= READINGS_LEAST)
        history_set_times(job, job_now(job), budgets_ticks(job, survey->budgets), survey->budgets);
    for (struct curve *curve = survey->curves; curve < survey->curves + survey->count; curve++) {
        estimate_spots(job, survey, curve);
        survey->review(job, survey->ctx, curve);
        uint64_t end = first_unsettled(curve) ? history->latest_end_ticks : history->usual_end_ticks;
        end = smaller_size(end, job->start_ticks + budgets_ticks(job, FEWEST_VISITS_BUDGETS));
        for (size_t i = 0; i < curve->count; i++) {
            struct table_point *point = &curve->table[i];
            bool is_wanted = curve->spots[i].role != SPOT_PLAIN && job_now(job) < end && !job->env->cpu.emulated;
            point->need = is_wanted ? NEED_MORE : NEED_FEWEST;
            if (is_wanted && point->visits.count == history->capacity)
                point->visits.kept[next_random(&job->env->harness.random) % history->capacity] =
                    point->visits.kept[--point->visits.count];
        }
    }
    if (platform->try_another_core && history->passes >= READINGS_LEAST && job_now(job) < history->usual_end_ticks)
        platform->try_another_core(platform->ctx);
}

static struct point_table table_of(struct survey *survey) {
    return (struct point_table){survey->count * KNEE_CURVE_LIMIT, 0, visit, review, survey};
}

bool survey_open(struct job *job, struct survey *survey) {
    struct point_table table = table_of(survey);
    survey->curves = table_open(job, &table) ? job_take(job, survey->count, sizeof(struct curve)) : NULL;
    for (size_t i = 0; survey->curves && i < table.count; i++)
        job->history->points[i].need = NEED_NONE;
    for (size_t i = 0; survey->curves && i < survey->count; i++)
        survey->curves[i] = (struct curve){.table = job->history->points + i * KNEE_CURVE_LIMIT};
    return survey->curves != NULL;
}

bool survey_measure(struct job *job, struct survey *survey) {
    struct point_table table = table_of(survey);
    job->result->sweep_samples = 0;
    return table_measure(job, &table);
}

void curve_series(struct job *job, const struct curve *curve, bool is_timed, struct points *values, struct points *lows,
                  struct points *highs) {
    for (const struct spot *spot = curve->spots; spot < curve->spots + curve->count; spot++) {
        struct interval cost = spot_cost(job, spot, is_timed);
        if (!is_timed && !known(cost.low))
            continue;
        LIST_ADD(job->result->arena, *values, (double)spot->value, cost.value);
        if (known(cost.low)) {
            LIST_ADD(job->result->arena, *lows, (double)spot->value, cost.low);
            LIST_ADD(job->result->arena, *highs, (double)spot->value, cost.high);
        }
    }
}

void curve_check(struct job *job, const struct curve *curve) {
    if (first_unsettled(curve))
        report_doubt(job, &first_unsettled(curve)->estimate);
}

void curve_report(struct job *job, const struct curve *curve, bool is_timed) {
    struct result *result = job->result;
    curve_series(job, curve, is_timed, &result->series, &result->series_low, &result->series_high);
    for (size_t i = 0; i < curve->count && !job->env->cpu.emulated; i++)
        if (curve->spots[i].estimate.doubt != DOUBT_NONE)
            RESULT_ADD(result, series_noisy, (double)curve->spots[i].value);
    curve_check(job, curve);
}
