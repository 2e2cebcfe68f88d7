/* A result that is a curve or a grid of its own, with what was found in it. */
#include "kernel/measure/view/parts.h"

enum { MOST_CPUS = 256 };

/* The y of a series that goes with the result's own at that index. */
static double beside(const struct result *result, struct points series, size_t index) {
    return index < series.count && series.items[index].x == result->series.items[index].x ? series.items[index].y
                                                                                          : UNKNOWN;
}

static void add_series(const struct entry *entry) {
    const struct result *result = entry->result;
    const char *side = entry->run->name;
    struct view_curve *curve =
        section_curve(entry->section, text_or(result->series_y, "y"), text_or(result->series_x, "x"));
    curve->x_in_bytes = result->kind == RESULT_CURVE;
    for (size_t i = 0; i < result->series.count; i++) {
        struct curve_dot dot = {NULL, result->series.items[i].x, result->series.items[i].y,
                                beside(result, result->series_low, i), beside(result, result->series_high, i)};
        if (!known(dot.low)) { /* The same point in cycles has the same share of doubt. */
            double cycles = beside(result, result->series_cycles, i);
            dot.low = dot.y * beside(result, result->series_cycles_low, i) / cycles;
            dot.high = dot.y * beside(result, result->series_cycles_high, i) / cycles;
        }
        FOR_EACH_ITEM (x, result->series_noisy)
            dot.noisy |= *x == dot.x;
        curve_add(curve, side, dot);
    }
    FOR_EACH_ITEM (knee, result->knees)
        curve_mark(curve, knee->at,
                   view_text(curve->view, "%s at %s", side[0] ? side : "knee", figure_plain(knee->at).text));
    if (entry->run->continues)
        return;
    FOR_EACH_ITEM (level, result->levels)
        curve_mark(curve, level->cpuid_bytes, text_or(level->name, "?"));
    FOR_EACH_ITEM (phase, result->phases)
        curve_mark(curve, phase->from_ms, text_or(phase->name, "?"));
}

static void add_findings(const struct entry *entry) {
    FOR_EACH_ITEM (level, entry->result->levels) {
        struct table_row *row = table_row_add(section_table(entry->section, "level"),
                                              run_label(entry->run, text_or(level->name, "?")).text, 0);
        row_put(row, (struct heading){"size found", .rank = 0}, size_words(level->bytes).text);
        row_put(row, (struct heading){"by CPUID", .rank = 1}, size_words(level->cpuid_bytes).text);
        row_put_estimate(row, (struct heading){"cycles", .rank = 2},
                         (struct curve_dot){NULL, 0, level->cycles, level->cycles_low, level->cycles_high});
        row_put(row, (struct heading){"ticks", .rank = 3}, figure(level->ticks, 1).text);
        row_put(row, (struct heading){"ns", .rank = 4}, figure(level->ns, 2).text);
    }
    FOR_EACH_ITEM (phase, entry->result->phases) {
        struct table_row *row = table_row_add(section_table(entry->section, "phase, in GHz"),
                                              run_label(entry->run, text_or(phase->name, "?")).text, 0);
        row_put(row, (struct heading){"from ms"}, figure(phase->from_ms, 0).text);
        row_put(row, (struct heading){"first"}, figure(phase->first_hz / 1e9, 2).text);
        row_put(row, (struct heading){"last"}, figure(phase->last_hz / 1e9, 2).text);
        row_put(row, (struct heading){"least"}, figure(phase->least_hz / 1e9, 2).text);
        row_put(row, (struct heading){"most"}, figure(phase->most_hz / 1e9, 2).text);
        row_put(row, (struct heading){"ms to settle"}, figure(phase->settled_ms, 2).text);
    }
}

static void add_pairs(const struct entry *entry) {
    const struct result *result = entry->result;
    struct view *view = entry->layout->view;
    size_t size = smaller_size(result->cpus.count, MOST_CPUS);
    struct view_grid grid = {
        view_text(view, "%s", run_label(entry->run, "ns for a cache line to pass one way, by CPU").text),
        size,
        view_keep(view, NULL, size * sizeof(float)),
        view_keep(view, NULL, size * size * sizeof(float)),
        UNKNOWN,
        UNKNOWN};
    for (size_t i = 0; grid.values && i < size * size; i++) {
        size_t low = smaller_size(i / size, i % size), high = larger_size(i / size, i % size);
        size_t index = low * result->cpus.count - low * (low + 1) / 2 + (high - low - 1);
        double ns = low < high && index < result->pair_ns.count ? result->pair_ns.items[index] : UNKNOWN;
        grid.labels[i % size] = (float)result->cpus.items[i % size];
        grid.values[i] = (float)ns;
        grid.low = smaller(grid.low, ns);
        grid.high = larger(grid.high, ns);
    }
    grid.high = larger(grid.high, 1.5 * grid.low); /* So that mere scatter looks even. */
    if (known(grid.low))
        section_grid(entry->section, grid);
}

void lay_out_curve(const struct entry *entry) {
    const struct result *result = entry->result;
    if (result->kind == RESULT_CURVE)
        entry_say(entry, "", "on pages of %s%s", size_words(result->page_bytes).text,
                  result->levels.count ? "; the marks are CPUID's sizes" : "");
    if (result->idle)
        entry_say(entry, "", "idle was %s", result->idle);
    if (result->kind == RESULT_DRAIN)
        entry_say(entry, "", "of a non-temporal copy of %s, without and with a wait until its stores have drained",
                  size_words(result->array_bytes).text);
    if (result->series.count)
        add_series(entry);
    if (result->pair_ns.count)
        add_pairs(entry);
    add_findings(entry);
}
