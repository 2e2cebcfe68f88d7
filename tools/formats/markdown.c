/* Draws a view's tables and notes as GitHub's Markdown. */
#include <ctype.h>

#include "tools/formats/formats.h"

/* GitHub refuses a comment of more than 65,536 characters. */
#define ROWS_END_BYTES (56 * KIB)

/* Returns how many bytes that took. No text may become markup, a link or a mention. */
static size_t write_text(FILE *out, const char *before, const char *text, const char *after) {
    int length = fprintf(out, "%s", before);
    for (const char *start = text; *text;) {
        bool is_in_word = text > start && isalnum((uint8_t)text[-1]) && isalnum((uint8_t)text[1]);
        struct span character = text_take_shown(&text);
        char c = *character.start;
        if (text_holds("<>&|\\`*[]~$#@", c) || (c == '_' && !is_in_word) || (c == ':' && *text == '/'))
            length += fprintf(out, c == '@' ? "&#%d;&#8203;" : "&#%d;", c);
        else
            length += fprintf(out, "%.*s", (int)character.length, character.start);
    }
    return (size_t)length + (size_t)fprintf(out, "%s", after);
}

static void write_table(const struct view_table *table, size_t *written, FILE *out) {
    size_t left = table->rows.count;
    (void)fputs("| |", out);
    FOR_EACH_LINK (column, table->columns) {
        write_text(out, " ", text_or(column->heading.owner, ""), "");
        write_text(out, " ", column->heading.title, " |");
    }
    (void)fputs("\n|---|", out);
    FOR_EACH_LINK (column, table->columns)
        (void)fputs(column->heading.holds_words ? "---|" : "--:|", out);
    for (const struct table_row *row = table->rows.first; row && *written < ROWS_END_BYTES; row = row->next, left--) {
        *written += write_text(out, "\n| <code>", row->key, "</code> |");
        FOR_EACH_LINK (column, table->columns) {
            const struct table_cell *cell = row_cell(row, column);
            *written += write_text(out, " ", cell ? cell->text : "", "");
            if (cell && known(cell->low))
                *written += write_text(out, " (", cell_interval(cell, INTERVAL_WORDS).text, ")");
            *written += write_text(out, "", "", " |");
        }
    }
    (void)fprintf(out, left > 0 ? "\n\nThere are %zu more, which --csv gives.\n\n" : "\n\n", left);
}

void write_markdown(const struct comparison *comparison, FILE *out) {
    struct view *view = view_of_comment(comparison);
    size_t written = 0;
    (void)fputs("### baretick\n\n", out);
    for (enum view_place place = PLACE_HEAD; place < PLACE_COUNT; place++) {
        FOR_EACH_LINK (section, view->places[place]) {
            FOR_EACH_LINK (block, section->blocks) {
                if (block->note) {
                    write_text(out, "", block->note->label, block->note->label[0] ? ": " : "");
                    write_text(out, "", block->note->text, "\n\n");
                    continue;
                }
                (void)fprintf(out, section->is_folded ? "<details><summary>%s: %zu</summary>\n\n" : "**%s: %zu**\n\n",
                              section->title, block->table->rows.count);
                write_table(block->table, &written, out);
                (void)fputs(section->is_folded ? "</details>\n" : "", out);
            }
        }
    }
    view_free(view);
}
