/* Frames between `baretick run --on DEVICE` and an image that serves. Each is a line of ASCII:
 *
 *     @baretick-link PROTOCOL RUN NUMBER VERB PAYLOAD *CRC
 *
 * The numbers are in hex, RUN is a random one of the command's, and CRC is the CRC-32 of what lies between the mark and
 * " *". A plan's payload is a baretick.cfg of at most 64 KiB, and a record's is its JSON. Every protocol keeps this
 * shape, so that either end can tell the other that they differ.
 *
 * The image ignores a damaged frame and speaks only when asked, so it needs no timers. The command repeats its request
 * after damage or silence. Before a plan it sends LINK_CANCEL, for which the image looks ten times a second between
 * samples, and by NMI within a sample that has lasted 2 s. */
#pragma once

#include "kernel/measure/base/text.h"

#define LINK_MARK "@baretick-link "
/* Two of these in a row end the benchmark under way, when the image has no time for a whole frame. */
#define LINK_CANCEL '\x18'
/* Between the lines of a plan. It starts a comment in a baretick.cfg, so no value holds it. */
#define LINK_NEWLINE '#'
enum { LINK_PROTOCOL = 1, LINK_OVERHEAD_BYTES = 128, LINK_PART_BYTES = 8192 };

enum link_verb {
    LINK_PLAN = 'P',   /* Begin a run, and send its record 0. */
    LINK_NEXT = 'N',   /* Send the record of that number: the one after the last, or the last again. */
    LINK_RECORD = 'R', /* The answer to both. */
    LINK_STORE = 'S', /* A part of a long plan, at that offset. The payload is the whole's length, a blank, the part. */
    LINK_STORED = 'A', /* The answer: the image holds that many bytes. Once it has all, an empty LINK_PLAN runs them. */
    LINK_UNKNOWN = 'U', /* The image is not at that point of that run, or speaks another protocol. */
};

struct frame {
    uint32_t protocol, run, number;
    char verb;
    struct span payload;
};

/* Takes a number in hex, and the blank after it. */
uint32_t link_take_number(struct span *rest);

/* A frame is written in three steps, so that a payload need not be in memory. */
struct link_writer {
    struct sink payload; /* Leaves out newlines. */
    struct sink line;
    uint32_t crc;
};

void link_begin(struct link_writer *writer, struct sink line, uint32_t run, uint32_t number, enum link_verb verb);
void link_end(const struct link_writer *writer);

struct link_reader {
    char *line;
    size_t capacity, length;
};

enum link_event { LINK_NOTHING, LINK_FRAME, LINK_DAMAGED };
/* The payload of a frame lasts until the next byte. Lines with no mark are passed over. */
enum link_event link_feed(struct link_reader *reader, char byte, struct frame *out);
