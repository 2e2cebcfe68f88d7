#include "kernel/measure/process/explain_crash.h"

enum { VECTOR_BREAKPOINT = 3, VECTOR_GENERAL_PROTECTION = 13, VECTOR_PAGE_FAULT = 14 };

#define SAY(why, ...) text_append((why)->text, sizeof(why)->text, __VA_ARGS__)

/* Where an address lies in the executable, before its code slid. */
static uint64_t place_in_file(const struct process *process, uint64_t address) {
    const struct executable_header *header = &process->executable->header;
    uint64_t at = address - (uintptr_t)process->base;
    return at - header->code_at - process->slide < header->code_bytes ? at - process->slide : at;
}

static const char *symbol_at(const struct process *process, uint64_t address) {
    uint64_t end;
    return executable_symbol(process->executable, place_in_file(process, address), &end);
}

/* Known only where the return address is on top of the stack, as in memcpy or after a call through a bad pointer. */
static const char *find_caller(const struct process *process, uint64_t rsp) {
    uint64_t address;
    if (rsp < (uintptr_t)process->stack_bottom || rsp >= (uintptr_t)process->stack_top || rsp % 16 != 8)
        return NULL;
    memcpy(&address, (const void *)rsp, sizeof address);
    return symbol_at(process, address - 1);
}

static void place(const struct process *process, uint64_t rip, struct reason *why) {
    const struct linux_kernel *kernel = process->job->env->platform->linux_kernel;
    const char *name = symbol_at(process, rip);
    char file[128] = "";
    if (rip - (uintptr_t)process->base < process->executable->header.memory_bytes) {
        SAY(why, " at 0x%jx in the compiled code%s%s", place_in_file(process, rip), name ? ", in " : "",
            text_or(name, ""));
        return;
    }
    if (kernel)
        kernel->name_file(rip, file, sizeof file);
    SAY(why, " at 0x%jx, %s%s", rip, file[0] ? "in " : "outside the compiled code", file);
}

static void explain_exception(const struct process *process, const struct fault *fault, struct reason *why) {
    uint64_t rip = fault->rip - (fault->vector == VECTOR_BREAKPOINT), at = rip - (uintptr_t)process->base;
    bool overflowed =
        fault->vector == VECTOR_PAGE_FAULT && (uintptr_t)process->stack_bottom - 1 - fault->address < STACKS_APART / 2;
    const char *caller = overflowed ? NULL : find_caller(process, fault->rsp);
    if (overflowed)
        fail(why, "stack overflow: the stack of %zu MiB ran out", STACK_BYTES / MIB);
    else
        fault_name(fault->vector, why->text, sizeof why->text);
    place(process, rip, why);
    if (caller)
        SAY(why, ", called from %s", caller);
    if (fault->vector == VECTOR_PAGE_FAULT && !overflowed)
        SAY(why, ", touching address 0x%jx", fault->address);
    const char *privileged =
        fault->vector == VECTOR_GENERAL_PROTECTION && symbol_at(process, rip)
            ? fault_privileged((struct code){process->base + at, process->executable->header.memory_bytes - at})
            : NULL;
    if (privileged && !process->job->env->platform->ring0)
        SAY(why, " (%s is privileged and needs ring 0, so run it in the image)", privileged);
}

void explain_crash(const struct thread *thread, const struct fault *fault, struct reason *why) {
    const struct process *process = (const struct process *)thread;
    struct span output = span_trim(span_of(process->kernel.output));
    if (process->kernel.ending[0] || fault->vector == FAULT_ABORTED)
        fail(why, "%s", process->kernel.ending[0] ? process->kernel.ending : "it aborted");
    else
        explain_exception(process, fault, why);
    const char *called = text_or(process->untimed, process->calling);
    if (!called)
        SAY(why, ", while the program started and ran its constructors");
    else if (!text_equal(text_or(symbol_at(process, fault->rip), ""), called))
        SAY(why, ", during a call of %s", called);
    if (output.length > 0)
        SAY(why, "; it printed: %.*s", (int)output.length, output.start);
}
