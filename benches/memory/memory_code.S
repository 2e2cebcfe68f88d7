/* Machine code for memory.c. The chase's place is kept at R14 from one sample to the next. */
#include "kernel/measure/base/code.h"

FRAGMENT chase_init
    mov rax, [r14]
END_FRAGMENT

/* The loads have to number LOADS_A_PASS. Nothing waits for the store. */
FRAGMENT chase_pass
    .rept 64
    mov rax, [rax]
    .endr
    mov [r14], rax
END_FRAGMENT
