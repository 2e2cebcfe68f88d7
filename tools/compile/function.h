/* Code that ends in a return is a function, and copies of it cannot just follow one another. One that runs straight
 * through and leaves the stack alone loses its RET. Any other lies once beside the constants, and each copy calls it
 * with the arguments that the first copy had. */
#pragma once

#include "tools/compile/pieces.h"

enum form { FORM_PLAIN, FORM_INLINED, FORM_CALLED };

struct function {
    const char *name; /* NULL if the text should hold only one. */
    enum form form;   /* FORM_CALLED beforehand means that it must not be inlined. */
    /* What a call has to keep, as a bit for each register by its number. More may be added. */
    unsigned integers, vectors;
    unsigned vector_bytes; /* 0 for SSE's encoding, or the widest register under VEX or EVEX. */
    uint64_t entry;
    bool has_padding;
};

/* Marks the pieces that are kept, and cuts off what is not to be laid out. */
bool function_choose(const struct pieces *pieces, struct function *function, const char *what, struct reason *why);
/* Stores the arguments on the stack, or loads them `back`. */
void function_move_arguments(const struct function *function, bool back, FILE *out);
