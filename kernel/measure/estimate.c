#include "kernel/measure/estimate.h"

#include "kernel/measure/maths.h"
#include "kernel/measure/stats.h"

#define IMUL_CYCLES 3
/* Start-up and drain differ by a few cycles between lengths even on an idle core. */
#define STRUCTURAL_ERROR 0.002
/* A result whose interval reaches further than this on either side is noisy. */
#define TRUSTED_ERROR 0.025
/* Contention slows the ADD chain more than the IMUL chain, so the limits on their ratio are uneven. */
#define ADD_CYCLES_LEAST 0.97
#define ADD_CYCLES_MOST 1.06
/* A quiet probe has this share of its samples together, and runs within this of a whole number of ADDs a cycle. */
#define QUIET_SHARE 0.7
#define QUIET_WIDTH_TOLERANCE 0.035
/* Quiet blocks further apart than this show different steady states of the core, not scatter. */
#define STATE_GAP 0.012
enum { QUIET_BLOCKS_LEAST = 2, ROUNDS_LEAST = 16 };

/* The blocks that an estimate rests on. */
struct choice {
    const struct evidence *evidence;
    const struct block *blocks[BLOCK_LIMIT];
    size_t count;
};

struct level find_level(uint64_t *samples, size_t count, double step_ticks) {
    sort_ticks(samples, count);
    double grain = larger(larger(step_ticks + 1, 6), (double)samples[0] * 0.004);
    struct floor wide = find_floor(samples, count, 2 * grain);
    size_t middle = count / 2;
    return (struct level){wide.ticks, (double)samples[middle], find_floor(samples, count, grain).share, wide.share};
}

static double block_slope(const struct evidence *evidence, const struct block *block, enum series longer,
                          enum series shorter) {
    return (block->series[longer].floor - block->series[shorter].floor) /
           (evidence->copies[longer] - evidence->copies[shorter]);
}

double block_ticks_per_cycle(const struct evidence *evidence, const struct block *block) {
    return block_slope(evidence, block, IMUL_LONG, IMUL_SHORT) / IMUL_CYCLES;
}

/* A sibling that runs ordinary code scatters the probe's samples. One that spins leaves them together, but slower
 * than the core is wide. */
bool block_is_quiet(const struct evidence *evidence, const struct block *block) {
    double width = block_ticks_per_cycle(evidence, block) / block_slope(evidence, block, PROBE_LONG, PROBE_SHORT);
    double whole = larger(nearest_whole(width), evidence->least_width);
    return block->series[PROBE_LONG].within_two >= QUIET_SHARE &&
           (!known(evidence->least_width) || absolute(width / whole - 1) <= QUIET_WIDTH_TOLERANCE);
}

/* Where the clock changed late in a block, only a few of the reference's samples show the floor. */
static bool held_its_clock(const struct evidence *evidence, const struct block *block) {
    return block->series[IMUL_LONG].within_two >= 0.3;
}

static bool is_usable_and_quiet(const struct evidence *evidence, const struct block *block) {
    return held_its_clock(evidence, block) && block_is_quiet(evidence, block);
}

static size_t choose(struct choice *choice, bool (*wanted)(const struct evidence *, const struct block *)) {
    const struct evidence *evidence = choice->evidence;
    choice->count = 0;
    for (size_t i = 0; i < evidence->block_count; i++)
        if (!wanted || wanted(evidence, &evidence->blocks[i]))
            choice->blocks[choice->count++] = &evidence->blocks[i];
    return choice->count;
}

/* Dividing by the long IMUL chain of the same block takes the core's clock out of a figure. */
static double relative(const struct choice *choice, const struct block *block, double ticks) {
    return choice->evidence->has_references ? ticks / block->series[IMUL_LONG].floor : ticks;
}

static double floor_quantile(const struct choice *choice, enum series series, double fraction) {
    double floors[BLOCK_LIMIT];
    for (size_t i = 0; i < choice->count; i++)
        floors[i] = relative(choice, choice->blocks[i], choice->blocks[i]->series[series].floor);
    sort_numbers(floors, choice->count);
    return quantile(floors, choice->count, fraction);
}

static double typical_sample(const struct choice *choice, enum series series) {
    double typicals[BLOCK_LIMIT];
    for (size_t i = 0; i < choice->count; i++)
        typicals[i] = relative(choice, choice->blocks[i], choice->blocks[i]->series[series].typical);
    sort_numbers(typicals, choice->count);
    return quantile(typicals, choice->count, 0.5);
}

/* Disturbance only adds. So the median block is right for a series that is as clean as the reference, a lower one
 * for a series that is more scattered, and a higher one where it is the reference that suffers. */
static double clean_floor(const struct choice *choice, enum series series) {
    struct moments lead = {0};
    for (size_t i = 0; i < choice->count; i++) {
        const struct level *levels = choice->blocks[i]->series;
        moments_add(&lead,
                    (choice->evidence->has_references ? levels[IMUL_LONG].within_one : 1) - levels[series].within_one);
    }
    return floor_quantile(choice, series, smaller(larger(0.5 - 1.5 * lead.mean, 0.05), 0.8));
}

static double slope(const struct choice *choice, enum series longer, enum series shorter) {
    const double *copies = choice->evidence->copies;
    return (clean_floor(choice, longer) - clean_floor(choice, shorter)) / (copies[longer] - copies[shorter]);
}

/* A core can fall into a slower steady state for the same code, and stay there for milliseconds. Keeps the blocks of
 * the fastest state that was seen twice, and returns how much slower the median block is. */
static double keep_fastest_state(struct choice *choice) {
    double second = floor_quantile(choice, SNIPPET_LONG, 1 / (double)(choice->count - 1));
    double slower = floor_quantile(choice, SNIPPET_LONG, 0.5) / second - 1;
    size_t kept = 0;
    for (size_t i = 0; i < choice->count; i++) {
        const struct block *block = choice->blocks[i];
        if (relative(choice, block, block->series[SNIPPET_LONG].floor) <= second * (1 + STATE_GAP))
            choice->blocks[kept++] = block;
    }
    choice->count = kept;
    return slower;
}

static void measure_clock(const struct choice *choice, double *out_typical, double *out_fewest, double *out_most) {
    double rates[BLOCK_LIMIT];
    for (size_t i = 0; i < choice->count; i++)
        rates[i] = block_ticks_per_cycle(choice->evidence, choice->blocks[i]);
    sort_numbers(rates, choice->count);
    *out_typical = quantile(rates, choice->count, 0.5);
    *out_fewest = quantile(rates, choice->count, 0.02);
    *out_most = quantile(rates, choice->count, 0.98);
}

/* How far the truth may lie from the estimate, as fractions of it, cause by cause. */
struct doubts {
    double scatter;   /* Both ways. */
    double curvature; /* Both ways: the slope depends on which lengths are taken. */
    double overshoot; /* Above: a low quantile of a thin floor can fall too low. */
    double slowing;   /* Below: even the floor was disturbed. */
    double excess;    /* How far the typical sample lies above the floor. */
};

static struct doubts find_doubts(const struct choice *choice, const struct core_clock *clock, bool quiet) {
    const struct evidence *evidence = choice->evidence;
    double floor = clean_floor(choice, SNIPPET_LONG);
    double rise = floor - clean_floor(choice, SNIPPET_SHORT);
    double rise_ticks = rise * choice->blocks[0]->series[IMUL_LONG].floor;
    double rounds = smaller((double)evidence->rounds, (double)(choice->count * BLOCK_ROUNDS));
    double spread = (floor_quantile(choice, SNIPPET_LONG, 0.5) - floor_quantile(choice, SNIPPET_LONG, 0.1)) / rise;
    struct doubts doubts = {
        .scatter = STRUCTURAL_ERROR + larger(2 * evidence->step_ticks / rise_ticks / square_root(rounds),
                                             smaller(spread, 0.01) / square_root((double)choice->count)),
        .curvature =
            absolute(slope(choice, SNIPPET_LONG, SNIPPET_MIDDLE) / slope(choice, SNIPPET_LONG, SNIPPET_SHORT) - 1),
        .overshoot = 0.6 * smaller(larger(floor_quantile(choice, SNIPPET_LONG, 0.5) - floor, 0) / rise, 0.015),
        .excess = larger(typical_sample(choice, SNIPPET_LONG) / floor - 1, 0),
    };
    /* A floor that most samples miss by a little is nearly clean; one that they miss by far may be as far off itself.
     */
    doubts.slowing = doubts.excess * smaller(0.25 + 8 * doubts.excess, 1.5);
    if (quiet)
        return doubts;
    /* The ADD chain's true latency is known, so its excess shows what the sibling does to even the best samples. A
     * snippet that is not scattered at all does not share the units that it fights for. */
    doubts.slowing += larger(clock->add_cycles - 1, 0) * smaller(0.2 + 200 * doubts.excess, 1.2);
    /* A sibling that spins scatters nothing, so nothing tells whether the snippet suffers as the probe does. */
    if (typical_sample(choice, PROBE_LONG) / clean_floor(choice, PROBE_LONG) < 1.08) {
        double whole = larger(nearest_whole(clock->probe_width + 0.4), evidence->least_width);
        doubts.slowing += larger(whole / clock->probe_width - 1, 0);
    }
    return doubts;
}

static void judge(const struct evidence *evidence, const struct doubts *doubts, bool quiet, struct estimate *out) {
    double both_ways = doubts->scatter + doubts->curvature;
    double below = both_ways + doubts->slowing, above = both_ways + doubts->overshoot;
    out->cycles_low = out->cycles / (1 + below);
    out->cycles_high = out->cycles * (1 + above);
    out->noisy = larger(below, above) > TRUSTED_ERROR || evidence->rounds < ROUNDS_LEAST;
    if (!out->noisy)
        return;
    if (evidence->rounds < ROUNDS_LEAST)
        fail(&out->reason, "only %zu samples, too few to find a floor", evidence->rounds);
    else if (doubts->slowing >= both_ways && !quiet)
        fail(&out->reason,
             "the core was shared, probably with a busy sibling thread: the wide probe was quiet in %.0f%% of the run "
             "and reached %.2f ADDs a cycle, and the typical sample lay %.1f%% above the floor",
             100 * out->clock.quiet_share, out->clock.probe_width, 100 * doubts->excess);
    else if (doubts->slowing >= both_ways)
        fail(&out->reason, "its time varies on a quiet core: the typical sample lay %.1f%% above the floor",
             100 * doubts->excess);
    else if (doubts->curvature > doubts->scatter)
        fail(&out->reason, "its time is not proportional to the number of copies: slopes differ by %.1f%%%s",
             100 * doubts->curvature, quiet ? "" : ", and the core was shared");
    else
        fail(&out->reason, "the samples are too short or too few for the TSC's step");
}

void estimate_slope(const struct evidence *evidence, struct estimate *out) {
    struct choice choice = {.evidence = evidence};
    struct core_clock *clock = &out->clock;
    *out =
        (struct estimate){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN}};
    if (!evidence->has_references) {
        choose(&choice, NULL);
        out->ticks = slope(&choice, SNIPPET_LONG, SNIPPET_SHORT);
        return;
    }

    if (choose(&choice, held_its_clock) == 0)
        choose(&choice, NULL);
    double ticks_per_cycle, unused;
    measure_clock(&choice, &ticks_per_cycle, &clock->fewest_ticks_per_cycle, &clock->most_ticks_per_cycle);
    size_t quiet_blocks = choose(&choice, is_usable_and_quiet);
    bool quiet = quiet_blocks >= QUIET_BLOCKS_LEAST || quiet_blocks == evidence->block_count;
    clock->quiet_share = (double)quiet_blocks / (double)evidence->block_count;
    if (!quiet && choose(&choice, held_its_clock) == 0)
        choose(&choice, NULL);
    double slower_state = quiet && choice.count > 2 ? keep_fastest_state(&choice) : 0;
    measure_clock(&choice, &ticks_per_cycle, &unused, &unused);

    double cycle = slope(&choice, IMUL_LONG, IMUL_SHORT) / IMUL_CYCLES;
    clock->add_cycles = slope(&choice, ADD_LONG, ADD_SHORT) / cycle;
    /* Neither chain can run too fast, so the faster one is right; but the ADD chain is the noisier measure. */
    double correction = clock->add_cycles < 0.993 ? clock->add_cycles : 1;
    clock->probe_width = cycle * correction / slope(&choice, PROBE_LONG, PROBE_SHORT);
    out->ticks = slope(&choice, SNIPPET_LONG, SNIPPET_SHORT) / cycle * ticks_per_cycle;
    if (!(clock->add_cycles >= ADD_CYCLES_LEAST && clock->add_cycles <= ADD_CYCLES_MOST)) {
        out->noisy = true;
        fail(&out->reason, "no cycles, because the references disagree: an IMUL took %.2f times an ADD, not 3",
             IMUL_CYCLES / clock->add_cycles);
        return;
    }
    clock->ticks_per_cycle = ticks_per_cycle * correction;
    if (!(out->ticks > 0))
        return;
    out->cycles = out->ticks / clock->ticks_per_cycle;

    struct doubts doubts = find_doubts(&choice, clock, quiet);
    doubts.overshoot += 1 - correction;
    doubts.slowing += 1 - correction;
    judge(evidence, &doubts, quiet, out);
    double half_width = (out->cycles_high - out->cycles_low) / 2 / out->cycles;
    out->settled = !out->noisy && slower_state < STATE_GAP && half_width < 0.005 && choice.count >= (quiet ? 9 : 20);
}
