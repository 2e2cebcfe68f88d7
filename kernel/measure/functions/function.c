#include "kernel/measure/functions/function.h"

#include "kernel/measure/methods/per_copy.h"

/* Arguments this far apart have to make a call this much longer. */
#define FAR_APART 16.0
#define GROWTH_LEAST 1.1
/* No core reads half as many bytes in a cycle. A smaller buffer than the second hides in the fences. */
enum { BYTES_A_CYCLE_MOST = 256, GROWING_BYTES_LEAST = 1024 };
enum { MXCSR_DENORMAL = 0x2, DISTRIBUTION_SAMPLES = 256 };

struct reason unsteadiness(const struct job *job, const struct call_series *series) {
    const char *unit = job->env->cpu.emulated ? "ticks" : "cycles";
    struct reason words = {""};
    if (series->pattern.has_trend)
        fail(&words,
             "it has no steady cost: over %zu calls it goes from %.4g to %.4g %s, and more calls would give another "
             "average",
             series->pattern.count, series->pattern.early, series->pattern.late, unit);
    else if (series->first_leads)
        fail(&words,
             "the first call takes %.0f %s and later ones %.3g, so they may find the work done; restore its input with "
             "--setup",
             series->first, unit, series->mean);
    return words;
}

static bool visit(struct job *job, void *entrant, size_t index, struct visit *out) {
    return series_visit(job, entrant, job->history->state, out);
}

static void check_last_call(struct callee *callee) {
    struct result *result = callee->job->result;
    struct reason later;
    if (!callee_call(callee, &later))
        return;
    if (callee->process->entry.mxcsr & MXCSR_DENORMAL)
        result->warning =
            "its later calls work on subnormal numbers, as MXCSR's flags show, and those are slow; restore its "
            "input with --setup";
    else if (!callee->setup && !callee->fresh && type_kind(callee->function->returns) != TYPE_POINTER &&
             !text_equal(text_or(result->returned, ""), later.text))
        result->warning = result_text(result,
                                      "calls return different values, first %s and then %s, so the timed calls may not "
                                      "do the work that the first did; restore its input with --setup",
                                      result->returned, later.text);
}

/* The series once more, with nothing taken out: for the distribution and the system calls. */
static void report_calls(struct callee *callee, const struct entrant *entrant) {
    struct job *job = callee->job;
    const struct call_series *calls = job->history->state;
    struct estimate estimate = table_estimate(job, 0);
    struct shape shape = {1, calls->copies > 1 ? (uint32_t)calls->copies : 0, .plain_loop = true};
    size_t least = calls->calls / calls->copies,
           samples = job_sample_limit(job, larger_size(least, DISTRIBUTION_SAMPLES));
    struct series series = {.ticks = job_take(job, samples, sizeof(uint64_t)), callee_prepare, callee};
    for (size_t i = 0; i < smaller_size(calls->warm_up, 2); i++)
        if (!callee_call(callee, &(struct reason){0}))
            return;
    if (!series.ticks || !job_build_alone(job, &callee->snippet, timer_for_ticks(job->timer), shape, &series.program) ||
        !sample_rounds(job, &series, 1, (struct rounds){samples, 0, job_deadline(job, 0.02), least}) ||
        !report_cycle_samples(job, &callee->snippet, shape, smaller_size(series.count, CYCLE_SAMPLES), callee_prepare,
                              callee))
        return;
    check_last_call(callee);
    if (was_measured(job->result) && report_estimate(job, &estimate))
        report_samples(job, &estimate, &(struct kept_samples){series.ticks, .count = series.count},
                       (double)calls->copies, UNKNOWN);
}

static void inspect(void *argument) {
    const struct inspection *inspection = argument;
    struct callee callee;
    if (!callee_open(&callee, inspection->job, inspection->entrant, 0))
        return;
    if (callee_describe(&callee))
        report_calls(&callee, inspection->entrant);
    callee_close(&callee);
}

/* UNKNOWN if the function cannot take that value, which is no failure of the job. */
static double cost_at(struct job *job, struct entrant entrant, const struct number *n) {
    struct result kept = *job->result;
    struct visit visit;
    entrant.n = n;
    bool visited = series_visit(job, &entrant, job->history->state, &visit);
    *job->result = kept;
    return visited ? visit.figure : UNKNOWN;
}

/* The smallest of the plan's arguments, if this one is the largest and lies far from it. Otherwise NULL. */
static const struct number *argument_to_compare(const struct number *own, const struct number_list *list) {
    const struct number *least = own;
    for (const struct number *number = list->values; number < list->values + list->count; number++) {
        if (absolute(number->real) > absolute(own->real))
            return NULL;
        least = absolute(number->real) < absolute(least->real) ? number : least;
    }
    return absolute(own->real) >= larger(2 * absolute(least->real), absolute(least->real) + FAR_APART) ? least : NULL;
}

static void check_growth(struct job *job, const struct entrant *entrant, double cost, double empty) {
    struct result *result = job->result;
    struct number_list *list = job_take(job, 1, sizeof *list);
    if (!list)
        return;
    parameter_values(job->env->plan, &(struct parameter){"arg", plan_text(job->env->plan, SETTING_ARG)}, list);
    const struct number *least = argument_to_compare(entrant->n, list);
    if (least && cost + empty < GROWTH_LEAST * (cost_at(job, *entrant, least) + empty))
        result->warning = result_text(result,
                                      "the cost does not grow with the argument from %.15g to %.15g: the compiler may "
                                      "have deleted the loop, or replaced it by a formula (see --disassemble)",
                                      least->real, entrant->n->real);
    else if (list->count == 1 && absolute(entrant->n->real) >= FAR_APART && cost < (GROWTH_LEAST - 1) * empty)
        result->warning = result_text(result,
                                      "the cost does not grow with the argument: at %.15g it is about that of an empty "
                                      "function, so the compiler may have deleted the work (see --disassemble)",
                                      entrant->n->real);
}

/* A parser that gives up at the first random byte has no cost per byte. */
static void add_per_element(struct job *job, const struct entrant *entrant, double cost) {
    bool by_bytes = job_argument(job, "bytes") != NULL;
    struct result *result = job->result;
    double n = entrant->n->real;
    struct number fewer = {
        .real = nearest_whole(n / FAR_APART), .magnitude = (uint64_t)nearest_whole(n / FAR_APART), .whole = true};
    if (n >= GROWING_BYTES_LEAST &&
        cost - cost_at(job, *entrant, &fewer) < larger(n / BYTES_A_CYCLE_MOST, (GROWTH_LEAST - 1) * cost))
        result->warning =
            result_text(result,
                        "the cost does not depend on the size from %.15g to %.15g, so there is none per %s: it may "
                        "give up on random input. Give it real input with --input",
                        fewer.real, n, by_bytes ? "byte" : "element");
    else if (known(result->cycles))
        report_scaled(job, by_bytes ? "cycles_per_byte" : "cycles_per_element", 1 / n, "cycles");
    else
        job_metric(job, by_bytes ? "ticks_per_byte" : "ticks_per_element", result->ticks / n, "ticks");
}

/* The average has waited for a quiet core, and so does the spread that stands beside it. */
static void report_spread(struct job *job, const struct entrant *entrant, const struct estimate *estimate) {
    enum { SURVEYS_MORE = 3 };
    struct call_series survey = *(struct call_series *)job->history->state, *series = &survey;
    for (int i = 0; i < SURVEYS_MORE && estimate->is_quiet && !survey.was_quiet; i++)
        if (!series_survey(job, entrant, &survey))
            return;
    if (!survey.was_quiet && job->result->status == STATUS_OK)
        job_note(job, "the median, p99 and maximum are from a moment when the core was shared, and may be too high");
    static const char *const names[][2] = {{"median_ticks", "median_cycles"},
                                           {"p99_ticks", "p99_cycles"},
                                           {"max_ticks", "max_cycles"},
                                           {"first_ticks", "first_cycles"},
                                           {"empty_call_ticks", "empty_call"}};
    const double costs[] = {series->median, series->p99, series->max, series->first, series->empty};
    bool in_cycles = known(estimate->cycles.value);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        job_metric(job, names[i][in_cycles], costs[i] * (in_cycles ? 1 : series->cycle_ticks),
                   in_cycles ? "cycles" : "ticks");
    job_metric(job, "bias", estimate->bias, "cycles");
    if (series->first_leads)
        job_metric(job, "first_leads", 1, "");
}

static void measure(struct job *job, struct entrant *entrant) {
    struct point_table table = {1, sizeof(struct call_series), visit, .ctx = entrant, .layouts = series_layouts(job)};
    struct result *result = job->result;
    if (!table_open(job, &table))
        return;
    struct call_series *series = job->history->state;
    if (series->calls == 0 && (!check_cycle_timer(job) || !series_survey(job, entrant, series)))
        return;
    series_choose_lengths(job, series, 1, entrant->is_back_to_back);
    if (!table_measure(job, &table) || !job_contain(job, inspect, &(struct inspection){job, entrant}) ||
        !report_counts(job, &table, 1))
        return;

    struct estimate estimate = table_estimate(job, 0);
    double cost = estimate.figure;
    job_metric(job, "calls", (double)series->calls, "calls");
    if (!entrant->is_back_to_back)
        report_spread(job, entrant, &estimate);
    if (layout_matters(&estimate)) {
        job_metric(job, "layout_least_cycles", estimate.least_cycles, "cycles");
        job_metric(job, "layout_most_cycles", estimate.most_cycles, "cycles");
    }
    if (unsteadiness(job, series).text[0])
        result->warning = result_text(result, "%s", unsteadiness(job, series).text);
    bool has_buffer =
        job_argument(job, "bytes") || text_holds(text_or(plan_text(job->env->plan, SETTING_ARGS), ""), '[');
    if (entrant->n && has_buffer && entrant->n->real > 0)
        add_per_element(job, entrant, cost);
    else if (entrant->n && !result->warning && !entrant->is_back_to_back)
        check_growth(job, entrant, cost, series->empty / 2);
    if (plan_flag(job->env->plan, SETTING_ONCE))
        job_note(job, "once makes no difference to a function, whose calls never overlap");
    if (type_kind(entrant->executable->functions[entrant->function].returns) == TYPE_UNDECLARED)
        job_note(job,
                 "no source declares it, so what it returned is RAX as it stands; a header in --code gives its type");
}

void measure_function(struct job *job, const struct executable *executable, size_t index) {
    struct entrant entrant = entrant_of(job, executable, index);
    measure(job, &entrant);
}

void measure_back_to_back(struct job *job, const struct executable *executable, size_t index) {
    struct entrant entrant = entrant_of(job, executable, index);
    entrant.is_back_to_back = true;
    measure(job, &entrant);
}
