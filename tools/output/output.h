/* The one place that writes the user's files. An older file stays until its successor is whole on the disk, and passes
 * on its rights. A device or a pipe is written directly, and "-" is standard output. Every function dies, naming the
 * cause, where it cannot do its work. */
#pragma once

#include <stdio.h>

#include "kernel/measure/base/text.h"
#include "tools/output/kind.h"

/* Before any work, and before anything is printed: makes sure that `path` can be written and is empty or of the same
 * kind. If it is standard output, what is printed from then on goes to standard error. `flag` is for messages. */
void output_check(const char *flag, const char *path, enum output_kind kind);
/* Whether two paths lead to one file, or would once it was written. `stream` is what "-" stands for in the second. */
bool output_is_same(const char *path, const char *other, FILE *stream);

/* Whole or not at all: after a failure or an interrupt, nothing is left of it. One file at a time. */
FILE *output_begin(const char *path, enum output_kind kind);
void output_end(FILE *file, const char *path);

/* A file that grows as a run goes on, so that one which dies keeps all that it finished. Where there is an older file,
 * it grows beside that as NAME.partial, and takes its place only once the run has ended. */
struct journal {
    const char *path; /* With NULL, all of this does nothing. */
    enum output_kind kind;
    FILE *file;
    char *older, *partial; /* NULL where it replaces nothing. */
    char *held;            /* What was written before there was a file. */
    size_t held_bytes;
    size_t end_matched; /* How much of the start of an `end` record has been written. */
};

struct journal journal_open(const char *path, enum output_kind kind);
struct sink journal_sink(struct journal *journal);
/* The first flush that is `worth_keeping` makes the file. */
void journal_flush(struct journal *journal, bool worth_keeping);
/* What was never worth keeping is written only where it replaces nothing. */
void journal_close(struct journal *journal);
