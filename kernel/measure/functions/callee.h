/* One of a user's functions, loaded and ready to be called with its input, the plan's set-up and cold caches. */
#pragma once

#include "kernel/measure/functions/buffers.h"

/* What is to be called. */
struct entrant {
    const struct executable *executable;
    size_t function;
    const struct number *n; /* The value of `arg` or `bytes`, or NULL. */
    bool is_back_to_back;   /* With no fences between calls. */
};

struct callee {
    struct job *job;
    struct process *process;
    const struct executable_function *function, *setup; /* The second may be NULL. */
    uint64_t address, empty;                            /* The second only returns. */
    struct input input;
    struct arguments arguments;
    bool refills, fresh, cold, flushes_in_any_order;
    bool is_single; /* Each call needs `callee_prepare`, so a sample holds only one. */
    uint64_t seed;  /* Of the next input. */
    enum pattern pattern;
    /* Each copy of the body calls what the callee is aimed at. The second is for a function that returns an integer. */
    struct snippet snippet, for_whole;
    uint8_t bodies[2][KIB];
};

/* With the job's value of `arg` or `bytes`. */
struct entrant entrant_of(const struct job *job, const struct executable *executable, size_t function);
/* Starts its program. The same `number` gives the same layout and the same inputs. False if the job has ended. */
bool callee_open(struct callee *callee, struct job *job, const struct entrant *entrant, size_t number);
void callee_close(struct callee *callee);
/* Points the snippets at a function of that program, or at one that takes no arguments. */
void callee_aim(const struct callee *callee, uint64_t address);
/* The `prepare` of a series of its calls. */
bool callee_prepare(struct job *job, void *callee);
/* One call outside any interval. What it returned is given as text, since a record's numbers hold neither 64 bits nor a
 * NaN. */
bool callee_call(struct callee *callee, struct reason *returned);
/* Makes its first call, and fills in the result's `code`, `returned` and conditions. */
bool callee_describe(struct callee *callee);
