/* From the samples of one block to what they show. A block lasts about a tenth of a millisecond, which is short enough
 * for the core's clock to hold still through most. Pure arithmetic. */
#pragma once

#include "kernel/measure/base/freestanding.h"

/* Boards sweep their clock over half a percent, some 30,000 times a second (PCI Express allows that much). */
#define SPREAD_SPECTRUM 0.005
/* What `ok` promises: the interval reaches no further than this on either side. */
#define TRUSTED_ERROR 0.025

/* Code of known cost, sampled beside the subject. Chains give the clock, and probes show whether the core is ours. */
enum reference { IMUL_LONG, IMUL_SHORT, ADD_CHAIN, ADD_PROBE, MOV_PROBE, LOAD_PROBE, REFERENCE_COUNT };
enum probe { LINKS, ADDS, MOVES, LOADS, PROBE_COUNT };
struct reference_shape {
    uint32_t instructions, unroll, loops;
};
extern const struct reference_shape reference_shapes[REFERENCE_COUNT];

/* A method's series. The figure is the first less the second; a third one may follow, and then chains. */
enum { SUBJECT, BASE, THIRD, CHAIN_LIMIT = 13, SERIES_LIMIT = THIRD + 1 + CHAIN_LIMIT };
/* A block samples each reference so many times, and the series in the gaps between. */
enum { BLOCK_ROUNDS = 9, BLOCK_GAPS = BLOCK_ROUNDS - 1 };

struct block_samples {
    double step_ticks;
    size_t reference_count; /* 0 under an emulator. */
    uint64_t references[REFERENCE_COUNT][BLOCK_ROUNDS];
    uint64_t *series[SERIES_LIMIT];
    uint64_t *counted[SERIES_LIMIT]; /* What a counter read in the same samples, or NULL. */
    size_t counts[SERIES_LIMIT];
    bool counts_cycles;
};

struct core_state {
    double ticks_per_cycle;     /* 1 under an emulator. */
    double multiply_cycles;     /* A whole number if `has_cycles`. */
    double widths[PROBE_COUNT]; /* Instructions a cycle: of the ADD chain, and of each probe. */
    bool has_cycles;            /* The two chains agree. */
    bool is_steady;             /* No reference was scattered. Under an emulator: time was exact. */
};

struct block {
    struct core_state core;
    double cycles[SERIES_LIMIT];  /* Of a whole sample. */
    double counted[SERIES_LIMIT]; /* The same by the counter. UNKNOWN with none. */
    bool counts_cycles;
    double excess; /* By how much the subject's median sample lies above its figure, as a share. */
};

/* Sorts the samples. */
struct block block_read(struct block_samples *samples);

/* How far apart samples of that length lie even when nothing disturbs them. */
double floor_window(double ticks, double step_ticks);
/* The mean of the samples that lie near the median, or near the floor. The harness starts each at a random phase of
 * the TSC's step, so such a mean is finer than the step. Sorts them. */
double level_of(uint64_t *ticks, size_t count, double step_ticks, bool at_floor);
