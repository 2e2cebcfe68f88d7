#include "kernel/measure/base/text.h"

#include "kernel/measure/base/maths.h"

#define STB_SPRINTF_IMPLEMENTATION
#define STB_SPRINTF_NOUNALIGNED
#include <stb_sprintf.h>

static bool continues(char byte) {
    return ((uint8_t)byte & 0xc0) == 0x80;
}

/* By its first byte (RFC 3629). */
static size_t character_bytes(char first) {
    return (uint8_t)first < 0xc0 ? 1 : (uint8_t)first < 0xe0 ? 2 : (uint8_t)first < 0xf0 ? 3 : 4;
}

struct span span_head(struct span span, size_t bytes) {
    span.length = smaller_size(span.length, bytes);
    for (size_t back = 1; back <= smaller_size(span.length, 3); back++)
        if (!continues(span.start[span.length - back]))
            return (struct span){span.start,
                                 span.length - (character_bytes(span.start[span.length - back]) > back ? back : 0)};
    return span;
}

struct span text_take_shown(const char **text) {
    static const uint32_t least[] = {0, ' ', 0xa0, 0x800, 0x10000}; /* Below it: controls, or an overlong form. */
    struct span character = {(*text)++, 1};
    size_t bytes = character_bytes(character.start[0]);
    uint32_t code = (uint8_t)character.start[0] & (bytes == 1 ? 0xffU : 0xffU >> bytes);
    for (; character.length < bytes && continues(**text); character.length++)
        code = code << 6 | (*(*text)++ & 0x3f);
    bool valid = character.length == bytes && code >= least[bytes] && code <= (bytes == 1 ? '~' : 0x10ffff) &&
                 (code < 0xd800 || code > 0xdfff);
    /* Unicode's Bidi_Control, and the separators of lines and paragraphs. */
    bool steers = code == 0x61c || code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
                  (code >= 0x2066 && code <= 0x2069);
    return valid && !steers ? character : (struct span){"?", 1};
}

void text_vformat(char *out, size_t capacity, const char *format, va_list arguments) {
    if ((size_t)stbsp_vsnprintf(out, (int)capacity, format, arguments) >= capacity && capacity > 0)
        out[span_head((struct span){out, capacity - 1}, capacity).length] = '\0';
}

void text_format(char *out, size_t capacity, const char *format, ...) {
    FORMAT_INTO(out, capacity, format);
}

void text_append(char *out, size_t capacity, const char *format, ...) {
    size_t length = strlen(out);
    FORMAT_INTO(out + length, capacity - length, format);
}

void text_hex(char *out, const uint8_t *bytes, size_t length) {
    out[0] = '\0';
    for (size_t i = 0; i < length; i++)
        text_format(out + 2 * i, 3, "%02x", bytes[i]);
}

bool fail(struct reason *reason, const char *format, ...) {
    struct reason formatted; /* The old text may be one of the arguments. */
    FORMAT_INTO(formatted.text, sizeof formatted.text, format);
    *reason = formatted;
    return false;
}

static char *pass_to_sink(const char *bytes, void *sink_pointer, int length) {
    const struct sink *sink = sink_pointer;
    sink->write(sink->ctx, bytes, (size_t)length);
    return (char *)bytes;
}

void sink_print(const struct sink *sink, const char *format, ...) {
    char buffer[STB_SPRINTF_MIN];
    va_list arguments;
    va_start(arguments, format);
    stbsp_vsprintfcb(pass_to_sink, (void *)sink, buffer, format, arguments);
    va_end(arguments);
}

void sink_line(const struct sink *sink, const char *format, ...) {
    char line[1024];
    FORMAT_INTO(line, sizeof line, format);
    size_t length = 0;
    for (const char *rest = line; *rest;) {
        struct span character = text_take_shown(&rest);
        for (size_t i = 0; i < character.length; i++)
            line[length++] = character.start[i];
    }
    while (length > 0 && line[length - 1] == ' ')
        length--;
    line[length] = '\n';
    sink->write(sink->ctx, line, length + 1);
}

void sink_paragraph(const struct sink *sink, const char *label, int indent, const char *format, ...) {
    char paragraph[2048];
    FORMAT_INTO(paragraph, sizeof paragraph, format);
    size_t width = (size_t)(TEXT_COLUMNS - indent);
    struct span rest = span_of(paragraph);
    do {
        size_t length = 0, blank = 0;
        for (size_t columns = 0; length < rest.length && columns < width; columns++) {
            const char *next = rest.start + length;
            text_take_shown(&next);
            length = (size_t)(next - rest.start);
            blank = *next == ' ' ? length : blank;
        }
        length = length < rest.length && blank ? blank : length;
        sink_line(sink, "%-*s%.*s", indent, label, (int)length, rest.start);
        rest = span_trim((struct span){rest.start + length, rest.length - length});
        label = "";
    } while (rest.length > 0);
}

bool text_holds(const char *set, char c) {
    while (*set && *set != c)
        set++;
    return *set != '\0';
}

struct span span_of(const char *text) {
    return (struct span){text, strlen(text)};
}

struct span text_of_file(struct span bytes) {
    size_t mark = bytes.length >= 3 && memcmp(bytes.start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (struct span){bytes.start + mark, bytes.length - mark};
}

struct span span_trim(struct span span) {
    while (span.length > 0 && text_holds(" \t\r\n", span.start[0]))
        span = (struct span){span.start + 1, span.length - 1};
    while (span.length > 0 && text_holds(" \t\r\n", span.start[span.length - 1]))
        span.length--;
    return span;
}

static bool spans_match(struct span a, struct span b) {
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++)
        if (text_lower(a.start[i]) != text_lower(b.start[i]))
            return false;
    return true;
}

bool span_is(struct span span, const char *word) {
    return spans_match(span, span_of(word));
}

struct span span_cut(struct span *rest, const char *separators, bool *found) {
    struct span head = {rest->start, 0};
    while (head.length < rest->length && !text_holds(separators, head.start[head.length]))
        head.length++;
    size_t taken = smaller_size(head.length + 1, rest->length);
    if (found)
        *found = head.length < rest->length;
    *rest = (struct span){rest->start + taken, rest->length - taken};
    return head;
}

struct span span_cut_line(struct span *text) {
    struct span line = span_cut(text, "\r\n", NULL);
    if (text->length > 0 && text->start[-1] == '\r' && text->start[0] == '\n')
        *text = (struct span){text->start + 1, text->length - 1};
    return line;
}

bool span_next_word(struct span *rest, struct span *word) {
    while (rest->length > 0) {
        *word = span_cut(rest, ",| \t", NULL);
        if (word->length > 0)
            return true;
    }
    return false;
}

bool list_holds(const char *list, struct span word) {
    struct span item;
    for (struct span rest = span_of(list); span_next_word(&rest, &item);)
        if (spans_match(item, word))
            return true;
    return false;
}

size_t span_distance(struct span a, struct span b) {
    enum { LONGEST = 64 };
    size_t row[LONGEST + 1];
    size_t columns = smaller_size(b.length, LONGEST);
    for (size_t j = 0; j <= columns; j++)
        row[j] = j;
    for (size_t i = 0; i < smaller_size(a.length, LONGEST); i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= columns; j++) {
            size_t replaced = diagonal + (text_lower(a.start[i]) != text_lower(b.start[j - 1]));
            diagonal = row[j];
            row[j] = smaller_size(replaced, smaller_size(row[j], row[j - 1]) + 1);
        }
    }
    return row[columns];
}
