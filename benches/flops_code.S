/* Machine code for flops.c: twelve independent accumulators, which is more than latency times width on any core. */
#include "kernel/measure/plan/benchmark.h"

/* R14 points at a `struct registers`. MAX changes no value: some cores charge for an operand that another kind of
 * unit wrote last. The fragments are in the order of `struct shape_code`. */
.macro SHAPE name, kind, type, packing, v
FRAGMENT flops_\name
    .irp n, TWELVE_VECTORS, 14, 15
    \v\()movap\type \kind\n, [r14 + 64 * \n]
    APPLY maxp\type, "\v", \kind\n, \kind\n
    .endr
END_FRAGMENT

FRAGMENT flops_\name\()_store
    .irp n, TWELVE_VECTORS, 12
    \v\()movap\type [rdi + 64 * \n], \kind\n
    .endr
END_FRAGMENT

ON_EACH flops_\name\()_add, add\packing\type, "\v", \kind
ON_EACH flops_\name\()_mul, mul\packing\type, "\v", \kind

FRAGMENT flops_\name\()_fma
    .irp n, TWELVE_VECTORS
    vfmadd231\packing\type \kind\n, \kind\()14, \kind\()15
    .endr
END_FRAGMENT

/* The adds form no chain: sixteen registers are too few for chains of both kinds with any slack. */
FRAGMENT flops_\name\()_mix
    .irp n, TWELVE_VECTORS
    vfmadd231\packing\type \kind\n, \kind\()14, \kind\()15
    vadd\packing\type \kind\()12, \kind\()14, \kind\()15
    .endr
END_FRAGMENT
.endm

.macro ON_EACH name, operation, v, kind
FRAGMENT \name
    .irp n, TWELVE_VECTORS
    APPLY \operation, "\v", \kind\n, \kind\()15
    .endr
END_FRAGMENT
.endm

.macro APPLY operation, v, register, operand
    .ifb \v
    \operation \register, \operand
    .else
    v\operation \register, \register, \operand
    .endif
.endm

SHAPE f64x1, xmm, d, s
SHAPE f64x2, xmm, d, p
SHAPE f64x4, ymm, d, p, v
SHAPE f64x8, zmm, d, p, v
SHAPE f32x1, xmm, s, s
SHAPE f32x4, xmm, s, p
SHAPE f32x8, ymm, s, p, v
SHAPE f32x16, zmm, s, p, v
