/* Finds a periodic source among events that mostly have none. */
#pragma once

#include "kernel/measure/freestanding.h"

struct period {
    double ticks; /* UNKNOWN if there is none. */
    size_t gaps;  /* How many events keep to it. */
};

/* `starts` ascend. `watched_ticks` leaves out the pauses in which nothing could be seen. Gives the shortest period
 * at which events recur for at least half of that time, and far more often than chance would have them. */
struct period find_period(const uint64_t *starts, size_t count, double watched_ticks);
