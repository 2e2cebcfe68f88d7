/* What `make install` brings beside the command, written from the tables of commands and settings. */
#pragma once

#include "tools/cli/commands.h"

/* Both write to standard output. */
void write_man_page(void);
void write_bash_completion(void);
