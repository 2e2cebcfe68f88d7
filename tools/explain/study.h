/* All that is known of one loop while it is explained. It lies in memory that is shared with the process that traces
 * and with the helper program, which alone links Zydis. So it holds no pointers. */
#pragma once

#include "kernel/measure/base/text.h"

enum { LINES_LIMIT = 128, STEPS_KEPT = 40000, VARIANT_BYTES = 16384, VARIANTS_LIMIT = 3 * LINES_LIMIT + 8 };

/* A bit for each line of the listing. */
typedef unsigned __int128 line_set;
#define LINE(index) ((line_set)1 << (index))

enum change {
    AS_IT_IS,
    NEVER_JUMPING,
    ALWAYS_JUMPING,
    CACHED,
    CUT,
    MORE_NOPS,
    ONLY_NOPS,
    WITHOUT, /* This and the rest apply to some lines. */
    CHAIN_ALONE,
    LONGER,
};
/* MORE_NOPS adds one to so many instructions. */
enum { NOP_SPACING = 4 };

struct machine_code {
    uint32_t length, fixup_count, fixups[4 * LINES_LIMIT];
    uint8_t bytes[VARIANT_BYTES];
};

/* Cycles for one pass. UNKNOWN if the code faulted, or was not measured. */
struct finding {
    double value, low, high;
    bool is_in_doubt; /* So it is to be measured. */
};

struct variant {
    enum change change;
    line_set lines;
    struct finding cycles;
    struct machine_code code;
};

/* The state before one instruction. */
struct step {
    uint64_t rip, registers[16];
    uint8_t bytes[16];
};

struct study {
    /* What the helper is given: a snippet, or the first steps of a call. */
    struct machine_code snippet;
    size_t step_count;
    double cycles, call_steps;   /* The first is of a copy of the snippet, or of a call. */
    double small_n, small_steps; /* A shorter call. */
    uint64_t base;               /* Makes the loop's addresses those of the linked program. */
    bool has_subnormals, has_system_calls;

    /* What it gives back. */
    struct reason obstacle; /* Why there are no variants. */
    struct line {
        uint64_t address;
        char text[100];
    } lines[LINES_LIMIT];
    size_t line_count, variant_count, passes; /* The last in each variant. */
    double pass_steps, added_cycles;          /* The second by LONGER. */
    line_set jumps, irregular;
    line_set accesses, far_reaching, scattered; /* Beyond the first cache in all; within a few passes. */
    struct machine_code init, late_init;
    struct variant variants[VARIANTS_LIMIT];

    struct finding own, small, learnt; /* Of the code itself; of a short, warm call; of the same on one input. */
    struct step steps[STEPS_KEPT];
};

#define FOR_EACH_VARIANT(it, of)                                                                                       \
    for (__auto_type(it) = (of)->variants; (it) < (of)->variants + (of)->variant_count; (it)++)
