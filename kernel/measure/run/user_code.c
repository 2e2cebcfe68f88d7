#include "kernel/measure/run/user_code.h"

#include "kernel/measure/functions/check.h"
#include "kernel/measure/functions/function.h"
#include "kernel/measure/functions/leak.h"
#include "kernel/measure/functions/rivals.h"
#include "kernel/measure/methods/fixed_shape.h"
#include "kernel/measure/plan/suite.h"
#include "kernel/measure/versus/entries.h"

static const struct user_benchmark *user_of(const struct job *job) {
    return (const struct user_benchmark *)job->benchmark;
}

static void measure_asm(struct job *job) {
    user_snippet_measure(job, &user_of(job)->snippet);
}

static void measure_c(struct job *job) {
    const struct user_benchmark *user = user_of(job);
    const struct argument *swept = job_argument(job, user->code->sweep.name);
    struct executable executable;
    if (functions_executable(job->env->plan, swept ? swept->index : 0, &executable))
        user->method(job, &executable, user->function);
    else
        job_conclude(job, STATUS_FAILED, "the plan holds no code for this value; write it again with --sweep");
}

static void measure_asm_versus(struct job *job) {
    const struct user_benchmark *users = user_of(job);
    const struct user_snippet *snippets[PAIRED_LIMIT];
    const char *names[PAIRED_LIMIT];
    for (size_t i = 0; i < users->code->rival_count; i++) {
        snippets[i] = &users[i].snippet;
        names[i] = users[i].name;
    }
    user_snippet_versus(job, snippets, names, users->code->rival_count);
}

static void measure_c_versus(struct job *job) {
    const struct user_benchmark *user = user_of(job);
    const struct argument *swept = job_argument(job, user->code->sweep.name);
    struct rival_code *rivals = job_take(job, user->code->rival_count, sizeof *rivals);
    struct entrant entrants[PAIRED_LIMIT];
    const char *names[PAIRED_LIMIT];
    for (size_t i = 0; rivals && i < user->code->rival_count; i++) {
        if (!rival_at(job->env->plan, swept ? swept->index : 0, user->function, i, &rivals[i])) {
            job_conclude(job, STATUS_FAILED, "the plan lacks a rival's code; write it with 'baretick versus'");
            return;
        }
        entrants[i] = entrant_of(job, &rivals[i].executable, rivals[i].function);
        names[i] = rivals[i].name;
    }
    if (rivals)
        race_functions(job, entrants, names, user->code->rival_count);
}

static struct user_benchmark *add(struct user_code *code, enum origin origin, const char *prefix, struct span name) {
    static const struct benchmark kinds[ORIGIN_COUNT] = {
        [FROM_ASM] = {.summary = "Your own snippet",
                      measure_asm,
                      .instructions = 1,
                      .flags = BENCH_MEMORY | BENCH_SLOPE},
        [FROM_SNIPPET_FILE] = {.summary = "From your snippet file", measure_asm, .flags = BENCH_MEMORY | BENCH_SLOPE},
        [FROM_C] = {.summary = "Your own function", measure_c, .instructions = 1, .flags = BENCH_SLOPE | BENCH_CALLS},
    };
    struct user_benchmark *user = &code->benchmarks[code->count++];
    *user = (struct user_benchmark){kinds[origin], origin, code};
    text_format(user->name, sizeof user->name, "%s%.*s", prefix, SPAN_ARGUMENTS(name));
    user->benchmark.name = user->name;
    user->benchmark.parameters = user->parameters;
    return user;
}

static struct benchmark *add_snippet(struct user_code *code, enum origin origin, struct span name,
                                     const struct user_snippet *snippet) {
    struct user_benchmark *user = add(code, origin, "", name);
    user->snippet = *snippet;
    user->benchmark.snippet.body = parts_get(&snippet->parts[PART_BODY], 0).code;
    if (snippet->sweep.name[0])
        user->parameters[0] = (struct parameter){user->snippet.sweep.name, snippet->sweep.list};
    return &user->benchmark;
}

static bool read_asm(const struct plan *plan, struct user_code *out, struct reason *why) {
    struct user_snippet snippet;
    if (!user_snippet_of_plan(plan, &snippet, why))
        return false;
    if (snippet.parts[PART_BODY].longest > 0)
        add_snippet(out, FROM_ASM, span_of(USER_SNIPPET_NAME), &snippet);
    return true;
}

bool is_benchmark_name(struct span name) {
    for (size_t i = 0; i < name.length; i++)
        if (!text_holds("abcdefghijklmnopqrstuvwxyz0123456789.-_", name.start[i]))
            return false;
    return name.length > 0 && name.length < USER_NAME_BYTES;
}

/* By the list that a CPU with every feature would have in its record. */
bool are_features(uint32_t needs) {
    _Alignas(struct value) uint8_t memory[4 * KIB];
    struct arena arena = {.base = memory, .size_bytes = sizeof memory};
    struct value *record = value_record(&arena, NULL);
    cpu_describe(&(struct cpu){.features = UINT32_MAX}, record);
    FOR_EACH_VALUE (feature, value_get(value_get(record, "cpu"), "features"))
        needs >>= 1;
    return needs == 0;
}

static bool read_snippet_file(const struct plan *plan, struct user_code *out, struct reason *why) {
    struct code rest = plan_bytes(plan, SETTING_SNIPPETS_HEX);
    for (size_t count = 0; rest.length > 0; count++) {
        struct packed_snippet head;
        struct user_snippet snippet;
        struct span name;
        if (!user_snippet_take(plan, &rest, &head, &name, &snippet, why))
            return false;
        if (count == FILE_SNIPPETS_LIMIT || head.instructions == 0 || !are_features(head.needs) ||
            !is_benchmark_name(name))
            return fail(why, "snippets-hex is damaged; write it again with --snippets");
        struct benchmark *benchmark = add_snippet(out, FROM_SNIPPET_FILE, name, &snippet);
        benchmark->needs = head.needs;
        benchmark->instructions = head.instructions;
        benchmark->flags |= head.flags & (BENCH_LATENCY | BENCH_RING0 | BENCH_BRIEF);
    }
    return true;
}

/* For the one that takes most, since they are measured in turn. */
static size_t snippet_memory(const struct plan *plan) {
    struct user_snippet snippet;
    struct reason why;
    size_t most = user_snippet_of_plan(plan, &snippet, &why) ? user_snippet_memory(plan, &snippet) : 0;
    struct code rest = plan_bytes(plan, SETTING_SNIPPETS_HEX);
    while (user_snippet_take(plan, &rest, &(struct packed_snippet){0}, &(struct span){0}, &snippet, &why))
        most = larger_size(most, user_snippet_memory(plan, &snippet));
    return most;
}

static struct user_benchmark *add_function(const struct plan *plan, struct user_code *out,
                                           const struct executable *executable, size_t index) {
    struct user_benchmark *user = add(out, FROM_C, "c.", span_of(executable->functions[index].name));
    struct parameter *parameter = user->parameters;
    if (executable->header.sweep_hash && plan_sweep(plan, &out->sweep))
        *parameter++ = (struct parameter){out->sweep.name, out->sweep.list};
    *parameter = functions_parameter(plan, executable, index);
    user->function = index;
    user->benchmark.flags |= functions_have_library(plan) ? BENCH_ALONE : 0;
    user->method = measure_function;
    return user;
}

static bool read_functions(const struct plan *plan, struct user_code *out, struct reason *why) {
    struct executable executable;
    out->sweep = (struct sweep_setting){0};
    if (!functions_check(plan, why))
        return false;
    size_t count = functions_executable(plan, 0, &executable) ? executable.header.function_count : 0;
    for (size_t i = 0; i < count; i++) {
        struct user_benchmark *user = add_function(plan, out, &executable, i);
        if (plan_flag(plan, SETTING_LEAK)) {
            user->method = measure_leak;
            user->benchmark.flags = BENCH_ALONE;
        }
        if (plan_flag(plan, SETTING_THROUGHPUT)) {
            user = add_function(plan, out, &executable, i);
            user->method = measure_back_to_back;
            text_append(user->name, sizeof user->name, ".throughput");
        }
    }
    return true;
}

/* Snippets become one benchmark, which finds its rivals behind itself. */
static bool pair_up(const struct plan *plan, struct user_code *out, struct reason *why) {
    struct user_benchmark *first = out->benchmarks;
    bool of_snippets =
        out->count > 0 && first->origin == FROM_SNIPPET_FILE && first[out->count - 1].origin == FROM_SNIPPET_FILE;
    out->rival_count = of_snippets ? out->count : out->count > 0 && first->origin == FROM_C ? rivals_count(plan) : 0;
    if (out->rival_count < 2 || out->rival_count > PAIRED_LIMIT)
        return fail(why, "versus needs from 2 to %d rivals: files, functions of one file, or several --cflags or --cc",
                    PAIRED_LIMIT);
    for (size_t i = 1; of_snippets && i < out->count && !first->parameters->name; i++)
        *first->parameters = *first[i].parameters;
    first->benchmark.name = of_snippets ? USER_SNIPPET_NAME : first->name;
    out->count = of_snippets ? 1 : races_count(plan);
    for (size_t i = 0; i < out->count; i++) {
        out->benchmarks[i].benchmark.measure = of_snippets ? measure_asm_versus : measure_c_versus;
        out->benchmarks[i].benchmark.flags &= ~(uint32_t)BENCH_SLOPE;
    }
    return true;
}

bool user_code_read(const struct plan *plan, struct user_code *out, struct reason *why) {
    out->count = 0;
    out->suite_count = suite_count(plan, ITEM_BENCHMARK);
    out->plan = plan;
    return read_asm(plan, out, why) && read_snippet_file(plan, out, why) && read_functions(plan, out, why) &&
           (!plan_flag(plan, SETTING_VERSUS) || out->suite_count > 0 || pair_up(plan, out, why));
}

size_t user_code_memory(const struct plan *plan) {
    enum { PER_SAMPLE_BYTES = 4 * sizeof(uint64_t) };
    size_t functions = functions_memory(plan);
    size_t samples = (size_t)larger(plan_number(plan, SETTING_SAMPLES), 0) * PER_SAMPLE_BYTES;
    size_t total = snippet_memory(plan) + fixed_shape_memory(plan) + (plan_given(plan, SETTING_EVENTS) ? 5 * MIB : 0);
    total += plan_given(plan, SETTING_SUITE_BASE64) ? 2 * LAUNCH_REPORT_BYTES : 0;
    bool by_counter = !plan_is(plan, SETTING_TIMER, settings[SETTING_TIMER].fallback);
    if (functions > 0) /* The empty function is a second benchmark. */
        return total + functions + 5 * MIB + 2 * samples;
    return total + (by_counter ? samples : 0);
}
