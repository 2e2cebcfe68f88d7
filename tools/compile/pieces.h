/* The sections of one part of a snippet, cut at their symbols, and the references between those pieces. */
#pragma once

#include "tools/compile/object.h"

struct piece {
    uint64_t start, end; /* Of several symbols at one address, all but the last have an empty piece. */
    const Elf64_Shdr *section;
    const char *name; /* NULL at the start of a section. */
    enum piece_kind { PIECE_CODE, PIECE_CONSTANTS, PIECE_VARIABLES } kind;
    bool is_function; /* By its symbol's type. */
    size_t alignment; /* Of an empty piece that stands for padding, and otherwise 0. */
    bool is_used, is_kept;
    struct cross_reference *references;
    size_t place; /* Once it is laid out. */
};

/* A field that holds `target + bias`, less its own address unless it is a pointer, 8 bytes wide. */
struct cross_reference {
    struct cross_reference *next;
    uint64_t field, target;
    int64_t bias;
    size_t width;
    struct piece *to;    /* NULL if there is a `problem`. */
    const char *problem; /* Why it cannot be measured, should its piece be kept. */
};

struct pieces {
    const struct object *object;
    struct piece *first, *end; /* In order. */
};

#define FOR_EACH_PIECE(name, pieces) for (struct piece * (name) = (pieces)->first; (name) < (pieces)->end; (name)++)
#define FOR_EACH_REFERENCE(name, piece)                                                                                \
    for (struct cross_reference * (name) = (piece)->references; (name); (name) = (name)->next)
#define FOR_EACH_INSTRUCTION(name, object, piece)                                                                      \
    for (struct instruction * (name) = object_instruction(object, (piece)->start),                                     \
                              *name##_end = object_instruction(object, (piece)->end);                                  \
         (piece)->kind == PIECE_CODE && (name) < name##_end; (name)++)

/* From `section` up to the next part. The caller frees `first`. A function's calls that report errors become UD2. */
struct pieces pieces_read(const struct object *object, const Elf64_Shdr *section, const char *what);
struct piece *pieces_at(const struct pieces *pieces, uint64_t address);
uint8_t *pieces_bytes(const struct pieces *pieces, uint64_t address);
