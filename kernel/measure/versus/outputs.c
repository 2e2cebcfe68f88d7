#include "kernel/measure/versus/outputs.h"

enum { SHOWN_BYTES = 6 };

/* A sum of t terms is off by at most t half epsilons of their magnitudes, and by about the root of that if the errors
 * are random. They cease to be as the sum outgrows its terms. */
double rounding_tolerance(const struct side *side, double n, bool is_random) {
    const struct input *input = &side->input;
    const uint32_t single = TYPE_REAL + sizeof(float), returns = side->function->returns;
    bool has_single = returns == single || type_element(returns) == single;
    double terms = larger(absolute(n), 1);
    for (const struct buffer *buffer = input->buffers; buffer < input->buffers + input->buffer_count; buffer++) {
        has_single = has_single || buffer->type == single;
        terms = larger(terms, (double)buffer->size_bytes / type_size(buffer->type));
    }
    double epsilon = has_single ? 0x1p-23 : 0x1p-52;
    return epsilon * (16 * square_root(terms) + terms * (is_random ? smaller(terms * epsilon, 1) : 1));
}

static double real_at(const void *at, uint32_t type) {
    return type_size(type) == sizeof(float) ? *(float *)__builtin_memcpy(&(float){0}, at, sizeof(float))
                                            : *(double *)__builtin_memcpy(&(double){0}, at, sizeof(double));
}

/* Where the baseline gives no number, the input is outside what it takes. Where it always gives 0, terms of the input's
 * size, about 1, may have cancelled. */
static bool are_close(double old, double new, struct tolerance tolerance) {
    if (tolerance.learns && known(old))
        *tolerance.scale = larger(*tolerance.scale, absolute(old));
    double scale = larger(absolute(old), *tolerance.scale);
    return !known(old) || absolute(new - old) <= tolerance.relative * (scale > 0 ? scale : 1);
}

static bool arrays_agree(const struct side sides[2], const uint8_t *const starts[2], size_t size_bytes, uint32_t type,
                         struct tolerance tolerance, struct reason *why) {
    bool is_real = type_kind(type) == TYPE_REAL;
    size_t at = 0;
    if (!(is_real && tolerance.learns) && (size_bytes == 0 || memcmp(starts[0], starts[1], size_bytes) == 0))
        return true;
    while (at < size_bytes &&
           (is_real ? are_close(real_at(starts[0] + at, type), real_at(starts[1] + at, type), tolerance)
                    : starts[0][at] == starts[1][at]))
        at += is_real ? type_size(type) : 1;
    if (at == size_bytes)
        return true;
    fail(why, "differs at offset %zu", at);
    for (size_t i = 0; i < 2; i++) {
        char shown[32];
        text_hex(shown, starts[i] + at, smaller_size(size_bytes - at, SHOWN_BYTES));
        if (is_real)
            text_format(shown, sizeof shown, "%.*g", type_size(type) == sizeof(float) ? 9 : 17,
                        real_at(starts[i] + at, type));
        text_append(why->text, sizeof why->text, "%s %s has %s", i ? ", and" : ":", sides[i].name, shown);
    }
    return false;
}

/* Two programs share no addresses. Outside the buffers, only text in a program's own data is known to be readable, and
 * any other pointer gets no words. */
static struct reason returned_words(const struct side *side, uint32_t type) {
    struct registers returned = side->returned;
    struct reason words = input_returned(&side->input, type, returned);
    if (type_kind(type) != TYPE_POINTER || returned.rax == 0 || words.text[0] != '0')
        return words;
    if (type_kind(type_element(type)) != TYPE_TEXT ||
        returned.rax - (uintptr_t)side->process->base >= side->process->executable->header.memory_bytes)
        return (struct reason){""};
    returned.rdx = strlen((const char *)returned.rax);
    return input_returned(&side->input, type - TYPE_POINTER + TYPE_SLICE, returned);
}

/* A function in assembly has no type, so it is taken to have the other's. */
static bool returns_agree(const struct side sides[2], struct tolerance tolerance, struct reason *why) {
    uint32_t types[2] = {sides[0].function->returns, sides[1].function->returns};
    for (size_t i = 0; i < 2; i++)
        types[i] = types[type_kind(types[i]) == TYPE_UNDECLARED ? !i : i];
    if (types[0] == TYPE_VOID || types[1] == TYPE_VOID || type_kind(types[0]) == TYPE_UNDECLARED)
        return true;
    if (type_kind(types[0]) == TYPE_REAL && type_kind(types[1]) == TYPE_REAL) {
        double old = real_at(&sides[0].returned.xmm0, types[0]), new = real_at(&sides[1].returned.xmm0, types[1]);
        return are_close(old, new, tolerance) ||
               fail(why, "%s returns %.17g, and %s %.17g", sides[0].name, old, sides[1].name, new);
    }
    if (type_kind(types[0]) == TYPE_SLICE && types[0] == types[1] && sides[0].returned.rdx == sides[1].returned.rdx) {
        const uint8_t *starts[] = {(const uint8_t *)sides[0].returned.rax, (const uint8_t *)sides[1].returned.rax};
        uint32_t element = type_element(types[0]);
        return arrays_agree(sides, starts, sides->returned.rdx * type_size(element), element, tolerance, why) ||
               fail(
                   why, "what it returns %s", (struct reason[]) { *why } -> text);
    }
    struct reason old = returned_words(&sides[0], types[0]), new = returned_words(&sides[1], types[1]);
    bool is_either_null = !sides[0].returned.rax != !sides[1].returned.rax;
    return text_equal(old.text, new.text) || (!(old.text[0] && new.text[0]) && !is_either_null) ||
           fail(why, "%s returns %s, and %s %s", sides[0].name, old.text[0] ? old.text : "an address", sides[1].name,
                new.text[0] ? new.text : "an address");
}

bool outputs_agree(const struct side sides[2], size_t output, struct tolerance tolerance, struct reason *why) {
    if (output == OUTPUT_RETURNED)
        return returns_agree(sides, tolerance, why);
    const struct buffer *old = &sides[0].input.buffers[output], *new = &sides[1].input.buffers[output];
    return arrays_agree(sides, (const uint8_t *[]){old->start, new->start},
                        smaller_size(old->size_bytes, new->size_bytes), old->type, tolerance, why) ||
           fail(
               why, "%s %s", parameter_name(sides[1].function, new->parameter).text,
               (struct reason[]) { *why } -> text);
}
