/* The code that the core runs for its own purposes. */
#include "kernel/measure/plan/benchmark.h"

/* The references. Add-immediate and 64-bit LEA would not do: recent Intel cores fold them at rename. The 32-bit
 * multiply takes three cycles even on the small cores where the 64-bit one takes four or five. */
FRAGMENT reference_add
    add rax, rbx
END_FRAGMENT

FRAGMENT reference_imul
    imul eax, eax
END_FRAGMENT

/* Wants every integer unit in every cycle, so it is the first to suffer from a busy sibling thread. */
FRAGMENT reference_probe
    .irp register, TWELVE_GPRS
    add \register, rbp
    .endr
END_FRAGMENT

/* Needs no unit, so only the width of dispatch limits it. */
FRAGMENT reference_moves
    .irp register, TWELVE_GPRS
    mov \register, rbp
    .endr
END_FRAGMENT

/* Wants every load port. A core that rations its power holds back loads and vector work, and lets additions be. */
FRAGMENT reference_loads
    .irp offset, 0, 8, 16, 24, 32, 40, 48, 56
    mov rax, [rsi + \offset]
    .endr
END_FRAGMENT

/* Intervals of every length from 0 to 255 additions, to show the TSC's step. */
FRAGMENT step_probe_init
    inc byte ptr [r14]
    movzx eax, byte ptr [r14]
    lea rdx, [rax + 2 * rax]
END_FRAGMENT

FRAGMENT step_probe
    lea rcx, [rip + 1f]
    add rcx, rdx
    jmp rcx
1:  .rept 255
    add rax, rbx
    .endr
END_FRAGMENT
