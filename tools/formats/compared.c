/* The views of a comparison: what differs between its runs, and all that they hold. */
#include "kernel/measure/report/machine_facts.h"
#include "kernel/measure/report/render_text.h"
#include "kernel/measure/view/layout.h"
#include "tools/formats/formats.h"

enum {
    FEW_FORMS = 40, /* More than this are a table of instructions, of which only the largest differences are read. */
    RANKED_FORMS = 20,
};

#define LETTER(side) ((char[]){side_letter(side), '\0'})

static bool has_figures(const struct result *result) {
    /* A bandwidth's samples are whole passes, which its metrics tell better. */
    return (known(result->in_ticks.samples) || known(result->ticks)) && result->kind != RESULT_BANDWIDTH;
}

static void add_figures(struct view_section *section, const struct comparison *comparison, const struct row *row) {
    bool scaled = row_is_scaled(comparison, row);
    if (scaled)
        section_say(section, TONE_ASIDE, "",
                    "The samples differ in length, so these are scaled: ticks per copy, overhead removed.");
    for (size_t side = 0; side < comparison->side_count; side++) {
        const struct result *result = row_result(row, side);
        if (!has_figures(result))
            continue;
        struct view_table *table = section_table(section, scaled ? "" : "ticks");
        struct table_row *figures = table_row_add(table, LETTER(side), 0), *ratios = NULL;
        if (side > 0 && row->results[0])
            ratios = table_row_add(table, view_text(section->view, "%c/A", side_letter(side)), 0);
        for (enum column column = 0; column < COLUMN_COUNT; column++) {
            struct heading heading = {column_titles[column], .rank = (int)column};
            if (!column_applies(column, result->kind == RESULT_GAPS))
                continue;
            row_put(figures, heading, column_figure(result, column, scaled).text);
            if (ratios)
                row_put(ratios, heading, column_ratio(row->results[0], result, column, scaled).text);
        }
    }
}

static void add_words(struct view_section *section, const struct comparison *comparison, const struct row *row) {
    for (size_t side = 0; side < comparison->side_count; side++) {
        const struct result *result = row_result(row, side);
        char line[1200] = "";
        if (!has_figures(result)) {
            describe_metrics(result, false, line, sizeof line);
            describe_findings(result, line, sizeof line);
            const char *detail = line[0] ? line : text_or(result->reason, "");
            section_say(section, TONE_PLAIN, "", "%c: %s%s%s", side_letter(side),
                        row->results[side] ? status_name(result->status) : "no such result", detail[0] ? ": " : "",
                        detail);
        }
        text_format(line, sizeof line, "%s", text_or(result->warning, ""));
        describe_counts(result, line, sizeof line);
        if (line[0])
            section_say(section, TONE_PLAIN, "", "%c: %s", side_letter(side), line);
    }
    struct verdict verdict;
    for (size_t side = 1; side < comparison->side_count; side++)
        if (row_judge(comparison, row, side, &verdict))
            section_say(section, TONE_ANSWER, "", "%c: %s.", side_letter(side), verdict.words);
}

static bool is_plain_form(const struct comparison *comparison, const struct row *row) {
    bool failed = false;
    for (size_t side = 0; side < comparison->side_count; side++)
        failed |= row_result(row, side)->status == STATUS_FAILED;
    return row_kind(comparison, row) == RESULT_FORM && !failed;
}

static void add_most_different(struct view *view, enum view_place place, const struct comparison *comparison,
                               size_t side) {
    const struct row *rows[RANKED_FORMS];
    size_t count = comparison_most_different(comparison, side, rows, RANKED_FORMS);
    if (count == 0)
        return;
    struct view_section *section = section_add(view, place, "The forms that differ most, in cycles");
    for (size_t i = 0; i < count; i++) {
        const struct result *a = rows[i]->results[0], *b = rows[i]->results[side];
        struct table_row *row = table_row_add(section_table(section, ""), rows[i]->name, 0);
        row_put(row, (struct heading){"A"}, figure_fitted(a->cycles).text)->marks =
            a->status == STATUS_NOISY ? "?" : "";
        row_put(row, (struct heading){LETTER(side)}, figure_fitted(b->cycles).text)->marks =
            b->status == STATUS_NOISY ? "?" : "";
        row_put(row, (struct heading){(char[]){side_letter(side), '/', 'A', '\0'}},
                figure_fitted(b->cycles / a->cycles).text);
    }
}

static void add_forms_left_out(struct view_section *section, const struct comparison *comparison, size_t forms) {
    section_say(section, TONE_ANSWER, "",
                "The %zu results of instruction forms are given in full by --verbose, --csv and --html.", forms);
    for (size_t side = 0; side < comparison->side_count; side++) {
        size_t alone = 0;
        FOR_EACH_ROW (row, comparison) {
            size_t measured = 0;
            for (size_t other = 0; other < comparison->side_count; other++)
                measured += was_measured(row_result(row, other));
            alone += measured == 1 && was_measured(row_result(row, side)) && is_plain_form(comparison, row);
        }
        if (alone > 0)
            section_say(section, TONE_ANSWER, "", "Only %c measured %zu of them.", side_letter(side), alone);
    }
}

static void add_unmatched(struct view *view, enum view_place place, const struct comparison *comparison,
                          bool with_forms) {
    struct view_section *section = NULL;
    FOR_EACH_ROW (row, comparison) {
        if (row_is_matched(comparison, row) || (!with_forms && is_plain_form(comparison, row)))
            continue;
        section = section ? section : section_add(view, place, "Unmatched results");
        for (size_t side = 0; side < comparison->side_count; side++)
            if (row->results[side])
                section_say(section, TONE_PLAIN, "", "only in %c: %s", side_letter(side), row_title(row).text);
    }
}

static void add_sides(struct view_section *head, const struct comparison *comparison) {
    for (size_t side = 0; side < comparison->side_count; side++)
        section_say(head, TONE_PLAIN, comparison->side_count > 1 ? LETTER(side) : "", "%s",
                    side_title(&comparison->sides[side]).text);
    for (size_t i = 0; i < comparison->warnings.count; i++)
        section_say(head, TONE_WARNING, "", "Warning: %s", comparison->warnings.items[i]);
}

void write_comparison_text(const struct comparison *comparison, bool verbose, const struct sink *sink) {
    struct view *view = view_new();
    size_t forms = 0;
    FOR_EACH_ROW (row, comparison)
        forms += is_plain_form(comparison, row);
    bool with_forms = verbose || forms <= FEW_FORMS;
    add_sides(section_add(view, PLACE_HEAD, ""), comparison);
    FOR_EACH_ROW (row, comparison) {
        if (!row_is_matched(comparison, row) || (!with_forms && is_plain_form(comparison, row)))
            continue;
        struct view_section *section = section_add(view, PLACE_DETAILS, row_title(row).text);
        add_figures(section, comparison, row);
        add_words(section, comparison, row);
    }
    add_unmatched(view, PLACE_DETAILS, comparison, with_forms);
    for (size_t side = 1; side < comparison->side_count && forms > 1; side++)
        add_most_different(view, PLACE_DETAILS, comparison, side);
    if (!with_forms)
        add_forms_left_out(section_add(view, PLACE_DETAILS, ""), comparison, forms);
    struct view_section *end = section_add(view, PLACE_DETAILS, "");
    for (size_t side = 1; side < comparison->side_count; side++)
        section_say(end, TONE_ANSWER, "", "%s", comparison_headline(comparison, side).text);
    render_view(sink, view, &(bool){false});
    view_free(view);
}

static void add_row(struct layout *layout, const struct comparison *comparison, const struct run_terms *runs,
                    const struct row *row) {
    bool continues = false;
    for (size_t side = 0; side < comparison->side_count; side++) {
        if (!row->results[side])
            continue;
        struct run_terms run = runs[side];
        struct verdict verdict;
        run.continues = continues;
        run.scaled = row_is_scaled(comparison, row);
        struct table_cell *cost = layout_result(layout, &run, row->results[side]);
        if (cost && row_judge(comparison, row, side, &verdict) &&
            (verdict.floor == CHANGE_UP || verdict.floor == CHANGE_DOWN))
            cost->marks =
                view_text(layout->view, "%s %s", cost->marks, verdict.floor == CHANGE_UP ? "slower" : "faster");
        continues = true;
    }
    if (layout->detail && comparison->side_count > 1) {
        add_figures(layout->detail, comparison, row);
        add_words(layout->detail, comparison, row);
    }
}

/* Its verdicts, its clocks and its machine. */
static void add_run(struct layout *layout, const struct side *side, const struct run_terms *run) {
    struct view *view = layout->view;
    double low_hz = UNKNOWN, high_hz = UNKNOWN;
    for (size_t i = 0; i < side->run->count; i++) {
        const struct record *record = side->run->records[i];
        struct judgement judgement;
        if (record->result) {
            text_format(layout->timer, sizeof layout->timer, "%s", text_or(record->result->timer, ""));
            low_hz = smaller(low_hz, result_metric(record->result, "core_hz_low"));
            high_hz = larger(high_hz, result_metric(record->result, "core_hz_high"));
        } else if (judgement_decode(record->value, &judgement)) {
            layout_judgement(layout, run, &judgement);
        } else if (record_is(record->value, "explain")) {
            layout_explanation(layout, run, record->value);
        } else if (record_is(record->value, "clock")) {
            layout_clock(layout, run, record->value);
        }
    }
    if (view->places[PLACE_SUMMARY].count > 0) {
        struct view_table *table = section_table(section_for(view, PLACE_SUMMARY, "Clock"), "");
        double tsc_hz = side->scale.tsc_hz;
        row_put(table_row_for(table, "core", 0), (struct heading){"", run->name}, clock_words(low_hz, high_hz).text);
        row_put(table_row_for(table, "TSC", 0), (struct heading){"", run->name}, clock_words(tsc_hz, tsc_hz).text);
    }
    lay_out_machine(view, view_text(view, "Machine%s%s", run->name[0] ? " " : "", run->name), side->run->head, false);
}

struct view *view_of_all(const struct comparison *comparison) {
    struct view *view = view_new();
    struct layout layout = {view, .brief = true, .whole = true};
    struct run_terms runs[SIDE_LIMIT];
    size_t sides = comparison->side_count;
    struct view_section *head = section_add(view, PLACE_HEAD, "");
    view->names_all = true;
    for (size_t side = 0; side < sides; side++) {
        runs[side] = run_terms_of(comparison->sides[side].run->head);
        runs[side].name[0] = (char)(sides > 1 ? side_letter(side) : '\0');
        if (side != 1 && (side > 0 || (sides == 1 && !runs[0].is_race)))
            section_say(head, TONE_ANSWER, "", "%s", comparison_headline(comparison, side).text);
        if (side > 0)
            add_most_different(view, PLACE_FORMS, comparison, side);
    }
    add_sides(head, comparison);
    FOR_EACH_ROW (row, comparison)
        add_row(&layout, comparison, runs, row);
    if (sides > 1)
        add_unmatched(view, PLACE_DETAILS, comparison, false);
    for (size_t side = 0; side < sides; side++)
        add_run(&layout, &comparison->sides[side], &runs[side]);
    view_close(view);
    const char *cpu = value_text(value_get(comparison->sides[0].run->head, "cpu"), "brand", "An unknown CPU");
    head->title =
        view_text(view, "%s", sides > 1 ? comparison_headline(comparison, 1).text : text_or(layout.title, cpu));
    return view;
}
