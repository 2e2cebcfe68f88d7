#include "kernel/measure/functions/input.h"

#include "kernel/measure/base/maths.h"

/* Of a returned string or slice. */
enum { SHOWN_BYTES = 40 };

static bool is_undeclared(const struct executable_function *function) {
    return type_kind(function->returns) == TYPE_UNDECLARED;
}

static bool takes_nothing(const struct executable_function *function) {
    return function->parameter_count == 0 && !is_undeclared(function);
}

static bool is_address(uint32_t type) {
    return type_kind(type) == TYPE_POINTER || type_kind(type) == TYPE_SLICE;
}

static bool is_integer(uint32_t type) {
    return type_kind(type) == TYPE_SIGNED || type_kind(type) == TYPE_UNSIGNED;
}

struct reason parameter_name(const struct executable_function *function, size_t index) {
    const char *name = index < function->parameter_count ? function->parameters[index].name : "";
    struct reason out;
    fail(&out, "parameter %zu%s%s%s of %s", index + 1, name[0] ? " (" : "", name, name[0] ? ")" : "", function->name);
    return out;
}

/* What a call with its signature might give to `args`. */
static struct reason suggest_args(const struct executable_function *function) {
    struct reason out = {""};
    for (size_t i = 0; i < function->parameter_count; i++) {
        uint32_t type = function->parameters[i].type;
        text_append(out.text, sizeof out.text, "%s%s%s", i > 0 ? ", " : "",
                    is_address(type) ? element_name(type_element(type)) : "",
                    is_address(type)   ? "[n]"
                    : is_integer(type) ? "n"
                                       : "1");
    }
    return out;
}

/* The args that `arg` or `bytes` stands for. A count of bytes beside a pointer to anything larger could mean either. */
static bool spell_args(const struct plan *plan, const struct executable_function *function, struct reason *out,
                       struct reason *why) {
    const uint32_t count = function->parameter_count, first = function->parameters[0].type;
    const uint32_t element = type_element(first);
    bool by_bytes = plan_given(plan, SETTING_BYTES), by_arg = plan_given(plan, SETTING_ARG);
    bool is_counted = count == 2 && type_kind(first) == TYPE_POINTER && is_integer(function->parameters[1].type);
    bool is_pair = is_counted && (element == TYPE_VOID || type_size(element) == 1);
    bool is_slice = count == 1 && type_kind(first) == TYPE_SLICE, is_number = count == 1 && !is_address(first);
    *out = (struct reason){""};
    if (takes_nothing(function) || (is_undeclared(function) && !by_bytes && !by_arg))
        return true;
    if (by_bytes && (is_pair || is_undeclared(function)))
        fail(out, "u8[n], n");
    else if (by_bytes && is_counted && type_size(element) > 0 && plan_flag(plan, SETTING_LEAK)) /* Gives no cost. */
        fail(out, "%s[n/%u], n/%u", element_name(element), type_size(element), type_size(element));
    else if (by_bytes && is_slice && type_size(element) > 0)
        fail(out, "%s[n/%u]", element_name(element), type_size(element));
    else if (by_arg && (is_number || is_undeclared(function)))
        fail(out, "n");
    else if (is_number)
        return fail(why, "%s is a number; give it with --arg", parameter_name(function, 0).text);
    else if (!by_bytes && (is_pair || is_slice))
        return fail(why, "%s is a buffer; give its size with --bytes, or use --args", parameter_name(function, 0).text);
    return out->text[0] || fail(why,
                                "%s takes neither one number, for --arg, nor a pointer to bytes and their count, for "
                                "--bytes. Give each parameter, as in --args '%s' --arg 1000",
                                function->name, suggest_args(function).text);
}

static bool check_number(uint32_t type, const struct number *number, struct reason *why) {
    uint32_t kind = type_kind(type), bits = kind == TYPE_BOOL ? 1 : 8 * type_size(type);
    uint64_t most = UINT64_MAX >> (64 - bits + (kind == TYPE_SIGNED));
    bool fits = kind == TYPE_REAL
                    ? type_size(type) != sizeof(float) || known((float)number->real)
                    : number->whole && (number->real < 0 ? kind == TYPE_SIGNED && number->magnitude - 1 <= most
                                                         : number->magnitude <= most);
    return fits || fail(why, "it is %s of %u bits, which cannot be %.17g",
                        kind == TYPE_REAL     ? "a float"
                        : kind == TYPE_SIGNED ? "a signed integer"
                                              : "an unsigned integer",
                        bits, number->real);
}

/* The sign of an integer makes no difference. Any buffer will do for void, and for a pointer to a struct. A
 * slice of text has to get text, which Rust relies on. */
static bool check_buffer(uint32_t type, const struct item *item, struct reason *why) {
    uint32_t element = type_element(type);
    if (!item->value.whole || item->value.real < 0 ||
        item->value.magnitude > BUFFER_LIMIT_BYTES / type_size(item->type))
        return fail(why, "a buffer of %.17g %s is not a whole number of them from 0 to the limit of %zu MiB",
                    item->value.real, element_name(item->type), BUFFER_LIMIT_BYTES / MIB);
    if (type_size(element) == 0)
        return type_kind(type) == TYPE_POINTER ||
               fail(why, "its elements are no numbers; call it from a function that makes them");
    bool suits = type_size(element) == type_size(item->type) &&
                 (type_kind(element) == TYPE_REAL) == (type_kind(item->type) == TYPE_REAL) &&
                 (type_kind(type) != TYPE_SLICE || type_kind(element) != TYPE_TEXT || item->type == element);
    return suits || fail(why, "it points to %s, and not to %s", element_name(element), element_name(item->type));
}

/* An object file gives no types, so there the item says which it is. */
static uint32_t type_of(const struct executable_function *function, size_t index, const struct item *item) {
    if (!is_undeclared(function))
        return function->parameters[index].type;
    return (item->kind != ITEM_NUMBER ? TYPE_POINTER : item->value.real < 0 ? TYPE_SIGNED : TYPE_UNSIGNED) + 8;
}

static bool check_item(const struct executable_function *function, size_t index, const struct item *item,
                       struct reason *why) {
    uint32_t type = type_of(function, index, item);
    if (item->kind == ITEM_NUMBER && is_address(type))
        return fail(why, "it is a pointer, and not a number; give a buffer such as %s[n], or null",
                    element_name(type_element(type)));
    if (item->kind != ITEM_NUMBER && !is_address(type))
        return fail(why, "it is a number, and not a pointer; give one such as n");
    if (item->kind == ITEM_NULL)
        return type_kind(type) == TYPE_POINTER || fail(why, "it cannot be null; give a buffer with a count of 0");
    return item->kind == ITEM_BUFFER ? check_buffer(type, item, why) : check_number(type, &item->value, why);
}

/* With `arg` alone, a function of no known type gets n both as an integer and as a double, so any number will do. */
static bool check_items(const struct input *input, const struct plan *plan, const struct executable_function *function,
                        struct reason *why) {
    struct reason problem;
    if (!is_undeclared(function) && input->item_count < function->parameter_count)
        return fail(why, "--args gives nothing for %s; it needs an item for each, as in '%s'",
                    parameter_name(function, input->item_count).text, suggest_args(function).text);
    if (!is_undeclared(function) && input->item_count > function->parameter_count)
        return fail(why, "--args has %zu items, but there is no %s", input->item_count,
                    parameter_name(function, function->parameter_count).text);
    for (size_t i = 0; i < input->item_count; i++) {
        const struct item *item = &input->items[i];
        bool is_untyped = is_undeclared(function) && item->kind == ITEM_NUMBER;
        if (is_untyped && !plan_given(plan, SETTING_ARGS))
            continue;
        if (is_untyped && item->is_real)
            return fail(why, "%s may be a float or a double; declare the function in a header, and add that to --code",
                        parameter_name(function, i).text);
        if (!check_item(function, i, item, &problem))
            return fail(why, "%s: %s", parameter_name(function, i).text, problem.text);
    }
    return true;
}

static bool read_items(struct input *input, const char *text, const struct executable_function *function,
                       const struct number *n, struct reason *why) {
    struct reason problem;
    for (struct span rest = span_trim(span_of(text)); rest.length > 0; input->item_count++) {
        struct item *item = &input->items[input->item_count];
        if (input->item_count == FUNCTION_PARAMETERS_LIMIT)
            return fail(why, "--args has more than the limit of %d items", FUNCTION_PARAMETERS_LIMIT);
        if (!item_read(span_cut(&rest, ",", NULL), n, item, &problem))
            return fail(why, "%s: %s", parameter_name(function, input->item_count).text, problem.text);
        if (item->kind == ITEM_BUFFER)
            input->buffers[input->buffer_count++] =
                (struct buffer){input->item_count, item->type, item->value.magnitude * type_size(item->type)};
    }
    return true;
}

bool input_read(struct input *input, const struct plan *plan, const struct executable *executable, size_t index,
                const struct number *n, struct reason *why) {
    const struct executable_function *function = &executable->functions[index];
    const struct executable_function *setup =
        executable->header.has_setup ? &executable->functions[executable->header.function_count] : function;
    const struct executable_function *taker = takes_nothing(function) ? setup : function;
    struct reason spelt;
    *input = (struct input){.file = plan_bytes(plan, SETTING_INPUT_BASE64)};
    if ((!plan_given(plan, SETTING_ARGS) && !spell_args(plan, taker, &spelt, why)) ||
        !read_items(input, text_or(plan_text(plan, SETTING_ARGS), spelt.text), taker, n, why) ||
        !check_items(input, plan, taker, why) || (!takes_nothing(setup) && !check_items(input, plan, setup, why)))
        return false;
    if (input->file.length == 0 || input->buffers[0].size_bytes >= input->file.length)
        return true;
    if (input->buffer_count == 0)
        return fail(why, "%s takes no buffer to hold --input", function->name);
    return fail(why, "%s: its %zu bytes cannot hold the %zu of --input",
                parameter_name(taker, input->buffers[0].parameter).text, input->buffers[0].size_bytes,
                input->file.length);
}

static uint64_t bits_of(uint32_t type, const struct number *number) {
    uint64_t bits = 0;
    if (type_kind(type) != TYPE_REAL)
        return number->real < 0 ? 0 - number->magnitude : number->magnitude;
    if (type_size(type) == sizeof(float))
        memcpy(&bits, &(float){(float)number->real}, sizeof(float));
    else
        memcpy(&bits, &number->real, sizeof bits);
    return bits;
}

/* The System V ABI for x86-64, section 3.2.3. A slice goes in two registers, or else wholly on the stack. */
void input_arguments(const struct input *input, const struct executable_function *function, struct arguments *out) {
    const struct buffer *buffer = input->buffers;
    *out = (struct arguments){.reals = {bits_of(TYPE_REAL + 8, &input->items[0].value)},
                              .real_count = is_undeclared(function)};
    for (size_t i = 0; i < input->item_count && !takes_nothing(function); i++) {
        const struct item *item = &input->items[i];
        uint32_t type = type_of(function, i, item);
        uint64_t words[] = {item->kind == ITEM_BUFFER ? (uintptr_t)buffer++->start : bits_of(type, &item->value),
                            item->value.magnitude};
        size_t count = type_kind(type) == TYPE_SLICE ? 2 : 1;
        bool is_real = type_kind(type) == TYPE_REAL;
        bool spills = is_real ? out->real_count == REAL_REGISTERS : out->integer_count + count > INTEGER_REGISTERS;
        size_t *used = spills ? &out->stack_words : is_real ? &out->real_count : &out->integer_count;
        memcpy((spills ? out->stack : is_real ? out->reals : out->integers) + *used, words, count * sizeof *words);
        *used += count;
    }
}

static void describe_pointer(const struct input *input, uint64_t address, struct reason *out) {
    fail(out, "0x%jx", address);
    for (const struct buffer *buffer = input->buffers; buffer < input->buffers + input->buffer_count; buffer++)
        if (address - (uintptr_t)buffer->start <= buffer->size_bytes)
            fail(out, "parameter %zu + %ju", buffer->parameter + 1, address - (uintptr_t)buffer->start);
}

static void describe_slice(const uint8_t *start, size_t size_bytes, struct reason *out) {
    bool is_short_text = size_bytes <= SHOWN_BYTES;
    for (size_t i = 0; is_short_text && i < size_bytes; i++)
        is_short_text = start[i] >= ' ' && start[i] <= '~';
    if (is_short_text)
        fail(out, "\"%.*s\"", (int)size_bytes, size_bytes > 0 ? (const char *)start : "");
    else
        fail(out, "%zu bytes with hash %016jx", size_bytes, hash_bytes(HASH_START, start, size_bytes));
}

/* As text, since a record's numbers hold neither 64 bits nor a NaN. */
struct reason input_returned(const struct input *input, uint32_t type, struct registers returned) {
    uint32_t size = type_size(type), kind = type_kind(type), unused_bits = 64 - 8 * size;
    struct reason out = {""};
    float single;
    double real;
    memcpy(&single, &returned.xmm0, sizeof single);
    memcpy(&real, &returned.xmm0, sizeof real);
    if (kind == TYPE_SIGNED)
        fail(&out, "%jd", (int64_t)(returned.rax << unused_bits) >> unused_bits);
    else if (kind == TYPE_POINTER)
        describe_pointer(input, returned.rax, &out);
    else if (kind == TYPE_SLICE)
        describe_slice((const uint8_t *)returned.rax, returned.rdx * type_size(type_element(type)), &out);
    else if (kind == TYPE_REAL)
        fail(&out, size == sizeof single ? "%.7g" : "%.15g", size == sizeof single ? single : real);
    else if (kind != TYPE_VOID)
        fail(&out, "%ju", returned.rax << unused_bits >> unused_bits);
    return out;
}
