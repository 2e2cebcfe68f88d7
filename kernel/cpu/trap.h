/* What the core does on an exception or interrupt. */
#pragma once

#include "kernel/cpu/apic.h"
#include "kernel/measure/harness.h"

struct trap_frame {
    uint64_t vector, error_code;
    uint64_t rip, cs, rflags, rsp, ss;
};

struct traps {
    const struct apic *apic;
    uint64_t interrupts;
    const struct program *running; /* Set around a program; cleared if it faults. */
    struct fault fault;
    void (*fatal)(const struct fault *fault); /* For a fault in baretick itself. Does not return. */
};

/* Called by entry.S, which resumes at whatever the frame then says. */
void trap_handle(struct trap_frame *frame, struct traps *traps, uint64_t cr2);
