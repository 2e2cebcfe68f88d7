#include "tools/assembly/words.h"

#include <ctype.h>
#include <regex.h>
#include <search.h>
#include <stdlib.h>

enum { SEARCHED_BYTES = 300, PATTERNS_LIMIT = 128 };

static void **kept_blocks;
static size_t kept_count;

void *keep_block(void *block) {
    kept_blocks = grow(kept_blocks, kept_count, sizeof *kept_blocks);
    return kept_blocks[kept_count++] = block;
}

char *kept_span(struct span text) {
    return kept_text("%.*s", (int)text.length, text.start);
}

void kept_release(void) {
    while (kept_count > 0)
        free(kept_blocks[--kept_count]);
}

char *plain_text(struct span text) {
    static const char *const pairs[][2] = {{"\ufeff", ""},  {"\u200b", ""},  {"\u00a0", " "}, {"\u202f", " "},
                                           {"\u2212", "-"}, {"\u2013", "-"}, {"\f", " "},     {"\x1a", ""}};
    char *plain = kept(text.length + 1), *end = plain;
    bool quoted = false;
    for (size_t step; text.length > 0; text = (struct span){text.start + step, text.length - step}) {
        struct span colour[GROUPS], with = {text.start, 1};
        step = 1;
        if (*text.start == '\x1b' && find_pattern(text, "^\x1b\\[[0-9;]*m", colour)) {
            step = colour[0].length;
            continue;
        }
        for (size_t i = 0; !quoted && !isprint((uint8_t)*text.start) && i < COUNT_OF(pairs); i++) {
            if (starts_with(text, pairs[i][0])) {
                step = strlen(pairs[i][0]);
                with = span_of(pairs[i][1]);
            }
        }
        end = mempcpy(end, with.start, with.length);
        quoted = !text_holds("\r\n", *text.start) && quoted != (*text.start == '"');
    }
    return plain;
}

bool find_pattern(struct span text, const char *pattern, struct span groups[GROUPS]) {
    static const char *patterns[PATTERNS_LIMIT];
    static regex_t compiled[PATTERNS_LIMIT];
    size_t i = 0;
    while (patterns[i] && patterns[i] != pattern)
        i++;
    if (!patterns[i] && regcomp(&compiled[i], patterns[i] = pattern, REG_EXTENDED | REG_ICASE) != 0)
        die(EXIT_FELL_SHORT, "cannot compile the pattern %s", pattern);
    regmatch_t found[GROUPS] = {{0, (regoff_t)span_head(text, SEARCHED_BYTES).length}};
    if (regexec(&compiled[i], text.start, groups ? GROUPS : 0, found, REG_STARTEND) != 0)
        return false;
    for (i = 0; groups && i < GROUPS; i++)
        groups[i] = (struct span){found[i].rm_so < 0 ? "" : text.start + found[i].rm_so,
                                  (size_t)(found[i].rm_eo - found[i].rm_so)};
    return true;
}

bool matches(const char *text, const char *pattern) {
    return find_pattern(span_of(text), pattern, NULL);
}

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_symbol_character(char c) {
    return isalnum((uint8_t)c) || text_holds("_.$", c) || (uint8_t)c >= 0x80;
}

bool starts_with(struct span text, const char *prefix) {
    return text.length >= strlen(prefix) && span_is((struct span){text.start, strlen(prefix)}, prefix);
}

size_t token_length(struct span text) {
    size_t i = 1;
    if (text.start[0] == '\'' && text.length > 1) {
        i = text.start[1] == '\\' && text.length > 2 ? 3 : 2;
        return i + (i < text.length && text.start[i] == '\'');
    }
    if (text.start[0] != '"')
        return 1;
    while (i < text.length && text.start[i] != '"')
        i += text.start[i] == '\\' && i + 1 < text.length ? 2 : 1;
    return i + (i < text.length);
}

bool next_word(const char **at, struct span *word) {
    const char *c = *at;
    while (*c && (*c == '$' || !is_symbol_character(c[*c == '%' || *c == '\\'])))
        c += text_holds("\"'", *c) ? token_length((struct span){c, strnlen(c, SEARCHED_BYTES)}) : 1;
    *word = (struct span){c, *c != '\0'};
    while (is_symbol_character(c[word->length]))
        word->length++;
    *at = c + word->length;
    return word->length > 0;
}

bool mentions(const char *text, const char *list) {
    for (struct span word; next_word(&text, &word);)
        if (list_holds(list, word))
            return true;
    return false;
}

struct name {
    struct span text;
    void *value;
};

static int compare_names(const void *left, const void *right) {
    const struct span *a = left, *b = right;
    return a->length == b->length ? memcmp(a->start, b->start, a->length) : a->length < b->length ? -1 : 1;
}

void *names_add(void **names, struct span name, void *value) {
    struct name *entry = kept(sizeof *entry);
    *entry = (struct name){name, value};
    return (*(struct name **)tsearch(entry, names, compare_names))->value;
}

void *names_find(void *const *names, struct span name) {
    struct name **found = tfind(&name, names, compare_names);
    return found ? (*found)->value : NULL;
}

void names_free(void **names) {
    while (*names)
        tdelete(*(struct name **)*names, names, compare_names);
}
