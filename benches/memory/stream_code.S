/* Machine code for stream.c: each kernel, at each width, with each kind of store. */
#include "kernel/measure/base/code.h"

/* RDI is the array that is written; RSI and RBX are those that are read. RAX and RDX are places in the two halves of
 * all three: a core alone keeps more lines on their way with more streams. Software prefetches only slowed Zen 3. */
.macro STREAM_INIT path, kind
FRAGMENT stream_\path
    mov rdi, [r14]
    mov rsi, [r14 + 8]
    mov rbx, [r14 + 16]
    mov rdx, [r14 + 32]
    .ifc \kind, xmm
    movsd xmm15, [r14 + 24]
    unpcklpd xmm15, xmm15
    .else
    vbroadcastsd \kind\()15, [r14 + 24]
    .endif
END_FRAGMENT
.endm

.macro APPLY operation, register, operand
    .ifc \register, xmm0
    \operation \register, \operand
    .else
    v\operation \register, \register, \operand
    .endif
.endm

/* BLOCK_BYTES of each array. A multiply and an add, not an FMA, so that every path rounds alike. */
.macro KERNEL name, kind, width, load, store, multiplies, adds
FRAGMENT \name
    .irp place, rax, rdx
    .set .Lat, 0
    .rept 256 / \width
    \load \kind\()0, [rsi + \place + .Lat]
    .if \multiplies
    APPLY mulpd, \kind\()0, \kind\()15
    .endif
    .if \adds
    APPLY addpd, \kind\()0, "[rbx + \place + .Lat]"
    .endif
    \store [rdi + \place + .Lat], \kind\()0
    .set .Lat, .Lat + \width
    .endr
    add \place, 256
    .endr
END_FRAGMENT
.endm

.macro STORES name, kind, width, load, store
KERNEL \name\()_copy, \kind, \width, \load, \store, 0, 0
KERNEL \name\()_scale, \kind, \width, \load, \store, 1, 0
KERNEL \name\()_add, \kind, \width, \load, \store, 0, 1
KERNEL \name\()_triad, \kind, \width, \load, \store, 1, 1
.endm

/* In the order of `struct kernels`. */
.macro PATH path, kind, width, prefix
STREAM_INIT \path, \kind
STORES stream_\path, \kind, \width, \prefix\()movapd, \prefix\()movapd
STORES stream_\path\()_nt, \kind, \width, \prefix\()movapd, \prefix\()movntpd
.endm

PATH sse2, xmm, 16
PATH avx2, ymm, 32, v
PATH avx512, zmm, 64, v
