/* Machine code for frequency.c. */
#include "kernel/measure/plan/benchmark.h"

/* Ways to do nothing for at most the ticks at R14. */

/* AMD APM volume 3: bit 1 of ECX turns on the timer in EBX, and an EAX of 0 asks for C1. */
FRAGMENT idle_mwaitx
    mov rax, rdi
    xor ecx, ecx
    xor edx, edx
    monitorx
    xor eax, eax
    mov ebx, [r14]
    mov ecx, 2
    mwaitx
END_FRAGMENT

/* Intel SDM volume 2B: until the TSC reaches EDX:EAX; an operand of 0 asks for C0.2. */
FRAGMENT idle_tpause
    rdtsc
    add eax, [r14]
    adc edx, 0
    xor ecx, ecx
    tpause ecx
END_FRAGMENT

FRAGMENT idle_pause
    mov ecx, 1000
1:  pause
    dec ecx
    jnz 1b
END_FRAGMENT

/* Some microseconds of heavy vector work on the operands at R14 + 64, whose bits keep changing. */
.macro BURST name, kind, fused
FRAGMENT \name
    .irp n, TWELVE_VECTORS, 15
    .ifc \kind, xmm
    movapd xmm\n, [r14 + 64]
    .else
    vmovapd \kind\n, [r14 + 64]
    .endif
    .endr
    mov ecx, 4000
1:  .irp n, TWELVE_VECTORS
    .if \fused
    vfmadd231pd \kind\n, \kind\()15, \kind\()15
    .else
    .ifc \kind, xmm
    mulpd xmm\n, xmm15
    .else
    vmulpd \kind\n, \kind\n, \kind\()15
    .endif
    .endif
    .endr
    dec ecx
    jnz 1b
END_FRAGMENT
.endm

BURST burst_avx512, zmm, 1
BURST burst_fma, ymm, 1
BURST burst_avx, ymm, 0
BURST burst_sse2, xmm, 0
