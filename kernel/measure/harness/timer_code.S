/* The instructions of the timers in timer.c. Registers are zeroed with MOV, because XOR would change the flags. */
#include "kernel/measure/base/code.h"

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

FRAGMENT timer_rdpmc
    rdpmc
END_FRAGMENT

/* RDPRU, which older assemblers do not know. It reports through the flags whether ECX named a register. */
FRAGMENT timer_rdpru
    .byte 0x0f, 0x01, 0xfd
END_FRAGMENT

/* A count in EDX:EAX, from the perf_event_mmap_page at RCX, as linux/perf_event.h lays down: a context switch may
 * give the event another counter and offset, and then changes `lock`. RDPMC ignores the upper half of RCX, so `lock`
 * waits there. Differences are taken modulo the counter's width, which makes up for the sign. Destroys RBX and the flags. */
FRAGMENT gauge_page
    mov rbx, rcx
1:  mov rcx, [rbx + 8] /* lock, index */
    rol rcx, 32
    xor eax, eax
    xor edx, edx
    jecxz 2f
    dec rcx
    rdpmc
2:  shl rdx, 32
    add rax, rdx
    add rax, [rbx + 16] /* offset */
    shr rcx, 32
    cmp ecx, [rbx + 8]
    jne 1b
    mov rdx, rax
    shr rdx, 32
END_FRAGMENT

FRAGMENT gauge_rdmsr
    rdmsr
END_FRAGMENT

/* Only the arithmetic flags, and through AX, because the snippet's RSP may be anything. */
FRAGMENT flags_to_ax
    lahf
    seto al
END_FRAGMENT

FRAGMENT flags_from_ax
    add al, 127
    sahf
END_FRAGMENT

/* Short NOPs fill the queue of decoded micro-ops, and long ones then starve the decoders until it has run dry. */
FRAGMENT drain_front_end
    lfence
    .fill 192, 1, 0x90
    .rept 64
    .byte 0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0
    .endr
END_FRAGMENT
