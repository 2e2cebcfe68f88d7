#include "kernel/measure/process/process.h"

#include "kernel/measure/process/explain_crash.h"

extern const uint8_t process_jump_code[], process_call_code[], process_return_code[];

/* The System V ABI for x86-64, section 3.4.3. */
enum { AT_NULL, AT_PHDR = 3, AT_PHENT, AT_PHNUM, AT_PAGESZ, AT_BASE, AT_ENTRY = 9 };
enum { AT_SECURE = 23, AT_RANDOM = 25, AT_EXECFN = 31 };
enum { ELF_HEADER_BYTES = 56, MXCSR_AT_START = 0x1f80, MXCSR_FLAGS = 0x3f, DIRECTION_FLAG = 0x400 };
/* Each register that a call has to preserve holds a multiple of this, which no function would compute. */
#define PRESERVED_MARK 0x9e3779b97f4a7c15U
/* Each load lies up to this many pages further on. */
enum { SHIFTS = 64, CACHE_LINE = 64, STACK_ALIGNMENT = 16 };
/* glibc's malloc: a block has 8 bytes before it and is aligned to 16. Holes are too large for its per-thread cache, and
 * grow by 7 to 5 until just below the 128 KiB from which it maps a block by itself. */
enum { BLOCK_HEADER_BYTES = 8, BLOCK_ALIGNMENT = 16, FIRST_HOLE_BYTES = 1088, HOLES = 15 };
/* Room for the frames between the entry point and main, which stay. */
#define START_FRAMES_BYTES (4 * KIB)
#define STACK_VISITED_BYTES (64 * KIB)

_Static_assert(offsetof(struct process, entry.slots) - offsetof(struct process, entry) == 112 &&
                   offsetof(struct slots, caller_rsp) == 8,
               "process_code.S knows the layout");

static void notice(struct thread *thread, uint64_t number) {
    struct process *process = (struct process *)thread;
    if (process->calling && !process->untimed)
        call_set_add(&process->timed_calls, number);
}

static bool answer(struct thread *thread, struct system_call *call) {
    notice(thread, call->number);
    return system_call_answer(&((struct process *)thread)->kernel, thread, call);
}

static bool enter(struct process *process, const uint8_t *code, uint64_t function, const uint8_t *rsp) {
    const struct platform *platform = process->job->env->platform;
    const struct program program = {.entry = code, .slots = &process->entry.slots};
    bool watched = process->thread.watched;
    struct reason why;
    process->entry.function = function;
    process->entry.rsp = (uintptr_t)rsp;
    process->thread.watched = false;
    bool returned = platform->execute(platform->ctx, &program, &process->fault);
    process->thread.watched = watched;
    if (returned)
        return true;
    explain_crash(&process->thread, &process->fault, &why);
    return job_conclude(process->job, STATUS_FAILED, "%s", why.text);
}

uint8_t *process_stack(const struct process *process, const struct arguments *arguments) {
    return process->stack_top - align_up(arguments->stack_words * sizeof *arguments->stack, STACK_ALIGNMENT);
}

bool process_call(struct process *process, const struct executable_function *function,
                  const struct arguments *arguments, struct registers *returned) {
    uint8_t *rsp = process_stack(process, arguments);
    memcpy(rsp, arguments->stack, arguments->stack_words * sizeof *arguments->stack);
    process->entry.arguments = arguments;
    process->untimed = function->name;
    for (size_t i = 0; i < PRESERVED_REGISTERS; i++)
        process->entry.preserved[i] = PRESERVED_MARK * (i + 1);
    bool called = enter(process, process_call_code, process_address(process, function->slot), rsp);
    process->untimed = NULL;
    *returned = process->entry.returned;
    return called;
}

const char *process_breach(const struct process *process) {
    static const char *const names[PRESERVED_REGISTERS] = {"RBX", "RBP", "R12", "R13", "R14", "R15"};
    for (size_t i = 0; i < PRESERVED_REGISTERS; i++)
        if (process->entry.preserved[i] != PRESERVED_MARK * (i + 1))
            return names[i];
    if (process->entry.flags & DIRECTION_FLAG)
        return "the direction flag";
    return ((uint32_t)process->entry.mxcsr ^ process->thread.mxcsr) > MXCSR_FLAGS ? "the control bits of MXCSR" : NULL;
}

uint64_t process_address(const struct process *process, uint32_t slot) {
    uint64_t address;
    memcpy(&address, process->base + slot, sizeof address);
    return address;
}

/* The step's bits in reverse give the offset in a line: 0, 32, 16, 48, 8 and so on. */
static uint32_t choose_slide(const struct executable *executable, struct process_layout *layout) {
    uint32_t alignment = executable->header.code_alignment;
    uint64_t wanted = next_random(&layout->random) % (PAGE_BYTES / CACHE_LINE) * CACHE_LINE;
    for (uint32_t bit = 1; bit < CACHE_LINE; bit *= 2)
        wanted += layout->line_step & bit ? CACHE_LINE / 2 / bit : 0;
    uint64_t entry = executable_word(executable, executable->functions[layout->function].slot);
    return alignment ? (uint32_t)((wanted - (entry & ~(alignment - 1))) % PAGE_BYTES) & ~(alignment - 1) : 0;
}

static uint8_t *push(struct process *process, const void *bytes, size_t length) {
    return process->stack_top = memcpy(process->stack_top - length, bytes, length);
}

/* Sizes for the glue to allocate before any constructor runs: a spacer and a hole in turn, then a last spacer and 0. It
 * frees the holes. A block of the user's then lands in the least hole that fits, so the layout decides its offset, and
 * not the blocks before it. Sixteen steps give each hole, and each gap between two, every offset in a line equally. */
static void push_holes(struct process *process, struct process_layout layout) {
    const uint32_t offsets = CACHE_LINE / BLOCK_ALIGNMENT, turn = layout.line_step / offsets;
    uint64_t sizes[2 * HOLES + 2] = {0};
    for (size_t i = 0, hole = FIRST_HOLE_BYTES; i <= HOLES; i++, hole = hole * 7 / 5 / CACHE_LINE * CACHE_LINE) {
        uint64_t lines = 1 + next_random(&layout.random) % (PAGE_BYTES / CACHE_LINE);
        uint64_t offset = (turn + (i > 0 ? layout.line_step : 0)) % offsets;
        sizes[2 * i] = lines * CACHE_LINE + offset * BLOCK_ALIGNMENT - BLOCK_HEADER_BYTES;
        sizes[2 * i + 1] = i < HOLES ? hole - BLOCK_HEADER_BYTES : 0;
    }
    push(process, sizes, sizeof sizes);
}

/* Lays the stack out as Linux does. The glue finds the holes behind the program's name, and its way back before it. */
static const uint8_t *push_arguments(struct process *process, uint64_t interpreter_base, const char *const *arguments) {
    static const char *const no_environment[] = {NULL};
    static const struct auxiliary no_more[] = {{AT_NULL}};
    const struct linux_kernel *kernel = process->job->env->platform->linux_kernel;
    const struct executable_header *header = &process->executable->header;
    const char *const *environment = kernel ? kernel->environment : no_environment;
    const struct auxiliary *more = kernel ? kernel->auxiliary : no_more;
    size_t variables = 1, more_count = 1, count = 0;
    while (arguments && arguments[count])
        count++;
    while (environment[variables - 1])
        variables++;
    while (more[more_count - 1].type != AT_NULL)
        more_count++;
    uint64_t name = (uintptr_t)push(process, "baretick\0\0\0\0\0\0\0", 16);
    push(process, (uint64_t[]){0, (uintptr_t)process_return_code}, 16);
    uint64_t random = (uintptr_t)push(process, (uint64_t[]){process->kernel.random, ~process->kernel.random}, 16);
    const struct auxiliary own[] = {{AT_PHDR, (uintptr_t)process->base + header->elf_headers_at},
                                    {AT_PHENT, ELF_HEADER_BYTES},
                                    {AT_PHNUM, header->elf_header_count},
                                    {AT_PAGESZ, PAGE_BYTES},
                                    {AT_BASE, interpreter_base},
                                    {AT_ENTRY, (uintptr_t)process->base + header->entry},
                                    {AT_RANDOM, random},
                                    {AT_SECURE, 0},
                                    {AT_EXECFN, name}};
    count = arguments ? count : 1;
    process->stack_top -= (variables + count) % 2 * sizeof(uint64_t);
    push(process, more, more_count * sizeof *more);
    push(process, own, sizeof own);
    push(process, environment, variables * sizeof *environment);
    push(process, arguments ? (const void *)arguments : (uint64_t[]){name, 0}, (count + 1) * sizeof(uint64_t));
    const uint8_t *start = push(process, &count, sizeof count);
    process->stack_top -= START_FRAMES_BYTES;
    return start;
}

static bool run_start_up(struct process *process, struct process_layout layout) {
    const struct executable_header *header = &process->executable->header;
    const struct linux_kernel *kernel = process->job->env->platform->linux_kernel;
    struct interpreter first = {0, (uintptr_t)process->base + header->entry};
    static const struct arguments none;
    struct reason why;
    process->entry.arguments = &none;
    if (header->linking == LINKED_ALONE)
        return enter(process, process_call_code, first.entry, process->stack_top);
    if (header->linking == LINKED_SHARED && !kernel->load_interpreter(header->interpreter, &first, &why))
        return job_conclude(process->job, STATUS_FAILED, "%s", why.text);
    push_holes(process, layout);
    return enter(process, process_jump_code, first.entry, push_arguments(process, first.base, NULL));
}

void process_run_whole(struct process *process, const char *const *arguments) {
    process->kernel.start_ticks = job_now(process->job);
    enter(process, process_jump_code, (uintptr_t)process->base + process->executable->header.entry,
          push_arguments(process, 0, arguments));
}

static bool can_run(struct job *job, const struct executable_header *header) {
    const struct platform *platform = job->env->platform;
    if (header->linking == LINKED_SHARED && !platform->linux_kernel)
        return job_conclude(job, STATUS_SKIPPED, "it needs shared libraries (%s), so it runs only under Linux",
                            header->libraries);
    if (header->linking == LINKED_STATIC && !platform->linux_kernel && !platform->ring0)
        return job_conclude(job, STATUS_SKIPPED,
                            "it uses Linux's C library, whose thread pointer and system calls this OS does not offer; "
                            "only code that calls no library runs here");
    return true;
}

static void protect(const struct process *process, uint64_t from, uint64_t to, enum access access) {
    const struct platform *platform = process->job->env->platform;
    from &= ~(uint64_t)(PAGE_BYTES - 1);
    platform->protect(platform->ctx, process->base + from, align_up(to, PAGE_BYTES) - from, access);
}

size_t process_memory(const struct executable *executable) {
    return sizeof(struct process) + executable->header.memory_bytes + 2 * (size_t)executable->header.alignment +
           (SHIFTS + 1) * PAGE_BYTES;
}

static bool take_memory(struct process *process, bool beside_another) {
    const struct platform *platform = process->job->env->platform;
    const struct executable_header *header = &process->executable->header;
    struct arena *arena = platform->arena;
    size_t free_mib = arena_free_bytes(arena) / MIB;
    arena_take(arena, next_random(&process->kernel.random) % SHIFTS * PAGE_BYTES, 1);
    process->base = arena_take(arena, align_up(header->memory_bytes, PAGE_BYTES), header->alignment);
    process->stack_bottom = platform->take_stack(platform->ctx, STACK_BYTES);
    process->stack_top = process->stack_bottom + STACK_BYTES -
                         next_random(&process->kernel.random) % (PAGE_BYTES / STACK_ALIGNMENT) * STACK_ALIGNMENT;
    size_t heap_bytes = arena_free_bytes(arena) / (beside_another ? 4 : 2);
    if (process->base && process->stack_bottom &&
        (!platform->ring0 || heap_init(&process->kernel.heap, arena, heap_bytes)))
        return true;
    return job_conclude(process->job, STATUS_FAILED, "the program and its stack need %zu MiB, and %zu MiB are free",
                        (header->memory_bytes + STACK_BYTES) / MIB + 1, free_mib);
}

struct process *process_make(struct job *job, const struct executable *executable, bool beside_another,
                             struct process_layout layout) {
    const struct executable_header *header = &executable->header;
    const struct platform *platform = job->env->platform;
    struct process *process = can_run(job, header) ? job_take(job, 1, sizeof *process) : NULL;
    if (!process)
        return NULL;
    *process = (struct process){{0, MXCSR_AT_START, true, false, notice, answer, explain_crash},
                                job,
                                executable,
                                .kernel = {job, .random = ~layout.random},
                                .entry.slots = {job->env->harness.slots->vector_features, .thread = &process->thread}};
    if (!take_memory(process, beside_another))
        return NULL;
    process->slide = choose_slide(executable, &layout);
    if (platform->populate)
        platform->populate(platform->ctx, process->base, align_up(header->memory_bytes, PAGE_BYTES));
    executable_load(executable, process->base, process->slide);
    for (const struct segment *s = header->segments; s < header->segments + header->segment_count; s++)
        protect(process, s->at, (uint64_t)s->at + s->memory_bytes,
                s->rights & SEGMENT_CODE       ? ACCESS_CODE
                : s->rights & SEGMENT_WRITABLE ? ACCESS_DATA
                                               : ACCESS_READ);
    if (platform->linux_kernel)
        platform->linux_kernel->prepare(beside_another);
    return process;
}

struct process *process_load(struct job *job, const struct executable *executable, bool beside_another,
                             struct process_layout layout) {
    struct process *process = process_make(job, executable, beside_another, layout);
    if (!process)
        return NULL;
    if (!run_start_up(process, layout)) {
        process_unload(process);
        return NULL;
    }
    process->thread.mxcsr = (uint32_t)process->entry.mxcsr & ~(uint32_t)MXCSR_FLAGS; /* -ffast-math changes it. */
    return process;
}

void process_settle(const struct process *process) {
    const struct linux_kernel *kernel = process->job->env->platform->linux_kernel;
    if (kernel && process->executable->header.linking != LINKED_ALONE)
        kernel->back_memory();
}

void process_unload(struct process *process) {
    const struct linux_kernel *linux_kernel = process->job->env->platform->linux_kernel;
    struct result *result = process->job->result;
    const struct stand_in_kernel *kernel = &process->kernel;
    char names[200];
    protect(process, 0, process->executable->header.memory_bytes, ACCESS_DATA);
    if (linux_kernel)
        linux_kernel->release();
    call_set_name(&process->timed_calls, names, sizeof names);
    if (names[0] && !result->system_calls) {
        result->system_calls = result_text(result, "%s", names);
        result_note(result, "it makes system calls inside the timed interval: %s%s", names,
                    kernel->heap.base ? ". The time includes the image's answers, which are not an OS's" : "");
    }
    if (process->thread.unwatchable && process->executable->header.linking != LINKED_ALONE && was_measured(result))
        result_note(result, "system calls inside the timed interval would go unseen: that needs Linux 5.11");
    call_set_name(&kernel->unanswered, names, sizeof names);
    if (names[0] && !result->unanswered_calls) {
        result->unanswered_calls = result_text(result, "%s", names);
        struct reason why;
        fail(&why, "the image cannot answer these system calls, so they failed: %s%s%s; run it under Linux", names,
             kernel->first_path[0] ? ". It cannot open " : "", kernel->first_path);
        if (was_measured(result))
            job_conclude(process->job, STATUS_SKIPPED, "%s", why.text);
        else
            result_note(result, "%s", why.text);
    }
}

void process_visit_memory(const struct process *process, void (*visit)(const uint8_t *start, size_t size_bytes)) {
    const struct linux_kernel *kernel = process->job->env->platform->linux_kernel;
    visit(process->base, process->executable->header.memory_bytes);
    visit(process->stack_top - STACK_VISITED_BYTES, STACK_VISITED_BYTES);
    heap_visit(&process->kernel.heap, visit);
    if (kernel)
        kernel->visit_memory(visit);
}
