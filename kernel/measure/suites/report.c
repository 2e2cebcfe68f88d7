#include "kernel/measure/suites/report.h"

#include "kernel/measure/base/maths.h"
#include "kernel/measure/plan/number_list.h"

#define NO_COUNTERS                                                                                                    \
    "family_index per_family_instance_index repetitions repetition_index threads iterations real_time cpu_time"
/* Metrics that mean something else to the reader of a result. */
#define TAKEN_NAMES "t calls quiet core_hz probe_width"
#define RATES "bytes_per_second items_per_second"

static struct span unquoted(struct span text) {
    return text.length >= 2 && *text.start == '"' ? (struct span){text.start + 1, text.length - 2} : text;
}

static bool take_member(struct span *row, struct span *key, struct span *value) {
    while (row->length > 0) {
        struct span line = span_trim(span_cut_line(row));
        line.length -= line.length > 0 && line.start[line.length - 1] == ',';
        for (size_t end = 0; end + 3 < line.length; end++) {
            if (memcmp(line.start + end, "\": ", 3) != 0)
                continue;
            *key = unquoted((struct span){line.start, end + 1});
            *value = (struct span){line.start + end + 3, line.length - end - 3};
            return true;
        }
    }
    return false;
}

struct span row_text(struct span row, const char *key) {
    for (struct span name, value; take_member(&row, &name, &value);)
        if (name.length == strlen(key) && memcmp(name.start, key, name.length) == 0)
            return unquoted(value);
    return span_of("");
}

/* The next object that is a run, or an empty one. */
static struct span take_row(struct span *report) {
    for (const char *start = report->start; report->length > 0;) {
        struct span line = span_trim(span_cut_line(report)), row = {start, (size_t)(line.start - start)};
        if ((span_is(line, "}") || span_is(line, "},")) && row_text(row, "run_type").length > 0)
            return row;
        start = span_is(line, "{") ? report->start : start;
    }
    return span_of("");
}

/* The library's JSON has digits enough to give a loop's CPU time to the nanosecond. */
struct clock_range row_clock(const struct launch *launch, struct span row) {
    double ns = row_nanoseconds(row, "cpu_time") * plain_number(row_text(row, "iterations"));
    struct clock_range all = {UNKNOWN, UNKNOWN};
    for (size_t i = 0; i < smaller_size(launch->clocks.count, CLOCK_LOG_LIMIT); i++) {
        const double *ends = launch->clocks.spans[i].ticks_per_cycle;
        struct clock_range own = {smaller(ends[0], ends[1]), larger(ends[0], ends[1])};
        if (absolute(launch->clocks.spans[i].ns - ns) < 0.5)
            return own;
        all = (struct clock_range){smaller(own.fastest, all.fastest), larger(own.slowest, all.slowest)};
    }
    return all;
}

/* In proportion to its cycles, and more by as much as the clock moved. Real time may include a reading of the clock. */
static double row_cost(const struct launch *launch, struct span row) {
    struct clock_range clock = row_clock(launch, row);
    if (!known(clock.fastest) || launch->slept)
        return row_nanoseconds(row, "real_time");
    return row_nanoseconds(row, "cpu_time") / clock.fastest * clock.slowest / clock.fastest;
}

struct span report_row(const struct launch *launch, size_t index) {
    struct span report = {launch->report, launch->report_bytes}, best = span_of("");
    double last = -1;
    for (struct span row; (row = take_row(&report)).length > 0;) {
        double own = plain_number(row_text(row, "family_index")) * 0x1p20 +
                     plain_number(row_text(row, "per_family_instance_index"));
        index -= last >= 0 && own != last;
        last = own;
        if (index == 0 && (row_text(row, "error_occurred").length > 0 || row_text(row, "skipped").length > 0))
            return row;
        bool is_better = span_is(row_text(row, "run_type"), "iteration")
                             ? !(row_cost(launch, row) >= row_cost(launch, best))
                             : best.length == 0 && span_is(row_text(row, "aggregate_name"), "median");
        best = index == 0 && is_better ? row : best;
    }
    return best;
}

double row_nanoseconds(struct span row, const char *key) {
    struct span unit = row_text(row, "time_unit");
    struct number number;
    double factor = span_is(unit, "ns")   ? 1
                    : span_is(unit, "us") ? 1e3
                    : span_is(unit, "ms") ? 1e6
                    : span_is(unit, "s")  ? 1e9
                                          : UNKNOWN;
    return number_read(row_text(row, key), &number) ? factor * number.real : UNKNOWN;
}

void row_describe(struct span row, bool by_real_time, struct result *result) {
    double speed = row_nanoseconds(row, by_real_time ? "real_time" : "cpu_time") / result->ns;
    struct number number;
    for (struct span key, value; take_member(&row, &key, &value);) {
        if (span_is(key, "label"))
            result_note(result, "%.*s", SPAN_ARGUMENTS(unquoted(value)));
        if (key.length > 0 && !list_holds(NO_COUNTERS, key) && number_read(value, &number))
            result_set_metric(
                result,
                result_text(result, "%s%.*s", list_holds(TAKEN_NAMES, key) ? "counter_" : "", SPAN_ARGUMENTS(key)),
                number.real * (list_holds(RATES, key) ? speed : 1), NULL);
    }
}
