#include "tools/results/reader.h"

#include <ctype.h>
#include <stdlib.h>

#include "kernel/measure/record/wire.h"
#include "tools/results/parse.h"
#include "tools/support/tool.h"

enum { ESCAPE = 0x1b, BELL = 7, CRC_DIGITS = 8, MARKS_LIMIT = 8 };

/* A migration: releases 0.2 and 0.3 sent each record as one frame of any length, with this mark and no number. */
#define LONG_MARK "@baretick "
#define TOO_LONG "the record is longer than the limit of 1 MiB"

static void damage(struct reader *reader, size_t line, const char *what) {
    reader->on_damage(reader->ctx, line, what);
    reader->after_damage = true;
    reader->frames = 0;
}

static bool take_json(struct reader *reader, struct span json, bool marked, struct reason *why) {
    struct record *record = parse_record(json.start, json.length, why);
    if (!record)
        return false;
    record->line = reader->lines_ended;
    record->marked = marked;
    reader->after_damage = false;
    if (marked || record_is(record->value, "end"))
        reader->in_plain_run = false;
    else if (record_is(record->value, "run"))
        reader->in_plain_run = true;
    reader->on_record(reader->ctx, record);
    return true;
}

struct mark {
    const char *start, *payload; /* NULL for none. */
    size_t number;
};

/* Where a seal of either kind begins, from `text` on, and the checksum that it states. */
static const char *find_seal(const char *text, uint32_t *crc) {
    for (const char *at = text; (at = strchr(at, ' ')); at++) {
        char digits[CRC_DIGITS + 1] = "";
        if ((at[1] == WIRE_SEAL[1] || at[1] == WIRE_MORE[1]) &&
            strspn(at + 2, "0123456789abcdefABCDEF") >= CRC_DIGITS) {
            *crc = (uint32_t)strtoul(memcpy(digits, at + 2, CRC_DIGITS), NULL, 16);
            return at;
        }
    }
    return NULL;
}

/* A prompt such as root@bt1 is no mark: a record begins with a brace, and its later frames are short and sealed. */
static struct mark find_mark(const char *text) {
    for (const char *at = text; (at = strchr(at, '@')); at++) {
        if (strncmp(at, LONG_MARK "{", strlen(LONG_MARK "{")) == 0)
            return (struct mark){at, at + strlen(LONG_MARK), 0};
        if (strncmp(at, WIRE_MARK, strlen(WIRE_MARK)) != 0 || !isdigit((uint8_t)at[strlen(WIRE_MARK)]))
            continue;
        char frame[WIRE_FRAME_COLUMNS + 1] = "", *blank;
        size_t number = strtoul(strncpy(frame, at, WIRE_FRAME_COLUMNS) + strlen(WIRE_MARK), &blank, 10);
        if (*blank == ' ' && (number == 0 ? blank[1] == '{' : find_seal(blank, &(uint32_t){0}) != NULL))
            return (struct mark){at, at + (blank - frame) + 1, number};
    }
    return (struct mark){0};
}

/* The seal that `crc`, continued over the payload, agrees with. A record's own text may look like a seal. */
static const char *verify(const char *payload, uint32_t *crc) {
    const char *summed = payload;
    uint32_t stated;
    for (const char *seal = payload; (seal = find_seal(seal, &stated)); summed = seal++)
        if ((*crc = wire_crc(*crc, summed, (size_t)(seal - summed))) == stated)
            return seal;
    return NULL;
}

static void abandon_record(struct reader *reader) {
    if (reader->frames > 0)
        damage(reader, reader->frame_line, "a record is cut off after this line");
}

static void add_payload(struct reader *reader, struct span payload, bool is_last) {
    struct reason why = {TOO_LONG};
    bool good = payload.length <= LINE_LIMIT_BYTES - reader->json_length;
    if (good) {
        memcpy(reader->json + reader->json_length, payload.start, payload.length);
        reader->json_length += payload.length;
        reader->frames = is_last ? 0 : reader->frames + 1;
        reader->frame_line = reader->lines_ended;
    }
    if (!good || (is_last && !take_json(reader, (struct span){reader->json, reader->json_length}, true, &why)))
        damage(reader, reader->lines_ended, why.text);
}

/* Returns where the next mark may be. */
static const char *take_frame(struct reader *reader, struct mark mark) {
    if (mark.number == 0) {
        abandon_record(reader);
        reader->json_length = reader->crc = 0;
    }
    const char *seal = mark.number == reader->frames ? verify(mark.payload, &reader->crc) : NULL;
    if (seal)
        add_payload(reader, (struct span){mark.payload, (size_t)(seal - mark.payload)}, seal[1] == WIRE_SEAL[1]);
    else if (mark.number == reader->frames)
        damage(reader, reader->lines_ended,
               find_seal(mark.payload, &(uint32_t){0}) ? "a record is damaged: its checksum is wrong"
                                                       : "a record is cut off, or a terminal has wrapped it");
    else if (reader->frames > 0)
        damage(reader, reader->lines_ended, "a record is damaged: the frame before this one is lost");
    else if (!reader->after_damage)
        damage(reader, reader->lines_ended, "a record has lost its start");
    return seal ? seal : mark.payload;
}

/* Other programs print braces too. If a record is passed over here, the counts in its run's `end` still tell. */
static bool was_plain_record(const struct reader *reader, const char *text, const char *brace) {
    return strstr(brace, "\"type\":\"run\"") ||
           (reader->in_plain_run &&
            (strstr(brace, "\"type\"") || strstr(brace, "\"timer\"") || (brace == text && !strchr(brace, '}'))));
}

static bool holds_last_seal(const char *text) {
    const char *end = strstr(text, "}" WIRE_SEAL);
    return end && find_seal(end, &(uint32_t){0}) == end + 1;
}

static void take_line(struct reader *reader, const char *text) {
    const char *brace = strchr(text, '{');
    struct mark mark = find_mark(text);
    struct reason why;
    if (brace && (!mark.start || brace < mark.start) && take_json(reader, span_of(brace), false, &why))
        return;
    if (mark.start) /* A reset in mid-frame can leave the start of one frame and the whole of another on a line. */
        for (int marks = 0; mark.start && marks < MARKS_LIMIT; marks++)
            mark = find_mark(take_frame(reader, mark));
    else if (holds_last_seal(text) && !reader->after_damage)
        damage(reader, reader->lines_ended, "a record has lost its start");
    else if (brace && was_plain_record(reader, text, brace))
        damage(reader, reader->lines_ended, why.text);
    else if (span_trim(span_of(text)).length > 0 && reader->on_chatter)
        reader->on_chatter(reader->ctx, text);
}

static void end_line(struct reader *reader) {
    reader->line[reader->length] = '\0';
    reader->lines_ended++;
    if (!reader->too_long)
        take_line(reader, reader->line);
    else if (strstr(reader->line, "\"type\"") || reader->in_plain_run)
        damage(reader, reader->lines_ended, TOO_LONG);
    reader->length = 0;
    reader->too_long = false;
    reader->state = IN_TEXT;
}

/* ECMA-48: ESC [ runs to a final byte, ESC ] to BEL or the next ESC, and any other ESC to its first non-intermediate.
 */
static void skip_escape(struct reader *reader, unsigned char byte) {
    if (reader->state == AFTER_ESCAPE)
        reader->state = byte == '[' ? IN_SEQUENCE : byte == ']' ? IN_TITLE : byte < '0' ? AFTER_ESCAPE : IN_TEXT;
    else if (reader->state == IN_SEQUENCE ? byte >= '@' : byte == BELL)
        reader->state = IN_TEXT;
}

void reader_feed(struct reader *reader, const char *bytes, size_t length) {
    if (!reader->line) {
        reader->line = allocate(LINE_LIMIT_BYTES + 1, 1);
        reader->json = allocate(LINE_LIMIT_BYTES, 1);
    }
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte == '\n') {
            reader->after_cr = false;
            end_line(reader);
        } else if (byte == '\r') {
            reader->after_cr = true;
        } else if (byte == ESCAPE) {
            reader->state = AFTER_ESCAPE;
        } else if (reader->state != IN_TEXT) {
            skip_escape(reader, byte);
        } else if (byte >= ' ' || byte == '\t') {       /* NUL padding and XON or XOFF are no part of any record. */
            if (reader->after_cr && reader->length > 0) /* A CR alone ends a line too. */
                end_line(reader);
            reader->after_cr = false;
            if (reader->length < LINE_LIMIT_BYTES)
                reader->line[reader->length++] = (char)byte;
            else
                reader->too_long = true;
        }
    }
}

void reader_finish(struct reader *reader) {
    if (reader->length > 0)
        end_line(reader);
    abandon_record(reader);
    free(reader->json);
    free(reader->line);
    reader->line = reader->json = NULL;
}
