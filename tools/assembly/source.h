/* The file that an assembler is given, and the way back from its messages to the user's own text.
 *
 * One run of GNU as makes many parts of snippets. BARETICK_PART starts each with a section .part.KIND.N, which stands
 * for .text; the sections that its text names get names of their own, and so follow it in the object. */
#pragma once

#include "tools/assembly/found.h"

#define PART_PREFIX ".part."
/* Such a section is marked as code, only so that it is padded with NOPs. */
#define CONSTANTS_PREFIX ".constants."
/* In a compiler's constants, a symbol of this name stands for each alignment, as its size: the padding depends on what
 * comes to lie before them. */
#define ALIGNMENT_PREFIX ".Lalignment."

/* Points to itself. */
struct source_file {
    bool is_nasm, returns;
    FILE *out;
    char *text;
    size_t length;
    struct line_origin {
        const struct location *location; /* NULL for a line of our own. */
        const char *remark;
    } * origins;
    size_t lines, stretches;
    const char *remark; /* Added to messages about the lines from now on, or NULL. */
    void *labels;
};

void source_begin(struct source_file *source, bool is_nasm);
/* Any number of whole lines, the last without its newline. */
void source_add_text(struct source_file *source, const struct location *location, const char *text);
/* Renames its labels where text that was added before has the same. */
void source_add_found(struct source_file *source, const struct found *found);
struct span source_text(struct source_file *source);
/* Passes on the assembler's messages about the file at `path`. False if one means that the code is not as written. */
bool source_relay(const struct source_file *source, const char *path, const char *messages, const struct sink *sink);
void source_free(struct source_file *source);
