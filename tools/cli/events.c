#include "tools/cli/events.h"

#include <stdlib.h>

#include "kernel/measure/base/digits.h"
#include "kernel/measure/platform/event_table.h"
#include "kernel/measure/run/select.h"
#include "tools/cli/commands.h"
#include "tools/os/event_names.h"

/* What a target has to be, to count the events of the table that was opened. */
static char meant_for[EVENT_SIGNATURE_BYTES];

/* That of `event-cpu`, or the first that libpfm4 finds here: on a hybrid CPU, the P-cores'. Returns `meant_for`, or
 * NULL with the reason. */
static const char *open_table(const struct plan *plan, struct reason *why) {
    const char *given = plan_text(plan, SETTING_EVENT_CPU);
    struct cpu cpu;
    struct event_names names;
    bool found = false;
    cpu_identify(&this_cpu, &cpu);
    fail(why, "libpfm4 has no names for the events of this CPU (%s, family 0x%x, model 0x%x)", cpu.vendor, cpu.family,
         cpu.model);
    const struct event_table *listed = given ? event_table_named(span_of(given), why) : event_table_of(&cpu);
    for (size_t n = 0; !listed && !found && event_names_table(n, &names); n++)
        found = given ? text_equal(names.name, given) : names.is_present;
    if (listed)
        text_format(meant_for, sizeof meant_for, "%.*s", SPAN_ARGUMENTS(event_table_title(listed)));
    else if (found && names.is_present)
        event_table_signature(&cpu, cpu.hybrid && names.is_e_core, meant_for);
    else if (found)
        text_format(meant_for, sizeof meant_for, "%s", given);
    return (listed || found) && event_names_open(listed ? listed->name : names.name, why) ? meant_for : NULL;
}

struct nearest {
    struct span wanted;
    size_t distance;
    char name[PMU_EVENT_LIMIT_BYTES];
};

static void keep_nearest(void *ctx, const char *name, const char *description) {
    struct nearest *nearest = ctx;
    size_t distance = span_distance(nearest->wanted, span_of(name));
    if (distance < nearest->distance)
        text_format(nearest->name, sizeof nearest->name, "%s", name);
    nearest->distance = smaller_size(nearest->distance, distance);
}

static void list_generic(void (*visit)(void *ctx, const char *name, const char *description), void *ctx) {
    char name[PMU_EVENT_LIMIT_BYTES];
    for (enum pmu_kind kind = 0; kind < PMU_KIND_COUNT; kind++)
        if (pmu_kind_name(kind))
            visit(ctx, pmu_kind_name(kind),
                  kind >= PMU_PAGE_FAULTS ? "Generic; Linux counts it, with no PMU"
                  : kind >= PMU_APERF     ? "Generic; in the image"
                                          : "Generic");
    for (size_t n = 0; pmu_cache_name(n, name); n++)
        visit(ctx, name, "Generic; under Linux, on CPUs for which it has an event");
}

/* What was meant as EVENT.UMASK in hex, or has been resolved already, is for the core's parser to explain. */
static bool may_be_name(struct span word) {
    bool labelled, dotted;
    span_cut(&(struct span){word.start, word.length}, "@", &labelled);
    struct span head = span_cut(&(struct span){word.start, word.length}, ".", &dotted);
    size_t digits = head.length > 2 && head.start[0] == '0' && text_lower(head.start[1]) == 'x' ? 2 : 0;
    while (digits < head.length && digit_value(head.start[digits]) >= 0)
        digits++;
    return !labelled && !(dotted && digits == head.length) && word.length < PMU_EVENT_LIMIT_BYTES / 2;
}

/* perf's `cycles:u`. */
static void refuse_suffix(struct span word) {
    struct span suffix = word, event = span_cut(&suffix, ":", NULL);
    if (list_holds("u k uk ku", suffix) && pmu_event_parse(event, &(struct pmu_event){0}, &(struct reason){0}))
        die(EXIT_BAD_INPUT, "the event '%.*s': --rings chooses where to count, for all events at once",
            SPAN_ARGUMENTS(word));
}

static _Noreturn void refuse_name(const char *table, struct span word, const char *cause) {
    struct nearest nearest = {word, SIZE_MAX};
    list_generic(keep_nearest, &nearest);
    if (!table)
        die(EXIT_BAD_INPUT,
            "there is no generic event '%.*s'; the nearest is '%s', and a raw one is EVENT.UMASK in hex. As for "
            "vendors' names, %s",
            SPAN_ARGUMENTS(word), nearest.name, cause);
    event_names_list(keep_nearest, &nearest);
    die(EXIT_BAD_INPUT,
        "there is no event '%.*s' on %s (%s); the nearest is '%s', and 'baretick list --events' has all",
        SPAN_ARGUMENTS(word), table, cause, nearest.name);
}

void events_resolve(struct plan *plan, bool for_a_stick) {
    const char *table = NULL;
    struct reason why;
    if (!plan_given(plan, SETTING_EVENTS) || !plan->keeps_event_names)
        return;
    plan->keeps_event_names = false;
    const char *given = plan_text(plan, SETTING_EVENT_CPU);
    if (given && !glob_matches(span_of("cpuid-*"), given) && !event_table_named(span_of(given), &why) &&
        !(table = open_table(plan, &why)))
        die(EXIT_BAD_INPUT, "%s", why.text);
    size_t capacity = (PMU_EVENTS_LIMIT + PMU_ADDED_EVENTS + 1) * PMU_EVENT_LIMIT_BYTES, count = 0, length = 0;
    char *list = allocate(capacity, 1);
    for (struct span word, rest = span_of(plan_text(plan, SETTING_EVENTS)); span_next_word(&rest, &word);) {
        struct pmu_event event;
        char raw[PMU_EVENT_LIMIT_BYTES] = "";
        if (++count > PMU_EVENTS_LIMIT + PMU_ADDED_EVENTS)
            die(EXIT_BAD_INPUT, "there are more than %d events", PMU_EVENTS_LIMIT);
        if (!pmu_event_parse(word, &event, &why)) {
            refuse_suffix(word);
            if (!may_be_name(word))
                die(EXIT_BAD_INPUT, "%s", why.text);
            if (for_a_stick && !plan_given(plan, SETTING_EVENT_CPU))
                refuse_name(NULL, word, "a stick needs its CPU named for them, as in --event-cpu zen4");
            if ((!table && !(table = open_table(plan, &why))) || !event_names_encode(word, &event, &why))
                refuse_name(table, word, why.text);
            pmu_event_spell(&event, raw);
        }
        text_format(list + length, capacity - length, ",%.*s%s%s", (int)word.length, word.start, raw[0] ? "@" : "",
                    raw);
        length += strlen(list + length);
    }
    set_or_die(plan, SETTING_EVENTS, span_of(list));
    if (table)
        set_or_die(plan, SETTING_EVENT_CPU, span_of(table));
    free(list);
}

struct listing {
    const char *const *patterns;
    size_t count, shown;
};

/* A pattern with no wildcard may stand anywhere in a name, as with `perf list`. */
static bool is_wanted(const struct listing *listing, const char *name) {
    bool wanted = listing->count == 0;
    for (size_t i = 0; i < listing->count && !wanted; i++) {
        char *pattern = allocate_text(strpbrk(listing->patterns[i], "*?[") ? "%s" : "*%s*", listing->patterns[i]);
        for (char *c = pattern; *c; c++)
            *c = text_lower(*c);
        wanted = glob_matches(span_of(pattern), name);
        free(pattern);
    }
    return wanted;
}

static void print_event(void *ctx, const char *name, const char *description) {
    struct listing *listing = ctx;
    struct pmu_event event;
    char raw[PMU_EVENT_LIMIT_BYTES] = "";
    if (!is_wanted(listing, name))
        return;
    if (!pmu_event_parse(span_of(name), &event, &(struct reason){0}) &&
        event_names_encode(span_of(name), &event, &(struct reason){0}))
        pmu_event_spell(&event, raw);
    printf("%-48s %-8s %.*s\n", name, raw, (int)strcspn(description, "\n"), description);
    listing->shown++;
}

void events_list(const struct plan *plan, const char *const *patterns, size_t count) {
    struct listing listing = {patterns, count};
    struct reason why;
    char names[2000] = "";
    struct event_names other;
    for (size_t n = 0; event_names_table(n, &other); n++) {
        const struct event_table *listed = event_table_named(span_of(other.name), &why);
        struct span title = listed ? event_table_title(listed) : span_of(other.name);
        if ((listed && text_equal(listed->name, other.name)) || (!listed && other.is_present))
            text_append(names, sizeof names, " %.*s", SPAN_ARGUMENTS(title));
    }
    const char *table = open_table(plan, &why);
    if (!table && plan_given(plan, SETTING_EVENT_CPU))
        die(EXIT_BAD_INPUT, "%s", why.text);
    list_generic(print_event, &listing);
    if (table)
        event_names_list(print_event, &listing);
    (void)fflush(stdout);
    if (!table)
        warn("%s: give those as EVENT.UMASK in hex", why.text);
    if (listing.shown == 0)
        die(EXIT_BAD_INPUT, "no event matches '%s'", patterns[0]);
    if (count == 0 && names[0])
        warn("--event-cpu NAME lists another CPU's events. The names are%s", names);
}
