/* --help and the reference page, both from the tables of commands and settings. scripts/manual makes the man page and
 * the completion from this text: two blanks or more part a flag from its meaning. */
#pragma once

#include "tools/cli/commands.h"

void help_overview(FILE *out);
/* Without `all`, only the settings that the table marks as common for this command. */
void help_command(const struct command *command, bool all);
/* docs/settings.md. */
void help_reference(void);
