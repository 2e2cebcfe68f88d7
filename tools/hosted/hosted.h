/* The platform under an OS: runs a plan, and watches over the worker that does the measuring. */
#pragma once

#include "kernel/measure/plan/plan.h"

struct executable;
struct job;

struct listener {
    void (*record)(void *ctx, const struct value *record);
    /* Optional. Called about twice a second between samples, in the worker: os.h says what it can reach there. */
    void (*pulse)(void *ctx);
    void *ctx;
    /* Optional. Is given each of the user's functions, in place of the method that would time it. */
    void (*method)(struct job *job, const struct executable *executable, size_t function);
};

/* Once in a process. */
void hosted_run(const struct plan *plan, const struct listener *listener);
