#include "tools/results/parse.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>

#define JSMN_STATIC
#define JSMN_STRICT
#define JSMN_PARENT_LINKS
#include <jsmn.h>

#include "kernel/measure/base/maths.h"
#include "tools/support/tool.h"

enum { DEEPEST = 64, TOKENS_AT_ONCE = 256, TOO_DEEP = -100 };

/* At each closing bracket jsmn climbs from the last token to the open one, so its time grows with the square of the
 * depth. It stops when it runs out of tokens and can go on from there, which is when the depth is checked. */
static int tokenise(jsmn_parser *parser, struct span text, jsmntok_t *tokens) {
    int count = JSMN_ERROR_NOMEM;
    jsmn_init(parser);
    while (count == JSMN_ERROR_NOMEM) {
        int depth = 0;
        for (int open = parser->toksuper; open >= 0; open = tokens[open].parent)
            if (++depth > 2 * DEEPEST) /* A key is the parent of its value. */
                return TOO_DEEP;
        count = jsmn_parse(parser, text.start, text.length, tokens, parser->toknext + TOKENS_AT_ONCE);
    }
    return count;
}

/* jsmn neither decodes its tokens nor minds a comma that was lost between them. */
struct walk {
    const char *text, *at;
    const jsmntok_t *token, *end;
    struct arena *arena;
    int depth;
};

static bool take(struct walk *walk, char c) {
    walk->at += strspn(walk->at, " \t\r\n");
    return *walk->at == c && ++walk->at;
}

/* Nothing, unless the next token is of that type and comes next in the text. */
static struct span take_token(struct walk *walk, jsmntype_t type) {
    const jsmntok_t *token = walk->token;
    if (token == walk->end || token->type != type)
        return (struct span){0};
    const char *first = walk->text + token->start - (type == JSMN_STRING);
    if (!take(walk, *first) || walk->at != first + 1)
        return (struct span){0};
    if (type == JSMN_STRING || type == JSMN_PRIMITIVE)
        walk->at = walk->text + token->end + (type == JSMN_STRING);
    walk->token++;
    return (struct span){walk->text + token->start, (size_t)(token->end - token->start)};
}

static bool is_number(const struct walk *walk, const jsmntok_t *token) {
    return token->type == JSMN_PRIMITIVE && !text_holds("tfn", walk->text[token->start]);
}

/* More strictly than strtod, so that 0.25 which has lost its point is not taken for 25. */
static bool take_number(struct walk *walk, double *number) {
    const char *start = take_token(walk, JSMN_PRIMITIVE).start;
    if (!start)
        return false;
    const char *digits = start + (*start == '-');
    char *end;
    *number = strtod(start, &end);
    return end == walk->at && isdigit((uint8_t)digits[0]) && isdigit((uint8_t)end[-1]) &&
           (digits[0] != '0' || text_holds(".eE", digits[1]) || digits + 1 == end) && absolute(*number) <= DBL_MAX;
}

static uint32_t read_unit(const char *digits) {
    return (uint32_t)strtoul((const char[]){digits[0], digits[1], digits[2], digits[3], '\0'}, NULL, 16);
}

/* The character that the escape at `*at` stands for, and steps over it. 0 for half of a surrogate pair. */
static uint32_t read_escape(const char **at) {
    static const char escapes[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    *at += 2;
    if ((*at)[-1] != 'u')
        return (uint8_t)meanings[strchr(escapes, (*at)[-1]) - escapes];
    uint32_t point = read_unit(*at);
    *at += 4;
    if (point >> 10 == 0xd800 >> 10 && strncmp(*at, "\\u", 2) == 0 && read_unit(*at + 2) >> 10 == 0xdc00 >> 10) {
        point = 0x10000 + ((point & 0x3ff) << 10 | (read_unit(*at + 2) & 0x3ff));
        *at += 6;
    }
    return point >> 11 == 0xd800 >> 11 ? 0 : point;
}

static const char *take_text(struct walk *walk) {
    struct span token = take_token(walk, JSMN_STRING);
    char *text = token.start ? ARENA_ARRAY(walk->arena, char, token.length + 1) : NULL, *out = text;
    if (!text)
        return NULL;
    for (const char *at = token.start; at < token.start + token.length;) {
        if (*at != '\\') {
            *out++ = *at++;
            continue;
        }
        uint32_t point = read_escape(&at);
        int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        if (point == 0)
            return NULL;
        *out++ = (char)(more ? 0xff80U >> more | point >> 6 * more : point);
        while (more-- > 0)
            *out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    }
    *out = '\0';
    return text;
}

static bool is_points(const struct walk *walk, const jsmntok_t *list) {
    if (list->type != JSMN_ARRAY || list->size == 0 || walk->end - list <= 3 * list->size)
        return false;
    for (const jsmntok_t *pair = list + 1; pair <= list + 3 * list->size; pair += 3)
        if (pair->type != JSMN_ARRAY || pair->size != 2 || !is_number(walk, pair + 1) || !is_number(walk, pair + 2))
            return false;
    return true;
}

static bool take_points(struct walk *walk, struct value *value) {
    value->point_count = (uint32_t)walk->token->size;
    struct point *points = ARENA_ARRAY(walk->arena, struct point, value->point_count);
    value->points = points;
    bool good = points && take_token(walk, JSMN_ARRAY).start;
    for (size_t i = 0; good && i < value->point_count; i++)
        good = (i == 0 || take(walk, ',')) && take_token(walk, JSMN_ARRAY).start && take_number(walk, &points[i].x) &&
               take(walk, ',') && take_number(walk, &points[i].y) && take(walk, ']');
    return good && take(walk, ']');
}

static bool take_word(struct walk *walk, const char *word) {
    struct span token = take_token(walk, JSMN_PRIMITIVE);
    return token.length == strlen(word) && memcmp(token.start, word, token.length) == 0;
}

static bool take_members(struct walk *walk, struct value *container);

static bool take_value(struct walk *walk, struct value *container, const char *key) {
    const jsmntok_t *token = walk->token;
    if (token == walk->end)
        return false;
    if (token->type == JSMN_PRIMITIVE && walk->text[token->start] == 'n') /* What is not known is left out. */
        return take_word(walk, "null");
    enum value_kind kind = token->type == JSMN_STRING      ? VALUE_TEXT
                           : is_number(walk, token)        ? VALUE_NUMBER
                           : token->type == JSMN_PRIMITIVE ? VALUE_FLAG
                           : is_points(walk, token)        ? VALUE_POINTS
                           : token->type == JSMN_ARRAY     ? VALUE_LIST
                                                           : VALUE_OBJECT;
    struct value *value = value_append(container, key, kind);
    if (!value)
        return false;
    switch (kind) {
    case VALUE_TEXT:
        return (value->text = take_text(walk)) != NULL;
    case VALUE_NUMBER:
        return take_number(walk, &value->number);
    case VALUE_FLAG:
        value->flag = walk->text[token->start] == 't';
        return take_word(walk, value->flag ? "true" : "false");
    case VALUE_POINTS:
        return take_points(walk, value);
    default:
        return take_members(walk, value);
    }
}

static bool take_members(struct walk *walk, struct value *container) {
    bool is_list = container->kind == VALUE_LIST;
    const jsmntok_t *token = walk->token;
    if (++walk->depth >= DEEPEST || !take_token(walk, is_list ? JSMN_ARRAY : JSMN_OBJECT).start)
        return false;
    for (int i = 0; i < token->size; i++) {
        const char *key = NULL;
        if ((i > 0 && !take(walk, ',')) || (!is_list && !((key = take_text(walk)) != NULL && take(walk, ':'))) ||
            !take_value(walk, container, key))
            return false;
    }
    walk->depth--;
    return take(walk, is_list ? ']' : '}');
}

/* Fills in a record whose arena has room at least for the text, a result and one value. */
static bool build(struct record *record, struct span json, struct walk *walk) {
    walk->arena = &record->arena;
    record->json = walk->text = walk->at = memcpy(arena_take(walk->arena, json.length + 1, 1), json.start, json.length);
    struct result *result = ARENA_ARRAY(walk->arena, struct result, 1);
    struct value *value = value_record(walk->arena, NULL);
    record->value = value;
    if (!take_members(walk, value) || walk->at != walk->text + json.length)
        return false;
    if (record_is(value, "result")) {
        result_decode(value, walk->arena, result);
        record->result = result;
    }
    return true;
}

static struct record *from_tokens(struct span json, const jsmntok_t *tokens, int count, struct reason *why) {
    for (size_t room_bytes = 4 * json.length + 2 * sizeof(struct result);; room_bytes *= 2) {
        struct record *record = allocate(1, sizeof *record + room_bytes);
        struct walk walk = {.token = tokens, .end = tokens + count};
        record->arena = (struct arena){.base = (uint8_t *)(record + 1), .size_bytes = room_bytes};
        bool whole = build(record, json, &walk), fitted = !record->arena.refused;
        if (fitted && !whole)
            fail(why, "a record is damaged: it is not JSON near column %td", walk.at - walk.text + 1);
        else if (fitted && !value_text(record->value, "type", NULL))
            fail(why, "a record is damaged: it has no type");
        else if (fitted)
            return record;
        free(record);
        if (fitted)
            return NULL;
    }
}

struct record *parse_record(const char *text, size_t length, struct reason *why) {
    struct span json = span_trim((struct span){text, length});
    jsmntok_t *tokens = grow(NULL, 0, (json.length + TOKENS_AT_ONCE) * sizeof *tokens);
    jsmn_parser parser;
    int count = tokenise(&parser, json, tokens);
    struct record *record = count >= 0 ? from_tokens(json, tokens, count, why) : NULL;
    free(tokens);
    if (count == JSMN_ERROR_PART)
        fail(why, "a record is cut off: its line ends before it does");
    else if (count == TOO_DEEP)
        fail(why, "a record is damaged: it is nested too deeply");
    else if (count < 0)
        fail(why, "a record is damaged: it is not JSON near column %u", parser.pos + 1);
    return record;
}
