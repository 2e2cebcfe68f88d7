#include "kernel/measure/estimate.h"

#include "kernel/measure/maths.h"
#include "kernel/measure/stats.h"

/* Start-up and drain differ by a few cycles between lengths even on an idle core. */
#define STRUCTURAL_ERROR 0.002
/* A chain of dependent instructions gets through fewer bytes of code in a cycle than this. */
#define DENSE_BYTES_A_CYCLE 5.5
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
static bool block_is_quiet(const struct evidence *evidence, const struct block *block) {
    double width = block_ticks_per_cycle(evidence, block) / block_slope(evidence, block, PROBE_LONG, PROBE_SHORT);
    double whole = larger(nearest_whole(width), evidence->least_width);
    return block->series[PROBE_LONG].within_two >= QUIET_SHARE && block->series[LOADS_LONG].within_two >= 0.5 &&
           (!known(evidence->least_width) || absolute(width / whole - 1) <= QUIET_WIDTH_TOLERANCE);
}

/* Where the clock changed late in a block, only a few of the reference's samples show the floor. */
static bool held_its_clock(const struct evidence *evidence, const struct block *block) {
    return block->series[IMUL_LONG].within_two >= 0.3;
}

static bool is_usable_and_quiet(const struct evidence *evidence, const struct block *block) {
    return held_its_clock(evidence, block) && block_is_quiet(evidence, block);
}

/* The opposite case: the probe's samples are together, and yet the block is not quiet. */
static bool is_usable_with_no_spinner(const struct evidence *evidence, const struct block *block) {
    return held_its_clock(evidence, block) &&
           (block->series[PROBE_LONG].within_two < 0.4 || block_is_quiet(evidence, block));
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

/* A core that rations its power holds the same code at one of several speeds, for milliseconds at a time. Keeps the
 * blocks of the fastest that was seen twice, and returns how much slower the median block is. */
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

static double clock_quantile(const struct choice *choice, double fraction) {
    double ticks_per_cycle[BLOCK_LIMIT];
    for (size_t i = 0; i < choice->count; i++)
        ticks_per_cycle[i] = block_ticks_per_cycle(choice->evidence, choice->blocks[i]);
    sort_numbers(ticks_per_cycle, choice->count);
    return quantile(ticks_per_cycle, choice->count, fraction);
}

static double imul_cycle(const struct choice *choice) {
    return slope(choice, IMUL_LONG, IMUL_SHORT) / IMUL_CYCLES;
}

/* Neither chain can run too fast, so the faster one is right; but the ADD chain is the noisier measure. */
static double add_correction(const struct core_clock *clock) {
    return clock->add_cycles < 0.993 ? clock->add_cycles : 1;
}

/* How far the truth may lie from the estimate, as fractions of it, cause by cause. */
struct doubts {
    double scatter;    /* Both ways. */
    double curvature;  /* Both ways: the slope depends on which lengths are taken. */
    double overshoot;  /* Above: the floor was taken too low, or the reference's too high. */
    double slowing;    /* Below: even the floor was disturbed. */
    double throttling; /* Below: the core was rationing power. */
    double excess;     /* How far the typical sample lies above the floor. */
};

static double excess_of(const struct choice *choice, enum series series) {
    return larger(typical_sample(choice, series) / clean_floor(choice, series) - 1, 0);
}

/* How much slower `width` instructions a cycle are than the next whole number of them. */
static double shortfall(double width, double least_width) {
    return larger(larger(nearest_whole(width * 0.96 + 0.5), least_width) / width - 1, 0);
}

/* Instructions a cycle of a probe, in the block at that `fraction` from its fastest to its slowest. */
static double width_at(const struct choice *choice, enum series longer, double fraction) {
    double widths[BLOCK_LIMIT];
    for (size_t i = 0; i < choice->count; i++)
        widths[i] = block_ticks_per_cycle(choice->evidence, choice->blocks[i]) /
                    block_slope(choice->evidence, choice->blocks[i], longer, longer + 1);
    sort_numbers(widths, choice->count);
    return quantile(widths, choice->count, 1 - fraction);
}

static void doubt_shared_core(const struct choice *choice, const struct core_clock *clock, struct doubts *doubts) {
    doubts->overshoot += 0.001 + excess_of(choice, IMUL_LONG) / 2;
    /* The ADD chain's true latency is known, so its excess shows what the sibling does to even the best samples. A
     * snippet that is not scattered at all does not share the units that it fights for. */
    doubts->slowing += larger(clock->add_cycles - 1, 0) * smaller(0.2 + 200 * doubts->excess, 1.2);
    /* A sibling that spins slows more than it scatters, and then nothing tells whether the snippet suffers too. */
    double probe_slowing = shortfall(width_at(choice, PROBE_LONG, 0.5), choice->evidence->least_width);
    double probe_scatter = typical_sample(choice, PROBE_LONG) / floor_quantile(choice, PROBE_LONG, 0.5) - 1;
    if (probe_scatter < 0.08 + probe_slowing / 4)
        doubts->slowing += probe_slowing;
}

static struct doubts find_doubts(const struct choice *choice, const struct estimate *estimate) {
    const struct evidence *evidence = choice->evidence;
    double floor = clean_floor(choice, SNIPPET_LONG), median = floor_quantile(choice, SNIPPET_LONG, 0.5);
    double rise = floor - clean_floor(choice, SNIPPET_SHORT);
    double rise_ticks = rise * choice->blocks[0]->series[IMUL_LONG].floor;
    double rounds = smaller((double)evidence->rounds, (double)(choice->count * BLOCK_ROUNDS));
    double spread = (median - floor_quantile(choice, SNIPPET_LONG, 0.1)) / rise;
    double bend = slope(choice, SNIPPET_LONG, SNIPPET_MIDDLE) / slope(choice, SNIPPET_LONG, SNIPPET_SHORT) - 1;
    struct doubts doubts = {
        .scatter = STRUCTURAL_ERROR + 1 - add_correction(&estimate->clock) +
                   larger(2 * evidence->step_ticks / rise_ticks / square_root(rounds),
                          smaller(spread, 0.01) / square_root((double)choice->count)),
        /* Where later copies cost more, the first third of the slope lies twice as far below; a slight bend is only
         * scatter. */
        .curvature = absolute(bend) + larger(bend - 0.005, 0),
        .overshoot = 0.6 * smaller(larger(median - floor, 0) / rise, 0.015),
        .excess = excess_of(choice, SNIPPET_LONG),
    };
    /* A floor that most samples miss by a little is nearly clean; one that they miss by far may be as far off. */
    doubts.slowing = doubts.excess * smaller(0.25 + 8 * doubts.excess, 1.5);
    if (!estimate->quiet)
        doubt_shared_core(choice, &estimate->clock, &doubts);
    else if (evidence->copy_bytes / estimate->cycles > DENSE_BYTES_A_CYCLE)
        doubts.throttling = shortfall(width_at(choice, LOADS_LONG, smaller(1 / (double)choice->count, 0.5)), 1);
    doubts.throttling *= doubts.throttling > QUIET_WIDTH_TOLERANCE ? 1.5 : 0;
    return doubts;
}

static void judge(const struct evidence *evidence, const struct doubts *doubts, struct estimate *out) {
    double both_ways = doubts->scatter + doubts->curvature;
    double below = both_ways + doubts->slowing + doubts->throttling, above = both_ways + doubts->overshoot;
    out->cycles_low = out->cycles / (1 + below);
    out->cycles_high = out->cycles * (1 + above);
    out->noisy = larger(below, above) > TRUSTED_ERROR || evidence->rounds < ROUNDS_LEAST;
    if (!out->noisy)
        return;
    if (evidence->rounds < ROUNDS_LEAST)
        fail(&out->reason, "only %zu samples, too few to find a floor", evidence->rounds);
    else if (doubts->throttling > larger(doubts->slowing, both_ways))
        fail(&out->reason, "the core was holding back power-hungry work: independent loads ran below its full width");
    else if (doubts->slowing >= both_ways && !out->quiet)
        fail(&out->reason,
             "the core was shared, probably with a busy sibling thread: the wide probe was quiet in %.0f%% of the run "
             "and reached %.2f ADDs a cycle, and the typical sample lay %.1f%% above the floor",
             100 * out->clock.quiet_share, out->clock.probe_width, 100 * doubts->excess);
    else if (doubts->slowing >= both_ways)
        fail(&out->reason, "its time varies on a quiet core: the typical sample lay %.1f%% above the floor",
             100 * doubts->excess);
    else if (doubts->curvature > doubts->scatter)
        fail(&out->reason, "its time is not proportional to the number of copies: slopes differ by %.1f%%%s",
             100 * doubts->curvature, out->quiet ? "" : ", and the core was shared");
    else
        fail(&out->reason, "the samples are too short or too few for the TSC's step");
}

/* Leaves in `choice` the blocks to go by: the quiet ones if there are enough, and then it returns true. */
static bool choose_best(struct choice *choice, struct core_clock *clock) {
    size_t all = choice->evidence->block_count, quiet_blocks = choose(choice, is_usable_and_quiet);
    clock->quiet_share = (double)quiet_blocks / (double)all;
    if (choose(choice, held_its_clock) == 0)
        choose(choice, NULL);
    clock->fewest_ticks_per_cycle = clock_quantile(choice, 0.02);
    clock->most_ticks_per_cycle = clock_quantile(choice, 0.98);
    if (quiet_blocks >= QUIET_BLOCKS_LEAST || quiet_blocks == all)
        return choose(choice, is_usable_and_quiet) > 0;
    size_t usable = choice->count;
    if (choose(choice, is_usable_with_no_spinner) <= usable / 4 && choose(choice, held_its_clock) == 0)
        choose(choice, NULL);
    return false;
}

static bool check_references(const struct choice *choice, struct estimate *out) {
    struct core_clock *clock = &out->clock;
    clock->add_cycles = slope(choice, ADD_LONG, ADD_SHORT) / imul_cycle(choice);
    clock->probe_width = imul_cycle(choice) * add_correction(clock) / slope(choice, PROBE_LONG, PROBE_SHORT);
    out->noisy = !(clock->add_cycles >= ADD_CYCLES_LEAST && clock->add_cycles <= ADD_CYCLES_MOST);
    if (out->noisy)
        return fail(&out->reason, "no cycles, because the references disagree: an IMUL took %.2f times an ADD, not 3",
                    IMUL_CYCLES / clock->add_cycles);
    clock->ticks_per_cycle = clock_quantile(choice, 0.5) * add_correction(clock);
    return true;
}

static const struct estimate nothing_known = {
    UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN}};

bool estimate_clock(const struct evidence *evidence, struct estimate *out) {
    struct choice choice = {.evidence = evidence};
    *out = nothing_known;
    if (!evidence->has_references)
        return false;
    choose_best(&choice, &out->clock);
    return check_references(&choice, out);
}

void estimate_slope(const struct evidence *evidence, struct estimate *out) {
    struct choice choice = {.evidence = evidence};
    *out = nothing_known;
    if (!evidence->has_references) {
        choose(&choice, NULL);
        out->ticks = slope(&choice, SNIPPET_LONG, SNIPPET_SHORT);
        return;
    }
    bool quiet = out->quiet = choose_best(&choice, &out->clock);
    double slower_state = quiet && choice.count > 2 ? keep_fastest_state(&choice) : 0;
    out->ticks = slope(&choice, SNIPPET_LONG, SNIPPET_SHORT) / imul_cycle(&choice) * clock_quantile(&choice, 0.5);
    if (!check_references(&choice, out) || !(out->ticks > 0))
        return;
    out->cycles = out->ticks / out->clock.ticks_per_cycle;

    struct doubts doubts = find_doubts(&choice, out);
    judge(evidence, &doubts, out);
    double half_width = (out->cycles_high - out->cycles_low) / 2 / out->cycles;
    out->settled = !out->noisy && slower_state < STATE_GAP && half_width < 0.005 && choice.count >= (quiet ? 9 : 20);
}
