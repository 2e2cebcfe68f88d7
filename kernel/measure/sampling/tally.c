#include "kernel/measure/sampling/tally.h"

enum { RDPRU_APERF = 1 };

void tally_end(const struct job *job) {
    if (job->env->platform->pmu)
        job->env->platform->pmu->stop_all();
}

void tally_begin(struct tally *tally, const struct job *job, const struct timer *timer) {
    tally_end(job);
    *tally = (struct tally){timer->reads == READS_APERF ? NULL : job->env->platform->pmu, *timer};
}

enum pmu_answer tally_add(struct tally *tally, const struct pmu_event *event, enum rings rings, struct reason *why) {
    struct gauge *gauge = &tally->gauges[tally->count];
    enum pmu_answer answer = PMU_REFUSED;
    if (tally->timer.reads == READS_APERF) {
        *gauge = (struct gauge){.selector = RDPRU_APERF, .mask = UINT64_MAX};
        answer = PMU_STARTED;
    } else if (tally->pmu) {
        answer = tally->pmu->start(event, rings, gauge, why);
    } else {
        fail(why, "this target has no access to performance counters");
    }
    if (answer != PMU_STARTED)
        return answer;
    if (tally->timer.reads != READS_TICKS && gauge->kind == GAUGE_OUTSIDE) {
        fail(why, "the OS does not let programs use RDPMC");
        return PMU_REFUSED;
    }
    timer_take_gauges(&tally->timer, tally->gauges, ++tally->count);
    return PMU_STARTED;
}

static bool look(const struct tally *tally, struct snapshot snapshots[GAUGE_LIMIT]) {
    bool is_on = true;
    for (size_t i = 0; i < tally->count; i++) {
        snapshots[i] = (struct snapshot){0};
        is_on = is_on && (!tally->pmu || !tally->pmu->look || tally->pmu->look(i, &snapshots[i]));
    }
    return is_on;
}

/* A count that missed part of the sample could be scaled up, but only to an estimate of unknown error. */
static bool explain_loss(struct reason *why) {
    return fail(why, "the OS took it off its counter for a time; stop other users of the counters, such as perf, and "
                     "where cores are of several kinds, choose one with --cpu");
}

/* With no dither, which a counter that is read from outside would count. */
bool tally_sample(const struct tally *tally, struct harness *harness, const struct program *program, uint64_t *ticks,
                  uint64_t counts[GAUGE_LIMIT], struct reason *why) {
    struct slots *slots = harness->slots;
    struct snapshot before[GAUGE_LIMIT], after[GAUGE_LIMIT];
    for (size_t i = 0; i < tally->count; i++)
        slots->gauges[i].selector = tally->gauges[i].selector;
    if (program->shape.primed && !harness_run(harness, program, why))
        return false;
    if (!look(tally, before))
        return explain_loss(why);
    if (!harness_run(harness, program, why))
        return false;
    if (!look(tally, after))
        return explain_loss(why);
    for (size_t i = 0; i < tally->count; i++) {
        const struct gauge_slots *read = &slots->gauges[i];
        bool outside = tally->gauges[i].kind == GAUGE_OUTSIDE;
        if (after[i].missed_ns != before[i].missed_ns)
            return explain_loss(why);
        counts[i] = (outside ? after[i].count - before[i].count : read->stop - read->start) & tally->gauges[i].mask;
    }
    *ticks = tally->timer.reads == READS_TICKS ? slots->stop_ticks - slots->start_ticks : counts[0];
    return true;
}
