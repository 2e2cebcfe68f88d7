/* The parts for all the values of a sweep, as a plan carries them: see kernel/measure/plan/parts.h. Failures die. */
#pragma once

#include "kernel/measure/run/user_snippet.h"
#include "tools/compile/link.h"

/* Start from all zeros, or with `function` as link_part should find it. */
struct packed {
    struct function function;
    struct linked first;
    struct code parts; /* For each value, what follows the parts_header. */
    size_t first_length, count, longest, most_padding;
    bool varies; /* Some part differs from the first. */
};

/* Links the part that starts at `section`. `instructions` is 0 but for the body of a snippet file's entry. */
void packed_add(struct packed *packed, const char *what, const struct object *object, const Elf64_Shdr *section,
                uint32_t instructions);
/* Says what was decided in the user's stead, and with a `title` prints the first part's instructions. */
void packed_remark(const struct packed *packed, const char *what, bool is_body, const char *title);
/* With a `sweep_hash` of 0, only the first part is kept, or an empty one if none was added. */
struct code packed_finish(const struct packed *packed, uint64_t sweep_hash);
/* Appends an entry to `snippets-hex`. */
void packed_append(struct code *entries, struct packed_snippet head, const char *name,
                   const struct code parts[PART_COUNT]);
