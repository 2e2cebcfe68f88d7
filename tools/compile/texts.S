/* See texts.h. scripts/embedded.mk names the same files. */
#include "kernel/measure/base/code.h"

.macro TEXT name, path
    .globl \name
\name:
    .incbin "\path"
    .byte 0
.endm

.section .rodata
TEXT text_features_h, "kernel/measure/platform/features.h"
TEXT text_benchmark_h, "kernel/measure/plan/benchmark.h"
TEXT text_snippet_macros, "tools/compile/snippet_macros.inc"
