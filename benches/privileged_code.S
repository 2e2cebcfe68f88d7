/* ring0.*: what only the image may do. Each leaves the machine as it found it. */
#include "kernel/measure/plan/benchmark.h"

/* Every x86-64 CPU has these two. */
#define MSR_EFER 0xc0000080
#define MSR_KERNEL_GS_BASE 0xc0000102

BENCH ring0.rdmsr, "RDMSR of EFER", flags=BENCH_RING0
    mov ecx, MSR_EFER
BODY
    rdmsr
END

BENCH ring0.wrmsr, "WRMSR of KERNEL_GS_BASE, with the value it has", flags=BENCH_RING0
    mov ecx, MSR_KERNEL_GS_BASE
    rdmsr
BODY
    wrmsr
END

BENCH ring0.cr3, "A reload of CR3, which flushes the TLB", flags=BENCH_RING0
    mov rax, cr3
BODY
    mov cr3, rax
END

BENCH ring0.invlpg, "INVLPG of one page", flags=BENCH_RING0
BODY
    invlpg [r14]
END

BENCH ring0.wbinvd, "WBINVD with next to nothing in the caches", flags=BENCH_RING0
BODY
    wbinvd
END

BENCH ring0.in, "A read of port 0x61, the chipset's NMI status", flags=BENCH_RING0
BODY
    in al, 0x61
END

BENCH ring0.out, "A write to port 0x80, the POST code", flags=BENCH_RING0
BODY
    out 0x80, al
END

/* For privileged.c. */
FRAGMENT trap_ud2
    ud2
END_FRAGMENT

FRAGMENT trap_cpuid_init
    mov esi, [r14]
END_FRAGMENT

FRAGMENT trap_cpuid
    mov eax, esi
    xor ecx, ecx
    cpuid
END_FRAGMENT

FRAGMENT trap_cpuid_store
    mov [rdi], eax
END_FRAGMENT
