#include "kernel/measure/view/view.h"

enum { TEXT_BYTES = 2000 };

#define KEEP(view, type, ...) ((type *)view_keep(view, &(type){__VA_ARGS__}, sizeof(type)))

/* NOLINTBEGIN(bugprone-macro-parentheses): `member` is a member's name. */
#define APPEND(chain, item)                                                                                            \
    ((item) ? (void)(*((chain).last ? &(chain).last->next : &(chain).first) = (item), (chain).last = (item),           \
                     (chain).count++)                                                                                  \
            : (void)0)

/* Keeps the chain sorted by that member. */
#define INSERT(chain, item, member)                                                                                    \
    do {                                                                                                               \
        if (!(item) || !(chain).last || !((item)->member < (chain).last->member)) {                                    \
            APPEND(chain, item);                                                                                       \
            break;                                                                                                     \
        }                                                                                                              \
        __typeof__(item) *link = &(chain).first;                                                                       \
        while (*link && !((item)->member < (*link)->member))                                                           \
            link = &(*link)->next;                                                                                     \
        (item)->next = *link;                                                                                          \
        *link = (item);                                                                                                \
        (chain).count++;                                                                                               \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

void *view_keep(struct view *view, const void *bytes, size_t size_bytes) {
    if (view->refill && arena_free_bytes(&view->arena) < size_bytes + sizeof(double))
        view->refill(view, size_bytes + sizeof(double));
    return view->arena.refused ? NULL : arena_copy(&view->arena, bytes, size_bytes);
}

static const char *copy_of(struct view *view, const char *text) {
    return text && text[0] ? text_or(view_keep(view, text, strlen(text) + 1), "") : "";
}

const char *view_text(struct view *view, const char *format, ...) {
    char text[TEXT_BYTES];
    FORMAT_INTO(text, sizeof text, format);
    return copy_of(view, text);
}

void view_clear(struct view *view) {
    memset(view->places, 0, sizeof view->places);
    view->arena.used = 0;
    view->arena.refused = false;
}

struct view_section *section_add(struct view *view, enum view_place place, const char *key) {
    key = copy_of(view, key);
    view->nowhere.section = (struct view_section){.view = view, .key = key, .title = key};
    struct view_section *section = view_keep(view, &view->nowhere.section, sizeof *section);
    APPEND(view->places[place], section);
    return section ? section : &view->nowhere.section;
}

struct view_section *section_for(struct view *view, enum view_place place, const char *key) {
    FOR_EACH_LINK (section, view->places[place])
        if (text_equal(section->key, key))
            return section;
    return section_add(view, place, key);
}

static bool add_block(struct view_section *section, struct view_block contents) {
    struct view_block *block = view_keep(section->view, &contents, sizeof contents);
    APPEND(section->blocks, block);
    return block != NULL;
}

struct view_table *section_table(struct view_section *section, const char *corner) {
    struct view *view = section->view;
    FOR_EACH_LINK (block, section->blocks)
        if (block->table && text_equal(block->table->corner, corner))
            return block->table;
    view->nowhere.table = (struct view_table){view, copy_of(view, corner)};
    struct view_table *table = view_keep(view, &view->nowhere.table, sizeof *table);
    return add_block(section, (struct view_block){.table = table}) ? table : &view->nowhere.table;
}

struct view_curve *section_curve(struct view_section *section, const char *title, const char *x_title) {
    struct view *view = section->view;
    FOR_EACH_LINK (block, section->blocks)
        if (block->curve && text_equal(block->curve->title, title))
            return block->curve;
    view->nowhere.curve = (struct view_curve){view, copy_of(view, title), copy_of(view, x_title)};
    struct view_curve *curve = view_keep(view, &view->nowhere.curve, sizeof *curve);
    return add_block(section, (struct view_block){.curve = curve}) ? curve : &view->nowhere.curve;
}

void section_grid(struct view_section *section, struct view_grid grid) {
    add_block(section, (struct view_block){.grid = view_keep(section->view, &grid, sizeof grid)});
}

static struct view_note *make_note(struct view *view, enum tone tone, const char *label, const char *text) {
    return KEEP(view, struct view_note, NULL, tone, copy_of(view, label), copy_of(view, text));
}

void section_say(struct view_section *section, enum tone tone, const char *label, const char *format, ...) {
    char text[TEXT_BYTES];
    FORMAT_INTO(text, sizeof text, format);
    add_block(section, (struct view_block){.note = make_note(section->view, tone, label, text)});
}

static bool differ_only_in_numbers(const char *a, const char *b) {
    for (;; a++, b++) {
        while (text_holds("0123456789.-", *a))
            a++;
        while (text_holds("0123456789.-", *b))
            b++;
        if (!*a || *a != *b)
            return *a == *b;
    }
}

static struct view_remark *remark_for(struct view_section *section, const char *label, const char *text, bool exactly) {
    struct view *view = section->view;
    FOR_EACH_LINK (remark, section->remarks)
        if (text_equal(remark->label, label) && (exactly ? text_equal : differ_only_in_numbers)(remark->text, text))
            return remark;
    struct view_remark *remark = KEEP(view, struct view_remark, NULL, copy_of(view, label), copy_of(view, text));
    APPEND(section->remarks, remark);
    return remark;
}

void section_remark(struct view_section *section, const char *label, const char *name, const char *text, bool exactly) {
    struct view_remark *remark = remark_for(section, label, text, exactly);
    if (!remark || (remark->count++ > 0 && !(exactly && section->view->names_all)))
        return;
    struct view_note *note = make_note(section->view, TONE_PLAIN, "", name);
    APPEND(remark->names, note);
}

void section_footnote(struct view_section *section, struct table_cell *cell, const char *text) {
    enum { ALPHABET = 26 };
    struct view_remark *remark = remark_for(section, "", text, true);
    if (!remark)
        return;
    if (!remark->letters[0]) {
        size_t number = 0; /* a to z, then aa, ba... */
        FOR_EACH_LINK (other, section->remarks)
            number += other == remark || other->letters[0];
        for (size_t i = 0; number > 0 && i + 1 < sizeof remark->letters; i++, number = (number - 1) / ALPHABET)
            remark->letters[i] = (char)('a' + (number - 1) % ALPHABET);
    }
    bool after_letter = cell->marks[0] && cell->marks[strlen(cell->marks) - 1] >= 'a';
    cell->marks = view_text(section->view, "%s%s%s", cell->marks, after_letter ? "," : "", remark->letters);
}

static void say_remark(struct view_section *section, const struct view_remark *remark) {
    char names[TEXT_BYTES / 2] = "";
    FOR_EACH_LINK (name, remark->names) {
        text_append(names, sizeof names, "%s%s", names[0] ? ", " : "", name->text);
        if (name->next && strlen(names) + strlen(name->next->text) + 3 < sizeof names)
            continue;
        if (remark->count > remark->names.count)
            text_append(names, sizeof names, " and %zu more", remark->count - remark->names.count);
        section_say(section, tone_of(remark->label), "", "%s in %s: %s", remark->label, names, remark->text);
        names[0] = '\0';
    }
    if (remark->letters[0])
        section_say(section, TONE_ASIDE, "", "%s) %s", remark->letters, remark->text);
}

/* It keeps its title where it could be taken for another. */
static void reduce_to_gist(struct view_section *section, bool is_alone) {
    memset(&section->blocks, 0, sizeof section->blocks);
    section_say(section, TONE_ANSWER, "", "%s%s%s", is_alone ? "" : section->title, is_alone ? "" : ": ",
                section->gist);
    section->title = "";
}

void view_close(struct view *view) {
    for (enum view_place place = 0; place < PLACE_COUNT; place++) {
        FOR_EACH_LINK (section, view->places[place]) {
            if (section->gist)
                reduce_to_gist(section, view->places[place].count == 1);
            FOR_EACH_LINK (remark, section->remarks)
                say_remark(section, remark);
        }
    }
}

struct table_row *table_row_add(struct view_table *table, const char *key, double order) {
    struct view *view = table->view;
    view->nowhere.row = (struct table_row){.table = table, .key = copy_of(view, key), .order = order};
    struct table_row *row = view_keep(view, &view->nowhere.row, sizeof *row);
    INSERT(table->rows, row, order);
    return row ? row : &view->nowhere.row;
}

struct table_row *table_row_for(struct view_table *table, const char *key, double order) {
    FOR_EACH_LINK (row, table->rows)
        if (row->order == order && text_equal(row->key, key))
            return row;
    return table_row_add(table, key, order);
}

const struct table_column *table_column_find(const struct view_table *table, struct heading heading) {
    FOR_EACH_LINK (column, table->columns)
        if (column->heading.rank == heading.rank && text_equal(column->heading.title, heading.title) &&
            text_equal(column->heading.owner, text_or(heading.owner, "")))
            return column;
    return NULL;
}

const struct table_column *table_column_for(struct view_table *table, struct heading heading) {
    const struct table_column *found = table_column_find(table, heading);
    if (found)
        return found;
    heading.title = copy_of(table->view, heading.title);
    heading.owner = copy_of(table->view, heading.owner);
    struct table_column *column = KEEP(table->view, struct table_column, NULL, heading);
    INSERT(table->columns, column, heading.rank);
    return column;
}

bool table_has_owners(const struct view_table *table) {
    FOR_EACH_LINK (column, table->columns)
        if (!text_equal(column->heading.owner, table->columns.first->heading.owner))
            return true;
    return false;
}

void row_say(struct table_row *row, enum tone tone, const char *format, ...) {
    char text[TEXT_BYTES];
    FORMAT_INTO(text, sizeof text, format);
    struct view_note *note = make_note(row->table->view, tone, "", text);
    APPEND(row->notes, note);
}

struct table_cell *row_cell(const struct table_row *row, const struct table_column *column) {
    FOR_EACH_LINK (cell, row->cells)
        if (cell->column == column)
            return cell;
    return NULL;
}

static struct table_cell *put(struct table_row *row, struct heading heading, const char *text, bool is_wanted) {
    struct view *view = row->table->view;
    struct table_cell *cell = NULL, *nowhere = &view->nowhere.cell;
    *nowhere = (struct table_cell){NULL, NULL, "", "", UNKNOWN, UNKNOWN, UNKNOWN};
    const struct table_column *column = is_wanted ? table_column_for(row->table, heading) : NULL;
    if (column && !(cell = row_cell(row, column))) {
        cell = view_keep(view, nowhere, sizeof *cell);
        APPEND(row->cells, cell);
    }
    if (!cell)
        return nowhere;
    *cell = (struct table_cell){cell->next, column, copy_of(view, text), "", UNKNOWN, UNKNOWN, UNKNOWN};
    return cell;
}

struct table_cell *row_put(struct table_row *row, struct heading heading, const char *text) {
    return put(row, heading, text, text && text[0] && !text_equal(text, "-"));
}

struct table_cell *row_put_estimate(struct table_row *row, struct heading heading, struct curve_dot estimate) {
    struct table_cell *cell = put(row, heading, figure_fitted(estimate.y).text, known(estimate.y) || estimate.noisy);
    cell->marks = estimate.noisy ? "?" : "";
    cell->value = estimate.y;
    cell->low = estimate.low;
    cell->high = estimate.high;
    return cell;
}

struct figure cell_interval(const struct table_cell *cell, enum interval_style style) {
    struct figure out = {""};
    if (!known(cell->low + cell->high) || style == INTERVAL_NONE)
        return out;
    struct span fraction = span_of(cell->text);
    span_cut(&fraction, ".", NULL);
    int decimals = (int)span_cut(&fraction, " ex", NULL).length; /* As many as the figure has. */
    double percent = 100 * larger(cell->high - cell->value, cell->value - cell->low) / absolute(cell->value);
    if (style == INTERVAL_SHARE && percent < 100)
        text_format(out.text, sizeof out.text, "+-%.*f%%", percent < 0.1 ? 2 : percent < 10, percent);
    else
        text_format(out.text, sizeof out.text, style == INTERVAL_WORDS || cell->low < 0 ? "%s to %s" : "%s-%s",
                    figure(cell->low, decimals).text, figure(cell->high, decimals).text);
    return out;
}

static struct curve_line *line_for(struct view_curve *curve, const char *name) {
    FOR_EACH_LINK (line, curve->lines)
        if (text_equal(line->name, name))
            return line;
    struct curve_line *line = KEEP(curve->view, struct curve_line, NULL, copy_of(curve->view, name));
    APPEND(curve->lines, line);
    return line;
}

void curve_add(struct view_curve *curve, const char *name, struct curve_dot dot) {
    struct curve_line *line = known(dot.x + dot.y) ? line_for(curve, name) : NULL;
    if (!line)
        return;
    for (const struct curve_dot *other = line->dots.first; other && dot.x <= line->dots.last->x; other = other->next)
        if (other->x == dot.x)
            return;
    struct curve_dot *kept = view_keep(curve->view, &dot, sizeof dot);
    INSERT(line->dots, kept, x);
}

void curve_add_samples(struct view_curve *curve, const char *name, struct points samples, double offset,
                       double factor) {
    struct point *points = view_keep(curve->view, samples.items, samples.count * sizeof *points);
    struct curve_line *line = points ? line_for(curve, name) : NULL;
    curve->is_histogram = true;
    if (!line)
        return;
    for (size_t i = 0; i < samples.count; i++)
        points[i].x = offset + factor * points[i].x;
    line->samples = (struct points){points, samples.count};
}

void curve_mark(struct view_curve *curve, double x, const char *label) {
    struct curve_mark *mark =
        known(x) ? KEEP(curve->view, struct curve_mark, NULL, x, copy_of(curve->view, label)) : NULL;
    APPEND(curve->marks, mark);
}
