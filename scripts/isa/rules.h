/* What has to be known about instructions beyond what each operand reads and writes. */
#pragma once

#include "scripts/isa/forms.h"

/* Whether the table has the form at all, with a figure or with a reason. */
bool is_listed(const struct form *form);
/* Why neither its latency nor its throughput can be measured, or NULL. */
const char *why_unmeasured(const struct form *form);
/* Corrects what Zydis 4.0 says of a few operands. */
void correct_actions(struct form *form);

/* With one register twice, its result would not depend on it, or be a mere rotate, and cores may know that. */
bool has_idiom(const struct form *form);
/* Its last source has to be a register of its own, which holds a constant. */
bool needs_constant(const struct form *form);
/* Its destination should not be one of its sources. */
bool needs_other_destination(const struct form *form);
/* With RAX it would be encoded otherwise, and might take another time or be a NOP. */
bool has_accumulator_encoding(const struct form *form);
/* Whether an operand of floating-point type goes to a floating-point unit, and not to a logic unit. */
bool computes_on_reals(const struct form *form);
/* Without a mask, it would only be a move. */
bool needs_mask(const struct form *form);
/* A value for an immediate of that many bits, which no shorter one could hold. */
uint64_t immediate_for(const struct form *form, unsigned bits);

/* What registers and memory hold when a sample begins. Each is 64 bits, repeated to fill a vector. */
struct values {
    uint64_t start, constant;
    uint64_t high; /* RDX, where it differs from `start`. Otherwise 0. */
    const char *note;
};
struct values general_values(const struct form *form);
struct values vector_values(const struct form *form, bool in_a_chain);
/* Of the vector that it reads last. */
ZydisElementType element_type(const struct form *form);

/* Ways to use a form that cores treat differently from the plain one. Each has a name of its own. */
/* Whether the table has the form, which is a plain one, in this variation too. */
bool has_variation(const struct form *form, enum variation variation);
/* What follows the operands in its name. */
const char *variation_suffix(enum variation variation);

/* The other mnemonics that assemblers take for it, as `sete` for `setz`. False past the last. */
bool other_spelling(const struct form *form, size_t index, char out[ISA_NAME_BYTES]);
