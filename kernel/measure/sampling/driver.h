/* For benchmarks with a C driver: passing arguments to a snippet, working sets, and looking at what a snippet did.
 * As in job.h, a function that returns false has already concluded the result. */
#pragma once

#include "kernel/measure/sampling/rounds.h"

#define HUGE_PAGE_BYTES (2 * MIB)

/* Where one of the pointer registers points when init begins: room for a snippet's arguments and its answers. */
static inline void *driver_area(const struct job *job, size_t area) {
    return job->env->harness.area[area] + AREA_BYTES / 2;
}

/* Writes `code`. A driver that goes through measure_snippet has it done already. */
void driver_name_code(struct job *job, const struct snippet *snippet);

struct working_set {
    uint8_t *start;
    size_t size_bytes, page_bytes;
};

/* Memory until the job ends, on pages of `page_bytes` if they can be had; `out` says what was. Concludes nothing:
 * false, with `why`, if it does not fit. */
bool driver_take_set(struct job *job, size_t size_bytes, size_t page_bytes, struct working_set *out,
                     struct reason *why);

/* `first` so many times, and then `last`, in the job's memory. */
bool driver_join(struct job *job, struct code first, size_t times, struct code last, struct code *out);
/* A timed sample leaves no registers behind, so this runs the snippet once more, untimed: `before`, its init, at least
 * `*copies` copies, and `after`, which stores what it finds. `after` also runs between copies, and must not disturb
 * them. `*copies` becomes how many ran. Discards the programs that were built. */
bool driver_run_untimed(struct job *job, const struct snippet *snippet, struct code before, struct code after,
                        uint32_t *copies);
/* How many copies of the benchmark's snippet its longest sample held. 0 if it gave no figure. */
uint32_t driver_longest_sample(const struct job *job);
/* Fails the result, and takes out the figures that it already has. */
bool job_invalidate(struct job *job, const char *format, ...) PRINTF_LIKE(2);
