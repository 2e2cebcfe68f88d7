#include "kernel/measure/harness/timer.h"
#include "kernel/measure/view/parts.h"

static bool gives_one_value(const struct value *settings, const char *key) {
    char list[100] = "";
    value_describe(value_get(settings, key), list, sizeof list);
    for (const char *c = list; *c; c++)
        if (text_holds(", ", *c) || (c[0] == '.' && c[1] == '.'))
            return false;
    return list[0] || value_get(settings, "input-base64"); /* The size of a file is one value too. */
}

struct run_terms run_terms_of(const struct value *head) {
    const struct value *settings = value_get(head, "settings");
    return (struct run_terms){
        .emulated = value_flag(head, "emulated"),
        .is_race = value_flag(settings, "versus"),
        .has_several_timers = !timer_named(span_of(value_text(settings, "timer", "lfence"))),
        .lone_arg = gives_one_value(settings, "arg"),
        .lone_bytes = gives_one_value(settings, "bytes"),
        .lone_sweep = gives_one_value(settings, "sweep"),
        .step_ticks = value_number(head, "tsc_step_ticks"),
    };
}

static bool has_cost(const struct result *result) {
    return result->copies > 0 || known(result->ticks) || known(result->cycles);
}

enum view_place layout_place(const struct layout *layout, const struct run_terms *run, const struct result *result) {
    if (result->kind == RESULT_CHECK)
        return PLACE_COSTS;
    bool is_judged = (run->is_race || known(result_metric(result, "t"))) && was_measured(result);
    if (is_judged && !layout->verbose && !layout->histograms)
        return PLACE_VERDICTS;
    enum result_kind kind = shown_kind(result);
    if ((kind == RESULT_FORM || kind == RESULT_PEAK) && !layout->histograms)
        return kind == RESULT_FORM ? PLACE_FORMS : PLACE_PEAKS;
    if (result->kind == RESULT_BANDWIDTH && !layout->histograms)
        return PLACE_BANDWIDTHS;
    if (result->series.count || result->pair_ns.count || kind == RESULT_DRAIN || kind == RESULT_SIZE)
        return PLACE_CURVES;
    if (!has_cost(result) && (known(result->in_ticks.samples) || (was_measured(result) && !is_judged)))
        return PLACE_DETAILS;
    return !is_judged && sweep_place_of(run, result->params).axis ? PLACE_SWEEPS : PLACE_COSTS;
}

static void lay_out_check(const struct entry *entry) {
    static const char *const verdicts[STATUS_UNKNOWN + 1] = {"ok: ", "undecided: ", "", "FAILED: ", ""};
    const struct result *result = entry->result;
    section_say(section_for(entry->layout->view, PLACE_COSTS, "Checks"),
                result->status == STATUS_FAILED ? TONE_WARNING : TONE_PLAIN, "", "%s: %s%s",
                run_label(entry->run, text_or(result->name, "?")).text, verdicts[result->status],
                text_or(result->reason, "no reason given"));
}

struct table_cell *layout_result(struct layout *layout, const struct run_terms *run, const struct result *result) {
    struct entry entry = {layout, run, result};
    enum view_place place = layout_place(layout, run, result);
    struct table_cell *cost = NULL;
    text_format(layout->timer, sizeof layout->timer, "%s", text_or(result->timer, ""));
    layout->detail = run->continues ? layout->detail : NULL;
    if (result->kind == RESULT_CHECK) {
        lay_out_check(&entry);
        return NULL;
    }
    if (layout->whole)
        lay_out_summary(&entry);
    switch (place) {
    case PLACE_VERDICTS: /* Its `leak` or `versus` record says the rest. */
        entry.section = section_for(layout->view, PLACE_COSTS, "");
        entry.shares_section = true;
        entry_say(&entry, "warning", "%s", run->is_race ? "" : text_or(result->warning, ""));
        entry_say_notes(&entry);
        return NULL;
    case PLACE_FORMS:
        return lay_out_form(&entry);
    case PLACE_PEAKS:
        return lay_out_peak(&entry);
    case PLACE_BANDWIDTHS:
        return lay_out_bandwidth(&entry);
    case PLACE_SWEEPS:
        cost = lay_out_sweep(&entry);
        if (layout->verbose || layout->histograms || result->estimators.count)
            lay_out_cost(&(struct entry){layout, run, result});
        break;
    case PLACE_COSTS:
        cost = lay_out_cost(&entry);
        break;
    default:
        lay_out_details(&entry, place, false);
        return NULL;
    }
    bool is_snippet = place == PLACE_COSTS && text_equal(text_or(result->name, ""), "asm");
    bool is_charted =
        layout->whole && (place == PLACE_COSTS || layout->view->places[PLACE_DETAILS].count < CHARTED_SECTIONS);
    if (known(result->in_ticks.samples) && (is_charted || layout->histograms || (is_snippet && !layout->brief))) {
        lay_out_details(&(struct entry){layout, run, result}, PLACE_DETAILS, true);
        layout->detail->is_folded = place == PLACE_SWEEPS;
    }
    return cost;
}

void layout_clock(struct layout *layout, const struct run_terms *run, const struct value *clock) {
    struct view_section *section = section_for(layout->view, PLACE_MACHINE, "Calibration");
    struct table_row *row =
        table_row_add(section_table(section, "Clock"), run_label(run, value_text(clock, "name", "?")).text, 0);
    bool chosen = value_flag(clock, "chosen");
    row_put(row, (struct heading){"TSC MHz", .rank = 0}, figure(value_number(clock, "tsc_hz") / 1e6, 6).text);
    row_put(row, (struct heading){"bound ppm", .rank = 1}, figure(value_number(clock, "error_ppm"), 2).text);
    row_put(row, (struct heading){"spread ppm", .rank = 2}, figure(value_number(clock, "spread_ppm"), 2).text);
    row_put(row, (struct heading){"chosen is ppm from it", .rank = 3},
            chosen ? "chosen" : figure(value_number(clock, "chosen_offset_ppm"), 2).text);
    if (!value_text_is(clock, "status", "ok"))
        row_say(row, TONE_ASIDE, "%s: %s", value_text(clock, "status", "?"),
                value_text(clock, "reason", "no reason given"));
    FOR_EACH_VALUE (window, value_get(clock, "windows"))
        if (value_get(window, "rejected"))
            row_say(row, TONE_ASIDE, "rejected a window of %s MHz: %s",
                    figure(value_number(window, "tsc_hz") / 1e6, 3).text, value_text(window, "rejected", "?"));
}
