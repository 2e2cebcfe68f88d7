/* From assembly as it is found to a snippet in a plan. `what` names the text in messages. Whatever fails, dies. */
#pragma once

#include "tools/compile/packed.h"

/* Sets the hex setting `to` from the text of a flag. With `semicolons_separate`, a ; never starts a comment. */
void assemble_into(struct plan *plan, enum setting_id to, const char *what, const char *text, bool semicolons_separate);
/* Sets `snippets-hex`: each file becomes a snippet of its name, with the plan's init code, syntax, function and sweep.
 * If one has to be called as a function, all are. Takes the init code out of the plan, so call it before assemble_plan.
 */
void assemble_files(struct plan *plan, const char *const *paths, const char *const *names, size_t count);
/* Whether the file is a compiler's output that cannot be a snippet, as with variables or calls of a library. */
bool needs_linking(const struct plan *plan, const char *path);

/* The rest is for snippet_file.c. */

/* What the plan says of how to assemble a text. */
struct assembly {
    const char *what;
    struct reading reading;
    struct sweep_setting sweep; /* Its count is 0 unless the text names it. */
    struct number_list *values;
    struct found found;
};

struct assembly assembly_begin(const struct plan *plan, const char *what, struct location start);
/* Gives the sweep's symbol the value of that index, for the lines from here on. */
void assembly_set_symbol(const struct assembly *assembly, struct source_file *source, size_t index);
/* The text once for each of `count` values from `first`. Gives the section at which the first part starts. */
struct object assembly_run(const struct assembly *assembly, const struct found *found, size_t first, size_t count,
                           const Elf64_Shdr **section);
/* Says what was decided in the user's stead. */
void assembly_remark(const char *what, const struct found *found);
