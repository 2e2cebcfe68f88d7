/* Which benchmarks a plan's patterns select. A pattern is a glob with `*`, `?` and `[...]`. It reaches into a generated
 * family only if it begins with that family's name or matches nothing else, so `*` leaves isa.* out. It takes
 * an alias only if it spells out the part that differs. */
#pragma once

#include "kernel/measure/run/user_code.h"

/* Room for the largest selection. One with no generated benchmark takes a small part of it. */
#define SELECTION_BYTES (4 * MIB)

struct selection {
    const struct benchmark **benchmarks;
    size_t count;
    struct user_code user;
};

bool glob_matches(struct span pattern, const char *name);
/* Refuses a pattern that matches nothing, with near names, and settings that contradict each other. */
bool select_check(const struct plan *plan, struct reason *why);
/* In the order of the patterns, each benchmark once. The user's own snippet, snippet file, C file and suite are each
 * selected whole, last, unless a pattern picks from them. A snippet hides a built-in benchmark of its name.
 * `out` points into the arena. */
bool selection_make(const struct plan *plan, struct arena *arena, struct selection *out, struct reason *why);
/* What stands for a generated family in a list. NULL past the last one. */
const struct benchmark *select_generated(size_t index);
