/* Answers a program's calls about files where there is no OS. It may read and map those that the plan carries, and
 * write its report. Runs in the exception handler. */
#pragma once

#include "kernel/measure/plan/suite.h"
#include "kernel/measure/process/system_calls.h"

enum { OPEN_FILES_LIMIT = 64 };

/* Starts as zero, but for the first. */
struct files {
    struct stand_in_kernel *kernel;
    struct open_file {
        struct code bytes; /* NULL where none is open. */
        uint64_t at;
    } open[OPEN_FILES_LIMIT];
    bool is_timing; /* The program has read the clock of its CPU time. */
};

/* False for a call that is not its own, or that it cannot answer. */
bool files_answer(struct files *files, struct system_call *call);
