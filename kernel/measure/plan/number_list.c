#include "kernel/measure/plan/number_list.h"

#include "kernel/measure/base/digits.h"
#include "kernel/measure/base/maths.h"

/* Beyond it every double is infinite or zero. */
enum { EXPONENT_LIMIT = 400 };

static bool is_hex(struct span text) {
    return text.length > 2 && text.start[0] == '0' && text_lower(text.start[1]) == 'x';
}

/* The x87's 64 bits of precision hold any integer that a register does. */
static long double read_digits(struct span text) {
    int base = is_hex(text) ? 16 : 10;
    long double number = 0, divisor = 0;
    size_t digits = 0;
    for (size_t i = base == 16 ? 2 : 0; i < text.length; i++) {
        int digit = digit_value(text.start[i]);
        if (text.start[i] == '.' && base == 10 && divisor == 0) {
            divisor = 1;
        } else if (digit >= 0 && digit < base) {
            number = number * base + digit;
            divisor *= 10;
            digits++;
        } else {
            return UNKNOWN;
        }
    }
    return digits == 0 ? UNKNOWN : divisor > 1 ? number / divisor : number;
}

double plain_number(struct span text) {
    return (double)read_digits(text);
}

static int take_sign(struct span *text) {
    if (text->length == 0 || !text_holds("+-", text->start[0]))
        return 1;
    text->length--;
    return *text->start++ == '-' ? -1 : 1;
}

static long double read_scaled(struct span text) {
    static const char suffixes[] = "kmg";
    for (size_t i = 0; text.length > 0 && suffixes[i]; i++)
        if (text_lower(text.start[text.length - 1]) == suffixes[i])
            return read_digits((struct span){text.start, text.length - 1}) * (KIB << 10 * i);
    bool has_exponent;
    long double number = read_digits(span_cut(&text, is_hex(text) ? "" : "eE", &has_exponent)), power = 1;
    if (!has_exponent)
        return number;
    int sign = take_sign(&text);
    double exponent = is_hex(text) ? UNKNOWN : plain_number(text);
    if (!(exponent <= EXPONENT_LIMIT) || exponent != nearest_whole(exponent))
        return UNKNOWN;
    for (int i = 0; i < (int)exponent; i++)
        power *= 10;
    return sign < 0 ? number / power : number * power;
}

struct number number_of(long double value) {
    long double size = value < 0 ? -value : value;
    bool whole = size < 0x1p64L && (long double)(uint64_t)size == size;
    return (struct number){size == 0 ? 0 : (double)value, whole ? (uint64_t)size : 0, whole};
}

long double number_value(const struct number *number) {
    long double size = number->magnitude;
    return !number->whole ? number->real : number->real < 0 ? -size : size;
}

bool number_read(struct span text, struct number *out) {
    int sign = take_sign(&text);
    *out = number_of(sign * read_scaled(text));
    return known(out->real);
}

struct reader {
    const char *name;
    struct number_list *list;
    struct reason *why;
    long double largest;
};

static bool add(struct reader *reader, long double value) {
    struct number_list *list = reader->list;
    for (size_t i = 0; value <= reader->largest && i < list->count; i++)
        if (number_value(&list->values[i]) == value)
            return true;
    if (list->count == LIST_LIMIT)
        return fail(reader->why, "%s holds more than %d numbers", reader->name, LIST_LIMIT);
    reader->largest = list->count == 0 || value > reader->largest ? value : reader->largest;
    list->values[list->count++] = number_of(value);
    return true;
}

static bool read_part(const struct reader *reader, struct span text, long double *out) {
    struct number number;
    if (!number_read(text, &number))
        return fail(reader->why, "%s holds '%.*s', which is not a number such as 100, -0.5, 0x40 or 4K", reader->name,
                    SPAN_ARGUMENTS(text));
    *out = number_value(&number);
    if (text.length > 1 && text.start[0] == '0' && text.start[1] >= '0' && text.start[1] <= '9')
        return fail(reader->why, "%s holds '%.*s': a comma separates numbers, so write 1000 and not 1,000",
                    reader->name, SPAN_ARGUMENTS(text));
    return true;
}

static bool read_range(struct reader *reader, struct span word, size_t dots_at) {
    struct span rest = {word.start + dots_at + 2, word.length - dots_at - 2};
    long double first = 0, last = 0, step = 0;
    bool stepped;
    if (!read_part(reader, (struct span){word.start, dots_at}, &first) ||
        !read_part(reader, span_cut(&rest, ":", &stepped), &last) || (stepped && !read_part(reader, rest, &step)))
        return false;
    const char *fault = last < first                       ? "ends below its start"
                        : stepped && first + step <= first ? "needs a step above 0"
                        : !stepped && first <= 0           ? "cannot double from its start; give a step, as in 0..10:1"
                                                           : NULL;
    if (fault)
        return fail(reader->why, "%s holds the range '%.*s', which %s", reader->name, SPAN_ARGUMENTS(word), fault);
    /* A step such as 0.1 is not exact, and must not lose the last value by that. */
    long double value = first, end = last + (number_of(step).whole ? 0 : step / LIST_LIMIT);
    for (size_t n = 1; value <= end; n++) {
        if (!add(reader, value))
            return false;
        if (n > LIST_LIMIT)
            return fail(reader->why, "%s holds more than %d numbers", reader->name, LIST_LIMIT);
        value = stepped ? first + (long double)n * step : 2 * value;
    }
    return true;
}

bool number_list_read(const char *name, struct span text, struct number_list *out, struct reason *why) {
    struct reader reader = {name, out, why};
    out->count = 0;
    for (struct span word; span_next_word(&text, &word);) {
        size_t at = 0;
        while (at + 1 < word.length && !(word.start[at] == '.' && word.start[at + 1] == '.'))
            at++;
        long double value = 0;
        if (!(at + 1 < word.length ? read_range(&reader, word, at)
                                   : read_part(&reader, word, &value) && add(&reader, value)))
            return false;
    }
    return true;
}
