/* What feeds the core: its predictors, its cache of decoded instructions, and how many it takes in a cycle. */
#include "benches/core/fillers.h"
#include "benches/core/sweep.h"

extern const struct code short_jump, toss_init, tosses, slow_to_decode;

/* A sample is long enough that the timer and the loop's last pass hardly count. */
enum { SAMPLE_UNITS = 4096, PASSES_LEAST = 2 };

static struct loop loop_of(uint8_t *body, const uint8_t *end, size_t units, size_t passes) {
    passes += PASSES_LEAST;
    return (struct loop){{.body = {body, (size_t)(end - body)}}, (uint32_t)passes, (double)(passes * units)};
}

static uint8_t *repeat(uint8_t *out, struct code code, size_t times) {
    while (times-- > 0)
        out = write_code(out, code);
    return out;
}

/* The steepest knee gives the size only if it is twice as steep as any other, since a run could else pick either. */
static void measure_size(struct job *job, struct sweep sweep, const char *name) {
    if (!sweep_measure(job, &sweep, (const void *[]){NULL}, 1))
        return;
    const struct curve *curve = sweep.survey.curves;
    const struct knee *steepest = steepest_knee(curve);
    report_size(job, curve, steepest, name, 0, name);
    for (const struct knee *knee = curve->knees; knee < curve->knees + curve->knee_count; knee++)
        if (knee != steepest && knee->above / knee->below > square_root(steepest->above / steepest->below))
            job_conclude(job, STATUS_NOISY, "the knee at %.0f is nearly as steep; read the sizes from the curve",
                         curve->points[knee->index].x);
}

static uint8_t *write_branch(uint8_t *out, uint8_t opcode, const uint8_t *target) {
    int32_t distance = (int32_t)(target - (out + 5));
    *out = opcode;
    return write_code(out + 1, (struct code){(const uint8_t *)&distance, sizeof distance});
}

/* Each function calls the next. All leave through the last one's RET, or else an Intel core whose stack has run dry
 * would predict each return by its own address. */
static struct loop write_calls(void *ctx, const void *variant, size_t depth, uint8_t *body) {
    enum { CALL = 0xe8, JMP = 0xe9, RET = 0xc3, INT3 = 0xcc, FUNCTION_BYTES = 64, CALLS_WORTH = 8 };
    uint8_t *last = body + depth * FUNCTION_BYTES, *end = last + FUNCTION_BYTES;
    memset(body, INT3, (size_t)(end - body));
    for (uint8_t *function = body; function < last; function += FUNCTION_BYTES)
        write_branch(write_branch(function, CALL, function + FUNCTION_BYTES), JMP, function == body ? end : last);
    *last = RET;
    return loop_of(body, end, depth, SAMPLE_UNITS / CALLS_WORTH / depth);
}

static void return_stack(struct job *job) {
    measure_size(job, (struct sweep){"nested calls", "a call and its return", 1, 1024, write_calls, .lucky = true},
                 "entries");
}

static struct loop write_jumps(void *ctx, const void *variant, size_t count, uint8_t *body) {
    return loop_of(body, repeat(body, short_jump, count), count, SAMPLE_UNITS / count);
}

/* The steepest knee is where no level holds the targets, and the decoder has to find each jump. */
static void branch_targets(struct job *job) {
    size_t most = LOOP_BYTES / short_jump.length;
    measure_size(job, (struct sweep){"jumps", "a jump", 1, most, write_jumps, RAMPS}, "entries");
}

/* toss_init loads these. */
struct toss_state {
    uint64_t random, mask;
};
enum { TOSSES = 64, TOSS_PASSES = SAMPLE_UNITS / TOSSES };

/* The random branches are spread evenly among the others, which are never taken. */
static struct loop write_tosses(void *ctx, const void *variant, size_t count, uint8_t *body) {
    struct toss_state *state = ctx;
    state->mask = 0;
    for (size_t i = 0; i < count; i++)
        state->mask |= (uint64_t)1 << i * TOSSES / count;
    return (struct loop){{.init = toss_init, .body = tosses}, TOSS_PASSES, TOSS_PASSES};
}

/* No predictor gets more or less than half of a fair coin's tosses right. */
static void misprediction(struct job *job) {
    struct toss_state *state = driver_area(job, AREA_R14);
    struct sweep sweep = {"random branches", "a pass of 64 branches", 0, TOSSES, write_tosses, LINE, state};
    state->random = job_now(job) | 1;
    if (!sweep_measure(job, &sweep, (const void *[]){NULL}, 1))
        return;
    struct interval slope = reported_slope(job, sweep.survey.curves);
    report_interval(job, "cycles", (struct interval){2 * slope.value, 2 * slope.low, 2 * slope.high}, "cycles");
}

/* Intel's op cache takes in only a little of a loop on each pass. */
enum { SLOW_GROUP = 24, FILLING_PASSES = 64 };

static struct loop write_slow_code(void *ctx, const void *variant, size_t count, uint8_t *body) {
    return loop_of(body, repeat(body, slow_to_decode, count / SLOW_GROUP), count, FILLING_PASSES);
}

static void op_cache(struct job *job) {
    struct sweep sweep = {"instructions", "an instruction", SLOW_GROUP,
                          128 * KIB,      write_slow_code,  .grain = SLOW_GROUP};
    measure_size(job, sweep, "ops");
}

static struct loop write_wide_code(void *ctx, const void *filler, size_t count, uint8_t *body) {
    enum { PASSES = 128 };
    return (struct loop){{.body = {body, (size_t)(write_fillers(body, filler, count) - body)}}, PASSES, PASSES};
}

/* How well NOPs fill the op cache's entries depends on their length, so the faster of two lengths counts. */
static void front_end_width(struct job *job) {
    static const void *const fillers[] = {&wide_nops, &long_nops, &mixed_ops, &register_ops};
    struct sweep sweep = {"instructions", "a pass", 1, 4096, write_wide_code, LINE};
    if (!sweep_measure(job, &sweep, fillers, COUNT_OF(fillers)))
        return;
    const struct curve *curves = sweep.survey.curves;
    double widths[COUNT_OF(fillers)];
    for (size_t i = 0; i < COUNT_OF(fillers); i++)
        widths[i] = 1 / fit_line(curves[i].points, curves[i].points, curves[i].count).slope;
    const struct curve *nops = &curves[widths[0] > widths[1] ? 0 : 1];
    widths[1] = widths[nops - curves];
    size_t mix = choose_filler(widths + 1, COUNT_OF(fillers) - 1);
    const struct curve *chosen = mix > 0 ? &curves[1 + mix] : nops;
    sweep_report(job, &sweep, chosen);
    struct interval slope = reported_slope(job, chosen), width = {1 / slope.value, 1 / slope.high, 1 / slope.low};
    report_interval(job, "width", width, "instructions a cycle");
    if (chosen != nops)
        job_note(job, "NOPs share slots on this core: the instructions are %s",
                 ((const struct filler *)chosen->variant)->name);
}

static const struct benchmark front_ends[] = {
    SWEEP("core.return-stack", "Return addresses that are predicted", return_stack, "depth", "4..32:2,36..128:4"),
    SWEEP("core.branch-targets", "Jumps whose targets are predicted", branch_targets, "jumps",
          "64..256:32,320..1K:64,1280..8K:256,9K..16K:1K,20K..32K:4K"),
    SWEEP("core.misprediction", "What a mispredicted branch costs", misprediction, "random", "8..64:4"),
    SWEEP("core.op-cache", "Decoded instructions that are kept", op_cache, "instructions",
          "384..1536:96,1728..4608:192,4992..10368:384"),
    SWEEP("core.front-end-width", "Instructions taken in a cycle", front_end_width, "instructions", "240..960:48"),
};
BENCHMARKS(front_ends);
