/* One run of a whole program, from its start to its exit. */
#pragma once

#include "kernel/measure/base/text.h"

/* What the program writes to this file comes back. */
#define LAUNCH_REPORT_PATH "/proc/self/fd/3"
#define LAUNCH_REPORT_BYTES (4 * MIB)
enum { LAUNCH_ARGUMENTS_LIMIT = 10, CLOCK_LOG_DESCRIPTOR = 4, CLOCK_LOG_LIMIT = 64 };

/* The last spans between two of the program's readings of its CPU time, as tools/os/preload/clock.c writes them. */
struct clock_log {
    uint64_t count; /* Of all that there were. */
    struct clock_span {
        double ns;
        double ticks_per_cycle[2]; /* At its start, and at its end. */
    } spans[CLOCK_LOG_LIMIT];
};

struct launch {
    const char *arguments[LAUNCH_ARGUMENTS_LIMIT]; /* The first is its path, and the last NULL. */
    char *report;                                  /* Has room for LAUNCH_REPORT_BYTES. */
    bool is_pinned; /* To the CPU that we are on. Linux would move it to another, whose clock nobody has looked at. */
    size_t report_bytes;
    struct clock_log clocks; /* Empty unless it is pinned, and a library can be preloaded into it. */
    bool slept;              /* It gave up the CPU of its own accord, or had threads. */
    struct reason why;       /* Empty if it exited with 0. */
};
