#include "kernel/measure/functions/items.h"

#include "kernel/measure/base/maths.h"

enum { DEPTH_LIMIT = 16 };

static const struct {
    const char *name;
    uint32_t type;
} elements[] = {{"u8", TYPE_UNSIGNED + 1},  {"u16", TYPE_UNSIGNED + 2}, {"u32", TYPE_UNSIGNED + 4},
                {"u64", TYPE_UNSIGNED + 8}, {"i8", TYPE_SIGNED + 1},    {"i16", TYPE_SIGNED + 2},
                {"i32", TYPE_SIGNED + 4},   {"i64", TYPE_SIGNED + 8},   {"f32", TYPE_REAL + 4},
                {"f64", TYPE_REAL + 8},     {"char", TYPE_TEXT + 1}};

/* What cannot be read or computed is UNKNOWN, and so spreads to the result. */
struct term {
    long double value;
    bool is_real;
};

struct reader {
    struct span rest;
    const struct number *n;
    bool lacks_n;
};

/* The next character if it is one of these, or else 0. */
static char take_one_of(struct reader *reader, const char *set) {
    reader->rest = span_trim(reader->rest);
    if (reader->rest.length == 0 || !text_holds(set, *reader->rest.start))
        return '\0';
    reader->rest.length--;
    return *reader->rest.start++;
}

static struct term read_word(struct reader *reader) {
    const struct span rest = reader->rest;
    struct span word = {rest.start, 0};
    struct number number;
    bool is_real = false, is_hex = rest.length > 1 && text_lower(rest.start[1]) == 'x';
    for (char last = '\0'; word.length < rest.length; last = text_lower(rest.start[word.length++])) {
        char c = text_lower(rest.start[word.length]);
        if (text_holds("*/%() \t", c) || (text_holds("+-", c) && (last != 'e' || is_hex)))
            break;
        is_real = is_real || (text_holds(".e", c) && !is_hex);
    }
    reader->rest = (struct span){rest.start + word.length, rest.length - word.length};
    if (!span_is(word, "n"))
        return (struct term){number_read(word, &number) ? number_value(&number) : UNKNOWN, is_real};
    reader->lacks_n = !reader->n;
    return reader->n ? (struct term){number_value(reader->n), !reader->n->whole} : (struct term){UNKNOWN};
}

static struct term apply(struct term left, char operation, struct term right) {
    long double a = left.value, b = right.value, quotient = a / b, size = quotient < 0 ? -quotient : quotient;
    bool is_real = left.is_real || right.is_real;
    long double whole = size < 0x1p64L ? (long double)(uint64_t)size * (quotient < 0 ? -1 : 1) : UNKNOWN;
    return (struct term){operation == '+'   ? a + b
                         : operation == '-' ? a - b
                         : operation == '*' ? a * b
                         : operation == '%' ? a - whole * b
                         : is_real          ? quotient
                                            : whole,
                         is_real};
}

/* A level of 0 reads a sum, 1 a product and 2 a single operand. */
static struct term read_level(struct reader *reader, size_t level, int depth) { /* NOLINT(misc-no-recursion) */
    static const char *const operations[] = {"+-", "*/%"};
    if (depth > DEPTH_LIMIT)
        return (struct term){UNKNOWN};
    if (level < COUNT_OF(operations)) {
        struct term term = read_level(reader, level + 1, depth);
        for (char operation; (operation = take_one_of(reader, operations[level]));)
            term = apply(term, operation, read_level(reader, level + 1, depth));
        return term;
    }
    char opening = take_one_of(reader, "(+-");
    if (!opening)
        return read_word(reader);
    struct term inner = read_level(reader, opening == '(' ? 0 : level, depth + 1);
    if (opening != '(')
        return apply((struct term){0}, opening, inner);
    return take_one_of(reader, ")") ? inner : (struct term){UNKNOWN};
}

bool item_read(struct span text, const struct number *n, struct item *out, struct reason *why) {
    bool is_buffer, is_closed = true;
    text = span_trim(text);
    struct span rest = text, head = span_trim(span_cut(&rest, "[", &is_buffer));
    struct reader reader = {is_buffer ? span_cut(&rest, "]", &is_closed) : text, n};
    *out = (struct item){is_buffer ? ITEM_BUFFER : span_is(text, "null") ? ITEM_NULL : ITEM_NUMBER};
    if (out->kind == ITEM_NULL)
        return true;
    for (size_t i = 0; is_buffer && i < COUNT_OF(elements); i++)
        out->type = span_is(head, elements[i].name) ? elements[i].type : out->type;
    if (is_buffer && !out->type)
        return fail(why, "'%.*s' is not u8, u16, u32, u64, i8, i16, i32, i64, f32, f64 or char", SPAN_ARGUMENTS(head));
    struct term term = read_level(&reader, 0, 0);
    out->value = number_of(term.value);
    out->is_real = term.is_real;
    if (reader.lacks_n)
        return fail(why, "n has no value; give it with --arg");
    return (known(out->value.real) && reader.rest.length == 0 && is_closed && rest.length == 0) ||
           fail(why, "'%.*s' has no value; write a number, an expression such as 2*n+1, or a buffer such as u8[n]",
                SPAN_ARGUMENTS(text));
}

const char *element_name(uint32_t type) {
    for (size_t i = 0; i < COUNT_OF(elements); i++)
        if (elements[i].type == type)
            return elements[i].name;
    return elements[0].name;
}
