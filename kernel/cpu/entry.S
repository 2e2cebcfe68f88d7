/* What has to be exact at ring 0: the entries from the IDT. */
#include "kernel/measure/base/code.h"

.macro ENTRY name
    .globl \name
    .hidden \name
\name:
.endm

.text

/* One stub for each vector, 16 bytes apart. */
.balign 16
ENTRY trap_stubs
.set vector, 0
.rept 256
    .balign 16
    push vector
    jmp trap_common
    .set vector, vector + 1
.endr

/* Every gate switches to a stack whose top is aligned, so the alignment now tells whether the CPU pushed an error
 * code. The vector cannot tell: INT 13 pushes none. */
trap_common:
    test spl, 8
    jnz 1f
    push qword ptr [rsp]
    mov qword ptr [rsp + 8], 0
1:  .irp register, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp, rbx, rdx, rcx, rax
    push \register
    .endr

    /* A snippet may have turned off SSE, without which the handler would fault for ever. */
    mov rax, cr0
    test al, 0x0c                   /* EM, TS */
    jz 2f
    and al, ~0x0c
    mov cr0, rax
2:  mov rax, cr4
    bts rax, 9                      /* OSFXSR */
    jc 3f
    mov cr4, rax

3:  mov rdi, rsp                    /* struct trap_frame */
    mov rsi, [rdi + 22 * 8]         /* The word above the stack: struct traps */
    mov rdx, cr2
    sub rsp, 512
    fxsave64 [rsp]
    cld
    call trap_handle
    fxrstor64 [rsp]
    add rsp, 512
    .irp register, rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
    pop \register
    .endr
    add rsp, 16
    iretq

ENTRY trap_step_over_ud2
    add qword ptr [rsp], 2
    iretq

/* trap_park handles whatever wakes a parked core. It never returns, so all of them can share a stack for the frame, and
 * after one NMI the rest stay blocked. */
ENTRY enter_park
    lea rsp, [rip + .Lparked_stack_top]
    lock inc dword ptr [rip + tables_parked]
    test edi, edi
    jz trap_park
    xor ecx, ecx
    xor edx, edx
2:  lea rax, [rip + 2b] /* A line that nothing writes. */
    monitor
    mov eax, edi
    mwait
    jmp 2b
ENTRY trap_park
    lea rsp, [rip + .Lparked_stack_top]
1:  hlt
    jmp 1b

.pushsection .bss
.balign 16
ENTRY tables_parked
    .skip 4
.balign 16
    .skip 128
.Lparked_stack_top:
.popsection
