/* Runs set side by side: their results matched by name, timer and parameters, and each judged against the first.
 * The text, the page and the CSV are all made from this. One run alone is a comparison with nothing to judge. */
#pragma once

#include "tools/results/runs.h"
#include "tools/results/verdict.h"

enum { SIDE_LIMIT = 26 }; /* Sides are named A to Z. */

struct side {
    const char *file;
    const struct recorded_run *run;
    struct scale scale;
    struct terms terms; /* Against the first side, as is the next. */
    struct allowance allowance;
};

struct row {
    const char *name, *timer;
    char *params;                  /* In one spelling; empty for none. */
    const struct result **results; /* One for each side; NULL where it has none. */
};

struct comparison {
    struct side sides[SIDE_LIMIT];
    size_t side_count;
    struct row *rows; /* In the order in which they first appear. */
    size_t row_count;
    struct warnings warnings;
    double fail_above; /* For a format: the gate's limit in percent, or UNKNOWN. */
};

#define FOR_EACH_ROW(item, of)                                                                                         \
    for (const struct row *(item) = (of)->rows; (item) && (item) < (of)->rows + (of)->row_count; (item)++)

static inline char side_letter(size_t side) {
    return (char)('A' + side);
}

/* The runs have to outlive the comparison. Dies past SIDE_LIMIT. */
void comparison_add_side(struct comparison *comparison, const char *file, const struct recorded_run *run);
void comparison_match(struct comparison *comparison);
#define comparison_warn(comparison, ...) warnings_add(&(comparison)->warnings, allocate_text(__VA_ARGS__))
void comparison_free(struct comparison *comparison);

/* For a side that has none, a result of which nothing is known. */
const struct result *row_result(const struct row *row, size_t side);
/* "name (timer, params)". */
struct reason row_title(const struct row *row);
/* That of the first side that has one. */
enum result_kind row_kind(const struct comparison *comparison, const struct row *row);
/* Whether two sides or more have it. */
bool row_is_matched(const struct comparison *comparison, const struct row *row);
/* Whether its samples differ in length between sides, so that its figures are per copy. */
bool row_is_scaled(const struct comparison *comparison, const struct row *row);
/* `side` against the first. False if either has no such result. */
bool row_judge(const struct comparison *comparison, const struct row *row, size_t side, struct verdict *out);
/* Fills `out` with the instruction forms whose floor moved between the first side and `side`, by the largest factor
 * first, and returns how many. */
size_t comparison_most_different(const struct comparison *comparison, size_t side, const struct row **out,
                                 size_t capacity);
/* One sentence on how `side` compares with the first, or with one side alone, on how its run went. */
struct reason comparison_headline(const struct comparison *comparison, size_t side);
/* "file: what it ran on". */
struct reason side_title(const struct side *side);
