/* Records as lines of bytes: plain JSON for a result file, short frames for a serial line. */
#pragma once

#include "kernel/measure/record/record.h"

/* A frame is WIRE_MARK, its number in the record, a blank, a part of the JSON, a seal, and in eight hex digits the
 * CRC-32 of the JSON up to there. A record's last frame has WIRE_SEAL, and the others WIRE_MORE. */
#define WIRE_MARK "@bt"
#define WIRE_SEAL " *"
#define WIRE_MORE " +"
/* So that a terminal of 80 columns does not wrap one, even behind "[2026-01-02 03:04:05.678] ". */
enum { WIRE_FRAME_COLUMNS = 53, WIRE_SEAL_BYTES = sizeof WIRE_SEAL - 1 + 8 };

void wire_write_plain(const struct sink *sink, const struct value *record);
void wire_write_marked(const struct sink *sink, const struct value *record);

/* CRC-32 as in zlib. Start from 0, and pass the result back in to continue. */
uint32_t wire_crc(uint32_t crc, const char *bytes, size_t length);
