/* The tables of instructions, peaks and bandwidths. */
#include "kernel/measure/view/parts.h"

/* Where runs stand side by side, their columns give the unit. */
static struct view_section *open_section(struct entry *entry, enum view_place place, const char *title,
                                         const char *unit) {
    struct view_section *section = entry->section = section_for(entry->layout->view, place, "");
    bool is_alone = !entry->run->name[0];
    if (!section->title[0])
        section->title = view_text(section->view, "%s%s%s", title, is_alone ? unit : "",
                                   is_alone ? emulation_words(entry->run) : "");
    entry->shares_section = true;
    return section;
}

/* Whose column it is: the run's, and the timer's unless that is the usual one. */
static struct reason owner_of(const struct entry *entry) {
    return run_label(entry->run, text_equal(entry->layout->timer, "lfence") ? "" : entry->layout->timer);
}

/* What this CPU lacks has no row, and is listed by its reason. */
static struct table_cell *list_as_skipped(struct entry *entry, enum view_place place) {
    if (entry->layout->whole) {
        entry->section = section_for(entry->layout->view, place, "Skipped");
        entry->section->is_folded = true;
    }
    entry_say_remarks(entry);
    return NULL;
}

struct table_cell *lay_out_form(struct entry *entry) {
    const struct result *result = entry->result;
    const struct run_terms *run = entry->run;
    struct view_section *section =
        open_section(entry, PLACE_FORMS, "Instructions", run->emulated ? ", in ticks each" : ", in cycles each");
    if (result->status == STATUS_SKIPPED && !result->group)
        return list_as_skipped(entry, PLACE_FORMS);
    /* A form's two results are STEM.latency and STEM.throughput. */
    struct reason stem, owner = owner_of(entry);
    text_format(stem.text, sizeof stem.text, "%s", text_or(result->name, "?"));
    char *ending = stem.text + strlen(stem.text);
    while (ending > stem.text && *ending != '.')
        ending--;
    bool is_latency = text_equal(ending, ".latency");
    *(ending > stem.text ? ending : stem.text + strlen(stem.text)) = '\0';
    if (run->name[0])
        text_append(owner.text, sizeof owner.text, ", %s", cost_unit(run));
    struct heading heading = {is_latency ? "latency" : "throughput", owner.text, !is_latency};
    struct view_table *table = section_table(section, "");
    struct table_row *row = table->rows.last;
    if (!row || !text_equal(row->id, stem.text) || row_cell(row, table_column_find(table, heading))) {
        row = table_row_add(table, text_or(result->form, stem.text), 0);
        row->id = view_text(table->view, "%s", stem.text);
        row->group = view_text(table->view, "%s", text_or(result->group, "Others"));
    }
    struct curve_dot cost = entry_cost(entry);
    entry->cell = known(cost.y) || cost.noisy ? row_put_estimate(row, heading, cost) : row_put(row, heading, "none ");
    if (!known(cost.y) && known(result->ticks))
        entry->cell->text = view_text(table->view, "%s ticks", figure_fitted(result->ticks).text);
    entry_say_remarks(entry);
    return entry->cell;
}

struct table_cell *lay_out_peak(struct entry *entry) {
    const struct result *result = entry->result;
    struct view_section *section = open_section(entry, PLACE_PEAKS, "Floating-point peaks", "");
    if (result->status == STATUS_SKIPPED)
        return list_as_skipped(entry, PLACE_PEAKS);
    struct reason owner = owner_of(entry);
    struct table_row *row = table_row_for(section_table(section, ""), text_or(result->name, "?"), 0);
    struct table_cell *per_second =
        row_put(row, (struct heading){"GFLOP/s", owner.text, 1}, figure(result_metric(result, "per_second"), 2).text);
    struct curve_dot per_cycle = {.y = result_metric(result, "per_cycle"),
                                  .low = result->operations / result->cycles_high,
                                  .high = result->operations / result->cycles_low,
                                  .noisy = result->status == STATUS_NOISY};
    entry->cell = known(per_cycle.y) || per_cycle.noisy
                      ? row_put_estimate(row, (struct heading){"FLOP/cycle", owner.text, 0}, per_cycle)
                      : per_second;
    entry_say_remarks(entry);
    return entry->cell;
}

struct table_cell *lay_out_bandwidth(struct entry *entry) {
    const struct result *result = entry->result;
    struct view_section *section =
        open_section(entry, PLACE_BANDWIDTHS, "Bandwidth of one core, as STREAM counts it", "");
    entry_say_remarks(entry);
    if (!was_measured(result))
        return NULL;
    entry_say(entry, "setup", "%s; arrays of %s; %s passes; the %s timer", text_or(result->path, "?"),
              size_words(result->array_bytes).text, figure(result->in_ticks.samples, 0).text, entry->layout->timer);
    const char *unit = view_text(section->view, "in %s", result_metric_unit(result, "best"));
    struct reason name = run_label(entry->run, label_of(result).text);
    double best = result_metric(result, "best"), worst = result_metric(result, "worst");
    struct curve_dot bar = {NULL, 0, best, worst, best, result->status == STATUS_NOISY};
    struct table_row *row = table_row_add(section_table(section, unit), name.text, 0);
    struct table_cell *cell = row_put(row, (struct heading){"best"}, figure(best, 2).text);
    cell->marks = bar.noisy ? "?" : "";
    row_put(row, (struct heading){"median"}, figure(result_metric(result, "median"), 2).text);
    row_put(row, (struct heading){"worst"}, figure(worst, 2).text);
    row_put(row, (struct heading){"pages"}, size_words(result->page_bytes).text);
    curve_add(section_curve(section, "The best pass, with a line back to the worst", unit), name.text, bar);
    return cell;
}
