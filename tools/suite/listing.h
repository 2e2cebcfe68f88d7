/* Asks a program which Google Benchmark benchmarks it has. */
#pragma once

#include "kernel/measure/plan/suite.h"

struct suite_listing {
    const char *path; /* From the root. */
    uint32_t traits;
    char *text, **names; /* The names lie in the text. */
    size_t count;
};

/* Dies if it is no suite, has no benchmark, crashes, or takes longer than `seconds`. */
struct suite_listing suite_list(const char *path, double seconds);
