/* A snippet of the user's, from a plan to its measurement: that of --asm, or one of a snippet file. */
#pragma once

#include "kernel/measure/plan/parts.h"
#include "kernel/measure/sampling/job.h"

/* In the order of struct snippet, and of its linkage. */
enum { PART_INIT, PART_LATE_INIT, PART_BODY, PART_ONE_TIME_INIT, PART_COUNT };

/* `snippets-hex` is a row of these, each followed by its name, its init code and its body. Where `body_bytes` is 0, the
 * name is followed by PART_COUNT packed parts instead. */
struct packed_snippet {
    uint32_t needs, instructions;
    uint16_t flags, name_bytes, init_bytes, body_bytes;
};

/* Points into the plan, and once checked into itself. */
struct user_snippet {
    struct parts parts[PART_COUNT];
    struct sweep_setting sweep; /* With no name unless the code differs over one. */
    bool has_fixed_shape;
};

/* Its body is empty if the plan has no --asm. */
bool user_snippet_of_plan(const struct plan *plan, struct user_snippet *out, struct reason *why);
/* Takes one from the front of `snippets-hex`. */
bool user_snippet_take(const struct plan *plan, struct code *rest, struct packed_snippet *head, struct span *name,
                       struct user_snippet *out, struct reason *why);
/* What measuring it takes from the arena on top of any benchmark's needs. */
size_t user_snippet_memory(const struct plan *plan, const struct user_snippet *user);

void user_snippet_measure(struct job *job, const struct user_snippet *user);
void user_snippet_versus(struct job *job, const struct user_snippet *const *users, const char *const *names,
                         size_t count);
