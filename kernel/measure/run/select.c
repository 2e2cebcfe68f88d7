#include "kernel/measure/run/select.h"

#include "kernel/measure/base/maths.h"
#include "kernel/measure/suites/suite.h"

extern const struct benchmark_family __start_benchmarks[], __stop_benchmarks[]; /* NOLINT: the linker's names. */

/* Goes through the user's own benchmarks, those of the user's suite, and then the built-in ones. */
struct walk {
    const struct user_code *user;
    struct span pattern; /* Decides which generated families are entered. */
    bool everywhere;     /* Enters them all. */

    const struct benchmark_family *family; /* NULL among the user's. */
    size_t index;                          /* Within those, counting from 1. */
    size_t passed;                         /* How many came before them, entered or not. */
    const char *name;
    char made_name[GENERATED_NAME_BYTES];
    struct code suite; /* What is left of it. */
    struct suite_item item;
};

static bool is_in_suite(const struct walk *walk) {
    return !walk->family && walk->index > walk->user->count;
}

static const struct generated_family *generator_of(const struct benchmark_family *family) {
    return family && family->count == 0 ? (const struct generated_family *)family->first : NULL;
}

static size_t size_of(const struct benchmark_family *family) {
    return generator_of(family) ? generator_of(family)->count() : family->count;
}

/* As `isa*` and `isa.add.*` ask for `isa.*`. */
static bool asks_for(struct span pattern, const struct generated_family *family) {
    struct span whole = span_of(family->whole.name), first_part = span_cut(&whole, ".", NULL);
    return pattern.length >= first_part.length && memcmp(pattern.start, first_part.start, first_part.length) == 0;
}

static bool walk_on(struct walk *walk) {
    for (;;) {
        const struct generated_family *generator = generator_of(walk->family);
        size_t size = walk->family ? size_of(walk->family) : walk->user->count + walk->user->suite_count;
        if (walk->index < size && (!generator || walk->everywhere || asks_for(walk->pattern, generator))) {
            if (generator)
                generator->name(walk->index, walk->made_name);
            size_t index = walk->index++;
            walk->suite = index == walk->user->count ? plan_bytes(walk->user->plan, SETTING_SUITE_BASE64) : walk->suite;
            if (is_in_suite(walk))
                suite_take(&walk->suite, ITEM_BENCHMARK, &walk->item);
            walk->name = generator           ? walk->made_name
                         : walk->family      ? walk->family->first[index].name
                         : is_in_suite(walk) ? walk->item.name
                                             : walk->user->benchmarks[index].benchmark.name;
            return true;
        }
        walk->passed += size;
        walk->index = 0;
        walk->family = walk->family ? walk->family + 1 : __start_benchmarks;
        if (walk->family == __stop_benchmarks)
            return false;
    }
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
        } else if (at < pattern.length && element_takes(pattern, &at, text_lower(*name))) {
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

/* `isa.sete.*` spells the alias out. `isa.set*` does not, or it would measure one thing twice. */
static bool is_unwanted_alias(const struct walk *walk) {
    const struct generated_family *generator = generator_of(walk->family);
    if (!generator || !generator->is_alias(walk->index - 1))
        return false;
    struct span rest = span_of(walk->name);
    span_cut(&rest, ".", NULL);
    struct span alias = span_cut(&rest, ".", NULL);
    for (struct span words = walk->pattern; words.length > 0;) {
        struct span word = span_cut(&words, ".*", NULL);
        if (word.length == alias.length && memcmp(word.start, alias.start, alias.length) == 0)
            return false;
    }
    return true;
}

static bool is_unwanted_check(const struct walk *walk) {
    return walk->family && walk->family->count > 0 && walk->family->first[walk->index - 1].flags & BENCH_CHECK &&
           !span_is(span_head(walk->pattern, strlen("check")), "check");
}

static bool walk_to_match(struct walk *walk) {
    while (walk_on(walk))
        if ((glob_matches(walk->pattern, walk->name) && !is_unwanted_alias(walk) && !is_unwanted_check(walk)) ||
            (is_in_suite(walk) && glob_matches(walk->pattern, (const char *)walk->item.data.bytes)))
            return true;
    return false;
}

/* A pattern that matches nothing else, such as `*vpermb*`, is tried on the generated families too. */
static struct walk walk_for(const struct user_code *user, struct span pattern) {
    return (struct walk){user, pattern, .everywhere = !walk_to_match(&(struct walk){user, pattern})};
}

static bool suggest(const struct user_code *user, struct span pattern, struct reason *why) {
    enum { SUGGESTIONS = 4 };
    size_t nearest = SIZE_MAX, offered = 0;
    const char *listed = "";
    for (struct walk walk = {user, pattern}; walk_on(&walk);)
        nearest = smaller_size(nearest, nearness(pattern, walk.name));
    fail(why, "no benchmark matches '%.*s'", SPAN_ARGUMENTS(pattern));
    for (struct walk walk = {user, pattern}; offered < SUGGESTIONS && walk_on(&walk);) {
        if (nearness(pattern, walk.name) != nearest)
            continue;
        text_append(why->text, sizeof why->text, "%s%s", offered++ ? ", " : "; nearest: ", walk.name);
        listed = generator_of(walk.family) ? walk.family->first->name : listed;
    }
    text_append(why->text, sizeof why->text, " ('baretick list%s%s' names them all)", *listed ? " " : "", listed);
    return false;
}

static bool takes_sweep(const struct plan *plan, const struct benchmark *benchmark) {
    for (size_t i = 0; benchmark->parameters && i < PARAMETER_LIMIT && benchmark->parameters[i].name; i++)
        if (parameter_is_swept(plan, &benchmark->parameters[i]))
            return true;
    return false;
}

static bool check_sweep(const struct plan *plan, const struct user_code *user, struct reason *why) {
    struct sweep_setting sweep;
    bool taken = !plan_sweep(plan, &sweep);
    for (size_t i = 0; !taken && i < user->count; i++)
        taken = takes_sweep(plan, &user->benchmarks[i].benchmark);
    struct span pattern;
    for (struct span rest = span_of(plan_text(plan, SETTING_RUN)); !taken && span_next_word(&rest, &pattern);)
        for (struct walk walk = walk_for(user, pattern); !taken && walk_to_match(&walk);)
            taken = walk.family && walk.family->count > 0 && takes_sweep(plan, &walk.family->first[walk.index - 1]);
    return taken || fail(why, "nothing that is measured depends on the sweep's %s (letter case counts)", sweep.name);
}

bool select_check(const struct plan *plan, struct reason *why) {
    static struct user_code user; /* Too large for the firmware's stack. Nothing in it is used again. */
    if (!suite_check(plan, why) || !user_code_read(plan, &user, why))
        return false;
    struct span pattern;
    for (struct span rest = span_of(plan_text(plan, SETTING_RUN)); span_next_word(&rest, &pattern);) {
        struct walk walk = walk_for(&user, pattern);
        if (walk_to_match(&walk))
            continue;
        if (span_is(pattern, USER_SNIPPET_NAME))
            return fail(why, "'" USER_SNIPPET_NAME "' is your own snippet; give one with --asm");
        return suggest(&user, pattern, why);
    }
    return check_sweep(plan, &user, why);
}

static bool is_hidden(const struct walk *walk) {
    for (size_t i = 0; walk->family && i < walk->user->count; i++)
        if (text_equal(walk->user->benchmarks[i].benchmark.name, walk->name))
            return true;
    return false;
}

static const struct benchmark *benchmark_at(const struct walk *walk, struct arena *arena) {
    size_t index = walk->index - 1;
    if (generator_of(walk->family))
        return generator_of(walk->family)->make(index, arena);
    if (is_in_suite(walk))
        return suite_benchmark(walk->user->plan, &walk->item, arena);
    return walk->family ? &walk->family->first[index] : &walk->user->benchmarks[index].benchmark;
}

static bool select_matches(const char *patterns, struct arena *arena, bool *taken, struct selection *out) {
    struct span pattern;
    for (struct span rest = span_of(patterns); span_next_word(&rest, &pattern);)
        for (struct walk walk = walk_for(&out->user, pattern); walk_to_match(&walk);) {
            bool *is_taken = &taken[walk.passed + walk.index - 1];
            if (*is_taken || is_hidden(&walk))
                continue;
            *is_taken = true;
            out->benchmarks[out->count] = benchmark_at(&walk, arena);
            if (!out->benchmarks[out->count++])
                return false;
        }
    return true;
}

bool selection_make(const struct plan *plan, struct arena *arena, struct selection *out, struct reason *why) {
    const struct user_code *user = &out->user;
    user_code_read(plan, &out->user, &(struct reason){0});
    size_t total = user->count + user->suite_count;
    for (const struct benchmark_family *family = __start_benchmarks; family < __stop_benchmarks; family++)
        total += size_of(family);
    out->count = 0;
    out->benchmarks = ARENA_ARRAY(arena, const struct benchmark *, total);
    bool *taken = ARENA_ARRAY(arena, bool, total), picked[ORIGIN_COUNT] = {false};
    bool fits =
        out->benchmarks && taken && select_matches(plan_text(plan, SETTING_RUN), arena, memset(taken, 0, total), out);
    bool takes_suite = user->suite_count > 0;
    for (size_t i = 0; fits && i < user->suite_count; i++)
        takes_suite &= !taken[user->count + i];
    if (!fits || (takes_suite && !select_matches(SUITE_PREFIX "*", arena, taken, out)))
        return fail(why, "%zu KiB of memory is too little for so many benchmarks", arena->size_bytes / KIB);

    for (size_t i = 0; i < user->count; i++)
        picked[user->benchmarks[i].origin] |= taken[i];
    for (size_t i = 0; i < user->count; i++)
        if (!picked[user->benchmarks[i].origin])
            out->benchmarks[out->count++] = &user->benchmarks[i].benchmark;
    return true;
}

const struct benchmark *select_generated(size_t index) {
    for (const struct benchmark_family *family = __start_benchmarks; family < __stop_benchmarks; family++)
        if (generator_of(family) && index-- == 0)
            return family->first;
    return NULL;
}
