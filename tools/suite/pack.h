/* Puts Google Benchmark suites into a plan, as kernel/measure/plan/suite.h describes. Dies on what cannot be used. */
#pragma once

#include "kernel/measure/plan/plan.h"

/* Whether the file is a linked program, and so neither source code nor an object. */
bool is_linked_program(const char *path);
/* One program, or the old and the new. */
void suite_pack(struct plan *plan, const char *const *paths, size_t count);
/* After that, for another machine and once the plan has been checked: adds the files that its benchmarks read. */
void suite_carry_files(struct plan *plan);
