/* The check and the one spelling of each kind of value. */
#include "kernel/measure/base/maths.h"
#include "kernel/measure/harness/harness.h"
#include "kernel/measure/plan/settings.h"
#include "kernel/measure/plan/sweep.h"
#include "kernel/measure/platform/event_table.h"

enum { PATTERNS_LIMIT_BYTES = 4096 };

/* Adds the word of `list` that is nearest to the reason. Returns false. */
static bool suggest_word(const char *list, struct span word, struct reason *why) {
    struct span item, nearest = {0};
    for (struct span rest = span_of(list); span_next_word(&rest, &item);)
        if (!nearest.start || span_distance(word, item) < span_distance(word, nearest))
            nearest = item;
    text_append(why->text, sizeof why->text, "; the nearest is '%.*s'", SPAN_ARGUMENTS(nearest));
    return false;
}

/* Each of these appends the one spelling of a value to `out`, which has room for it. */

static bool normalise_number(const struct setting *setting, struct span value, char *out, double *number,
                             struct reason *why) {
    bool whole = setting->kind == KIND_WHOLE, fraction = false;
    *number = plain_number(value);
    span_cut(&(struct span){value.start, value.length}, ".", &fraction);
    if (!(*number >= setting->least && *number <= setting->most) || (whole && fraction))
        return fail(why, "%s must be a %s from %.15g to %.15g, in plain digits, not '%.*s'", setting->name,
                    whole ? "whole number" : "number", setting->least, setting->most, SPAN_ARGUMENTS(value));
    text_format(out, 32, whole ? "%.0f" : "%.9f", *number);
    for (size_t end = strlen(out); !whole && (out[end - 1] == '0' || out[end - 1] == '.'); end--) {
        whole = out[end - 1] == '.';
        out[end - 1] = '\0';
    }
    return true;
}

static bool normalise_flag(const struct setting *setting, struct span value, char *out, struct reason *why) {
    bool yes = list_holds("yes true on 1", value);
    if (!yes && !list_holds("no false off 0", value))
        return fail(why, "%s must be yes or no, not '%.*s'", setting->name, SPAN_ARGUMENTS(value)) ||
               suggest_word("yes no", value, why);
    text_format(out, 4, yes ? "yes" : "no");
    return true;
}

static void normalise_word(struct span word, char separator, char *out) {
    char *end = out + strlen(out);
    if (end != out)
        *end++ = separator;
    for (size_t i = 0; i < word.length; i++)
        *end++ = text_lower(word.start[i]);
    *end = '\0';
}

static bool normalise_timers(struct span value, char *out, struct reason *why) {
    struct span word;
    while (span_next_word(&value, &word)) {
        if (!span_is(word, "all") && !timer_named(word))
            return fail(why, "there is no timer '%.*s'; choose all, or from " TIMER_NAMES, SPAN_ARGUMENTS(word)) ||
                   suggest_word("all " TIMER_NAMES, word, why);
        if (!list_holds(out, word))
            normalise_word(word, ',', out);
    }
    return true;
}

/* Anything else could match no name, and might not survive the trip through a baretick.cfg. */
static bool is_pattern_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || text_holds(".-_*?[]!^/:<>()", c);
}

static bool normalise_patterns(struct span value, char *out, struct reason *why) {
    struct span word;
    while (span_next_word(&value, &word)) {
        for (size_t i = 0; i < word.length; i++)
            if (!is_pattern_character(text_lower(word.start[i])))
                return fail(why, "the pattern '%.*s' may hold only letters, digits, .-_/:<>() and the wildcards *?[]",
                            SPAN_ARGUMENTS(word));
        if (strlen(out) + word.length >= PATTERNS_LIMIT_BYTES)
            return fail(why, "the patterns are longer than %d characters in all", PATTERNS_LIMIT_BYTES);
        normalise_word(word, ' ', out);
    }
    return true;
}

static bool normalise_event_cpu(struct span value, char *out, struct reason *why) {
    const struct event_table *table = event_table_named(value, why);
    /* Any other single word may be a name that only libpfm4 knows. */
    for (size_t i = 0; !table && i < value.length; i++)
        if (!text_holds("abcdefghijklmnopqrstuvwxyz0123456789_-", text_lower(value.start[i])))
            return false;
    normalise_word(table ? event_table_title(table) : value, ' ', out);
    return true;
}

static bool normalise_events(struct span value, char *out, struct reason *why) {
    struct span word;
    struct pmu_event event;
    for (size_t count = 0; span_next_word(&value, &word); count++) {
        if (count == PMU_EVENTS_LIMIT + PMU_ADDED_EVENTS)
            return fail(why, "there are more than %d events", PMU_EVENTS_LIMIT);
        if (!pmu_event_parse(word, &event, why))
            return false;
        if (!list_holds(out, word))
            normalise_word(word, ',', out);
    }
    return true;
}

static bool normalise_numbers(const struct setting *setting, struct span value, char *out, struct reason *why) {
    static struct number_list list; /* Too large for the firmware's stack. */
    if (!number_list_read(setting->name, value, &list, why))
        return false;
    for (struct span word; span_next_word(&value, &word);)
        normalise_word(word, ',', out);
    return true;
}

static bool normalise_sweep(const struct setting *setting, struct span value, char *out, struct reason *why) {
    struct sweep_setting sweep;
    if (!sweep_read(value, &sweep, why))
        return false;
    text_format(out, SWEEP_NAME_BYTES + 1, "%s=", sweep.name);
    span_cut(&value, "=", NULL);
    return normalise_numbers(setting, value, out + strlen(out), why);
}

/* Its items are read once the function is known. Other characters might not survive the trip through a baretick.cfg. */
static bool normalise_args(struct span value, char *out, struct reason *why) {
    for (struct span rest = value; rest.length > 0;) {
        struct span word = span_cut(&rest, " \t\r\n", NULL);
        for (size_t i = 0; i < word.length; i++)
            if (!text_holds("abcdefghijklmnopqrstuvwxyz0123456789_.,+-*/%()[]", text_lower(word.start[i])))
                return fail(why,
                            "args may hold only numbers, n, + - * / %% ( ) and buffers such as u8[n], with commas "
                            "between them, not '%.*s'",
                            SPAN_ARGUMENTS(word));
        if (word.length > 0)
            normalise_word(word, ' ', out);
    }
    return true;
}

bool normalise_value(const struct setting *setting, struct span value, char *out, double *number, struct reason *why) {
    bool is_address;
    switch (setting->kind) {
    case KIND_FLAG:
        return normalise_flag(setting, value, out, why);
    case KIND_WHOLE:
    case KIND_REAL:
        return normalise_number(setting, value, out, number, why);
    case KIND_CHOICE:
        if (!list_holds(setting->argument, value))
            return fail(why, "%s must be %s, not '%.*s'", setting->name, setting->argument, SPAN_ARGUMENTS(value)) ||
                   suggest_word(setting->argument, value, why);
        normalise_word(value, ' ', out);
        *number = plain_number(value);
        return true;
    case KIND_TIMERS:
        return normalise_timers(value, out, why);
    case KIND_PATTERNS:
        return normalise_patterns(value, out, why);
    case KIND_SWEEP:
        return normalise_sweep(setting, value, out, why);
    case KIND_EVENT_CPU:
        return normalise_event_cpu(value, out, why);
    case KIND_EVENTS:
        return normalise_events(value, out, why);
    case KIND_NUMBERS:
        return normalise_numbers(setting, value, out, why);
    case KIND_ARGS:
        return normalise_args(value, out, why);
    case KIND_TARGET:
        if (list_holds("host qemu qemu-linux", value)) {
            normalise_word(value, ' ', out);
            return true;
        }
        span_cut(&(struct span){value.start, value.length}, "/:", &is_address);
        if (!is_address)
            return fail(why, "%s must be host, qemu, qemu-linux, a device's path or tcp:HOST:PORT, not '%.*s'",
                        setting->name, SPAN_ARGUMENTS(value));
        break;
    case KIND_HEX: /* plan.c decodes it. */
    case KIND_TEXT:
        break;
    }
    if (out[0]) { /* It repeats. */
        out += strlen(out);
        *out++ = '\n';
    }
    memcpy(out, value.start, value.length);
    out[value.length] = '\0';
    return true;
}
