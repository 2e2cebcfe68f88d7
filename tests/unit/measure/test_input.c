/* What a function is given: the items of `args`, the registers that they go in, and the buffers. */
#include <math.h>

#include "kernel/measure/functions/buffers.h"
#include "tests/unit/unit.h"

#define POINTER_TO(type) (TYPE_POINTER + 8 + ((type) << TYPE_ELEMENT_SHIFT))
#define SLICE_OF(type) (TYPE_SLICE + 8 + ((type) << TYPE_ELEMENT_SHIFT))

static struct plan plan;
static struct executable executable;
static struct input input;
static struct reason why;

/* For a function of those types, up to a 0. */
static bool accepts(const char *args, const uint16_t *types, uint64_t n) {
    struct executable_function *function = executable.functions;
    struct number number = number_of(n);
    *function = (struct executable_function){"f"};
    for (; *types; types++)
        function->parameters[function->parameter_count++].type = *types;
    plan_init(&plan);
    return plan_set(&plan, SETTING_ARGS, span_of(args), SOURCE_ARGUMENTS, &why) &&
           input_read(&input, &plan, &executable, 0, &number, &why);
}

TEST(an_item_is_worked_out_as_c_does_it) {
#define CASE(expression)                                                                                               \
    { #expression, (double)(expression) }
    const int n = 37;
    /* NOLINTBEGIN(bugprone-integer-division) */
    const struct {
        const char *text;
        double value;
    } cases[] = {CASE(2 * n + 1), CASE((n + 7) / 8), CASE(-n / 2),   CASE(-n % 5),   CASE(n / 2.0), CASE(n - 3 - 4),
                 CASE(n / 4 * 4), CASE(1e-3 * 2),    CASE(0x1e - n), CASE(3 * -(n)), {"4K+n", 4133}};
    /* NOLINTEND(bugprone-integer-division) */
    static const char *const bad[] = {"", "2n", "n n", "(n", "n)", "1/0", "n%0", "u8[n", "u8[n]2", "u8[]", "m", "2**n"};
    struct number number = number_of(n);
    struct item item;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(item_read(span_of(cases[i].text), &number, &item, &why));
        assert_near(item.value.real, cases[i].value, 1e-12);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(item_read(span_of(bad[i]), &number, &item, &why));
}

TEST(any_args_are_refused_with_a_reason_or_fit_the_function) {
    static const char *const parts[] = {"n", "n",   "(", ")", "-",  "*",   "/", "%",
                                        "7", "1e9", ".", ",", ", ", "u8[", "]", "u8[n],"};
    uint64_t seed = 3;
    size_t accepted = 0;
    for (int trial = 0; trial < 3000; trial++) {
        char text[100] = "";
        for (uint32_t count = 1 + next_random(&seed) % 4; count > 0; count--)
            text_append(text, sizeof text, "%s", parts[next_random(&seed) % COUNT_OF(parts)]);
        why.text[0] = '\0';
        bool fits = accepts(text, (uint16_t[]){POINTER_TO(TYPE_VOID), TYPE_UNSIGNED + 1, 0}, 5);
        assert_true(fits ? input.buffer_count == 1 && input.items[1].value.magnitude < 256 : why.text[0] != '\0');
        accepted += fits;
    }
    assert_true(accepted > 5);
}

TEST(an_argument_may_be_any_value_of_its_type_and_no_other) {
    static const struct {
        uint16_t type;
        const char *fits, *beyond;
    } cases[] = {{TYPE_SIGNED + 1, "-128", "-129"},
                 {TYPE_SIGNED + 4, "2147483647", "2147483648"},
                 {TYPE_SIGNED + 8, "-9223372036854775808", "9223372036854775808"},
                 {TYPE_UNSIGNED + 8, "18446744073709551615", "-1"},
                 {TYPE_UNSIGNED + 2, "65535", "0.5"},
                 {TYPE_BOOL + 1, "1", "2"},
                 {TYPE_REAL + 4, "3e38", "4e38"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct arguments arguments;
        assert_true(accepts(cases[i].fits, (uint16_t[]){cases[i].type, 0}, 0));
        input_arguments(&input, executable.functions, &arguments);
        assert_true(type_kind(cases[i].type) == TYPE_REAL ||
                    arguments.integers[0] == strtoull(cases[i].fits, NULL, 10));
        assert_false(accepts(cases[i].beyond, (uint16_t[]){cases[i].type, 0}, 0));
    }
}

TEST(a_slice_that_finds_one_register_free_goes_on_the_stack_and_leaves_it_to_the_next_integer) {
    const uint16_t slice = SLICE_OF(TYPE_UNSIGNED + 1), integer = TYPE_SIGNED + 4;
    struct arguments arguments;
    assert_true(accepts("u8[1], u8[2], 3, u8[4], 5", (uint16_t[]){slice, slice, integer, slice, integer, 0}, 0));
    input_arguments(&input, executable.functions, &arguments);
    assert_memory_equal(arguments.integers, ((uint64_t[]){0, 1, 0, 2, 3, 5}), sizeof arguments.integers);
    assert_true(arguments.stack_words == 2 && arguments.stack[1] == 4);
}

static _Alignas(PAGE_BYTES) uint8_t memory[32 * PAGE_BYTES];
static bool is_guard[32];

static void protect(void *ctx, void *start, size_t size_bytes, enum access access) {
    is_guard[(size_t)((uint8_t *)start - memory) / PAGE_BYTES] = access == ACCESS_NONE;
}

static void check_contents(size_t n, enum pattern pattern) {
    const char *text = (const char *)input.buffers[0].start;
    const int16_t *words = (const int16_t *)input.buffers[2].start;
    assert_int_equal(strlen(text), n);
    for (size_t i = 0; i < n; i++) {
        double real = ((const double *)input.buffers[1].start)[i];
        assert_in_range(text[i], ' ', '~');
        assert_true(pattern == PATTERN_ZEROS ? real == 0 : fabs(real) >= 0.5 && fabs(real) < 2);
        assert_true(pattern == PATTERN_RANDOM || words[i] == ((int16_t[]){0, 0, -1, INT16_MIN, INT16_MAX})[pattern]);
    }
}

TEST(buffers_hold_what_suits_their_type_and_a_write_past_either_end_shows) {
    const uint16_t any = POINTER_TO(TYPE_VOID);
    uint64_t seed = 11;
    for (int trial = 0; trial < 100; trial++) {
        struct arena arena = {memory, sizeof memory};
        struct job job = {&(struct environment){&(struct platform){.arena = &arena, .protect = protect}}};
        size_t n = next_random(&seed) % 1100, alignment = trial % 2 ? BUFFER_ALIGNMENT : 1;
        enum pattern pattern = (enum pattern)(trial % PATTERN_COUNT);
        int64_t offset;
        assert_true(accepts("char[n], f64[n], i16[n]", (uint16_t[]){any, any, any, 0}, n));
        assert_true(buffers_take(&input, &job, trial % 2 ? seed : 0, alignment) &&
                    arena.used <= buffers_memory(&input));
        buffers_fill(&input, seed, pattern);
        check_contents(n, pattern);
        for (const struct buffer *buffer = input.buffers + 1; buffer < input.buffers + 3; buffer++) {
            assert_true((uintptr_t)buffer->start % alignment == 0 && !buffer_was_overrun(buffer, &offset));
            assert_true(alignment > 1 || is_guard[(size_t)(buffer->start + buffer->size_bytes - memory) / PAGE_BYTES]);
            int64_t stray = buffer == input.buffers + 1 ? -1 : (int64_t)buffer->size_bytes;
            buffer->start[stray] = 0;
            assert_true(is_guard[(size_t)(buffer->start + stray - memory) / PAGE_BYTES] ||
                        (buffer_was_overrun(buffer, &offset) && offset == stray));
        }
        buffers_release(&input, &job);
        assert_null(memchr(is_guard, true, sizeof is_guard));
    }
}
