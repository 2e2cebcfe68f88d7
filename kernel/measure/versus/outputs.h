/* Compares what two functions made of the same input: each buffer, and the returned value. */
#pragma once

#include "kernel/measure/functions/input.h"

enum { OUTPUT_RETURNED = FUNCTION_PARAMETERS_LIMIT, OUTPUT_COUNT };

/* One of the two, after its call. Its process is alive. */
struct side {
    const char *name;
    const struct executable_function *function;
    struct process *process;
    struct input input;
    struct registers returned;
};

/* Floats may differ by `relative` times the baseline's value, or times `scale` if that is more: terms may have
 * cancelled. Where `learns` is set, the baseline's values raise the scale. */
struct tolerance {
    double relative, *scale;
    bool learns;
};

/* What rounding explains, if sums are made in another order or with fused instructions. `n` may be UNKNOWN. */
double rounding_tolerance(const struct side *side, double n, bool is_random);
/* `sides` are the baseline and a rival. `output` is a buffer's index or OUTPUT_RETURNED. */
bool outputs_agree(const struct side sides[2], size_t output, struct tolerance tolerance, struct reason *why);
