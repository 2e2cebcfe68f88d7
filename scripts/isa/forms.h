/* Every form of every instruction that Zydis decodes in 64-bit mode. A form is a mnemonic with the kinds of its
 * operands; EVEX forms are unmasked where they may be, and use neither broadcast nor rounding. */
#pragma once

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

#include "benches/isa/table.h"

enum register_file { GENERAL, VECTOR, MMX, MASK, FILE_COUNT, FLAGS, OTHER_FILE, NO_REGISTER };

enum variation {
    PLAIN,
    SAME_REGISTER, /* One register is every operand. */
    SPLIT_LINE,    /* The memory lies across two cache lines. */
    NOT_TAKEN,
    /* LEA's address, which is otherwise a base and a displacement. */
    INDEXED,
    INDEXED_DISPLACED,
    SCALED,
    SCALED_DISPLACED,
    VARIATION_COUNT
};

struct form {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]; /* The visible ones first. */
    const char *mnemonic;
    char name[ISA_NAME_BYTES];          /* The mnemonic, or as "lock-add". */
    char operand_names[ISA_NAME_BYTES]; /* As "ymm-ymm-m256", or "none". */
    const char *twin_suffix;            /* "-vex" or "-evex" if the other encoding has the plain name. Otherwise "". */
    enum variation variation;
};

/* A dynamic array of stb_ds.h, in which each form comes once. */
struct form *find_forms(void);
bool decode_form(const uint8_t *bytes, size_t length, struct form *out);
bool same_form(const struct form *a, const struct form *b);

/* Patterns are the shell's, with the extended forms such as `?(v)add@(ps|pd)`. */
bool matches(const char *text, const char *pattern);

enum register_file file_of(const ZydisDecodedOperand *operand);
/* 0 for RAX and for AH, 15 for XMM15. */
unsigned register_number(ZydisRegister reg);
/* A write that may not happen keeps the old value, and so counts as a read too. */
bool is_read(const ZydisDecodedOperand *operand);
bool is_written(const ZydisDecodedOperand *operand);
/* A write of 8 or 16 bits, which is merged with the rest of the register. */
bool is_merged(const ZydisDecodedOperand *operand);
/* A register that the encoding chooses, other than EVEX's write mask. */
bool is_free(const ZydisDecodedOperand *operand);
/* The operand that names memory, or NULL. LEA's address is none. */
const ZydisDecodedOperand *memory_operand(const struct form *form);
bool is_locked(const struct form *form);
bool is_x87(const struct form *form);
/* Or MMX or mask registers. */
bool uses_vectors(const struct form *form);
