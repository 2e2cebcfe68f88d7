#include "tools/results/race_gate.h"

#include "kernel/measure/view/words.h"

#define SAY(...) (text_format(text, sizeof text, __VA_ARGS__), sink->write(sink->ctx, text, strlen(text)))

bool is_excused(const struct judgement *judgement) {
    return judgement->is_unchanged && judgement->ratio_low <= 1 && judgement->ratio_high >= 1;
}

/* As at the gate of `compare`: noise makes unchanged code read faster as often as slower. */
void race_gate_add(struct race_gate *gate, const struct value *record) {
    struct judgement it;
    gate->has_gaps |= record_is(record, "result") && !list_holds("ok noisy", span_of(value_text(record, "status", "")));
    if (!record_is(record, "versus") || !judgement_decode(record, &it))
        return;
    enum gate_outcome outcome = gate_judge((struct bounded){it.ratio, it.ratio_low, it.ratio_high}, gate->percent);
    struct reason *names = &gate->names[text_equal(it.verdict, "differs") ? GATE_WITHIN : outcome];
    double limit = 1 + gate->percent / 100;
    gate->verdicts++;
    gate->has_gaps |= text_equal(it.verdict, "differs");
    if (is_excused(&it)) {
        gate->excused += outcome != GATE_WITHIN;
        gate->excess += (it.ratio > limit) - (it.ratio * limit < 1);
        names = it.ratio > limit ? &gate->by_chance : &gate->names[GATE_WITHIN];
    }
    text_append(names->text, sizeof names->text, "%s%s%s%s", names->text[0] ? ", " : "",
                label_with(it.name, it.params).text, it.new.name && !is_of_suite(it.name) ? " in " : "",
                is_of_suite(it.name) ? "" : text_or(it.new.name, ""));
}

bool race_gate_passes(const struct race_gate *gate, const struct sink *sink) {
    const char *slower = gate->names[GATE_SLOWER].text, *open = gate->names[GATE_UNDECIDED].text;
    char text[2 * sizeof(struct reason)];
    open = open[0] || gate->excess <= 0 ? open : gate->by_chance.text;
    bool is_whole = !gate->has_gaps && gate->verdicts > 0, passes = is_whole && !slower[0] && !open[0];
    if (slower[0])
        SAY("the gate failed: more than %g%% slower: %s", gate->percent, slower);
    if (open[0])
        SAY("the gate failed: undecided at a limit of %g%%: %s. Rerun with a larger --budget or on a quieter machine; "
            "under an emulator, add --icount",
            gate->percent, open);
    if (!is_whole)
        SAY("the gate failed: not everything was compared");
    if (passes && gate->excused > 0)
        SAY("the gate passed: %zu of the %zu could not be timed to within %g%%, but their code is unchanged",
            gate->excused, gate->verdicts, gate->percent);
    return passes;
}
