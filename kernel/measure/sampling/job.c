#include "kernel/measure/sampling/job.h"

#include "kernel/measure/stats/stats.h"

/* Of the budget, for a benchmark that is one of hundreds. Under an emulator there is no quiet moment to wait for. */
#define BRIEF_SHARE (1.0 / 3)
#define BRIEF_SHARE_EMULATED 0.02
/* For a function, whose figure needs visits at several layouts, and for a single execution, which is far shorter
 * than the TSC's step. */
#define CALLS_SHARE 3
/* A launch has the clock only from before and after it, which is off by about a percent. So it takes some dozens. */
#define LAUNCHES_SHARE 6.0

uint64_t seconds_to_ticks(const struct environment *env, double seconds) {
    double claimed_hz = known(env->cpu.claimed_tsc_hz) ? env->cpu.claimed_tsc_hz : 2e9;
    return (uint64_t)nearest_whole(seconds * (known(env->tsc_hz) ? env->tsc_hz : claimed_hz));
}

double job_step(const struct job *job) {
    return larger(job->env->step_ticks, 1);
}

uint64_t job_now(const struct job *job) {
    return job->env->platform->ticks(job->env->platform->ctx);
}

double job_nanoseconds(const struct job *job, double ticks) {
    return ticks * 1e9 / job->env->tsc_hz;
}

bool job_build(struct job *job, const struct snippet *snippet, const struct timer *timer, struct shape shape,
               struct program *program) {
    return harness_build(&job->env->harness, snippet, timer, shape, program) ||
           job_conclude(job, STATUS_FAILED, "%u copies of the snippet do not fit in the harness", shape.unroll);
}

bool job_build_alone(struct job *job, const struct snippet *snippet, const struct timer *timer, struct shape shape,
                     struct program *program) {
    harness_open(&job->env->harness);
    bool built = job_build(job, snippet, timer, shape, program);
    harness_seal(&job->env->harness);
    return built;
}

bool job_heartbeat(struct job *job, double extra_seconds) {
    const struct platform *platform = job->env->platform;
    if (platform->heartbeat)
        platform->heartbeat(platform->ctx);
    double timeout = plan_number(job->env->plan, SETTING_TIMEOUT);
    if (job->result && known(timeout) &&
        job_now(job) - job->start_ticks > seconds_to_ticks(job->env, timeout + extra_seconds))
        return job_conclude(job, STATUS_FAILED, "timed out: not finished within the timeout of %g s", timeout);
    return true;
}

void job_shift_memory(struct job *job) {
    enum { SHIFT_PAGES = 64 };
    arena_take(job->env->platform->arena, next_random(&job->env->harness.random) % SHIFT_PAGES * PAGE_BYTES, 1);
}

void *job_take(struct job *job, size_t count, size_t size_bytes) {
    struct arena *arena = job->env->platform->arena;
    void *memory = arena_take(arena, count * size_bytes, 64);
    if (!memory)
        job_conclude(job, STATUS_FAILED, "needs %zu MiB more memory, and %zu MiB are free; ask for fewer samples",
                     (count * size_bytes + MIB - 1) / MIB, arena_free_bytes(arena) / MIB);
    return memory;
}

/* Linux's table of interrupts grows with the CPUs. Where reading it twice would take as long as a visit, they go
 * uncounted. */
static struct events count_events(const struct job *job) {
    enum { COUNTINGS_LEAST = 16, BUDGET_PARTS = 128 };
    struct learned *learned = job->env->learned;
    struct events events = {{UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN}};
    if (job->benchmark->flags & BENCH_SLOPE && learned->countings >= COUNTINGS_LEAST &&
        learned->counting_ticks > job_budget_ticks(job) / BUDGET_PARTS)
        return events;
    uint64_t start = job_now(job);
    job->env->platform->count_events(job->env->platform->ctx, &events);
    uint64_t ticks = job_now(job) - start;
    learned->counting_ticks = learned->countings++ == 0 ? ticks : smaller_size(ticks, learned->counting_ticks);
    return events;
}

void job_count_events(struct job *job, void (*work)(void *argument), void *argument) {
    job->env->harness.random += job_now(job) * !job->env->cpu.emulated; /* Each worker starts with its parent's. */
    struct events before = count_events(job);
    work(argument);
    struct events after = count_events(job);
    for (size_t i = 0; i < EVENT_COUNT; i++)
        job->events.count[i] += after.count[i] - before.count[i];
}

struct contained {
    struct job *job;
    void (*work)(void *argument);
    void *argument;
};

static void run_contained(void *argument) {
    const struct contained *contained = argument;
    job_count_events(contained->job, contained->work, contained->argument);
}

bool job_contain(struct job *job, void (*work)(void *argument), void *argument) {
    const struct platform *platform = job->env->platform;
    size_t mark = platform->arena->used;
    static struct contained contained; /* In the image, this stack is out of the work's reach. */
    struct reason why;
    contained = (struct contained){job, work, argument};
    if (job->env->is_contained)
        work(argument);
    else if (!platform->contain(platform->ctx, run_contained, &contained, &why))
        job_conclude(job, STATUS_FAILED, "%s", why.text);
    platform->arena->used = mark;
    return was_measured(job->result);
}

size_t job_sample_limit(const struct job *job, size_t fallback) {
    double samples = plan_number(job->env->plan, SETTING_SAMPLES);
    return known(samples) ? (size_t)samples : fallback;
}

uint64_t job_budget_ticks(const struct job *job) {
    const struct plan *plan = job->env->plan;
    bool brief = job->benchmark && job->benchmark->flags & BENCH_BRIEF;
    bool calls = job->benchmark && (job->benchmark->flags & BENCH_CALLS || (!brief && plan_flag(plan, SETTING_ONCE)));
    double share = calls ? CALLS_SHARE : !brief ? 1 : job->env->cpu.emulated ? BRIEF_SHARE_EMULATED : BRIEF_SHARE;
    share = job->benchmark && job->benchmark->flags & BENCH_LAUNCHES ? LAUNCHES_SHARE : share;
    return seconds_to_ticks(job->env,
                            smaller(share * plan_number(plan, SETTING_BUDGET), plan_number(plan, SETTING_TIMEOUT) / 2));
}

uint64_t job_deadline(const struct job *job, double share) {
    return plan_given(job->env->plan, SETTING_SAMPLES)
               ? 0
               : job_now(job) + (uint64_t)(share * (double)job_budget_ticks(job));
}

const struct argument *job_argument(const struct job *job, const char *name) {
    for (const struct argument *argument = job->arguments; argument < job->arguments + PARAMETER_LIMIT; argument++)
        if (argument->name && text_equal(argument->name, name))
            return argument;
    return NULL;
}

bool job_conclude(struct job *job, enum status status, const char *format, ...) {
    struct reason why;
    va_list arguments;
    va_start(arguments, format);
    text_vformat(why.text, sizeof why.text, format, arguments);
    va_end(arguments);
    if (job->result) { /* What the run measures for itself has none. */
        job->result->status = status;
        job->result->reason = result_text(job->result, "%s", why.text);
    }
    return false;
}

struct value *job_add_record(struct job *job, const char *type) {
    struct value *record = value_record(job->result->arena, type);
    value_set_text(record, "name", job->result->name);
    struct value *params = value_object(record, "params");
    if (params && job->result->params) {
        params->first = job->result->params->first;
        params->last = job->result->params->last;
    }
    LIST_ADD(job->result->arena, job->records, record);
    return record;
}

struct distribution distribution_of(struct job *job, uint64_t *samples, size_t count, double step) {
    struct point histogram[HISTOGRAM_LIMIT];
    sort_ticks(samples, count);
    struct summary summary = summarise(samples, count);
    return (struct distribution){
        (double)count,        (double)count_disturbed(samples, count, step),
        (double)summary.min,  (double)summary.median,
        (double)summary.mode, summary.mean,
        summary.deviation,    (double)summary.p99,
        (double)summary.max,  result_points(job->result, histogram, make_histogram(samples, count, histogram))};
}

void job_distribution(struct job *job, uint64_t *samples, size_t count) {
    job->result->in_ticks = distribution_of(job, samples, count, job_step(job));
}
