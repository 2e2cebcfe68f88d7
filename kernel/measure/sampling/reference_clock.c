#include "kernel/measure/sampling/reference_clock.h"

#include "kernel/measure/stats/stats.h"

extern const struct code reference_imul, reference_add, reference_probe, reference_moves, reference_loads;

/* A busy sibling can make the chains disagree for some blocks; a core that they do not fit does so in all. */
enum { ATTEMPTS = 24, CLOCK_READINGS = 256, ZEN_FAMILY = 0x17 };
/* A move costs cold caches and perhaps a wait for the other CPU, so this one first gets some visits' time. */
#define STAY_SECONDS 0.002

static bool has_smt(const struct environment *env) {
    const struct cpu_probe *probe = env->platform->cpu;
    struct cpuid_regs features = cpu_leaf(probe, 1);
    if (env->cpu.amd)
        return env->cpu.family >= ZEN_FAMILY && (cpu_leaf(probe, 0x8000001e).ebx >> 8 & 0xff) > 0;
    if (cpu_offers_leaf(probe, 0xb))
        return (cpu_leaf(probe, 0xb).ebx & 0xffff) > 1;
    return features.edx >> 28 & 1 && (features.ebx >> 16 & 0xff) > (cpu_leaf(probe, 4).eax >> 26) + 1;
}

bool can_be_shared(const struct environment *env) {
    return env->cpu.hypervisor[0] || env->learned->has_sibling;
}

/* A sibling that never pauses hides the idle width from the whole of a run. But it leaves half of the dispatch width:
 * at most 3 on Intel's cores with SMT and 4 on Zen. Alone, those since Haswell run more ADDs than that, and every Zen
 * more MOVs. */
void references_begin(const struct environment *env) {
    env->learned->has_sibling = has_smt(env) && (env->cpu.hypervisor[0] || !env->platform->ring0);
    bool zen = env->cpu.amd && env->cpu.family >= ZEN_FAMILY, haswell = env->cpu.intel && env->cpu.features & CPU_AVX2;
    env->learned->idle.halved_width = !can_be_shared(env) ? 0 : zen ? 4 : haswell ? 3 : 0;
}

static bool build(struct job *job, const struct snippet *snippet, enum reference reference, struct series *out) {
    const struct reference_shape *shape = &reference_shapes[reference];
    return job_build(job, snippet, LFENCE_TIMER, (struct shape){shape->unroll, shape->loops, .plain_loop = true},
                     &out->program);
}

bool references_build(struct job *job, struct series series[REFERENCE_COUNT]) {
    static struct snippet snippets[REFERENCE_COUNT];
    const struct code bodies[] = {reference_imul,  reference_imul,  reference_add,
                                  reference_probe, reference_moves, reference_loads};
    for (enum reference i = 0; i < reference_count(job->env); i++) {
        snippets[i].body = bodies[i];
        if (!build(job, &snippets[i], i, &series[i]))
            return false;
    }
    return true;
}

/* One block of the references alone. */
static bool take_block(struct job *job, const struct reference_clock *clock, struct core_state *out) {
    struct series series[REFERENCE_COUNT];
    struct block_samples samples = {job_step(job), REFERENCE_COUNT};
    for (size_t i = 0; i < REFERENCE_COUNT; i++)
        series[i] = (struct series){clock->series[i].program, samples.references[i]};
    if (!sample_rounds(job, series, REFERENCE_COUNT, (struct rounds){BLOCK_ROUNDS, 1, .unbroken = true}))
        return false;
    *out = block_read(&samples).core;
    idle_learn(&job->env->learned->idle, out);
    return true;
}

static bool build_alone(struct job *job, struct reference_clock *clock) {
    *clock = (struct reference_clock){.why = {"no cycles under an emulator"}};
    harness_open(&job->env->harness);
    bool built = references_build(job, clock->series);
    harness_seal(&job->env->harness);
    return built;
}

void move_if_crowded(struct job *job, const struct core_state *core) {
    const struct platform *platform = job->env->platform;
    struct learned *learned = job->env->learned;
    bool is_calm = job->env->cpu.emulated || (is_quiet(&learned->idle, core) && !idle_is_doubtful(&learned->idle));
    if (learned->holds_core)
        return;
    if (!is_calm && job_now(job) - learned->calm_at_ticks < seconds_to_ticks(job->env, STAY_SECONDS))
        return;
    if (!is_calm && platform->try_another_core)
        platform->try_another_core(platform->ctx);
    learned->calm_at_ticks = job_now(job);
}

bool seek_quiet_core(struct job *job) {
    enum { LOOKS = 6 }; /* Two on each CPU, since the first finds its caches cold. */
    const struct platform *platform = job->env->platform;
    struct reference_clock clock;
    struct core_state core;
    if (job->env->cpu.emulated || !platform->try_another_core || !can_be_shared(job->env) ||
        job->env->learned->holds_core)
        return true;
    if (!build_alone(job, &clock))
        return false;
    for (int look = 0; look < LOOKS; look++) {
        if (!take_block(job, &clock, &core))
            return false;
        if (is_quiet(&job->env->learned->idle, &core))
            return true;
        if (look % 2)
            platform->try_another_core(platform->ctx);
    }
    return true;
}

bool reference_clock_check(struct job *job, struct reference_clock *clock) {
    bool built = build_alone(job, clock);
    for (size_t i = 0; built && !job->env->cpu.emulated && i < ATTEMPTS && !clock->usable; i++) {
        struct core_state core;
        if (!take_block(job, clock, &core))
            return false;
        clock->multiply_cycles = core.multiply_cycles;
        clock->usable = core.has_cycles;
        fail(&clock->why, "no cycles, because the references disagree: an IMUL took %.2f times an ADD",
             core.multiply_cycles);
    }
    return built;
}

bool reference_clock_build(struct job *job, struct reference_clock *clock, struct code init) {
    clock->snippet = (struct snippet){.init = init, .body = reference_imul};
    return references_build(job, clock->series) &&
           (init.length == 0 || (build(job, &clock->snippet, IMUL_LONG, &clock->series[IMUL_LONG]) &&
                                 build(job, &clock->snippet, IMUL_SHORT, &clock->series[IMUL_SHORT])));
}

bool reference_clock_read(struct job *job, const struct reference_clock *clock, double *ticks_per_cycle) {
    struct series pair[] = {{clock->series[IMUL_SHORT].program}, {clock->series[IMUL_LONG].program}};
    struct shape shorter = pair[0].program.shape, longer = pair[1].program.shape;
    *ticks_per_cycle = UNKNOWN;
    if (!clock->usable)
        return true;
    if (!sample_rounds(job, pair, COUNT_OF(pair), (struct rounds){1, .unbroken = true}))
        return false;
    *ticks_per_cycle = ((double)pair[1].least - (double)pair[0].least) /
                       ((longer.unroll - shorter.unroll) * longer.loops * clock->multiply_cycles);
    return true;
}

/* A piece that took over twice the best has lost the CPU, which a program's CPU time leaves out too. */
bool reference_clock_mean(struct job *job, double seconds, double *ticks_per_cycle) {
    enum { PIECES = 50, UNROLL = 64 };
    uint64_t ticks[PIECES];
    struct reference_clock clock;
    struct series chain = {.ticks = ticks};
    struct moments pieces = {0};
    if (!reference_clock_check(job, &clock))
        return false;
    double cycles = UNROLL * larger(clock.multiply_cycles, 1);
    struct shape shape = {UNROLL, 1 + (uint32_t)(seconds * job->env->tsc_hz / PIECES / cycles), .plain_loop = true};
    harness_open(&job->env->harness);
    bool built = job_build(job, &(struct snippet){.body = reference_imul}, LFENCE_TIMER, shape, &chain.program);
    harness_seal(&job->env->harness);
    if (!built || !sample_rounds(job, &chain, 1, (struct rounds){PIECES}))
        return false;
    for (size_t i = 0; i < PIECES; i++)
        if (ticks[i] <= 2 * chain.least)
            moments_add(&pieces, (double)ticks[i]);
    *ticks_per_cycle = pieces.mean / (cycles * shape.loops);
    return true;
}

double reference_clock_hz(struct environment *env, double settle_seconds) {
    struct job job = {.env = env};
    struct reference_clock clock;
    double readings[CLOCK_READINGS];
    bool read = known(env->tsc_hz) && reference_clock_check(&job, &clock) && clock.usable;
    uint64_t settled = job_now(&job) + seconds_to_ticks(env, settle_seconds);
    for (size_t i = 0; read && i<CLOCK_READINGS; i += job_now(&job)> settled)
        read = reference_clock_read(&job, &clock, &readings[i]);
    return read ? env->tsc_hz / middle_mean(readings, CLOCK_READINGS) : UNKNOWN;
}
