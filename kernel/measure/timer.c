#include "kernel/measure/timer.h"

#include "kernel/measure/features.h"

extern const struct code timer_nothing, timer_lfence, timer_serialize, timer_cpuid, timer_read, timer_lfence_read,
    timer_mfence_read, timer_rdtscp, timer_cpuid_read, timer_unzeroed_read, timer_serialize_read;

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
};

const struct timer *timer_named(struct span name) {
    for (size_t i = 0; i < TIMER_COUNT; i++)
        if (span_is(name, timers[i].name))
            return &timers[i];
    return NULL;
}
