#include "kernel/measure/run/task.h"

#include "kernel/measure/methods/slope.h"

void task_clear(struct job *job) {
    struct result *result = job->result;
    uint32_t flags = job->benchmark->flags;
    result_init(result, job->env->platform->records);
    job->records.count = 0;
    job->records.items = NULL;
    result->name = job->benchmark->name;
    result->timer = job->timer->name;
    result->kind = flags & BENCH_CHECK  ? RESULT_CHECK
                   : flags & BENCH_FORM ? RESULT_FORM
                   : flags & BENCH_PEAK ? RESULT_PEAK
                                        : RESULT_GENERAL;
    result->params = value_record(result->arena, NULL);
    for (size_t i = 0; i < PARAMETER_LIMIT && job->arguments[i].name; i++)
        argument_describe(&job->arguments[i], result->params);
    if (plan_flag(job->env->plan, SETTING_ONCE) && job->benchmark->snippet.body.length > 0)
        value_set_flag(result->params, "once", true);
}

static bool has_cost_per_copy(const struct benchmark *benchmark) {
    return benchmark->measure == measure_snippet || benchmark->flags & BENCH_SLOPE;
}

void task_check(struct job *job) {
    const char *missing = cpu_lacks(&job->env->cpu, job->timer->needs | job->benchmark->needs);
    bool needs_ring0 = job->benchmark->flags & BENCH_RING0 && !job->env->platform->ring0;
    /* Any other driver would mistake cycles for ticks. One that names its timer was written for it. */
    bool needs_ticks = job->timer->reads != READS_TICKS && !has_cost_per_copy(job->benchmark) && !job->benchmark->timer;
    bool has_no_code = job->benchmark->remark && job->benchmark->instructions == 0;
    job->is_finished = missing || needs_ring0 || needs_ticks || has_no_code;
    if (job->is_finished)
        task_clear(job);
    if (missing)
        job_conclude(job, STATUS_SKIPPED, "this CPU does not offer %s", missing);
    else if (needs_ring0)
        job_conclude(job, STATUS_SKIPPED, "needs ring 0, so only the image can run it");
    else if (needs_ticks)
        job_conclude(job, STATUS_SKIPPED, "it is measured in ticks, and the %s timer reads core cycles",
                     job->timer->name);
    else if (has_no_code) /* Its driver only says why. */
        job->benchmark->measure(job);
}

/* These settings want every sample in one place, and an emulator has no moments that differ. */
bool task_takes_turns(const struct job *job) {
    const struct environment *env = job->env;
    return has_cost_per_copy(job->benchmark) && !env->cpu.emulated && !plan_given(env->plan, SETTING_SAMPLES) &&
           !plan_flag(env->plan, SETTING_ESTIMATORS) && !plan_given(env->plan, SETTING_UNROLL);
}

static void finish(struct job *job) {
    static const char *const event_names[EVENT_COUNT] = {"context_switches", "interrupts", "nmis", "smis"};
    job->result->seconds = job_nanoseconds(job, (double)job->ticks) / 1e9;
    for (size_t i = 0; i < EVENT_COUNT && job->result->status != STATUS_SKIPPED; i++)
        RESULT_ADD(job->result, events, event_names[i], job->events.count[i]);
    if (plan_given(job->env->plan, SETTING_EVENTS) && job->result->counters.count == 0 && was_measured(job->result))
        job_note(job, "no events are counted, since it has no cost per copy");
    job->is_finished = true;
}

static void call_driver(void *argument) {
    struct job *job = argument;
    job->benchmark->measure(job);
}

void task_call(struct job *job) {
    const struct platform *platform = job->env->platform;
    size_t records_mark = platform->records->used, arena_mark = platform->arena->used;
    task_clear(job);
    job->history->is_pending = false;
    if (job->history->takes_turns)
        job_shift_memory(job);
    if (job->benchmark->flags & BENCH_MEMORY)
        harness_clear_areas(&job->env->harness);
    job->start_ticks = job_now(job);
    if (job->env->is_contained)
        job_count_events(job, call_driver, job);
    else
        call_driver(job);
    job->ticks += job_now(job) - job->start_ticks;
    if (job->history->is_pending && was_measured(job->result))
        platform->records->used = records_mark;
    else
        finish(job);
    platform->arena->used = arena_mark;
}
