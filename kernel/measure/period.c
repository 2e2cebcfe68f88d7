#include "kernel/measure/period.h"

#include "kernel/measure/maths.h"
#include "kernel/measure/stats.h"

/* Candidates lie a constant ratio apart, and only the first events are searched: the cost is then bounded. */
#define CANDIDATE_RATIO 1.004
#define TOLERANCE 0.004
enum { EVENTS_LIMIT = 8192, REPEATS_LEAST = 5, CHAIN = 3 };

/* The event nearest to `ticks`, searching on from `*from`, which only moves forward. */
static double nearest(const uint64_t *starts, size_t count, size_t *from, double ticks) {
    while (*from + 1 < count && absolute((double)(starts[*from + 1] - starts[0]) - ticks) <=
                                    absolute((double)(starts[*from] - starts[0]) - ticks))
        ++*from;
    return (double)(starts[*from] - starts[0]);
}

/* The periods shown by events that are followed by CHAIN more, each about one candidate after the last. */
static struct moments recurrences(const uint64_t *starts, size_t count, double candidate) {
    struct moments periods = {0};
    size_t cursors[CHAIN] = {0};
    for (size_t i = 0; i < count; i++) {
        double first = (double)(starts[i] - starts[0]), at = first;
        size_t links = 0;
        for (; links < CHAIN; links++) {
            double next = nearest(starts, count, &cursors[links], at + candidate);
            if (absolute(next - at - candidate) > TOLERANCE * candidate)
                break;
            at = next;
        }
        if (links == CHAIN)
            moments_add(&periods, (at - first) / CHAIN);
    }
    return periods;
}

struct period find_period(const uint64_t *starts, size_t count, double watched_ticks) {
    struct period none = {UNKNOWN, 0};
    if (count < REPEATS_LEAST + CHAIN)
        return none;
    size_t searched = smaller_size(count, EVENTS_LIMIT);
    double share = (double)searched / (double)count, span = watched_ticks * share;
    /* No period can be shorter than the events are dense; and once a stray event would fall within the tolerance one
     * time in three, chance explains too much. */
    double spacing = span / (double)searched;
    double longest = smaller(span / (REPEATS_LEAST + CHAIN - 1), spacing / (6 * TOLERANCE));
    for (double candidate = spacing / 2; candidate < longest;) { /* NOLINT(cert-flp30-c) */
        struct moments rough = recurrences(starts, searched, candidate);
        candidate *= CANDIDATE_RATIO;
        if (rough.count < REPEATS_LEAST || (rough.count + CHAIN) * rough.mean < span / 8)
            continue;
        struct moments fine = recurrences(starts, searched, rough.mean);
        double chance = 2 * TOLERANCE * fine.mean / spacing;
        if ((fine.count + CHAIN) * fine.mean >= span / 2 &&
            fine.count > 8 * (double)searched * chance * chance * chance)
            return (struct period){fine.mean, smaller_size((size_t)((fine.count + CHAIN) / share), count)};
    }
    return none;
}
