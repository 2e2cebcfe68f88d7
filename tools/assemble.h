/* Turns --asm and --init into machine code in the plan, with GNU as. */
#pragma once

#include "kernel/measure/plan.h"

/* Dies, quoting the user's own statement, if the text does not assemble to position-independent code. */
void assemble_plan(struct plan *plan);
