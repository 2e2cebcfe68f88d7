/* A benchmark is one entry in one file under benches/. It registers itself through the `benchmarks` section.
 *
 *     BENCH name, "Summary", needs=CPU_AVX, instructions=12, flags=BENCH_LATENCY
 *         init code, if any, and then
 *     BODY
 *         the snippet
 *     END
 */
#pragma once

#include "kernel/measure/base/code.h"
#include "kernel/measure/platform/features.h"

#define BENCH_LATENCY 1     /* A chain, so less than a cycle a copy means that the core folded it. */
#define BENCH_MEMORY 2      /* May touch the areas, so they are zeroed first. */
#define BENCH_RING0 4       /* Skipped under an OS. */
#define BENCH_BRIEF 8       /* One of hundreds, so it gets less of the budget. */
#define BENCH_SLOPE 16      /* Its driver times it with measure_slope, so a timer that reads cycles will do too. */
#define BENCH_CURVE 32      /* Its driver goes through the values of its parameter itself, for one result. */
#define BENCH_FORM 64       /* A row of the instruction table. */
#define BENCH_PEAK 128      /* A row of the table of peaks. */
#define BENCH_ALONE 256     /* Its driver leaves things behind that only the end of `contain` clears away. */
#define BENCH_CALLS 512     /* It times a function. With BENCH_ALONE, its driver calls `job_contain` for each load. */
#define BENCH_CHECK 1024    /* A test of the machine, which only a pattern that begins with `check` selects. */
#define BENCH_LAUNCHES 2048 /* Each visit starts a whole program, so it gets several budgets. */

#ifdef __ASSEMBLER__
/* clang-format off */
.macro BENCH name, summary, needs=0, instructions=1, flags=0, driver=measure_snippet
    .section benchmarks, "aw"
    .balign 8
    .quad 8000f, 1
    .section .data.rel.ro, "aw"
    .balign 8
8000: .quad 8001f, 8002f, \driver, 0
    .quad 8003f, 8004f - 8003f, 0, 0, 8004f, 8005f - 8004f, 0
    .quad \needs
    .long \instructions, \flags
    .quad 0, 0, 0
    .section .rodata
8001: .asciz "\name"
8002: .asciz "\summary"
8003:
.endm

.macro BODY
8004:
.endm

.macro END
8005:
.endm

/* Twelve independent chains: more than latency times width for anything measured with them. RCX and R15 are the
 * loop's, and RBP and register 15 hold the constant operand. */
#define TWELVE_GPRS rax, rbx, rdx, rsi, rdi, r8, r9, r10, r11, r12, r13, r14
#define TWELVE_VECTORS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
/* clang-format on */
#else

#include "kernel/measure/harness/harness.h"

struct job;
struct parameter;

struct benchmark {
    const char *name, *summary;
    void (*measure)(struct job *job); /* Fills in the job's result. */
    const char *timer;                /* NULL to be measured under each timer of the plan. */
    struct snippet snippet;
    uint64_t needs;
    uint32_t instructions; /* A snippet that rotates through N registers counts as N copies of one instruction. */
    uint32_t flags;
    const struct parameter *parameters; /* NULL for none. There is a result for each combination of their values. */
    const char *remark;  /* Optional, for the driver: a note, or with no instructions why it is skipped. */
    const void *variant; /* For a driver that serves several benchmarks: which one this is. */
};
#define VARIANT(type, ...) .variant = (&(const type){__VA_ARGS__})
_Static_assert(sizeof(struct benchmark) == 128 && offsetof(struct benchmark, needs) == 88, "the BENCH macro's layout");

struct benchmark_family {
    const struct benchmark *first;
    size_t count;
};

/* Registers an array of benchmarks that have a C driver. */
#define BENCHMARKS(array)                                                                                              \
    static const struct benchmark_family array##_family                                                                \
        __attribute__((used, aligned(8), section("benchmarks"))) = {array, COUNT_OF(array)}

enum { GENERATED_NAME_BYTES = 64 };

/* Thousands of benchmarks, which are made only for a plan that asks for them. */
struct generated_family {
    struct benchmark whole; /* Stands for them all in a list. Its name is the pattern that selects them. */
    size_t (*count)(void);
    void (*name)(size_t index, char out[GENERATED_NAME_BYTES]);
    const struct benchmark *(*make)(size_t index, struct arena *arena); /* NULL if the arena is full. */
    bool (*is_alias)(size_t index);                                     /* It is another of them under a second name. */
};

/* A count of 0 tells it from an array. */
#define GENERATED_BENCHMARKS(family)                                                                                   \
    static const struct benchmark_family family##_family                                                               \
        __attribute__((used, aligned(8), section("benchmarks"))) = {&(family).whole, 0}

#endif
