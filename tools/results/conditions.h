/* What two runs were made under, and what follows from that when one's results are judged against the other's. */
#pragma once

#include "tools/results/runs.h"
#include "tools/support/tool.h"

/* What a run's ticks are worth. */
struct scale {
    double tsc_hz, step_ticks;
};

struct scale scale_of(const struct recorded_run *run);

/* The terms on which a second run is judged against a first. */
struct terms {
    double step_ticks[2];
    double worth; /* Turns the second's ticks into the first's. */
    /* By the core's clocks, the same work may take from `least` to `most` times as long in the second. The range
     * holds 1, since not all work follows the clock. */
    double least_stretch, most_stretch;
    bool clocks_differ, other_sweep;
    const char *incomparable; /* Why no time can be judged at all, or NULL. */
    const char *unlike;       /* A difference within one machine that would explain any change, or NULL. */
    /* The same machine, system and settings, so that unchanged code differs only by what varies from run to run. */
    bool repeated;
};

struct warnings {
    char **items;
    size_t count;
};

/* Takes over the sentence. */
void warnings_add(struct warnings *warnings, char *sentence);

/* Warns of each difference. The first run is called A, and the second `letter`. */
struct terms terms_between(const struct recorded_run *first, const struct recorded_run *second, char letter,
                           struct warnings *warnings);
