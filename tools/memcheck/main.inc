# In place of glue_start.inc, for a program that memcheck runs. Standard input is a struct script of memcheck.c, which
# also sets the other symbols in capitals.

# A client request, as valgrind.h makes one. The codes are from there and from memcheck.h, which promise to keep them.
PRINT = 0x1403; IGNORE_ERRORS = 0x1801; MAKE_UNDEFINED = 0x4d430001; MAKE_DEFINED = 0x4d430002
.macro REQUEST code, first, second=%rsp
    push \second
    push \first
    push $(\code)
    mov %rsp, %rax
    .irp bits, 3, 13, 61, 51
    rol $(\bits), %rdi
    .endr
    xchg %rbx, %rbx
.endm

.macro CALL_WITH member, function
    lea -STACK_BYTES(%rbp), %rsp
    mov %rsp, %rdi
    lea \member + STACK(%rbx), %rsi
    mov $STACK_BYTES, %ecx
    rep movsb
    lea \member(%rbx), %rax
    .irp register, rdi, rsi, rdx, rcx, r8, r9, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    movq (%rax), %\register
    add $8, %rax
    .endr
    call *\function(%rip)
.endm

.text
.globl __wrap_main
__wrap_main:
    and $-16, %rsp
    mov %rsp, %rbp
    movabs $SCRIPT, %rdi
    movabs $SCRIPT_BYTES, %rsi
    mov $3, %edx # PROT_READ | PROT_WRITE
    mov $0x11, %ecx # MAP_SHARED | MAP_FIXED
    xor %r8d, %r8d
    xor %r9d, %r9d
    call mmap@PLT
    mov %rax, %rbx
    lea __executable_start(%rip), %r12
    mov %r12, (%rbx)
    # memcheck takes memory from the break for undefined, and a static C library has put its thread's variables there.
    xor %edi, %edi
    call sbrk@PLT
    sub %r12, %rax
    REQUEST MAKE_DEFINED, %r12, %rax
    lea MARK(%rbx), %rax
    REQUEST PRINT, %rax
    lea SECRET(%rbx), %r12
    movabs $SCRIPT_BYTES - SECRET, %r13
    .rept 2 # The second call meets what the first has kept of the secret.
    REQUEST MAKE_UNDEFINED, %r12, %r13
    REQUEST IGNORE_ERRORS, $1
    CALL_WITH SETUP_ARGUMENTS, SETUP
    REQUEST IGNORE_ERRORS, $-1
    REQUEST MAKE_UNDEFINED, %r12, %r13
    CALL_WITH ARGUMENTS, FUNCTION
    .endr
    mov $FINISHED, %edi
    call _exit@PLT
baretick_returns:
    ret

.data
baretick_no_setup:
    .quad baretick_returns

.macro UNDECLARED symbol, name
    .globl \symbol
\symbol:
    .quad "\name"
.endm
