#include "kernel/measure/view/words.h"

#define CLOCK_METRICS "core_hz core_hz_low core_hz_high probe_width quiet refined_at first_leads"
#define OVERHEAD_METRICS "empty_call empty_call_ticks bias"

/* The spread of a function's calls comes first. */
enum { SPREAD_METRICS = 4 };
static const char *const call_metrics[][2] = {{"median", "median"},
                                              {"p99", "p99"},
                                              {"max", "max"},
                                              {"first", "first call"},
                                              {"layout_least", "best layout"},
                                              {"layout_most", "worst layout"}};

#define ADD(format, ...) text_append(line, capacity, "%s" format, line[0] ? "; " : "", __VA_ARGS__)

enum result_kind shown_kind(const struct result *result) {
    bool in_rows = result->kind == RESULT_FORM || result->kind == RESULT_PEAK;
    bool says_more = result->params || result->estimators.count || result->counters.count;
    bool fits = in_rows ? result->status != STATUS_FAILED : was_measured(result) && result->kind != RESULT_GAPS;
    return fits && !says_more ? result->kind : RESULT_GENERAL;
}

struct reason label_with(const char *name, const struct value *params) {
    struct reason label;
    size_t count = 0;
    text_format(label.text, sizeof label.text, "%s", name);
    FOR_EACH_VALUE (member, params) {
        bool named = member->key && !text_equal(member->key, "arg");
        if (member->kind == VALUE_NUMBER)
            text_append(label.text, sizeof label.text, "%s%s%s%s", count++ ? ", " : "(", named ? member->key : "",
                        named ? "=" : "", figure_exact(member->number).text);
    }
    text_append(label.text, sizeof label.text, "%s", count ? ")" : "");
    return label;
}

bool is_an_answer(const struct metric *metric) {
    return !list_holds(CLOCK_METRICS " " OVERHEAD_METRICS, span_of(metric->name));
}

static struct reason in_unit(size_t call_metric, const char *unit) {
    struct reason name;
    text_format(name.text, sizeof name.text, "%s_%s", call_metrics[call_metric][0], unit);
    return name;
}

const char *call_metric_title(const char *name) {
    for (size_t i = 0; i < COUNT_OF(call_metrics); i++)
        if (text_equal(in_unit(i, "cycles").text, name) || text_equal(in_unit(i, "ticks").text, name))
            return call_metrics[i][1];
    return NULL;
}

static struct reason metric_words(const struct metric *metric) {
    struct reason words;
    text_format(words.text, sizeof words.text, "%s%s%s", figure_plain(metric->value).text, metric->unit ? " " : "",
                text_or(metric->unit, ""));
    if (known(metric->low + metric->high))
        text_append(words.text, sizeof words.text, " (%s to %s)", figure_plain(metric->low).text,
                    figure_plain(metric->high).text);
    return words;
}

void describe_metrics(const struct result *result, bool answers_only, char *line, size_t capacity) {
    const char *between = line[0] ? "; " : "";
    FOR_EACH_ITEM (metric, result->metrics) {
        bool is_unit = text_equal(metric->name, text_or(metric->unit, "")); /* As in "352 entries". */
        if (list_holds(CLOCK_METRICS " calls", span_of(metric->name)) || call_metric_title(metric->name) ||
            (answers_only && !is_an_answer(metric)))
            continue;
        text_append(line, capacity, "%s%s%s%s", between, is_unit ? "" : metric->name, is_unit ? "" : " ",
                    metric_words(metric).text);
        between = ", ";
    }
}

void describe_calls(const struct result *result, char *line, size_t capacity) {
    char spread[200] = "";
    const char *unit = known(result->cycles) ? "cycles" : "ticks";
    for (size_t i = 0; i < SPREAD_METRICS; i++) {
        double cycles = result_metric(result, in_unit(i, unit).text);
        if (known(cycles))
            text_append(spread, sizeof spread, "%s%s %s", spread[0] ? ", " : "", call_metrics[i][1],
                        figure(cycles, absolute(cycles) < 100).text);
    }
    if (spread[0])
        ADD("%s %s", spread, unit);
    double calls = result_metric(result, "calls");
    if (known(calls))
        ADD("%s %s", figure(calls, 0).text, calls == 1 ? "call" : "calls");
}

void describe_input(const struct result *result, char *line, size_t capacity) {
    if (result->input)
        ADD("%s input in every call", result->input);
    if (result->caches)
        ADD("%s caches", result->caches);
    if (result->setup)
        ADD("set up by %s", result->setup);
}

void describe_counts(const struct result *result, char *line, size_t capacity) {
    describe_input(result, line, capacity);
    if (result->returned)
        ADD("returned %s", result->returned);
    FOR_EACH_ITEM (counter, result->counters)
        ADD("%s %s", text_or(counter->event, "?"),
            known(counter->value) ? figure_fitted(counter->value).text : "unavailable");
}

void describe_findings(const struct result *result, char *line, size_t capacity) {
    FOR_EACH_ITEM (level, result->levels) {
        bool timed = known(level->ns), sized = known(level->bytes);
        if (known(level->ticks))
            ADD("%s%s%s at %s %s", text_or(level->name, "?"), sized ? " of " : "",
                sized ? size_words(level->bytes).text : "", figure(timed ? level->ns : level->ticks, 2).text,
                timed ? "ns" : "ticks");
    }
    FOR_EACH_ITEM (phase, result->phases)
        ADD("%s %s to %s GHz", text_or(phase->name, "?"), figure(phase->first_hz / 1e9, 2).text,
            figure(phase->last_hz / 1e9, 2).text);
}
