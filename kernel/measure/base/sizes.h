/* A number of bytes as a person would write it. */
#pragma once

#include "kernel/measure/base/maths.h"
#include "kernel/measure/base/text.h"

struct figure {
    char text[48];
};

/* "48 KiB", "1.25 MiB", or "-" if it is unknown. */
static inline struct figure size_words(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    struct figure out = {"-"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    if (known(bytes))
        text_format(out.text, sizeof out.text, "%.4g %s", bytes, units[unit]);
    return out;
}
