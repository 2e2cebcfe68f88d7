/* nanoBench's command line: one dash, and any prefix that only one flag has. */
#pragma once

#include "kernel/measure/plan/plan.h"

/* What the flags say beyond the plan's own settings. Each is NULL unless its flag was given. */
struct nano_request {
    const char *config, *fixed_counters, *range, *undivided, *hide_empty, *usr, *os;
    const char *inputs[SETTING_COUNT]; /* The file that each setting was read from. */
};

/* Reads the words up to `count`, baretick's own settings among them, and assembles the code. Dies on bad ones. */
void nano_read_flags(const char *const *words, size_t count, struct plan *plan, struct nano_request *out);
