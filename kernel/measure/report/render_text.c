#include "kernel/measure/report/render_text.h"

enum { INDENT = 2, GAP = 2, LINE_BYTES = 1000 };
/* Keys keep at least this much room. One that has too little takes a line of its own. */
enum { KEY_COLUMNS = 26 };

/* A column's cells line up in three parts. */
struct measured_column {
    const struct table_column *column;
    int text, marks, interval;
};

/* As many columns as fit side by side. A wider table is drawn in several parts, each with the keys. */
struct part {
    const struct view_table *table;
    enum interval_style style;
    bool has_owners;
    int keys, width;
    size_t count;
    struct measured_column columns[TEXT_COLUMNS / GAP];
};

static int widest(int width, const char *text) {
    return (int)larger_size((size_t)width, smaller_size(strlen(text), TEXT_COLUMNS));
}

static int width_of(struct measured_column it) {
    return GAP + it.text + it.marks + (it.interval ? 1 + it.interval : 0);
}

static struct measured_column measure(const struct part *part, const struct table_column *column) {
    struct measured_column it = {column};
    FOR_EACH_LINK (row, part->table->rows) {
        const struct table_cell *cell = row_cell(row, column);
        if (cell)
            it = (struct measured_column){column, widest(it.text, cell->text), widest(it.marks, cell->marks),
                                          widest(it.interval, cell_interval(cell, part->style).text)};
    }
    it.text = it.interval ? widest(it.text, "cycles") : it.text; /* So that the usual title leaves "interval" room. */
    int cells = width_of(it) - GAP;
    it.text += widest(widest(cells, column->heading.title), part->has_owners ? column->heading.owner : "") - cells;
    return it;
}

/* Returns the first column that did not fit, or NULL. Those of one rank stay together if they can. */
static const struct table_column *fill_part(struct part *part, const struct table_column *column) {
    int room = TEXT_COLUMNS - (int)smaller(part->keys, KEY_COLUMNS);
    for (part->count = 0, part->width = 0; column; column = column->next) {
        struct measured_column it = measure(part, column);
        if (part->count > 0 && (part->width + width_of(it) > room || part->count == COUNT_OF(part->columns)))
            break;
        part->columns[part->count++] = it;
        part->width += width_of(it);
    }
    while (column && column->heading.rank == part->columns[part->count - 1].column->heading.rank &&
           column->heading.rank != part->columns[0].column->heading.rank) {
        column = part->columns[--part->count].column;
        part->width -= width_of(part->columns[part->count]);
    }
    return column;
}

/* Over the figures, or reaching on over the intervals. */
static void append_title(char *line, struct measured_column it, const char *title) {
    int before = it.column->heading.holds_words ? 0 : it.text - (int)smaller_size(strlen(title), (size_t)it.text);
    text_append(line, LINE_BYTES, "%*s%-*s", GAP + before, "", width_of(it) - GAP - before, title);
}

/* A long key takes the blanks before the first figure. */
static void print_line(const struct sink *sink, const struct part *part, int indent, const char *key,
                       const char *cells) {
    int keys = (int)smaller(part->keys, larger(TEXT_COLUMNS - part->width, 0));
    struct span figures = span_trim(span_of(cells));
    int start = keys + (int)(figures.start - cells);
    if (key[0] && (indent + (int)strlen(key) >= start || !figures.length)) {
        sink_paragraph(sink, "", indent, "%s", key);
        key = "";
    }
    if (figures.length)
        sink_line(sink, "%*s%-*s%s", indent, "", (int)larger(start - indent, 0), key, figures.start);
}

static void print_titles(const struct sink *sink, const struct part *part, int indent) {
    char owners[LINE_BYTES] = "", titles[LINE_BYTES] = "";
    for (const struct measured_column *it = part->columns; it < part->columns + part->count; it++) {
        const struct heading *heading = &it->column->heading;
        bool repeats = it > part->columns && text_equal(heading->owner, it[-1].column->heading.owner);
        append_title(owners, *it, repeats ? "" : heading->owner);
        append_title(titles, *it, heading->title);
        if (it->interval >= (int)strlen("interval") && (int)strlen(heading->title) <= it->text)
            text_format(titles + strlen(titles) - it->interval, (size_t)it->interval + 1, "%-*s", it->interval,
                        "interval");
    }
    if (part->has_owners)
        print_line(sink, part, 0, "", owners);
    print_line(sink, part, indent, part->table->corner, titles);
}

static void print_rows(const struct sink *sink, const struct part *part, bool with_notes) {
    const char *group = "";
    FOR_EACH_LINK (row, part->table->rows) {
        char cells[LINE_BYTES] = "";
        for (const struct measured_column *it = part->columns; it < part->columns + part->count; it++) {
            static const struct table_cell blank = {.text = "", .marks = "", .low = UNKNOWN};
            const struct table_cell *cell = row_cell(row, it->column);
            cell = cell ? cell : &blank;
            text_append(cells, sizeof cells, "%*s%*s%-*s%s%-*s", GAP, "",
                        it->column->heading.holds_words ? -it->text : it->text, cell->text, it->marks, cell->marks,
                        it->interval ? " " : "", it->interval, cell_interval(cell, part->style).text);
        }
        if (row->group && !text_equal(row->group, group))
            sink_paragraph(sink, "", 0, "%s", group = row->group);
        print_line(sink, part, INDENT, row->key, cells);
        for (const struct view_note *note = row->notes.first; note && with_notes; note = note->next)
            sink_paragraph(sink, "", 2 * INDENT, "%s", note->text);
    }
}

static void render_table(const struct sink *sink, const struct view_table *table, int indent) {
    struct part part = {table, INTERVAL_WORDS, table_has_owners(table), indent + widest(0, table->corner)};
    FOR_EACH_LINK (row, table->rows)
        part.keys = INDENT + widest(part.keys - INDENT, row->key);
    while (fill_part(&part, table->columns.first) && part.style < (table->is_terse ? INTERVAL_NONE : INTERVAL_SHARE))
        part.style++;
    const struct table_column *next = table->columns.first;
    do {
        next = fill_part(&part, next);
        print_titles(sink, &part, indent);
        print_rows(sink, &part, !next);
        sink_print(sink, "%s", next ? "\n" : "");
    } while (next);
}

void render_section(const struct sink *sink, const struct view_section *section) {
    int margin = 0, indent = section->title[0] ? INDENT : 0;
    bool after_table = false;
    FOR_EACH_LINK (block, section->blocks)
        margin =
            block->note && block->note->label[0] ? GAP + widest(margin ? margin - GAP : 0, block->note->label) : margin;
    if (section->title[0])
        sink_paragraph(sink, "", 0, "%s", section->title);
    FOR_EACH_LINK (block, section->blocks) {
        const struct view_note *note = block->note;
        if (note && note->label[0])
            sink_paragraph(sink, note->label, margin, "%s", note->text);
        else if (note)
            sink_paragraph(sink, "", note->tone == TONE_ANSWER ? indent : INDENT, "%s", note->text);
        if (block->table && after_table)
            sink_print(sink, "\n");
        if (block->table)
            render_table(sink, block->table, indent);
        if (block->curve)
            render_curve(sink, block->curve);
        if (block->grid)
            render_grid(sink, block->grid);
        after_table = !note || note->tone == TONE_ANSWER;
    }
}

void render_view(const struct sink *sink, const struct view *view, bool *begun) {
    for (enum view_place place = 0; place < PLACE_COUNT; place++) {
        FOR_EACH_LINK (section, view->places[place]) {
            if (!section->blocks.count && !section->title[0])
                continue;
            sink_print(sink, "%s", *begun ? "\n" : "");
            render_section(sink, section);
            *begun = true;
        }
    }
}
