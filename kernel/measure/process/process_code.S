/* Programs for a platform's `execute` that enter a process outside any interval. RSI points at the slots, which follow
 * the rest of the process's `entry`. */
#include "kernel/measure/base/code.h"

.set PRESERVED, -112
.set FUNCTION, -64
.set STACK, -56
.set ARGUMENTS, -48
.set RETURNED, -40
.set MXCSR, -16
.set FLAGS, -8
.set CALLER_RSP, 8

/* The slots, where a function that spoils registers cannot lose them. */
.lcomm entered, 8

.text
.globl process_jump_code, process_call_code, process_return_code

/* To an ELF entry point, with no finaliser in RDX. */
process_jump_code:
    mov [rsi + CALLER_RSP], rsp
    mov [rip + entered], rsi
    mov rsp, [rsi + STACK]
    xor edx, edx
    jmp [rsi + FUNCTION]

process_call_code:
    mov [rsi + CALLER_RSP], rsp
    mov [rip + entered], rsi
    mov r11, rsi
    mov rsp, [r11 + STACK]
    .set at, PRESERVED
    .irp register, rbx, rbp, r12, r13, r14, r15
    mov \register, [r11 + at]
    .set at, at + 8
    .endr
    mov rax, [r11 + ARGUMENTS]
    .irp register, rdi, rsi, rdx, rcx, r8, r9, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    movq \register, [rax]
    add rax, 8
    .endr
    call [r11 + FUNCTION]
process_return_code:
    mov r11, [rip + entered]
    .set at, PRESERVED
    .irp register, rbx, rbp, r12, r13, r14, r15
    mov [r11 + at], \register
    .set at, at + 8
    .endr
    mov [r11 + RETURNED], rax
    movq [r11 + RETURNED + 8], xmm0
    mov [r11 + RETURNED + 16], rdx
    stmxcsr [r11 + MXCSR]
    mov rsp, [r11 + CALLER_RSP]
    pushfq
    pop qword ptr [r11 + FLAGS]
    ret
