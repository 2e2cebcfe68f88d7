#include "kernel/measure/record/result.h"

#include "kernel/measure/base/maths.h"

enum { TEXT_BYTES = 1024 };

/* Rows for the members of `struct OF`, each under the member's own name. */
/* clang-format off */
#define NUMBER(of, member) {#member, FIELD_NUMBER, offsetof(struct of, member)}
#define TEXT(of, member) {#member, FIELD_TEXT, offsetof(struct of, member)}
#define POINTS(of, member) {#member, FIELD_POINTS, offsetof(struct of, member)}
#define STRUCT(key, member, fields) {key, FIELD_STRUCT, offsetof(struct result, member), fields}
#define ITEMS(type, member, ...) \
    {#member, type, offsetof(struct result, member), &(const struct field){__VA_ARGS__}, \
     sizeof *((struct result *)0)->member.items}

static const char *const status_names[] = {"ok", "noisy", "skipped", "failed", NULL};
static const char *const kind_names[] = {"general", "form", "peak", "bandwidth", "drain", "curve", "trace", "gaps",
    "size", "pairs", "check", NULL};

static const struct field distribution_fields[] = {
    NUMBER(distribution, samples), NUMBER(distribution, disturbed), NUMBER(distribution, min),
    NUMBER(distribution, median), NUMBER(distribution, mode), NUMBER(distribution, mean),
    NUMBER(distribution, deviation), NUMBER(distribution, p99), NUMBER(distribution, max),
    POINTS(distribution, histogram), {0}};
static const struct field metric_fields[] = {
    NUMBER(metric, value), TEXT(metric, unit), NUMBER(metric, low), NUMBER(metric, high), {0}};
static const struct field speed_fields[] = {NUMBER(speed, cycles), NUMBER(speed, visits), {0}};
static const struct field estimator_fields[] = {NUMBER(estimator, ticks), NUMBER(estimator, cycles), {0}};
static const struct field count_fields[] = {
    TEXT(event_count, event), TEXT(event_count, reason),
    {"user_only", FIELD_FLAG, offsetof(struct event_count, user_only)}, POINTS(event_count, readings),
    NUMBER(event_count, value), NUMBER(event_count, low), NUMBER(event_count, high), NUMBER(event_count, total), {0}};
static const struct field level_fields[] = {
    TEXT(cache_level, name), NUMBER(cache_level, bytes), NUMBER(cache_level, ticks), NUMBER(cache_level, ns),
    NUMBER(cache_level, cycles), NUMBER(cache_level, cycles_low), NUMBER(cache_level, cycles_high),
    NUMBER(cache_level, cpuid_bytes), {0}};
static const struct field phase_fields[] = {
    TEXT(clock_phase, name), NUMBER(clock_phase, from_ms), NUMBER(clock_phase, first_hz), NUMBER(clock_phase, last_hz),
    NUMBER(clock_phase, least_hz), NUMBER(clock_phase, most_hz), NUMBER(clock_phase, settled_ms), {0}};
static const struct field knee_fields[] = {
    NUMBER(curve_knee, at), NUMBER(curve_knee, below), NUMBER(curve_knee, above), {0}};
static const struct field frequency_fields[] = {
    NUMBER(result_frequency, aperf_hz), TEXT(result_frequency, throttled), {0}};

static const struct field result_fields[] = {
    TEXT(result, name), TEXT(result, timer),
    {"status", FIELD_WORD, offsetof(struct result, status), .words = status_names},
    {"params", FIELD_TREE, offsetof(struct result, params)},
    {"kind", FIELD_WORD, offsetof(struct result, kind), .words = kind_names},
    TEXT(result, reason), TEXT(result, warning), ITEMS(FIELD_LIST, notes, NULL, FIELD_TEXT),
    TEXT(result, code), TEXT(result, bytes), TEXT(result, init_bytes), TEXT(result, late_init_bytes),
    TEXT(result, returned), TEXT(result, input), TEXT(result, caches), TEXT(result, setup),
    TEXT(result, system_calls), TEXT(result, unanswered_calls),

    NUMBER(result, ticks), NUMBER(result, ns), NUMBER(result, cycles), NUMBER(result, cycles_low),
    NUMBER(result, cycles_high), TEXT(result, cycles_from), NUMBER(result, cycles_by_chains), NUMBER(result, copies),
    NUMBER(result, visits), NUMBER(result, visits_agreeing), ITEMS(FIELD_LIST, speeds, NULL, FIELD_STRUCT, 0, speed_fields),
    STRUCT(NULL, in_ticks, distribution_fields), STRUCT("in_cycles", in_cycles, distribution_fields),
    ITEMS(FIELD_MAP, metrics, NULL, FIELD_STRUCT, 0, metric_fields),
    ITEMS(FIELD_MAP, estimators, NULL, FIELD_STRUCT, 0, estimator_fields),
    ITEMS(FIELD_LIST, counters, NULL, FIELD_STRUCT, 0, count_fields),
    STRUCT("tick_difference", tick_difference, count_fields),

    POINTS(result, series), POINTS(result, series_cycles), TEXT(result, series_x), TEXT(result, series_y),
    POINTS(result, series_low), POINTS(result, series_high), POINTS(result, series_cycles_low),
    POINTS(result, series_cycles_high), ITEMS(FIELD_LIST, series_noisy, NULL, FIELD_NUMBER),
    NUMBER(result, sweep_samples), NUMBER(result, gaps),

    TEXT(result, group), TEXT(result, form), TEXT(result, path), TEXT(result, stores), TEXT(result, idle),
    NUMBER(result, operations), NUMBER(result, page_bytes), NUMBER(result, array_bytes), NUMBER(result, counted_bytes),
    ITEMS(FIELD_LIST, skipped_bytes, NULL, FIELD_NUMBER),
    ITEMS(FIELD_LIST, levels, NULL, FIELD_STRUCT, 0, level_fields),
    ITEMS(FIELD_LIST, phases, NULL, FIELD_STRUCT, 0, phase_fields),
    ITEMS(FIELD_LIST, knees, NULL, FIELD_STRUCT, 0, knee_fields),
    ITEMS(FIELD_LIST, visit_cycles, NULL, FIELD_NUMBER), ITEMS(FIELD_LIST, cpus, NULL, FIELD_NUMBER), ITEMS(FIELD_LIST, pair_ns, NULL, FIELD_NUMBER),

    NUMBER(result, seconds), ITEMS(FIELD_MAP, events, NULL, FIELD_NUMBER, offsetof(struct named_number, value)),
    STRUCT("frequency", frequency, frequency_fields), {0}};
/* clang-format on */

void result_init(struct result *result, struct arena *arena) {
    result_decode(NULL, arena, result);
    result->status = STATUS_OK;
}

struct value *result_encode(const struct result *result) {
    struct value *record = value_record(result->arena, "result");
    schema_encode(result_fields, result, record);
    return record;
}

/* A migration: release 0.2 wrote no kind. The fields tell, and of a skipped form or peak the name does. */
static enum result_kind infer_kind(const struct result *result) {
    struct span name = span_of(result->name ? result->name : ""), family = span_cut(&name, ".", NULL);
    if (result->status == STATUS_SKIPPED)
        return span_is(family, "op") ? RESULT_FORM : span_is(family, "flops") ? RESULT_PEAK : RESULT_GENERAL;
    return result->form                                        ? RESULT_FORM
           : known(result->gaps)                               ? RESULT_GAPS
           : known(result->operations)                         ? RESULT_PEAK
           : known(result->counted_bytes)                      ? RESULT_BANDWIDTH
           : known(result_metric(result, "unwaited"))          ? RESULT_DRAIN
           : result->series.count && known(result->page_bytes) ? RESULT_CURVE
           : result->series.count && result->phases.count      ? RESULT_TRACE
                                                               : RESULT_GENERAL;
}

void result_decode(const struct value *record, struct arena *arena, struct result *out) {
    *out = (struct result){arena};
    schema_decode(result_fields, record, arena, out);
    if (out->kind == RESULT_KIND_COUNT)
        out->kind = infer_kind(out);
}

const struct result *result_view(const struct value *record) {
    static _Alignas(double) uint8_t memory[160 * KIB]; /* For the lists: a thousand counters fit. */
    static struct arena arena;
    static struct result result;
    if (!record_is(record, "result"))
        return NULL;
    arena = (struct arena){.base = memory, .size_bytes = sizeof memory};
    result_decode(record, &arena, &result);
    return &result;
}

const char *status_name(enum status status) {
    return status < STATUS_UNKNOWN ? status_names[status] : "?";
}

static struct metric *find_metric(const struct result *result, const char *name) {
    for (size_t i = 0; i < result->metrics.count; i++)
        if (text_equal(result->metrics.items[i].name, name))
            return &result->metrics.items[i];
    return NULL;
}

double result_metric(const struct result *result, const char *name) {
    const struct metric *metric = find_metric(result, name);
    return metric ? metric->value : UNKNOWN;
}

const char *result_metric_unit(const struct result *result, const char *name) {
    const struct metric *metric = find_metric(result, name);
    return metric && metric->unit ? metric->unit : "";
}

const char *result_text(struct result *result, const char *format, ...) {
    char text[TEXT_BYTES];
    FORMAT_INTO(text, sizeof text, format);
    return text[0] ? arena_copy(result->arena, text, strlen(text) + 1) : NULL;
}

void result_note(struct result *result, const char *format, ...) {
    char text[TEXT_BYTES];
    FORMAT_INTO(text, sizeof text, format);
    RESULT_ADD(result, notes, result_text(result, "%s", text));
}

struct points result_points(struct result *result, const struct point *points, size_t count) {
    struct point *copy = arena_copy(result->arena, points, count * sizeof *points);
    return (struct points){copy, copy ? count : 0};
}

void result_set_metric(struct result *result, const char *name, double value, const char *unit) {
    struct metric *metric = find_metric(result, name);
    if (known(value) && metric)
        *metric = (struct metric){name, unit, value, UNKNOWN, UNKNOWN};
    else if (known(value))
        RESULT_ADD(result, metrics, name, unit, value, UNKNOWN, UNKNOWN);
}

void result_bound_metric(struct result *result, const char *name, double low, double high) {
    struct metric *metric = find_metric(result, name);
    if (metric) {
        metric->low = low;
        metric->high = high;
    }
}
