/* The CPU on one screen: a small table for each part of the catalogue that was run. */
#include "kernel/measure/view/parts.h"

static struct table_row *card_row(const struct entry *entry, const char *card, const char *key) {
    return table_row_for(section_table(section_for(entry->layout->view, PLACE_SUMMARY, card), ""), key, 0);
}

static struct table_cell *put(const struct entry *entry, struct table_row *row, int rank, struct figure number,
                              const char *unit) {
    if (!text_equal(number.text, "-"))
        text_append(number.text, sizeof number.text, "%s%s", unit[0] ? " " : "", unit);
    struct table_cell *cell = row_put(row, (struct heading){"", entry->run->name, rank}, number.text);
    cell->marks = rank == 0 && entry->result->status == STATUS_NOISY ? "?" : "";
    return cell;
}

static void put_metric(const struct entry *entry, const char *card, const char *key, const char *name) {
    double value = result_metric(entry->result, name);
    put(entry, card_row(entry, card, key), 0, figure(value, value != nearest_whole(value)),
        result_metric_unit(entry->result, name));
}

static bool is_new(const struct entry *entry, const struct table_row *row, double value) {
    const struct table_cell *old = row_cell(row, table_column_find(row->table, (struct heading){"", entry->run->name}));
    return !old || value > old->value;
}

/* Of the first curve that found them. */
static void put_levels(const struct entry *entry) {
    FOR_EACH_ITEM (level, entry->result->levels) {
        struct table_row *row = card_row(entry, "Caches", text_or(level->name, "?"));
        if (!is_new(entry, row, UNKNOWN))
            continue;
        put(entry, row, 0, figure(known(level->ns) ? level->ns : level->ticks, 1), known(level->ns) ? "ns" : "ticks");
        put(entry, row, 1, figure(level->cycles, level->cycles < 100), "cycles");
        put(entry, row, 2, figure_bytes(known(level->cpuid_bytes) ? level->cpuid_bytes : level->bytes), "");
    }
}

/* The highest of each precision. The name ends as "f64x4" does. */
static void put_peak(const struct entry *entry, struct span name) {
    struct span type = name;
    while (name.length > 0)
        type = span_cut(&name, ".", NULL);
    type = span_cut(&type, "x", NULL);
    double rate = result_metric(entry->result, "per_second");
    if (!known(rate) || !list_holds("f64 f32", type))
        return;
    struct table_row *row = card_row(entry, "Peaks", span_is(type, "f64") ? "double" : "single");
    if (!is_new(entry, row, rate))
        return;
    put(entry, row, 0, figure(rate, 1), "GFLOP/s")->value = rate;
    put(entry, row, 1, figure(result_metric(entry->result, "per_cycle"), 1), "a cycle");
}

void lay_out_summary(const struct entry *entry) {
    const struct result *result = entry->result;
    enum result_kind kind = shown_kind(result);
    struct span name = span_of(text_or(result->name, "?"));
    span_cut(&name, ".", NULL);
    put_levels(entry);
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
