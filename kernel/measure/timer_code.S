/* The instructions of the timers in timer.c. Registers are zeroed with MOV, because XOR would change the flags. */
#include "kernel/measure/code.h"

FRAGMENT timer_nothing
END_FRAGMENT

FRAGMENT timer_lfence
    lfence
END_FRAGMENT

FRAGMENT timer_serialize
    serialize
END_FRAGMENT

FRAGMENT timer_cpuid
    mov eax, 0
    mov ecx, 0
    cpuid
END_FRAGMENT

FRAGMENT timer_read
    rdtsc
END_FRAGMENT

FRAGMENT timer_lfence_read
    lfence
    rdtsc
END_FRAGMENT

/* MFENCE drains stores, but on Intel only LFENCE holds back RDTSC (SDM volume 2, RDTSC). */
FRAGMENT timer_mfence_read
    mfence
    lfence
    rdtsc
END_FRAGMENT

FRAGMENT timer_rdtscp
    rdtscp
END_FRAGMENT

FRAGMENT timer_cpuid_read
    mov eax, 0
    mov ecx, 0
    cpuid
    rdtsc
END_FRAGMENT

FRAGMENT timer_unzeroed_read
    cpuid
    rdtsc
END_FRAGMENT

FRAGMENT timer_serialize_read
    serialize
    rdtsc
END_FRAGMENT
