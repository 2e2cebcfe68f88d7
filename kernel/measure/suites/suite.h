/* The benchmarks of a Google Benchmark suite. A visit launches the program for one of them, between two looks at the
 * core: the library times the loop, and the reference chains turn its time into cycles. With two programs in the plan,
 * each benchmark is a race between them. */
#pragma once

#include "kernel/measure/plan/benchmark.h"
#include "kernel/measure/plan/suite.h"

/* Refuses a plan whose suite is damaged. */
bool suite_check(const struct plan *plan, struct reason *why);
/* NULL if the arena is full. */
const struct benchmark *suite_benchmark(const struct plan *plan, const struct suite_item *item, struct arena *arena);
