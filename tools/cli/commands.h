/* The commands of `baretick`. */
#pragma once

#include "kernel/measure/plan/plan.h"
#include "tools/support/tool.h"

struct invocation {
    struct plan *plan;
    const char **operands;
    size_t operand_count;
    const char *const *after_dashes; /* What followed `--`; ends with NULL. */
};

struct flag_help {
    const char *name, *argument, *help;
};

/* The flags of a command that does not take the usual settings. They have one dash. */
struct flag_table {
    struct flag_help (*flag)(size_t index);
    size_t count;
    const char *settings; /* Those that it takes as well, beside QEMU's. */
};

struct command {
    const char *name, *usage, *summary;
    unsigned users; /* Whose settings it takes. */
    size_t least_operands, most_operands;
    enum exit_status (*run)(const struct invocation *invocation);
    const struct flag_table *flags; /* For a command that gets every word as an operand. Otherwise NULL. */
};

/* One that this OS lacks has no `run`. */
extern const struct command commands[];
extern const size_t command_count;

enum exit_status command_run(const struct invocation *invocation);
enum exit_status command_versus(const struct invocation *invocation);
enum exit_status command_leak(const struct invocation *invocation);
enum exit_status command_check(const struct invocation *invocation);
enum exit_status command_explain(const struct invocation *invocation);
enum exit_status command_nano(const struct invocation *invocation);
extern const struct flag_table nano_flags;
enum exit_status command_list(const struct invocation *invocation);
enum exit_status command_image(const struct invocation *invocation);
enum exit_status command_show(const struct invocation *invocation);
enum exit_status command_compare(const struct invocation *invocation);

/* False under Windows for the settings of the assembler and the compiler. */
static inline bool is_offered(enum setting_id id) {
    return ON_LINUX || !(settings[id].users & USED_BY_BAKE) || id == SETTING_PLAN;
}

/* As if the user had given it on the command line. */
static inline void set_or_die(struct plan *plan, enum setting_id id, struct span value) {
    struct reason why;
    if (!plan_set(plan, id, value, SOURCE_ARGUMENTS, &why))
        die(EXIT_BAD_INPUT, "%s", why.text);
}

/* Adds the patterns, the plan file and the user's own code, and checks the whole. */
void complete_plan(struct plan *plan, const char *const *patterns, size_t count);

/* Before anything is printed. Dies if a file that the plan would write cannot be written, is written twice, holds
 * another kind of output or source code, or is read: by a setting, or as one of the `inputs`, which may be NULL. */
void prepare_outputs(const struct plan *plan, const char *const *inputs, size_t count);
/* The same for the one file that `image` writes. */
void prepare_image_output(const struct plan *plan, const char *path);
