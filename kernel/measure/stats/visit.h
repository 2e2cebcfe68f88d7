/* From the blocks of one visit to what it found. Pure arithmetic. */
#pragma once

#include "kernel/measure/stats/idle.h"

enum { BLOCK_LIMIT = 512 };

/* What the series hold. */
struct design {
    double copies;       /* How many more the subject holds than the base. */
    double third_copies; /* The same of the third series, which shows whether the slope is straight. 0 for none. */
    double instructions; /* In a copy, roughly. UNKNOWN where other code runs too. */
    /* Chains of so many multiplies in each copy, from none upwards. What they read shows the method's own bias. */
    size_t chain_count;
    uint8_t multiplies[CHAIN_LIMIT];
};

static inline size_t first_chain(const struct design *design) {
    return THIRD + (design->third_copies != 0);
}

static inline size_t series_count(const struct design *design) {
    return first_chain(design) + design->chain_count;
}

/* Its figures are for one copy, in units of `core.ticks_per_cycle`. */
struct visit {
    struct core_state core;
    double figure;
    double bend;    /* How much more the upper part of the slope gives. 0 with no third series. */
    double bias;    /* By how much the longer chains read high. It has been taken off. UNKNOWN with no chains. */
    double harm;    /* By how much a shared core may have raised the figure. UNKNOWN if it could be anything. */
    double counted; /* The figure by a counter, where one was read. */
    size_t layout;
};

/* The middle of the best of the blocks: those that are quiet, or failing that, steady. */
struct block blocks_merge(const struct block *blocks, size_t count, const struct idle *idle);
struct visit visit_of(const struct design *design, const struct block *merged);
