/* The page and the table that a plan asks for, whichever command it is for. */
#pragma once

#include "kernel/measure/plan/plan.h"
#include "tools/results/comparison.h"

bool wants_files(const struct plan *plan);
void write_files(const struct plan *plan, struct comparison *comparison);
