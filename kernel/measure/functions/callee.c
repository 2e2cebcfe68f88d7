#include "kernel/measure/functions/callee.h"

#include "kernel/measure/sampling/driver.h"

extern const struct code callee_init;
extern const struct code callee_whole_to_whole, callee_whole_to_real, callee_whole_back_to_back;
extern const struct code callee_real_to_whole, callee_real_to_real, callee_real_back_to_back;
extern const struct code callee_buffer_to_whole, callee_buffer_to_real, callee_buffer_back_to_back;
extern const struct code callee_any_to_whole, callee_any_to_real, callee_any_back_to_back;

enum { CACHE_LINE = 64 };

/* call_code.S knows the layout. */
struct frame {
    uint64_t function;
    struct arguments arguments;
    const uint8_t *stack_top;
};

static struct arguments arguments_for(const struct callee *callee, const struct executable_function *function) {
    struct arguments arguments = {(uintptr_t)callee->buffer, callee->buffer_bytes};
    if (callee->argument)
        input_number(function->takes, callee->argument, &arguments);
    return arguments;
}

static bool call_untimed(struct callee *callee, const struct executable_function *function, struct registers *out) {
    struct arguments arguments = arguments_for(callee, function);
    return process_call(callee->process, function, (uint64_t[]){arguments.rdi, arguments.rsi, arguments.xmm0}, out);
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
    visit((const uint8_t *)callee->buffer, callee->buffer_bytes);
}

void callee_aim(const struct callee *callee, uint64_t address) {
    struct frame *frame = driver_area(callee->job, AREA_R14);
    callee->job->env->harness.slots->thread = &callee->process->thread;
    *frame = (struct frame){address, arguments_for(callee, callee->function), callee->process->stack_top};
}

bool callee_prepare(struct job *job, void *ctx) {
    struct callee *callee = ctx;
    callee_aim(callee, callee->address);
    if (callee->refills)
        input_fill(callee->buffer, callee->buffer_bytes, callee->fresh ? &callee->seed : &(uint64_t){BUFFER_SEED},
                   callee->mask);
    if (callee->setup && !call_untimed(callee, callee->setup, &(struct registers){0}))
        return false;
    if (callee->cold)
        flush(callee);
    if (callee->is_single)
        __builtin_ia32_mfence(); /* Or these stores and flushes would finish inside the interval. */
    return true;
}

static void describe_returned(uint32_t type, struct registers returned, struct reason *out) {
    uint32_t size = type & TYPE_SIZE, kind = type_kind(type), unused_bits = 64 - 8 * size;
    float single;
    double real;
    memcpy(&single, &returned.xmm0, sizeof single);
    memcpy(&real, &returned.xmm0, sizeof real);
    out->text[0] = '\0';
    if (kind == TYPE_SIGNED)
        fail(out, "%jd", (int64_t)(returned.rax << unused_bits) >> unused_bits);
    else if (kind == TYPE_UNSIGNED || kind == TYPE_UNDECLARED)
        fail(out, "%ju", returned.rax << unused_bits >> unused_bits);
    else if (kind == TYPE_POINTER)
        fail(out, "0x%jx", returned.rax);
    else if (kind == TYPE_REAL)
        fail(out, size == sizeof single ? "%.7g" : "%.15g", size == sizeof single ? single : real);
}

bool callee_call(struct callee *callee, struct reason *returned) {
    struct registers registers;
    if (!callee_prepare(callee->job, callee) || !call_untimed(callee, callee->function, &registers))
        return false;
    describe_returned(callee->function->returns, registers, returned);
    return job_heartbeat(callee->job, 0);
}

/* It starts on a page, and an overrun faults at the end of its last. */
static bool take_buffer(struct callee *callee, struct job *job, size_t size_bytes) {
    const struct platform *platform = job->env->platform;
    size_t rounded = align_up(size_bytes, PAGE_BYTES), free_mib = arena_free_bytes(platform->arena) / MIB;
    uint8_t *memory = arena_take(platform->arena, rounded + PAGE_BYTES, PAGE_BYTES);
    if (!memory)
        return job_conclude(job, STATUS_SKIPPED, "its buffer needs %zu MiB of memory, and %zu MiB are free",
                            (rounded + MIB - 1) / MIB, free_mib);
    platform->protect(platform->ctx, memory + rounded, PAGE_BYTES, ACCESS_NONE);
    callee->buffer = (uint64_t *)memory;
    callee->buffer_bytes = size_bytes;
    input_fill(callee->buffer, size_bytes, &(uint64_t){BUFFER_SEED}, UINT64_MAX);
    return true;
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

static void choose_snippets(struct callee *callee, bool is_back_to_back) {
    enum { TO_WHOLE, TO_REAL, BACK_TO_BACK };
    const struct code bodies[][3] = {{callee_whole_to_whole, callee_whole_to_real, callee_whole_back_to_back},
                                     {callee_real_to_whole, callee_real_to_real, callee_real_back_to_back},
                                     {callee_buffer_to_whole, callee_buffer_to_real, callee_buffer_back_to_back},
                                     {callee_any_to_whole, callee_any_to_real, callee_any_back_to_back}};
    uint32_t takes = type_kind(callee->function->takes), returns = type_kind(callee->function->returns);
    const struct code *row = bodies[takes == TYPE_UNDECLARED ? 3 : takes == TYPE_BUFFER ? 2 : takes == TYPE_REAL];
    size_t column = is_back_to_back ? BACK_TO_BACK : returns == TYPE_REAL ? TO_REAL : TO_WHOLE;
    callee->snippet = (struct snippet){callee_init, .body = row[column]};
    callee->for_whole = (struct snippet){callee_init, .body = row[TO_WHOLE]};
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
    bool has_buffer = job_argument(job, "bytes") != NULL, refills = has_buffer && !entrant->is_back_to_back;
    uint64_t random = job->env->learned->start_ticks * !job->env->cpu.emulated + number;
    *callee = (struct callee){
        .job = job,
        .function = function,
        .setup = executable->header.has_setup ? &executable->functions[executable->header.function_count] : NULL,
        .argument = has_buffer ? NULL : entrant->n,
        .refills = refills,
        .fresh = refills && (plan_flag(plan, SETTING_FRESH) || plan_flag(plan, SETTING_LEAK)),
        .cold = plan_flag(plan, SETTING_COLD),
        .seed = BUFFER_SEED + ((uint64_t)number << 32),
        .mask = UINT64_MAX};
    callee->is_single = callee->setup || refills || callee->cold;
    callee->flushes_in_any_order = callee->cold && has_clflushopt(job->env->platform->cpu);
    choose_snippets(callee, entrant->is_back_to_back);
    if (has_buffer && !take_buffer(callee, job, entrant->n->magnitude))
        return false;
    next_random(&random);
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
    const struct platform *platform = callee->job->env->platform;
    callee->job->env->harness.slots->thread = NULL;
    if (callee->buffer)
        platform->protect(platform->ctx, (uint8_t *)callee->buffer + align_up(callee->buffer_bytes, PAGE_BYTES),
                          PAGE_BYTES, ACCESS_DATA);
    if (callee->process)
        process_unload(callee->process);
}
