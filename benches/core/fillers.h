/* Instructions that take a place in the core and wait for nothing. Each is one micro-operation on every core, and no
 * core is known to fuse any two of them, apart from the NOPs. They read RSI, RDI and RBP, and write R8 to R13, XMM0 to
 * XMM6, the flags, and the memory within 128 bytes of RDI and RBP. */
#pragma once

#include "kernel/measure/base/code.h"

struct filler {
    const char *name;
    const struct code *pattern; /* Repeated as often as it takes. */
    size_t instruction_bytes;
};

extern const struct filler short_nops, long_nops, wide_nops, integer_ops, vector_ops, stores, register_ops, mixed_ops;

/* Both return the end of what they wrote. */
uint8_t *write_code(uint8_t *out, struct code code);
uint8_t *write_fillers(uint8_t *out, const struct filler *filler, size_t count);

/* Which of several measures of one limit stands. The first is by NOPs, which need nothing but the place itself, and the
 * others are by real work, which may run out of something else first. So the NOPs' figure stands, unless it is so much
 * larger that they must share places, as on Zen 4. A figure may be UNKNOWN. */
size_t choose_filler(const double *figures, size_t count);
