/* How many copies a sample holds, and in what loop. It is found by trial on a job's first visit, and then kept. */
#pragma once

#include "kernel/measure/sampling/rounds.h"

/* A slope's base is one of these parts of its longest sample, which so holds at least this many copies. */
enum { QUARTERS = 4 };
enum { USUAL_INSTRUCTION_BYTES = 4 };

struct subject {
    const struct snippet *snippet;
    uint32_t instructions; /* As in `struct benchmark`. */
    bool is_padded;        /* With NOPs that those do not count. */
};

struct sizing {
    struct shape shape; /* With no copies until it has been found. */
    bool keeps_r15;
};

/* A pass holds at least QUARTERS copies, a power of two, unless the snippet is so large that more than one would not
 * fit where one does. Discards the programs that were built. */
bool size_samples(struct job *job, const struct subject *subject, struct sizing *out);
