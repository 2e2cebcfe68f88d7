/* Finds records in a stream of bytes: a result file, or a serial line as a terminal program captured it, with CRs,
 * escape sequences, timestamps and other programs' chatter. A record is handed on as its last line ends. */
#pragma once

#include "kernel/measure/record/result.h"

#define LINE_LIMIT_BYTES MIB

/* One allocation, which whoever receives it frees. */
struct record {
    const struct value *value;
    const struct result *result; /* NULL for a record of another type. */
    const char *json;            /* As it was written. */
    size_t line;
    bool marked;
    struct arena arena;
};

struct reader {
    void (*on_record)(void *ctx, struct record *record);
    void (*on_damage)(void *ctx, size_t line, const char *what);
    void (*on_chatter)(void *ctx, const char *line); /* Optional. */
    void *ctx;

    /* The rest starts as zero. */
    char *line;
    size_t length, lines_ended;
    enum { IN_TEXT, AFTER_ESCAPE, IN_SEQUENCE, IN_TITLE } state;
    bool after_cr, too_long, in_plain_run, after_damage;
    char *json; /* The payloads of the `frames` that have come of a record, the last of them in `frame_line`. */
    size_t json_length, frames, frame_line;
    uint32_t crc;
};

void reader_feed(struct reader *reader, const char *bytes, size_t length);
/* Takes what is left as a last line, and frees the reader's memory. */
void reader_finish(struct reader *reader);
