#include <stdlib.h>

#include "tools/formats/formats.h"
#include "tools/support/tool.h"

#define CHUNK_BYTES (256 * KIB)

/* Each chunk begins with the address of the one before it. */
static void refill(struct view *view, size_t least_bytes) {
    size_t size_bytes = sizeof(void *) + larger_size(least_bytes, CHUNK_BYTES);
    void **chunk = allocate(1, size_bytes);
    *chunk = view->arena.base;
    view->arena = (struct arena){(uint8_t *)chunk, size_bytes, sizeof *chunk};
}

struct view *view_new(void) {
    struct view *view = allocate(1, sizeof *view);
    view->refill = refill;
    return view;
}

void view_free(struct view *view) {
    for (void **chunk = (void **)view->arena.base, **before; chunk; chunk = before) {
        before = *chunk;
        free(chunk);
    }
    free(view);
}
