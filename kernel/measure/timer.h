/* The timers: each is a way to start and to stop an interval. docs/method.md shows what lies inside each one. */
#pragma once

#include "kernel/measure/code.h"
#include "kernel/measure/text.h"

#define TIMER_NAMES "rdtsc|lfence|mfence|rdtscp|cpuid|cpuid-unzeroed|paoloni|serialize"

/* The harness saves RAX and RDX, runs `start`, stores EDX:EAX, puts the registers back and runs `gate`. After the
 * snippet it runs `stop` and stores EDX:EAX again. Neither `start` nor `gate` changes the flags. */
struct timer {
    const char *name;
    const struct code *start, *gate, *stop;
    const struct code *seal; /* After the second reading is stored. */
    uint32_t needs;
    bool takes_rbx_rcx; /* `start` overwrites these two as well. */
    bool varies_leaf;   /* The harness puts a different CPUID leaf in EAX before `start` and `stop`. */
    bool fenced;        /* No part of the timer runs while the snippet does, so even a short one shows in full. */
};

enum { TIMER_COUNT = 8 };
extern const struct timer timers[TIMER_COUNT];

/* NULL if there is none of that name. */
const struct timer *timer_named(struct span name);
