#include "kernel/measure/versus/verify.h"

#include "kernel/measure/functions/buffers.h"
#include "kernel/measure/sampling/scheduler.h"
#include "kernel/measure/versus/outputs.h"

/* For each rival. After the first time only the essential trials are made, after the second only one call in each, and
 * after the third only the first two. The first two times go by the quickest call, so that a busy machine checks no
 * less. */
#define ALL_TRIALS_SECONDS 0.02
#define ALL_SEEDS_SECONDS 0.1
#define LONGEST_SECONDS 1.0
/* With 4,096 random bytes, a given value is missed once in nine million times. */
enum { TRIALS_LIMIT = 512, ESSENTIAL_TRIALS = 8, SEEDS_MOST = 4096, ELEMENTS_WANTED = 4 * SEEDS_MOST };

/* No size is above the one asked for, which may be all that the code has room for. A tight trial puts each buffer's end
 * at its guard page. That breaks the promised alignment, so nothing else counts there. */
static const struct trial {
    size_t shortfall;
    enum pattern pattern;
    bool is_tight;
} trials[] = {{0},
              {1},
              {0, .is_tight = true},
              {1, .is_tight = true},
              {0, PATTERN_ZEROS},
              {0, PATTERN_ONES},
              {0, PATTERN_LEAST},
              {0, PATTERN_MOST},
              {1, PATTERN_ZEROS},
              {1, PATTERN_ONES},
              {1, PATTERN_LEAST},
              {1, PATTERN_MOST},
              {2},
              {7},
              {12},
              {16},
              {31},
              {32}};

/* It lies in the history's scratch, and so outlives a worker that dies. */
struct check {
    struct job *job;
    const struct entrant *entrants[2];
    struct side sides[2];
    size_t next;               /* Of the trials. */
    const struct side *blamed; /* For what has gone wrong, or would if the worker died now. May be NULL. */
    uint64_t start_ticks, calls, least_ticks, seed;
    struct trial trial;
    struct number n;
    bool is_taken[TRIALS_LIMIT], varies[OUTPUT_COUNT], has_value, has_output;
    const char *breach; /* The baseline's own, which is then allowed to all. */
    double scales[OUTPUT_COUNT];
};

static bool is_late(const struct check *check) {
    return job_now(check->job) - check->start_ticks > seconds_to_ticks(check->job->env, LONGEST_SECONDS);
}

static bool has_spent(const struct check *check, double seconds) {
    return check->calls * check->least_ticks > seconds_to_ticks(check->job->env, seconds);
}

static bool is_rehearsal(const struct check *check) {
    return check->entrants[0] == check->entrants[1];
}

/* A function of a number has no sizes, and is given the numbers below it. False if there is no such trial. */
static bool choose_trial(struct check *check) {
    const struct number *asked = check->entrants[0]->n;
    bool has_buffers = check->sides->input.buffer_count > 0;
    size_t count = has_buffers ? COUNT_OF(trials) : check->has_value ? TRIALS_LIMIT : 1;
    if (check->next >= (plan_flag(check->job->env->plan, SETTING_MAY_DIFFER) ? 1 : count))
        return false;
    check->trial = has_buffers ? trials[check->next] : (struct trial){check->next};
    check->n = asked ? *asked : (struct number){UNKNOWN};
    size_t shortfall = check->trial.shortfall;
    if (shortfall > 0 && !(check->n.whole && check->n.real >= (double)(has_buffers ? 2 * shortfall : shortfall + 1)))
        return false;
    check->n = (struct number){check->n.real - (double)shortfall, check->n.magnitude - shortfall, check->n.whole};
    for (size_t i = 0; i < 2; i++)
        if (!input_read(&check->sides[i].input, check->job->env->plan, check->entrants[i]->executable,
                        check->entrants[i]->function, asked ? &check->n : NULL, &(struct reason){0}))
            return false;
    return true;
}

static bool report_overrun(struct check *check, const struct side *side, const struct buffer *buffer, const char *deed,
                           int64_t offset) {
    check->blamed = side;
    return job_conclude(check->job, STATUS_FAILED, "it %s %s of %s, at offset %jd of %zu bytes", deed,
                        offset < 0 ? "before the start" : "past the end",
                        parameter_name(side->function, buffer->parameter).text, offset, buffer->size_bytes);
}

static bool stayed_inside(struct check *check, const struct side *side) {
    int64_t offset;
    for (const struct buffer *b = side->input.buffers; b < side->input.buffers + side->input.buffer_count; b++)
        if (buffer_was_overrun(b, &offset))
            return report_overrun(check, side, b, "writes", offset);
    return true;
}

static bool explain_fault(struct check *check, const struct side *side) {
    enum { VECTOR_PAGE_FAULT = 14 };
    uint64_t address = side->process->fault.vector == VECTOR_PAGE_FAULT ? side->process->fault.address : 0;
    for (const struct buffer *b = side->input.buffers; b < side->input.buffers + side->input.buffer_count; b++)
        if (address >= (uintptr_t)b->room - PAGE_BYTES && address < (uintptr_t)b->room_end + PAGE_BYTES)
            return report_overrun(check, side, b, "reads or writes", (int64_t)(address - (uintptr_t)b->start));
    check->blamed = check->trial.is_tight ? NULL : side;
    return false;
}

static bool call(struct check *check, struct side *side) {
    const struct executable *executable = side->process->executable;
    const struct executable_function *setup = &executable->functions[executable->header.function_count];
    struct arguments arguments;
    check->blamed = check->trial.is_tight ? NULL : side;
    buffers_fill(&side->input, check->seed, check->trial.pattern);
    if (executable->header.has_setup) {
        input_arguments(&side->input, setup, &arguments);
        if (!process_call(side->process, setup, &arguments, &side->returned))
            return explain_fault(check, side);
    }
    for (size_t i = 0; side != check->sides && !check->has_output && i < side->input.buffer_count; i++)
        check->has_output = !outputs_agree(check->sides, i, (struct tolerance){0, &(double){0}}, &(struct reason){0});
    input_arguments(&side->input, side->function, &arguments);
    if (!process_call(side->process, side->function, &arguments, &side->returned))
        return explain_fault(check, side);
    const char *breach = process_breach(side->process);
    check->breach = is_rehearsal(check) && breach ? breach : check->breach;
    return !breach || breach == check->breach ||
           job_conclude(check->job, STATUS_FAILED, "it does not preserve %s, as the ABI requires", breach);
}

static bool compare(struct check *check) {
    const struct plan *plan = check->job->env->plan;
    const struct side *sides = check->sides;
    bool is_random = check->trial.pattern == PATTERN_RANDOM && sides->input.buffer_count > 0;
    double relative = plan_given(plan, SETTING_TOLERANCE)
                          ? plan_number(plan, SETTING_TOLERANCE)
                          : larger(rounding_tolerance(&sides[0], check->n.real, is_random),
                                   rounding_tolerance(&sides[1], check->n.real, is_random));
    struct reason why;
    for (size_t i = 0; i < OUTPUT_COUNT && !plan_flag(plan, SETTING_MAY_DIFFER) && !check->trial.is_tight; i++) {
        struct tolerance tolerance = {relative, &check->scales[i],
                                      is_rehearsal(check) && check->trial.pattern == PATTERN_RANDOM};
        if ((i >= sides->input.buffer_count && i != OUTPUT_RETURNED) || check->varies[i] ||
            outputs_agree(sides, i, tolerance, &why))
            continue;
        if (!is_rehearsal(check))
            return job_conclude(check->job, STATUS_FAILED, "%s", why.text);
        check->varies[i] = true;
    }
    return true;
}

/* Canaries stay as they are from call to call, so two looks at them will do. */
static bool make_calls(struct check *check) {
    const struct buffer *first = check->sides->input.buffers;
    bool wants_seeds = first->size_bytes > 0 && check->trial.pattern == PATTERN_RANDOM && !check->trial.is_tight;
    size_t wanted = wants_seeds ? ELEMENTS_WANTED * type_size(first->type) / first->size_bytes : 0;
    size_t seeds = 1 + smaller_size(wanted, SEEDS_MOST) / (check->next < ESSENTIAL_TRIALS ? 1 : ESSENTIAL_TRIALS);
    for (size_t i = 0; i < seeds; i++) {
        uint64_t start = job_now(check->job);
        seeds = has_spent(check, ALL_SEEDS_SECONDS) || is_late(check) ? i + 1 : seeds;
        check->seed = check->next * 10000 + i + 1;
        for (struct side *side = check->sides; side < check->sides + 2; side++)
            if (!call(check, side) || ((i == 0 || i == seeds - 1) && !stayed_inside(check, side)))
                return false;
        if (!compare(check))
            return false;
        check->blamed = NULL;
        check->least_ticks = smaller_size(job_now(check->job) - start, check->calls++ ? check->least_ticks : SIZE_MAX);
        if (!job_heartbeat(check->job, 0))
            return false;
    }
    return true;
}

static bool make_trial(struct check *check) {
    struct job *job = check->job;
    size_t mark = job->env->platform->arena->used, alignment = check->trial.is_tight ? 1 : BUFFER_ALIGNMENT;
    bool passed = buffers_take(&check->sides[0].input, job, 0, alignment) &&
                  buffers_take(&check->sides[1].input, job, 0, alignment) && make_calls(check);
    buffers_release(&check->sides[0].input, job);
    buffers_release(&check->sides[1].input, job);
    job->env->platform->arena->used = mark;
    check->is_taken[check->next] |= passed;
    return passed;
}

/* From the next on, until one fails. */
static void make_trials(void *argument) {
    struct check *check = argument;
    size_t loaded = 0, next = check->next;
    check->next = TRIALS_LIMIT; /* A program that does not start is for the race to report. */
    for (; loaded < 2; loaded++) {
        const struct entrant *entrant = check->entrants[loaded];
        check->sides[loaded].function = &entrant->executable->functions[entrant->function];
        check->sides[loaded].process = process_load(check->job, entrant->executable, true, (struct process_layout){0});
        if (!check->sides[loaded].process)
            break;
    }
    check->start_ticks = next == 0 ? job_now(check->job) : check->start_ticks;
    for (check->next = loaded == 2 ? next : TRIALS_LIMIT; check->next < TRIALS_LIMIT; check->next++) {
        bool is_spared = check->next >= ESSENTIAL_TRIALS && is_rehearsal(check) && has_spent(check, ALL_TRIALS_SECONDS);
        if (is_spared || (check->next > 1 && is_late(check)))
            continue;
        if ((is_rehearsal(check) || check->is_taken[check->next]) && choose_trial(check) && !make_trial(check))
            break;
    }
    while (loaded > 0)
        process_unload(check->sides[--loaded].process);
}

static struct reason describe_failure(const struct check *check) {
    static const char *const patterns[] = {"random data", "zeros", "ones", "the least values", "the greatest values"};
    struct reason words = {""};
    if (known(check->n.real))
        fail(&words, "at n = %.17g, ", check->n.real);
    if (check->sides->input.buffer_count > 0)
        text_append(words.text, sizeof words.text, "on %s with seed %ju, ", patterns[check->trial.pattern],
                    check->seed);
    text_append(words.text, sizeof words.text, "%s", check->job->result->reason);
    return words;
}

static struct finding check_rival(struct check *check) {
    struct job *job = check->job;
    struct result *result = job->result, before = *result;
    size_t mark = result->arena->used;
    struct reason difference = {""}, warning = {""};
    check->start_ticks = job_now(job);
    check->calls = 0;
    for (check->next = 0; check->next < TRIALS_LIMIT && !difference.text[0] && !is_late(check); check->next++) {
        check->blamed = NULL;
        bool passed = job_contain(job, make_trials, check);
        if (!passed && check->blamed == &check->sides[1] && !is_rehearsal(check) && !result->unanswered_calls)
            difference = describe_failure(check);
        else if (!passed && check->next % TRIALS_LIMIT == 0)
            fail(&warning, "the check against %s left out this size: %s", check->sides->name, result->reason);
        *result = before;
        result->arena->used = mark;
        job->ticks += job_now(job) - job->start_ticks;
        job->start_ticks = job_now(job); /* A rival that hangs is not to use up the others' timeout. */
    }
    return (struct finding){difference.text[0] ? result_text(result, "%s", difference.text) : NULL,
                            warning.text[0] ? result_text(result, "%s", warning.text) : NULL};
}

const char *verify_rivals(struct job *job, const struct entrant *entrants, const char *const *names, size_t count,
                          struct finding *out) {
    struct check *check = memset(job->history->scratch, 0, sizeof *check);
    check->job = job;
    check->entrants[0] = entrants;
    check->sides[0].name = names[0];
    for (size_t i = 0; i < count; i++) {
        uint32_t returns = type_kind(entrants[i].executable->functions[entrants[i].function].returns);
        check->has_value = check->has_value || (returns != TYPE_VOID && returns != TYPE_UNDECLARED);
    }
    for (size_t i = 0; i < count; i++) {
        check->entrants[1] = &entrants[i];
        check->sides[1].name = names[i];
        out[i] = check_rival(check);
    }
    for (size_t i = 0; i < OUTPUT_COUNT; i++)
        if (check->varies[i])
            out->warning =
                result_text(job->result, "an output of %s is not the same twice, so it was not compared", *names);
    if (check->breach)
        out->warning = result_text(job->result, "%s does not preserve %s, as the ABI requires", *names, check->breach);
    return check->has_value || check->has_output || plan_flag(job->env->plan, SETTING_MAY_DIFFER)
               ? NULL
               : "no output was compared: they change no buffer, and return no value of a declared type";
}
