/* Functions of known cost, for replay.c: each returns the end of a chain of multiplies that starts at its argument. */
#include "kernel/measure/base/code.h"

.macro CHAIN multiplies
FRAGMENT call_chain_\multiplies
    .if \multiplies
    imul eax, edi, 3
    .rept \multiplies - 1
    imul eax, eax
    .endr
    .endif
    ret
END_FRAGMENT
.endm

CHAIN 0
CHAIN 4
CHAIN 16
