/* Lays out one part of a snippet from an object's sections: its code, and the pool that lies once beside the copies. */
#pragma once

#include "kernel/measure/plan/parts.h"
#include "tools/compile/function.h"

struct linked {
    struct function function; /* The caller may set what function.h says. */
    struct part part;         /* Its bytes are kept. */
    size_t padding;           /* Of the code, to a multiple of its alignment. */
};

/* From `section` up to the next part. */
bool link_part(const struct object *object, const Elf64_Shdr *section, const char *what, struct linked *out,
               struct reason *why);
