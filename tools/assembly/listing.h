/* A disassembler's listing: that of objdump -d or llvm-objdump -d, with or without the bytes, or of gdb's disassemble.
 * Where it shows the bytes those are taken, so the code keeps its encodings. Targets of jumps become labels. */
#pragma once

#include "tools/assembly/statements.h"

/* A section's name holds the first, and then where in a cache line it starts. It ends in the second if it has bytes. */
#define LISTED_AT ".listed_at."
#define LISTED_BYTES ".bytes"
/* A line that needs what only the linked program had gets a symbol, whose name is this and the reason. So it is refused
 * only if its function is measured. */
#define MISSING_PREFIX ".Lmissing "

bool is_listing(struct span text);
bool listing_read(struct statements *row, struct span text, struct location start, struct reason *why);
