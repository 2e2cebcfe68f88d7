/* A few passes of a snippet or of a call's busiest loop, and what depends on what in them. */
#pragma once

#include "tools/explain/helper/decode.h"

struct loop {
    struct operation operations[2 * LINES_LIMIT];
    size_t count;
    line_set sources[LINES_LIMIT]; /* All that each line waits for, through any number of passes. */
    line_set read_back;            /* Stores that some load reads. */
    line_set through_memory;       /* Those stores and loads, where they are in different passes. */
    uint64_t used, carried;
};

/* Also gives the study its listing. False with the study's obstacle. */
bool loop_read(struct study *study, struct loop *loop);
/* The lines that are on one carried chain with this one, if it is on any. */
line_set loop_chain(const struct loop *loop, size_t line);
