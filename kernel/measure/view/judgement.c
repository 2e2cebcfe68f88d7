#include "kernel/measure/view/judgement.h"

#include "kernel/measure/view/figure.h"

#define SAY(...) text_append(words.text, sizeof words.text, __VA_ARGS__)
#define CONTENDER(record, side)                                                                                        \
    {                                                                                                                  \
        value_text(record, side, NULL), value_number(record, side "_cycles"),                                          \
            value_number(record, side "_cycles_low"), value_number(record, side "_cycles_high"),                       \
            value_number(record, side "_ticks")                                                                        \
    }

bool judgement_decode(const struct value *record, struct judgement *out) {
    if (!record_is(record, "versus") && !record_is(record, "leak"))
        return false;
    *out = (struct judgement){
        .type = value_text(record, "type", ""),
        .name = value_text(record, "name", "?"),
        .verdict = value_text(record, "verdict", "?"),
        .reason = value_text(record, "reason", NULL),
        .warning = value_text(record, "warning", NULL),
        .note = value_text(record, "note", NULL),
        .winner = value_text(record, "winner", NULL),
        .cause = value_text(record, "cause", NULL),
        .params = value_get(record, "params"),
        .ratio = value_number(record, "ratio"),
        .ratio_low = value_number(record, "ratio_low"),
        .ratio_high = value_number(record, "ratio_high"),
        .t = value_number(record, "t"),
        .samples = value_number(record, "samples"),
        .old = CONTENDER(record, "old"),
        .new = CONTENDER(record, "new"),
        .is_unchanged = value_flag(record, "unchanged"),
    };
    return true;
}

/* A percentage is of time, so that a ratio of 0.6 is 40% faster. Bounds are given to two digits of their distance. */
static struct reason versus_words(const struct judgement *judgement, const char *old, const char *new) {
    struct reason words = {""};
    bool faster = text_equal(judgement->verdict, "faster");
    bool decided = faster || text_equal(judgement->verdict, "slower");
    bool in_times = faster && judgement->ratio <= 0.5;
    double sign = faster ? -100 : 100, change = in_times ? 1 / judgement->ratio : sign * (judgement->ratio - 1);
    double one = in_times ? 1 / judgement->ratio_low : sign * (judgement->ratio_low - 1);
    double other = in_times ? 1 / judgement->ratio_high : sign * (judgement->ratio_high - 1);
    int places = absolute(other - one) >= 10 ? 0 : absolute(other - one) >= 1 ? 1 : 2;
    const char *is = new[0] ? " is " : "";
    if (in_times)
        SAY("%s%s%.*f times as fast", new, is, change < 10, change);
    else if (decided)
        SAY("%s%s%.*f%% %s", new, is,
            absolute(change) < 0.1 ? 3
            : absolute(change) < 1 ? 2
                                   : 1,
            change, judgement->verdict);
    else if (text_equal(judgement->verdict, "same") && new[0])
        SAY("%s takes the same time as %s", new, old);
    else if (text_equal(judgement->verdict, "differs"))
        SAY("%s differs from %s", new, old);
    else
        SAY("%s%s%s", new, is, judgement->verdict);
    if (decided && !text_equal(old, "old"))
        SAY(" %s %s", in_times ? "as" : "than", old);
    if (decided && known(one + other))
        SAY(" (%.*f to %.*f)", places, smaller(one, other), places, larger(one, other));
    else if (known(one + other) && !text_equal(judgement->verdict, "differs"))
        SAY(" (%+.*f%% to %+.*f%%)", places, one, places, other);
    return words;
}

struct reason judgement_verdict(const struct judgement *judgement, const char *old, const char *new) {
    struct reason words = {""};
    struct figure samples = figure(judgement->samples, 0), t = figure(judgement->t, 1);
    if (text_equal(judgement->type, "versus"))
        return versus_words(judgement, old, new);
    if (!text_equal(text_or(judgement->cause, "time"), "time"))
        SAY("a leak");
    else if (text_equal(judgement->verdict, "leak"))
        SAY("a leak: its time depends on the input (t = %s in %s samples)", t.text, samples.text);
    else if (text_equal(judgement->verdict, "none-found"))
        SAY("no leak was found in %s samples (t = %s)", samples.text, t.text);
    else
        SAY("%s (t = %s in %s samples)", judgement->verdict, t.text, samples.text);
    return words;
}
