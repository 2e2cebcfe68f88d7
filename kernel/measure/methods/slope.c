#include "kernel/measure/methods/slope.h"

#include "kernel/measure/methods/once.h"
#include "kernel/measure/methods/per_copy.h"
#include "kernel/measure/sampling/driver.h"

enum { SHOWN_BYTES = 8192 };

/* Longer code pushes the references out of the micro-op cache. */
enum { UNOBTRUSIVE_BYTES = 4096 };

/* Of other code only the length is known. */
static double instructions_in_copy(const struct job *job, const struct subject *subject) {
    if (job->benchmark->flags & (BENCH_LATENCY | BENCH_FORM) || subject->instructions > 1)
        return subject->is_padded ? UNKNOWN : 1;
    return (double)subject->snippet->body.length / USUAL_INSTRUCTION_BYTES;
}

/* A `middle` with no copies is left out. */
static struct experiment between(const struct job *job, const struct subject *subject, struct shape longer,
                                 struct shape base, struct shape middle) {
    const struct snippet *snippet = subject->snippet;
    return (struct experiment){
        {(shape_copies(longer) - shape_copies(base)) * subject->instructions,
         middle.unroll > 0 ? (shape_copies(middle) - shape_copies(base)) * subject->instructions : 0,
         instructions_in_copy(job, subject)},
        {{snippet, longer}, {snippet, base}, {snippet, middle}},
        BLOCK_GAPS,
        longer.unroll * snippet->body.length > UNOBTRUSIVE_BYTES};
}

/* From a quarter of the copies to all; half of them shows whether the slope is straight. */
static struct experiment up_to(const struct job *job, const struct subject *subject, struct shape longer) {
    struct shape base = longer, middle = longer;
    *(longer.unroll >= QUARTERS ? &base.unroll : &base.loops) /= QUARTERS;
    *(longer.unroll >= QUARTERS ? &middle.unroll : &middle.loops) /= 2;
    return between(job, subject, longer, base, middle);
}

/* Some code runs at a speed that depends on the number of passes, and another run will find a slightly different one.
 * So most visits do too, by up to a quarter. The others give the distribution. */
bool slope_visit(struct job *job, const struct subject *subject, struct slope *slope, struct visit *out) {
    if (slope->sizing.shape.unroll == 0 && !size_samples(job, subject, &slope->sizing))
        return false;
    struct shape shape = slope->sizing.shape;
    uint64_t pass = job->history->passes;
    uint32_t quarter = shape.loops / 4;
    bool is_varied = (slope->kept.count > 0 || !slope->kept.subject) && pass % 4 != 0 && shape.unroll > 1 &&
                     !plan_given(job->env->plan, SETTING_COPIES) && !plan_given(job->env->plan, SETTING_SAMPLES);
    if (is_varied)
        shape.loops += next_random(&pass) % (2 * quarter + 1) - quarter;
    struct experiment experiment = up_to(job, subject, shape);
    return experiment_visit(job, &experiment, is_varied || !slope->kept.subject ? NULL : &slope->kept, out);
}

static bool conclude(struct job *job, const struct experiment *experiment, const struct kept_samples *kept,
                     struct estimate *estimate, uint32_t instructions) {
    bool has_slope = estimate->ticks > 0;
    if (!has_slope)
        estimate->ticks = estimate->cycles.value = estimate->cycles.low = estimate->cycles.high = UNKNOWN;
    if (job->benchmark->flags & BENCH_LATENCY && estimate->cycles.high < 1 - 4 * TRUSTED_ERROR)
        job_note(job, "folded: this core merges such a chain at rename and runs several links in a cycle");
    bool has_figure = report_estimate(job, estimate);
    if (!count_experiment(job, experiment, 1))
        return false;
    report_samples(job, estimate, kept, shape_copies(experiment->series[SUBJECT].shape) * instructions,
                   experiment->design.copies);
    if (!has_slope)
        job_conclude(job, STATUS_NOISY, "more copies took no longer than fewer, so there is no slope; try --once");
    return has_figure;
}

bool slope_report(struct job *job, const struct subject *subject, struct slope *slope, struct estimate *estimate) {
    struct experiment experiment = up_to(job, subject, slope->sizing.shape);
    if (!slope->sizing.keeps_r15)
        job_note(job, "the code changes R15, which would count the loop, so the copies run without one");
    if (slope->sizing.shape.unroll < QUARTERS)
        job_note(job, "it is large, so one copy runs in a loop, whose jump counts too");
    return conclude(job, &experiment, &slope->kept, estimate, subject->instructions);
}

static bool visit(struct job *job, void *subject, size_t index, struct visit *out) {
    return slope_visit(job, subject, job->history->state, out);
}

static void review(struct job *job, void *subject) {
    need_samples(job, 0, &((struct slope *)job->history->state)->kept);
}

bool measure_slope(struct job *job, const struct snippet *snippet, uint32_t instructions) {
    struct subject subject = {snippet, instructions};
    struct point_table table = {1, sizeof(struct slope), visit, review, &subject};
    struct slope *slope = table_open(job, &table) ? job->history->state : NULL;
    if (!slope || !check_cycle_timer(job) || !keep_samples_for(job, &slope->kept) || !table_measure(job, &table))
        return false;
    struct estimate estimate = table_estimate(job, 0);
    return slope_report(job, &subject, slope, &estimate);
}

bool measure_shapes(struct job *job, const struct snippet *snippet, struct shape base, struct shape longer) {
    struct experiment experiment = between(job, &(struct subject){snippet, 1}, longer, base, (struct shape){0});
    const struct kept_samples *kept = measure_experiment(job, &experiment);
    if (!kept)
        return false;
    struct estimate estimate = table_estimate(job, 0);
    return conclude(job, &experiment, kept, &estimate, 1);
}

static const char *in_hex(struct job *job, struct code code) {
    char *hex = code.length > 0 && code.length <= SHOWN_BYTES
                    ? ARENA_ARRAY(job->result->arena, char, 2 * code.length + 1)
                    : NULL;
    if (hex)
        text_hex(hex, code.bytes, code.length);
    return hex;
}

void describe_snippet(struct job *job, const struct snippet *snippet) {
    driver_name_code(job, snippet);
    job->result->bytes = in_hex(job, snippet->body);
    job->result->init_bytes = in_hex(job, snippet->init);
    job->result->late_init_bytes = in_hex(job, snippet->late_init);
}

void measure_snippet(struct job *job) {
    const struct benchmark *benchmark = job->benchmark;
    describe_snippet(job, &benchmark->snippet);
    if (plan_flag(job->env->plan, SETTING_ONCE))
        measure_once(job, &benchmark->snippet, benchmark->instructions);
    else if (measure_slope(job, &benchmark->snippet, benchmark->instructions) && benchmark->flags & BENCH_MEMORY)
        check_first_copy(job, &benchmark->snippet);
}
