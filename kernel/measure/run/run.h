/* Runs a plan on a platform, and emits its records: `run`, the `clock`s, a `start` and a `result` for each benchmark
 * and timer with `progress` between them, and `end`. */
#pragma once

#include "kernel/measure/methods/calibrate.h"
#include "kernel/measure/run/group.h"
#include "kernel/measure/run/jobs.h"

#define BARETICK_VERSION "0.4.0"
#define RECORDS_BYTES (GROUP_BYTES + MIB) /* For the platform's `records` arena. */

struct run {
    struct environment env;
    struct selection selection;
    struct calibration calibration;
    struct job_list jobs;
    size_t records_mark;    /* What lies before it lasts for the whole run. */
    bool keeps_calibration; /* The platform may set this after a run, if the TSC's rate cannot change. */
    bool stopped;           /* The platform may set this in `emit`. No further benchmark is then begun. */
};

/* How long one sample, or one launch of a suite, may take before it counts as hung. */
static inline double run_stall_seconds(const struct plan *plan) {
    double usual = plan_given(plan, SETTING_SUITE_BASE64) ? 30 : 5;
    return plan_given(plan, SETTING_TIMEOUT) ? plan_number(plan, SETTING_TIMEOUT) : usual;
}

/* Identifies the machine and calibrates. The plan must have passed select_check. */
bool run_begin(struct run *run, const struct platform *platform, const struct plan *plan, struct reason *why);
void run_benchmarks(struct run *run);
