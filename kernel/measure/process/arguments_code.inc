/* Loads the registers of a struct arguments. AL tells a function like printf how many vector registers may be in use. */
.macro LOAD_ARGUMENTS from
    .set at, 0
    .irp register, rdi, rsi, rdx, rcx, r8, r9
    mov \register, [\from + at]
    .set at, at + 8
    .endr
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    movq xmm\number, [\from + at + 8 * \number]
    .endr
    mov eax, 8
.endm
