/* What a result says, in words and names that the layouts share. docs/records.md lists its fields. */
#pragma once

#include "kernel/measure/record/result.h"
#include "kernel/measure/view/figure.h"

/* Its kind, or RESULT_GENERAL for a result with more to say than its kind's table has room for. */
enum result_kind shown_kind(const struct result *result);

/* A name with the values of its numeric parameters: "c.sum(100)", "asm(N=16)". */
struct reason label_with(const char *name, const struct value *params);
static inline struct reason label_of(const struct result *result) {
    return label_with(text_or(result->name, "?"), result->params);
}

static inline bool is_of_suite(const char *name) {
    return span_is(span_head(span_of(name), 6), "suite.");
}

/* False for a metric that tells how the figure was found, and not what was found. */
bool is_an_answer(const struct metric *metric);
/* "p99" for "p99_cycles". NULL for a metric that is not of a function's calls. */
const char *call_metric_title(const char *name);

/* Each of these appends to `line`, after "; " if that is not empty. */

/* Those of the clock are summed up for the run, and those of the calls are describe_calls's. */
void describe_metrics(const struct result *result, bool answers_only, char *line, size_t capacity);
/* The spread of a function's own calls. */
void describe_calls(const struct result *result, char *line, size_t capacity);
/* What each call of a function met: its input, the caches and its set-up. */
void describe_input(const struct result *result, char *line, size_t capacity);
/* That, what it returned, and the events that were counted. */
void describe_counts(const struct result *result, char *line, size_t capacity);
/* The cache levels or the phases that it found. */
void describe_findings(const struct result *result, char *line, size_t capacity);
