/* Which assembler a text is written for, and what GNU as would take without complaint for something other than what
 * its author meant. */
#pragma once

#include "tools/assembly/statements.h"

enum syntax { SYNTAX_UNKNOWN, SYNTAX_INTEL, SYNTAX_ATT, SYNTAX_NASM, SYNTAX_AS_DECLARED };

/* What a text shows of its dialect. */
struct signs {
    enum syntax shown;    /* By its registers, up to the first syntax directive. */
    enum syntax declared; /* By the last such directive. */
    bool gnu, nasm_directive, nasm_operand;
    bool manual_spelling; /* A size with no `ptr`, or 0FFh: NASM's, but as common in text for no assembler at all. */
    bool arithmetic;      /* An operator or a quote, to which the two assemblers give different meanings. */
};

struct signs dialect_signs(const struct statements *row);
/* A register, or one of the words that the Intel syntax keeps for itself. */
bool is_reserved(struct span word);
/* Refuses a text that is for neither assembler, or not for 64-bit mode, or defines `constant`, which may be NULL. */
bool dialect_check_format(const struct statements *row, const char *constant, struct reason *why);
/* For text that goes to GNU as, starting in that syntax. Gives it the two spellings of the manuals in its own way. */
bool dialect_check_gnu(struct statements *row, enum syntax syntax, const char *constant, struct reason *why);
