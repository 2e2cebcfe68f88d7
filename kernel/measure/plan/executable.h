/* Users' compiled code, as the `code-base64` setting carries it: a row of executables, each linked to run at any
 * address.
 *
 *     header, functions, relocations, references, the bytes of each segment, symbols
 *
 * A relocation is 32 bits: the place of a 64-bit offset. The user's own code has a page to spare behind it, so that the
 * loader can slide it. A reference is 32 bits too: the place of a 32-bit field that grows as the code slides, or with
 * REFERENCE_SHRINKS shrinks. A symbol is its place and its size, 32 bits each, and then its name and a NUL. */
#pragma once

#include "kernel/measure/base/code.h"
#include "kernel/measure/base/text.h"

#define EXECUTABLE_FORMAT 3
#define EXECUTABLE_LIMIT_BYTES (24 * MIB)
#define EXECUTABLE_MEMORY_LIMIT_BYTES (1024 * MIB)
#define EXECUTABLE_ALIGNMENT_LIMIT (2 * MIB)
#define REFERENCE_SHRINKS 0x80000000U
enum { FUNCTIONS_LIMIT = 16, FUNCTION_NAME_LIMIT = 60, FUNCTION_PARAMETERS_LIMIT = 16, SEGMENTS_LIMIT = 8 };

enum linking {
    LINKED_ALONE,  /* Needs no library. The loader relocates it, and its entry runs the constructors and returns. */
    LINKED_STATIC, /* Starts as under Linux. */
    LINKED_SHARED, /* Starts in the system's dynamic loader. */
};

/* A type is one of these kinds plus its size in bytes. A pointer or a slice also has the type of its elements, above
 * TYPE_ELEMENT_SHIFT. */
enum {
    TYPE_VOID = 0,
    TYPE_SIGNED = 0x10,
    TYPE_UNSIGNED = 0x20,
    TYPE_REAL = 0x30,
    TYPE_POINTER = 0x40,
    TYPE_SLICE = 0x50,      /* A struct of a pointer and a count of elements. Its size is given as 8. */
    TYPE_UNDECLARED = 0x60, /* Returned by a function of an object file, which takes whatever the plan gives. */
    TYPE_TEXT = 0x70,       /* An element that has to be a printable character. */
    TYPE_BOOL = 0x80,
    TYPE_OTHER = 0x90, /* Such as a struct. It has no size, and can only be an element. */
    TYPE_KIND = 0xf0,
    TYPE_SIZE = 0xf,
    TYPE_ELEMENT_SHIFT = 8
};

enum { SEGMENT_CODE = 1, SEGMENT_WRITABLE = 2 }; /* As ELF has them. */

struct segment {
    uint32_t at, file_bytes, memory_bytes, rights;
};

struct executable_function {
    char name[FUNCTION_NAME_LIMIT + 4];
    /* Where its address lies once the program has started, and that of an empty function from the same compiler. */
    uint32_t slot, empty_slot;
    uint32_t parameter_count, returns;
    uint64_t place; /* Tells it from the others in a hash. */
    /* Format 2 ends here, and has the type of its one parameter in place of the count. */
    struct function_parameter {
        uint16_t type;
        char name[14]; /* May be empty. */
    } parameters[FUNCTION_PARAMETERS_LIMIT];
};

struct executable_header {
    uint32_t format, size_bytes;
    uint64_t sweep_hash; /* Of the sweep that it was built for, one executable for each value, or 0. */
    uint64_t hash;       /* Of all that follows this field. */
    uint32_t linking, memory_bytes, alignment, entry;
    uint32_t elf_headers_at, elf_header_count;
    uint32_t segment_count, function_count, has_setup, relocation_count, symbol_bytes, unused;
    struct segment segments[SEGMENTS_LIMIT];
    char interpreter[128], libraries[128]; /* If it is LINKED_SHARED. */
    /* Format 2, of release 0.3, ends here. */
    uint32_t code_at, code_bytes, code_alignment; /* Of the code that slides. All 0 if none does. */
    uint32_t reference_count;
    char rival[96]; /* What tells this build from the others that versus compares. */
};

/* Points into the bytes that it was read from. The set-up function, if any, follows the others. */
struct executable {
    struct executable_header header;
    struct executable_function functions[FUNCTIONS_LIMIT + 1];
    const uint8_t *relocations, *references, *contents;
    struct code symbols;
};

static inline uint32_t type_kind(uint32_t type) {
    return type & TYPE_KIND;
}

static inline uint32_t type_size(uint32_t type) {
    return type & TYPE_SIZE;
}

static inline uint32_t type_element(uint32_t type) {
    return type >> TYPE_ELEMENT_SHIFT;
}

/* Takes the next of a row. False unless every part lies where it may, so that any which passes is safe to load. */
bool executable_take(struct code *row, struct executable *out);
/* The same for the one at an index. */
bool executable_at(struct code row, size_t index, struct executable *out);
/* For the bytes of one that passed. This alone reads them all. */
uint64_t executable_hash(struct code bytes);
/* What release 0.2 wrote, in the `c-hex` setting. */
bool executable_from_c_hex(struct code bytes, struct executable *out);

/* `memory` has the header's size and alignment. `slide` is less than a page, and 0 or a multiple of `code_alignment`.
 */
void executable_load(const struct executable *executable, uint8_t *memory, uint32_t slide);
/* The 64 bits that the file has at a place, such as a function's slot. 0 if it has none. */
uint64_t executable_word(const struct executable *executable, uint32_t at);
/* The function at that place, and where it ends. NULL if there is none. */
const char *executable_symbol(const struct executable *executable, uint64_t at, uint64_t *end);
