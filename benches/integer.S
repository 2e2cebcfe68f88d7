/* Integer instructions. A latency is a chain in which each copy waits for the last; a throughput has no such wait. */
#include "kernel/measure/plan/benchmark.h"

/* 32-bit on purpose: Golden Cove folds the 64-bit form at rename and runs several a cycle. */
BENCH lea.r32.latency, "Chain of lea eax, [rax + 1]", flags=BENCH_LATENCY
BODY
    lea eax, [rax + 1]
END

BENCH lea.r64.latency, "Chain of lea rax, [rax + 1]", flags=BENCH_LATENCY
BODY
    lea rax, [rax + 1]
END

BENCH lea.three-part.latency, "Chain of lea rax, [rax + rbx + 1]", flags=BENCH_LATENCY
BODY
    lea rax, [rax + rbx + 1]
END

BENCH lea.throughput, "Independent lea eax, [rbx + 1]"
BODY
    lea eax, [rbx + 1]
END

.macro INTEGER_THROUGHPUT name, summary, operation, operand, needs=0
BENCH \name, "\summary", needs=\needs, instructions=12
BODY
    .irp register, TWELVE_GPRS
    \operation \register, \operand
    .endr
END
.endm

BENCH add.r64.latency, "Chain of add rax, rbx", flags=BENCH_LATENCY
BODY
    add rax, rbx
END

BENCH add.imm.latency, "Chain of add rax, 1", flags=BENCH_LATENCY
BODY
    add rax, 1
END

INTEGER_THROUGHPUT add.throughput, "Independent add r64, r64", add, rbp

BENCH imul.r32.latency, "Chain of imul eax, eax", flags=BENCH_LATENCY
BODY
    imul eax, eax
END

BENCH imul.r64.latency, "Chain of imul rax, rax", flags=BENCH_LATENCY
BODY
    imul rax, rax
END

INTEGER_THROUGHPUT imul.throughput, "Independent imul r64, r64", imul, rbp

BENCH shl.latency, "Chain of shl rax, 3", flags=BENCH_LATENCY
BODY
    shl rax, 3
END

INTEGER_THROUGHPUT shl.throughput, "Independent shl r64, 3", shl, 3

BENCH popcnt.latency, "Chain of popcnt rax, rax", needs=CPU_POPCNT, flags=BENCH_LATENCY
BODY
    popcnt rax, rax
END

INTEGER_THROUGHPUT popcnt.throughput, "Independent popcnt r64, r64", popcnt, rbp, CPU_POPCNT
