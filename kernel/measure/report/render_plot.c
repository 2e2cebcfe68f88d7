/* Curves, histograms and grids in a few rows of text. */
#include "kernel/measure/report/render_text.h"

#include "kernel/measure/view/axes.h"

enum { ROWS = 12, GROUP_LIMIT = 256, BAR_COLUMNS = 36, CURVE_ROWS = 10, CURVE_COLUMNS = 60 };
enum { FEWEST_DOTS = 3, NUMBERED_CELLS = 12, GRID_COLUMNS = 70 };

struct group {
    double low, high, count;
    double weight, centre; /* On a logarithmic axis, where a tail is no wider than a peak. */
};

static struct group merged(struct group a, struct group b) {
    double weight = a.weight + b.weight;
    return (struct group){a.low, b.high, a.count + b.count, weight,
                          (a.weight * a.centre + b.weight * b.centre) / weight};
}

/* Ward's criterion: how much a merge would blur the picture. */
static double blur(const struct group *pair) {
    double distance = pair[1].centre - pair[0].centre;
    return pair[0].weight * pair[1].weight / (pair[0].weight + pair[1].weight) * distance * distance;
}

static size_t merge_closest(struct group *groups, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i + 1 < count; i++)
        if (blur(&groups[i]) < blur(&groups[best]))
            best = i;
    groups[best] = merged(groups[best], groups[best + 1]);
    memmove(&groups[best + 1], &groups[best + 2], (count - best - 2) * sizeof *groups);
    return count - 1;
}

static void repeat(char *out, char c, double share, size_t most) {
    size_t length = share > 0 ? (size_t)smaller(share * (double)most + 0.5, (double)most) : 0;
    memset(out, c, length);
    out[length] = '\0';
}

void render_histogram(const struct sink *sink, const struct point *points, size_t count) {
    struct group groups[GROUP_LIMIT];
    size_t rows = 0;
    double total = 0, largest = 1;
    for (size_t i = 0; i < count; i++) {
        if (rows == GROUP_LIMIT)
            rows = merge_closest(groups, rows);
        /* The root keeps a million samples from outweighing a second peak of a thousand. */
        groups[rows++] = (struct group){points[i].x, points[i].x, points[i].y, square_root(larger(points[i].y, 1)),
                                        log_two(larger(points[i].x, 1))};
        total += points[i].y;
    }
    while (rows > ROWS)
        rows = merge_closest(groups, rows);
    for (size_t i = 0; i < rows; i++)
        largest = larger(largest, groups[i].count);
    if (rows > 1)
        sink_line(sink, "  %21s %9s %8s  %s", "", "samples", "share", "log scale");
    for (const struct group *group = groups; group < groups + rows; group++) {
        char range[80], bar[BAR_COLUMNS + 1];
        text_format(range, sizeof range, group->low == group->high ? "%s" : "%s-%s", figure(group->low, 0).text,
                    figure(group->high, 0).text);
        /* Logarithmic, so that a single sample still shows. */
        repeat(bar, '#', log_two(larger(group->count, 1) + 1) / log_two(largest + 1), BAR_COLUMNS);
        sink_line(sink, "  %21s %9s %7s%% |%s", range, figure(group->count, 0).text,
                  figure(100 * group->count / total, 2).text, bar);
    }
}

static size_t place_of(struct axis axis, double value, size_t places) {
    return (size_t)nearest_whole(along(axis, value) * (double)(places - 1));
}

static struct figure x_words(struct axis axis, double x) {
    return axis.in_bytes ? size_words(x) : absolute(x) >= 10 ? figure(x, 0) : figure_plain(x);
}

struct canvas {
    struct axes axes;
    size_t rows;
    char cells[CURVE_ROWS][CURVE_COLUMNS];
};

static void paint_blank(struct canvas *canvas, size_t row, size_t column, char c) {
    if (text_holds(" .:", canvas->cells[row][column]))
        canvas->cells[row][column] = c;
}

/* Dots stand between neighbours, and bars through an interval. */
static void paint_line(struct canvas *canvas, const struct curve_line *line, char symbol) {
    size_t last_column = CURVE_COLUMNS, last_row = 0;
    FOR_EACH_LINK (dot, line->dots) {
        size_t column = place_of(canvas->axes.x, dot->x, CURVE_COLUMNS);
        size_t row = place_of(canvas->axes.y, dot->y, canvas->rows);
        for (size_t between = last_column + 1; between < column; between++)
            paint_blank(canvas, 2 * between <= last_column + column ? last_row : row, between, '.');
        for (size_t each = place_of(canvas->axes.y, smaller(dot->low, dot->y), canvas->rows);
             each <= place_of(canvas->axes.y, larger(dot->high, dot->y), canvas->rows); each++)
            paint_blank(canvas, each, column, '|');
        canvas->cells[row][column] = (char)(dot->noisy ? '?' : symbol);
        last_column = column;
        last_row = row;
    }
}

static void render_lines(const struct sink *sink, const struct view_curve *curve) {
    struct axes axes = axes_of(curve);
    static const char symbols[] = "*ox+#@%&";
    char caption[1000];
    axes.y.low = smaller(axes.y.low, 0.8 * axes.y.high); /* So that mere scatter looks flat. */
    struct canvas canvas = {axes, axes.y.high > axes.y.low ? CURVE_ROWS : 1};
    memset(canvas.cells, ' ', sizeof canvas.cells);
    text_format(caption, sizeof caption, "%s, by %s%s", curve->title, curve->x_title,
                axes.y.logarithmic   ? "; both axes logarithmic"
                : axes.x.logarithmic ? "; x logarithmic"
                                     : "");
    FOR_EACH_LINK (mark, curve->marks) {
        text_append(caption, sizeof caption, "%s %s", mark == curve->marks.first ? "; marks (:)" : ",", mark->label);
        for (size_t row = 0; row < canvas.rows && mark->x >= axes.x.low && mark->x <= axes.x.high; row++)
            canvas.cells[row][place_of(axes.x, mark->x, CURVE_COLUMNS)] = ':';
    }
    size_t index = 0;
    FOR_EACH_LINK (line, curve->lines) {
        char symbol = symbols[index++ % strlen(symbols)];
        paint_line(&canvas, line, symbol);
        if (curve->lines.count > 1)
            text_append(caption, sizeof caption, "%s %c %s", index == 1 ? ";" : ",", symbol, line->name);
    }
    sink_paragraph(sink, "", 2, "%s:", caption);
    for (size_t row = canvas.rows; row-- > 0;)
        sink_line(sink, "  %12s |%.*s",
                  row == 0 || row == canvas.rows - 1 ? figure_fitted(row ? axes.y.high : axes.y.low).text : "",
                  CURVE_COLUMNS, canvas.cells[row]);
    sink_line(sink, "  %12s  %-30s%30s", "", x_words(axes.x, axes.x.low).text, x_words(axes.x, axes.x.high).text);
}

void render_curve(const struct sink *sink, const struct view_curve *curve) {
    size_t most_dots = 0;
    FOR_EACH_LINK (line, curve->lines) {
        most_dots = larger_size(most_dots, line->dots.count);
        render_histogram(sink, line->samples.items, line->samples.count);
    }
    if (most_dots >= FEWEST_DOTS)
        render_lines(sink, curve);
}

/* The greatest in the square of that side. */
static double greatest_in(const struct view_grid *grid, size_t top, size_t left, size_t side) {
    double most = UNKNOWN;
    for (size_t row = top; row < smaller_size(top + side, grid->size); row++)
        for (size_t column = left; column < smaller_size(left + side, grid->size); column++)
            most = larger(most, grid->values[row * grid->size + column]);
    return most;
}

void render_grid(const struct sink *sink, const struct view_grid *grid) {
    static const char shades[] = ".:-=+*#@";
    size_t size = grid->size, side = (size + GRID_COLUMNS - 1) / GRID_COLUMNS;
    bool numbered = size <= NUMBERED_CELLS;
    int width = 2 * size <= GRID_COLUMNS ? 2 : 1;
    char line[400] = "";
    sink_paragraph(sink, "", 2, "%s; %s runs from %s to %s%s:", grid->title, shades, figure(grid->low, 0).text,
                   figure(grid->high, 0).text, side > 1 ? "; a mark is the greatest of its pairs" : "");
    for (size_t column = 0; column < size; column += numbered ? 1 : 8 * side)
        text_append(line, sizeof line, numbered ? "%*s  " : "%-*s", numbered ? 4 : 8 * width,
                    figure(grid->labels[column], 0).text);
    sink_line(sink, "%7s %s", "", line);
    for (size_t row = 0; row < size; row += side) {
        line[0] = '\0';
        for (size_t column = 0; column < size; column += side) {
            double value = greatest_in(grid, row, column, side);
            const char *shade =
                known(value) ? shades + place_of((struct axis){grid->low, grid->high}, value, strlen(shades)) : " ";
            if (numbered)
                text_append(line, sizeof line, "%4s %c", known(value) ? figure(value, 0).text : "", *shade);
            else
                text_append(line, sizeof line, "%.*s", width, (char[]){*shade, *shade, '\0'});
        }
        sink_line(sink, "%7s %s", figure(grid->labels[row], 0).text, line);
    }
}
