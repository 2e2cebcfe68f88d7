#include "kernel/measure/fault.h"

#include "kernel/measure/text.h"

void fault_name(uint64_t vector, char *out, size_t capacity) {
    static const char *const names[] = {
        [0] = "#DE (divide error)",         [1] = "#DB (debug trap)",
        [3] = "#BP (breakpoint)",           [4] = "#OF (overflow)",
        [5] = "#BR (bound range)",          [6] = "#UD (invalid opcode)",
        [7] = "#NM (device not available)", [8] = "#DF (double fault)",
        [10] = "#TS (invalid TSS)",         [11] = "#NP (segment not present)",
        [12] = "#SS (stack fault)",         [13] = "#GP (general protection fault)",
        [14] = "#PF (page fault)",          [16] = "#MF (x87 error)",
        [17] = "#AC (alignment check)",     [18] = "#MC (machine check)",
        [19] = "#XM (SIMD error)",          [21] = "#CP (control protection)",
    };
    if (vector < COUNT_OF(names) && names[vector])
        text_format(out, capacity, "%s", names[vector]);
    else
        text_format(out, capacity, "interrupt vector 0x%lx", vector);
}
