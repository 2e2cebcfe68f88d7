#include "kernel/measure/estimate.h"

#include "kernel/measure/maths.h"

/* Start-up and drain differ by a few cycles between lengths even on an idle core. */
#define STRUCTURAL_ERROR 0.002
/* A chain of dependent instructions gets through fewer bytes of code in a cycle than this. */
#define DENSE_BYTES_A_CYCLE 5.5
/* Contention slows the ADD chain more than the IMUL chain, so the limits on their ratio are uneven. */
#define ADD_CYCLES_LEAST 0.97
#define ADD_CYCLES_DOUBTFUL 0.993
#define ADD_CYCLES_MOST 1.06
enum { ROUNDS_LEAST = 16 };

static double excess_of(const struct choice *choice, enum series series) {
    return larger(typical_sample(choice, series) / clean_floor(choice, series) - 1, 0);
}

static bool check_references(const struct choice *choice, struct estimate *out) {
    struct core_clock *clock = &out->clock;
    clock->add_cycles = clean_slope(choice, ADD_LONG, ADD_SHORT) / one_cycle(choice);
    /* Neither chain can run too fast, so the faster one is right, unless it is also the more scattered. */
    bool by_add =
        clock->add_cycles < ADD_CYCLES_DOUBTFUL && excess_of(choice, ADD_LONG) <= excess_of(choice, IMUL_LONG);
    double correction = by_add ? clock->add_cycles : 1;
    clock->probe_width = one_cycle(choice) * correction / clean_slope(choice, PROBE_LONG, PROBE_SHORT);
    out->noisy = !(clock->add_cycles >= ADD_CYCLES_LEAST && clock->add_cycles <= ADD_CYCLES_MOST);
    if (out->noisy)
        return fail(&out->reason, "no cycles, because the references disagree: an IMUL took %.2f times an ADD, not 3",
                    IMUL_CYCLES / clock->add_cycles);
    clock->ticks_per_cycle = clock_quantile(choice, 0.5) * correction;
    return true;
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

/* How much slower `width` instructions a cycle are than the next whole number of them. */
static double shortfall(double width, double least_width) {
    return larger(larger(nearest_whole(width * 0.96 + 0.5), least_width) / width - 1, 0);
}

static void doubt_shared_core(const struct choice *choice, const struct core_clock *clock, struct doubts *doubts) {
    doubts->overshoot += 0.001 + excess_of(choice, IMUL_LONG) / 2;
    /* The ADD chain's true latency is known, so its excess shows what the sibling does to even the best samples. A
     * snippet that is not scattered at all does not share the units that it fights for. */
    doubts->slowing += larger(clock->add_cycles - 1, 0) * smaller(0.2 + 200 * doubts->excess, 1.2);
    /* A sibling that spins slows more than it scatters, and then nothing tells whether the snippet suffers too. */
    double probe_slowing = shortfall(width_at(choice, PROBE_LONG, 0.5), choice->evidence->least_width);
    double probe_scatter = typical_sample(choice, PROBE_LONG) / floor_quantile(choice, PROBE_LONG, 0.5) - 1;
    if (probe_scatter < 0.08 + probe_slowing / 4) {
        doubts->slowing += probe_slowing;
        doubts->overshoot += probe_slowing / 10; /* It can slow both references by some percent. */
    }
}

static struct doubts find_doubts(const struct choice *choice, const struct estimate *estimate) {
    const struct evidence *evidence = choice->evidence;
    double floor = clean_floor(choice, SNIPPET_LONG), median = floor_quantile(choice, SNIPPET_LONG, 0.5);
    double rise = floor - clean_floor(choice, SNIPPET_SHORT);
    double rise_ticks = rise * choice->blocks[0]->series[IMUL_LONG].floor;
    double rounds = smaller((double)evidence->rounds, (double)(choice->count * BLOCK_ROUNDS));
    double spread = (median - floor_quantile(choice, SNIPPET_LONG, 0.1)) / rise;
    double bend =
        clean_slope(choice, SNIPPET_LONG, SNIPPET_MIDDLE) / clean_slope(choice, SNIPPET_LONG, SNIPPET_SHORT) - 1;
    struct doubts doubts = {
        .scatter = STRUCTURAL_ERROR +
                   (estimate->clock.add_cycles < ADD_CYCLES_DOUBTFUL ? 1 - estimate->clock.add_cycles : 0) +
                   larger(2 * evidence->step_ticks / rise_ticks / square_root(rounds),
                          smaller(spread, 0.01) / square_root((double)choice->count)),
        /* Where later copies cost more, the first third of the slope lies twice as far below; a slight bend is only
         * scatter. */
        .curvature = absolute(bend) + larger(bend - 0.005, 0),
        .overshoot = 0.6 * smaller(larger(median - floor, 0) / rise, 0.015),
        .excess = excess_of(choice, SNIPPET_LONG),
    };
    /* A timer that takes much of the sample, as CPUID does in a guest, also leaves the core cold for the rest. */
    doubts.scatter += 0.2 * larger((floor - rise * 4 / 3) / rise - 0.04, 0);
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
        fail(&out->reason, "the samples are too short for this timer and the TSC's step");
}

/* Makes the choice of blocks, and notes what the core's clock did in all of them. False with no references. */
static bool begin(const struct evidence *evidence, struct choice *choice, struct estimate *out) {
    *out =
        (struct estimate){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN}};
    choose_steady(choice, evidence);
    if (!evidence->has_references)
        return false;
    size_t quiet_blocks;
    out->clock.fewest_ticks_per_cycle = clock_quantile(choice, 0.02);
    out->clock.most_ticks_per_cycle = clock_quantile(choice, 0.98);
    out->quiet = choose_quiet(choice, &quiet_blocks);
    out->clock.quiet_share = (double)quiet_blocks / (double)evidence->block_count;
    return true;
}

bool estimate_clock(const struct evidence *evidence, struct estimate *out) {
    struct choice choice;
    return begin(evidence, &choice, out) && check_references(&choice, out);
}

void estimate_slope(const struct evidence *evidence, struct estimate *out) {
    struct choice choice;
    if (!begin(evidence, &choice, out)) {
        out->ticks = clean_slope(&choice, SNIPPET_LONG, SNIPPET_SHORT);
        return;
    }
    bool mostly_slower = out->quiet && choose_fastest(&choice);
    out->ticks = clean_slope(&choice, SNIPPET_LONG, SNIPPET_SHORT) / one_cycle(&choice) * clock_quantile(&choice, 0.5);
    if (!check_references(&choice, out) || !(out->ticks > 0))
        return;
    out->cycles = out->ticks / out->clock.ticks_per_cycle;

    struct doubts doubts = find_doubts(&choice, out);
    judge(evidence, &doubts, out);
    double half_width = (out->cycles_high - out->cycles_low) / 2 / out->cycles;
    out->settled = !out->noisy && !mostly_slower && half_width < 0.005 && choice.count >= (out->quiet ? 9 : 20);
}
