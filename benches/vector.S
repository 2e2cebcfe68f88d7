/* Vector and floating-point instructions. Every operand stays zero, so none is ever denormal. */
#include "kernel/measure/plan/benchmark.h"

.macro SSE_PAIR operation
BENCH \operation\().latency, "Chain of \operation xmm0, xmm15", flags=BENCH_LATENCY
    \operation xmm15, xmm15 /* Some Intel cores charge for an operand last written by another kind of unit. */
BODY
    \operation xmm0, xmm15
END

BENCH \operation\().throughput, "Independent \operation xmm, xmm", instructions=12
    \operation xmm15, xmm15
BODY
    .irp n, TWELVE_VECTORS
    \operation xmm\n, xmm15
    .endr
END
.endm

SSE_PAIR paddd
SSE_PAIR addsd
SSE_PAIR mulsd

BENCH fma.latency, "Chain of vfmadd231ps ymm0, ymm15, ymm15", needs=CPU_FMA, flags=BENCH_LATENCY
    vmulps ymm15, ymm15, ymm15
BODY
    vfmadd231ps ymm0, ymm15, ymm15
END

BENCH fma.throughput, "Independent vfmadd231ps ymm, ymm, ymm", needs=CPU_FMA, instructions=12
    vmulps ymm15, ymm15, ymm15
BODY
    .irp n, TWELVE_VECTORS
    vfmadd231ps ymm\n, ymm15, ymm15
    .endr
END
