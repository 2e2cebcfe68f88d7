/* The `input` setting. */
#pragma once

#include "kernel/measure/plan/plan.h"

/* Puts the file in the plan, and makes its size n: in elements if the first buffer has n of those, or else in bytes.
 * Dies with the cause. */
void add_input_file(struct plan *plan);
