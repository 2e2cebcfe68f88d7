/* Which CPU a plan's events are meant for: on another, the same codes count something else. The image has no libpfm4
 * to ask, so here are the CPUs that its tables describe, with plainer names. For a table that is not listed, the
 * command puts the signature of the CPU on which libpfm4 found it. */
#pragma once

#include "kernel/measure/base/text.h"
#include "kernel/measure/platform/cpu.h"

struct event_table {
    const char *name;    /* libpfm4's. */
    const char *aliases; /* Other names for it, the plainest first. */
    bool amd;
    uint32_t family;
    struct {
        uint8_t first, last; /* A `last` of 0 means `first` alone. */
    } models[6];
};

/* NULL if there is none. */
const struct event_table *event_table_of(const struct cpu *cpu);
/* NULL, with the nearest in the reason, if there is none. */
const struct event_table *event_table_named(struct span name, struct reason *why);
/* The first of its aliases. */
struct span event_table_title(const struct event_table *table);
enum { EVENT_SIGNATURE_BYTES = 64 };
/* As "cpuid-6-aa-e", from the family and model in hex, and whether an E-core is meant. */
void event_table_signature(const struct cpu *cpu, bool e_core, char out[EVENT_SIGNATURE_BYTES]);
/* Whether events that were meant for the CPU of that name or signature may be counted on this one. */
bool event_table_suits(const char *name, const struct cpu *cpu, struct reason *why);
