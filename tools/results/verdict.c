#include "tools/results/verdict.h"

#include "kernel/measure/base/maths.h"

/* A ratio above this only says that the first took next to no time. */
#define RATIO_SHOWN_LIMIT 1e6

#define SAY(verdict, ...) text_append((verdict)->words, sizeof(verdict)->words, __VA_ARGS__)

const char *const column_titles[COLUMN_COUNT] = {"min",        "median", "p99",    "max", "disturbed",
                                                 "ticks/copy", "cycles", "gaps/s", "lost"};

bool column_applies(enum column column, bool gaps) {
    return column <= COLUMN_MAX || gaps == (column >= COLUMN_GAP_RATE);
}

static double scale_sample(const struct result *result, double ticks, bool scaled) {
    if (!scaled)
        return ticks;
    return known(result->ticks) ? result->ticks + (ticks - result->in_ticks.min) / result->copies
                                : ticks / result->copies;
}

double column_value(const struct result *result, enum column column, bool scaled) {
    const struct distribution *in_ticks = &result->in_ticks;
    const double values[COLUMN_COUNT] = {in_ticks->min,
                                         in_ticks->median,
                                         in_ticks->p99,
                                         in_ticks->max,
                                         100 * in_ticks->disturbed / in_ticks->samples,
                                         result->ticks,
                                         result->cycles,
                                         result_metric(result, "rate"),
                                         result_metric(result, "lost")};
    return column <= COLUMN_MAX ? scale_sample(result, values[column], scaled) : values[column];
}

struct figure column_figure(const struct result *result, enum column column, bool scaled) {
    double value = column_value(result, column, scaled);
    bool share = column == COLUMN_DISTURBED || column == COLUMN_LOST;
    struct figure out = share                             ? figure(value, 3)
                        : column <= COLUMN_MAX && !scaled ? figure(value, 0)
                                                          : figure_fitted(value);
    if (share && known(value))
        text_append(out.text, sizeof out.text, "%%");
    return out;
}

struct figure column_ratio(const struct result *first, const struct result *second, enum column column, bool scaled) {
    return figure_fitted(column_value(second, column, scaled) / column_value(first, column, scaled));
}

struct reason finding_words(const struct finding *found) {
    struct reason words;
    if (found->ratio.value == 1)
        fail(&words, "equal in %s", found->measure);
    else if (absolute(found->ratio.value) < RATIO_SHOWN_LIMIT)
        fail(&words, "%+.2f%% in %s, %s", 100 * (found->ratio.value - 1), found->measure, found->grounds);
    else
        fail(&words, "in %s, %s", found->measure, found->grounds);
    return words;
}

/* Of several figures, the one that most needs a reader's attention. */
static void judge_floor(const struct finding_list *all, struct verdict *out) {
    static const struct {
        int rank;
        const char *gist;
    } changes[CHANGE_COUNT] = {[CHANGE_NONE] = {0, "the same floor"},
                               [CHANGE_DOWN] = {1, "the floor moved down"},
                               [CHANGE_UNDECIDED] = {2, "undecided"},
                               [CHANGE_UP] = {3, "the floor moved up"}};
    const struct finding *worst = all->items;
    if (all->count == 0) {
        SAY(out, "no floor to compare");
        return;
    }
    FOR_EACH_ITEM (found, *all)
        if (changes[found->change].rank > changes[worst->change].rank)
            worst = found;
    out->floor = worst->change;
    out->floor_ratio = absolute(worst->ratio.value) < RATIO_SHOWN_LIMIT ? worst->ratio.value : UNKNOWN;
    SAY(out, "%s (%s)", changes[out->floor].gist, finding_words(worst).text);
}

/* Tails vary widely from run to run, so only a doubling counts that is also well above `least`, and that the core's
 * clocks do not explain. */
static enum change tail_change(const struct terms *terms, double first, double second, double least) {
    if (!known(first + second))
        return CHANGE_UNKNOWN;
    enum change change = second > (2 * first + least) * terms->most_stretch    ? CHANGE_UP
                         : first > (2 * second + least) / terms->least_stretch ? CHANGE_DOWN
                                                                               : CHANGE_NONE;
    return terms->unlike && change != CHANGE_NONE ? CHANGE_UNDECIDED : change;
}

static bool moved(enum change change) {
    return change == CHANGE_UP || change == CHANGE_DOWN;
}

/* An interruption adds the same to a sample of any length, so tails are compared in ticks above the floor. */
static void judge_tail(const struct terms *terms, const struct result *first, const struct result *second,
                       struct verdict *out) {
    double least = larger(4 * larger(terms->step_ticks[0], terms->step_ticks[1]),
                          larger(first->in_ticks.min, second->in_ticks.min) / 10);
    for (enum column mark = COLUMN_P99; mark <= COLUMN_MAX && out->tail <= CHANGE_NONE; mark++) {
        double a = column_value(first, mark, false) - first->in_ticks.min;
        double b = column_value(second, mark, false) - second->in_ticks.min;
        out->tail = tail_change(terms, a, b * terms->worth, least);
        if (moved(out->tail))
            SAY(out, "; %s %s tail (%s %.0f ticks above the minimum, against %.0f)",
                out->floor == CHANGE_NONE ? "only a" : "a", out->tail == CHANGE_UP ? "longer" : "shorter",
                column_titles[mark], b, a);
    }
    if (out->tail == CHANGE_NONE)
        SAY(out, "; a similar tail");
}

static void judge_gaps(const struct terms *terms, const struct result *first, const struct result *second,
                       struct verdict *out) {
    static const char *const gists[CHANGE_COUNT] = {"the time lost is not stated", "a similar share of time is lost",
                                                    "more time is lost", "less time is lost", "undecided"};
    out->tail = tail_change(terms, result_metric(first, "lost"), result_metric(second, "lost"), 0);
    SAY(out, "%s: %s gaps against %s", gists[out->tail], figure(second->gaps, 0).text, figure(first->gaps, 0).text);
    if (known(result_metric(second, "period_hz")))
        SAY(out, ", recurring at %.0f Hz", result_metric(second, "period_hz"));
    enum change longest = tail_change(terms, first->in_ticks.max, second->in_ticks.max * terms->worth, 0);
    if (moved(longest)) {
        SAY(out, "; the longest is %s (%.0f ticks against %.0f)", longest == CHANGE_UP ? "longer" : "shorter",
            second->in_ticks.max, first->in_ticks.max);
        out->tail = out->tail == CHANGE_NONE ? longest : out->tail;
    }
}

void judge_pair(const struct terms *terms, const struct allowance *allowance, struct result_pair pair,
                struct verdict *out) {
    const struct result *first = pair.first, *second = pair.second;
    *out = (struct verdict){.floor_ratio = UNKNOWN};
    if (!was_measured(first) || !was_measured(second)) {
        out->broke = was_measured(first) && second->status == STATUS_FAILED;
        SAY(out, "not compared: %.40s against %.40s", status_name(second->status), status_name(first->status));
        return;
    }
    if (terms->incomparable) {
        SAY(out, "no verdict: %s", terms->incomparable);
    } else if (first->kind == RESULT_GAPS || second->kind == RESULT_GAPS) {
        judge_gaps(terms, first, second, out);
    } else {
        struct finding_list all = find_changes(terms, allowance, pair);
        judge_floor(&all, out);
        if (first->kind != RESULT_BANDWIDTH) /* Ten passes have no tail. */
            judge_tail(terms, first, second, out);
    }
    if (first->status == STATUS_NOISY || second->status == STATUS_NOISY)
        SAY(out, "; take care, a result is noisy");
    if (code_differs(first, second))
        SAY(out, "; the code hash differs");
}
