/* How users' functions are called inside the interval. R14 points at callee.c's struct frame. */
#include "kernel/measure/base/code.h"

/* Into registers that the function has to preserve. */
FRAGMENT callee_init
    mov rbx, [r14]
    mov rsp, [r14 + 8]
END_FRAGMENT

/* Each of these has a piece of one length for each register or word. A call takes as many pieces as it needs. */
.set at, 16
.macro LOADS name, instruction, registers:vararg
FRAGMENT callee_\name
    .irp register, \registers
    {disp32} \instruction \register, [r14 + at]
    .set at, at + 8
    .endr
END_FRAGMENT
.endm
LOADS integers, mov, rdi, rsi, rdx, rcx, r8, r9
LOADS reals, movq, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7

/* For every call, since a function may overwrite them. */
.set stack_at, at
FRAGMENT callee_stack
    .rept 32
    {disp32} mov rax, [r14 + at]
    {disp32} mov [rsp + at - stack_at], rax
    .set at, at + 8
    .endr
END_FRAGMENT

/* The function starts on an empty pipeline, with its return address already pushed, and the last fence keeps the next
 * call from starting early. The RET still runs beside the function's work, and takes less time than the multiplies.
 * So they wait for the returned value: an empty function then costs the multiplies, and any other those plus the whole
 * of the work that leads to its value. */
.macro CALL_FRAGMENT returns
FRAGMENT callee_to_\returns
    jmp 2f
1:  lfence
    jmp rbx
2:  call 1b
    .ifc \returns, real
    movq rax, xmm0
    .endif
    .rept 5
    imul eax, eax
    .endr
    lfence
END_FRAGMENT
.endm

CALL_FRAGMENT whole
CALL_FRAGMENT real

/* As a loop of calls does it: each may start before the last has finished. */
FRAGMENT callee_back_to_back
    call rbx
END_FRAGMENT
