#include "kernel/measure/functions/callee.h"

#include "kernel/measure/sampling/driver.h"

extern const struct code callee_init, callee_integers, callee_reals, callee_stack;
extern const struct code callee_to_whole, callee_to_real, callee_back_to_back;

enum { CACHE_LINE = 64 };

/* call_code.S knows the layout. */
struct frame {
    uint64_t function;
    const uint8_t *rsp;
    struct arguments arguments;
};
_Static_assert(sizeof((struct arguments){0}.stack) == 32 * sizeof(uint64_t), "call_code.S copies that many");

static bool call_untimed(struct callee *callee, const struct executable_function *function, struct registers *out) {
    struct arguments arguments;
    input_arguments(&callee->input, function, &arguments);
    return process_call(callee->process, function, &arguments, out);
}

static void flush_in_order(const uint8_t *start, size_t size_bytes) {
    for (size_t i = 0; i < size_bytes; i += CACHE_LINE)
        __asm__ volatile("clflush %0" : : "m"(start[i]));
}

static void flush_in_any_order(const uint8_t *start, size_t size_bytes) {
    for (size_t i = 0; i < size_bytes; i += CACHE_LINE)
        __asm__ volatile("clflushopt %0" : : "m"(start[i]));
}

static void flush(const struct callee *callee) {
    void (*visit)(const uint8_t *, size_t) = callee->flushes_in_any_order ? flush_in_any_order : flush_in_order;
    process_visit_memory(callee->process, visit);
    for (size_t i = 0; i < callee->input.buffer_count; i++)
        visit(callee->input.buffers[i].start, callee->input.buffers[i].size_bytes);
}

void callee_aim(const struct callee *callee, uint64_t address) {
    struct frame *frame = driver_area(callee->job, AREA_R14);
    callee->job->env->harness.slots->thread = &callee->process->thread;
    *frame = (struct frame){address, process_stack(callee->process, &callee->arguments), callee->arguments};
}

bool callee_prepare(struct job *job, void *ctx) {
    struct callee *callee = ctx;
    callee_aim(callee, callee->address);
    if (callee->refills)
        buffers_fill(&callee->input, callee->fresh ? callee->seed++ : 0, callee->pattern);
    if (callee->setup && !call_untimed(callee, callee->setup, &(struct registers){0}))
        return false;
    if (callee->cold)
        flush(callee);
    if (callee->is_single)
        __builtin_ia32_mfence(); /* Or these stores and flushes would finish inside the interval. */
    return true;
}

bool callee_call(struct callee *callee, struct reason *returned) {
    struct registers registers;
    if (!callee_prepare(callee->job, callee) || !call_untimed(callee, callee->function, &registers))
        return false;
    *returned = input_returned(&callee->input, callee->function->returns, registers);
    return job_heartbeat(callee->job, 0);
}

bool callee_describe(struct callee *callee) {
    struct result *result = callee->job->result;
    struct reason returned;
    uint64_t parts[] = {callee->process->executable->header.hash, callee->function->place};
    result->code = result_text(
        result, "%016jx",
        hash_bytes(harness_hash(&callee->snippet, callee->job->timer), (const uint8_t *)parts, sizeof parts));
    result->input = callee->fresh ? "fresh" : "same";
    result->caches = callee->cold ? "cold" : "warm";
    result->setup = callee->setup ? result_text(result, "%s", callee->setup->name) : NULL;
    if (!callee_call(callee, &returned))
        return false;
    process_settle(callee->process);
    result->returned = result_text(result, "%s", returned.text);
    return true;
}

/* Only the arguments that it has are loaded, since nothing is taken off calls that are made back to back. */
static struct snippet write_snippet(const struct arguments *arguments, struct code call, uint8_t *body) {
    const struct code parts[] = {
        {callee_stack.bytes, callee_stack.length / COUNT_OF(arguments->stack) * arguments->stack_words},
        {callee_integers.bytes, callee_integers.length / INTEGER_REGISTERS * arguments->integer_count},
        {callee_reals.bytes, callee_reals.length / REAL_REGISTERS * arguments->real_count},
        call};
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(parts); length += parts[i++].length)
        memcpy(body + length, parts[i].bytes, parts[i].length);
    return (struct snippet){callee_init, .body = {body, length}};
}

/* In the first layout each buffer ends at its guard page, or as near as its alignment allows, so an overrun faults. */
static bool take_input(struct callee *callee, const struct entrant *entrant, uint64_t random) {
    const struct plan *plan = callee->job->env->plan;
    struct reason why;
    if (!input_read(&callee->input, plan, entrant->executable, entrant->function, entrant->n, &why))
        return job_conclude(callee->job, STATUS_FAILED, "%s", why.text);
    if (!buffers_take(&callee->input, callee->job, random, BUFFER_ALIGNMENT))
        return false;
    callee->refills = callee->input.buffer_count > 0 && !entrant->is_back_to_back;
    callee->fresh = callee->refills && (plan_flag(plan, SETTING_FRESH) || plan_flag(plan, SETTING_LEAK));
    callee->is_single = callee->setup || callee->refills || callee->cold;
    if (!callee->refills)
        buffers_fill(&callee->input, 0, PATTERN_RANDOM);
    input_arguments(&callee->input, callee->function, &callee->arguments);
    struct code call = type_kind(callee->function->returns) == TYPE_REAL ? callee_to_real : callee_to_whole;
    callee->snippet =
        write_snippet(&callee->arguments, entrant->is_back_to_back ? callee_back_to_back : call, callee->bodies[0]);
    callee->for_whole = write_snippet(&callee->arguments, callee_to_whole, callee->bodies[1]);
    return true;
}

static bool has_clflushopt(const struct cpu_probe *cpu) {
    enum { LEAF_FEATURES = 7, CLFLUSHOPT_BIT = 23 };
    return cpu->cpuid(0, 0).eax >= LEAF_FEATURES && cpu->cpuid(LEAF_FEATURES, 0).ebx >> CLFLUSHOPT_BIT & 1;
}

struct entrant entrant_of(const struct job *job, const struct executable *executable, size_t function) {
    const struct argument *n = job_argument(job, job_argument(job, "arg") ? "arg" : "bytes");
    return (struct entrant){executable, function, n ? &n->value : NULL};
}

bool callee_open(struct callee *callee, struct job *job, const struct entrant *entrant, size_t number) {
    const struct plan *plan = job->env->plan;
    const struct executable *executable = entrant->executable;
    const struct executable_function *function = &executable->functions[entrant->function];
    uint64_t random = job->env->learned->start_ticks * !job->env->cpu.emulated + number;
    *callee = (struct callee){
        .job = job,
        .function = function,
        .setup = executable->header.has_setup ? &executable->functions[executable->header.function_count] : NULL,
        .cold = plan_flag(plan, SETTING_COLD),
        .seed = (uint64_t)number << 32};
    callee->flushes_in_any_order = callee->cold && has_clflushopt(job->env->platform->cpu);
    next_random(&random);
    if (!take_input(callee, entrant, number > 0 ? random ^ random >> 32 : 0))
        return false;
    callee->process =
        process_load(job, executable, false, (struct process_layout){(uint32_t)number, random, entrant->function});
    if (!callee->process) {
        callee_close(callee);
        return false;
    }
    callee->process->calling = function->name;
    callee->address = process_address(callee->process, function->slot);
    callee->empty = process_address(callee->process, function->empty_slot);
    return true;
}

void callee_close(struct callee *callee) {
    callee->job->env->harness.slots->thread = NULL;
    buffers_release(&callee->input, callee->job);
    if (callee->process)
        process_unload(callee->process);
}
