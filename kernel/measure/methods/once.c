#include "kernel/measure/methods/once.h"

#include "kernel/measure/methods/per_copy.h"
#include "kernel/measure/methods/shape.h"
#include "kernel/measure/sampling/driver.h"

extern const struct code reference_imul;

/* Its samples are far shorter than the references', so a block holds more of them. */
enum { BLOCK_SAMPLES = 8 * BLOCK_GAPS };
/* A value that each copy halves, at the least, has run out after so many. */
enum { EARLIER_COPIES = 64, EARLIER_BYTES = 16 * KIB };
/* A change of less may be the doing of what ran just before. */
#define CHANGE_LEAST 1.25

static void divide(struct estimate *estimate, double instructions) {
    double *const figures[] = {&estimate->ticks,       &estimate->cycles.value,     &estimate->cycles.low,
                               &estimate->cycles.high, &estimate->speeds[0].cycles, &estimate->speeds[1].cycles};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        *figures[i] /= instructions;
}

bool measure_once(struct job *job, const struct snippet *snippet, uint32_t instructions) {
    const struct snippet chain = {.body = reference_imul};
    struct experiment experiment = {{1, 0, (double)snippet->body.length / USUAL_INSTRUCTION_BYTES, CHAIN_LIMIT},
                                    {{snippet, {1}}, {snippet, {0}}},
                                    BLOCK_SAMPLES};
    for (uint32_t i = 0; i < CHAIN_LIMIT; i++) {
        experiment.series[THIRD + i] = (struct planned_series){&chain, {i}};
        experiment.design.multiplies[i] = (uint8_t)i;
    }
    const struct kept_samples *kept = check_cycle_timer(job) ? measure_experiment(job, &experiment) : NULL;
    if (!kept)
        return false;
    struct estimate estimate = table_estimate(job, 0);
    /* Other units lie some stages nearer to retirement than the multiplier, or further, and no chain shows that. */
    estimate.cycles.low = larger(estimate.cycles.low - estimate.multiply_cycles, smaller(estimate.cycles.value, 0));
    estimate.cycles.high += estimate.multiply_cycles;
    job_metric(job, "bias", estimate.bias, "cycles");
    divide(&estimate, instructions);

    bool has_figure = report_estimate(job, &estimate);
    if (!count_experiment(job, &experiment, instructions))
        return false;
    report_samples(job, &estimate, kept, instructions, instructions);
    if (known(estimate.cycles.value) && !job->timer->fenced)
        job_conclude(job, STATUS_NOISY, "the %s timer lets the snippet overlap it; use lfence", job->timer->name);
    return has_figure;
}

/* The later copy is the same single execution, with copies before it in the untimed init. */
void check_first_copy(struct job *job, const struct snippet *snippet) {
    struct snippet later = *snippet;
    struct visit visit;
    struct job aside = *job; /* A sample that fails here is no failure of the job. */
    struct result unused = *job->result;
    size_t linked = 0;
    aside.result = &unused;
    for (size_t i = 0; snippet->linkage && i < LINKED_PARTS; i++)
        linked += linkage_room(&snippet->linkage[i]);
    if (!(job->result->copies >= EARLIER_COPIES) || !known(job->result->cycles) || linked > 0 ||
        snippet->init.length == 0 || snippet->late_init.length > 0 ||
        snippet->body.length * EARLIER_COPIES > EARLIER_BYTES ||
        !driver_join(&aside, snippet->body, EARLIER_COPIES, (struct code){0}, &later.init) ||
        !driver_join(&aside, snippet->init, 1, later.init, &later.init))
        return;
    struct experiment experiment = {{1, 0, UNKNOWN}, {{snippet, {1}}, {&later, {1}}}, 4 * BLOCK_SAMPLES};
    if (!experiment_visit(&aside, &experiment, NULL, &visit))
        return;
    if (absolute(visit.figure) > larger(visit.core.multiply_cycles, (CHANGE_LEAST - 1) * job->result->cycles))
        job->result->warning =
            result_text(job->result,
                        "later copies cost %.0f cycles %s than the first, since each works on what the "
                        "last one left; set its operands in the snippet, or time one with --once",
                        absolute(visit.figure), visit.figure > 0 ? "less" : "more");
}
