/* What one instruction reads and writes. */
#pragma once

#include <Zydis/Zydis.h>

#include "tools/explain/study.h"

/* Places where a value can lie. General registers come first, by their numbers. */
enum { RSP = 4, VECTORS = 16, MASKS = 48, CARRY = 56, OTHER_FLAGS, PLACES };
#define PLACE(index) ((uint64_t)1 << (index))

struct operation {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const ZydisDecodedOperand *memory; /* NULL unless it names memory that it reads or writes. */
    const uint8_t *bytes;
    const struct step *step; /* NULL in a snippet. */
    uint64_t rip, address;   /* In a snippet the second only tells which operands are the same. */
    uint64_t reads, writes;
    size_t line, pass;
    const struct operation *writers[PLACES + 1]; /* The latest before it, round the loop. */
};

/* PLACES for no register, and for one that carries no value between instructions. */
unsigned place_of(ZydisRegister reg);
bool decode(const uint8_t *bytes, size_t length, uint64_t rip, const struct step *step, struct operation *out);
/* Whether its mnemonic or its category is one of the words. */
bool is_among(const struct operation *it, const char *words);

static inline bool is_jump(const struct operation *it) {
    return it->instruction.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
}
