/* An `explain` record: the answer, the marked listing, what lifting the limit gains, and the experiments. */
#include "kernel/measure/view/parts.h"

static void add_listing(struct view_section *section, const struct value *record) {
    FOR_EACH_VALUE (line, value_get(record, "listing")) {
        const char *text =
            view_text(section->view, "%c %s", value_flag(line, "marked") ? '*' : '.', value_text(line, "text", "?"));
        struct table_row *row =
            table_row_add(section_table(section, "* responsible"), text, value_number(line, "address"));
        row_put(row, (struct heading){"", .holds_words = true},
                view_text(section->view, "%.20s%s%.32s", value_text(line, "where", ""),
                          value_get(line, "source") ? "  " : "", value_text(line, "source", "")));
    }
}

void layout_explanation(struct layout *layout, const struct run_terms *run, const struct value *record) {
    struct view *view = layout->view;
    struct view_section *section = section_add(view, PLACE_VERDICTS, "");
    double cycles = value_number(record, "cycles"), lifted = value_number(record, "lifted_cycles");
    double instructions = value_number(record, "call_instructions"), passes = value_number(record, "passes");
    const char *also = value_text(record, "also", NULL);
    section_say(section, TONE_ANSWER, "", "%s: %s%s%s%s%s: %s.",
                run_label(run, label_with(value_text(record, "name", "?"), value_get(record, "params")).text).text,
                known(cycles) ? view_text(view, "%s cycles, ", figure_fitted(cycles).text) : "",
                known(passes) ? view_text(view, "%.2f a pass of its loop, ", cycles / passes) : "",
                value_text_is(record, "limit", "unknown") ? "limit " : "limited by ", value_text(record, "limit", "?"),
                also ? view_text(view, ", with %s close behind", also) : "", value_text(record, "reason", "?"));
    add_listing(section, record);
    if (known(lifted))
        section_say(section, TONE_PLAIN, "", "%s it would take about %s cycles (%s to %s): %.1f times as fast.",
                    value_text(record, "lifting", "Without that limit"), figure_fitted(lifted).text,
                    figure_fitted(value_number(record, "lifted_low")).text,
                    figure_fitted(value_number(record, "lifted_high")).text, cycles / lifted);
    if (known(instructions))
        section_say(section, TONE_PLAIN, "", "A call runs %.0f instructions, %.2f a cycle.", instructions,
                    instructions / cycles);
    if (!value_get(record, "experiments") || !(layout->verbose || layout->whole))
        return;
    struct view_table *table = section_table(section_add(view, PLACE_VERDICTS, ""), "Experiment");
    FOR_EACH_VALUE (it, value_get(record, "experiments"))
        row_put_estimate(
            table_row_add(table, value_text(it, "change", "?"), 0), (struct heading){"cycles a pass"},
            (struct curve_dot){NULL, 0, value_number(it, "cycles"), value_number(it, "low"), value_number(it, "high")});
}
