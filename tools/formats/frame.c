#include "tools/formats/frame.h"

#include <math.h>

enum { TICKS_LIMIT = 12 };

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

void frame_begin(const struct frame *frame, const char *caption, const char *x_title, const struct view_curve *curve) {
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

void frame_end(const struct frame *frame) {
    markup(frame->out, "</svg></figure>\n");
}
