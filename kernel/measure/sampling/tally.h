/* Counters that are running, and are read in each sample beside the TSC. Nothing here doubts what they count. */
#pragma once

#include "kernel/measure/sampling/job.h"

struct tally {
    const struct pmu *pmu; /* NULL where there is none, or the timer needs none. */
    struct timer timer;    /* What to build the programs with. */
    struct gauge gauges[GAUGE_LIMIT];
    size_t count;
};

/* Stops whatever was being counted. A timer that reads cycles takes one event, which is `cycles`. */
void tally_begin(struct tally *tally, const struct job *job, const struct timer *timer);
enum pmu_answer tally_add(struct tally *tally, const struct pmu_event *event, enum rings rings, struct reason *why);
void tally_end(const struct job *job);
/* One sample of a program that was built with its timer. If that reads no TSC, `ticks` gets the count as well. */
bool tally_sample(const struct tally *tally, struct harness *harness, const struct program *program, uint64_t *ticks,
                  uint64_t counts[GAUGE_LIMIT], struct reason *why);
