/* The CPU on one screen: a small table for each part of the catalogue that was run. */
#include "kernel/measure/view/parts.h"

/* Of several results for one line, that of the highest rank stays, or else the first. */
static void put(const struct entry *entry, const char *card, const char *key, double rank, const char *text) {
    struct view_table *table = section_table(section_for(entry->layout->view, PLACE_SUMMARY, card), "");
    struct table_row *row = table_row_for(table, key, 0);
    struct heading heading = {"", entry->run->name};
    const struct table_cell *old = row_cell(row, table_column_find(table, heading));
    if (old && !(rank > old->value))
        return;
    struct table_cell *cell = row_put(row, heading, text);
    cell->marks = entry->result->status == STATUS_NOISY ? "?" : "";
    cell->value = rank;
}

/* Appends to a list, unless it is unknown. */
static void add_figure(struct reason *list, struct figure number, const char *unit) {
    if (!text_equal(number.text, "-"))
        text_append(list->text, sizeof list->text, "%s%s%s%s", list->text[0] ? ", " : "", number.text,
                    unit[0] ? " " : "", unit);
}

static void put_metric(const struct entry *entry, const char *card, const char *key, const char *name) {
    struct reason list = {""};
    double value = result_metric(entry->result, name);
    add_figure(&list, figure(value, value != nearest_whole(value)), result_metric_unit(entry->result, name));
    put(entry, card, key, 0, list.text);
}

static void put_level(const struct entry *entry, const struct cache_level *level) {
    struct reason list = {""};
    add_figure(&list, size_words(known(level->cpuid_bytes) ? level->cpuid_bytes : level->bytes), "");
    add_figure(&list, figure(level->cycles, level->cycles < 100), "cycles");
    add_figure(&list, figure(known(level->ns) ? level->ns : level->ticks, 1), known(level->ns) ? "ns" : "ticks");
    put(entry, "Caches", text_or(level->name, "?"), 0, list.text);
}

/* The highest of each precision. The name is as "fma.f64x4". */
static void put_peak(const struct entry *entry, struct span name) {
    struct reason list = {""};
    double rate = result_metric(entry->result, "per_second");
    span_cut(&name, ".", NULL);
    struct span type = span_cut(&name, "x", NULL);
    add_figure(&list, figure(result_metric(entry->result, "per_cycle"), 1), "a cycle");
    add_figure(&list, figure(rate, 1), "GFLOP/s");
    if (known(rate) && list_holds("f64 f32", type))
        put(entry, "Peaks", span_is(type, "f64") ? "double" : "single", rate, list.text);
}

void lay_out_summary(const struct entry *entry) {
    const struct result *result = entry->result;
    enum result_kind kind = shown_kind(result);
    struct span name = span_of(text_or(result->name, "?"));
    span_cut(&name, ".", NULL);
    FOR_EACH_ITEM (level, result->levels)
        put_level(entry, level);
    if (kind == RESULT_PEAK)
        put_peak(entry, name);
    if (kind == RESULT_BANDWIDTH)
        put_metric(entry, "Bandwidth", name.start, "best");
    FOR_EACH_ITEM (metric, result->metrics) {
        if (kind == RESULT_SIZE && is_an_answer(metric)) {
            put_metric(entry, "Inside the core", name.start, metric->name);
            break;
        }
    }
    if (kind == RESULT_PAIRS) {
        put_metric(entry, "Between cores", "nearest", "least_ns");
        put_metric(entry, "Between cores", "median", "median_ns");
        put_metric(entry, "Between cores", "farthest", "most_ns");
    }
}
