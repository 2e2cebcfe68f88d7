/* Launches a suite's program for one benchmark, and finds how long its loops have to be. */
#pragma once

#include "kernel/measure/plan/suite.h"
#include "kernel/measure/sampling/job.h"
#include "kernel/measure/suites/report.h"

enum { SIDES = 2 };
/* Long loops agree with short ones within this factor, which leaves room for timer interrupts. */
#define LENGTH_MARGIN (1 + 2 * TRUSTED_ERROR)

/* Zeros to begin with, but for the first. */
struct launcher {
    const struct suite_item *benchmark;
    struct loop_length {
        double seconds, repetitions; /* 0 until they are sized. */
    } loop;
    bool is_short;            /* Its loops are far shorter than the long ones. */
    bool is_brief;            /* The last loop took far less than it was asked to. */
    bool stayed_awake[SIDES]; /* In some launch, so it has no threads. */
    double length_effect;     /* The time of an iteration in long loops over that in short ones, if they disagree. */
};

struct outcome {
    struct span row;              /* Until the job's memory is given back. */
    double seconds, loop_seconds; /* Of an iteration, and of all. The second may be UNKNOWN. */
    struct clock_range clock;
    bool was_cut_short;
};

struct suite_item program_of(const struct job *job, size_t side);
/* By launches of its own, of each of the plan's programs. Not for an emulator, whose clock has any rate. */
bool launcher_size_loops(struct job *job, struct launcher *launcher);
bool launcher_run(struct job *job, struct launcher *launcher, size_t side, struct loop_length length,
                  struct outcome *out);
/* An iteration of the first program, right after a visit that had that clock. */
bool launcher_time_long_loop(struct job *job, struct launcher *launcher, double ticks_per_cycle, double *cycles);
