/* The local APIC of the calling core, in xAPIC or x2APIC mode. With none, every call does nothing. */
#pragma once

#include "kernel/measure/freestanding.h"

enum { APIC_SOURCES = 6, APIC_TIMER_VECTOR = 0xf0 };

struct apic {
    bool present, x2;
    uint64_t base; /* Its page has to be mapped, unless `x2`. */
    size_t source_count;
    uint32_t saved_sources[APIC_SOURCES];
    bool timer_taken;
    uint32_t saved_spurious, saved_divide, saved_initial_count;
};

void apic_find(struct apic *apic);
/* Masks every local source but LINT1, which carries the NMIs that we want to count. A source left pending under CLI
 * can narrow retirement on Intel cores. */
void apic_mask(struct apic *apic);
void apic_restore(const struct apic *apic);
void apic_end_interrupt(const struct apic *apic);
/* Interrupts about every `period_ticks` of the TSC. False if the timer does not count. */
bool apic_start_timer(struct apic *apic, uint64_t period_ticks);
