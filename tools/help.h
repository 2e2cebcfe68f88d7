/* --help and the reference page, both from the table of settings. */
#pragma once

#include "tools/commands.h"

void help_overview(const struct command *commands, size_t count, FILE *out);
void help_command(const struct command *command);
/* docs/settings.md. */
void help_reference(void);
