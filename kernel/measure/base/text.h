/* Formatting, and the two places that text goes: a sink, or the reason for a failure. */
#pragma once

#include <stdarg.h>

#include "kernel/measure/base/freestanding.h"

#ifdef __clang__
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else /* To MinGW, plain `printf` means Microsoft's formats. */
#define PRINTF_LIKE(format_index) __attribute__((format(gnu_printf, format_index, (format_index) + 1)))
#endif

enum { TEXT_COLUMNS = 80 };

struct sink {
    void (*write)(void *ctx, const char *bytes, size_t length);
    void *ctx;
};

/* Why something could not be done, in words that a user can act on. */
struct reason {
    char text[400];
};

/* All of these cut the text to fit, between characters, and always end it with a NUL. */
void text_vformat(char *out, size_t capacity, const char *format, va_list arguments);
void text_format(char *out, size_t capacity, const char *format, ...) PRINTF_LIKE(3);
void text_append(char *out, size_t capacity, const char *format, ...) PRINTF_LIKE(3);
/* In a function whose last named parameter is `format`. */
#define FORMAT_INTO(out, capacity, format)                                                                             \
    do {                                                                                                               \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        text_vformat(out, capacity, format, arguments);                                                                \
        va_end(arguments);                                                                                             \
    } while (0)
/* Writes 2 * length digits and a NUL. */
void text_hex(char *out, const uint8_t *bytes, size_t length);

/* Fills in the reason and returns false, so that a function can report and return in one statement. */
bool fail(struct reason *reason, const char *format, ...) PRINTF_LIKE(2);

void sink_print(const struct sink *sink, const char *format, ...) PRINTF_LIKE(2);
/* One line for a person to read, by way of text_take_shown, so text from a file cannot steer a terminal. */
void sink_line(const struct sink *sink, const char *format, ...) PRINTF_LIKE(2);
/* The same, folded at spaces to TEXT_COLUMNS, with every line indented and `label` in the first one's margin. */
void sink_paragraph(const struct sink *sink, const char *label, int indent, const char *format, ...) PRINTF_LIKE(4);

static inline bool text_equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static inline const char *text_or(const char *text, const char *fallback) {
    return text ? text : fallback;
}

bool text_holds(const char *set, char c);

static inline char text_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* A run of characters that need not end in a NUL. */
struct span {
    const char *start;
    size_t length;
};

#define SPAN_ARGUMENTS(span) (int)span_head(span, 80).length, (span).start /* For "%.*s". */

/* At most its first `bytes`, with no UTF-8 character cut in two. */
struct span span_head(struct span span, size_t bytes);
/* Takes one character off a text that is not empty. It comes back as "?" if it is no UTF-8, a control character, or
 * one that breaks the line or turns the direction of writing. */
struct span text_take_shown(const char **text);

struct span span_of(const char *text);
/* Without the byte-order mark of UTF-8. Line ends are left for span_cut_line, which takes them all. */
struct span text_of_file(struct span bytes);
struct span span_trim(struct span span);
/* Compares without regard to letter case. */
bool span_is(struct span span, const char *word);
/* Cuts `rest` at the first of the `separators` and returns what came before. False in `found` if there was none. */
struct span span_cut(struct span *rest, const char *separators, bool *found);
/* Takes the next line, whether LF, CR LF or CR ends it. */
struct span span_cut_line(struct span *text);
/* Takes the next word of a list separated by commas, bars or blanks. False at the end. */
bool span_next_word(struct span *rest, struct span *word);
bool list_holds(const char *list, struct span word);
/* How many single-character edits turn one into the other, without regard to case; only 64 characters count. */
size_t span_distance(struct span a, struct span b);
