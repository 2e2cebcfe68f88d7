/* The patterns of fillers.c. But for the short and the wide NOP, each instruction has four bytes. */
#include "kernel/measure/base/code.h"

FRAGMENT fill_short_nop
    nop
END_FRAGMENT

FRAGMENT fill_long_nop
    .byte 0x0f, 0x1f, 0x40, 0
END_FRAGMENT

FRAGMENT fill_wide_nop
    .byte 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0
END_FRAGMENT

/* MOVZX from 16 bits writes no flags, which AMD keeps in a smaller file, and no core does it at rename. */
FRAGMENT fill_integer
    .irp n, 8, 9, 10, 11, 12, 13
    movzx r\n\()d, si
    .endr
END_FRAGMENT

FRAGMENT fill_vector
    .irp n, 0, 1, 2, 3, 4, 5, 6
    pxor xmm\n, xmm7
    .endr
END_FRAGMENT

/* Each to another line than the last, since Zen 5 lets stores to one line share an entry. */
FRAGMENT fill_stores
    .irp offset, -128, -64, 8, 64
    mov [rdi + \offset], rsi
    mov [rbp + \offset], rsi
    .endr
END_FRAGMENT

FRAGMENT fill_registers
    movzx r8d, si
    pxor xmm0, xmm7
    movzx r9d, si
    cmp rsi, 1
    pxor xmm1, xmm7
    movzx r10d, si
    pxor xmm2, xmm7
    movzx r11d, si
    cmp rsi, 1
    pxor xmm3, xmm7
END_FRAGMENT

/* Three eighths of any reorder buffer fit in either register file, and one eighth in the store queue. */
.macro EIGHT_MIXED a, b, c, base
    movzx r8d, si
    pxor xmm\a, xmm7
    mov [\base + 8], rsi
    movzx r9d, si
    pxor xmm\b, xmm7
    cmp rsi, 1
    movzx r10d, si
    pxor xmm\c, xmm7
.endm

FRAGMENT fill_mixed
    EIGHT_MIXED 0, 1, 2, rdi
    EIGHT_MIXED 3, 4, 5, rbp
END_FRAGMENT
