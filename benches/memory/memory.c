/* memory.*: the time of one load, by the size of the working set. Each load gives the address of the next, and they
 * visit every line of the set in a random order, so no prefetcher can help. */
#include "benches/curve.h"
#include "kernel/measure/base/sizes.h"
#include "kernel/measure/platform/caches.h"

extern const struct code chase_init, chase_pass;

#define SMALLEST_BYTES (4 * KIB)
#define LARGEST_BYTES_LEAST (256 * MIB)
#define LARGEST_BYTES_EMULATED (4 * MIB)
/* Stands in for a last cache that is smaller, or that CPUID does not declare. */
#define CACHE_BYTES_LEAST (4 * MIB)
/* A visit that costs so many times a size's cheapest had a poor placement, or shared the cache. */
#define HELD_BACK 1.2
/* The curve is noisy if more than a share of its points have an interval that is wider than this. */
#define WIDE_INTERVAL 0.25
#define WIDE_SHARE 0.25
enum { LOADS_A_PASS = 64, WARM_LOADS = 2048, COLD_LOADS_MOST = 8192, LAPS = 3 };
enum { CACHES_PAST = 4, INNER_LEVELS = 2, WATCH_BUDGETS = 25, OUTER_PASSES = 4 };

struct line {
    struct line *next;
    uint8_t rest[LINE_BYTES - sizeof(struct line *)];
};

struct chase {
    bool is_cold;
    struct declared_caches caches;
    size_t cache_bytes;
    struct working_set set;
    struct line **place, *due_end; /* Where the chase is, at R14, and where a sample has to leave it. */
    /* Of the visit in hand. Only the lines that its samples will load are linked. */
    struct line *lines, **linked;
    size_t count, linked_count, loads, samples;
    uint64_t key;
};

/* The order of the set's lines is computed, so that a lap need not wait for each load. Every step of this is one to one
 * on the numbers up to `mask`. The caller skips those that lie beyond the set. */
static size_t scramble(size_t x, uint64_t key, size_t mask) {
    int half = (65 - __builtin_clzll(mask)) / 2;
    for (int round = 0; round < 3; round++) {
        x = (x + key) * 0x9e3779b97f4a7c15U & mask;
        x ^= x >> half;
    }
    return x;
}

static void flush_linked(const struct chase *chase) {
    __asm__ volatile("mfence" : : : "memory");
    for (size_t i = 0; i < chase->linked_count; i++)
        __asm__ volatile("clflush %0" : "+m"(*chase->linked[i]));
    __asm__ volatile("mfence" : : : "memory");
}

/* Some caches take several laps to settle on what to keep. Of a set far larger than they are, no line is left by its
 * next turn, so the linked ones are flushed and a stretch of the others only warms the page tables. */
static bool link_and_warm(struct job *job, struct chase *chase) {
    size_t count = chase->count, mask = SIZE_MAX >> __builtin_clzll(count - 1), x;
    for (size_t i = 0, linked = 0; linked < chase->linked_count; i++)
        if ((x = scramble(i, chase->key, mask)) < count)
            chase->linked[linked++] = &chase->lines[x];
    chase->linked[chase->linked_count] = chase->is_cold ? NULL : chase->linked[0];
    for (size_t i = 0; i < chase->linked_count; i++)
        chase->linked[i]->next = chase->linked[i + 1];
    size_t bytes = count * LINE_BYTES, laps = bytes > chase->cache_bytes ? 1 : bytes > CACHE_BYTES_LEAST ? 2 : LAPS;
    bool is_vast = bytes >= 2 * chase->cache_bytes;
    size_t loads = chase->is_cold ? 0 : is_vast ? CACHE_BYTES_LEAST / LINE_BYTES : laps * count;
    if (laps == 1)
        flush_linked(chase);
    for (size_t i = is_vast ? mask / 2 : 0; loads > 0; i++)
        if ((x = scramble(i & mask, chase->key, mask)) < count) {
            (void)*(struct line *volatile *)&chase->lines[x].next;
            loads--;
        }
    return job_heartbeat(job, 0);
}

static bool check_end(struct job *job, const struct chase *chase) {
    return *chase->place == chase->due_end || job_invalidate(job, "a chase did not end where its loads lead");
}

static bool prepare_sample(struct job *job, void *ctx) {
    struct chase *chase = ctx;
    if (!check_end(job, chase) || (chase->samples == 0 && !link_and_warm(job, chase)))
        return false;
    if (chase->is_cold)
        flush_linked(chase);
    *chase->place = chase->linked[chase->samples++ * chase->loads % chase->linked_count];
    chase->due_end = chase->is_cold ? NULL : chase->linked[chase->samples * chase->loads % chase->linked_count];
    return true;
}

/* Beyond this, little of a set lies in the caches that a sibling thread shares. */
static size_t inner_bytes(const struct chase *chase) {
    return 2 * larger_size(chase->caches.bytes[1], MIB);
}

/* Under an OS or a hypervisor, pages fall unevenly on the sets of a cache, which then overflows early. So each visit
 * has a placement, and those that do much worse than the best do not count. A cold sample must not come round to a
 * line that it has loaded. */
static struct loop write_chase(void *ctx, const struct curve *curve, size_t bytes, uint32_t placement) {
    struct chase *chase = ctx;
    size_t places = (chase->set.size_bytes - bytes) / HUGE_PAGE_BYTES + 1;
    chase->lines = (struct line *)(chase->set.start + placement % places * HUGE_PAGE_BYTES);
    chase->count = bytes / LINE_BYTES;
    chase->loads = chase->is_cold ? smaller_size(chase->count, COLD_LOADS_MOST) : WARM_LOADS;
    chase->linked_count = chase->is_cold ? chase->loads : smaller_size(chase->count, LOOP_SAMPLES * chase->loads);
    chase->samples = 0;
    next_random(&chase->key);
    return (struct loop){{.init = chase_init, .body = chase_pass},
                         (uint32_t)(chase->loads / LOADS_A_PASS),
                         (double)chase->loads,
                         prepare_sample,
                         .ignores_sibling = chase->is_cold || bytes > inner_bytes(chase)};
}

/* A set that has fitted once fits, so each size counts with its best placement. */
static size_t find_levels(const struct curve *curve, struct plateau plateaus[PLATEAU_LIMIT]) {
    struct point best[CURVE_LIMIT];
    for (size_t i = 0; i < curve->count; i++)
        best[i] = (struct point){curve->points[i].x, smaller(curve->points[i].y, curve->spots[i].least)};
    return find_plateaus(best, curve->count, plateaus);
}

/* The sizes up to half as much again as has fitted in a cache are watched, and those beyond L2 in fewer passes, as they
 * are slow. A sibling thread shares L1 and L2, so those have to be seen on a quiet core. */
static void watch_caches(struct job *job, void *ctx, struct curve *curve) {
    const struct chase *chase = ctx;
    struct plateau plateaus[PLATEAU_LIMIT];
    size_t found = chase->is_cold || job->env->cpu.emulated ? 0 : find_levels(curve, plateaus), cached_bytes = 0;
    for (size_t i = 0; i < curve->count; i++)
        cached_bytes =
            2 * curve->spots[i].least < curve->points[curve->count - 1].y ? curve->spots[i].value : cached_bytes;
    size_t reach = job->history->passes % OUTER_PASSES == 0 ? cached_bytes * 3 / 2 : inner_bytes(chase);
    for (struct spot *spot = curve->spots; found > 0 && spot < curve->spots + curve->count; spot++) {
        spot->role = spot->value <= reach ? SPOT_WATCHED : SPOT_PLAIN;
        spot->ceiling = spot->value <= cached_bytes ? HELD_BACK * spot->least : UNKNOWN;
    }
    for (size_t i = 0; i < smaller_size(found, INNER_LEVELS); i++)
        if (curve->spots[plateaus[i].typical].value <= inner_bytes(chase))
            curve->spots[plateaus[i].typical].role = SPOT_VITAL;
}

/* Four to an octave, which meets the caches of 48 KiB and 1.25 MiB too, and fewer where nothing more is to be found.
 * Drops those that do not fit in memory. */
static bool choose_sizes(struct job *job, struct chase *chase, struct curve *curve, size_t page_bytes) {
    size_t most = larger_size(CACHES_PAST * chase->cache_bytes, LARGEST_BYTES_LEAST);
    most = job->env->cpu.emulated ? LARGEST_BYTES_EMULATED : most;
    for (size_t bytes = SMALLEST_BYTES, last = 0; last < most && curve->count < CURVE_LIMIT;) {
        size_t octave = (size_t)1 << (63 - __builtin_clzll(bytes));
        add_spot(curve, last = bytes);
        bytes += chase->is_cold ? octave : bytes >= 2 * chase->cache_bytes ? octave / 2 : octave / 4;
    }
    struct reason why, latest;
    size_t wanted = curve->count;
    while (!driver_take_set(job, curve->spots[curve->count - 1].value, page_bytes, &chase->set, &latest)) {
        why = latest;
        curve->table[--curve->count].need = NEED_NONE;
        if (curve->count == 0)
            return job_conclude(job, STATUS_SKIPPED, "%s", why.text);
    }
    for (size_t i = curve->count; i < wanted; i++)
        RESULT_ADD(job->result, skipped_bytes, (double)curve->spots[i].value);
    if (curve->count < wanted)
        job_note(job, "skipped the sizes from %s to %s, because the first %s",
                 size_words((double)curve->spots[curve->count].value).text,
                 size_words((double)curve->spots[wanted - 1].value).text, why.text);
    if (chase->set.page_bytes != page_bytes)
        job_note(job, "asked for pages of %s, but some or all are of %s", size_words((double)page_bytes).text,
                 size_words((double)chase->set.page_bytes).text);
    return true;
}

static void report_level(struct job *job, const struct curve *curve, const char *name, const struct plateau *plateau,
                         size_t declared) {
    struct interval cycles = {UNKNOWN, UNKNOWN, UNKNOWN};
    double ticks = plateau ? curve->spots[plateau->typical].estimate.ticks : UNKNOWN;
    cycles = plateau ? curve->spots[plateau->typical].estimate.cycles : cycles;
    RESULT_ADD(job->result, levels, name, plateau ? plateau->bytes : UNKNOWN, declared ? (double)declared : UNKNOWN,
               ticks, job_nanoseconds(job, ticks), cycles.value, cycles.low, cycles.high);
    if (plateau && plateau->blurred)
        job_note(job, "%s ends in a slope and not in one jump, so its size is rough", name);
}

static void report_levels(struct job *job, const struct curve *curve, const struct declared_caches *caches) {
    static const char *const names[CACHE_LEVELS] = {"L1", "L2", "L3", "L4"};
    struct plateau plateaus[PLATEAU_LIMIT];
    size_t found = find_levels(curve, plateaus);
    /* A curve that was cut short may end inside a cache. */
    bool past_caches = found > 1 && curve->spots[curve->count - 1].value > 2 * last_cache_bytes(caches);
    size_t found_caches = smaller_size(found - past_caches, CACHE_LEVELS);
    for (size_t i = 0; i < found_caches || i < caches->count; i++)
        report_level(job, curve, names[i], i < found_caches ? &plateaus[i] : NULL, caches->bytes[i]);
    if (past_caches)
        report_level(job, curve, "memory", &plateaus[found - 1], 0);
    for (size_t i = 0; i < smaller_size(smaller_size(found_caches, caches->count), INNER_LEVELS); i++)
        if (known(plateaus[i].bytes) && plateaus[i].bytes != (double)caches->bytes[i])
            job_conclude(job, STATUS_NOISY,
                         "the curve puts %s at %s and CPUID at %s; a larger --budget tries more addresses", names[i],
                         size_words(plateaus[i].bytes).text, size_words((double)caches->bytes[i]).text);
    if (past_caches && found_caches < caches->count)
        job_conclude(job, STATUS_NOISY,
                     "the curve shows %zu levels of cache and CPUID declares %zu; other work may have filled one, so "
                     "run it again",
                     found_caches, caches->count);
}

struct variant {
    bool is_cold;
    size_t page_bytes;
};

static void measure_curve(struct job *job) {
    const struct variant *variant = job->benchmark->variant;
    struct result *result = job->result;
    struct chase chase = {variant->is_cold, caches_declared(job->env->platform->cpu),
                          .place = driver_area(job, AREA_R14), .linked = driver_area(job, AREA_RSI)};
    struct survey survey = {.count = 1, .budgets = WATCH_BUDGETS, write_chase, watch_caches, &chase};
    chase.cache_bytes = larger_size(last_cache_bytes(&chase.caches), CACHE_BYTES_LEAST);
    *chase.place = NULL;
    driver_name_code(job, &(struct snippet){.init = chase_init, .body = chase_pass});
    if (!survey_open(job, &survey) || !choose_sizes(job, &chase, survey.curves, variant->page_bytes) ||
        !survey_measure(job, &survey) || !check_end(job, &chase))
        return;
    const struct curve *curve = survey.curves;
    result->kind = RESULT_CURVE;
    result->page_bytes = (double)chase.set.page_bytes;
    result->series_x = "working set, bytes";
    result->series_y = known(job->env->tsc_hz) ? "ns a load" : "ticks a load";
    curve_series(job, curve, false, &result->series_cycles, &result->series_cycles_low, &result->series_cycles_high);
    size_t wide = 0;
    for (const struct spot *spot = curve->spots; spot < curve->spots + curve->count; spot++)
        wide += !(spot->cost.high - spot->cost.low <= WIDE_INTERVAL * spot->cost.value);
    const struct estimate *last = &curve->spots[curve->count - 1].estimate;
    if (last->doubt == DOUBT_FEW || last->doubt == DOUBT_NO_CYCLES)
        report_doubt(job, last);
    else if ((double)wide > WIDE_SHARE * (double)curve->count)
        job_conclude(
            job, STATUS_NOISY,
            "%zu of %zu sizes vary widely, as when others use the caches and memory; run it again on a quieter machine",
            wide, curve->count);
    if (job->env->cpu.emulated)
        job_note(job, "an emulator has no caches to find, so the curve ends early");
    else if (!chase.is_cold)
        report_levels(job, curve, &chase.caches);
    curve_report(job, curve, true);
}

#define CURVE(name, summary, ...)                                                                                      \
    { "memory." name, summary, measure_curve, "lfence", VARIANT(struct variant, __VA_ARGS__) }
static const struct benchmark curves[] = {
    CURVE("latency.2m", "A load by working set, on 2 MiB pages", false, HUGE_PAGE_BYTES),
    CURVE("latency.4k", "A load by working set, on 4 KiB pages", false, PAGE_BYTES),
    CURVE("cold.2m", "A load of a flushed line, on 2 MiB pages", true, HUGE_PAGE_BYTES),
    CURVE("cold.4k", "A load of a flushed line, on 4 KiB pages", true, PAGE_BYTES),
};
BENCHMARKS(curves);
