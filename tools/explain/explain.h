/* The steps of `baretick explain` that work on a study, but for its measuring and for the helper program. */
#pragma once

#include "kernel/measure/plan/plan.h"
#include "kernel/measure/record/result.h"
#include "tools/explain/study.h"

struct explanation {
    const char *limit, *cause; /* As the record names it, and in words. For `unknown` the second says why. */
    const char *lifting;       /* What makes a pass take the cycles of `lifted`. NULL if that is not known. */
    struct finding lifted;
    line_set marked;
    const char *also; /* Another limit that is close, or NULL. */
};

/* Single-steps, on this machine, the one function and value that the plan selects. Gives the study its steps, how many
 * a whole call has, and a shorter call. What cannot be found stays as it was. */
void trace_function(const struct plan *plan, struct study *into);
/* Whether a function takes much longer than its loop's copy, so that short calls have to be measured. */
bool has_time_outside(struct study *study);
/* Marks the figures that were too wide to decide by. The plain copy's is then among them. */
struct explanation find_limit(struct study *study);
/* Valid until the next call. */
const struct value *explanation_record(const struct result *result, const struct study *study,
                                       const struct explanation *found);

static inline struct explanation unknown_because(const char *cause) {
    return (struct explanation){"unknown", cause};
}
