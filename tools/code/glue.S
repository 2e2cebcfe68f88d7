/* See project.h. scripts/embedded.mk names the same files. */
#include "kernel/measure/base/code.h"

.section .rodata
.irp name, c, cxx, rust, start
    .globl glue_\name
glue_\name:
    .incbin "tools/code/glue_\name\().inc"
    .byte 0
.endr
