/* The check before a race. Each rival and the baseline run side by side, through the same calls, so that state which
 * they keep is no difference. The baseline first meets a copy of itself. That shows which inputs it cannot take, and
 * which outputs do not follow from the input, such as a time or an address. Both are then left out. */
#pragma once

#include "kernel/measure/functions/callee.h"

/* The texts lie with the result. Either may be NULL. */
struct finding {
    const char *difference, *warning; /* The second says what could not be checked. */
};

/* The first entrant is the baseline, whose finding has no difference. The entrants may not lie on the stack. Leaves the
 * job's result as it was. Returns a note if the functions have no output that could be compared, or else NULL. */
const char *verify_rivals(struct job *job, const struct entrant *entrants, const char *const *names, size_t count,
                          struct finding *out);
