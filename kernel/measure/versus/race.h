/* Rivals against a baseline. Each pass visits all of them in random order and at the same layout, so that whatever
 * slows one slows the others. It goes on until each verdict is decided, or the time is up. */
#pragma once

#include "kernel/measure/sampling/scheduler.h"

enum verdict { VERDICT_FASTER, VERDICT_SLOWER, VERDICT_SAME, VERDICT_UNDECIDED };

struct race {
    struct point_table table; /* The first point is the baseline. It has no `review`. */
    const char *names[PAIRED_LIMIT];
    const char *warnings[PAIRED_LIMIT]; /* NULL for none. */
    /* What has been taken off each call. Where that leaves one with nothing, whole calls are compared. */
    double fences;
    bool is_unchanged; /* The rivals have the same instructions, so chance is the likely cause of what differs. */
    size_t family;     /* How many races are judged together, if many. */
};

/* Adds a `versus` record for each rival to the job's. */
void race_run(struct job *job, const struct race *race);
/* Adds to the reason of a job that has failed whose code did. Returns false. */
bool race_blame(struct job *job, const char *name);
/* A difference within `same_within` of the old time is none, however certain it is. */
enum verdict ratio_verdict(struct interval ratio, double same_within);
