/* The view for a comment on a pull request: a row for each result and verdict, with what changed first. */
#include "kernel/measure/view/layout.h"
#include "kernel/measure/view/words.h"
#include "tools/formats/formats.h"
#include "tools/results/race_gate.h"

enum part { CHANGED, OPEN, UNMEASURED, MEASURED, UNCHANGED, PART_COUNT };

static struct table_row *add_row(struct view *view, enum part part, const char *name, double order) {
    static const char *const titles[PART_COUNT] = {"Changed", "Undecided", "Not measured", "Results",
                                                   "No change found"};
    struct view_section *section = section_for(view, (enum view_place)(PLACE_HEAD + 1 + part), titles[part]);
    section->is_folded = part == UNCHANGED;
    return table_row_add(section_table(section, ""), name, known(order) ? order : 0);
}

/* An emulator has ticks alone. */
static void put_cost(struct table_row *row, const char *owner, struct contender cost) {
    struct curve_dot dot = {.y = known(cost.cycles) ? cost.cycles : cost.ticks, cost.low, cost.high};
    row_put_estimate(row, (struct heading){known(cost.cycles) ? "cycles" : "ticks", owner}, dot);
}

static void put_words(struct table_row *row, const char *words, const char *more) {
    row_put(row, (struct heading){"", .rank = 2, .holds_words = true},
            view_text(row->table->view, "%s%s%s", words, words[0] && more ? "; " : "", text_or(more, "")));
}

static void add_judgement(struct view *view, const struct judgement *it, double percent) {
    struct bounded ratio = {it->ratio, it->ratio_low, it->ratio_high};
    bool is_open = !known(ratio.high) || (known(percent) && gate_judge(ratio, percent) != GATE_WITHIN);
    is_open &= !is_excused(it);
    enum part part = !list_holds("same undecided none-found", span_of(it->verdict)) ? CHANGED
                     : is_open && !text_equal(it->verdict, "none-found")            ? OPEN
                                                                                    : UNCHANGED;
    struct table_row *row =
        add_row(view, part, label_with(it->name, it->params).text, part == CHANGED ? -it->ratio : 0);
    put_cost(row, "old", (struct contender){NULL, it->old.cycles, UNKNOWN, UNKNOWN, it->old.ticks});
    put_cost(row, "new", (struct contender){NULL, it->new.cycles, UNKNOWN, UNKNOWN, it->new.ticks});
    put_words(
        row,
        judgement_verdict(it, text_or(it->old.name, "old"), is_of_suite(it->name) ? "" : text_or(it->new.name, "new"))
            .text,
        part == UNCHANGED ? (it->is_unchanged ? "its code is unchanged" : it->warning)
                          : text_or(it->warning, text_or(it->reason, it->note)));
}

static void add_result(struct view *view, const struct comparison *comparison, const struct row *of, size_t side) {
    const struct result *first = row_result(of, 0), *result = row_result(of, side);
    struct verdict verdict = {.floor_ratio = UNKNOWN};
    char words[600] = "";
    if (!of->results[side] && !of->results[0])
        return;
    bool is_judged = side > 0 && row_judge(comparison, of, side, &verdict);
    enum part part = !was_measured(result)                                        ? UNMEASURED
                     : !is_judged || verdict.floor == CHANGE_UNKNOWN              ? MEASURED
                     : verdict.floor == CHANGE_UP || verdict.floor == CHANGE_DOWN ? CHANGED
                     : verdict.floor == CHANGE_NONE                               ? UNCHANGED
                                                                                  : OPEN;
    struct reason name = label_of(of->results[side] ? result : first);
    if (!text_equal(text_or(of->timer, "lfence"), "lfence"))
        text_append(name.text, sizeof name.text, " under %s", of->timer);
    struct table_row *row = add_row(view, part, name.text, part == CHANGED ? -verdict.floor_ratio : 0);
    for (size_t shown = 0; shown <= side; shown += larger_size(side, 1)) {
        const struct result *own = row_result(of, shown);
        put_cost(row, side > 0 ? (char[]){side_letter(shown), '\0'} : "",
                 (struct contender){NULL, own->cycles, own->cycles_low, own->cycles_high, own->ticks});
    }
    if (side == 0)
        row_put(row, (struct heading){"ns", .rank = 1}, figure_fitted(result->ns).text);
    text_format(words, sizeof words, "%s",
                !of->results[side]            ? "no such result"
                : result->status == STATUS_OK ? ""
                                              : status_name(result->status));
    if (!known(result->ticks) && known(result->in_ticks.median))
        text_append(words, sizeof words, "%smedian %.0f ticks", words[0] ? "; " : "", result->in_ticks.median);
    describe_metrics(result, true, words, sizeof words);
    describe_findings(result, words, sizeof words);
    put_words(row, is_judged ? verdict.words : words, text_or(result->warning, result->reason));
}

static void say(void *section, const char *text, size_t length) {
    if (section)
        section_say(section, TONE_PLAIN, "", "T%s.", text + 1);
}

static void add_gate(struct view_section *head, const struct comparison *comparison) {
    const struct recorded_run *run = comparison->sides->run;
    struct race_gate gate = {comparison->fail_above, .has_gaps = !run->end};
    for (size_t i = 0; i < run->count; i++)
        race_gate_add(&gate, run->records[i]->value);
    bool is_race = comparison->side_count == 1;
    bool passes = is_race ? race_gate_passes(&gate, &(struct sink){say, head})
                          : passes_gate(comparison, gate.percent, &(struct sink){say});
    if (!is_race || (passes && gate.excused == 0))
        section_say(head, TONE_PLAIN, "", "The gate %s, at a limit of %g%%.", passes ? "passed" : "failed",
                    gate.percent);
}

struct view *view_of_comment(const struct comparison *comparison) {
    struct view *view = view_new();
    struct view_section *head = section_add(view, PLACE_HEAD, "");
    struct judgement judgement;
    if (known(comparison->fail_above))
        add_gate(head, comparison);
    for (size_t side = 0; side < comparison->side_count; side++) {
        const struct recorded_run *run = comparison->sides[side].run;
        section_say(head, TONE_PLAIN, comparison->side_count > 1 ? (char[]){side_letter(side), '\0'} : "", "%s%s",
                    side_title(&comparison->sides[side]).text, run->end ? "" : "; it did not finish");
        for (size_t i = 0; i < run->count; i++)
            if (judgement_decode(run->records[i]->value, &judgement))
                add_judgement(view, &judgement, comparison->fail_above);
        FOR_EACH_ROW (row, comparison)
            if ((side > 0 || comparison->side_count == 1) &&
                !(run_terms_of(run->head).is_race && was_measured(row_result(row, side))))
                add_result(view, comparison, row, side);
    }
    for (size_t i = 0; i < comparison->warnings.count; i++)
        section_say(head, TONE_WARNING, "Warning", "%s", comparison->warnings.items[i]);
    return view;
}
