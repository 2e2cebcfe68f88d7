/* Bump allocator over memory that the platform owns. To free, save `used` and put it back. */
#pragma once

#include "kernel/measure/base/freestanding.h"

struct arena {
    uint8_t *base;
    size_t size_bytes;
    size_t used;
    bool refused; /* Stays set once a request has not fitted, so that a builder can check once, at its end. */
};

/* Returns uninitialised memory, or NULL when full. `alignment` is a power of two. */
void *arena_take(struct arena *arena, size_t size_bytes, size_t alignment);
/* The same, aligned for a double, and filled with `bytes` unless that is NULL. */
void *arena_copy(struct arena *arena, const void *bytes, size_t size_bytes);

static inline size_t arena_free_bytes(const struct arena *arena) {
    return arena->size_bytes - arena->used;
}

#define ARENA_ARRAY(arena, type, count) ((type *)arena_take(arena, sizeof(type) * (count), _Alignof(type)))
