/* The machine under the core. The image, the hosted tool and the tests each fill in one of these. None of the calls
 * is made inside a timed interval. */
#pragma once

#include "kernel/measure/platform/clock_source.h"
#include "kernel/measure/platform/cpu.h"
#include "kernel/measure/platform/fault.h"

struct linux_kernel;
struct program;
struct pmu;
struct cpu_pairs;
struct result;

enum access { ACCESS_NONE, ACCESS_READ, ACCESS_DATA, ACCESS_CODE };

/* Running totals of what takes the core away. Each is UNKNOWN where the platform cannot count it. */
enum event { EVENT_CONTEXT_SWITCHES, EVENT_INTERRUPTS, EVENT_NMIS, EVENT_SMIS, EVENT_COUNT };
struct events {
    double count[EVENT_COUNT];
};

/* For how long this thread has run, and how often it has slept of its own accord. */
struct busy_time {
    double seconds;
    int64_t sleeps;
};

struct platform {
    const char *target; /* "bare", "linux" or "windows". */
    const struct cpu_probe *cpu;
    struct arena *arena;   /* For the harness and for samples. */
    struct arena *records; /* What is written here outlives `contain`. */
    const struct clock_source *sources;
    size_t source_count;
    double calibration_seconds;
    bool ring0; /* With no OS. */
    /* Counts NMIs as they arrive. NULL under an OS; where it is set, `count_events` is quick enough to call per gap. */
    const volatile uint64_t *nmi_count;

    uint64_t (*ticks)(void *ctx);
    /* Whole pages of `arena`. */
    void (*protect)(void *ctx, void *start, size_t size_bytes, enum access access);
    /* Maps whole pages of `arena` in one step, where each would else fault at its first write. May be NULL. */
    void (*populate)(void *ctx, void *start, size_t size_bytes);
    /* Runs the program once. False, with `fault` filled in, if it faulted. */
    bool (*execute)(void *ctx, const struct program *program, struct fault *fault);
    void (*count_events)(void *ctx, struct events *out);
    /* Adds what only the platform knows to the run record. */
    void (*describe)(void *ctx, struct value *run);
    /* Returns when the record has left the machine, so that no output overlaps a sample. */
    void (*emit)(void *ctx, const struct value *record);

    /* Optional. A working set, aligned to 2 MiB, that lasts until the benchmark ends. `page_bytes` asks for pages of
     * 4 KiB or 2 MiB, and then holds the size that the whole of it really has. NULL if it does not fit. */
    void *(*take_buffer)(void *ctx, size_t size_bytes, size_t *page_bytes, struct reason *why);
    /* The bottom of a stack for users' compiled code, as thread.h places them. NULL if there is no memory for it. */
    uint8_t *(*take_stack)(void *ctx, size_t size_bytes);
    /* Optional. In ring 0 a thread answers its own system calls; under any other OS nobody can. */
    const struct linux_kernel *linux_kernel;
    /* Optional, and in ring 0 only. Until the benchmark ends, the #UD handler just steps over the UD2 and returns. */
    void (*step_over_ud2)(void *ctx);
    /* Optional, and in ring 0 only. A timer interrupts the core until the benchmark ends. False if there is none. */
    bool (*start_interrupts)(void *ctx);
    /* Where the plan has set the core's clock: whether this is what it asked for. */
    bool (*meets_frequency)(void *ctx, double hz);
    /* Optional. The performance counters. */
    struct pmu *pmu;
    /* Optional. Work on two CPUs at once. */
    const struct cpu_pairs *pairs;
    /* Optional. Adds what only the platform knows to a result, straight after `contain`. */
    void (*annotate)(void *ctx, struct result *result);
    /* Optional. Called between batches of samples: a sign of life, and the moment to let others run. */
    void (*heartbeat)(void *ctx);
    /* Optional. Gives the core to the OS for about that long, to idle as it usually does. */
    void (*sleep)(void *ctx, double seconds);
    /* Optional, under an OS. */
    struct busy_time (*busy_time)(void *ctx);
    /* Optional. This core is shared, so carry on with another like it, if there is one. */
    void (*try_another_core)(void *ctx);
    /* Optional. Runs one benchmark where it cannot take the run down with it; false if it died or hung there. */
    bool (*contain)(void *ctx, void (*work)(void *argument), void *argument, struct reason *why);
    void *ctx;
};
