/* Results that differ in a numeric parameter: one table and one curve, which several functions share. */
#include "kernel/measure/view/parts.h"

/* More lines than this cannot be told apart, so further ones begin another section. */
enum { MOST_LINES = 8 };
enum { RANK_FIRST_CALL, RANK_COST, RANK_PER_ELEMENT, RANK_NS };

/* The metrics that stand beside the cost and are drawn in its place; the first that a result has. */
static const char *const per_element[][2] = {{"cycles_per_byte", "cycles/byte"},
                                             {"cycles_per_element", "cycles/element"},
                                             {"ticks_per_byte", "ticks/byte"},
                                             {"ticks_per_element", "ticks/element"}};

static struct view_section *find_section(const struct entry *entry, const struct sweep_place *place,
                                         struct heading cost) {
    struct view *view = entry->layout->view;
    char key[300];
    text_format(key, sizeof key, " by %s%s%s", place->axis, place->words[0] ? ", with " : "", place->words);
    if (!text_equal(entry->layout->timer, "lfence"))
        text_append(key, sizeof key, ", under the %s timer", entry->layout->timer);
    text_append(key, sizeof key, "%s", entry->run->name[0] ? "" : emulation_words(entry->run));
    FOR_EACH_LINK (section, view->places[PLACE_SWEEPS]) {
        if (!text_equal(section->key, key))
            continue;
        const struct view_table *table = section_table(section, place->axis);
        size_t lines = 0;
        FOR_EACH_LINK (column, table->columns)
            lines += column->heading.rank == RANK_COST;
        if (table_column_find(table, cost))
            return section;
        if (lines < MOST_LINES) {
            section->title = view_text(view, "Cost%s", key);
            return section;
        }
    }
    struct view_section *section = section_add(view, PLACE_SWEEPS, key);
    section->title = view_text(view, "%s%s", cost.owner, key);
    return section;
}

static bool is_of_calls(const struct result *result) {
    return known(result_metric(result, "median_cycles"));
}

/* What else a value gave goes in a second table, with a row for each function and value. */
static void put_beside(const struct entry *entry, struct heading heading, const char *text) {
    if (!text || text_equal(text, "-"))
        return;
    struct reason label = run_label(entry->run, label_of(entry->result).text);
    struct view_table *table = section_table(entry->section, is_of_calls(entry->result) ? "Calls, in cycles" : "");
    struct table_row *last = table->rows.last;
    row_put(last && text_equal(last->key, label.text) ? last : table_row_add(table, label.text, 0), heading, text);
}

static void add_the_rest(const struct entry *entry) {
    const struct result *result = entry->result;
    FOR_EACH_ITEM (metric, result->metrics) {
        bool is_shown = !is_an_answer(metric);
        for (size_t i = 0; i < COUNT_OF(per_element); i++)
            is_shown |= text_equal(metric->name, per_element[i][0]);
        const char *title = call_metric_title(metric->name);
        if (!is_shown)
            put_beside(
                entry, (struct heading){text_or(title, metric->name)},
                (title ? figure(metric->value, absolute(metric->value) < 100) : figure_plain(metric->value)).text);
    }
    FOR_EACH_ITEM (counter, result->counters) {
        const char *event = text_or(counter->event, "?");
        put_beside(entry, (struct heading){text_equal(event, "cycles") ? "counted cycles" : event},
                   figure_fitted(counter->value).text);
        if (counter->reason || counter->user_only)
            entry_say(entry, counter->reason ? "unavailable" : "note", "%s (%s)", event,
                      text_or(counter->reason, "user code only"));
    }
    if (is_of_calls(result))
        put_beside(entry, (struct heading){"mean ns"}, figure_fitted(result->ns).text);
    put_beside(entry, (struct heading){"returned", .rank = 1}, result->returned);
    char input[200] = "";
    describe_input(result, input, sizeof input);
    entry_say(entry, "note", "%s", input);
    entry_say_remarks(entry);
}

struct table_cell *lay_out_sweep(struct entry *entry) {
    const struct result *result = entry->result;
    struct sweep_place place = sweep_place_of(entry->run, result->params);
    struct reason name = run_label(entry->run, text_or(result->name, "?"));
    if (place.numbers[0])
        text_append(name.text, sizeof name.text, "(%s)", place.numbers);
    struct heading cost = {cost_unit(entry->run), name.text, RANK_COST};
    entry->section = find_section(entry, &place, cost);
    entry->shares_section = true;
    struct view_table *table = section_table(entry->section, place.axis);
    struct table_row *row = table_row_for(table, figure_exact(place.x).text, place.x);
    struct curve_dot dot = entry_cost(entry);
    struct table_cell *cell = known(dot.y)
                                  ? row_put_estimate(row, cost, dot)
                                  : row_put(row, cost, was_measured(result) ? "none" : status_name(result->status));
    const char *unit = cost.title;
    if (!known(dot.y) && known(result->ticks)) {
        dot = (struct curve_dot){NULL, 0, result->ticks, UNKNOWN, UNKNOWN, dot.noisy};
        row_put_estimate(row, (struct heading){unit = "ticks", name.text, RANK_NS}, dot);
    }
    if (known(result_metric(result, "first_leads")))
        row_put(row, (struct heading){"first call", name.text, RANK_FIRST_CALL},
                figure_fitted(result_metric(result, "first_cycles")).text);
    if (!is_of_calls(result))
        row_put(row, (struct heading){"ns", name.text, RANK_NS}, figure_fitted(result->ns).text);
    for (size_t i = 0; i < COUNT_OF(per_element); i++) {
        double each = result_metric(result, per_element[i][0]);
        if (!known(each))
            continue;
        row_put(row, (struct heading){unit = per_element[i][1], name.text, RANK_PER_ELEMENT}, figure_fitted(each).text);
        dot = (struct curve_dot){NULL, 0, each, dot.low * each / dot.y, dot.high * each / dot.y, dot.noisy};
        break;
    }
    dot.x = place.x;
    if (known(dot.y)) {
        struct view_curve *curve = section_curve(entry->section, unit, place.axis);
        curve->x_in_bytes = text_equal(place.axis, "bytes");
        curve_add(curve, name.text, dot);
    }
    if (!entry->layout->verbose && !entry->layout->histograms && !result->estimators.count)
        add_the_rest(entry); /* Or else it has a row of its own for that. */
    return cell;
}
