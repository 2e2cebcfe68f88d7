/* Loads that hit the first-level cache. */
#include "kernel/measure/plan/benchmark.h"

/* MFENCE, so that the chain reads the cache and not the store that set it up. */
BENCH load.latency, "Chain of mov rax, [rax] in L1", flags=BENCH_LATENCY
    mov [r14], r14
    mfence
    mov rax, r14
BODY
    mov rax, [rax]
END

/* Eight words of one line: loads of one word would compete for one bank. */
BENCH load.throughput, "Independent mov r64, [m] in L1", instructions=8
    mov [r14], r14
    mfence
BODY
    .irp offset, 0, 8, 16, 24, 32, 40, 48, 56
    mov rax, [r14 + \offset]
    .endr
END
