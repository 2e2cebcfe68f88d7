#include "kernel/measure/code.h"

.section .rodata
.globl page_style
page_style:
    .incbin "tools/results/page.css"
    .byte 0
