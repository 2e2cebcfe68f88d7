/* Assembly as people find it: written by hand in Intel's, AT&T's or NASM's syntax, a compiler's output, or a
 * disassembler's listing. Reading it decides which assembler gets it, and in which syntax. */
#pragma once

#include "tools/assembly/dialect.h"

/* What the stretches of one snippet file share. Start from all zeros. */
struct context {
    void *macros;
    size_t macro_depth;
    enum syntax declared, shown; /* Outside its snippets. */
    const struct found *prelude; /* The last text for nasm outside them. */
};

struct reading {
    struct location start;
    enum syntax syntax;   /* SYNTAX_UNKNOWN to go by the text. */
    const char *constant; /* The symbol of a sweep, or NULL. */
    const char *folder;   /* Where included files are looked for, or NULL. */
    bool semicolons_separate, is_between_snippets;
};

struct found {
    struct statements row;
    enum syntax syntax;
    const struct found *prelude; /* What nasm has to read first, or NULL. */
    bool is_listing, is_prelude;
    bool dropped_comments; /* Each ; was taken to start a comment, although nobody said that it does. */
};

bool found_read(struct span text, const struct reading *reading, struct context *context, struct found *out,
                struct reason *why);
/* `symbol` may be NULL. */
bool found_mentions(const struct found *found, const char *symbol);
/* Whether it can stand several times in one file for the assembler, if its labels are renamed. */
bool found_can_repeat(const struct found *found);
