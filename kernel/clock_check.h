/* Whether the core runs at the clock that the `frequency` setting asked for, by timing a chain of known latency. */
#pragma once

#include "kernel/cpu/frequency.h"
#include "kernel/measure/record/result.h"

struct clock_check {
    enum frequency_goal goal;
    double tsc_hz, stated_base_hz; /* Where the second is UNKNOWN, the first is the base clock. */
    bool emulated, has_turbo;
};

bool clock_check_holds(const struct clock_check *check, double hz);
/* Fills in the run record's `frequency`. */
void clock_check_describe(const struct clock_check *check, double measured_hz, const struct frequency_watch *watch,
                          struct value *frequency);
/* Adds `frequency` to a result, and a note if the core was throttled or left the clock that was asked for. */
void clock_check_annotate(const struct clock_check *check, const struct frequency_watch *watch, struct result *result);
