#include "kernel/measure/view/axes.h"

struct axes axes_of(const struct view_curve *curve) {
    struct axis x = {UNKNOWN, UNKNOWN, false, curve->x_in_bytes}, y = {UNKNOWN, UNKNOWN};
    double median_x = UNKNOWN;
    FOR_EACH_LINK (line, curve->lines) {
        size_t index = 0;
        FOR_EACH_LINK (dot, line->dots) {
            x.low = smaller(x.low, dot->x);
            x.high = larger(x.high, dot->x);
            y.low = smaller(y.low, larger(smaller(dot->low, dot->y), dot->y - absolute(dot->y) / 2));
            y.high = larger(y.high, smaller(larger(dot->high, dot->y), dot->y + absolute(dot->y) / 2));
            if (line->dots.count > 2 && index++ == (line->dots.count - 1) / 2)
                median_x = smaller(median_x, dot->x);
        }
    }
    x.logarithmic = x.low > 0 && median_x < (x.low + x.high) / 4;
    y.logarithmic = x.logarithmic && y.low > 0 && y.high > 20 * y.low;
    return (struct axes){x, y};
}
