# Linked into every executable: how it hands the core back once it has started.

.macro FUNCTION name
    .section .glue.\name, "ax", @progbits
    .globl \name
    .type \name, @function
    .balign 16
\name:
.endm

# In place of main. kernel/measure/process/process.c has put an address before the program's name.
FUNCTION __wrap_main
    mov (%rsi), %rax
    jmp *-8(%rax)

# The whole start-up of a program with no library.
FUNCTION baretick_construct
    push %rbx
    lea __init_array_start(%rip), %rbx
1:  lea __init_array_end(%rip), %rax
    cmp %rax, %rbx
    je 2f
    call *(%rbx)
    add $8, %rbx
    jmp 1b
2:  pop %rbx
    ret

.ifndef ALONE
# The first constructor: see push_holes in process.c. Each size gives way to its block's address.
FUNCTION baretick_make_holes
    push %rbx
    push %rbp
    push %rbp
    mov (%rsi), %rbx
    add $16, %rbx
    mov %rbx, %rbp
1:  mov (%rbx), %rdi
    call malloc@PLT
    mov %rax, (%rbx)
    add $8, %rbx
    cmpq $0, (%rbx)
    jne 1b
2:  mov 8(%rbp), %rdi
    call free@PLT
    add $16, %rbp
    cmp %rbx, %rbp
    jb 2b
    pop %rbp
    pop %rbp
    pop %rbx
    ret
.section .init_array.00000, "aw"
    .balign 8
    .quad baretick_make_holes
.endif

# Ends the section of the user's code, which so is never empty.
.section .glue.end, "ax", @progbits
    int3

FUNCTION baretick_returns
    ret

# The entry of a function in an object or in assembly: see glue_c.inc.
.macro UNDECLARED symbol, name
    .data
    .balign 8
    .globl \symbol
\symbol:
    .quad "\name"
    .quad baretick_returns
.endm

