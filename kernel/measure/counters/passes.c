#include "kernel/measure/counters/passes.h"

/* The events that are running. */
struct pass {
    struct tally tally;
    struct counter *counters[GAUGE_LIMIT];
};

bool counter_make_room(struct job *job, const struct schedule *schedule, struct counter *counter) {
    uint64_t *room = job_take(job, SERIES_PAIR * schedule->samples, sizeof *room);
    if (!room)
        return false;
    counter->samples[SERIES_BASE] = memset(room, 0, SERIES_PAIR * schedule->samples * sizeof *room);
    counter->samples[SERIES_MAIN] = room + schedule->samples;
    return true;
}

static enum pmu_answer start(struct pass *pass, struct counter *counter) {
    size_t index = pass->tally.count;
    struct reason why;
    if (index > 0 && (counter->event.alone || pass->counters[0]->event.alone))
        return PMU_FULL;
    enum pmu_answer answer = tally_add(&pass->tally, &counter->event, counter->rings, &why);
    if (answer == PMU_REFUSED)
        counter->refusal = why;
    pass->counters[index] = counter;
    counter->user_only = pass->tally.gauges[index].user_only;
    return answer;
}

/* A sample that fails is these counters' refusal, and no failure of the job. */
static void take_series(struct job *job, const struct schedule *schedule, const struct pass *pass, size_t which) {
    const struct result result = *job->result;
    uint64_t *counted[GAUGE_LIMIT];
    struct series series = {.prepare = schedule->prepare, schedule->ctx, .tally = &pass->tally, counted};
    for (size_t i = 0; i < pass->tally.count; i++)
        counted[i] = pass->counters[i]->samples[which];
    bool taken =
        job_build_alone(job, schedule->snippet, &pass->tally.timer, schedule->shapes[which], &series.program) &&
        sample_rounds(job, &series, 1, (struct rounds){schedule->samples, schedule->warm_up});
    for (size_t i = 0; !taken && i < pass->tally.count; i++)
        fail(&pass->counters[i]->refusal, "%s", job->result->reason);
    *job->result = result;
}

bool run_passes(struct job *job, const struct schedule *schedule, struct counter *counters, size_t count) {
    bool alive = true;
    for (size_t next = 0; alive && next < count;) {
        struct pass pass;
        tally_begin(&pass.tally, job, schedule->timer);
        for (; alive && next < count && pass.tally.count < GAUGE_LIMIT; next++) {
            struct counter *counter = &counters[next];
            if (!was_counted(counter) || counter->event.kind == PMU_FLOPS)
                continue;
            enum pmu_answer answer = start(&pass, counter);
            if (answer == PMU_FULL)
                break;
            alive = answer == PMU_REFUSED || counter_make_room(job, schedule, counter);
        }
        for (size_t which = 0; alive && pass.tally.count > 0 && which < SERIES_PAIR; which++)
            take_series(job, schedule, &pass, which);
        tally_end(job);
        alive = alive && job_heartbeat(job, 0);
    }
    return alive;
}
