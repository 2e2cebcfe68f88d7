/* Lays out one sample as machine code, so that no compiler decides what lies between the two reads of the TSC:
 *
 *     registers, init, dither, start, late init, snippet x unroll x loops, stop
 *
 * R14, RDI, RSI, RBP and RSP point at the middle of separate areas and every other register starts at zero. Registers
 * and flags reach the snippet as init left them, and pass from each copy to the next. R15 counts the loop, if there
 * is one. A snippet may destroy anything else, RSP included. */
#pragma once

#include "kernel/measure/harness/timer.h"
#include "kernel/measure/platform/platform.h"
#include "kernel/measure/platform/thread.h"

#define AREA_BYTES MIB
enum { AREA_R14, AREA_RDI, AREA_RSI, AREA_RBP, AREA_RSP, AREA_COUNT };
enum { SNIPPET_LIMIT_BYTES = 1 << 20, LINKED_PARTS = 3 };

/* What a part of a snippet needs of the place where it lies. */
struct linkage {
    struct code pool; /* Its constants, and any function that it calls. They lie once in each program, after its end. */
    struct code
        fixups; /* 32 bits each: where the code has a distance into the pool, as if both began at one address. */
    uint32_t alignment;                   /* Of each copy. The code's length is a multiple of it. */
    uint32_t pool_alignment, pool_offset; /* The pool starts that far past a multiple of its alignment. */
};
/* Added to a fixup that is instead where the pool has a 64-bit pointer into itself, as if it began at address 0. */
enum { FIXUP_POINTER = 1 << 30 };
#define LINKAGE_NONE ((struct linkage){.alignment = 1, .pool_alignment = 1})

/* The most that it adds to a program. */
static inline size_t linkage_room(const struct linkage *linkage) {
    return linkage->pool.length + 2 * (size_t)(linkage->alignment - 1 + linkage->pool_alignment - 1);
}

/* Cuts that many bytes, which it must have, off the front. */
static inline struct code code_take(struct code *rest, size_t length) {
    struct code head = {rest->bytes, length};
    *rest = (struct code){rest->bytes + length, rest->length - length};
    return head;
}

struct snippet {
    struct code init;      /* Before each sample, outside the interval. */
    struct code late_init; /* Once in each sample, inside the interval. */
    struct code body;
    const struct linkage *linkage; /* NULL, or one for each of those three. */
};

struct shape {
    uint32_t unroll;
    uint32_t loops;  /* 0 for no loop at all. */
    uint32_t offset; /* Of the first copy, from the start of a cache line. Rounded down to its alignment. */
    bool plain_loop; /* DEC and JNZ: quicker than the usual loop end, but it changes the flags. */
    bool drains;     /* Empties the front end before the first copy and after the last. */
    bool primed;     /* harness_sample runs it twice, so that other programs leave no trace in the caches. */
};

/* The data page through which generated code talks to C. call.S knows the first field's place. */
struct slots {
    uint64_t vector_features;
    uint64_t caller_rsp;
    uint64_t area_middle[AREA_COUNT];
    uint64_t saved[4];
    uint64_t dither_count, cpuid_leaf;
    uint64_t r15_before, r15_after; /* What R15 holds before init, and after stop. */
    uint64_t start_ticks, stop_ticks;
    uint64_t saved_flags;
    struct gauge_slots {
        uint64_t selector, start, stop;
    } gauges[GAUGE_LIMIT];
    struct thread *thread; /* Set while programs call users' compiled code. */
};

struct program {
    const uint8_t *entry, *init, *body, *end;
    struct slots *slots;
    const struct snippet *snippet;
    const struct timer *timer;
    struct shape shape;
    const uint8_t *late_init, *pools[LINKED_PARTS];
};

struct harness {
    const struct platform *platform;
    uint8_t *code;
    size_t code_used;
    struct slots *slots;
    uint8_t *area[AREA_COUNT];
    uint64_t random;
    size_t code_bytes;
    uint8_t *usual_code; /* Where `code` was before harness_widen. */
};

/* Takes the code pages, slots and areas from the platform's arena, with guard pages on each side of each. */
bool harness_init(struct harness *harness, const struct platform *platform, uint64_t features, struct reason *why);
/* Zeroes the areas, which also gives each of their pages memory of its own under an OS. */
void harness_clear_areas(const struct harness *harness);

/* Builds programs in these whole pages of the arena, until harness_reclaim makes them data again. That has to be
 * before the benchmark ends. */
void harness_widen(struct harness *harness, uint8_t *pages, size_t size_bytes);
/* Safe to call at any time. */
void harness_reclaim(struct harness *harness);

/* Programs are built between `open` and `seal`, and run after it: code is never writable and executable at once.
 * Opening discards all earlier programs. */
void harness_open(struct harness *harness);
/* False if the program does not fit. */
bool harness_build(struct harness *harness, const struct snippet *snippet, const struct timer *timer,
                   struct shape shape, struct program *out);
void harness_seal(const struct harness *harness);

/* Takes one sample. On a fault, says which and where. */
bool harness_sample(struct harness *harness, const struct program *program, uint64_t *ticks, struct reason *why);
/* Runs a program under any timer, with the same dither each time, and leaves the readings in the slots. */
bool harness_run(struct harness *harness, const struct program *program, struct reason *why);

/* A hash of the bytes from `start` to `stop` around one copy, with the distances to the slots left at zero. */
uint64_t harness_hash(const struct snippet *snippet, const struct timer *timer);
uint64_t hash_bytes(uint64_t hash, const uint8_t *bytes, size_t length);
#define HASH_START 0xcbf29ce484222325U

/* For a platform's `execute`. Runs the program, and returns with RFLAGS, MXCSR and the x87 unit as C expects them. */
SYSV_ABI void harness_call(const uint8_t *entry, const struct slots *slots);
/* A fault handler abandons a program by resuming here with RSP = `slots->caller_rsp` and the trap flag clear. */
void harness_abandon(void);
