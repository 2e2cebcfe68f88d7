#include "kernel/measure/plan/plan_syntax.h"

#include "kernel/measure/plan/code_text.h"

enum { OPTION_WORDS_LIMIT = 128 };

static struct span unquoted(struct span text) {
    bool quoted = text.length >= 2 && (text.start[0] == '"' || text.start[0] == '\'') &&
                  text.start[text.length - 1] == text.start[0];
    return quoted ? (struct span){text.start + 1, text.length - 2} : text;
}

static bool check_user(enum setting_id id, unsigned users, struct reason *why) {
    if (settings[id].users & users)
        return true;
    if (users == USED_BY_PLAN && settings[id].carrier)
        return fail(why, "a plan holds machine code, not source text: write it with 'baretick image --%s', or use %s",
                    settings[id].name, settings[settings[id].carrier].name);
    return fail(why,
                users == USED_BY_PLAN ? "%s belongs on baretick's command line, not in a plan"
                                      : "--%s does not apply to this command",
                settings[id].name);
}

static bool lend_code(struct plan *plan, enum setting_id id, struct span text, struct reason *why) {
    size_t length;
    if (!code_text_measure(&settings[id], text, &length, why))
        return false;
    code_text_read(&settings[id], text, (uint8_t *)text.start);
    return plan_set_code(plan, id, (struct code){(const uint8_t *)text.start, length}, SOURCE_FILE, why);
}

/* As in INI files, a ; starts one only after a blank: in `run = a;b` it would hide half of what was meant. */
static struct span without_comment(struct span line) {
    line = span_trim(span_cut(&line, "#", NULL));
    for (size_t i = 0; i < line.length; i++)
        if (line.start[i] == ';' && (i == 0 || i + 1 == line.length || text_holds(" \t", line.start[i - 1])))
            return span_trim((struct span){line.start, i});
    return line;
}

static bool read_line(struct plan *plan, struct span line, bool lends, struct reason *why) {
    line = without_comment(line);
    if (line.length == 0)
        return true;
    for (size_t i = 0; i < line.length; i++)
        if ((uint8_t)line.start[i] >= 0x80)
            return fail(why, "character %zu is not plain ASCII; a no-break space or a curly quote, perhaps", i + 1);
    bool has_value;
    struct span name = span_trim(span_cut(&line, "=", &has_value));
    if (!has_value)
        return fail(why, "expected 'name = value', found '%.*s'", SPAN_ARGUMENTS(name));
    enum setting_id id;
    if (!setting_find(name, &id, why) || !check_user(id, USED_BY_PLAN, why))
        return false;
    enum setting_kind kind = settings[id].kind;
    if (kind == KIND_FLAG || kind == KIND_WHOLE || kind == KIND_REAL || kind == KIND_CHOICE)
        line = span_cut(&line, ";", NULL); /* These have no second half. */
    struct span value = unquoted(span_trim(line));
    return lends && settings[id].kind == KIND_HEX ? lend_code(plan, id, value, why)
                                                  : plan_set(plan, id, value, SOURCE_FILE, why);
}

static bool is_short_but_for_code(struct span text) {
    size_t counted = 0;
    while (text.length > 0 && counted <= PLAN_FILE_LIMIT_BYTES) {
        size_t before = text.length;
        struct span line = span_cut_line(&text), name = span_trim(span_cut(&line, "=", NULL));
        enum setting_id id;
        bool is_code =
            line.length > KIB && setting_find(name, &id, &(struct reason){0}) && settings[id].kind == KIND_HEX;
        counted += before - text.length - (is_code ? line.length : 0);
    }
    return counted <= PLAN_FILE_LIMIT_BYTES;
}

static bool read_text(struct plan *plan, struct span text, bool lends, struct reason *why) {
    if (text.length > PLAN_WHOLE_LIMIT_BYTES || !is_short_but_for_code(text))
        return fail(why, "larger than the limit of %zu KiB, or %zu MiB with machine code", PLAN_FILE_LIMIT_BYTES / KIB,
                    PLAN_WHOLE_LIMIT_BYTES / MIB);
    for (size_t i = 0; i < text.length; i++)
        if (text.start[i] == '\0')
            return fail(why, "holds NUL bytes, as UTF-16 does; save it as UTF-8");
    text = text_of_file(text);
    bool good = true;
    for (size_t number = 1; text.length > 0; number++) {
        struct span line = span_cut_line(&text);
        struct reason problem;
        if (!read_line(plan, line, lends, &problem) && good)
            good = fail(why, "line %zu: %s", number, problem.text);
    }
    return good;
}

bool plan_read_file(struct plan *plan, struct span text, struct reason *why) {
    if (text.length > PLAN_FILE_LIMIT_BYTES)
        return fail(why, "larger than the limit of %zu KiB", PLAN_FILE_LIMIT_BYTES / KIB);
    return read_text(plan, text, false, why);
}

bool plan_read_lending(struct plan *plan, char *text, size_t length, struct reason *why) {
    return read_text(plan, (struct span){text, length}, true, why);
}

static void write_value(const struct plan *plan, enum setting_id id, const struct sink *sink) {
    const char *value = plan_text(plan, id);
    if (settings[id].kind == KIND_HEX)
        code_text_write(&settings[id], plan_bytes(plan, id), sink);
    else
        sink_print(sink, "%s", value && value[0] ? value : settings[id].argument);
    sink_print(sink, "\n");
}

static void write_comment(void *ctx, const char *bytes, size_t length) {
    sink_print(ctx, "#%.*s", (int)length - 1, bytes + 1);
}

void plan_write_file(const struct plan *plan, const struct sink *sink) {
    const struct sink comments = {write_comment, (void *)sink};
    sink_print(sink, "# The plan that baretick follows when this volume boots: one 'name = value' to a\n"
                     "# line. Remove the # before a setting to change it.\n");
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        const struct setting *setting = &settings[id];
        bool is_offered = setting->users & USED_BY_IMAGE && !setting->rare && setting->kind != KIND_HEX;
        if (!is_offered && !(setting->users & USED_BY_PLAN && plan_given(plan, id)))
            continue;
        const char *value = plan_text(plan, id);
        bool lists = setting->kind == KIND_CHOICE && value;
        sink_print(sink, "\n");
        sink_paragraph(&comments, "", 2, "%s%s%s", setting->help, lists ? " Choices: " : "",
                       lists ? setting->argument : "");
        sink_print(sink, "%s%s = ", plan_given(plan, id) ? "" : "# ", setting->name);
        write_value(plan, id, sink);
    }
}

void plan_write_brief(const struct plan *plan, const struct sink *sink) {
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        if (!(settings[id].users & USED_BY_PLAN && plan_given(plan, id)))
            continue;
        sink_print(sink, "%s=", settings[id].name);
        write_value(plan, id, sink);
    }
}

/* Whether it is no-NAME, for a setting that is yes or no. */
static bool is_denial(struct span name, enum setting_id *id) {
    return span_is(span_cut(&name, "-_", NULL), "no") && setting_find(name, id, &(struct reason){0}) &&
           settings[*id].kind == KIND_FLAG;
}

bool plan_read_words(struct plan *plan, const char *const *words, size_t count, unsigned users, const char **operands,
                     size_t *operand_count, struct reason *why) {
    *operand_count = 0;
    for (size_t i = 0; i < count; i++) {
        const char *word = text_equal(words[i], "-o") ? "--output" : words[i];
        bool dashed = word[0] == '-' && word[1] != '\0', has_value;
        struct span value = span_of(word + (dashed ? 1 + (word[1] == '-') : 0));
        struct span name = span_cut(&value, "=", &has_value);
        enum setting_id id;
        /* A file name may hold an equals sign, so only a plan's words can be settings without their dashes. */
        if (!dashed && !(has_value && users == USED_BY_PLAN)) {
            operands[(*operand_count)++] = word;
            continue;
        }
        bool denies = !has_value && is_denial(name, &id);
        if ((!denies && !setting_find(name, &id, why)) || !check_user(id, users, why))
            return false;
        if (!has_value && settings[id].kind == KIND_FLAG)
            value = span_of(denies ? "no" : "yes");
        else if (!has_value && id == SETTING_EVENTS && users == USED_BY_LIST) /* There it only says what to list. */
            value = span_of("*");
        else if (!has_value && i + 1 < count)
            value = span_of(words[++i]);
        if (!plan_set(plan, id, value, SOURCE_ARGUMENTS, why))
            return false;
        if (settings[id].second_word && !has_value) {
            if (i + 1 == count || words[i + 1][0] == '-')
                return fail(why, "--%s needs two values: %s", settings[id].name, settings[id].argument);
            if (!plan_set(plan, settings[id].second_word, span_of(words[++i]), SOURCE_ARGUMENTS, why))
                return false;
        }
    }
    return true;
}

static bool split_words(char *line, const char **words, size_t *count, struct reason *why) {
    char *out = line;
    bool in_word = false, in_quotes = false;
    for (*count = 0; *line; line++) {
        bool blank = !in_quotes && (uint8_t)*line <= ' ';
        if (!blank && !in_word) {
            if (*count == OPTION_WORDS_LIMIT)
                return fail(why, "more than %d words", OPTION_WORDS_LIMIT);
            words[(*count)++] = out;
        }
        if (*line == '"')
            in_quotes = !in_quotes;
        else if (!blank)
            *out++ = *line;
        else if (in_word)
            *out++ = '\0';
        in_word = !blank;
    }
    *out = '\0';
    return !in_quotes || fail(why, "a quotation mark is not closed");
}

/* iPXE passes the name or the URL that it fetched. */
static bool names_program(const char *word) {
    struct span rest = span_of(word), part;
    bool is_path = false, more = true;
    for (rest = span_cut(&rest, "?", NULL); more; is_path |= more)
        part = span_cut(&rest, "/\\", &more);
    bool is_efi = part.length > 4 && span_is((struct span){part.start + part.length - 4, 4}, ".efi");
    return !text_holds(word, '=') && (is_efi || is_path || span_is(part, "baretick"));
}

static void name_stranger(const struct strangers *strangers, const char *word) {
    struct reason *named = strangers->named;
    text_append(named->text, sizeof named->text, "%s%.60s", named->text[0] ? " " : "", word);
}

/* Returns how many words are left. One with two dashes is nobody else's, and stays to be refused. */
static size_t drop_foreign_settings(const char **words, size_t count, const struct strangers *strangers) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i];
        bool dashed = word[0] == '-', has_value;
        bool is_flag = dashed && word[1] == '-' && word[2] && word[2] != '-';
        struct span rest = span_of(word + dashed + is_flag), name = span_cut(&rest, "=", &has_value);
        enum setting_id id;
        bool exact = is_denial(name, &id) || setting_find(name, &id, &(struct reason){0});
        bool in_plans = settings[id].users & USED_BY_PLAN;
        if ((exact && in_plans) || is_flag || !(dashed || has_value)) {
            words[kept++] = word;
            if (dashed && !has_value && settings[id].kind != KIND_FLAG && i + 1 < count)
                words[kept++] = words[++i];
            continue;
        }
        name_stranger(strangers, word);
        if (in_plans && name.length > 4 && span_distance(name, span_of(settings[id].name)) <= 2)
            text_append(strangers->named->text, sizeof strangers->named->text, " (did you mean %s?)",
                        settings[id].name);
    }
    return kept;
}

/* One with a star is nobody else's either. */
static bool add_pattern(struct plan *plan, const char *word, const struct strangers *strangers, struct reason *why) {
    struct plan_value before = plan->values[SETTING_RUN];
    bool added = plan_set(plan, SETTING_RUN, span_of(word), SOURCE_ARGUMENTS, why);
    if (!strangers || text_holds(word, '*') || (added && strangers->check(plan, why)))
        return added;
    plan->values[SETTING_RUN] = before;
    name_stranger(strangers, word);
    return true;
}

bool plan_read_options(struct plan *plan, char *line, const struct strangers *strangers, struct reason *why) {
    const char *words[OPTION_WORDS_LIMIT], *patterns[OPTION_WORDS_LIMIT];
    size_t count, pattern_count;
    if (!split_words(line, words, &count, why))
        return false;
    size_t first = count > 0 && (!strangers || names_program(words[0]));
    count = strangers ? drop_foreign_settings(words + first, count - first, strangers) : count - first;
    if (!plan_read_words(plan, words + first, count, USED_BY_PLAN, patterns, &pattern_count, why))
        return false;
    for (size_t i = 0; i < pattern_count; i++)
        if (!add_pattern(plan, patterns[i], strangers, why))
            return false;
    return true;
}
