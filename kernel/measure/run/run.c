#include "kernel/measure/run/run.h"

#include "kernel/measure/sampling/reference_clock.h"
#include "kernel/measure/stats/stats.h"

extern const struct code step_probe_init, step_probe;

static double measure_step(struct environment *env) {
    enum { SAMPLES = 1024 };
    uint64_t samples[SAMPLES];
    struct snippet snippet = {.init = step_probe_init, .body = step_probe};
    struct job job = {.env = env};
    struct program program;
    if (!job_build_alone(&job, &snippet, LFENCE_TIMER, (struct shape){.unroll = 1}, &program))
        return UNKNOWN;
    if (!sample_rounds(&job, &(struct series){program, samples}, 1, (struct rounds){SAMPLES, .unbroken = true}))
        return UNKNOWN;
    sort_ticks(samples, SAMPLES);
    return find_step(samples, SAMPLES);
}

static size_t count_jobs(struct run *run) {
    size_t count = 0;
    for (jobs_begin(&run->jobs, &run->env, &run->selection); jobs_next(&run->jobs, &(struct job){0});)
        count++;
    return count;
}

static void report_machine(struct environment *env) {
    const struct platform *platform = env->platform;
    struct value *record = value_record(platform->records, "run");
    value_set_count(record, "format", RECORD_FORMAT);
    value_set_text(record, "version", BARETICK_VERSION);
    value_set_text(record, "target", platform->target);
    value_set_count(record, "planned", env->planned);
    cpu_describe(&env->cpu, record);
    value_set_number(record, "tsc_step_ticks", env->step_ticks);
    plan_describe(env->plan, platform->ring0 ? USED_BY_IMAGE : USED_BY_HOSTED, record);
    double core_hz = reference_clock_hz(env, 0);
    if (known(core_hz))
        value_set_number(value_object(record, "frequency"), "measured_hz", core_hz);
    platform->describe(platform->ctx, record);
    platform->emit(platform->ctx, record);
}

bool run_begin(struct run *run, const struct platform *platform, const struct plan *plan, struct reason *why) {
    struct environment *env = &run->env;
    *env = (struct environment){.platform = platform, .plan = plan};
    env->learned = ARENA_ARRAY(platform->records, struct learned, 1);
    *env->learned = (struct learned){0};
    run->records_mark = platform->records->used;
    run->stopped = false;
    cpu_identify(platform->cpu, &env->cpu);
    references_begin(env);
    if (!harness_init(&env->harness, platform, env->cpu.features, why))
        return false;
    if (!selection_make(plan, platform->arena, &run->selection, why))
        return false;
    env->step_ticks = measure_step(env);
    if (!run->keeps_calibration)
        calibrate(platform, env->cpu.claimed_tsc_hz, &run->calibration);
    const struct source_result *chosen = run->calibration.chosen;
    env->tsc_hz = chosen ? chosen->tsc_hz : UNKNOWN;
    env->tsc_error_ppm = chosen ? chosen->error_ppm : UNKNOWN;
    env->planned = count_jobs(run);
    report_machine(env);
    calibration_report(platform, &run->calibration, &env->cpu);
    return true;
}

struct totals {
    size_t total, started, counts[STATUS_UNKNOWN];
};

static void emit_start(struct run *run, const struct job *job, struct totals *totals) {
    const struct platform *platform = run->env.platform;
    struct value *start = value_record(platform->records, "start");
    value_set_text(start, "name", job->benchmark->name);
    value_set_text(start, "timer", job->timer->name);
    value_set_count(start, "number", ++totals->started);
    value_set_count(start, "of", totals->total);
    platform->emit(platform->ctx, start);
}

static void emit_progress(struct run *run, double done) {
    const struct platform *platform = run->env.platform;
    struct value *progress = value_record(platform->records, "progress");
    value_set_number(progress, "done", done);
    platform->emit(platform->ctx, progress);
}

/* Gives back what the result took, from `mark` on. */
static void emit_result(struct job *job, size_t mark) {
    const struct platform *platform = job->env->platform;
    struct arena *records = platform->records;
    struct value *record = result_encode(job->result);
    if (records->refused) {
        *records = (struct arena){records->base, records->size_bytes, .used = mark};
        task_clear(job);
        job_conclude(job, STATUS_FAILED, "its result is larger than the %zu KiB that a record may take",
                     (records->size_bytes - mark) / KIB);
        record = result_encode(job->result);
    }
    platform->emit(platform->ctx, record);
    FOR_EACH_ITEM (follower, job->records)
        platform->emit(platform->ctx, *follower);
    records->used = mark;
}

static void run_group(struct run *run, struct group *group, struct totals *totals) {
    double before = (double)totals->started, count = (double)group_count(group);
    emit_start(run, group_job(group, 0), totals);
    while (!run->stopped && group_continue(group))
        emit_progress(run, (before + count * group_progress(group)) / (double)totals->total);
    for (size_t i = 0; i < group_count(group) && !run->stopped; i++) {
        struct job *job = group_job(group, i);
        size_t mark = run->env.platform->records->used;
        if (i > 0)
            emit_start(run, job, totals);
        if (run->stopped)
            return;
        group_finish(group, i);
        emit_result(job, mark);
        totals->counts[job->result->status]++;
    }
}

void run_benchmarks(struct run *run) {
    const struct platform *platform = run->env.platform;
    struct totals totals = {run->env.planned};
    struct job job;
    run->env.learned->start_ticks = platform->ticks(platform->ctx);
    jobs_begin(&run->jobs, &run->env, &run->selection);
    for (bool more = jobs_next(&run->jobs, &job); more;) {
        platform->records->used = run->records_mark;
        struct group *group = group_begin(&run->env);
        while (more && group_add(group, &job))
            more = jobs_next(&run->jobs, &job);
        run_group(run, group, &totals);
        if (run->stopped)
            return;
    }

    struct value *end = value_record(platform->records, "end");
    for (enum status status = 0; status < STATUS_UNKNOWN; status++)
        value_set_count(end, status_name(status), totals.counts[status]);
    platform->emit(platform->ctx, end);
}
