#include "tools/results/gate.h"

#include <math.h>

#include "kernel/measure/base/maths.h"

enum { LISTED_LIMIT = 20, LONG_LIST = 100 };

/* How often the truth lies below a 95% interval. */
#define MISS_RATE 0.025
/* A busy sibling takes at most half of a core. So noise can double a time, to within an error of 2.5%, and no more. */
#define MOST_BY_NOISE 2.05

static double limit_of(double percent) {
    return 1 + percent / 100 + 1e-11; /* For a ratio that is the limit but for its rounding. */
}

enum gate_outcome gate_judge(struct bounded ratio, double percent) {
    return ratio.high <= limit_of(percent) ? GATE_WITHIN : ratio.low > limit_of(percent) ? GATE_SLOWER : GATE_UNDECIDED;
}

/* What became of a row. Those from EXCEEDED on fail the gate. */
enum fate { IGNORED, PASSED, NOT_JUDGED, BY_CHANCE, EXCEEDED, UNDECIDED, MISSING, BROKEN, FATE_COUNT };

/* Two runs cannot measure on, as `versus` does. So what reads within the limit also passes if both results are `ok`, or
 * the code is the same; and what reads above it, if both hold and it is no more than two such runs differ by. */
static enum fate fate_of(const struct finding *found, double percent) {
    enum gate_outcome outcome = gate_judge(found->ratio, percent);
    if (outcome == GATE_WITHIN || found->explained)
        return PASSED;
    if (outcome == GATE_SLOWER && found->change == CHANGE_UP)
        return EXCEEDED;
    if (!known(found->ratio.high))
        return UNDECIDED;
    if (found->ratio.value <= limit_of(percent))
        return found->steady || found->unchanged ? PASSED : UNDECIDED;
    if (found->unchanged && found->steady)
        return found->change == CHANGE_NONE ? PASSED : UNDECIDED;
    return found->unchanged && found->ratio.value <= MOST_BY_NOISE ? BY_CHANCE : UNDECIDED;
}

struct tally {
    size_t counts[FATE_COUNT];
    size_t unchanged, mirrored; /* Rows of unchanged code, and the noisy ones among them that read as much faster. */
};

static enum fate judge_row(const struct side *side, struct result_pair pair, double percent, struct tally *tally,
                           struct reason *why) {
    const struct result *a = pair.first, *b = pair.second;
    fail(why, "only A has it; if it was renamed or removed, record A again");
    if (!b)
        return a ? MISSING : IGNORED;
    if (!was_measured(b)) {
        fail(why, "%.40s%s%s", status_name(b->status), b->reason ? ": " : "", text_or(b->reason, ""));
        return b->status != STATUS_SKIPPED || (a && a->status != STATUS_SKIPPED) ? BROKEN : a ? IGNORED : NOT_JUDGED;
    }
    if (!a || !was_measured(a)) {
        fail(why, "A has no figure for it");
        return NOT_JUDGED;
    }
    struct finding_list all = find_changes(&side->terms, &side->allowance, pair);
    enum fate worst = all.count > 0 ? IGNORED : NOT_JUDGED;
    bool mirrored = false;
    fail(why, "%s", text_or(side->terms.incomparable, "it has no time to compare"));
    FOR_EACH_ITEM (found, all) {
        enum fate fate = fate_of(found, percent);
        mirrored |= found->unchanged && !found->steady && found->ratio.value * limit_of(percent) < 1;
        if (fate <= worst || worst == EXCEEDED)
            continue;
        worst = fate;
        *why = finding_words(found);
        if (a->status == STATUS_NOISY || b->status == STATUS_NOISY)
            text_append(why->text, sizeof why->text, "; the %s run is noisy",
                        b->status == STATUS_NOISY ? "new" : "old");
    }
    tally->unchanged += all.count > 0 && all.items->unchanged;
    tally->mirrored += mirrored;
    return worst;
}

/* Noise makes unchanged code read faster as often as slower, which the sign test checks. And even sound intervals miss
 * at their stated rate. Neither test has any power over a short list, so there each slower row needs a faster one. */
static bool chance_explains(const struct tally *tally) {
    double slower = (double)tally->counts[BY_CHANCE], faster = (double)tally->mirrored;
    double misses = MISS_RATE * (double)tally->unchanged, deviates = deviates_for(1);
    if (tally->unchanged < LONG_LIST)
        return slower <= faster;
    return slower - faster <= deviates * sqrt(slower + faster) || slower <= misses + deviates * sqrt(misses);
}

static bool side_passes(const struct comparison *comparison, size_t index, double percent, const struct sink *sink) {
    static const char *const titles[FATE_COUNT] = {[NOT_JUDGED] = "not judged", [BY_CHANCE] = "put down to chance",
                                                   [EXCEEDED] = "exceeded",     [UNDECIDED] = "undecided",
                                                   [MISSING] = "missing",       [BROKEN] = "no result"};
    const struct side *side = &comparison->sides[index];
    struct tally survey = {0}, tally = {0};
    struct reason why;
    char letter = side_letter(index);
    FOR_EACH_ROW (row, comparison)
        survey.counts[judge_row(side, (struct result_pair){row->results[0], row->results[index]}, percent, &survey,
                                &why)]++;
    FOR_EACH_ROW (row, comparison) {
        enum fate fate =
            judge_row(side, (struct result_pair){row->results[0], row->results[index]}, percent, &tally, &why);
        fate = fate == BY_CHANCE && !chance_explains(&survey) ? UNDECIDED : fate;
        if (tally.counts[fate]++ < LISTED_LIMIT && titles[fate])
            sink_paragraph(sink, "Gate:", 6, "%s: %s in %c: %s.", titles[fate], row_title(row).text, letter, why.text);
    }
    size_t failed = 0;
    for (enum fate fate = NOT_JUDGED; fate < FATE_COUNT; fate++) {
        if (tally.counts[fate] > LISTED_LIMIT)
            sink_line(sink, "Gate: %s: %zu more in %c.", titles[fate], tally.counts[fate] - LISTED_LIMIT, letter);
        failed += fate >= EXCEEDED ? tally.counts[fate] : 0;
    }
    if (tally.counts[UNDECIDED] > 0)
        sink_paragraph(sink, "Gate:", 6,
                       "rerun what is undecided for both A and %c, on one quiet machine and with a larger --budget, or "
                       "race the two versions with 'baretick versus'.",
                       letter);
    if (tally.counts[PASSED] + tally.counts[EXCEEDED] == 0)
        sink_line(sink, "Gate: no floor of %c could be judged against A, so nothing was checked.", letter);
    return tally.counts[PASSED] > 0 && failed == 0;
}

bool passes_gate(const struct comparison *comparison, double percent, const struct sink *sink) {
    bool passes = true;
    for (size_t side = 0; side < comparison->side_count; side++) {
        if (comparison->sides[side].run->problems > 0) {
            sink_line(sink, "Gate: %c is incomplete, so not everything was checked.", side_letter(side));
            passes = false;
        }
        if (side > 0)
            passes &= side_passes(comparison, side, percent, sink);
    }
    sink_line(sink, "Gate: %s, at a limit of %g%%.", passes ? "passed" : "failed", percent);
    return passes;
}
