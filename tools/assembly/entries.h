/* A snippet file as text: before the C preprocessor, and after it, cut at each BENCH, BODY and END. */
#pragma once

#include "tools/assembly/source.h"

/* Blanks the lines that are comments to an assembler and would be directives to the preprocessor, and those that
 * include the core's headers, which are not on the user's disk. False if a directive tests or defines `symbol`. */
bool entries_prepare(const char *text, const char *symbol, int fd);

struct stretch {
    struct stretch *next;
    const char *marker; /* A BENCH, a BODY or an END. NULL for the text between them. */
    struct location location;
    struct found found;
};

/* Returns the first, or NULL with the reason. */
struct stretch *entries_read(struct span preprocessed, struct reading reading, struct reason *why);
/* A stretch that is for nasm leaves only an empty part, of the kind nasm.INDEX. */
void entries_write(const struct stretch *first, struct source_file *source);
