/* A result as a row of the table of costs, and as a section of its own with its samples. */
#include "kernel/measure/view/parts.h"

enum { BYTES_SHOWN = 256, BYTES_IN_BRIEF = 16, LINE_BYTES = 1200 };

static void say_bytes(const struct entry *entry, const char *label, const char *hex) {
    char bytes[3 * BYTES_SHOWN + 1] = "";
    size_t length = hex ? strlen(hex) / 2 : 0, most = entry->layout->brief ? BYTES_IN_BRIEF : BYTES_SHOWN;
    for (size_t i = 0; i < smaller_size(length, most); i++)
        text_append(bytes, sizeof bytes, "%.2s ", hex + 2 * i);
    if (hex)
        entry_say(entry, "", "%-8s%s(%zu byte%s)", label, bytes, length,
                  length > most ? "s in all"
                  : length == 1 ? ""
                                : "s");
}

static void say_count(const struct entry *entry, const char *name, const struct event_count *count) {
    struct table_cell cell = {
        .text = "0.000", .low = count->low < count->high ? count->low : UNKNOWN, .high = count->high};
    entry_say(entry, "", "%-29s %9s  %s%s", name, figure_fitted(count->value).text,
              cell_interval(&cell, INTERVAL_WORDS).text, count->user_only ? "  (user code only)" : "");
}

/* Neighbours that are unavailable for one reason share it. */
static void say_counters(const struct entry *entry) {
    const struct result *result = entry->result;
    char names[LINE_BYTES] = "";
    if (known(result->tick_difference.value))
        say_count(entry, "ticks, by the two series", &result->tick_difference);
    FOR_EACH_ITEM (counter, result->counters) {
        if (!counter->reason) {
            say_count(entry, text_or(counter->event, "?"), counter);
            continue;
        }
        text_append(names, sizeof names, "%s%s", names[0] ? ", " : "", text_or(counter->event, "?"));
        bool is_last = counter + 1 == result->counters.items + result->counters.count;
        if (!is_last && text_equal(text_or(counter[1].reason, ""), counter->reason) && strlen(names) < sizeof names / 2)
            continue;
        entry_say(entry, "unavailable", "%s (%s)", names, counter->reason);
        names[0] = '\0';
    }
}

/* All but its cost and its samples. */
static void say_the_rest(const struct entry *entry) {
    const struct result *result = entry->result;
    bool brief = entry->layout->brief;
    struct sweep_place place = sweep_place_of(entry->run, result->params);
    char calls[LINE_BYTES] = "", input[LINE_BYTES] = "", metrics[LINE_BYTES] = "";
    describe_calls(result, calls, sizeof calls);
    if (result->returned)
        text_format(input, sizeof input, "returned %s", result->returned);
    describe_input(result, input, sizeof input);
    describe_metrics(result, brief, metrics, sizeof metrics);
    entry_say(entry, "", "%s", calls);
    if (known(result_metric(result, "layout_least_cycles")))
        entry_say(entry, "", "%s to %s cycles, by where its code and data lie",
                  figure_fitted(result_metric(result, "layout_least_cycles")).text,
                  figure_fitted(result_metric(result, "layout_most_cycles")).text);
    if (place.words[0])
        entry_say(entry, "", "with %s", place.words);
    if (known(result->gaps))
        entry_say(entry, "", "%s %s", figure(result->gaps, 0).text, result->gaps == 1 ? "gap" : "gaps");
    entry_say(entry, "", "%s", input);
    entry_say(entry, "", "%s", metrics);
    say_counters(entry);
    if (known(result->cycles_by_chains) && !brief)
        entry_say(entry, "", "cycles from the counter; the reference chains give %s",
                  figure_fitted(result->cycles_by_chains).text);
    FOR_EACH_ITEM (estimator, result->estimators)
        entry_say(entry, "", "%-18s%12s ticks%12s cycles", estimator->name, figure_fitted(estimator->ticks).text,
                  figure_fitted(estimator->cycles).text);
    if (text_equal(text_or(result->name, ""), "asm")) {
        say_bytes(entry, "init", brief ? NULL : result->init_bytes);
        say_bytes(entry, "late", brief ? NULL : result->late_init_bytes);
        say_bytes(entry, "code", result->bytes);
    }
    entry_say_remarks(entry);
}

static const struct distribution *spread_of(const struct result *result) {
    return known(result->in_cycles.min) ? &result->in_cycles : &result->in_ticks;
}

/* "100 samples, 2 disturbed; in ticks:" */
static struct reason samples_words(const struct result *result) {
    struct reason words = {"gap lengths"};
    if (result->kind != RESULT_GAPS) {
        text_format(words.text, sizeof words.text, "%s samples", figure(result->in_ticks.samples, 0).text);
        if (result->copies > 1)
            text_append(words.text, sizeof words.text, " of %s copies", figure(result->copies, 0).text);
        text_append(words.text, sizeof words.text, ", %s disturbed", figure(spread_of(result)->disturbed, 0).text);
    }
    text_append(words.text, sizeof words.text, "; in %s:", known(result->in_cycles.min) ? "cycles" : "ticks");
    return words;
}

static void put_by_timer(const struct entry *entry, const char *corner, double cost) {
    if (entry->run->has_several_timers && known(cost))
        row_put(table_row_for(section_table(entry->section, corner), label_of(entry->result).text, 0),
                (struct heading){entry->layout->timer, entry->run->name}, figure_fitted(cost).text);
}

struct table_cell *lay_out_cost(struct entry *entry) {
    const struct result *result = entry->result;
    const struct run_terms *run = entry->run;
    const char *side = run->name;
    struct reason label = label_of(result), key = label;
    struct heading timer = {"timer", .holds_words = true}, cost = {cost_unit(run), side, run->emulated ? 2 : 1};
    entry->section = section_for(entry->layout->view, PLACE_COSTS, "");
    bool is_call = span_is(span_head(span_of(label.text), 2), "c.");
    struct reason corner;
    text_format(corner.text, sizeof corner.text, "%s%s",
                is_call                   ? "Average call"
                : is_of_suite(label.text) ? "Per iteration"
                                          : "Per copy",
                side[0] ? "" : emulation_words(run));
    struct view_table *table = section_table(entry->section, corner.text);
    bool continues = run->continues && table->rows.last;
    if (known(result_metric(result, "first_leads") + result->cycles)) {
        struct table_row *first = table_row_for(table, view_text(table->view, "%s, first call", label.text), 0);
        row_put(first, timer, result->timer);
        row_put(first, (struct heading){"cycles", side, 1}, figure_fitted(result_metric(result, "first_cycles")).text);
        text_append(key.text, sizeof key.text, ", later calls");
    }
    struct table_row *row = table->rows.last;
    if (!continues || !text_equal(row->key, key.text))
        row = table_row_add(table, key.text, 0);
    entry->row = row;
    row_put(row, timer, result->timer);
    if (!side[0] || !known(result->cycles))
        row_put(row, (struct heading){"ticks", side, 2}, figure_fitted(result->ticks).text);
    row_put(row, (struct heading){"ns", side, 3}, figure_fitted(result->ns).text);
    struct table_cell *cell = row_put_estimate(row, cost, entry_cost(entry));
    say_the_rest(entry);
    const struct distribution *spread = spread_of(result);
    if (!entry->layout->brief && !entry->layout->histograms && known(spread->min))
        entry_say(entry, "", "%s min %s, median %s, p99 %s, max %s", samples_words(result).text,
                  figure(spread->min, 0).text, figure(spread->median, 0).text, figure(spread->p99, 0).text,
                  figure(spread->max, 0).text);
    put_by_timer(entry, "Ticks by timer", result->ticks);
    put_by_timer(entry, "Cycles by timer", result->cycles);
    return cell;
}

static void say_events(const struct entry *entry) {
    char line[300] = "";
    FOR_EACH_ITEM (event, entry->result->events)
        if (event->value > 0 || (event->value == 0 && entry->result->kind == RESULT_GAPS))
            text_append(line, sizeof line, "%s %s %s", line[0] ? "," : "meanwhile:", event->name,
                        figure(event->value, 0).text);
    entry_say(entry, "", "%s", line);
}

static void add_samples(const struct entry *entry) {
    static const char *const titles[] = {"min", "median", "mode", "mean", "deviation", "p99", "max"};
    const struct result *result = entry->result;
    const struct run_terms *run = entry->run;
    const struct distribution *spread = spread_of(result);
    const double values[] = {spread->min,       spread->median, spread->mode, spread->mean,
                             spread->deviation, spread->p99,    spread->max};
    if (!known(spread->min))
        return;
    if (!run->name[0]) { /* A comparison has a table of its own. */
        entry_say(entry, "", "%s", samples_words(result).text);
        struct table_row *row = table_row_add(section_table(entry->section, ""), "", 0);
        for (size_t i = 0; i < COUNT_OF(titles); i++)
            row_put(row, (struct heading){titles[i]}, figure(values[i], i == 3 || i == 4).text);
    }
    if (!spread->histogram.count ||
        (entry->layout->whole && entry->layout->view->places[PLACE_DETAILS].count > CHARTED_SECTIONS))
        return;
    bool in_cycles = spread == &result->in_cycles, scaled = run->scaled && !in_cycles;
    const char *unit = in_cycles ? "cycles" : scaled ? "ticks per copy" : "ticks";
    double factor = scaled ? 1 / result->copies : 1;
    double offset = scaled && known(result->ticks) ? result->ticks - factor * spread->min : 0;
    struct view_curve *curve = section_curve(entry->section, unit, unit);
    curve->grain = larger(curve->grain, factor * (in_cycles ? 1 : larger(run->step_ticks, 1)));
    curve_add_samples(curve, run->name, spread->histogram, offset, factor);
}

void lay_out_details(struct entry *entry, enum view_place place, bool has_row) {
    struct layout *layout = entry->layout;
    const struct result *result = entry->result;
    if (!layout->detail) {
        struct reason title = label_of(result);
        if (place == PLACE_DETAILS || !text_equal(layout->timer, "lfence"))
            text_append(title.text, sizeof title.text, ", under the %s timer", text_or(result->timer, "?"));
        text_append(title.text, sizeof title.text, "%s", entry->run->name[0] ? "" : emulation_words(entry->run));
        layout->detail = section_add(layout->view, place, title.text);
    }
    entry->section = layout->detail;
    if (!has_row)
        say_the_rest(entry);
    if (place == PLACE_DETAILS && (!layout->brief || result->kind == RESULT_GAPS))
        say_events(entry);
    if (place == PLACE_DETAILS || layout->histograms)
        add_samples(entry);
    lay_out_curve(entry);
}
