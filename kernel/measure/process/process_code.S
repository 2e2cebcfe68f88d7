/* Programs for a platform's `execute` that enter a process outside any interval. RSI points at the slots, which follow
 * the rest of the process's `entry`. */
#include "kernel/measure/base/code.h"

.set FUNCTION, -64
.set STACK, -56
.set ARGUMENTS, -48
.set RETURNED, -40
.set MXCSR, -16
.set CALLER_RSP, 8

.text
.globl process_jump_code, process_call_code, process_return_code

/* To an ELF entry point, with no finaliser in RDX. Its main comes back with RBX as it is here. */
process_jump_code:
    mov [rsi + CALLER_RSP], rsp
    mov rbx, rsi
    mov rsp, [rbx + STACK]
    xor edx, edx
    jmp [rbx + FUNCTION]

process_call_code:
    mov [rsi + CALLER_RSP], rsp
    mov rbx, rsi
    mov rsp, [rbx + STACK]
    mov rax, [rbx + ARGUMENTS]
    .irp register, rdi, rsi, rdx, rcx, r8, r9, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    movq \register, [rax]
    add rax, 8
    .endr
    call [rbx + FUNCTION]
process_return_code:
    mov [rbx + RETURNED], rax
    movq [rbx + RETURNED + 8], xmm0
    mov [rbx + RETURNED + 16], rdx
    stmxcsr [rbx + MXCSR]
    mov rsp, [rbx + CALLER_RSP]
    ret
