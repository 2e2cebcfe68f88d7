#include "tools/results/finding.h"

#include <math.h>
#include <stdlib.h>

#include "kernel/measure/base/maths.h"
#include "kernel/measure/stats/stats.h"

/* A 95% interval reaches this many standard errors. */
#define INTERVAL_DEVIATES 1.96
/* An interval comes from within one run, and cannot show what stayed put in it, such as what the neighbours do. So two
 * runs of unchanged code are allowed at least the 2.5% that `ok` permits, as a 95% interval. */
#define LEAST_SCATTER (0.025 / INTERVAL_DEVIATES)
/* A slowdown of a tenth reaches this even if it is read a fifth low. Two `ok` results so far apart always count. */
#define SURE_CHANGE 0.08
/* Ticks have no interval, so a smaller difference than this is not called one. */
#define TOLERANCE 0.01

bool code_differs(const struct result *first, const struct result *second) {
    return first->code && second->code && !text_equal(first->code, second->code);
}

/* Only built-in benchmarks have a kind, and some of those time too many programs to have a hash. */
static bool is_unchanged(const struct terms *terms, struct result_pair pair) {
    const struct result *a = pair.first, *b = pair.second;
    return terms->repeated && (a->kind != RESULT_GENERAL || (a->code && b->code)) && !code_differs(a, b) &&
           text_equal(text_or(a->init_bytes, ""), text_or(b->init_bytes, ""));
}

static bool is_steady(struct result_pair pair) {
    return pair.first->status == STATUS_OK && pair.second->status == STATUS_OK;
}

double deviates_for(size_t count) {
    double low = 0, high = 10, chance = FALSE_ALARM_CHANCE / larger((double)count, 1);
    while (high - low > 0.001) {
        double middle = (low + high) / 2;
        *(erfc(middle / sqrt(2)) / 2 > chance ? &low : &high) = middle;
    }
    return high;
}

static double spread_about(double centre, const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (values[i] - centre) * (values[i] - centre);
    return larger(sqrt(sum / larger((double)count, 1)), LEAST_SCATTER);
}

struct allowance allowance_survey(const struct terms *terms, const struct result_pair *pairs, size_t count) {
    size_t judged[2] = {0}, steady = 0;
    double *logs = allocate(count + 1, sizeof *logs);
    for (const struct result_pair *pair = pairs; pair < pairs + count; pair++) {
        double log_ratio = log(pair->second->cycles / pair->first->cycles);
        judged[is_unchanged(terms, *pair)] += was_measured(pair->first) && was_measured(pair->second);
        if (is_unchanged(terms, *pair) && is_steady(*pair) && known(log_ratio))
            logs[steady++] = log_ratio;
    }
    sort_numbers(logs, steady);
    /* Chance works both ways, so the falls show what it does to the rises, and slowdowns cannot hide each other. */
    size_t half = steady / 2;
    struct allowance allowance = {{deviates_for(judged[0]), deviates_for(judged[1])},
                                  {spread_about(logs[half ? half - !(steady % 2) : 0], logs, half),
                                   spread_about(logs[half], logs + steady - half, half)}};
    free(logs);
    return allowance;
}

struct trial {
    const struct terms *terms;
    const struct allowance *allowance;
    struct result_pair pair;
};

static struct bounded bounded(double value, double low, double high) {
    return (struct bounded){value, smaller(low, value), larger(high, value)};
}

/* Taken from the difference, so that it means something where the first is near zero, as an empty function is. */
static struct bounded ratio_of(struct bounded a, struct bounded b) {
    double base = larger(absolute(a.value), 1e-9), ratio = 1 + (b.value - a.value) / base;
    return (struct bounded){ratio, ratio - hypot(a.high - a.value, b.value - b.low) / base,
                            ratio + hypot(a.value - a.low, b.high - b.value) / base};
}

/* A noisy result is never called the same unless it reads so. And only the machine can slow unchanged code, so a noisy
 * result of that proves nothing either way. */
static struct finding conclude(const struct trial *trial, struct bounded ratio, const char *measure, bool is_beyond,
                               const char *grounds) {
    struct finding found = {!is_beyond        ? CHANGE_NONE
                            : ratio.value > 1 ? CHANGE_UP
                                              : CHANGE_DOWN,
                            ratio,
                            measure,
                            grounds,
                            is_steady(trial->pair),
                            is_unchanged(trial->terms, trial->pair)};
    if (!known(ratio.value)) {
        found.change = CHANGE_UNDECIDED;
        found.grounds = "which was not measured in the same way again";
    } else if (is_beyond && trial->terms->unlike) {
        found.change = CHANGE_UNDECIDED;
        found.ratio.low = found.ratio.high = UNKNOWN;
        found.grounds = trial->terms->unlike;
    } else if (!found.steady && (is_beyond ? found.unchanged : absolute(ratio.value - 1) > TOLERANCE)) {
        found.change = CHANGE_UNDECIDED;
        found.grounds = is_beyond ? "but the code is the same" : "too noisy to be sure";
    }
    return found;
}

/* How far chance can take a ratio from 1. `touching` is how far it is when the two intervals just touch. */
static double chance_reach(const struct trial *trial, struct bounded ratio, double touching) {
    bool unchanged = is_unchanged(trial->terms, trial->pair), falls = ratio.value < 1;
    double error = falls ? ratio.high - ratio.value : ratio.value - ratio.low;
    double lesser = absolute(smaller(ratio.value, 1));
    double between_runs = unchanged ? lesser * trial->allowance->scatter[falls] : 0;
    double reach = trial->allowance->deviates[unchanged] * hypot(error / INTERVAL_DEVIATES, between_runs);
    return larger(is_steady(trial->pair) ? smaller(reach, SURE_CHANGE * lesser) : reach, touching);
}

static bool knows_speed(const struct result *result, double cycles, double reach) {
    FOR_EACH_ITEM (speed, result->speeds)
        if (absolute(speed->cycles - cycles) <= reach)
            return true;
    return false;
}

/* Unchanged code has the same speeds in both runs, whichever of them met both. New code has to show that it has. */
static bool changes_between_speeds(struct result_pair pair, double reach) {
    bool first_knows = knows_speed(pair.first, pair.second->cycles, reach);
    bool second_knows = knows_speed(pair.second, pair.first->cycles, reach);
    return code_differs(pair.first, pair.second) ? first_knows && second_knows : first_knows || second_knows;
}

/* `ns_ratio` is for the same figures as times, where they are cycles. */
static struct finding judge_intervals(const struct trial *trial, const char *measure, struct bounded a,
                                      struct bounded b, double ns_ratio) {
    bool both_free = is_steady(trial->pair) && a.low <= 0 && b.low <= 0; /* Neither differs from no time at all. */
    struct bounded ratio = both_free ? bounded(1, 1, 1) : ratio_of(a, b);
    double facing = b.value > a.value ? a.high - a.value + b.value - b.low : a.value - a.low + b.high - b.value;
    double touching = facing / absolute(a.value);
    double distance = absolute(ratio.value - 1), reach = chance_reach(trial, ratio, touching);
    struct finding found = conclude(trial, ratio, measure, distance > reach,
                                    distance <= touching ? "within the intervals"
                                    : distance <= reach  ? "within what chance does"
                                    : facing > 0         ? "beyond the intervals"
                                                         : "with no intervals to go by");
    if (found.change == CHANGE_NONE && distance > SURE_CHANGE) { /* An `ok` result may have a part that is noisy. */
        found.change = CHANGE_UNDECIDED;
        found.steady = false;
    }
    const char *cause = changes_between_speeds(trial->pair, smaller(reach, distance / 2) * a.value)
                            ? "between speeds that the code is known to have"
                        : trial->terms->clocks_differ && !code_differs(trial->pair.first, trial->pair.second) &&
                                absolute(ns_ratio - 1) <= reach
                            ? "but the same time at another clock"
                            : NULL;
    if (cause && distance > reach) {
        found.change = CHANGE_NONE;
        found.grounds = cause;
        found.explained = true;
    }
    return found;
}

enum unit { IN_TICKS_PER_COPY, IN_BYTE_TIMES, IN_LEAST_TICKS };

/* A floor, and how far from it another run's may lie. */
static struct bounded floor_in_ticks(const struct result *result, enum unit unit, double step_ticks, double worth) {
    /* Another run's best sample may fall as far from this one's as its own median does. And one reading is no finer
     * than the TSC's step, which need not be a whole number. */
    double value = unit == IN_TICKS_PER_COPY ? result->ticks : result->in_ticks.min;
    double margin = unit == IN_LEAST_TICKS ? (step_ticks + 1) / 2 : absolute(value) * TOLERANCE / 2;
    if (unit != IN_TICKS_PER_COPY)
        margin = larger(margin, result->in_ticks.median - value);
    worth /= unit == IN_BYTE_TIMES ? result->counted_bytes : 1;
    return (struct bounded){value * worth, (value - margin) * worth, (value + margin) * worth};
}

static struct finding judge_ticks(const struct trial *trial) {
    static const char *const grounds[][2] = {{"within 1%", "beyond 1%"},
                                             {"within the spread of the passes", "beyond the spread of the passes"},
                                             {"within the spread of the samples", "beyond the spread of the samples"}};
    const struct terms *terms = trial->terms;
    const struct result *first = trial->pair.first, *second = trial->pair.second;
    enum unit unit = known(first->ticks)               ? IN_TICKS_PER_COPY
                     : first->kind == RESULT_BANDWIDTH ? IN_BYTE_TIMES
                                                       : IN_LEAST_TICKS;
    struct bounded a = floor_in_ticks(first, unit, terms->step_ticks[0], 1);
    struct bounded b = floor_in_ticks(second, unit, terms->step_ticks[1], terms->worth);
    if (unit == IN_LEAST_TICKS && absolute(first->copies - second->copies) > 0)
        b.value = UNKNOWN;
    bool apart = b.low > a.high || b.high < a.low;
    bool beyond = b.low > a.high * terms->most_stretch || b.high < a.low * terms->least_stretch;
    const char *measure = unit == IN_BYTE_TIMES ? "time a byte" : terms->worth != 1 ? "time" : "ticks";
    struct finding found = conclude(trial, ratio_of(a, b), measure, beyond,
                                    apart && !beyond ? "which the core's clocks explain" : grounds[unit][beyond]);
    found.explained = apart && found.change == CHANGE_NONE && !code_differs(first, second);
    return found;
}

static double y_at(struct points points, size_t index) {
    return index < points.count ? points.items[index].y : UNKNOWN;
}

static struct bounded curve_point(const struct result *result, size_t index, bool in_cycles) {
    return in_cycles ? bounded(y_at(result->series_cycles, index), y_at(result->series_cycles_low, index),
                               y_at(result->series_cycles_high, index))
                     : bounded(y_at(result->series, index), y_at(result->series_low, index),
                               y_at(result->series_high, index));
}

/* Points beside a knee move far from run to run, so a curve is judged by the median of the points that both have. A
 * sweep picks some values as it goes, so only one that was given others, or lacks most, is another sweep. */
static struct finding judge_curve(const struct trial *trial) {
    const struct result *a = trial->pair.first, *b = trial->pair.second;
    bool in_cycles = a->series_cycles.count > 0 && b->series_cycles.count > 0;
    struct points xs[] = {in_cycles ? a->series_cycles : a->series, in_cycles ? b->series_cycles : b->series};
    double *parts[3], medians[3];
    size_t shared = 0;
    for (size_t k = 0; k < 3; k++)
        parts[k] = allocate(xs[0].count, sizeof(double));
    for (size_t i = 0, j = 0; i < xs[0].count; i++) {
        while (j < xs[1].count && xs[1].items[j].x < xs[0].items[i].x)
            j++;
        if (j == xs[1].count || xs[1].items[j].x != xs[0].items[i].x)
            continue;
        struct bounded ratio = ratio_of(curve_point(a, i, in_cycles), curve_point(b, j, in_cycles));
        parts[0][shared] = ratio.value;
        parts[1][shared] = ratio.low;
        parts[2][shared++] = ratio.high;
    }
    bool same_sweep = trial->terms->other_sweep ? shared == xs[0].count : 2 * shared >= xs[0].count;
    for (size_t k = 0; k < 3; k++) {
        sort_numbers(parts[k], shared);
        medians[k] = same_sweep ? parts[k][shared / 2] : UNKNOWN;
        free(parts[k]);
    }
    return judge_intervals(trial, "the curve", bounded(1, 1, 1), bounded(medians[0], medians[1], medians[2]), UNKNOWN);
}

static struct bounded level_cost(const struct cache_level *level, bool in_cycles) {
    return in_cycles ? bounded(level->cycles, level->cycles_low, level->cycles_high)
                     : bounded(level->ns, UNKNOWN, UNKNOWN);
}

/* Of a time, less is better. Of a rate or a size, more is. */
static struct bounded metric_cost(const struct result *result, const char *name) {
    FOR_EACH_ITEM (it, result->metrics)
        if (it->name && text_equal(it->name, name))
            return list_holds("cycles ticks ns ms", span_of(text_or(it->unit, "")))
                       ? bounded(it->value, it->low, it->high)
                       : bounded(1e9 / it->value, 1e9 / it->high, 1e9 / it->low);
    return bounded(UNKNOWN, UNKNOWN, UNKNOWN);
}

static void add(struct finding_list *all, struct finding found) {
    if (all->count < COUNT_OF(all->items))
        all->items[all->count++] = found;
}

static void judge_parts(const struct trial *trial, struct finding_list *all) {
    const struct result *a = trial->pair.first, *b = trial->pair.second;
    if (a->kind != RESULT_TRACE && a->series.count > 0)
        add(all, judge_curve(trial));
    for (size_t i = 0; i < smaller_size(a->levels.count, FINDINGS_LIMIT); i++)
        FOR_EACH_ITEM (new, b->levels) {
            const struct cache_level *old = &a->levels.items[i];
            bool in_cycles = known(old->cycles + new->cycles);
            if (old->name && new->name && text_equal(old->name, new->name) && (in_cycles || known(old->ns)))
                add(all, judge_intervals(trial, old->name, level_cost(old, in_cycles), level_cost(new, in_cycles),
                                         new->ns / old->ns));
        }
    FOR_EACH_ITEM (it, a->metrics)
        if (it->name && known(it->low + it->high) && !text_equal(text_or(it->unit, ""), "Hz") &&
            all->count < FINDINGS_LIMIT)
            add(all, judge_intervals(trial, it->name, metric_cost(a, it->name), metric_cost(b, it->name), UNKNOWN));
}

struct finding_list find_changes(const struct terms *terms, const struct allowance *allowance,
                                 struct result_pair pair) {
    const struct trial trial = {terms, allowance, pair};
    const struct result *a = pair.first, *b = pair.second;
    struct finding_list all = {0};
    if (!was_measured(a) || !was_measured(b) || terms->incomparable || a->kind == RESULT_GAPS)
        return all;
    if (known(a->cycles + b->cycles))
        add(&all, judge_intervals(&trial, "cycles", bounded(a->cycles, a->cycles_low, a->cycles_high),
                                  bounded(b->cycles, b->cycles_low, b->cycles_high), b->ns / a->ns));
    else if (known(a->cycles) || known(a->ticks) || known(a->in_ticks.min))
        add(&all, judge_ticks(&trial));
    else
        judge_parts(&trial, &all);
    return all;
}
