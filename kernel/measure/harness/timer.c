#include "kernel/measure/harness/timer.h"

#include "kernel/measure/platform/features.h"

extern const struct code timer_nothing, timer_lfence, timer_serialize, timer_cpuid, timer_read, timer_lfence_read,
    timer_mfence_read, timer_rdtscp, timer_cpuid_read, timer_unzeroed_read, timer_serialize_read, timer_rdpmc,
    timer_rdpru, gauge_page;

const struct timer timers[TIMER_COUNT] = {
    {"rdtsc", &timer_read, &timer_nothing, &timer_read, &timer_nothing, .needs = 0},
    {"lfence", &timer_lfence_read, &timer_lfence, &timer_lfence_read, &timer_lfence, .fenced = true},
    {"mfence", &timer_mfence_read, &timer_lfence, &timer_mfence_read, &timer_lfence, .needs = 0},
    {"rdtscp", &timer_rdtscp, &timer_lfence, &timer_rdtscp, &timer_lfence, CPU_RDTSCP, .takes_rbx_rcx = true,
     .fenced = true},
    {"cpuid", &timer_cpuid_read, &timer_nothing, &timer_cpuid_read, &timer_nothing, .takes_rbx_rcx = true},
    {"cpuid-unzeroed", &timer_unzeroed_read, &timer_nothing, &timer_unzeroed_read, &timer_nothing,
     .takes_rbx_rcx = true, .varies_leaf = true},
    {"paoloni", &timer_cpuid_read, &timer_nothing, &timer_rdtscp, &timer_cpuid, CPU_RDTSCP, .takes_rbx_rcx = true},
    {"serialize", &timer_serialize_read, &timer_serialize, &timer_serialize_read, &timer_serialize, CPU_SERIALIZE,
     .fenced = true},
    {"rdpmc", &timer_rdpmc, &timer_lfence, &timer_rdpmc, &timer_lfence, .takes_rbx_rcx = true, .fenced = true,
     .reads = READS_COUNTER, .lead = &timer_lfence, .settle = &timer_nothing, .twin = "lfence"},
    {"rdpmc-cpuid", &timer_rdpmc, &timer_nothing, &timer_rdpmc, &timer_cpuid, .takes_rbx_rcx = true,
     .reads = READS_COUNTER, .lead = &timer_cpuid, .settle = &timer_cpuid, .twin = "cpuid"},
    {"rdpru", &timer_rdpru, &timer_lfence, &timer_rdpru, &timer_lfence, CPU_RDPRU, .takes_rbx_rcx = true,
     .fenced = true, .reads = READS_APERF, .lead = &timer_lfence, .settle = &timer_nothing, .takes_flags = true,
     .twin = "lfence"},
};

void timer_take_gauges(struct timer *timer, const struct gauge *gauges, size_t count) {
    timer->gauges = gauges;
    timer->gauge_count = timer->reads == READS_TICKS ? count : 0;
    for (size_t i = 0; i < count; i++) {
        timer->takes_flags |= gauges[i].kind == GAUGE_PAGE;
        timer->takes_rbx_rcx |= gauges[i].kind == GAUGE_PAGE;
    }
    if (timer->reads == READS_COUNTER && gauges->kind == GAUGE_PAGE)
        timer->start = timer->stop = &gauge_page;
}

const struct timer *timer_named(struct span name) {
    for (size_t i = 0; i < TIMER_COUNT; i++)
        if (span_is(name, timers[i].name))
            return &timers[i];
    return NULL;
}

const struct timer *timer_for_ticks(const struct timer *timer) {
    return timer->twin ? timer_named(span_of(timer->twin)) : timer;
}
