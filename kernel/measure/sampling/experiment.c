#include "kernel/measure/sampling/experiment.h"

/* Of the budget. The rest goes to placing the code and to writing the result. */
#define VISIT_SHARE (0.6 / READINGS_SETTLED)
/* An emulator has no cycles to settle on; what counts there is enough samples to show the tail. */
#define EMULATED_BUDGETS 4
enum { EMULATED_BLOCK_SAMPLES = 64, WARM_UP_ROUNDS = 3 };

static bool start_counting(struct sampler *sampler, const struct counting *counting) {
    struct reason why;
    sampler->samples.counts_cycles = counting->event.kind == PMU_CYCLES;
    tally_begin(&sampler->tally, sampler->job, counting->timer);
    return tally_add(&sampler->tally, &counting->event, counting->rings, &why) == PMU_STARTED ||
           job_conclude(sampler->job, STATUS_FAILED, "%s", why.text);
}

bool sampler_place(struct sampler *sampler, struct job *job, const struct experiment *experiment) {
    struct harness *harness = &job->env->harness;
    *sampler = (struct sampler){job, experiment, .samples = {job_step(job), reference_count(job->env)}};
    const struct tally *tally = job->counting ? &sampler->tally : NULL;
    if (tally && !start_counting(sampler, job->counting))
        return false;
    harness_open(harness);
    bool built = references_build(job, sampler->references);
    for (size_t i = 0; built && i < series_count(&experiment->design); i++) {
        const struct planned_series *planned = &experiment->series[i];
        size_t room = i == SUBJECT ? experiment->block_samples : smaller_size(experiment->block_samples, KIB);
        harness->code_used += i == SUBJECT ? next_random(&harness->random) % PLACEMENT_BYTES : 0;
        room = larger_size(room, EMULATED_BLOCK_SAMPLES);
        uint64_t *ticks = sampler->samples.series[i] = job_take(job, tally ? 2 * room : room, sizeof *ticks);
        sampler->samples.counted[i] = tally && ticks ? ticks + room : NULL;
        sampler->series[i] = (struct series){
            .ticks = ticks, planned->prepare, planned->ctx, .tally = tally, &sampler->samples.counted[i]};
        built = ticks && job_build(job, planned->snippet, tally ? &tally->timer : timer_for_ticks(job->timer),
                                   planned->shape, &sampler->series[i].program);
    }
    harness_seal(harness);
    return built && sample_rounds(job, sampler->references, reference_count(job->env), (struct rounds){.warm_up = 1});
}

static bool fill_gap(struct sampler *sampler, size_t gap, size_t count, size_t others) {
    size_t series = series_count(&sampler->experiment->design);
    if (!sampler->experiment->is_bunched) {
        size_t due = smaller_size(((gap + 1) * count + BLOCK_GAPS / 2) / BLOCK_GAPS, count);
        return sample_rounds(sampler->job, sampler->series, series, (struct rounds){due - sampler->series->count});
    }
    if (gap != BLOCK_GAPS / 2)
        return true;
    struct busy_time before = busy_now(sampler->job);
    uint64_t start = job_now(sampler->job);
    if (!sample_rounds(sampler->job, sampler->series, 1, (struct rounds){count}))
        return false;
    sampler->subject_ticks = less_waits(sampler->job, before, job_now(sampler->job) - start);
    for (size_t i = BASE; i < series; i++)
        if (!sample_rounds(sampler->job, &sampler->series[i], 1, (struct rounds){others}))
            return false;
    return true;
}

/* The references come first and last, so no sample of the subject sees a clock that they missed. */
bool sampler_take_block(struct sampler *sampler, size_t count, size_t others) {
    struct block_samples *samples = &sampler->samples;
    for (size_t i = 0; i < REFERENCE_COUNT; i++)
        sampler->references[i] = (struct series){sampler->references[i].program, samples->references[i]};
    for (size_t i = 0; i < SERIES_LIMIT; i++)
        sampler->series[i].count = 0;
    for (size_t gap = 0; gap < BLOCK_ROUNDS; gap++)
        if (!sample_rounds(sampler->job, sampler->references, samples->reference_count,
                           (struct rounds){1, .unbroken = true}) ||
            !fill_gap(sampler, gap, count, others))
            return false;
    for (size_t i = 0; i < SERIES_LIMIT; i++)
        samples->counts[i] = sampler->series[i].count;
    return true;
}

struct block sampler_read_block(struct sampler *sampler) {
    struct block block = block_read(&sampler->samples);
    idle_learn(&sampler->job->env->learned->idle, &block.core);
    return block;
}

/* Also sizes the blocks: slow series get few samples in each, so that the clock has no longer to move in. */
static bool warm_up(struct sampler *sampler, uint64_t visit_ticks, size_t *block_samples) {
    struct job *job = sampler->job;
    uint64_t start = job_now(job);
    if (!sample_rounds(job, sampler->series, series_count(&sampler->experiment->design),
                       (struct rounds){WARM_UP_ROUNDS, 0, start + visit_ticks / 2, 1}))
        return false;
    size_t most = job->env->cpu.emulated ? EMULATED_BLOCK_SAMPLES : sampler->experiment->block_samples;
    *block_samples =
        larger_size(smaller_size(visit_ticks * sampler->series->count / (job_now(job) - start + 1), most), 1);
    return true;
}

static void keep_samples(struct kept_samples *kept, const struct sampler *sampler) {
    size_t count = smaller_size(sampler->series->count, kept->capacity - kept->count);
    memcpy(kept->subject + kept->count, sampler->series[SUBJECT].ticks, count * sizeof(uint64_t));
    if (kept->base)
        memcpy(kept->base + kept->count, sampler->series[BASE].ticks, count * sizeof(uint64_t));
    kept->count += count;
}

bool experiment_visit(struct job *job, const struct experiment *experiment, struct kept_samples *kept,
                      struct visit *out) {
    bool emulated = job->env->cpu.emulated, exact = kept && plan_given(job->env->plan, SETTING_SAMPLES);
    uint64_t visit_ticks = (uint64_t)((emulated ? EMULATED_BUDGETS : VISIT_SHARE) * (double)job_budget_ticks(job));
    size_t left = kept && (emulated || exact) ? kept->capacity - kept->count : SIZE_MAX, count = 0, block_samples;
    if (exact && !emulated)
        left = smaller_size(left, (kept->capacity + READINGS_SETTLED / 2 - 1) / (READINGS_SETTLED / 2));
    struct block *blocks = job_take(job, BLOCK_LIMIT, sizeof *blocks);
    struct sampler sampler;
    if (!blocks || !sampler_place(&sampler, job, experiment) || !warm_up(&sampler, visit_ticks, &block_samples))
        return false;
    uint64_t deadline = job_now(job) + visit_ticks;
    do {
        size_t samples = smaller_size(block_samples, left);
        if (!sampler_take_block(&sampler, samples, samples))
            return false;
        if (kept)
            keep_samples(kept, &sampler);
        blocks[count++ % BLOCK_LIMIT] = sampler_read_block(&sampler);
        left -= samples;
    } while (left > 0 && (exact || job_now(job) < deadline));
    struct block merged = blocks_merge(blocks, smaller_size(count, BLOCK_LIMIT), &job->env->learned->idle);
    *out = visit_of(&experiment->design, &merged);
    move_if_crowded(job, &merged.core);
    return true;
}
