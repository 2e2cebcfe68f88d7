/* Numbers as they are printed. One that is unknown is "-". */
#pragma once

#include "kernel/measure/base/sizes.h"

static inline struct figure figure(double number, int decimals) {
    struct figure out = {"-"};
    if (known(number))
        text_format(out.text, sizeof out.text, absolute(number) < 1e13 ? "%.*f" : "%.*e", decimals, number);
    return out;
}

/* With as many decimals as suit its size. */
static inline struct figure figure_fitted(double number) {
    double size = absolute(number);
    return figure(number, size >= 1e4 ? 0 : size >= 100 ? 1 : 3);
}

/* The same, but a whole number has none. */
static inline struct figure figure_plain(double number) {
    return number == nearest_whole(number) ? figure(number, 0) : figure_fitted(number);
}

/* As a user would have typed it. */
static inline struct figure figure_exact(double number) {
    struct figure out;
    text_format(out.text, sizeof out.text, number == nearest_whole(number) ? "%.16g" : "%.15g", number);
    return out;
}

/* "2.89-3.09 GHz". */
static inline struct figure clock_words(double low_hz, double high_hz) {
    struct figure out = figure(low_hz / 1e9, 2), high = figure(high_hz / 1e9, 2);
    if (!text_equal(out.text, high.text))
        text_append(out.text, sizeof out.text, "-%s", high.text);
    text_append(out.text, sizeof out.text, "%s", known(low_hz) ? " GHz" : "");
    return out;
}
