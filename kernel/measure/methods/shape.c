#include "kernel/measure/methods/shape.h"

/* A sample is as short as its errors allow, since short ones are the likeliest to be left in peace. It spans so many
 * steps of the TSC, which only a mean of many samples resolves; so many empty intervals, since start-up and drain
 * differ between two lengths by a small part of one; and a few of a timer that costs far more than that. */
enum { SAMPLE_STEPS = 140, SAMPLE_EMPTIES = 50, SAMPLE_OVERHEADS = 8 };
/* One pass of the loop stays small enough for any micro-op cache, and short enough to leave several passes. */
enum { PASS_BYTES = 1536, LOOPLESS_BYTES = 4 * PASS_BYTES, COPIES_LIMIT = 65536 };
/* Few, so that for any quick snippet its bytes alone decide a pass, which is then the same in every run. An emulator
 * has to translate each copy, and so gets shorter passes. */
enum { PASSES_LEAST = 2, PASSES_EMULATED = 11 };
enum { TRIAL_SAMPLES = 12, TRIALS_A_BUDGET = 16 };

/* So that two runs choose the same. */
static uint32_t power_of_two_below(double x, uint32_t least) {
    uint32_t power = least;
    while (2.0 * power <= x)
        power *= 2;
    return power;
}

static bool least_of(struct job *job, const struct subject *subject, const struct timer *timer, struct shape shape,
                     double *ticks) {
    struct series series = {0};
    uint64_t deadline = job_now(job) + job_budget_ticks(job) / TRIALS_A_BUDGET;
    bool taken = job_build_alone(job, subject->snippet, timer, shape, &series.program) &&
                 sample_rounds(job, &series, 1, (struct rounds){TRIAL_SAMPLES, 0, deadline, 2});
    *ticks = (double)series.least;
    return taken;
}

/* With two values in R15, to see whether the snippet leaves that alone. */
static bool try_one_copy(struct job *job, const struct subject *subject, double *ticks, bool *keeps_r15) {
    struct slots *slots = job->env->harness.slots;
    *keeps_r15 = true;
    for (uint64_t r15 = 1; r15 <= 6; r15 += 5) {
        slots->r15_before = r15;
        bool ran = least_of(job, subject, LFENCE_TIMER, (struct shape){1}, ticks);
        slots->r15_before = 0;
        if (!ran)
            return false;
        *keeps_r15 = *keeps_r15 && slots->r15_after == r15;
    }
    return true;
}

bool size_samples(struct job *job, const struct subject *subject, struct sizing *out) {
    static const struct snippet nothing;
    double bytes = (double)subject->snippet->body.length, ticks, bare, empty, overhead;
    double limit = smaller(plan_number(job->env->plan, SETTING_COPIES) / subject->instructions, COPIES_LIMIT);
    bool keeps_r15;
    if (!try_one_copy(job, subject, &ticks, &keeps_r15) ||
        !least_of(job, &(struct subject){&nothing}, LFENCE_TIMER, (struct shape){0}, &bare) ||
        !least_of(job, subject, LFENCE_TIMER, (struct shape){0}, &empty))
        return false;
    overhead = empty;
    if (timer_for_ticks(job->timer) != LFENCE_TIMER &&
        !least_of(job, subject, timer_for_ticks(job->timer), (struct shape){0}, &overhead))
        return false;
    double usual_ticks = larger(SAMPLE_STEPS * job_step(job), SAMPLE_EMPTIES * bare);
    double pass_ticks = usual_ticks / (job->env->cpu.emulated ? PASSES_EMULATED : PASSES_LEAST);
    uint32_t trial = 1;
    while (ticks - empty < pass_ticks && 4 * trial * bytes <= 2 * PASS_BYTES && 4 * trial <= limit) {
        trial *= 4;
        if (!least_of(job, subject, LFENCE_TIMER, (struct shape){trial}, &ticks))
            return false;
    }
    double copy_ticks = larger(ticks - empty, job_step(job)) / trial;
    double wanted_ticks = larger(usual_ticks, SAMPLE_OVERHEADS * overhead);
    uint32_t copies = power_of_two_below(smaller(2 * wanted_ticks / copy_ticks, limit), QUARTERS);
    double most = keeps_r15 ? smaller(PASS_BYTES / bytes, pass_ticks / copy_ticks) : LOOPLESS_BYTES / bytes;
    bool is_large = keeps_r15 && bytes > PASS_BYTES && limit >= 2 * QUARTERS;
    /* The rest of a round pushes it out of the micro-op cache, and a sample of the usual length would show that. */
    bool primed = !job->env->cpu.emulated && (is_large || copies * copy_ticks <= 4 * usual_ticks);
    uint32_t unroll = is_large ? 1 : power_of_two_below(smaller(copies, most), QUARTERS);
    copies = is_large && copies < 2 * QUARTERS ? 2 * QUARTERS : copies;
    *out = (struct sizing){{unroll, keeps_r15 && copies > unroll ? copies / unroll : 0, .primed = primed}, keeps_r15};
    if (out->shape.loops == 0 || job->env->cpu.emulated || is_large)
        return true;
    if (!least_of(job, subject, LFENCE_TIMER, out->shape, &ticks))
        return false;
    /* Start-up and drain weigh on a slope by the length of its samples, so every run aims at the same length: midway
     * between the least that is wanted and twice that. */
    double loops = nearest_whole(out->shape.loops * 1.5 * wanted_ticks / larger(ticks - empty, 1));
    out->shape.loops = (uint32_t)larger(smaller(loops, limit / unroll), smaller(out->shape.loops, 2));
    return true;
}
