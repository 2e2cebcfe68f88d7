/* The `versus` and `leak` records, which end in a verdict and not in a cost. */
#pragma once

#include "kernel/measure/record/record.h"

struct contender {
    const char *name; /* NULL in a record of release 0.3, which also has no costs. */
    double cycles, low, high, ticks;
};

struct judgement {
    const char *type, *name, *verdict;
    const char *reason, *warning, *note, *winner, *cause; /* Each may be NULL. */
    const struct value *params;
    double ratio, ratio_low, ratio_high, t, samples;
    struct contender old, new;
    bool is_unchanged;
};

/* False for a record of another type. */
bool judgement_decode(const struct value *record, struct judgement *out);
/* One sentence, without the reason. It calls the rivals `old` and `new`, or with an empty `new` leaves out who is
 * meant. */
struct reason judgement_verdict(const struct judgement *judgement, const char *old, const char *new);
