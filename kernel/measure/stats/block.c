#include "kernel/measure/stats/block.h"

#include "kernel/measure/base/maths.h"
#include "kernel/measure/stats/stats.h"

/* Their bodies are small, to leave the micro-op cache to the subject. */
const struct reference_shape reference_shapes[REFERENCE_COUNT] = {
    [IMUL_LONG] = {1, 96, 16},  [IMUL_SHORT] = {1, 24, 16}, [ADD_CHAIN] = {1, 64, 64},
    [ADD_PROBE] = {12, 8, 192}, [MOV_PROBE] = {12, 8, 96},  [LOAD_PROBE] = {8, 12, 64},
};

/* Of a block's rounds, one may follow a subject that emptied the caches, and one may be interrupted. */
enum { SLOW_ROUNDS = 2 };
/* Tukey's far fence. */
enum { QUARTILE_RANGES = 3 };

static double copies_of(enum reference reference) {
    const struct reference_shape *shape = &reference_shapes[reference];
    return (double)shape->instructions * shape->unroll * shape->loops;
}

/* An interval reads as either of two steps, and a step that is no whole number varies by a tick. */
double floor_window(double ticks, double step_ticks) {
    return step_ticks + 1 + larger(step_ticks + 1, SPREAD_SPECTRUM * ticks);
}

double level_of(uint64_t *ticks, size_t count, double step_ticks, bool at_floor) {
    if (count == 0)
        return UNKNOWN;
    sort_ticks(ticks, count);
    double centre = (double)ticks[at_floor ? count / 8 : (count - 1) / 2], window = floor_window(centre, step_ticks);
    uint64_t quartile_range = ticks[(count - 1) * 3 / 4] - ticks[count / 4];
    if (!at_floor)
        window = larger(window, QUARTILE_RANGES * (double)quartile_range);
    struct moments near = {0};
    for (size_t i = 0; i < count; i++)
        if (absolute((double)ticks[i] - centre) <= window)
            moments_add(&near, (double)ticks[i]);
    return near.mean;
}

/* A sibling thread that runs ordinary code scatters the probes, and a change of clock scatters everything. */
static bool is_steady(struct block_samples *samples) {
    bool steady = true;
    for (size_t i = 0; i < samples->reference_count; i++) {
        uint64_t *ticks = samples->references[i];
        sort_ticks(ticks, BLOCK_ROUNDS);
        steady &= (double)(ticks[BLOCK_ROUNDS - 1 - SLOW_ROUNDS] - ticks[0]) <=
                  TRUSTED_ERROR * (double)ticks[0] + samples->step_ticks + 1;
    }
    return steady;
}

/* A dependent ADD takes one cycle on every core, and so tells how many a multiply takes. The multiplies then give the
 * clock, since a sibling slows them less. Neither chain can run too fast, so where the ADDs are clearly faster it is
 * the multiplier that was shared. Only an emulator multiplies in one cycle. */
static struct core_state read_references(struct block_samples *samples) {
    struct core_state core = {.is_steady = is_steady(samples)};
    double ticks[REFERENCE_COUNT];
    for (enum reference i = 0; i < REFERENCE_COUNT; i++)
        ticks[i] = level_of(samples->references[i], i < samples->reference_count ? BLOCK_ROUNDS : 0,
                            samples->step_ticks, !core.is_steady && i < ADD_PROBE);
    double multiply = (ticks[IMUL_LONG] - ticks[IMUL_SHORT]) / (copies_of(IMUL_LONG) - copies_of(IMUL_SHORT));
    double overhead = ticks[IMUL_LONG] - multiply * copies_of(IMUL_LONG);
    double add = (ticks[ADD_CHAIN] - overhead) / copies_of(ADD_CHAIN), whole = nearest_whole(multiply / add);
    double excess = multiply / whole / add - 1;
    bool by_add = excess > floor_window(ticks[ADD_CHAIN], samples->step_ticks) / ticks[ADD_CHAIN];
    core.has_cycles = add > 0 && whole >= 2 && absolute(excess) <= 2 * TRUSTED_ERROR;
    core.multiply_cycles = core.has_cycles ? whole : multiply / add;
    core.ticks_per_cycle = !(add > 0 && whole > 0) ? 1 : by_add ? add : multiply / whole;
    for (enum probe i = 0; i < PROBE_COUNT; i++)
        core.widths[i] = copies_of(ADD_CHAIN + i) * core.ticks_per_cycle / (ticks[ADD_CHAIN + i] - overhead);
    return core;
}

struct block block_read(struct block_samples *samples) {
    struct block block = {read_references(samples)};
    bool is_emulated = samples->reference_count == 0, at_floor = is_emulated || !block.core.is_steady;
    for (size_t i = 0; i < SERIES_LIMIT; i++)
        block.cycles[i] = level_of(samples->series[i], samples->counts[i], samples->step_ticks, at_floor) /
                          block.core.ticks_per_cycle;
    block.counts_cycles = samples->counts_cycles;
    for (size_t i = 0; i < SERIES_LIMIT; i++)
        block.counted[i] = level_of(samples->counted[i], samples->counted[i] ? samples->counts[i] : 0, 0, at_floor);
    if (samples->counts[SUBJECT] == 0)
        return block;
    size_t median = (samples->counts[SUBJECT] - 1) / 2, last = samples->counts[BASE] - 1;
    block.excess = (double)samples->series[SUBJECT][median] / block.core.ticks_per_cycle / block.cycles[SUBJECT] - 1;
    if (is_emulated)
        block.core.is_steady = samples->series[BASE][0] == samples->series[BASE][last];
    return block;
}
