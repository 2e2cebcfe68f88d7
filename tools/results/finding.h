/* How much longer one result takes than another, and whether chance explains it. What chance allows grows with the
 * number of results that are judged, and where the code is the same, with what else varies between two runs.
 * docs/running.md gives the rule in words. */
#pragma once

#include "tools/results/conditions.h"

/* The chance that a comparison of equal things calls any of them slower. */
#define FALSE_ALARM_CHANCE 0.001

struct result_pair {
    const struct result *first, *second;
};

/* A figure, or a ratio of two, with its 95% interval. */
struct bounded {
    double value, low, high;
};

/* UNDECIDED is a difference that the conditions, or a noisy result, may have made or hidden. */
enum change { CHANGE_UNKNOWN, CHANGE_NONE, CHANGE_UP, CHANGE_DOWN, CHANGE_UNDECIDED, CHANGE_COUNT };

struct finding {
    enum change change;
    struct bounded ratio; /* The second's cost over the first's. UNKNOWN where the second lacks that figure. */
    const char *measure, *grounds;
    bool steady;    /* Both are `ok`. */
    bool unchanged; /* The same bytes under the same conditions. */
    bool explained; /* The difference is real, but known not to come from the code. */
};

enum { FINDINGS_LIMIT = 16 };

struct finding_list {
    size_t count;
    struct finding items[FINDINGS_LIMIT];
};

struct allowance {
    double deviates[2]; /* The standard errors that a change has to reach: of changed code, and of unchanged. */
    double scatter[2];  /* The standard deviation of unchanged code's ratio: for a rise, and for a fall. */
};

/* From all the pairs that are going to be judged. */
struct allowance allowance_survey(const struct terms *terms, const struct result_pair *pairs, size_t count);
/* Bonferroni's correction: the normal deviate that any of `count` figures passes with FALSE_ALARM_CHANCE. */
double deviates_for(size_t count);

/* One for each figure of the first: its cycles or ticks, or else its curve, its levels and those of its metrics that
 * have an interval. None if either was not measured, or the runs do not compare. */
struct finding_list find_changes(const struct terms *terms, const struct allowance *allowance, struct result_pair pair);

bool code_differs(const struct result *first, const struct result *second);
