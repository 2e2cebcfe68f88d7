/* One result against another: did the floor move, or only the tail? And the figures that are shown to back that up. */
#pragma once

#include "kernel/measure/report/render.h"
#include "tools/results/finding.h"

struct verdict {
    enum change floor, tail;
    double floor_ratio; /* UNKNOWN where there is no floor to compare. */
    bool broke;         /* The first was measured and the second failed. */
    char words[400];
};

void judge_pair(const struct terms *terms, const struct allowance *allowance, struct result_pair pair,
                struct verdict *out);
/* As "+10.00% in cycles, beyond the intervals". */
struct reason finding_words(const struct finding *found);

enum column {
    COLUMN_MIN,
    COLUMN_MEDIAN,
    COLUMN_P99,
    COLUMN_MAX,
    COLUMN_DISTURBED,
    COLUMN_TICKS,
    COLUMN_CYCLES,
    COLUMN_GAP_RATE,
    COLUMN_LOST,
    COLUMN_COUNT
};

extern const char *const column_titles[COLUMN_COUNT];
/* `gaps` is for a result of noise.gaps, which has other figures than the rest. */
bool column_applies(enum column column, bool gaps);
/* With `scaled`, a whole sample is given per copy, with the overhead removed. */
double column_value(const struct result *result, enum column column, bool scaled);
/* As it is printed. */
struct figure column_figure(const struct result *result, enum column column, bool scaled);
struct figure column_ratio(const struct result *first, const struct result *second, enum column column, bool scaled);
