/* Draws a view as one page, with no script and nothing to fetch. */
#include "tools/formats/charts.h"
#include "tools/formats/formats.h"
#include "tools/formats/markup.h"

/* A longer table starts folded; if it has groups, their titles are then a table of contents. */
enum { OPEN_ROWS = 250 };
/* With more, an interval stands under its figure. */
enum { FEW_COLUMNS = 4 };

extern const char page_style[]; /* page.css, through page_style.S */

static const char *const tones[] = {
    [TONE_PLAIN] = "plain", [TONE_ANSWER] = "answer", [TONE_WARNING] = "warning", [TONE_ASIDE] = "note"};

static void write_note(const struct view_note *note, FILE *out) {
    if (note->label[0])
        markup(out, "<dl class='%s'><dt>%s</dt><dd>%s</dd></dl>\n", tones[note->tone], note->label, note->text);
    else
        markup(out, "<p class='%s'>%s</p>\n", tones[note->tone], note->text);
}

static void write_row(const struct table_row *row, bool has_owners, FILE *out) {
    markup(out, row->id ? "<tr><th title='%s'>" : "<tr><th>%s", text_or(row->id, ""));
    markup(out, "%s</th>", row->key);
    FOR_EACH_LINK (column, row->table->columns) {
        const struct table_cell *cell = row_cell(row, column);
        const struct heading *heading = &column->heading;
        if (!cell) {
            markup(out, "<td></td>");
            continue;
        }
        markup(out, "<td class='%s%s' data-title='%s %s'><span>%s<sup>%s</sup></span>",
               heading->holds_words ? "words" : "figure", cell->marks[0] == '?' ? " warning" : "",
               has_owners ? heading->owner : "", heading->title, cell->text, cell->marks);
        markup(out, known(cell->low) ? "<small>%s</small></td>" : "%s</td>", cell_interval(cell, INTERVAL_WORDS).text);
    }
    markup(out, "<td class='notes'>");
    FOR_EACH_LINK (note, row->notes)
        write_note(note, out);
    markup(out, "</td></tr>\n");
}

/* The rows from `first` up to `end`. */
static void write_rows(const struct view_table *table, const struct table_row *first, const struct table_row *end,
                       FILE *out) {
    bool has_owners = table_has_owners(table), has_titles = has_owners || table->corner[0];
    FOR_EACH_LINK (column, table->columns)
        has_titles |= column->heading.title[0] != '\0';
    markup(out, "<div class='scroll'><table class='%s'>",
           table->columns.count > FEW_COLUMNS ? "many"
           : table->columns.count > 2         ? "few"
                                              : "few two");
    if (has_titles) {
        markup(out, "<thead><tr><th>%s</th>", table->corner);
        FOR_EACH_LINK (column, table->columns)
            markup(out, "<th class='%s'><b>%s</b>%s</th>", column->heading.holds_words ? "words" : "figure",
                   has_owners ? column->heading.owner : "", column->heading.title);
        markup(out, "<th></th></tr></thead>\n");
    }
    for (const struct table_row *row = first; row != end; row = row->next)
        write_row(row, has_owners, out);
    markup(out, "</table></div>\n");
}

static void write_table(const struct view_table *table, FILE *out) {
    bool is_long = table->rows.count > OPEN_ROWS;
    for (const struct table_row *first = table->rows.first, *end; first; first = end) {
        const char *group = text_or(first->group, "");
        size_t count = 0;
        for (end = first; end && text_equal(text_or(end->group, ""), group); end = end->next)
            count++;
        if (group[0] || is_long)
            markup(out, "<details%s><summary>%s <small>%zu %s</small></summary>", is_long ? "" : " open", group, count,
                   count == 1 ? "row" : "rows");
        write_rows(table, first, end, out);
        if (group[0] || is_long)
            markup(out, "</details>\n");
    }
}

static void write_blocks(const struct view_section *section, FILE *out) {
    markup(out, "<div class='blocks'>");
    FOR_EACH_LINK (block, section->blocks) {
        if (block->note)
            write_note(block->note, out);
        if (block->table)
            write_table(block->table, out);
        if (block->curve)
            write_curve(block->curve, out);
        if (block->grid)
            write_grid(block->grid, out);
    }
    markup(out, "</div>");
}

static void write_section(const struct view_section *section, FILE *out) {
    if (section->is_folded)
        markup(out, "<details><summary>%s</summary>", section->title);
    else
        markup(out, section->title[0] ? "<section><h2>%s</h2>" : "<section>%s", section->title);
    write_blocks(section, out);
    markup(out, section->is_folded ? "</details>\n" : "</section>\n");
}

void write_page(const struct comparison *comparison, FILE *out) {
    struct view *view = view_of_all(comparison);
    const struct view_section *head = view->places[PLACE_HEAD].first;
    markup(out,
           "<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>"
           "<meta name='viewport' content='width=device-width, initial-scale=1'>"
           "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">"
           "<title>baretick: %s</title>\n<style>\n",
           head->title);
    (void)fputs(page_style, out);
    markup(out, "</style></head><body>\n<header id='verdict'><h1>%s</h1>", head->title);
    write_blocks(head, out);
    markup(out, "</header><main>\n");
    for (enum view_place place = PLACE_HEAD + 1; place < PLACE_COUNT; place++) {
        markup(out, "<div class='%s'>", place == PLACE_SUMMARY ? "cards" : place == PLACE_CURVES ? "pairs" : "stack");
        FOR_EACH_LINK (section, view->places[place])
            if (section->blocks.count > 0)
                write_section(section, out);
        markup(out, "</div>\n");
    }
    markup(out, "</main></body></html>\n");
    view_free(view);
}
