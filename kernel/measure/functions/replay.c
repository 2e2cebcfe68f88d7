#include "kernel/measure/functions/replay.h"

#include "kernel/measure/stats/calls.h"
#include "kernel/measure/stats/stats.h"

extern const struct code call_chain_0, call_chain_4, call_chain_16;

enum { CHAINS = 3, CHAIN_BYTES = 128, CONTROL_SAMPLES_LEAST = 8, CONTROL_SAMPLES_MOST = 128 };

/* What a series calls in place of the user's function. */
struct control {
    struct callee *callee;
    uint64_t address;
};

static bool aim_at_control(struct job *job, void *ctx) {
    const struct control *control = ctx;
    callee_aim(control->callee, control->address);
    return true;
}

struct replay *replay_begin(struct job *job, const struct entrant *entrant, size_t number) {
    struct replay *replay = memset(job->history->scratch, 0, offsetof(struct replay, blocks));
    replay->job = job;
    replay->entrant = entrant;
    replay->number = number;
    replay->copies = 1;
    return replay;
}

/* The empty function has been through the same program, so only what is the function's own is cold. */
static bool make_first_call(struct replay *replay, struct callee *callee) {
    struct job *job = replay->job;
    struct series empty = {.prepare = aim_at_control, &(struct control){callee, callee->empty}};
    if (!job_build_alone(job, &callee->snippet, LFENCE_TIMER, (struct shape){1}, &empty.program))
        return false;
    if (replay->count == 0) /* It is this call that matters. Page faults would be the OS's work, not its own. */
        process_settle(callee->process);
    struct series first = {empty.program, NULL, callee_prepare, callee, .discounts_waits = true};
    if (!sample_rounds(job, &empty, 1, (struct rounds){CONTROL_SAMPLES_LEAST}) ||
        !sample_rounds(job, &first, 1, (struct rounds){1}))
        return false;
    replay->first_ticks = (double)first.least;
    replay->empty_ticks = (double)empty.least;
    process_settle(callee->process);
    return true;
}

/* The lesser of two samples where one was interrupted. Else that of the quieter block, or of like blocks their mean. */
static void merge_block(struct replay *replay, size_t start, const uint64_t *ticks, const uint64_t *counts,
                        size_t count, struct block block) {
    const struct idle *idle = &replay->job->env->learned->idle;
    struct block *earlier = &replay->blocks[start / replay->block_samples];
    int lead = replay->made == 0 ? 1 : is_quiet(idle, &block.core) - is_quiet(idle, &earlier->core);
    for (size_t i = 0; i < count; i++) {
        double cost = (double)ticks[i] / block.core.ticks_per_cycle;
        double before = replay->made == 0 ? cost : replay->costs[start + i];
        double weight = replay->made == 0                            ? 1
                        : absolute(cost - before) > INTERRUPT_CYCLES ? cost < before
                                                                     : (1 + lead) / 2.0;
        replay->costs[start + i] = (float)(weight * cost + (1 - weight) * before);
        if (counts)
            replay->counted[start + i] =
                (float)(weight * (double)counts[i] + (weight < 1 ? (1 - weight) * replay->counted[start + i] : 0));
    }
    for (size_t i = 0; lead == 0 && i < SERIES_LIMIT; i++) {
        earlier->cycles[i] = (earlier->cycles[i] + block.cycles[i]) / 2;
        earlier->counted[i] = (earlier->counted[i] + block.counted[i]) / 2;
    }
    if (lead > 0)
        *earlier = block;
}

static bool is_long_enough(const struct replay *replay, size_t count, double ticks) {
    bool may_reach =
        count < replay->calls_wanted && ticks * (double)replay->calls_wanted <= replay->most_ticks * (double)count;
    return replay->made == 0 && replay->usual_ticks > 0 && (count & (count - 1)) == 0 &&
           2 * ticks > replay->usual_ticks && !may_reach;
}

static bool take_series(struct replay *replay, const struct experiment *experiment) {
    struct job *job = replay->job;
    struct sampler sampler;
    uint64_t *in_order = job_take(job, 2 * replay->block_samples, sizeof *in_order);
    size_t controls =
        larger_size(smaller_size(replay->block_samples, CONTROL_SAMPLES_MOST) / replay->copies, CONTROL_SAMPLES_LEAST);
    if (!in_order || !sampler_place(&sampler, job, experiment) ||
        !sample_rounds(job, sampler.series + BASE, series_count(&experiment->design) - BASE,
                       (struct rounds){.warm_up = 2}) ||
        !sample_rounds(job, sampler.series, 1, (struct rounds){.warm_up = replay->warm_up}))
        return false;
    sampler.series[SUBJECT].discounts_waits = true;
    double ticks = 0;
    for (size_t start = 0; start < replay->count; start += replay->block_samples) {
        size_t count = smaller_size(replay->block_samples, replay->count - start);
        if (!sampler_take_block(&sampler, count, controls))
            return false;
        memcpy(in_order, sampler.series[SUBJECT].ticks, count * sizeof *in_order);
        const uint64_t *counts =
            job->counting ? memcpy(in_order + count, sampler.samples.counted[SUBJECT], count * sizeof *counts) : NULL;
        merge_block(replay, start, in_order, counts, count, sampler_read_block(&sampler));
        ticks += (double)sampler.subject_ticks;
        if (is_long_enough(replay, start + count, ticks))
            replay->count = start + count;
    }
    replay->sample_ticks = smaller(ticks / (double)replay->count, replay->made > 0 ? replay->sample_ticks : UNKNOWN);
    return true;
}

/* An empty function is taken off, and functions that are chains of multiplies show the bias. They lie in the job's
 * memory as the user's does, since a far jump costs more than a near one. Of a loop of calls only the timer is. */
static void time_calls(struct replay *replay, struct callee *callee, uint8_t *chain_page) {
    const struct platform *platform = replay->job->env->platform;
    const struct code chains[CHAINS] = {call_chain_0, call_chain_4, call_chain_16};
    bool in_loop = replay->entrant->is_back_to_back;
    struct shape shape = {1, replay->copies > 1 ? (uint32_t)replay->copies : 0, .plain_loop = true};
    struct control controls[1 + CHAINS] = {{callee, callee->empty}};
    struct experiment experiment = {{(double)replay->copies, 0, UNKNOWN, in_loop ? 0 : CHAINS, {0, 4, 16}},
                                    {{&callee->snippet, shape, callee_prepare, callee},
                                     {&callee->snippet, in_loop ? (struct shape){0} : shape, aim_at_control, controls}},
                                    larger_size(replay->block_samples, CONTROL_SAMPLES_LEAST),
                                    .is_bunched = true};
    for (size_t i = 0; i < CHAINS; i++) {
        controls[1 + i] = (struct control){
            callee, (uintptr_t)memcpy(chain_page + i * CHAIN_BYTES, chains[i].bytes, chains[i].length)};
        experiment.series[THIRD + i] =
            (struct planned_series){&callee->for_whole, shape, aim_at_control, &controls[1 + i]};
    }
    replay->design = experiment.design;
    platform->protect(platform->ctx, chain_page, PAGE_BYTES, ACCESS_CODE);
    take_series(replay, &experiment);
    platform->protect(platform->ctx, chain_page, PAGE_BYTES, ACCESS_DATA);
}

/* 0 where it may have others, on a heap, or too many to look at. */
static uint64_t hash_variables(const struct process *process) {
    const struct executable_header *header = &process->executable->header;
    uint64_t hash = header->linking == LINKED_ALONE && header->memory_bytes <= MIB ? HASH_START : 0;
    for (const struct segment *s = header->segments; hash && s < header->segments + header->segment_count; s++)
        if (s->rights & SEGMENT_WRITABLE)
            hash = hash_bytes(hash, process->base + s->at, s->memory_bytes);
    return hash;
}

/* Each run lies on other pages than the last, so no predictor knows its branches. */
static void run(void *argument) {
    struct replay *replay = argument;
    struct job *job = replay->job;
    struct callee callee;
    job_shift_memory(job);
    uint8_t *pages = job_take(job, 2, PAGE_BYTES);
    if (!pages || !seek_quiet_core(job) || !callee_open(&callee, job, replay->entrant, replay->number))
        return;
    callee.process->thread.watched = false; /* Seeing a system call takes longer than making it. */
    replay->is_single = callee.is_single;
    if (make_first_call(replay, &callee) && replay->count > 0) {
        uint64_t variables = replay->seeks_state ? hash_variables(callee.process) : 0;
        time_calls(replay, &callee, (uint8_t *)align_up((uintptr_t)pages, PAGE_BYTES));
        replay->has_state = variables == 0 || variables != hash_variables(callee.process);
    }
    callee_close(&callee);
}

bool replay_run(struct replay *replay) {
    bool ran = job_contain(replay->job, run, replay);
    replay->made++;
    return ran;
}

/* Every call counts, so the series was only as quiet as its worse blocks: all but one in sixteen. */
struct block replay_merge(const struct replay *replay) {
    const struct idle *idle = &replay->job->env->learned->idle;
    size_t count = (replay->count + replay->block_samples - 1) / replay->block_samples, quiet = 0;
    struct block merged = blocks_merge(replay->blocks, count, idle);
    for (size_t i = 0; i < count; i++)
        quiet += is_quiet(idle, &replay->blocks[i].core);
    merged.core.is_steady &= replay->job->env->cpu.emulated || 16 * (count - quiet) <= count;
    merged.cycles[SUBJECT] = mean_cost(replay->costs, replay->count);
    merged.counted[SUBJECT] = replay->job->counting ? mean_cost(replay->counted, replay->count) : UNKNOWN;
    return merged;
}
