/* The sizes that bound how far a core runs ahead, by Henry Wong's method. Two loads miss every cache, with fillers
 * between them. While the fillers fit, the misses overlap; with one more, the second waits for the first. */
#include "benches/core/fillers.h"
#include "benches/core/sweep.h"
#include "kernel/measure/platform/caches.h"

extern const struct code first_miss, second_miss;

/* Two mixes that stop within this of each other have run out of the same thing. */
#define AGREEMENT 1.08
enum { PAIRS = 16, LINES = 2 * PAIRS, FILLERS_MOST = 8192, VARIANTS_LIMIT = 4 };

/* Each line has a page to itself, so no prefetcher fetches it for another's sake, and lies in the middle half of that,
 * so no filler's store seems to overlap it. */
static void choose_lines(struct job *job) {
    const size_t pages_each = AREA_BYTES / 2 / PAGE_BYTES / LINES, page_lines = PAGE_BYTES / LINE_BYTES;
    uint32_t *offsets = driver_area(job, AREA_R14);
    uint64_t random = 1;
    for (size_t i = 0; i < LINES; i++) {
        size_t other = next_random(&random) % (i + 1), page = i * pages_each + next_random(&random) % (pages_each / 2);
        offsets[i] = offsets[other];
        offsets[other] = (uint32_t)(page * PAGE_BYTES + (page_lines / 4 + i * page_lines / 2 / LINES) * LINE_BYTES);
    }
}

static bool flush_lines(struct job *job, void *ctx) {
    const uint32_t *offsets = driver_area(job, AREA_R14);
    uint8_t *lines = driver_area(job, AREA_RSI);
    for (size_t i = 0; i < LINES; i++)
        __asm__ volatile("clflush %0" : "+m"(lines[offsets[i]]));
    __asm__ volatile("mfence" : : : "memory");
    return true;
}

static struct loop write_pair(void *ctx, const void *filler, size_t count, uint8_t *body) {
    uint8_t *end = write_code(write_fillers(write_code(body, first_miss), filler, count), second_miss);
    return (struct loop){{.body = {body, (size_t)(end - body)}}, PAIRS, PAIRS, .prepare = flush_lines};
}

static bool measure_window(struct job *job, struct sweep *sweep, const void *const *fillers, size_t count) {
    *sweep = (struct sweep){"fillers", "a pair of misses", 1, FILLERS_MOST, write_pair, STEP};
    choose_lines(job);
    return sweep_measure(job, sweep, fillers, count);
}

/* The two loads take an entry each. */
static void reorder_buffer(struct job *job) {
    static const void *const fillers[VARIANTS_LIMIT] = {&short_nops, &mixed_ops, &register_ops, &vector_ops};
    struct sweep sweep;
    if (!measure_window(job, &sweep, fillers, COUNT_OF(fillers)))
        return;
    const struct curve *curves = sweep.survey.curves;
    double steps[VARIANTS_LIMIT];
    for (size_t i = 0; i < VARIANTS_LIMIT; i++)
        steps[i] = curves[i].knee_count > 0 ? curves[i].points[curves[i].knees->index].x : UNKNOWN;
    size_t best = choose_filler(steps, VARIANTS_LIMIT), agreeing = 0;
    for (size_t i = 1; i < VARIANTS_LIMIT; i++)
        agreeing += AGREEMENT * steps[i] >= steps[best];
    /* One kind of real work alone may have run out of registers. */
    if (agreeing < 2 && !known(steps[0]))
        best = 0;
    sweep_report(job, &sweep, &curves[best]);
    report_size(job, &curves[best], curves[best].knees, "entries", 2, "entries");
    for (size_t i = 1; i < VARIANTS_LIMIT; i++)
        if (best > 0)
            curve_check(job, &curves[i]);
        else if (steps[i] > AGREEMENT * steps[0])
            job_conclude(job, STATUS_NOISY, "%.0f other fillers fitted, so the NOPs met a shared core; run it again",
                         steps[i]);
    if (best > 0)
        job_note(job, "NOPs share entries on this core: the fillers are %s",
                 ((const struct filler *)fillers[best])->name);
    if (best > 0 && agreeing < 2)
        job_conclude(job, STATUS_NOISY,
                     "no second kind of filler confirms it, so the buffer may be larger; run it again");
}

/* The two loads take an integer register each. */
static void measure_queue(struct job *job) {
    const void *filler = job->benchmark->variant;
    struct sweep sweep;
    if (measure_window(job, &sweep, &filler, 1))
        report_size(job, sweep.survey.curves, sweep.survey.curves->knees, "entries", filler == &integer_ops ? 2 : 0,
                    "entries");
}

#define MANY "16..128:8,144..512:16,544..1024:32"
static const struct benchmark windows[] = {
    SWEEP("core.reorder-buffer", "Instructions in flight", reorder_buffer, "fillers", MANY),
    SWEEP("core.store-queue", "Stores in flight", measure_queue, "fillers", "8..64:4,72..256:8", .variant = &stores),
    SWEEP("core.integer-registers", "Integer registers free for renaming", measure_queue, "fillers", MANY,
          .variant = &integer_ops),
    SWEEP("core.vector-registers", "Vector registers free for renaming", measure_queue, "fillers", MANY,
          .variant = &vector_ops),
};
BENCHMARKS(windows);
