#include "kernel/measure/record/link.h"

#include "kernel/measure/base/digits.h"
#include "kernel/measure/record/wire.h"

enum { MARK_BYTES = sizeof LINK_MARK - 1 };

static void write_payload(void *ctx, const char *bytes, size_t length) {
    struct link_writer *writer = ctx;
    for (struct span rest = {bytes, length}; rest.length > 0;) {
        struct span part = span_cut(&rest, "\n", NULL);
        writer->crc = wire_crc(writer->crc, part.start, part.length);
        writer->line.write(writer->line.ctx, part.start, part.length);
    }
}

void link_begin(struct link_writer *writer, struct sink line, uint32_t run, uint32_t number, enum link_verb verb) {
    *writer = (struct link_writer){{write_payload, writer}, line};
    sink_print(&line, "\n" LINK_MARK); /* The newline ends whatever a client that was killed left unfinished. */
    sink_print(&writer->payload, "%x %x %x %c ", LINK_PROTOCOL, run, number, verb);
}

void link_end(const struct link_writer *writer) {
    sink_print(&writer->line, WIRE_SEAL "%08x\n", writer->crc);
}

uint32_t link_take_number(struct span *rest) {
    struct span word = span_cut(rest, " ", NULL);
    uint32_t number = 0;
    for (size_t i = 0; i < word.length; i++)
        number = number << 4 | (uint32_t)digit_value(word.start[i]) % 16;
    return number;
}

static bool parse(struct span rest, struct frame *out) {
    char seal[WIRE_SEAL_BYTES + 1];
    if (rest.length < WIRE_SEAL_BYTES)
        return false;
    rest.length -= WIRE_SEAL_BYTES;
    text_format(seal, sizeof seal, WIRE_SEAL "%08x", wire_crc(0, rest.start, rest.length));
    if (memcmp(seal, rest.start + rest.length, WIRE_SEAL_BYTES) != 0)
        return false;
    out->protocol = link_take_number(&rest);
    out->run = link_take_number(&rest);
    out->number = link_take_number(&rest);
    struct span verb = span_cut(&rest, " ", NULL);
    out->verb = (char)(verb.length == 1 ? verb.start[0] : '?');
    out->payload = rest;
    return true;
}

enum link_event link_feed(struct link_reader *reader, char byte, struct frame *out) {
    if (byte != '\n') { /* A line that is too long loses its end, and with it its seal. */
        if (byte != '\r' && byte != '\0' && reader->length < reader->capacity)
            reader->line[reader->length++] = byte;
        return LINK_NOTHING;
    }
    size_t length = reader->length;
    reader->length = 0;
    for (size_t at = 0; at + MARK_BYTES <= length; at++)
        if (memcmp(reader->line + at, LINK_MARK, MARK_BYTES) == 0)
            return parse((struct span){reader->line + at + MARK_BYTES, length - at - MARK_BYTES}, out) ? LINK_FRAME
                                                                                                       : LINK_DAMAGED;
    return LINK_NOTHING;
}
