#include "kernel/measure/sampling/rounds.h"

/* Shorter than any time slice. */
#define LONG_SAMPLE_SECONDS 0.0001

struct busy_time busy_now(const struct job *job) {
    const struct platform *platform = job->env->platform;
    return platform->busy_time ? platform->busy_time(platform->ctx) : (struct busy_time){UNKNOWN};
}

uint64_t less_waits(const struct job *job, struct busy_time before, uint64_t ticks) {
    struct busy_time now = busy_now(job);
    double busy_ticks = (now.seconds - before.seconds) * job->env->tsc_hz;
    return now.sleeps == before.sleeps && busy_ticks < (double)ticks ? (uint64_t)busy_ticks : ticks;
}

static bool take_sample(struct job *job, struct series *series, bool kept) {
    const struct program *program = &series->program;
    struct reason why;
    uint64_t ticks, counts[GAUGE_LIMIT];
    if (series->prepare && !series->prepare(job, series->ctx))
        return false;
    /* Asking the OS takes a microsecond, so that is done only around long samples and before the first. */
    if (series->discounts_waits && (series->count == 0 || !series->was_short))
        series->busy = busy_now(job);
    if (series->tally && !tally_sample(series->tally, &job->env->harness, program, &ticks, counts, &why))
        return job_conclude(job, STATUS_FAILED, "%s", why.text);
    if (!series->tally && !harness_sample(&job->env->harness, program, &ticks, &why)) {
        double copies = shape_copies(program->shape);
        if (copies > 1 && !plan_given(job->env->plan, SETTING_UNROLL))
            text_append(why.text, sizeof why.text, ", in a sample of %.0f copies (the copies setting limits that)",
                        copies);
        return job_conclude(job, STATUS_FAILED, "%s", why.text);
    }
    series->was_short = !series->discounts_waits || ticks < seconds_to_ticks(job->env, LONG_SAMPLE_SECONDS);
    ticks = series->was_short ? ticks : less_waits(job, series->busy, ticks);
    for (size_t i = 0; kept && series->tally && i < series->tally->count; i++)
        series->counted[i][series->count] = counts[i];
    if (kept && series->ticks)
        series->ticks[series->count] = ticks;
    if (kept && (series->count++ == 0 || ticks < series->least))
        series->least = ticks;
    return true;
}

bool sample_rounds(struct job *job, struct series *series, size_t count, struct rounds rounds) {
    for (size_t round = 0; round < rounds.warm_up + rounds.count; round++) {
        if (rounds.deadline && round >= rounds.warm_up + rounds.least && job_now(job) > rounds.deadline)
            break;
        for (size_t i = 0; i < count; i++)
            if (!take_sample(job, &series[i], round >= rounds.warm_up) || (!rounds.unbroken && !job_heartbeat(job, 0)))
                return false;
    }
    return true;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is written through the series. */
bool sample_program(struct job *job, const struct program *program, size_t count, uint64_t *ticks) {
    return sample_rounds(job, &(struct series){*program, ticks}, 1, (struct rounds){count});
}
