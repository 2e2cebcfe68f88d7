#include "tools/formats/charts.h"

#include <math.h>

#include "kernel/measure/view/axes.h"
#include "tools/formats/markup.h"

enum { BINS = 48, MOST_DOTS = 100, NUMBERED_CELLS = 16, TICKS_LIMIT = 12 };
#define BAR_PITCH 36.0
#define LEFT 58.0
#define RIGHT 456.0
#define TOP 12.0
#define BOTTOM 222.0
enum { COLOURS = 8 }; /* The classes s0 to s7 of page.css. */

struct frame {
    FILE *out;
    struct axes axes; /* With an unknown y, it has no such axis. */
    double bottom;
    const char *y_suffix;
};

static double x_at(const struct frame *frame, double value) {
    return LEFT + along(frame->axes.x, value) * (RIGHT - LEFT);
}

static double y_at(const struct frame *frame, double value) {
    return frame->bottom - along(frame->axes.y, value) * (frame->bottom - TOP);
}

/* Round values: powers of two for bytes, powers of ten on a long logarithmic axis, and steps of 1, 2 or 5 otherwise. */
static size_t choose_ticks(struct axis axis, double ticks[TICKS_LIMIT]) {
    double decades = axis.logarithmic ? log10(axis.high / axis.low) : 0;
    double rough = (axis.high - axis.low) / 5, unit = pow(10, floor(log10(rough)));
    double step = unit * (rough > 5 * unit ? 10 : rough > 2 * unit ? 5 : rough > unit ? 2 : 1);
    size_t count = 0;
    for (int i = 0; i < TICKS_LIMIT; i++) {
        double tick = axis.in_bytes && axis.logarithmic
                          ? exp2(ceil(log2(axis.low) - 1e-9) + i * larger(ceil(log2(axis.high / axis.low) / 5), 1))
                      : decades >= 2   ? pow(10, ceil(log10(axis.low) - 1e-9) + i * ceil(decades / 6))
                      : decades >= 0.6 ? pow(10, floor(log10(axis.low)) + floor(i / 3.0)) * (i % 3 == 2 ? 5 : i % 3 + 1)
                                       : (ceil(axis.low / step) + i) * step;
        if (tick >= axis.low * (1 - 1e-9) && tick <= axis.high * (1 + 1e-9))
            ticks[count++] = tick;
    }
    return count;
}

static struct figure tick_label(struct axis axis, double value, const char *suffix) {
    struct figure label;
    double scale = value >= 1e6 ? 1e6 : value >= 1e4 ? 1e3 : 1;
    text_format(label.text, sizeof label.text, "%.7g%s%s", value / scale,
                scale == 1e6 ? "M"
                : scale > 1  ? "k"
                             : "",
                suffix);
    return axis.in_bytes && axis.logarithmic ? size_words(value) : label;
}

/* With a legend of the `curve`'s lines, unless that is NULL. */
static void frame_begin(const struct frame *frame, const char *caption, const char *x_title,
                        const struct view_curve *curve) {
    FILE *out = frame->out;
    double ticks[TICKS_LIMIT];
    size_t index = 0;
    markup(out, "<figure><figcaption>%s", caption);
    for (const struct curve_line *line = curve ? curve->lines.first : NULL; line; line = line->next, index++)
        if (line->name[0])
            markup(out, " <b class='s%zu'>%s</b>", index % COLOURS, line->name);
    markup(out, "</figcaption><svg viewBox='0 0 480 %.1f' role='img' aria-label='%s'>", frame->bottom + 42, caption);
    for (size_t i = 0, count = choose_ticks(frame->axes.x, ticks); i < count; i++)
        markup(out, "<path class='grid' d='M%.1f %.1fV%.1f'/><text x='%.1f' y='%.1f'>%s</text>", x_at(frame, ticks[i]),
               TOP, frame->bottom + 4, x_at(frame, ticks[i]), frame->bottom + 18,
               tick_label(frame->axes.x, ticks[i], "").text);
    for (size_t i = 0, count = choose_ticks(frame->axes.y, ticks); i < count; i++)
        markup(out, "<path class='grid' d='M%.1f %.1fH%.1f'/><text class='y' x='%.1f' y='%.1f'>%s</text>", LEFT - 4,
               y_at(frame, ticks[i]), RIGHT, LEFT - 7, y_at(frame, ticks[i]) + 4,
               tick_label(frame->axes.y, ticks[i], text_or(frame->y_suffix, "")).text);
    markup(out, "<text x='%.1f' y='%.1f'>%s</text>", (LEFT + RIGHT) / 2, frame->bottom + 37, x_title);
}

static void frame_end(const struct frame *frame) {
    markup(frame->out, "</svg></figure>\n");
}

/* A curve's histograms, on a common scale. */
struct extent {
    double lowest, highest, body_end, most_samples;
};

static double total_of(const struct curve_line *line) {
    double total = 0;
    FOR_EACH_ITEM (point, line->samples)
        total += point->y;
    return total;
}

static struct extent extent_of(const struct view_curve *curve) {
    struct extent all = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    FOR_EACH_LINK (line, curve->lines) {
        double total = total_of(line), below = 0;
        FOR_EACH_ITEM (point, line->samples) {
            all.lowest = smaller(all.lowest, point->x);
            all.highest = larger(all.highest, point->x);
            all.body_end = below < 0.95 * total ? larger(all.body_end, point->x) : all.body_end;
            below += point->y;
        }
        all.most_samples = larger(all.most_samples, total);
    }
    return all;
}

/* In percent. Returns the greatest. */
static double fill_bins(const struct curve_line *line, double start, double width, double shares[BINS]) {
    double total = total_of(line), tallest = 1;
    memset(shares, 0, BINS * sizeof *shares);
    FOR_EACH_ITEM (point, line->samples) {
        double bin = floor((point->x - start) / width);
        if (bin >= 0 && bin < BINS)
            tallest = larger(tallest, shares[(size_t)bin] += 100 * point->y / total);
    }
    return tallest;
}

/* Bins are a whole number of TSC steps wide, or the step would show as a comb. */
static void write_body(const struct view_curve *curve, struct extent all, FILE *out) {
    double width = curve->grain * larger(ceil((all.body_end - all.lowest) / curve->grain / (BINS - 4)), 1);
    size_t bins = (size_t)smaller(larger(ceil((all.body_end - all.lowest) / width) + 4, 8), BINS), index = 0;
    double start = all.lowest - width - curve->grain / 2, tallest = 1, shares[BINS];
    FOR_EACH_LINK (line, curve->lines)
        tallest = larger(tallest, fill_bins(line, start, width, shares));
    struct frame frame = {out, {{start, start + (double)bins * width}, {0, tallest * 1.05}}, BOTTOM, "%"};
    frame_begin(&frame, "The body: share of samples", curve->x_title, curve);
    FOR_EACH_LINK (line, curve->lines) {
        fill_bins(line, start, width, shares);
        markup(out, "<path class='area s%zu' d='M%.1f %.1f", index++ % COLOURS, LEFT, BOTTOM);
        for (size_t bin = 0; bin < bins; bin++)
            markup(out, "V%.1fH%.1f", y_at(&frame, shares[bin]), x_at(&frame, start + (double)(bin + 1) * width));
        markup(out, "V%.1f'/>", BOTTOM);
    }
    frame_end(&frame);
}

static void write_tail(const struct view_curve *curve, struct extent all, FILE *out) {
    double lowest = all.lowest > 0 ? all.lowest : curve->grain / 2;
    struct axes axes = {{lowest / 1.25, larger(all.highest, lowest) * 1.25, true},
                        {100 / larger(3 * all.most_samples, 100), 100, true}};
    struct frame frame = {out, axes, BOTTOM, "%"};
    size_t index = 0;
    frame_begin(&frame, "The tail: share of samples at least this long; logarithmic", curve->x_title, curve);
    FOR_EACH_LINK (line, curve->lines) {
        double total = total_of(line), left = total;
        markup(out, "<path class='line s%zu' d='M%.1f %.1f", index++ % COLOURS, LEFT, TOP);
        FOR_EACH_ITEM (point, line->samples) {
            left -= point->y;
            markup(out, "H%.1fV%.1f", x_at(&frame, larger(point->x, axes.x.low)),
                   left > 0 ? y_at(&frame, 100 * left / total) : BOTTOM);
        }
        markup(out, "'/>");
    }
    frame_end(&frame);
}

static void write_bars(const struct view_curve *curve, struct axis values, FILE *out) {
    struct axes axes = {{0, larger(1.03 * values.high, 1e-3)}, {UNKNOWN, UNKNOWN}};
    struct frame frame = {out, axes, TOP + BAR_PITCH * (double)curve->lines.count};
    size_t index = 0;
    frame_begin(&frame, curve->title, curve->x_title, NULL);
    FOR_EACH_LINK (line, curve->lines) {
        const struct curve_dot *dot = line->dots.first;
        double y = TOP + BAR_PITCH * (double)index + 17;
        markup(out,
               "<g class='s%zu'><text class='beside' x='%.1f' y='%.1f'>%s: %s%s</text>"
               "<rect class='bar' x='%.1f' y='%.1f' width='%.1f' height='14'/>",
               curve->lines.count > COLOURS ? 0 : index, LEFT + 3, y - 4, line->name, figure_fitted(dot->y).text,
               dot->noisy ? "?" : "", LEFT, y, x_at(&frame, dot->y) - LEFT);
        if (known(dot->low + dot->high))
            markup(out, "<path class='interval' d='M%.1f %.1fv8m0-4H%.1fm0-4v8'/>", x_at(&frame, dot->low), y + 3,
                   x_at(&frame, dot->high));
        markup(out, "</g>");
        index++;
    }
    frame_end(&frame);
}

static void write_line(const struct frame *frame, const struct curve_line *line) {
    FILE *out = frame->out;
    markup(out, "<path class='line' d='");
    FOR_EACH_LINK (dot, line->dots)
        markup(out, "%c%.1f %.1f", dot == line->dots.first ? 'M' : 'L', x_at(frame, dot->x), y_at(frame, dot->y));
    markup(out, "'/>");
    FOR_EACH_LINK (dot, line->dots) {
        double x = x_at(frame, dot->x);
        if (known(dot->low + dot->high))
            markup(out, "<path class='interval' d='M%.1f %.1fh6m-3 0V%.1fm-3 0h6'/>", x - 3, y_at(frame, dot->low),
                   y_at(frame, dot->high));
        if (dot->noisy || line->dots.count <= MOST_DOTS)
            markup(out, "<circle class='%s' cx='%.1f' cy='%.1f' r='%s'><title>%s: %s</title></circle>",
                   dot->noisy ? "noisy" : "dot", x, y_at(frame, dot->y), dot->noisy ? "3.2" : "2.2",
                   figure_plain(dot->x).text, figure_fitted(dot->y).text);
    }
}

static void write_lines(const struct view_curve *curve, struct axes axes, FILE *out) {
    axes.y = axes.y.logarithmic ? (struct axis){axes.y.low / 1.5, axes.y.high * 1.5, true}
                                : (struct axis){smaller(axes.y.low, 0), larger(axes.y.high * 1.1, 1e-3)};
    if (!axes.x.logarithmic && axes.x.low > 0 && axes.x.low < axes.x.high / 20)
        axes.x.low = 0;
    struct frame frame = {out, axes, BOTTOM};
    bool any_noisy = false;
    FOR_EACH_LINK (line, curve->lines)
        FOR_EACH_LINK (dot, line->dots)
            any_noisy |= dot->noisy;
    char caption[300];
    text_format(caption, sizeof caption, "%s%s", curve->title, any_noisy ? "; a hollow dot is noisy" : "");
    frame_begin(&frame, caption, curve->x_title, curve);
    size_t index = 0;
    FOR_EACH_LINK (mark, curve->marks) {
        double x = x_at(&frame, mark->x);
        bool is_late = x > RIGHT - 80;
        double step = 14 * (double)(index++ % 2), y = axes.y.logarithmic ? TOP + 11 + step : BOTTOM - 6 - step;
        if (mark->x >= axes.x.low && mark->x <= axes.x.high)
            markup(out, "<path class='mark' d='M%.1f %.1fV%.1f'/><text class='%s' x='%.1f' y='%.1f'>%s</text>", x, TOP,
                   BOTTOM, is_late ? "y" : "beside", x + (is_late ? -4 : 4), y, mark->label);
    }
    index = 0;
    FOR_EACH_LINK (line, curve->lines) {
        markup(out, "<g class='s%zu'>", index++ % COLOURS);
        write_line(&frame, line);
        markup(out, "</g>");
    }
    frame_end(&frame);
}

void write_curve(const struct view_curve *curve, FILE *out) {
    struct axes axes = axes_of(curve);
    struct extent all = extent_of(curve);
    if (curve->is_histogram) {
        if (!known(all.lowest + all.body_end) || !(curve->grain > 0))
            return;
        write_body(curve, all, out);
        write_tail(curve, all, out);
    } else if (axes.x.low == axes.x.high) {
        write_bars(curve, axes.y, out);
    } else if (known(axes.x.low)) {
        write_lines(curve, axes, out);
    }
}

void write_grid(const struct view_grid *grid, FILE *out) {
    size_t size = grid->size;
    double cell = smaller((RIGHT - LEFT) / (double)size, 48), top = 2 * TOP;
    markup(out,
           "<figure><figcaption>%s; the shade runs from %s to %s</figcaption>"
           "<svg class='heat s0' viewBox='0 0 480 %.1f' role='img' aria-label='%s'>",
           grid->title, figure(grid->low, 0).text, figure(grid->high, 0).text, top + (double)size * cell + 4,
           grid->title);
    for (size_t i = 0; i < size; i += (size + NUMBERED_CELLS - 1) / NUMBERED_CELLS) {
        struct figure label = figure(grid->labels[i], 0);
        double middle = ((double)i + 0.5) * cell;
        markup(out, "<text x='%.1f' y='%.1f'>%s</text><text class='y' x='%.1f' y='%.1f'>%s</text>", LEFT + middle,
               top - 6, label.text, LEFT - 7, top + middle + 4, label.text);
    }
    for (size_t i = 0; i < size * size; i++) {
        size_t row = i / size, column = i % size;
        double value = grid->values[i], x = LEFT + (double)column * cell, y = top + (double)row * cell;
        if (!known(value))
            continue;
        markup(out,
               "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill-opacity='%.1f%%'><title>%s and %s: %s"
               "</title></rect>",
               x, y, cell, cell, 10 + 55 * along((struct axis){grid->low, grid->high}, value),
               figure(grid->labels[row], 0).text, figure(grid->labels[column], 0).text, figure(value, 1).text);
        if (size <= NUMBERED_CELLS)
            markup(out, "<text class='cell' x='%.1f' y='%.1f'>%s</text>", x + cell / 2, y + cell / 2 + 4,
                   figure(value, 0).text);
    }
    markup(out, "</svg></figure>\n");
}
