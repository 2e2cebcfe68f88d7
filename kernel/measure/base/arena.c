#include "kernel/measure/base/arena.h"

#include "kernel/measure/base/maths.h"

void *arena_take(struct arena *arena, size_t size_bytes, size_t alignment) {
    uintptr_t base = (uintptr_t)arena->base;
    size_t start = align_up(base + arena->used, alignment) - base;
    if (start > arena->size_bytes || size_bytes > arena->size_bytes - start) {
        arena->refused = true;
        return NULL;
    }
    arena->used = start + size_bytes;
    return arena->base + start;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size_bytes) {
    void *copy = arena_take(arena, size_bytes, sizeof(double));
    return copy && bytes ? memcpy(copy, bytes, size_bytes) : copy;
}
