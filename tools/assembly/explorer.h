/* Compiler Explorer demangles names and hides the directives that set constants apart from code. This puts back what
 * the assembler needs. Hand-written text may leave its constants among the code in the same way. */
#pragma once

#include "tools/assembly/statements.h"

void explorer_restore(struct statements *row);
/* Directives that name a function for the object's readers, whatever characters its name has. */
const char *function_symbol(struct span name, size_t line);
