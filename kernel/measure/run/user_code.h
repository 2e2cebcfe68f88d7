/* The user's own benchmarks, as a plan carries them: the snippet named asm, those of a snippet file, and C functions.
 */
#pragma once

#include "kernel/measure/plan/benchmark.h"
#include "kernel/measure/plan/executable.h"
#include "kernel/measure/run/user_snippet.h"

#define USER_SNIPPET_NAME "asm"
enum {
    USER_NAME_BYTES = 64,
    FILE_SNIPPETS_LIMIT = 128,
    USER_BENCHMARK_LIMIT = 1 + FILE_SNIPPETS_LIMIT + 2 * FUNCTIONS_LIMIT
};

enum origin { FROM_ASM, FROM_SNIPPET_FILE, FROM_C, ORIGIN_COUNT };

struct user_benchmark {
    struct benchmark benchmark; /* First, so that a driver gets from this to the rest. */
    enum origin origin;
    const struct user_code *code;
    size_t function;
    void (*method)(struct job *job, const struct executable *executable, size_t function);
    struct user_snippet snippet;
    struct parameter parameters[PARAMETER_LIMIT];
    char name[USER_NAME_BYTES + sizeof ".throughput"];
};

/* Large, and full of pointers into itself. */
struct user_code {
    struct user_benchmark benchmarks[USER_BENCHMARK_LIMIT];
    size_t count, rival_count; /* The second: in each race of `versus`. */
    size_t suite_count;        /* Those of a suite are made only when they are selected. */
    const struct plan *plan;
    struct sweep_setting sweep; /* The one that the functions were compiled for. */
};

/* Refuses code that is damaged, and settings that are of no use without other ones. */
bool user_code_read(const struct plan *plan, struct user_code *out, struct reason *why);
/* What these benchmarks take from the arena on top of any benchmark's needs. */
size_t user_code_memory(const struct plan *plan);
/* Lower-case letters, digits, dots, dashes and underscores, so that a pattern can name it. */
bool is_benchmark_name(struct span name);
/* Whether every bit is one of features.h. */
bool are_features(uint32_t needs);
