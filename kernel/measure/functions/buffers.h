/* The memory and the contents of an input's buffers. Each lies between two guard pages, and canaries fill the rest of
 * the room between those. */
#pragma once

#include "kernel/measure/functions/input.h"

/* What AVX-512 asks for. */
enum { BUFFER_ALIGNMENT = 64 };

/* Text stays printable, from ' ' to '~', and floats stay normal or zero. */
enum pattern {
    PATTERN_RANDOM, /* Floats lie from 0.5 to 2. */
    PATTERN_ZEROS,
    PATTERN_ONES,  /* All bits; for floats, 1. */
    PATTERN_LEAST, /* Of the type; for floats, from -2 to -0.5. */
    PATTERN_MOST,  /* Of the type; for floats, from 0.5 to 2 in size, with either sign. */
    PATTERN_COUNT
};

/* `random` chooses each buffer's offset in a page; with 0 each ends as near to its guard as its alignment allows. That
 * is a power of two up to a page, and at least an element's size is taken. False if the job has been skipped. */
bool buffers_take(struct input *input, struct job *job, uint64_t random, size_t alignment);
/* Makes the guard pages plain data again. Also for after buffers_take has failed. */
void buffers_release(const struct input *input, const struct job *job);
/* What they take from the arena. */
size_t buffers_memory(const struct input *input);
/* The same for the same seed on every machine, and by the same instructions for every pattern. A file is restored. */
void buffers_fill(const struct input *input, uint64_t seed, enum pattern pattern);
/* Whether a canary has been overwritten, and if so how far from the buffer's start the first lies. */
bool buffer_was_overrun(const struct buffer *buffer, int64_t *offset);
