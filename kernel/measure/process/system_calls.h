/* Answers a program's system calls where there is no OS: memory, time, random bytes, and what C libraries ask as they
 * start. files.h has the files. There are no other threads or processes. Runs in the exception handler. */
#pragma once

#include "kernel/measure/platform/thread.h"
#include "kernel/measure/process/call_names.h"
#include "kernel/measure/process/heap.h"
#include "kernel/measure/sampling/job.h"

#define STACK_BYTES (8 * MIB)

struct stand_in_kernel {
    const struct job *job;
    struct heap heap;
    struct launch *launch; /* Of a whole program. */
    uint64_t random, start_ticks;
    struct call_set unanswered;
    char first_path[80];               /* That it tried to open. */
    char output[200];                  /* The end of what it printed. */
    char ending[120];                  /* Why it cannot go on. */
    bool has_succeeded, needs_threads; /* Two such endings. */
};

/* The TSC's rate, as a program's clocks take it. An emulator's is in whole MHz, or exact counts would not repeat. */
static inline double program_clock_hz(const struct environment *env) {
    return env->cpu.emulated && env->platform->ring0 ? 1e6 * nearest_whole(env->tsc_hz / 1e6) : env->tsc_hz;
}

/* False, with `ending` filled in, if the program cannot go on. */
bool system_call_answer(struct stand_in_kernel *kernel, struct thread *thread, struct system_call *call);
