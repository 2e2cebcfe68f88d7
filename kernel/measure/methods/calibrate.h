/* Measures the TSC against every source of calibration that the platform has, all over the same windows, and
 * chooses one. Every wait is bounded by a number of reads as well as by the TSC. */
#pragma once

#include "kernel/measure/methods/rate.h"

enum { CALIBRATION_WINDOWS = 5, SOURCE_LIMIT = 3 };
/* Crystals agree far better than this, so a larger difference is a fault, not an error of measurement. */
#define AGREEMENT_PPM 1000.0

struct window {
    struct rate rate;
    bool stalled; /* The clock went unread for so long that it may have wrapped unseen. */
    bool rejected;
};

struct source_result {
    const char *name;
    const char *status; /* "ok", or another word with a reason. */
    struct reason reason;
    struct window windows[CALIBRATION_WINDOWS];
    size_t window_count, rejected;
    double tsc_hz, error_ppm, spread_ppm; /* UNKNOWN unless the status is ok. */
    double seconds;
};

struct calibration {
    struct source_result sources[SOURCE_LIMIT];
    size_t source_count;
    const struct source_result *chosen; /* NULL with no working clock. */
};

void calibrate(const struct platform *platform, double claimed_tsc_hz, struct calibration *out);
/* One `clock` record for each source, then one for CPUID's claim. */
void calibration_report(const struct platform *platform, const struct calibration *calibration, const struct cpu *cpu);
