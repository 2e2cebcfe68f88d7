#include "kernel/measure/versus/entries.h"

#include "kernel/measure/functions/function.h"
#include "kernel/measure/methods/slope.h"

static bool visit_function(struct job *job, void *entrants, size_t index, struct visit *out) {
    return series_visit(job, (const struct entrant *)entrants + index,
                        (struct call_series *)job->history->state + index, out);
}

static void describe(void *argument) {
    struct inspection *inspection = argument;
    struct callee callee;
    if (!callee_open(&callee, inspection->job, inspection->entrant, 0))
        return;
    callee_describe(&callee);
    callee_close(&callee);
}

void race_functions(struct job *job, const struct entrant *entrants, const char *const *names, size_t count) {
    struct race race = {{count, count * sizeof(struct call_series), visit_function, .ctx = (void *)entrants,
                         .layouts = series_layouts(job), .is_paired = true}};
    struct result *result = job->result;
    const char *first_returned = NULL;
    if (!table_open(job, &race.table))
        return;
    struct call_series *series = job->history->state;
    for (size_t i = 0; i < count; i++) {
        race.names[i] = names[i];
        if (!job_contain(job, describe, &(struct inspection){job, &entrants[i]}) ||
            !series_survey(job, &entrants[i], &series[i])) {
            race_blame(job, names[i]);
            return;
        }
        const char *returned = text_or(result->returned, "nothing");
        struct reason unsteady = unsteadiness(job, &series[i]);
        first_returned = i == 0 ? returned : first_returned;
        if (!text_equal(returned, first_returned) &&
            type_kind(entrants[i].executable->functions[entrants[i].function].returns) != TYPE_POINTER)
            race.warnings[i] =
                result_text(result, "the two return different values: old %s, new %s", first_returned, returned);
        else if (unsteady.text[0])
            race.warnings[i] = result_text(result, "in %s: %s", names[i], unsteady.text);
    }
    result->returned = NULL;
    race.fences = series->empty;
    series_choose_lengths(job, series, count, false);
    race_run(job, &race);
}

static bool visit_snippet(struct job *job, void *snippets, size_t index, struct visit *out) {
    return slope_visit(job, &(struct subject){((const struct snippet **)snippets)[index], 1},
                       (struct slope *)job->history->state + index, out);
}

/* Code that is much alike gets one shape, so that start-up, drain and the loop are the same on both sides. */
static void share_shape(struct shape *old, struct shape *new) {
    double ratio = shape_copies(*new) / shape_copies(*old);
    bool by_new = old->loops > 0 ? new->loops == 0 || new->unroll < old->unroll : new->loops == 0 && ratio < 1;
    if (ratio >= 1.0 / 4 && ratio <= 4)
        *old = *new = by_new ? *new : *old;
}

void race_snippets(struct job *job, const struct snippet *const *snippets, const char *const *names, size_t count) {
    struct race race = {
        {count, count * sizeof(struct slope), visit_snippet, .ctx = (void *)snippets, .is_paired = true}};
    if (!table_open(job, &race.table))
        return;
    struct slope *slopes = job->history->state;
    for (size_t i = 0; i < count; i++) {
        race.names[i] = names[i];
        if (!size_samples(job, &(struct subject){snippets[i], 1}, &slopes[i].sizing)) {
            race_blame(job, names[i]);
            return;
        }
    }
    for (size_t i = 1; i < 2 * count; i++) /* Twice, since a later rival may change the baseline's. */
        share_shape(&slopes->sizing.shape, &slopes[i % count].sizing.shape);
    race_run(job, &race);
}
