/* `--fail-above` for `versus`, from its records as they come. */
#pragma once

#include "kernel/measure/view/judgement.h"
#include "tools/results/gate.h"

/* Zeros to begin with, but for the first. */
struct race_gate {
    double percent;
    size_t verdicts, excused;
    bool has_gaps;
    struct reason names[GATE_UNDECIDED + 1]; /* Of the verdicts with each outcome. */
    /* Excused verdicts that read beyond the limit: the slower, and how many more they are than the faster. */
    struct reason by_chance;
    int excess;
};

/* Whether its code is unchanged and its interval holds 1, so that it need not be decided. */
bool is_excused(const struct judgement *judgement);
void race_gate_add(struct race_gate *gate, const struct value *record);
/* Each write to the sink is a sentence: on what failed, or on what passed without being decided. */
bool race_gate_passes(const struct race_gate *gate, const struct sink *sink);
