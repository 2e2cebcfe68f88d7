/* Google Benchmark suites, as the `suite-base64` setting carries them: a row of items, each a head, a name with its
 * NUL, and data. The programs come first, the old before the new. Only a plan for another machine has files. */
#pragma once

#include "kernel/measure/plan/plan.h"

#define SUITE_PREFIX "suite."
enum { SUITE_BENCHMARKS_LIMIT = 10000 };

enum suite_item_kind {
    ITEM_PROGRAM,   /* Its name is its path, and its number its hash. Its data is its loader's path, if it has one. */
    ITEM_BENCHMARK, /* Its number tells how many before it have its name, which is its data. */
    ITEM_VARIABLE,  /* Of the environment. The data of these three is a text. */
    ITEM_FILE,      /* Its name is its path as the program spells it. */
    ITEM_FOLDER,
    ITEM_ABSENT, /* A path that it looked for in vain. */
};

enum {
    PROGRAM_WANTS_UNIT = 1, /* Its library is 1.8 or later, and takes `0.5s` for a time. */
    BENCHMARK_REMOVED = 1,  /* Only the old program has it. */
    BENCHMARK_MOVED = 2,    /* Its own code and data are the same in both, at other addresses. */
    BENCHMARK_TIMED_BY_HAND = 4,
    BENCHMARK_OWN_LENGTH = 8,  /* It sets its own time or count of iterations. */
    BENCHMARK_UNCHANGED = 16,  /* All that it can reach is the same in both. */
    BENCHMARK_REAL_RATES = 32, /* The library divides its rates by `real_time`. */
};

struct suite_item {
    struct suite_item_head {
        uint32_t kind, traits, name_bytes, data_bytes;
        uint64_t number;
    } head;
    const char *name;
    struct code data;
};

/* Takes the next of that kind. False at the end of the row, and where it is damaged: `rest` is then not empty. */
bool suite_take(struct code *rest, enum suite_item_kind kind, struct suite_item *out);
size_t suite_count(const struct plan *plan, enum suite_item_kind kind);
bool suite_find(const struct plan *plan, enum suite_item_kind kind, const char *name, struct suite_item *out);
/* A regular expression for this name alone, as a flag. */
void suite_filter(const char *name, char *out, size_t capacity);
#define SUITE_FILTER_BYTES(name) (2 * strlen(name) + sizeof "--benchmark_filter=^$")
