/* stream.*: the bandwidth of one core to memory, by the rules of McCalpin's STREAM. */
#include "kernel/measure/base/sizes.h"
#include "kernel/measure/platform/caches.h"
#include "kernel/measure/sampling/driver.h"
#include "kernel/measure/stats/stats.h"

#define ARRAY_BYTES_LEAST (8 * MIB) /* STREAM asks for a million elements. */
#define ARRAY_BYTES_UNDECLARED (256 * MIB)
#define ARRAY_BYTES_EMULATED (256 * KIB)
/* Added to an array, so that no two of the six halves share a set of the caches or an offset in the page. */
#define STAGGER_BYTES ((size_t)35 * BLOCK_BYTES)
#define MARK_BYTES (64 * KIB)
#define SCALAR 3.0
#define POISON (-1.0)
/* Beyond this, from the best pass to the median, the best may be some way from what the machine can do. */
#define TRUSTED_SPREAD 0.1
enum { BLOCK_BYTES = 512, CACHES_AN_ARRAY = 4, PASSES = 10 };

enum kernel { COPY, SCALE, ADD, TRIAD, KERNEL_COUNT };

struct variant {
    enum kernel kernel;
    bool non_temporal;
};

/* The fragments of stream_code.S lie in this order. */
extern const struct kernels {
    struct code init, bodies[2][KERNEL_COUNT]; /* With ordinary stores, and with non-temporal ones. */
} stream_sse2, stream_avx2, stream_avx512;

static const struct path {
    const char *name;
    uint32_t needs;
    const struct kernels *code;
} paths[] = {{"AVX-512", CPU_AVX512, &stream_avx512}, {"AVX2", CPU_AVX2, &stream_avx2}, {"SSE2", 0, &stream_sse2}};

/* stream_code.S knows this layout. */
struct arguments {
    double *out, *first, *second;
    double scalar;
    uint64_t half_bytes;
};

struct stream {
    struct job *job;
    enum kernel kernel;
    size_t elements;
    struct arguments *arrays;
    struct snippet snippet;
};

static struct stream begin(struct job *job) {
    const struct variant *variant = job->benchmark->variant;
    const struct path *path = paths;
    while (cpu_lacks(&job->env->cpu, path->needs))
        path++;
    struct stream stream = {
        job, variant->kernel, .arrays = driver_area(job, AREA_R14),
        .snippet = {path->code->init, .body = path->code->bodies[variant->non_temporal][variant->kernel]}};
    driver_name_code(job, &stream.snippet);
    job->result->path = path->name;
    job->result->stores = variant->non_temporal ? "non-temporal" : "ordinary";
    return stream;
}

static size_t array_count(const struct stream *stream) {
    return stream->kernel >= ADD ? 3 : 2;
}

/* Every element differs, and every result is a whole number that a double holds exactly. */
static double first_at(size_t index) {
    return (double)(index + 1);
}

static double second_at(size_t index) {
    return (double)(7 * index + 2);
}

static double expected_at(enum kernel kernel, size_t index) {
    return (kernel == SCALE || kernel == TRIAD ? SCALAR : 1) * first_at(index) + (kernel >= ADD ? second_at(index) : 0);
}

static bool fill(const struct stream *stream) {
    const struct arguments *arrays = stream->arrays;
    for (size_t i = 0; i < stream->elements; i++) {
        arrays->out[i] = POISON;
        arrays->first[i] = first_at(i);
        if (stream->kernel >= ADD)
            arrays->second[i] = second_at(i);
        if (i % (MIB / sizeof(double)) == 0 && !job_heartbeat(stream->job, 0))
            return false;
    }
    return true;
}

/* Checks every `stride`th element from the last one back, and poisons it, so that the next pass has to write it. */
static bool validate(const struct stream *stream, size_t stride) {
    double *out = stream->arrays->out;
    for (size_t left = stream->elements; left > 0; left -= smaller_size(left, stride)) {
        size_t i = left - 1;
        if (out[i] != expected_at(stream->kernel, i))
            return job_invalidate(stream->job, "its results are wrong: element %zu is %g, not %g", i, out[i],
                                  expected_at(stream->kernel, i));
        out[i] = POISON;
    }
    return job_heartbeat(stream->job, 0);
}

static size_t choose_array_bytes(struct job *job) {
    struct declared_caches caches = caches_declared(job->env->platform->cpu);
    if (job->env->cpu.emulated) {
        job_note(job, "an emulator has no caches to outgrow, so the arrays are smaller than STREAM allows");
        return ARRAY_BYTES_EMULATED;
    }
    if (caches.count == 0) {
        job_note(job, "CPUID declares no cache, so the arrays may be smaller than STREAM allows");
        return ARRAY_BYTES_UNDECLARED;
    }
    return align_up((size_t)larger((double)(CACHES_AN_ARRAY * last_cache_bytes(&caches)), ARRAY_BYTES_LEAST), MIB);
}

static bool take_arrays(struct stream *stream) {
    struct job *job = stream->job;
    size_t bytes = choose_array_bytes(job) + STAGGER_BYTES;
    struct working_set set;
    struct reason why;
    if (!driver_take_set(job, array_count(stream) * bytes, HUGE_PAGE_BYTES, &set, &why))
        return job_conclude(job, STATUS_SKIPPED, "with %zu arrays of %s, it %s", array_count(stream),
                            size_words((double)bytes).text, why.text);
    *stream->arrays = (struct arguments){(double *)set.start, (double *)(set.start + bytes),
                                         (double *)(set.start + (array_count(stream) - 1) * bytes), SCALAR, bytes / 2};
    stream->elements = bytes / sizeof(double);
    job->result->array_bytes = (double)bytes;
    job->result->page_bytes = (double)set.page_bytes;
    return fill(stream);
}

/* STREAM counts what the program reads and writes, and not the read by which a cache takes a line to write it. */
static void report_bandwidth(const struct stream *stream, uint64_t *samples, size_t count) {
    static const char *const names[] = {"best", "median", "worst"};
    struct job *job = stream->job;
    double bytes = (double)(array_count(stream) * stream->elements * sizeof(double));
    bool timed = known(job->env->tsc_hz);
    job->result->kind = RESULT_BANDWIDTH;
    job->result->counted_bytes = bytes;
    job_distribution(job, samples, count);
    const struct distribution *passes = &job->result->in_ticks;
    const double ticks[] = {passes->min, passes->median, passes->max};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        job_metric(job, names[i], bytes / (timed ? job_nanoseconds(job, ticks[i]) : ticks[i]),
                   timed ? "GB/s" : "bytes/tick");
    double spread = 1 - passes->min / passes->median;
    if (spread > TRUSTED_SPREAD)
        job_conclude(job, STATUS_NOISY,
                     "the median pass fell %.0f%% short of the best; run it again on an idle machine", 100 * spread);
}

static bool validate_marks(struct job *job, void *stream) {
    return validate(stream, MARK_BYTES / sizeof(double));
}

static void measure_stream(struct job *job) {
    struct stream stream = begin(job);
    size_t passes = job_sample_limit(job, PASSES);
    struct series series = {.ticks = job_take(job, passes, sizeof(uint64_t)), validate_marks, &stream};
    if (!series.ticks || !take_arrays(&stream))
        return;
    struct shape shape = {1, (uint32_t)(stream.elements * sizeof(double) / BLOCK_BYTES)};
    if (job_build_alone(job, &stream.snippet, job->timer, shape, &series.program) &&
        sample_program(job, &series.program, 1, NULL) && sample_rounds(job, &series, 1, (struct rounds){passes}) &&
        validate(&stream, 1))
        report_bandwidth(&stream, series.ticks, passes);
}

enum { DRAIN_BYTES = 512, DRAIN_ROUNDS = 1000, DRAIN_ROUNDS_LIMIT = 4000 };
enum { UNWAITED, UNWAITED_EMPTY, WAITED, WAITED_EMPTY, DRAIN_PROGRAMS };

static bool drain_stores(struct job *job, void *ctx) {
    __asm__ volatile("mfence" : : : "memory");
    return true;
}

static bool build_drain(struct stream *stream, struct series series[DRAIN_PROGRAMS]) {
    bool built = true;
    harness_open(&stream->job->env->harness);
    for (size_t i = 0; built && i < DRAIN_PROGRAMS; i++)
        built = job_build(stream->job, &stream->snippet, timer_named(span_of(i < WAITED ? "lfence" : "mfence")),
                          (struct shape){.unroll = i == UNWAITED || i == WAITED ? DRAIN_BYTES / BLOCK_BYTES : 0},
                          &series[i].program);
    harness_seal(&stream->job->env->harness);
    return built;
}

/* LFENCE waits for a store to retire, and only MFENCE for it to arrive. Each timer's own cost is taken off. */
static void measure_drain(struct job *job) {
    struct stream stream = begin(job);
    struct series series[DRAIN_PROGRAMS];
    size_t rounds = smaller_size(job_sample_limit(job, DRAIN_ROUNDS), DRAIN_ROUNDS_LIMIT);
    uint64_t *ticks = job_take(job, DRAIN_PROGRAMS * rounds, sizeof *ticks);
    double typical[DRAIN_PROGRAMS];
    double *source = (double *)((uint8_t *)driver_area(job, AREA_RSI) + STAGGER_BYTES);
    *stream.arrays = (struct arguments){driver_area(job, AREA_RDI), source, source, SCALAR, DRAIN_BYTES / 2};
    stream.elements = DRAIN_BYTES / sizeof(double);
    for (size_t i = 0; ticks && i < DRAIN_PROGRAMS; i++)
        series[i] = (struct series){.ticks = ticks + i * rounds, drain_stores};
    if (!ticks || !fill(&stream) || !build_drain(&stream, series) ||
        !sample_rounds(job, series, DRAIN_PROGRAMS, (struct rounds){rounds}) || !validate(&stream, 1))
        return;
    for (size_t i = 0; i < DRAIN_PROGRAMS; i++)
        typical[i] = middle_ticks(series[i].ticks, rounds);
    double unwaited = typical[UNWAITED] - typical[UNWAITED_EMPTY], waited = typical[WAITED] - typical[WAITED_EMPTY];
    bool timed = known(job->env->tsc_hz);
    job->result->kind = RESULT_DRAIN;
    job->result->array_bytes = (double)DRAIN_BYTES;
    job->result->sweep_samples = (double)(DRAIN_PROGRAMS * rounds);
    job_metric(job, "unwaited", timed ? job_nanoseconds(job, unwaited) : unwaited, timed ? "ns" : "ticks");
    job_metric(job, "waited", timed ? job_nanoseconds(job, waited) : waited, timed ? "ns" : "ticks");
    job_metric(job, "missed", 100 * (1 - unwaited / waited), "%");
}

#define STREAM(name, summary, ...)                                                                                     \
    { "stream." name, summary, measure_stream, "mfence", VARIANT(struct variant, __VA_ARGS__) }
static const struct benchmark streams[] = {
    STREAM("copy", "a = b, in arrays far larger than the caches", COPY, false),
    STREAM("scale", "a = 3 * b", SCALE, false),
    STREAM("add", "a = b + c", ADD, false),
    STREAM("triad", "a = 3 * b + c", TRIAD, false),
    STREAM("copy.nt", "a = b, with non-temporal stores", COPY, true),
    STREAM("scale.nt", "a = 3 * b, with non-temporal stores", SCALE, true),
    STREAM("add.nt", "a = b + c, with non-temporal stores", ADD, true),
    STREAM("triad.nt", "a = 3 * b + c, with non-temporal stores", TRIAD, true),
    {"stream.drain", "A small copy, with and without its stores' wait", measure_drain, "lfence",
     VARIANT(struct variant, COPY, true)},
};
BENCHMARKS(streams);
