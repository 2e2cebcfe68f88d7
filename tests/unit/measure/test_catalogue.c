/* The catalogue: what is read from CPUID and from curves, its drivers on the real CPU, and its text. */
#include <ftw.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "benches/forms.h"
#include "kernel/measure/plan/plan_syntax.h"
#include "kernel/measure/platform/caches.h"
#include "kernel/measure/run/run.h"
#include "kernel/measure/sampling/driver.h"
#include "kernel/measure/stats/stats.h"
#include "tests/unit/sim_core.h"
#include "tests/unit/unit.h"
#include "tools/os/linux/buffers.h"
#include "tools/results/parse.h"

static const struct dumped {
    uint32_t leaf, subleaf;
    struct cpuid_regs regs;
} * dump;

/* A dump ends with its leaf 0. */
static struct cpuid_regs dumped_cpuid(uint32_t leaf, uint32_t subleaf) {
    for (const struct dumped *it = dump;; it++) {
        if (it->leaf == leaf && it->subleaf == subleaf)
            return it->regs;
        if (it->leaf == 0)
            return (struct cpuid_regs){0};
    }
}

static void assert_caches(const struct dumped *leaves, size_t count, size_t l1, size_t l2, size_t last) {
    dump = leaves;
    struct declared_caches caches = caches_declared(&(struct cpu_probe){dumped_cpuid});
    assert_int_equal(caches.count, count);
    assert_int_equal(caches.bytes[0], l1);
    assert_int_equal(caches.bytes[1], l2);
    assert_int_equal(last_cache_bytes(&caches), last);
}

TEST(cpuid_gives_the_data_caches_of_either_vendor_and_none_where_it_is_silent) {
    const struct dumped intel[] = {{4, 0, {0x121, 11 << 22 | 63, 63}},
                                   {4, 1, {0x122, 7 << 22 | 63, 63}},
                                   {4, 2, {0x143, 9 << 22 | 63, 2047}},
                                   {4, 3, {0x163, 11 << 22 | 63, 40959}},
                                   {0, 0, {0x20}}};
    const struct dumped zen[] = {{0x8000001d, 0, {0x121, 7 << 22 | 63, 63}},
                                 {0x8000001d, 1, {0x122, 7 << 22 | 63, 63}},
                                 {0x8000001d, 2, {0x143, 7 << 22 | 63, 1023}},
                                 {0x8000001d, 3, {0x163, 15 << 22 | 63, 32767}},
                                 {0x80000005, 0, {.ecx = 32 << 24}},
                                 {0x80000006, 0, {.ecx = 512 << 16, .edx = 512 << 18}},
                                 {0x80000000, 0, {0x80000020}},
                                 {0, 0, {0x10}}};
    const struct dumped old_amd[] = {{0x8000001d, 0, {0x121, 63, 63}}, /* Above the highest leaf. */
                                     {0x80000005, 0, {.ecx = 64 << 24}},
                                     {0x80000006, 0, {.ecx = 1024 << 16}},
                                     {0x80000000, 0, {0x80000018}},
                                     {0, 0, {1}}};
    assert_caches(intel, 3, 48 * KIB, 1280 * KIB, 30 * MIB);
    assert_caches(zen, 3, 32 * KIB, 512 * KIB, 32 * MIB);
    assert_caches(old_amd, 2, 64 * KIB, MIB, MIB);
    assert_caches((const struct dumped[]){{0, 0, {1}}}, 0, 0, 0, 0);
}

/* Of a cache that keeps some of a set that overflows it: the more, the lower `sharpness` is. */
static double missed_share(double bytes, double capacity, double sharpness) {
    return bytes <= capacity ? 0 : 1 - pow(capacity / bytes, sharpness);
}

TEST(cache_sizes_are_found_through_scatter_spikes_and_the_end_of_the_tlb) {
    static const double first[] = {32, 48, 64}, second[] = {256, 512, 1024, 1280, 2048}, third[] = {16, 24, 32, 48};
    uint64_t seed = 4;
    for (int trial = 0; trial < 300; trial++) {
        const double sizes[] = {first[next_random(&seed) % 3] * KIB, second[next_random(&seed) % 5] * KIB,
                                third[next_random(&seed) % 4] * MIB};
        const double steps[] = {8 + 3 * random_share(&seed), 34 + 30 * random_share(&seed), 250};
        double sharpness = 4 + 6 * random_share(&seed);
        struct point curve[CURVE_LIMIT];
        size_t count = 0;
        for (size_t octave = 4 * KIB; octave <= 256 * MIB; octave *= 2) {
            for (size_t quarter = 4; quarter < 8; quarter++) {
                double bytes = (double)(octave * quarter) / 4, cycles = 4 + 3 * missed_share(bytes, 256 * KIB, 1);
                for (size_t i = 0; i < COUNT_OF(sizes); i++)
                    cycles += steps[i] * missed_share(bytes, sizes[i], sharpness);
                curve[count++] = (struct point){bytes, cycles * (1 + 0.03 * random_share(&seed))};
            }
        }
        curve[1 + next_random(&seed) % 8].y *= 3;
        struct plateau found[PLATEAU_LIMIT];
        assert_int_equal(find_plateaus(curve, count, found), 4);
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            assert_near(found[i].bytes, sizes[i], 0);
        assert_false(known(found[3].bytes));
        assert_near(curve[found[2].typical].y / (7 + steps[0] + steps[1]), 1, 0.05);
    }
}

TEST(a_flat_curve_has_no_edge_and_an_even_slope_has_a_blurred_one) {
    static const double latencies[] = {4, 4, 4, 4, 4, 6, 9, 13, 13, 13, 13, 13};
    struct point curve[COUNT_OF(latencies)];
    struct plateau found[PLATEAU_LIMIT];
    for (size_t i = 0; i < COUNT_OF(curve); i++)
        curve[i] = (struct point){4096 * pow(1.5, (double)i), latencies[i]};
    assert_int_equal(find_plateaus(curve, 0, found), 0);
    assert_int_equal(find_plateaus(curve, 5, found), 1);
    assert_false(known(found[0].bytes));
    assert_int_equal(find_plateaus(curve, COUNT_OF(curve), found), 2);
    assert_true(found[0].blurred);
    assert_near(found[0].bytes, curve[5].x, 0);
}

TEST(the_middle_mean_ignores_outliers_on_both_sides) {
    assert_near(middle_mean((double[]){900, 10, 11, -900, 12, 10, 12}, 7), 11, 1e-9);
    assert_near(middle_mean((double[]){5}, 1), 5, 0);
    assert_false(known(middle_mean(NULL, 0)));
}

/* This CPU, running the real code. It poses as an emulator, which keeps the working sets small. */
static struct rig {
    bool without_avx, without_buffers, without_huge_pages;
    size_t room_bytes;
    size_t works_for; /* So many samples of long programs; after that they return with nothing done. 0 for ever. */
    size_t long_samples;
} rig;
static struct run rig_run;

static struct cpuid_regs posing_cpuid(uint32_t leaf, uint32_t subleaf) {
    struct cpuid_regs regs = this_cpu.cpuid(leaf, subleaf);
    if (leaf == 1)
        regs.ecx = (regs.ecx | 1U << 31) & ~(rig.without_avx ? 1U << 28 : 0);
    return leaf == 0x40000000 ? (struct cpuid_regs){0, 0x54474354, 0x43544743, 0x47435447} : regs;
}

static uint64_t real_ticks(void *ctx) {
    return tsc_read_fenced();
}

static void real_protect(void *ctx, void *start, size_t size_bytes, enum access access) {
    int rights = access == ACCESS_NONE ? PROT_NONE : PROT_READ | (access == ACCESS_CODE ? PROT_EXEC : PROT_WRITE);
    assert_int_equal(mprotect(start, size_bytes, rights), 0);
}

static bool real_execute(void *ctx, const struct program *program, struct fault *fault) {
    if (!rig.works_for || program->shape.unroll != 1 || program->shape.loops == 0 ||
        rig.long_samples++ < rig.works_for - 1)
        harness_call(program->entry, program->slots);
    return true;
}

static void no_events(void *ctx, struct events *out) {
    *out = (struct events){{UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN}};
}

static void no_description(void *ctx, struct value *run) {
}

static void *small_buffer(void *ctx, size_t size_bytes, size_t *page_bytes, struct reason *why) {
    _Alignas(64) static uint8_t memory[4 * MIB];
    if (size_bytes > (rig.room_bytes ? rig.room_bytes : sizeof memory)) {
        fail(why, "needs %zu KiB", size_bytes / KIB);
        return NULL;
    }
    *page_bytes = rig.without_huge_pages ? PAGE_BYTES : *page_bytes;
    return memory;
}

/* With no clock, so figures are in ticks. Returns the last result. */
static const struct value *run_for_real(struct rig how, const char *plan_text) {
    static uint8_t record_memory[RECORDS_BYTES];
    static struct arena arena, records;
    static struct cpu_probe probe;
    static struct platform platform;
    static struct plan plan;
    struct reason why;
    if (arena.base)
        munmap(arena.base, arena.size_bytes);
    arena = (struct arena){mmap(NULL, 16 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 16 * MIB};
    records = (struct arena){record_memory, sizeof record_memory};
    probe = (struct cpu_probe){posing_cpuid, this_cpu.read_xcr0};
    platform = (struct platform){"linux",
                                 &probe,
                                 &arena,
                                 &records,
                                 .ticks = real_ticks,
                                 .protect = real_protect,
                                 .execute = real_execute,
                                 .count_events = no_events,
                                 .describe = no_description,
                                 .emit = keep_record,
                                 .take_buffer = how.without_buffers ? NULL : small_buffer};
    rig = how;
    forget_records();
    plan_init(&plan);
    assert_true(plan_read_file(&plan, span_of(plan_text), &why));
    assert_true(run_begin(&rig_run, &platform, &plan, &why));
    run_benchmarks(&rig_run);
    return kept_record("result", NULL);
}

TEST(every_stream_kernel_is_right_on_this_cpus_path_and_on_sse2) {
    for (int without_avx = 0; without_avx < 2; without_avx++) {
        run_for_real((struct rig){.without_avx = without_avx}, "run = stream.*");
        assert_near(value_number(kept_record("end", NULL), "ok") + value_number(kept_record("end", NULL), "noisy"), 9,
                    0);
        const struct value *copy = kept_record("result", "stream.copy"),
                           *triad = kept_record("result", "stream.triad.nt");
        assert_near(value_number(copy, "counted_bytes"), 2 * value_number(copy, "array_bytes"), 0);
        assert_near(value_number(triad, "counted_bytes"), 3 * value_number(triad, "array_bytes"), 0);
        assert_near(value_number(triad, "samples"), 10, 0);
        assert_near(record_metric(triad, "best") * value_number(triad, "min") / value_number(triad, "counted_bytes"), 1,
                    1e-6);
        assert_contains(kept_text(), "in bytes/tick");
    }
    assert_contains(kept_text(), "SSE2");
}

TEST(work_that_did_not_happen_fails_and_leaves_no_figure) {
    static const struct {
        const char *plan, *reason;
        size_t works_for;
    } cases[] = {{"run = stream.triad", "element", 6},
                 {"run = memory.latency.4k", "did not end where", 40},
                 {"run = memory.cold.4k", "did not end where", 70},
                 {"run = flops.mul.f64x2\nsamples = 64", "lane 0 of register 0 is 0", 1},
                 {"run = op.imul-r64.latency\nsamples = 64", "did not reach its end", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct value *result = run_for_real((struct rig){.works_for = cases[i].works_for}, cases[i].plan);
        assert_string_equal(value_text(result, "status", ""), "failed");
        assert_contains(value_text(result, "reason", ""), cases[i].reason);
        assert_false(value_get(result, "ticks") || value_get(result, "metrics") || value_get(result, "series"));
        assert_contains(kept_text(), "failed: ");
    }
}

TEST(every_form_of_the_instruction_set_runs_on_this_cpu_and_keeps_to_ordinary_numbers) {
    extern const struct code clear_exceptions, store_exceptions;
    enum { EXCEPTIONS_BUT_INEXACT = 0x1f, DOUBLINGS_TO_OVERFLOW = 1100 };
    static _Alignas(8) uint8_t memory[SELECTION_BYTES];
    static struct selection all;
    static struct plan plan;
    struct reason why;
    size_t ran = 0;
    plan_init(&plan);
    assert_true(plan_read_file(&plan, span_of("run = isa.*"), &why));
    assert_true(selection_make(&plan, &(struct arena){memory, sizeof memory}, &all, &why));
    run_for_real((struct rig){0}, "run = timer.lfence\nsamples = 64");
    struct arena *arena = rig_run.env.platform->arena;
    for (size_t i = 0, mark = arena->used; i < all.count; i++, arena->used = mark) {
        const struct benchmark *form = all.benchmarks[i];
        if (form->instructions == 0 || cpu_lacks(&rig_run.env.cpu, form->needs))
            continue;
        struct result result;
        struct job job = {&rig_run.env, form, LFENCE_TIMER, &result};
        uint32_t copies = form->flags & BENCH_LATENCY ? DOUBLINGS_TO_OVERFLOW : 1;
        uint32_t *mxcsr = (uint32_t *)driver_area(&job, AREA_RSP) - 16;
        result_init(&result, rig_run.env.platform->records);
        *mxcsr = UINT32_MAX;
        if (!driver_run_untimed(&job, &form->snippet, clear_exceptions, store_exceptions, &copies) ||
            *mxcsr & EXCEPTIONS_BUT_INEXACT)
            assert_string_equal(form->name, "no form");
        ran++;
    }
    assert_true(ran > 1000);
}

TEST(a_form_whose_values_decay_to_denormals_fails) {
    /* mov eax, 0.5f; movd xmm0, eax; movd xmm1, eax, and then mulss xmm0, xmm1 */
    static const uint8_t init[] = {0xb8, 0, 0, 0, 0x3f, 0x66, 0x0f, 0x6e, 0xc0, 0x66, 0x0f, 0x6e, 0xc8};
    static const uint8_t body[] = {0xf3, 0x0f, 0x59, 0xc1};
    const struct benchmark halving = {"op.halve.latency", "Test: halve", measure_form,
                                      .snippet = {.init = {init, sizeof init}, .body = {body, sizeof body}},
                                      .instructions = 1};
    run_for_real((struct rig){0}, "run = timer.lfence\nsamples = 64");
    struct result result;
    struct job job = {&rig_run.env, &halving, LFENCE_TIMER, &result};
    result_init(&result, rig_run.env.platform->records);
    static _Alignas(double) uint8_t memory[HISTORY_BYTES];
    job.history = &(struct history){&(struct arena){memory, sizeof memory}};
    measure_form(&job);
    assert_contains(result.reason, "met a denormal");
    assert_false(known(result.ticks));
}

TEST(sizes_that_do_not_fit_are_skipped_with_the_reason_and_the_real_pages_are_named) {
    const struct point *curve;
    const struct value *result =
        run_for_real((struct rig){.room_bytes = MIB, .without_huge_pages = true}, "run = memory.latency.2m");
    size_t count = value_points(result, "series", &curve);
    assert_near(curve[0].x, 4 * KIB, 0);
    assert_near(curve[count - 1].x, MIB, 0);
    assert_near(value_first(value_get(result, "skipped_bytes"))->number, 1280 * KIB, 0);
    assert_near(value_number(result, "page_bytes"), PAGE_BYTES, 0);
    assert_contains(kept_text(), "skipped the sizes from 1.25 MiB to 4 MiB, because the first needs");
    assert_contains(kept_text(), "asked for pages of 2 MiB, but some or all are of 4 KiB");

    result = run_for_real((struct rig){.room_bytes = 600 * KIB}, "run = stream.copy stream.add");
    assert_non_null(value_get(kept_record("result", "stream.copy"), "metrics"));
    assert_string_equal(value_text(result, "status", ""), "skipped");
    assert_contains(value_text(result, "reason", ""), "with 3 arrays");

    run_for_real((struct rig){.without_buffers = true}, "run = memory.* stream.triad");
    assert_near(value_number(kept_record("end", NULL), "skipped"), 5, 0);
}

TEST(the_ramp_shows_when_the_clock_rose_and_refuses_a_core_whose_multiply_differs) {
    struct sim_core core = sim_core_default();
    core.core_hz = 1.6e9;
    core.later_core_hz = 2.8e9;
    core.changes_at_seconds = 0.29;
    core.interrupt_hz = 1000;
    const struct value *result = sim_core_run(&core, "run = frequency.ramp");
    const struct value *waking = value_first(value_get(result, "phases"));
    double rose_at_ms = 1e3 * (core.changes_at_seconds - core.seconds) + 300;
    assert_near(value_number(waking, "first_hz"), 1.6e9, 0.02e9);
    assert_near(value_number(waking, "last_hz"), 2.8e9, 0.01e9);
    assert_near(value_number(waking, "settled_ms"), rose_at_ms + 4, 6);
    assert_near(value_number(waking->next, "least_hz"), 2.8e9, 0.03e9);
    assert_contains(kept_text(), "afterwards");

    core = sim_core_default();
    core.imul_cycles = 3.5;
    result = sim_core_run(&core, "run = frequency.ramp");
    assert_string_equal(value_text(result, "status", ""), "skipped");
    assert_contains(value_text(result, "reason", ""), "the references disagree");
}

static char root[] = "/tmp/baretick-test-XXXXXX";

static void put_file(const char *name, const char *text) {
    char path[200];
    text_format(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + 1; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "we");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    return remove(path);
}

TEST(the_room_for_a_buffer_is_the_least_of_free_memory_and_every_cgroup_above) {
    assert_non_null(mkdtemp(root));
    assert_false(known(buffers_room(root).bytes));
    put_file("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    4000 kB\n");
    put_file("proc/self/cgroup", "4:cpu,memory:/hidden/from/us\n0::/a/b\n");
    put_file("sys/fs/cgroup/a/b/memory.max", "max\n");
    assert_near(buffers_room(root).bytes, 4000 * KIB, 0);
    put_file("sys/fs/cgroup/a/memory.max", "3000000\n");
    put_file("sys/fs/cgroup/a/memory.current", "1000000\n");
    put_file("sys/fs/cgroup/a/memory.stat", "active_file 7\ninactive_file 500000\n");
    assert_near(buffers_room(root).bytes, 2500000, 0);
    assert_contains(buffers_room(root).bound, "cgroup");
    put_file("sys/fs/cgroup/memory/memory.limit_in_bytes", "2000000\n");
    put_file("sys/fs/cgroup/memory/memory.usage_in_bytes", "2100000\n");
    assert_near(buffers_room(root).bytes, 0, 0);
    assert_int_equal(nftw(root, remove_entry, 8, FTW_DEPTH), 0);
}

TEST(huge_pages_are_counted_in_the_right_mapping_and_an_impossible_buffer_is_refused) {
    char smaps[] = "200000-600000 rw-p 00000000 00:00 0\nAnonHugePages:      4096 kB\nFilePmdMapped: 0 kB\n"
                   "a00000-e00000 rw-p 00000000 00:00 0\nAnonymous: 4096 kB\nAnonHugePages:      2048 kB\n";
    FILE *file = fmemopen(smaps, strlen(smaps), "r");
    assert_int_equal(buffers_huge_bytes(file, 0xa00000), 2 * MIB);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    assert_int_equal(buffers_huge_bytes(file, 0x600000), 0);
    assert_int_equal(fclose(file), 0);

    struct reason why;
    assert_null(os_take_buffer(NULL, (size_t)1 << 50, &(size_t){PAGE_BYTES}, &why));
    assert_contains(why.text, "needs 1073741824 MiB of memory");
}
