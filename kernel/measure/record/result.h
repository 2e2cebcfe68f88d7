/* What one benchmark gave under one timer. Methods fill it in, it becomes a record once, and a reader decodes that
 * once. A number that is not known is UNKNOWN, and a text that is absent is NULL. docs/records.md gives the meanings.
 */
#pragma once

#include "kernel/measure/record/record.h"
#include "kernel/measure/record/schema.h"

enum status { STATUS_OK, STATUS_NOISY, STATUS_SKIPPED, STATUS_FAILED, STATUS_UNKNOWN };

/* Which of the fields apply, and so how the result is shown. */
enum result_kind {
    RESULT_GENERAL,
    RESULT_FORM,
    RESULT_PEAK,
    RESULT_BANDWIDTH,
    RESULT_DRAIN,
    RESULT_CURVE,
    RESULT_TRACE,
    RESULT_GAPS,
    RESULT_SIZE,
    RESULT_PAIRS,
    RESULT_CHECK,
    RESULT_KIND_COUNT
};

struct distribution {
    double samples, disturbed, min, median, mode, mean, deviation, p99, max;
    struct points histogram;
};

struct metric {
    const char *name, *unit;
    double value, low, high;
};

struct named_number {
    const char *name;
    double value;
};

/* One of several that the code truly has. */
struct speed {
    double cycles, visits;
};

struct estimator {
    const char *name;
    double ticks, cycles;
};

/* Of an event, or of ticks, for each copy. */
struct event_count {
    const char *event, *reason;
    double value, low, high, total;
    bool user_only;
    struct points readings;
};

struct cache_level {
    const char *name;
    double bytes, cpuid_bytes, ticks, ns, cycles, cycles_low, cycles_high;
};

/* `at` is the last value that fits, and the other two are the cost there and a little further on. */
struct curve_knee {
    double at, below, above;
};

struct clock_phase {
    const char *name;
    double from_ms, first_hz, last_hz, least_hz, most_hz, settled_ms;
};

struct result_frequency {
    double aperf_hz;
    const char *throttled;
};

struct result {
    struct arena *arena; /* Where its texts and lists lie. */
    const char *name, *timer;
    struct value *params; /* Named by users, so they stay a tree. NULL for none. */
    enum result_kind kind;
    enum status status;
    const char *reason, *warning;
    LIST_OF(const char *) notes;
    const char *code, *bytes, *init_bytes, *late_init_bytes, *returned;
    const char *input, *caches, *setup, *system_calls, *unanswered_calls;

    double ticks, ns, cycles, cycles_low, cycles_high, cycles_by_chains, copies;
    const char *cycles_from;
    double visits, visits_agreeing;
    LIST_OF(double) visit_cycles;
    LIST_OF(struct speed) speeds;
    struct distribution in_ticks, in_cycles; /* `in_ticks.samples` counts the samples of either. */
    LIST_OF(struct metric) metrics;
    LIST_OF(struct estimator) estimators;
    LIST_OF(struct event_count) counters;
    struct event_count tick_difference;

    struct points series, series_low, series_high, series_cycles, series_cycles_low, series_cycles_high;
    LIST_OF(double) series_noisy; /* The x of each point that is noisy. */
    const char *series_x, *series_y;
    double sweep_samples, gaps;

    const char *group, *form, *path, *stores, *idle;
    double operations, page_bytes, array_bytes, counted_bytes;
    LIST_OF(double) skipped_bytes;
    LIST_OF(struct cache_level) levels;
    LIST_OF(struct clock_phase) phases;
    LIST_OF(struct curve_knee) knees;
    LIST_OF(double) cpus;
    LIST_OF(double) pair_ns; /* For the indices into `cpus` (0, 1), (0, 2) ... (1, 2) ... */

    double seconds;
    LIST_OF(struct named_number) events;
    struct result_frequency frequency;
};

/* With the status ok, and nothing known. */
void result_init(struct result *result, struct arena *arena);
/* In the result's arena, so check its `refused` afterwards. */
struct value *result_encode(const struct result *result);
/* Copes with any field being absent or mistyped. `out` points into the record, and its lists take from `arena`. */
void result_decode(const struct value *record, struct arena *arena, struct result *out);
/* For records that arrive one by one: decoded, and valid until the next call. NULL for a record of another type. */
const struct result *result_view(const struct value *record);

/* Also the fields of the `end` record. */
const char *status_name(enum status status);

static inline bool was_measured(const struct result *result) {
    return result->status == STATUS_OK || result->status == STATUS_NOISY;
}

/* UNKNOWN, and "", where it has no such metric. */
double result_metric(const struct result *result, const char *name);
const char *result_metric_unit(const struct result *result, const char *name);

/* A copy in the result's arena. NULL for an empty text. */
const char *result_text(struct result *result, const char *format, ...) PRINTF_LIKE(2);
struct points result_points(struct result *result, const struct point *points, size_t count);
void result_note(struct result *result, const char *format, ...) PRINTF_LIKE(2);
/* Leaves out an unknown value, and replaces one of the same name. */
void result_set_metric(struct result *result, const char *name, double value, const char *unit);
/* Gives a metric that has been set its interval. */
void result_bound_metric(struct result *result, const char *name, double low, double high);
#define RESULT_ADD(result, list, ...) LIST_ADD((result)->arena, (result)->list, __VA_ARGS__)
