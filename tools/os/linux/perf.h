/* The performance counters under Linux, through perf_event_open: read by RDPMC inside the program where the kernel
 * allows that, and otherwise by read() around it. They count the calling thread only. */
#pragma once

#include <linux/perf_event.h>

#include "kernel/measure/platform/pmu_access.h"
#include "tools/os/os.h"

/* The parts that need no PMU to be tested. */
/* Where each kind of core has a PMU of its own in that folder of sysfs, the type of this CPU's. Otherwise 0. */
uint32_t perf_hybrid_type(const char *devices, size_t cpu);
/* False for an event that perf_event_open has no name for. */
bool perf_describe(const struct pmu_event *event, enum rings rings, uint32_t hybrid_type, struct perf_event_attr *out);
/* False if the event is on no counter just now. */
bool perf_look(const volatile struct perf_event_mmap_page *page, struct snapshot *out);
