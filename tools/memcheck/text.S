#include "kernel/measure/base/code.h"

.section .rodata
.globl glue_memcheck
glue_memcheck:
    .incbin "tools/memcheck/main.inc"
    .byte 0
