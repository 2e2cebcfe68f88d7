/* ring0.exception, and cpuid.*: in a guest, each CPUID is a round trip through the hypervisor. */
#include "kernel/measure/methods/slope.h"
#include "kernel/measure/sampling/driver.h"

extern const struct code trap_ud2, trap_cpuid_init, trap_cpuid, trap_cpuid_store;

/* If the handler did not step over it, the sample would fail with #UD. */
static void measure_exception(struct job *job) {
    const struct platform *platform = job->env->platform;
    const struct snippet snippet = {.body = trap_ud2};
    if (!platform->step_over_ud2) {
        job_conclude(job, STATUS_SKIPPED, "this target has no handler that returns from an exception");
        return;
    }
    driver_name_code(job, &snippet);
    platform->step_over_ud2(platform->ctx);
    measure_slope(job, &snippet, 1);
}

static void measure_leaf(struct job *job) {
    uint32_t leaf = *(const uint32_t *)job->benchmark->variant;
    const struct snippet snippet = {.init = trap_cpuid_init, .body = trap_cpuid};
    if (!cpu_offers_leaf(job->env->platform->cpu, leaf)) {
        job_conclude(job, STATUS_SKIPPED, "this CPU does not offer CPUID leaf 0x%x", leaf);
        return;
    }
    driver_name_code(job, &snippet);
    *(uint32_t *)driver_area(job, AREA_R14) = leaf;
    /* Cores of different kinds answer differently, and an OS may have moved us. */
    if (!measure_slope(job, &snippet, 1) || job->env->cpu.hybrid)
        return;
    uint32_t expected = cpu_leaf(job->env->platform->cpu, leaf).eax, *found = driver_area(job, AREA_RDI), copies = 1;
    *found = ~expected;
    if (driver_run_untimed(job, &snippet, (struct code){0}, trap_cpuid_store, &copies) && *found != expected)
        job_invalidate(job, "it gave 0x%x in EAX, and leaf 0x%x has 0x%x", *found, leaf, expected);
}

#define LEAF(leaf, words)                                                                                              \
    {                                                                                                                  \
        "cpuid.leaf-" #leaf, "CPUID leaf 0x" #leaf ": " words, measure_leaf, .flags = BENCH_SLOPE,                     \
                                                                             VARIANT(uint32_t, 0x##leaf)               \
    }
static const struct benchmark traps[] = {
    LEAF(0, "the vendor"),
    LEAF(1, "the model and features"),
    LEAF(4, "Intel's caches"),
    LEAF(7, "more features"),
    LEAF(b, "the topology"),
    LEAF(d, "XSAVE's sizes"),
    LEAF(80000001, "extended features"),
    /* Last, to stand beside the rest of ring0.*. */
    {"ring0.exception", "UD2, a handler that steps over it, and IRETQ", measure_exception,
     .flags = BENCH_RING0 | BENCH_SLOPE},
};
BENCHMARKS(traps);
