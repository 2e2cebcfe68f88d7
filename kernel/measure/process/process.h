/* A user's executable, loaded beside the harness and started: its constructors have run, and its functions can be
 * called. It lives in the job's memory. Up to STACKS_LIMIT may be alive at once. */
#pragma once

#include "kernel/measure/plan/executable.h"
#include "kernel/measure/process/system_calls.h"

enum { INTEGER_REGISTERS = 6, REAL_REGISTERS = 8, PRESERVED_REGISTERS = 6 };

/* As the System V ABI passes them: in RDI, RSI, RDX, RCX, R8 and R9, in XMM0 to XMM7, and the rest on the stack. */
struct arguments {
    uint64_t integers[INTEGER_REGISTERS], reals[REAL_REGISTERS];
    uint64_t stack[2 * FUNCTION_PARAMETERS_LIMIT];
    size_t integer_count, real_count, stack_words;
};

struct registers {
    uint64_t rax, xmm0, rdx;
};

/* Where a process's code, stack and heap lie. Equal layouts put equal functions and blocks at equal offsets in a page.
 */
struct process_layout {
    uint32_t
        line_step;   /* Any 2^k steps from 0 spread evenly over a cache line, as far as the code's alignment allows. */
    uint64_t random; /* Chooses all else. */
    size_t function; /* The one whose first instruction is placed. The rest of the user's code moves with it. */
};

struct process {
    struct thread thread; /* First, so that its callbacks get from it to the rest. */
    struct job *job;
    const struct executable *executable;
    uint8_t *base, *stack_bottom;
    uint32_t slide;      /* Of the user's code. */
    uint8_t *stack_top;  /* For calls; aligned to 16 bytes. */
    const char *calling; /* The function whose calls are timed, for messages. */
    const char *untimed; /* What runs instead, or NULL. */
    struct call_set timed_calls;
    struct stand_in_kernel kernel;
    struct fault fault;  /* That ended the last untimed call, if one did. */
    struct files *files; /* Of a whole program. */
    /* process_code.S knows the layout. */
    struct {
        uint64_t preserved[PRESERVED_REGISTERS], function, rsp;
        const struct arguments *arguments;
        struct registers returned;
        uint64_t mxcsr, flags;
        struct slots slots;
    } entry;
};

/* Loads it at a fresh address. Give `beside_another` for each of several that are to live together. NULL if the job
 * has failed or was skipped. The executable has to outlive the process. */
struct process *process_load(struct job *job, const struct executable *executable, bool beside_another,
                             struct process_layout layout);
/* The same in two steps, for a program that does not come back from main: however it ends, that fails the job. */
struct process *process_make(struct job *job, const struct executable *executable, bool beside_another,
                             struct process_layout layout);
void process_run_whole(struct process *process, const char *const *arguments);
/* For after the first call. Gives what it has allocated real pages, as the image does: where memory has only been read,
 * Linux maps one page of zeros over and over. */
void process_settle(const struct process *process);
/* Says what became of its system calls, skips the job if the image could not serve one, and frees its memory. */
void process_unload(struct process *process);

uint64_t process_address(const struct process *process, uint32_t slot);
/* RSP for a call, with room above it for the arguments that go on the stack. */
uint8_t *process_stack(const struct process *process, const struct arguments *arguments);
/* One call outside any interval. False if the job has failed. */
bool process_call(struct process *process, const struct executable_function *function,
                  const struct arguments *arguments, struct registers *returned);
/* What the last such call changed and the ABI says to preserve, such as "RBX". NULL if nothing. */
const char *process_breach(const struct process *process);
/* Visits its code, its data, what it has allocated and the top of its stack. */
void process_visit_memory(const struct process *process, void (*visit)(const uint8_t *start, size_t size_bytes));
/* What process_load takes from the arena under an OS. */
size_t process_memory(const struct executable *executable);
