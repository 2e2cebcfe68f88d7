/* A plan's compiled code, and whether its other settings fit the functions there. */
#pragma once

#include "kernel/measure/plan/executable.h"
#include "kernel/measure/plan/parameter.h"

/* The executable at an index of `code-base64`, or the one of `c-hex`. False if there is none. */
bool functions_executable(const struct plan *plan, size_t index, struct executable *out);
/* Reads all the code, so it is for once in a run. */
bool functions_check(const struct plan *plan, struct reason *why);
/* Its `arg` or its `bytes`. For a function of nothing, one with no name. */
struct parameter functions_parameter(const struct plan *plan, const struct executable *executable, size_t index);
bool functions_have_library(const struct plan *plan);
/* What the largest of them takes from the arena, its buffers included. */
size_t functions_memory(const struct plan *plan);
