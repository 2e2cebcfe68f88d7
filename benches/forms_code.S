/* Machine code for forms.c. */
#include "kernel/measure/base/code.h"

FRAGMENT clear_exceptions
    fnclex
    mov dword ptr [rsp - 8], 0x1f80
    ldmxcsr [rsp - 8]
END_FRAGMENT

FRAGMENT store_exceptions
    stmxcsr [rsp - 64]
    fnstsw [rsp - 60]
END_FRAGMENT
