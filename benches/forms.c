#include "benches/forms.h"

#include "kernel/measure/methods/once.h"
#include "kernel/measure/methods/per_copy.h"
#include "kernel/measure/methods/slope.h"
#include "kernel/measure/sampling/driver.h"

extern const struct code clear_exceptions, store_exceptions;

/* Many cores take a slow path for a denormal, and a quick one for a value that has decayed to infinity or NaN. MXCSR
 * remembers each: Intel SDM volume 1, section 10.2.3. So does the x87's status word, in the same bits. */
static void check_values(struct job *job, const struct snippet *snippet, enum status troubled) {
    static const char *const troubles[] = {"an invalid operand", "a denormal", "a division by zero", "an overflow",
                                           "an underflow"};
    uint32_t *mxcsr = (uint32_t *)driver_area(job, AREA_RSP) - 16, copies = driver_longest_sample(job);
    uint32_t *x87_status = mxcsr + 1;
    *mxcsr = UINT32_MAX;
    *x87_status = 0;
    if (copies == 0 || !driver_run_untimed(job, snippet, clear_exceptions, store_exceptions, &copies))
        return;
    uint32_t raised = (*mxcsr | *x87_status) & ((1U << COUNT_OF(troubles)) - 1);
    if (*mxcsr == UINT32_MAX) {
        job_invalidate(job, "a run of %u copies did not reach its end", copies);
    } else if (raised) {
        job_invalidate(job, "its values do not stay ordinary: %u copies met %s", copies,
                       troubles[__builtin_ctz(raised)]);
        job->result->status = troubled;
    }
}

void form_describe(struct job *job) {
    struct span form = span_of(job->benchmark->summary), group = span_cut(&form, ":", NULL);
    job->result->group = result_text(job->result, "%.*s", SPAN_ARGUMENTS(group));
    job->result->form = result_text(job->result, "%.*s", SPAN_ARGUMENTS(span_trim(form)));
}

/* Zen 5 runs a dense chain of one-cycle vector operations at two cycles a link, and the same chain at one if NOPs space
 * it out. So a chain that reads between those gets a second point. With its NOPs, a link fills one cycle of the widest
 * dispatch. */
enum { DENSE, SPACED, NOP = 0x90, NOPS_A_LINK = 7 };

static bool visit(struct job *job, void *subjects, size_t index, struct visit *out) {
    return slope_visit(job, (struct subject *)subjects + index, (struct slope *)job->history->state + index, out);
}

static bool spaced_is_faster(const struct job *job) {
    return job->history->points[SPACED].visits.count > 0 &&
           table_estimate(job, SPACED).cycles.high * (1 + 2 * TRUSTED_ERROR) < table_estimate(job, DENSE).most_cycles;
}

static void review(struct job *job, void *subjects) {
    struct table_point *points = job->history->points;
    double dense = table_estimate(job, DENSE).most_cycles;
    bool is_open = points[SPACED].visits.count > 0 && (spaced_is_faster(job) || !table_estimate(job, SPACED).is_quiet);
    points[DENSE].need = spaced_is_faster(job) ? NEED_FEWEST : NEED_TRUST;
    points[SPACED].need = !(dense > 1 + 2 * TRUSTED_ERROR && dense < 2.5) ? NEED_NONE
                          : is_open                                       ? NEED_TRUST
                                                                          : NEED_FEWEST;
    for (size_t i = DENSE; i <= SPACED; i++)
        if (points[i].need != NEED_NONE || i == DENSE)
            need_samples(job, i, &((struct slope *)job->history->state)[i].kept);
}

static bool measure_chain(struct job *job, const struct snippet *chain, uint32_t links) {
    struct snippet spaced = *chain;
    struct subject subjects[] = {{chain, links}, {&spaced, links, .is_padded = true}};
    struct point_table table = {COUNT_OF(subjects), COUNT_OF(subjects) * sizeof(struct slope), visit, review, subjects};
    struct history *history = table_open(job, &table);
    struct slope *slopes = history ? history->state : NULL;
    if (!history || !check_cycle_timer(job) || !keep_samples_for(job, &slopes[DENSE].kept) ||
        !keep_samples_for(job, &slopes[SPACED].kept) ||
        !driver_join(job, (struct code){&(uint8_t){NOP}, 1}, (size_t)links * NOPS_A_LINK, chain->body, &spaced.body))
        return false;
    history->points[SPACED].need = history->passes == 0 ? NEED_NONE : history->points[SPACED].need;
    if (!table_measure(job, &table))
        return false;
    bool is_tried = history->points[SPACED].visits.count >= READINGS_LEAST;
    size_t index = is_tried && spaced_is_faster(job) ? SPACED : DENSE;
    struct estimate estimate = table_estimate(job, index), dense = table_estimate(job, DENSE);
    if (index == SPACED) {
        estimate.speeds[0] = (struct found_speed){estimate.cycles.value, estimate.readings};
        estimate.speeds[1] = (struct found_speed){dense.most_cycles, dense.readings};
        estimate.speeds_cause = "with NOPs between the links, and as a dense chain";
    } else if (is_tried && estimate.doubt == DOUBT_NONE && !table_estimate(job, SPACED).is_quiet) {
        estimate.doubt = DOUBT_SHARED;
        estimate.cycles.low = 1;
    }
    return slope_report(job, &subjects[index], &slopes[index], &estimate);
}

void form_measure(struct job *job, const struct snippet *snippet, enum status troubled) {
    uint32_t instructions = job->benchmark->instructions;
    bool is_chain = job->benchmark->flags & BENCH_LATENCY && !job->env->cpu.emulated;
    describe_snippet(job, snippet);
    if (plan_flag(job->env->plan, SETTING_ONCE))
        measure_once(job, snippet, instructions);
    else if ((is_chain ? measure_chain : measure_slope)(job, snippet, instructions))
        check_values(job, snippet, troubled);
}

void measure_form(struct job *job) {
    form_measure(job, &job->benchmark->snippet, STATUS_FAILED);
    form_describe(job);
}
