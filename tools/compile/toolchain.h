/* Running the assembler, the compiler and the disassembler on a user's code. No shell is involved, and every file in
 * between is one in memory. */
#pragma once

#include "kernel/measure/plan/plan.h"
#include "tools/support/process.h"

#define SOURCE_LIMIT_BYTES (16 * MIB)

/* Splits at blanks. */
void command_add_split(struct command_line *line, const char *text);
/* A path in a form that no tool takes for a flag or a response file. */
const char *command_path(const char *path);
/* $CC, or cc. */
struct command_line compiler_command(void);

/* Whether it succeeded. The caller frees `messages`. No file that it writes may exceed the limit, which stops `.fill`
 * or a huge array from taking all memory. */
bool toolchain_run(const struct command_line *line, const char *package, size_t limit_bytes, char **messages);
/* Passes the first few lines on to standard error. */
void toolchain_relay(const char *messages);
/* Both print instructions. */
void toolchain_disassemble_range(const char *path, uint64_t start, uint64_t stop);
void toolchain_disassemble_code(const char *title, struct code code);
/* What objdump prints, in Intel syntax and without the bytes, for the caller to free. `flags` end with a NULL. */
char *toolchain_objdump(const char *path, const char *const *flags);

/* A text file without its byte-order mark, for the caller to free. Dies if it is unreadable, too long or not text. */
char *read_source(const char *path);
/* Puts a copy of the bytes in a setting, as if from the command line. Dies if they do not fit. */
void plan_set_bytes(struct plan *plan, enum setting_id id, struct code bytes);
