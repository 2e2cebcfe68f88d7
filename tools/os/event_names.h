/* The vendors' names for events, from libpfm4. In a command that was built without it, `open` says so. */
#pragma once

#include "kernel/measure/platform/pmu_event.h"

/* One of its tables of a core's events. */
struct event_names {
    const char *name;
    bool is_present, is_e_core;
};
/* The Nth, or false past the last. Before `open`, after which only that one is present. */
bool event_names_table(size_t n, struct event_names *out);
/* Once, before the two below. The table need not be this CPU's. */
bool event_names_open(const char *table, struct reason *why);
/* The raw event, from EVENT.UMASK as the vendor spells it or EVENT:UMASK:MODIFIER=N as libpfm4 does. */
bool event_names_encode(struct span name, struct pmu_event *out, struct reason *why);
/* Every name, in lower case, that needs no more to be said. */
void event_names_list(void (*visit)(void *ctx, const char *name, const char *description), void *ctx);
