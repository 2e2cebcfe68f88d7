/* What the parts of the layout share. */
#include "kernel/measure/view/parts.h"

struct reason run_label(const struct run_terms *run, const char *name) {
    struct reason label;
    text_format(label.text, sizeof label.text, "%s%s%s", run->name, run->name[0] && name[0] ? " " : "", name);
    return label;
}

struct curve_dot entry_cost(const struct entry *entry) {
    const struct result *result = entry->result;
    bool noisy = result->status == STATUS_NOISY;
    return entry->run->emulated
               ? (struct curve_dot){NULL, 0, result->ticks, UNKNOWN, UNKNOWN, noisy}
               : (struct curve_dot){NULL, 0, result->cycles, result->cycles_low, result->cycles_high, noisy};
}

void entry_say(const struct entry *entry, const char *label, const char *format, ...) {
    char text[1500], line[1600];
    FORMAT_INTO(text, sizeof text, format);
    if (!text[0])
        return;
    const char *side = entry->run->name;
    enum tone tone = tone_of(label);
    text_format(line, sizeof line, "%s%s%s%s%s", side, side[0] ? ": " : "", label, label[0] ? ": " : "", text);
    if (entry->cell)
        section_footnote(entry->section, entry->cell, line + (side[0] ? strlen("A: ") : 0));
    else if (entry->row)
        row_say(entry->row, tone, "%s", line);
    else if (entry->shares_section)
        section_remark(entry->section, label, run_label(entry->run, label_of(entry->result).text).text, text,
                       !list_holds("note warning", span_of(label)));
    else
        section_say(entry->section, tone, "", "%s", line);
}

static void say_noise(const struct entry *entry, const char *reason) {
    const struct layout *layout = entry->layout;
    bool is_alone = !entry->row && !entry->shares_section;
    if ((layout->verbose && !entry->shares_section) || (is_alone && !layout->noise)) {
        entry_say(entry, "noisy", "%s", reason);
        return;
    }
    if (is_alone)
        entry_say(entry, "noisy", "the reason is at the end");
    section_remark(layout->noise ? layout->noise : entry->section, "? noisy",
                   run_label(entry->run, label_of(entry->result).text).text, reason, false);
}

void entry_say_notes(const struct entry *entry) {
    static const char of_the_clock[] = "the core's clock moved"; /* The report gives its range for the whole run. */
    FOR_EACH_ITEM (note, entry->result->notes)
        if (!span_is(span_head(span_of(*note), sizeof of_the_clock - 1), of_the_clock) ||
            !(entry->layout->brief || entry->shares_section))
            entry_say(entry, "note", "%s", *note);
}

void entry_say_remarks(const struct entry *entry) {
    const struct result *result = entry->result;
    const char *reason = text_or(result->reason, "no reason given");
    if (result->status == STATUS_NOISY)
        say_noise(entry, reason);
    else if (result->status != STATUS_OK)
        entry_say(entry, status_name(result->status), "%s", reason);
    else if (!entry->run->emulated) /* An emulated run says so once. */
        entry_say(entry, "note", "%s", text_or(result->reason, ""));
    entry_say(entry, "warning", "%s", text_or(result->warning, ""));
    entry_say_notes(entry);
}

/* Of several, it runs along a function's argument or size. */
static const struct value *axis_of(const struct run_terms *run, const struct value *params) {
    const struct value *axis = NULL;
    FOR_EACH_VALUE (member, params) {
        const char *key = text_or(member->key, "");
        bool is_arg = text_equal(key, "arg"), is_bytes = text_equal(key, "bytes");
        bool is_lone = is_arg ? run->lone_arg : is_bytes ? run->lone_bytes : run->lone_sweep;
        if (member->kind == VALUE_NUMBER && key[0] && !is_lone && (!axis || is_arg || is_bytes))
            axis = member;
    }
    return axis;
}

struct sweep_place sweep_place_of(const struct run_terms *run, const struct value *params) {
    const struct value *axis = axis_of(run, params);
    struct sweep_place place = {axis ? axis->key : NULL, axis ? axis->number : 0};
    FOR_EACH_VALUE (member, params) {
        char *list = member->kind == VALUE_NUMBER ? place.numbers : place.words;
        if (member == axis)
            continue;
        text_append(list, sizeof place.words, "%s%s=", list[0] ? ", " : "", text_or(member->key, ""));
        value_describe(member, list, sizeof place.words);
    }
    return place;
}
