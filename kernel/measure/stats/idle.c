#include "kernel/measure/stats/idle.h"

#include "kernel/measure/base/maths.h"

/* A sibling that takes every other cycle leaves at most three quarters of the ADDs and MOVs, whose rate also varies
 * with the scheduler's luck: their limit lies midway. Loads keep to their rate. A chain is late only by the clock's
 * sweep, which may count against it and for the best. */
static const double quiet_from[PROBE_COUNT] = {1 - 3 * SPREAD_SPECTRUM, 0.875, 0.875, 1 - 2 * TRUSTED_ERROR};

/* A change of clock can make a width look too high, so one in this many of the widest is set aside. */
enum { STRAY_ONE_IN = 256, STRAYS_LEAST = 2 };

void idle_learn(struct idle *idle, const struct core_state *core) {
    if (!core->has_cycles)
        return;
    idle->seen++;
    size_t strays = smaller_size(idle->seen / 2, STRAYS_LEAST + idle->seen / STRAY_ONE_IN);
    for (enum probe probe = 0; probe < PROBE_COUNT; probe++) {
        double width = larger(core->widths[probe], 0), *widest = idle->widest[probe];
        for (size_t i = 0; i < WIDEST_KEPT; i++) {
            double other = widest[i];
            widest[i] = larger(other, width);
            width = smaller(other, width);
        }
        width = widest[smaller_size(strays, WIDEST_KEPT - 1)];
        idle->rises += width > idle->widths[probe] * (1 + SPREAD_SPECTRUM);
        idle->widths[probe] = width;
    }
}

static bool is_halved(const struct idle *idle, const struct core_state *core) {
    return larger(core->widths[ADDS], core->widths[MOVES]) <= idle->halved_width * (1 + 2 * TRUSTED_ERROR);
}

/* Every core has a whole number of load ports. */
static bool lacks_loads(const struct idle *idle) {
    return absolute(idle->widths[LOADS] / nearest_whole(idle->widths[LOADS]) - 1) > 2 * TRUSTED_ERROR;
}

bool is_quiet(const struct idle *idle, const struct core_state *core) {
    for (enum probe probe = 0; probe < PROBE_COUNT; probe++)
        if (core->widths[probe] < quiet_from[probe] * idle->widths[probe])
            return false;
    return core->has_cycles && core->is_steady && !is_halved(idle, core) && !lacks_loads(idle);
}

double core_share(const struct idle *idle, const struct core_state *core) {
    double share = is_halved(idle, core) ? 0.5 : 1;
    for (enum probe probe = 0; probe < PROBE_COUNT; probe++)
        share = smaller(share, core->widths[probe] / idle->widths[probe]);
    return share * (lacks_loads(idle) ? idle->widths[LOADS] / nearest_whole(idle->widths[LOADS] + 0.5) : 1);
}

bool idle_is_doubtful(const struct idle *idle) {
    return lacks_loads(idle) || (idle->seen > 0 && idle->widths[LINKS] < 1 - 2 * SPREAD_SPECTRUM);
}
