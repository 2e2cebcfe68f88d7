/* Chains for check.c, of other instructions than the reference chains'. */
#include "kernel/measure/base/code.h"

FRAGMENT check_xor
    xor rax, rbx
END_FRAGMENT

FRAGMENT check_mixed
    imul rax, rax
    rol rax, 7
    xor rax, rbx
END_FRAGMENT
