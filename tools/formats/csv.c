/* Draws a table as RFC 4180 has it. An unknown value is an empty cell. */
#include "tools/formats/formats.h"

/* A spreadsheet runs a cell that starts like a formula, even in quotes; an apostrophe before it makes it text. */
static void write_words(const char *text, FILE *out) {
    char first = text[strspn(text, " \t\r\n")];
    (void)fputs(text_holds("=+-@", first) || text_holds("\t\r", text[0]) ? "\"'" : "\"", out);
    while (*text) {
        struct span character = text_holds("\t\r\n", *text) ? (struct span){text++, 1} : text_take_shown(&text);
        if (*character.start == '"')
            (void)fputc('"', out);
        (void)fwrite(character.start, 1, character.length, out);
    }
    (void)fputc('"', out);
}

void write_csv(const struct comparison *comparison, FILE *out) {
    struct view *view = view_of_sheet(comparison);
    const struct view_table *table = view->places[PLACE_HEAD].first->blocks.first->table;
    FOR_EACH_LINK (column, table->columns)
        (void)fprintf(out, "%s%s", column->heading.title, column->next ? "," : "\r\n");
    FOR_EACH_LINK (row, table->rows) {
        FOR_EACH_LINK (column, table->columns) {
            const struct table_cell *cell = row_cell(row, column);
            if (cell && column->heading.holds_words)
                write_words(cell->text, out);
            else if (cell)
                (void)fputs(cell->text, out);
            (void)fputs(column->next ? "," : "\r\n", out);
        }
    }
    view_free(view);
}
