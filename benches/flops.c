/* flops.*: the peak rate of floating-point operations. They are counted from the instructions, whose results are then
 * checked lane by lane. */
#include "kernel/measure/methods/slope.h"
#include "kernel/measure/sampling/driver.h"

enum { ACCUMULATORS = 12, SUM = 12, FACTOR = 14, OPERAND = 15 };
/* MIX follows each FMA with an ADD into SUM, for cores whose adders work beside their FMA units. */
enum operation { ADD, MUL, FMA, MIX };

/* flops_code.S knows this layout. */
struct registers {
    union {
        double f64[8];
        float f32[16];
    } vector[16];
};

/* The fragments of flops_code.S lie in this order. */
extern const struct shape_code {
    struct code init, store, bodies[MIX + 1];
} flops_f64x1, flops_f64x2, flops_f64x4, flops_f64x8, flops_f32x1, flops_f32x4, flops_f32x8, flops_f32x16;

struct peak {
    enum operation operation;
    bool single;
    size_t lanes;
    const struct shape_code *code;
};

static double lane(const struct peak *peak, const struct registers *registers, size_t vector, size_t index) {
    return peak->single ? registers->vector[vector].f32[index] : registers->vector[vector].f64[index];
}

static void set_lanes(const struct peak *peak, struct registers *registers, size_t vector, double first, double step) {
    for (size_t i = 0; peak->single && i < COUNT_OF(registers->vector->f32); i++)
        registers->vector[vector].f32[i] = (float)(first + step * (double)i);
    for (size_t i = 0; !peak->single && i < COUNT_OF(registers->vector->f64); i++)
        registers->vector[vector].f64[i] = first + step * (double)i;
}

/* Every operation changes every lane, even in single precision, and millions of them stay in range. The FMA's product
 * is exact, so that fusing it changes nothing. */
static void set_operands(const struct peak *peak, struct registers *registers) {
    for (size_t vector = 0; vector < ACCUMULATORS; vector++)
        set_lanes(peak, registers, vector, 1 + (double)vector, 1.0 / 16);
    set_lanes(peak, registers, FACTOR, 0.5, 0);
    set_lanes(peak, registers, OPERAND, peak->operation == MUL ? 1 + 0x1p-22 : 2, 0);
}

/* The same sums in scalar C, all lanes side by side so that none waits for the one before. */
static void work_out(const struct peak *peak, struct registers *registers, uint32_t copies) {
    double operand = lane(peak, registers, OPERAND, 0), factor = peak->operation == MUL ? operand : 1;
    double term = peak->operation == MUL   ? 0
                  : peak->operation == ADD ? operand
                                           : operand * lane(peak, registers, FACTOR, 0);
    for (uint32_t copy = 0; copy < copies; copy++)
        for (size_t vector = 0; vector < ACCUMULATORS; vector++)
            for (size_t i = 0; i < peak->lanes; i++)
                if (peak->single)
                    registers->vector[vector].f32[i] = registers->vector[vector].f32[i] * (float)factor + (float)term;
                else
                    registers->vector[vector].f64[i] = registers->vector[vector].f64[i] * factor + term;
    set_lanes(peak, registers, SUM, peak->operation == MIX ? operand + lane(peak, registers, FACTOR, 0) : 0, 0);
}

static bool check_results(struct job *job, const struct peak *peak, const struct snippet *snippet, uint32_t copies) {
    struct registers expected = *(struct registers *)driver_area(job, AREA_R14), *found = driver_area(job, AREA_RDI);
    memset(found, 0, sizeof *found);
    if (!driver_run_untimed(job, snippet, (struct code){0}, peak->code->store, &copies))
        return false;
    work_out(peak, &expected, copies);
    for (size_t vector = 0; vector <= SUM; vector++)
        for (size_t i = 0; i < peak->lanes; i++)
            if (lane(peak, found, vector, i) != lane(peak, &expected, vector, i))
                return job_invalidate(job, "its results are wrong: lane %zu of register %zu is %.17g, not %.17g", i,
                                      vector, lane(peak, found, vector, i), lane(peak, &expected, vector, i));
    return true;
}

static void measure_peak(struct job *job) {
    const struct peak *peak = job->benchmark->variant;
    const struct snippet snippet = {.init = peak->code->init, .body = peak->code->bodies[peak->operation]};
    struct result *result = job->result;
    driver_name_code(job, &snippet);
    set_operands(peak, driver_area(job, AREA_R14));
    uint32_t instructions = peak->operation == MIX ? 2 * ACCUMULATORS : ACCUMULATORS;
    if (!measure_slope(job, &snippet, instructions) ||
        !check_results(job, peak, &snippet, (uint32_t)result->copies / instructions))
        return;
    double operations = (double)peak->lanes * (peak->operation == FMA ? 2 : peak->operation == MIX ? 1.5 : 1);
    job->result->operations = operations;
    job_metric(job, "per_cycle", operations / result->cycles, "FLOP/cycle");
    result_bound_metric(result, "per_cycle", operations / result->cycles_high, operations / result->cycles_low);
    job_metric(job, "per_second", operations / result->ns, "GFLOP/s");
}

/* clang-format off */
#define PEAK(name, operation, words, bits, lanes, wanted, of) \
    {"flops." name ".f" #bits "x" #lanes, "Peak of " words " on " of, measure_peak, .needs = (wanted), \
     .flags = BENCH_SLOPE | BENCH_PEAK, VARIANT(struct peak, operation, (bits) == 32, lanes, &flops_f##bits##x##lanes)}
#define PEAKS(name, operation, words, needs) \
    PEAK(name, operation, words, 64, 1, needs, "scalar doubles"), \
    PEAK(name, operation, words, 64, 2, needs, "2 doubles"), \
    PEAK(name, operation, words, 64, 4, (needs) | CPU_AVX, "4 doubles"), \
    PEAK(name, operation, words, 64, 8, CPU_AVX512, "8 doubles"), \
    PEAK(name, operation, words, 32, 1, needs, "scalar singles"), \
    PEAK(name, operation, words, 32, 4, needs, "4 singles"), \
    PEAK(name, operation, words, 32, 8, (needs) | CPU_AVX, "8 singles"), \
    PEAK(name, operation, words, 32, 16, CPU_AVX512, "16 singles")
/* clang-format on */

static const struct benchmark peaks[] = {PEAKS("add", ADD, "adds", 0), PEAKS("mul", MUL, "multiplies", 0),
                                         PEAKS("fma", FMA, "FMAs", CPU_FMA),
                                         PEAKS("mix", MIX, "FMAs mixed with adds", CPU_FMA)};
BENCHMARKS(peaks);
