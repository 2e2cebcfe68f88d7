/* The macros of the instruction table. A form gives op.NAME.latency, op.NAME.throughput or both:
 *
 *     GROUP "Title", "init code of every form in the group"
 *     ISA        NAME, "as the table shows it", MNEMONIC.OPERANDS[, latency or throughput]
 *     OP         NAME, "as the table shows it", REGISTERS, "code in which \x is the register"
 *     THROUGHPUT NAME, "as the table shows it", REGISTERS, "code"
 *     LATENCY    NAME, "as the table shows it", "a chain", links=1
 *
 * ISA takes its code from isa.MNEMONIC.OPERANDS; the others are for code that isa.* does not have.
 * Each of those also takes needs= and init=, which runs after the group's. OP's latency is its code on the first of the
 * registers; a throughput is the code on each of them in turn. RBP and vector register 15 hold the constant operand. */
#pragma once

#include "kernel/measure/plan/benchmark.h"

#ifdef __ASSEMBLER__
/* clang-format off */
#define R64 "rax, rbx, rdx, rsi, rdi, r8, r9, r10, r11, r12, r13, r14"
#define R32 "eax, ebx, edx, esi, edi, r8d, r9d, r10d, r11d, r12d, r13d, r14d"
#define XMM "xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7, xmm8, xmm9, xmm10, xmm11"
#define YMM "ymm0, ymm1, ymm2, ymm3, ymm4, ymm5, ymm6, ymm7, ymm8, ymm9, ymm10, ymm11"
#define ZMM "zmm0, zmm1, zmm2, zmm3, zmm4, zmm5, zmm6, zmm7, zmm8, zmm9, zmm10, zmm11"
#define MASKS "k1, k2, k3, k4, k5, k6"
/* Offsets, for memory operands: accesses to one word would compete for one bank of the cache. */
#define WORDS "0, 8, 16, 24, 32, 40, 48, 56"
#define HALF_LINES "0, 32, 64, 96, 128, 160, 192, 224"
#define LINES "0, 64, 128, 192, 256, 320, 384, 448"
#define ONCE "0"

#include <isa_forms.inc> /* FROM_ISA, which scripts/isa writes. */

.macro BEGIN_FORM
.endm

.macro GROUP title, group_init, group_needs=0
    .purgem BEGIN_FORM
    .macro BEGIN_FORM name, form, needs, count, flags, init, generated=0
        BENCH op.\name, "\title: \form", needs=(\needs|\group_needs), instructions=\count, driver=measure_form, \
            flags=(\flags|BENCH_BRIEF|BENCH_SLOPE|BENCH_FORM)
        .if !\generated
        \group_init
        .endif
        \init
        BODY
    .endm
.endm

.macro ISA name, form, isa, kinds:vararg
    .ifb \kinds
    ISA \name, "\form", \isa, latency, throughput
    .else
    .irp kind, \kinds
    FROM_ISA \isa\().\kind, \name\().\kind, "\form"
    .endr
    .endif
.endm

.macro LATENCY name, form, code, needs=0, init, links=1
    BEGIN_FORM \name\().latency, "\form", \needs, \links, BENCH_LATENCY, "\init"
    \code
    END
.endm

.macro THROUGHPUT name, form, registers, code, needs=0, init
    .set .Lcount, 0
    .irp x, \registers
    .set .Lcount, .Lcount + 1
    .endr
    BEGIN_FORM \name\().throughput, "\form", \needs, .Lcount, 0, "\init"
    .irp x, \registers
    \code
    .endr
    END
.endm

.macro ON_FIRST code, first, others:vararg
    .irp x, \first
    \code
    .endr
.endm

.macro OP name, form, registers, code, needs=0, init
    BEGIN_FORM \name\().latency, "\form", \needs, 1, BENCH_LATENCY, "\init"
    ON_FIRST "\code", \registers
    END
    THROUGHPUT \name, "\form", "\registers", "\code", \needs, "\init"
.endm
/* clang-format on */
#else

#include "kernel/measure/sampling/job.h"

/* Times the snippet as the job's benchmark. If its values do not stay ordinary numbers, the result has no figure and
 * the status `troubled`. */
void form_measure(struct job *job, const struct snippet *snippet, enum status troubled);
/* Gives the result its place in the table, from a summary of the shape "Group: form". */
void form_describe(struct job *job);
/* The driver of op.*: both of these. */
void measure_form(struct job *job);

#endif
