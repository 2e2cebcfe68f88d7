/* The estimator on samples that real CPUs gave: see tests/recordings/README.md. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernel/measure/base/maths.h"
#include "kernel/measure/stats/estimate.h"
#include "tests/unit/unit.h"

enum { NAME_BYTES = 64, BENCHMARKS_LIMIT = 16, VISITS_LIMIT = 1024, BLOCKS_LIMIT = 4096, ROW_LIMIT = 256 };

static struct recording {
    struct expected {
        char name[NAME_BYTES], status[NAME_BYTES];
        double cycles;
    } expected[BENCHMARKS_LIMIT];
    struct recorded_visit {
        size_t benchmark, first_block, block_count;
        struct design design;
    } visits[VISITS_LIMIT];
    struct block blocks[BLOCKS_LIMIT];
    size_t benchmark_count, visit_count, block_count;
    double halved_width;
} recording;

/* UNKNOWN for the word that ends a visit. */
static double number(FILE *file) {
    char word[NAME_BYTES];
    assert_int_equal(fscanf(file, "%63s", word), 1);
    return text_equal(word, "end") ? UNKNOWN : strtod(word, NULL);
}

static void read_row(FILE *file, uint64_t *ticks, size_t count) {
    assert_true(count <= ROW_LIMIT);
    for (size_t i = 0; i < count; i++)
        ticks[i] = (uint64_t)number(file);
}

static void read_visit(FILE *file, struct recorded_visit *visit) {
    static uint64_t rows[SERIES_LIMIT][ROW_LIMIT];
    struct design *design = &visit->design;
    struct block_samples samples = {0};
    double *const reals[] = {&design->copies, &design->third_copies, &design->instructions, &samples.step_ticks,
                             &recording.halved_width};
    for (size_t i = 0; i < COUNT_OF(reals); i++)
        *reals[i] = number(file);
    samples.reference_count = (size_t)number(file);
    design->chain_count = (size_t)number(file);
    for (size_t i = 0; i < design->chain_count; i++)
        design->multiplies[i] = (uint8_t)number(file);
    for (double count; known(count = number(file)); visit->block_count++) {
        for (size_t i = 0; i < samples.reference_count; i++)
            read_row(file, samples.references[i], BLOCK_ROUNDS);
        for (size_t i = 0; i < series_count(design); i++)
            read_row(file, samples.series[i] = rows[i], samples.counts[i] = (size_t)count);
        assert_true(recording.block_count < BLOCKS_LIMIT);
        recording.blocks[recording.block_count++] = block_read(&samples);
    }
}

static void read_recording(const char *path) {
    FILE *file = fopen(path, "re");
    recording.benchmark_count = recording.visit_count = recording.block_count = 0;
    for (char word[NAME_BYTES]; fscanf(file, "%63s", word) == 1;) {
        struct expected *expected = recording.expected;
        if (word[0] == '#') {
            assert_int_equal(fscanf(file, "%*[^\n]"), 0);
        } else if (text_equal(word, "expect")) {
            expected += recording.benchmark_count++;
            assert_int_equal(fscanf(file, "%63s", expected->name), 1);
            expected->cycles = number(file);
            assert_int_equal(fscanf(file, "%63s", expected->status), 1);
        } else {
            while (!text_equal(expected->name, word))
                assert_true(++expected < recording.expected + recording.benchmark_count);
            assert_true(recording.visit_count < VISITS_LIMIT);
            struct recorded_visit *visit = &recording.visits[recording.visit_count++];
            *visit = (struct recorded_visit){(size_t)(expected - recording.expected), recording.block_count};
            read_visit(file, visit);
        }
    }
    (void)fclose(file);
}

/* As a run would have judged each benchmark that made only a `share` of the visits from `from` on, chosen at random. */
static void replay(size_t from, double share, uint64_t *seed, struct estimate out[BENCHMARKS_LIMIT]) {
    static struct visit kept[BENCHMARKS_LIMIT][VISITS_LIMIT];
    struct visits visits[BENCHMARKS_LIMIT] = {0};
    struct idle idle = {recording.halved_width};
    for (const struct recorded_visit *visit = recording.visits + from; visit < recording.visits + recording.visit_count;
         visit++) {
        const struct block *blocks = recording.blocks + visit->first_block;
        if (random_share(seed) > share)
            continue;
        for (size_t i = 0; i < visit->block_count; i++)
            idle_learn(&idle, &blocks[i].core);
        struct block merged = blocks_merge(blocks, visit->block_count, &idle);
        kept[visit->benchmark][visits[visit->benchmark].count++] = visit_of(&visit->design, &merged);
    }
    for (size_t i = 0; i < recording.benchmark_count; i++)
        out[i] = visits[i].count > 0
                     ? estimate_of(&(struct visits){kept[i], visits[i].count, visits[i].count, 1}, &idle)
                     : (struct estimate){.doubt = DOUBT_FEW};
}

static bool covers(const struct estimate *estimate, double cycles) {
    return estimate->cycles.low <= cycles && cycles <= estimate->cycles.high;
}

static void for_each_recording(void (*check)(const char *path)) {
    glob_t found;
    assert_int_equal(glob("tests/recordings/*.txt", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        read_recording(found.gl_pathv[i]);
        assert_true(recording.benchmark_count > 0 && recording.visit_count > 0);
        check(found.gl_pathv[i]);
    }
    globfree(&found);
}

static void check_whole(const char *path) {
    struct estimate estimates[BENCHMARKS_LIMIT];
    replay(0, 1, &(uint64_t){0}, estimates);
    for (size_t i = 0; i < recording.benchmark_count; i++) {
        const struct expected *expected = &recording.expected[i];
        const struct estimate *found = &estimates[i];
        bool right = covers(found, expected->cycles) && text_equal(expected->status, found->doubt ? "noisy" : "ok");
        if (!right)
            print_error("%s: %s is %.4f (%.4f to %.4f) with doubt %d from %zu of %zu, and not %.4f, %s\n", path,
                        expected->name, found->cycles.value, found->cycles.low, found->cycles.high, found->doubt,
                        found->readings, found->made, expected->cycles, expected->status);
        assert_true(right);
    }
}

TEST(recorded_cpus_give_their_published_cycles_with_the_status_that_their_noise_deserves) {
    for_each_recording(check_whole);
}

static size_t trusted[2], doubted[2]; /* In all; and with the published figure outside the interval. */

static void check_parts(const char *path) {
    struct estimate estimates[BENCHMARKS_LIMIT];
    uint64_t seed = 5;
    for (int trial = 0; trial < 200; trial++) {
        replay(next_random(&seed) % (recording.visit_count / 2 + 1), 0.25 + 0.75 * random_share(&seed), &seed,
               estimates);
        for (size_t i = 0; i < recording.benchmark_count; i++) {
            size_t *counts = estimates[i].doubt ? doubted : trusted;
            if (estimates[i].doubt == DOUBT_FEW)
                continue;
            counts[0]++;
            counts[1] += !covers(&estimates[i], recording.expected[i].cycles);
        }
    }
}

TEST(of_parts_of_the_recordings_99_intervals_in_100_hold_the_published_cycles) {
    for_each_recording(check_parts);
    print_message("ok: %zu of %zu miss; noisy: %zu of %zu\n", trusted[1], trusted[0], doubted[1], doubted[0]);
    assert_true(trusted[0] >= 1000 && doubted[0] >= 100);
    assert_true(100 * trusted[1] <= trusted[0]);
    assert_true(100 * doubted[1] <= doubted[0]);
}
