/* For Windows, and for a Linux with no static libpfm. */
#include "tools/os/event_names.h"

bool event_names_table(size_t n, struct event_names *out) {
    return false;
}

bool event_names_open(const char *table, struct reason *why) {
    return fail(why, "this command was built without libpfm4");
}

bool event_names_encode(struct span name, struct pmu_event *out, struct reason *why) {
    return false;
}

void event_names_list(void (*visit)(void *ctx, const char *name, const char *description), void *ctx) {
}
