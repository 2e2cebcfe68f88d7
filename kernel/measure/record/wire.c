#include "kernel/measure/record/wire.h"

static void write_string(const struct sink *sink, const char *text) {
    sink_print(sink, "\"");
    while (*text) {
        size_t plain = 0;
        while ((uint8_t)text[plain] >= ' ' && text[plain] != '"' && text[plain] != '\\' && text[plain] != 0x7f)
            plain++;
        sink->write(sink->ctx, text, plain);
        text += plain;
        if (*text == '"' || *text == '\\')
            sink_print(sink, "\\%c", *text++);
        else if (*text)
            sink_print(sink, "\\u%04x", *text++);
    }
    sink_print(sink, "\"");
}

static void write_value(const struct sink *sink, const struct value *value) {
    switch (value->kind) {
    case VALUE_NUMBER:
        sink_print(sink, "%.15g", value->number);
        break;
    case VALUE_TEXT:
        write_string(sink, value->text);
        break;
    case VALUE_FLAG:
        sink_print(sink, "%s", value->flag ? "true" : "false");
        break;
    case VALUE_POINTS:
        sink_print(sink, "[");
        for (size_t i = 0; i < value->point_count; i++)
            sink_print(sink, "%s[%.15g,%.15g]", i ? "," : "", value->points[i].x, value->points[i].y);
        sink_print(sink, "]");
        break;
    case VALUE_OBJECT:
    case VALUE_LIST:
        sink_print(sink, value->kind == VALUE_OBJECT ? "{" : "[");
        FOR_EACH_VALUE (member, value) {
            if (value->kind == VALUE_OBJECT) {
                write_string(sink, member->key);
                sink_print(sink, ":");
            }
            write_value(sink, member);
            if (member->next)
                sink_print(sink, ",");
        }
        sink_print(sink, value->kind == VALUE_OBJECT ? "}" : "]");
        break;
    }
}

void wire_write_plain(const struct sink *sink, const struct value *record) {
    write_value(sink, record);
    sink_print(sink, "\n");
}

#define CRC_BIT(x) ((x) >> 1 ^ ((x) % 2 * 0xedb88320U))
#define CRC_NIBBLE(x) CRC_BIT(CRC_BIT(CRC_BIT(CRC_BIT(x))))
#define CRC_FOUR(x) CRC_NIBBLE(x), CRC_NIBBLE((x) + 1), CRC_NIBBLE((x) + 2), CRC_NIBBLE((x) + 3)

uint32_t wire_crc(uint32_t crc, const char *bytes, size_t length) {
    static const uint32_t table[16] = {CRC_FOUR(0U), CRC_FOUR(4U), CRC_FOUR(8U), CRC_FOUR(12U)};
    crc = ~crc;
    for (size_t i = 0; i < length; i++) {
        crc ^= (uint8_t)bytes[i];
        crc = crc >> 4 ^ table[crc % 16];
        crc = crc >> 4 ^ table[crc % 16];
    }
    return ~crc;
}

struct framer {
    const struct sink *line;
    char frame[WIRE_FRAME_COLUMNS - WIRE_SEAL_BYTES];
    size_t length;
    uint32_t number, crc;
};

static void begin_frame(struct framer *framer) {
    text_format(framer->frame, sizeof framer->frame, WIRE_MARK "%u ", framer->number++);
    framer->length = strlen(framer->frame);
}

static void send_frame(const struct framer *framer, const char *seal) {
    sink_print(framer->line, "%.*s%s%08x\n", (int)framer->length, framer->frame, seal, framer->crc);
}

static void add_to_frames(void *ctx, const char *bytes, size_t length) {
    struct framer *framer = ctx;
    for (size_t i = 0; i < length; i++) {
        if (framer->length == sizeof framer->frame) {
            send_frame(framer, WIRE_MORE);
            begin_frame(framer);
        }
        framer->frame[framer->length++] = bytes[i];
        framer->crc = wire_crc(framer->crc, bytes + i, 1);
    }
}

void wire_write_marked(const struct sink *sink, const struct value *record) {
    struct framer framer = {sink};
    begin_frame(&framer);
    write_value(&(struct sink){add_to_frames, &framer}, record);
    send_frame(&framer, WIRE_SEAL);
}
