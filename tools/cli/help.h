/* --help and the reference page, both from the table of settings. */
#pragma once

#include "tools/cli/commands.h"

extern const char help_purpose[], help_examples[], help_exit_statuses[];

struct meaning {
    char text[1000];
};
struct meaning help_meaning(const struct setting *setting, bool with_range);

#define HELP_FLAGS_REMARK "With two dashes it also takes the settings of 'baretick run' for QEMU, and these: %s."

void help_overview(FILE *out);
/* Without `all`, only the settings that the table marks as common for this command. */
void help_command(const struct command *command, bool all);
/* docs/settings.md. */
void help_reference(void);
