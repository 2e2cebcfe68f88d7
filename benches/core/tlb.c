/* core.tlb: a chase through one line on each of many pages of 4 KiB. So many lines overflow L1 too, at about the same
 * place as a TLB. To take that out, the same number of lines are chased where they lie side by side. */
#include "benches/core/sweep.h"
#include "kernel/measure/platform/caches.h"
#include "kernel/measure/stats/stats.h"

extern const struct code paged_init, packed_init, one_line_chase, sixteen_loads;

enum { PAGES_MOST = 8192, LOADS_A_PASS = 16, LOADS_LEAST = 2048, LAPS = 2 };

/* At R14. */
struct chase {
    void *paged, *packed, *itself;
    uint64_t passes;
};

struct tlb {
    struct chase *chase;
    struct working_set paged, packed;
    size_t *order;
};

/* In a random order. A line's place within its page moves on with the page, so the lines fill every set of L1. */
static void *link_ring(const struct tlb *tlb, uint8_t *start, size_t stride, size_t count) {
    void *first = NULL, **last = &first;
    for (size_t i = 0; i < count; i++) {
        size_t n = tlb->order[i];
        last = *last = start + n * stride + n * LINE_BYTES % stride;
    }
    return *last = first;
}

/* The loop's own chase round one line puts the time of a load that hits back, which the control takes away. */
static struct loop write_chase(void *ctx, const void *variant, size_t pages, uint8_t *body) {
    struct tlb *tlb = ctx;
    shuffle(tlb->order, pages, &(uint64_t){pages});
    uint32_t passes = (uint32_t)((LAPS * pages + LOADS_LEAST) / LOADS_A_PASS);
    *tlb->chase = (struct chase){link_ring(tlb, tlb->paged.start, PAGE_BYTES, pages),
                                 link_ring(tlb, tlb->packed.start, LINE_BYTES, pages), &tlb->chase->itself, passes};
    return (struct loop){{paged_init, one_line_chase, sixteen_loads},
                         passes,
                         passes * LOADS_A_PASS,
                         .control = {.init = packed_init, .body = sixteen_loads}};
}

static void measure_tlb(struct job *job) {
    struct tlb tlb = {driver_area(job, AREA_R14), .order = driver_area(job, AREA_RSI)};
    struct sweep sweep = {"pages", "a load", 1, PAGES_MOST, write_chase, RAMPS, &tlb, .levels = 2};
    struct reason why;
    if (!sweep_can_run(job))
        return;
    if (!driver_take_set(job, PAGES_MOST * PAGE_BYTES, PAGE_BYTES, &tlb.paged, &why) ||
        !driver_take_set(job, HUGE_PAGE_BYTES, HUGE_PAGE_BYTES, &tlb.packed, &why)) {
        job_conclude(job, STATUS_SKIPPED, "%s", why.text);
        return;
    }
    if (!sweep_measure(job, &sweep, (const void *[]){NULL}, 1))
        return;
    const struct curve *curve = sweep.survey.curves;
    report_size(job, curve, curve->knees, "entries", 0, "entries");
    if (curve->knee_count < 2)
        return;
    struct interval pages = report_size(job, curve, curve->knees + 1, "second_level_entries", 0, "entries");
    struct interval reach = {pages.value * PAGE_BYTES, pages.low * PAGE_BYTES, pages.high * PAGE_BYTES};
    report_interval(job, "reach", reach, "bytes");
}

static const struct benchmark tlbs[] = {
    SWEEP("core.tlb", "Pages of 4 KiB that the data TLBs hold", measure_tlb, "pages",
          "8..32:4,40..128:8,160..512:32,640..2K:128,2304..4K:256,5K..8K:1K"),
};
BENCHMARKS(tlbs);
