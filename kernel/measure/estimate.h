/* From blocks of interleaved samples to ticks and core cycles per copy, with an interval and a verdict.
 * Pure arithmetic; docs/method.md gives the reasoning. */
#pragma once

#include "kernel/measure/text.h"

#define IMUL_CYCLES 3
/* A result whose interval reaches further than this on either side is noisy. */
#define TRUSTED_ERROR 0.025

/* In the order in which one round samples them. */
enum series {
    IMUL_LONG,
    IMUL_SHORT,
    ADD_LONG,
    ADD_SHORT,
    PROBE_LONG,
    PROBE_SHORT,
    LOADS_LONG,
    LOADS_SHORT,
    SNIPPET_LONG,
    SNIPPET_MIDDLE,
    SNIPPET_SHORT,
    SERIES_COUNT
};

/* A block is short enough, at about half a millisecond, for the core's clock to hold still through most of them. */
enum { BLOCK_ROUNDS = 64, BLOCK_LIMIT = 512 };

struct block {
    struct level {
        double floor;                  /* The mean of the samples within two grains of the smallest. */
        double typical;                /* The median. */
        double within_one, within_two; /* The shares of the samples within so many grains of the smallest. */
    } series[SERIES_COUNT];
};

struct evidence {
    struct block blocks[BLOCK_LIMIT];
    size_t block_count, rounds;
    double copies[SERIES_COUNT]; /* Of one instruction, for the references. */
    double copy_bytes;           /* Of the snippet. */
    double step_ticks;
    bool has_references;
    double least_width; /* Integer units that such a core has at the least; UNKNOWN where no sibling can be running. */
};

/* A grain is the TSC's step, or the jitter of an undisturbed sample where that is more. Reorders the samples. */
struct level find_level(uint64_t *samples, size_t count, double step_ticks);

/* What the references say about one block. */
double block_ticks_per_cycle(const struct evidence *evidence, const struct block *block);

/* What they say about all of them. */
struct core_clock {
    double ticks_per_cycle; /* UNKNOWN where the references disagree. */
    double fewest_ticks_per_cycle, most_ticks_per_cycle;
    double add_cycles;  /* The ADD chain by the IMUL chain's clock: 1 if all is well. */
    double probe_width; /* ADDs in a cycle. */
    double quiet_share;
};

struct estimate {
    double ticks;
    double cycles, cycles_low, cycles_high;
    struct core_clock clock;
    bool quiet;   /* It rests on blocks in which the probe saw no sibling. */
    bool settled; /* More samples would not help. */
    bool noisy;
    struct reason reason; /* Why it is noisy. */
};

/* Fills in `clock` alone. False where there are no references, or they disagree. */
bool estimate_clock(const struct evidence *evidence, struct estimate *out);
void estimate_slope(const struct evidence *evidence, struct estimate *out);
