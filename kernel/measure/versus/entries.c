#include "kernel/measure/versus/entries.h"

#include "kernel/measure/functions/function.h"
#include "kernel/measure/methods/slope.h"
#include "kernel/measure/versus/verify.h"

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

/* Static, so that the platform's `contain` reaches it. */
static struct {
    struct entrant entrants[PAIRED_LIMIT];
    struct race race;
} heat;

static void race_entrants(struct job *job) {
    const struct entrant *entrants = heat.entrants;
    struct race *race = &heat.race;
    if (!table_open(job, &race->table))
        return;
    struct call_series *series = job->history->state;
    for (size_t i = 0; i < race->table.count; i++) {
        if (!job_contain(job, describe, &(struct inspection){job, &entrants[i]}) ||
            !series_survey(job, &entrants[i], &series[i])) {
            race_blame(job, race->names[i]);
            return;
        }
        struct reason unsteady = unsteadiness(job, &series[i]);
        if (unsteady.text[0] && !race->warnings[i])
            race->warnings[i] = result_text(job->result, "in %s: %s", race->names[i], unsteady.text);
    }
    job->result->returned = NULL;
    race->fences = series->empty;
    series_choose_lengths(job, series, race->table.count, false);
    race_run(job, race);
}

static void race_in_one_worker(void *argument) {
    struct job *job = argument;
    job->env->is_contained = true;
    race_entrants(job);
}

void race_functions(struct job *job, const struct entrant *entrants, const char *const *names, size_t count) {
    struct finding findings[PAIRED_LIMIT];
    const char *note =
        verify_rivals(job, memcpy(heat.entrants, entrants, count * sizeof *entrants), names, count, findings);
    size_t sound = 0;
    for (size_t i = 0; i < count; i++) {
        heat.entrants[sound] = entrants[i];
        heat.race.names[sound] = names[i];
        heat.race.warnings[sound] = findings[i].warning;
        sound += !findings[i].difference;
    }
    heat.race.table = (struct point_table){sound,
                                           sound * sizeof(struct call_series),
                                           visit_function,
                                           .ctx = heat.entrants,
                                           .layouts = series_layouts(job),
                                           .is_paired = true};
    if (sound == 1)
        job_conclude(job, STATUS_SKIPPED, "no rival is left to race");
    else if (job->benchmark->flags & BENCH_ALONE && job->env->platform->linux_kernel) /* Each load gets a worker. */
        race_entrants(job);
    else
        job_contain(job, race_in_one_worker, job);
    FOR_EACH_ITEM (record, job->records)
        if (note)
            value_set_format(*record, "note", "%s%s%s", note, value_get(*record, "note") ? "; " : "",
                             value_text(*record, "note", ""));
    for (size_t i = 1; i < count; i++) {
        struct value *record = findings[i].difference ? job_add_record(job, "versus") : NULL;
        value_set_text(record, "old", names[0]);
        value_set_text(record, "new", names[i]);
        value_set_text(record, "verdict", "differs");
        value_set_text(record, "reason", findings[i].difference);
    }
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
