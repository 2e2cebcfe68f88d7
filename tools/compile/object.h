/* Runs GNU as or nasm on a user's text, and objdump on what they make. `what` names the text in messages. */
#pragma once

#include "tools/assembly/source.h"
#include "tools/compile/elf_file.h"

/* Of the machine code for all the values of a sweep, or all the snippets of a file. */
#define PACKED_LIMIT_BYTES (16 * MIB)

/* A place in an object, as one number that sorts by section and then by offset. */
#define ADDRESS(section_index, offset) (((uint64_t)(section_index) << 32) + (uint64_t)(offset))

struct instruction {
    uint64_t start, end;
    struct statement text; /* In Intel syntax. */
    uint64_t target;       /* Of a branch or an operand relative to RIP, or 0. */
    bool is_relocated;
    unsigned visited; /* A bit for each search that has been here. */
};

struct object {
    struct elf_file elf;
    size_t size_bytes;
    struct instruction *instructions; /* In order. Only a text that may hold a function is disassembled. */
    size_t instruction_count;
};

/* Frees the source. `folder` is where included files are looked for, or NULL. Dies if the text does not assemble. */
struct object object_assemble(const char *what, struct source_file *source, const char *folder);
void object_free(struct object *object);
/* The first section after `section` that starts a part, or the end. */
const Elf64_Shdr *object_next_part(const struct object *object, const Elf64_Shdr *section);
/* The first that ends past the address, or the end. */
struct instruction *object_instruction(const struct object *object, uint64_t address);
/* A listing's bytes are what is measured, so this warns of the first line whose text assembles to others. */
void object_check_listing(const struct found *found);
