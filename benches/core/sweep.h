/* How core.* reads a size: a loop is written for each value of the benchmark's parameter, and the curve of its cost has
 * a knee, or a slope. A sibling thread takes half of most of these structures for as long as it is awake. What fits
 * beside a sibling fits without one, so it is the points past a knee that need quiet visits. */
#pragma once

#include "benches/curve.h"

/* Room for a loop's body. */
#define LOOP_BYTES (384 * KIB)

struct sweep {
    const char *x, *y;  /* What the axes count. The cost's unit goes before `y`. */
    size_t least, most; /* The values that `write` can take. */
    struct loop (*write)(void *ctx, const void *variant, size_t value, uint8_t *body);
    /* Of one ramp or step, the steepest knee is the one. A step's cost is the memory's, so it is in nanoseconds. */
    enum { RAMP, RAMPS, STEP, LINE } shape;
    void *ctx;
    size_t grain;  /* Values are multiples of this. 0 for any. */
    bool lucky;    /* A predictor may guess right past the knee, so a cheap visit proves nothing. */
    size_t levels; /* Only so many knees, from the left, are the structure's. 0 for all. */

    struct survey survey;
    uint8_t *body;
};

/* Skips the job under an emulator. Call it before anything costly. */
bool sweep_can_run(struct job *job);
/* Leaves one curve for each variant in `survey`, and reports it if there is only one. */
bool sweep_measure(struct job *job, struct sweep *sweep, const void *const *variants, size_t count);
/* Makes this the result's curve. */
void sweep_report(struct job *job, const struct sweep *sweep, const struct curve *curve);

void report_interval(struct job *job, const char *name, struct interval interval, const char *unit);
/* Sets a metric to the last value that fits, and `beside`. It is UNKNOWN, and the result noisy, if the curve has no
 * knee or its points lie too far apart to place it. */
struct interval report_size(struct job *job, const struct curve *curve, const struct knee *knee, const char *name,
                            double beside, const char *unit);
/* Of the result's curve. UNKNOWN, with the result noisy, unless that is a rising straight line. */
struct interval reported_slope(struct job *job, const struct curve *curve);
/* The knee with the largest rise, if there are any. */
const struct knee *steepest_knee(const struct curve *curve);

/* clang-format off */
#define SWEEP(name, summary, driver, key, list, ...) \
    {name, summary, driver, "lfence", .flags = BENCH_CURVE | BENCH_MEMORY, \
     .parameters = (const struct parameter[]){{key, list}, {0}}, __VA_ARGS__}
/* clang-format on */
