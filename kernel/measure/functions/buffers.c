#include "kernel/measure/functions/buffers.h"

#include "kernel/measure/base/maths.h"

enum { CANARY = 0xa7, PRINTABLE_CHARACTERS = '~' - ' ' + 1 };

static size_t whole_bytes(const struct buffer *buffer) {
    return buffer->size_bytes + (type_kind(buffer->type) == TYPE_TEXT);
}

static size_t room_bytes(const struct buffer *buffer) {
    return align_up(whole_bytes(buffer), PAGE_BYTES) + PAGE_BYTES;
}

size_t buffers_memory(const struct input *input) {
    size_t total = PAGE_BYTES;
    for (size_t i = 0; i < input->buffer_count; i++)
        total += room_bytes(&input->buffers[i]) + 2 * PAGE_BYTES;
    return total;
}

static void guard(const struct platform *platform, const struct buffer *buffer, enum access access) {
    platform->protect(platform->ctx, buffer->room - PAGE_BYTES, PAGE_BYTES, access);
    platform->protect(platform->ctx, buffer->room_end, PAGE_BYTES, access);
}

bool buffers_take(struct input *input, struct job *job, uint64_t random, size_t alignment) {
    const struct platform *platform = job->env->platform;
    if (buffers_memory(input) > arena_free_bytes(platform->arena))
        return job_conclude(job, STATUS_SKIPPED, "its buffers need %zu MiB of memory, and %zu MiB are free",
                            (buffers_memory(input) + MIB - 1) / MIB, arena_free_bytes(platform->arena) / MIB);
    for (struct buffer *buffer = input->buffers; buffer < input->buffers + input->buffer_count; buffer++) {
        size_t gap = random ? next_random(&random) % PAGE_BYTES : 0, whole = whole_bytes(buffer);
        size_t offset = (room_bytes(buffer) - whole - gap) & ~(larger_size(alignment, type_size(buffer->type)) - 1);
        uint8_t *pages = arena_take(platform->arena, room_bytes(buffer) + 2 * PAGE_BYTES, PAGE_BYTES);
        buffer->room = pages + PAGE_BYTES + offset / PAGE_BYTES * PAGE_BYTES;
        buffer->start = pages + PAGE_BYTES + offset;
        buffer->room_end = pages + PAGE_BYTES + align_up(offset + whole, PAGE_BYTES);
        if (platform->populate)
            platform->populate(platform->ctx, buffer->room, (size_t)(buffer->room_end - buffer->room));
        memset(buffer->room, CANARY, (size_t)(buffer->start - buffer->room));
        memset(buffer->start + whole, CANARY, (size_t)(buffer->room_end - buffer->start) - whole);
        guard(platform, buffer, ACCESS_NONE);
    }
    return true;
}

void buffers_release(const struct input *input, const struct job *job) {
    for (size_t i = 0; i < input->buffer_count && input->buffers[i].room; i++)
        guard(job->env->platform, &input->buffers[i], ACCESS_DATA);
}

bool buffer_was_overrun(const struct buffer *buffer, int64_t *offset) {
    for (const uint8_t *at = buffer->room; at < buffer->room_end; at++) {
        at += at == buffer->start ? whole_bytes(buffer) : 0;
        *offset = at - buffer->start;
        if (at < buffer->room_end && *at != CANARY)
            return true;
    }
    return false;
}

/* SplitMix64 (Steele, Lea and Flood, 2014): every bit is fit for use, and words do not wait for each other. */
static uint64_t next_word(uint64_t *seed) {
    uint64_t word = *seed += 0x9e3779b97f4a7c15U;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9U;
    word = (word ^ word >> 27) * 0x94d049bb133111ebU;
    return word ^ word >> 31;
}

/* Of a random word, the bits to keep and those to set. */
struct masks {
    uint64_t keep, set;
};

static struct masks masks_for(uint32_t type, enum pattern pattern) {
    uint32_t bits = 8 * type_size(type);
    uint64_t signs = UINT64_MAX / (UINT64_MAX >> (64 - bits)) << (bits - 1);
    uint64_t least = type_kind(type) == TYPE_SIGNED ? signs : 0;
    /* A half; the mantissa with the exponent's lowest bit; and 1. */
    uint64_t half = bits == 32 ? 0x3f0000003f000000U : 0x3fe0000000000000U;
    uint64_t fraction = bits == 32 ? 0x00ffffff00ffffffU : 0x001fffffffffffffU;
    uint64_t one = bits == 32 ? 0x3f8000003f800000U : 0x3ff0000000000000U;
    const struct masks integers[PATTERN_COUNT] = {{UINT64_MAX, 0}, {0, 0}, {0, UINT64_MAX}, {0, least}, {0, ~least}};
    const struct masks reals[PATTERN_COUNT] = {
        {fraction, half}, {0, 0}, {0, one}, {fraction, half | signs}, {fraction | signs, half}};
    return (type_kind(type) == TYPE_REAL ? reals : integers)[pattern];
}

/* Scales the even bytes and the odd ones, each with room for its product. */
static uint64_t printable(uint64_t word) {
    const uint64_t even = 0x00ff00ff00ff00ffU, blanks = 0x2020202020202020U;
    return blanks + ((word & even) * PRINTABLE_CHARACTERS >> 8 & even) +
           ((word >> 8 & even) * PRINTABLE_CHARACTERS & ~even);
}

static uint64_t fill(uint8_t *start, size_t size_bytes, uint64_t seed, struct masks masks, bool is_text) {
    for (size_t at = 0; at < size_bytes; at += sizeof(uint64_t)) {
        uint64_t word = (next_word(&seed) & masks.keep) | masks.set;
        word = is_text ? printable(word) : word;
        if (size_bytes - at >= sizeof word)
            __builtin_memcpy(start + at, &word, sizeof word);
        else
            memcpy(start + at, &(uint64_t){word}, size_bytes - at);
    }
    return seed;
}

void buffers_fill(const struct input *input, uint64_t seed, enum pattern pattern) {
    for (const struct buffer *buffer = input->buffers; buffer < input->buffers + input->buffer_count; buffer++) {
        bool is_text = type_kind(buffer->type) == TYPE_TEXT;
        if (buffer == input->buffers && input->file.length > 0) {
            memcpy(buffer->start, input->file.bytes, input->file.length);
            memset(buffer->start + input->file.length, 0, buffer->size_bytes - input->file.length);
        } else {
            seed = fill(buffer->start, buffer->size_bytes, seed, masks_for(buffer->type, pattern), is_text);
        }
        if (is_text)
            buffer->start[buffer->size_bytes] = '\0';
    }
}
