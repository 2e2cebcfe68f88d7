#include "kernel/measure/select.h"

#include "kernel/measure/slope.h"

extern const struct benchmark_family __start_benchmarks[], __stop_benchmarks[]; /* NOLINT: the linker's names. */

/* NULL past the last one. */
static const struct benchmark *built_in(size_t index) {
    for (const struct benchmark_family *family = __start_benchmarks; family < __stop_benchmarks; family++) {
        if (index < family->count)
            return &family->first[index];
        index -= family->count;
    }
    return NULL;
}

/* Whether the pattern's element at `*at` takes `c`. Steps over the element. */
static bool element_takes(struct span pattern, size_t *at, char c) {
    const char *p = pattern.start;
    char first = p[(*at)++];
    if (first != '[')
        return first == '?' || first == c;
    bool negated = *at < pattern.length && (p[*at] == '!' || p[*at] == '^'), found = false;
    for (*at += negated; *at < pattern.length && p[*at] != ']'; (*at)++) {
        char low = p[*at];
        if (*at + 2 < pattern.length && p[*at + 1] == '-' && p[*at + 2] != ']')
            *at += 2;
        found = found || (c >= low && c <= p[*at]);
    }
    return (*at)++ < pattern.length && found != negated;
}

bool glob_matches(struct span pattern, const char *name) {
    size_t at = 0, after_star = 0;
    const char *retry = NULL;
    while (*name) {
        if (at < pattern.length && pattern.start[at] == '*') {
            after_star = ++at;
            retry = name;
        } else if (at < pattern.length && element_takes(pattern, &at, *name)) {
            name++;
        } else if (retry) {
            at = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    while (at < pattern.length && pattern.start[at] == '*')
        at++;
    return at == pattern.length;
}

/* A pattern is near a name if it is near the whole of it, or near its first parts. */
static size_t nearness(struct span pattern, const char *name) {
    pattern = span_cut(&pattern, "*", NULL);
    struct span whole = span_of(name), start = {name, smaller_size(whole.length, pattern.length)};
    return smaller_size(2 * span_distance(pattern, whole), 2 * span_distance(pattern, start) + 1);
}

static bool suggest(struct span pattern, struct reason *why) {
    enum { SUGGESTIONS = 4 };
    const struct benchmark *benchmark;
    size_t nearest = SIZE_MAX, offered = 0;
    for (size_t i = 0; (benchmark = built_in(i)); i++)
        nearest = smaller_size(nearest, nearness(pattern, benchmark->name));
    fail(why, "no benchmark matches '%.*s'", SPAN_ARGUMENTS(pattern));
    for (size_t i = 0; (benchmark = built_in(i)) && offered < SUGGESTIONS; i++)
        if (nearness(pattern, benchmark->name) == nearest)
            text_append(why->text, sizeof why->text, "%s%s", offered++ ? ", " : "; nearest: ", benchmark->name);
    text_append(why->text, sizeof why->text, " ('baretick list' names them all)");
    return false;
}

bool select_check(const struct plan *plan, struct reason *why) {
    bool has_snippet = plan_given(plan, SETTING_ASM_HEX);
    if (plan_given(plan, SETTING_INIT_HEX) && !has_snippet)
        return fail(why, "there is init code but no snippet; give one with --asm");
    struct span pattern;
    for (struct span rest = span_of(plan_text(plan, SETTING_RUN)); span_next_word(&rest, &pattern);) {
        bool matched = has_snippet && glob_matches(pattern, USER_SNIPPET_NAME);
        for (size_t i = 0; !matched && built_in(i); i++)
            matched = glob_matches(pattern, built_in(i)->name);
        if (!matched && span_is(pattern, USER_SNIPPET_NAME))
            return fail(why, "'" USER_SNIPPET_NAME "' is your own snippet; give one with --asm");
        if (!matched)
            return suggest(pattern, why);
    }
    return true;
}

static void add_once(struct selection *selection, const struct benchmark *benchmark) {
    for (size_t i = 0; i < selection->count; i++)
        if (selection->benchmarks[i] == benchmark)
            return;
    if (selection->count < SELECTION_LIMIT)
        selection->benchmarks[selection->count++] = benchmark;
}

void select_benchmarks(const struct plan *plan, struct selection *out) {
    bool has_snippet = plan_given(plan, SETTING_ASM_HEX);
    out->count = 0;
    out->user = (struct benchmark){
        USER_SNIPPET_NAME,
        "Your own snippet",
        measure_snippet,
        .snippet = {.init = plan_code(plan, SETTING_INIT_HEX, out->user_init),
                    .body = plan_code(plan, SETTING_ASM_HEX, out->user_body)},
        .instructions = 1,
        .flags = BENCH_MEMORY,
    };
    struct span pattern;
    for (struct span rest = span_of(plan_text(plan, SETTING_RUN)); span_next_word(&rest, &pattern);) {
        if (has_snippet && glob_matches(pattern, USER_SNIPPET_NAME))
            add_once(out, &out->user);
        for (size_t i = 0; built_in(i); i++)
            if (glob_matches(pattern, built_in(i)->name))
                add_once(out, built_in(i));
    }
    if (has_snippet)
        add_once(out, &out->user);
}
