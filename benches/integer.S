/* Integer instructions. A latency is a chain in which each copy waits for the last; a throughput has no such wait. */
#include "kernel/measure/plan/benchmark.h"

.macro CHAIN name, code, needs=0
BENCH \name\().latency, "Chain of \code", needs=\needs, flags=BENCH_LATENCY
BODY
    \code
END
.endm

.macro INDEPENDENT operation, operands, operand, needs=0
BENCH \operation\().throughput, "Independent \operation \operands", needs=\needs, instructions=12
BODY
    .irp register, TWELVE_GPRS
    \operation \register, \operand
    .endr
END
.endm

/* 32-bit on purpose: Golden Cove folds the 64-bit form at rename and runs several a cycle. */
CHAIN lea.r32, "lea eax, [rax + 1]"
CHAIN lea.r64, "lea rax, [rax + 1]"
CHAIN lea.three-part, "lea rax, [rax + rbx + 1]"

BENCH lea.throughput, "Independent lea eax, [rbx + 1]"
BODY
    lea eax, [rbx + 1]
END

CHAIN add.r64, "add rax, rbx"
CHAIN add.imm, "add rax, 1"
INDEPENDENT add, "r64, r64", rbp
CHAIN imul.r32, "imul eax, eax"
CHAIN imul.r64, "imul rax, rax"
INDEPENDENT imul, "r64, r64", rbp
CHAIN shl, "shl rax, 3"
INDEPENDENT shl, "r64, 3", 3
CHAIN popcnt, "popcnt rax, rax", CPU_POPCNT
INDEPENDENT popcnt, "r64, r64", rbp, CPU_POPCNT
