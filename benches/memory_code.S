/* Machine code for memory.c. R14 points at where a sample starts, and after that at where it ended. */
#include "kernel/measure/base/code.h"

FRAGMENT chase_init
    mov rax, [r14]
END_FRAGMENT

/* The loads have to number LOADS_A_PASS. Nothing waits for the store. */
FRAGMENT chase_pass
    .rept 64
    mov rax, [rax]
    .endr
    mov [r14 + 8], rax
END_FRAGMENT
