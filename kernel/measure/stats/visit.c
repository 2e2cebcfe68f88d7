#include "kernel/measure/stats/visit.h"

#include "kernel/measure/base/maths.h"
#include "kernel/measure/stats/stats.h"

static int rank_of(const struct block *block, const struct idle *idle) {
    return is_quiet(idle, &block->core) ? 3 : block->core.has_cycles ? 1 + block->core.is_steady : 0;
}

/* Over the chosen blocks, of the number that lies where `member` does in the first block. */
static double middle_of(const struct block *blocks, const bool *chosen, size_t count, const double *member) {
    double values[BLOCK_LIMIT];
    size_t kept = 0, offset = (size_t)((const char *)member - (const char *)blocks);
    for (size_t i = 0; i < count; i++)
        if (chosen[i])
            memcpy(&values[kept++], (const char *)&blocks[i] + offset, sizeof *values);
    return middle_mean(values, kept);
}

struct block blocks_merge(const struct block *blocks, size_t count, const struct idle *idle) {
    const struct block *best = blocks;
    bool chosen[BLOCK_LIMIT];
    for (size_t i = 1; i < count; i++)
        best = rank_of(&blocks[i], idle) > rank_of(best, idle) ? &blocks[i] : best;
    for (size_t i = 0; i < count; i++)
        chosen[i] = rank_of(&blocks[i], idle) == rank_of(best, idle);
    struct block merged = *best;
#define MERGE(member) merged.member = middle_of(blocks, chosen, count, &blocks->member)
    MERGE(core.ticks_per_cycle);
    MERGE(core.multiply_cycles);
    MERGE(excess);
    for (size_t i = 0; i < PROBE_COUNT; i++)
        MERGE(core.widths[i]);
    for (size_t i = 0; i < SERIES_LIMIT && known(best->cycles[i]); i++)
        MERGE(cycles[i]);
    for (size_t i = 0; i < SERIES_LIMIT && known(best->counted[i]); i++)
        MERGE(counted[i]);
    return merged;
}

/* What chains of known length read shows what another reading truly took: between two chains by interpolation, and
 * past the longest by taking off what the longer half read too high. */
static void take_off_bias(const struct design *design, const struct block *merged, const double *cycles,
                          struct visit *visit) {
    const double *chains = cycles + first_chain(design);
    double read[CHAIN_LIMIT], truth[CHAIN_LIMIT];
    struct moments bias = {0};
    size_t above = 0;
    for (size_t i = 0; i < design->chain_count; i++) {
        read[i] = (chains[i] - chains[0]) / design->copies;
        truth[i] = design->multiplies[i] * merged->core.multiply_cycles;
        above = above == 0 && read[i] >= visit->figure ? i : above;
        if (2 * i >= design->chain_count)
            moments_add(&bias, read[i] - truth[i]);
    }
    visit->bias = bias.mean;
    if (visit->figure > 0 && above > 0)
        visit->figure = truth[above] - (read[above] - visit->figure) / (read[above] - read[above - 1]) *
                                           (truth[above] - truth[above - 1]);
    else if (visit->figure > 0)
        visit->figure -= bias.mean;
}

/* A sibling takes dispatch slots, which code that issues at most one instruction a cycle does not miss. Such code is
 * harmed only by what delays each link of the ADD chain too, and by what scatters its own samples. Code that takes far
 * longer than its instructions would holds a loop or microcode, of unknown width. */
static double harm_of(const struct design *design, const struct block *merged, double figure) {
    enum { PIPELINED_CYCLES_MOST = 8 };
    double width = design->instructions / figure;
    if (!(width <= 1 + TRUSTED_ERROR && width * PIPELINED_CYCLES_MOST >= 1))
        return UNKNOWN;
    return larger(1 / merged->core.widths[LINKS] - 1, 0) * design->instructions + larger(merged->excess, 0) * figure;
}

struct visit visit_of(const struct design *design, const struct block *merged) {
    const double *cycles = merged->cycles;
    struct visit visit = {merged->core, (cycles[SUBJECT] - cycles[BASE]) / design->copies, .bias = UNKNOWN};
    if (design->third_copies > 0)
        visit.bend = (cycles[SUBJECT] - cycles[THIRD]) / (design->copies - design->third_copies) - visit.figure;
    if (design->chain_count > 0 && merged->core.has_cycles)
        take_off_bias(design, merged, cycles, &visit);
    struct visit by_counter = {.figure = (merged->counted[SUBJECT] - merged->counted[BASE]) / design->copies};
    if (design->chain_count > 0 && merged->core.has_cycles && merged->counts_cycles)
        take_off_bias(design, merged, merged->counted, &by_counter);
    visit.counted = by_counter.figure;
    visit.harm = harm_of(design, merged, visit.figure);
    return visit;
}
