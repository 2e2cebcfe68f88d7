/* check.*: what must hold on any machine. Each ends in one line, which for a failure closes with the remedy. */
#include "kernel/measure/methods/calibrate.h"
#include "kernel/measure/methods/per_copy.h"
#include "kernel/measure/methods/slope.h"

extern const struct code check_xor, check_mixed;

/* CPUID's rate is nominal, and in whole MHz. */
#define CLAIM_PPM 20000.0
#define CLOCK_SECONDS 0.5
#define STEP_SECONDS 0.05
enum { FREQUENCY_STEPS = 20, CHECK_BUDGETS = 10 };

#define PASS(job, ...) job_conclude(job, STATUS_OK, __VA_ARGS__)
#define FAIL(job, ...) job_conclude(job, STATUS_FAILED, __VA_ARGS__)
#define LACK(job, ...) job_conclude(job, STATUS_SKIPPED, "not available: " __VA_ARGS__)

/* The calibration once more, and with the clock that an OS steers as a second opinion. */
static bool clocks_agree(struct job *job) {
    struct platform platform = *job->env->platform;
    struct clock_source clocks[SOURCE_LIMIT];
    struct calibration calibration;
    struct reason names = {""};
    size_t count = 0;
    for (const struct clock_source *it = platform.sources; it < platform.sources + platform.source_count; it++)
        if (count < SOURCE_LIMIT && (it->source || text_equal(it->name, "monotonic.vdso"))) {
            clocks[count] = *it;
            clocks[count++].source = it->name;
        }
    platform.sources = clocks;
    platform.source_count = count;
    platform.calibration_seconds = CLOCK_SECONDS;
    double tsc_hz = job->env->tsc_hz, claim_ppm = ppm_from(job->env->cpu.claimed_tsc_hz, tsc_hz), most_ppm = 0;
    if (!known(tsc_hz))
        return FAIL(job, "no clock works; enable the HPET or the ACPI timer in the firmware's setup");
    calibrate(&platform, UNKNOWN, &calibration);
    for (const struct source_result *it = calibration.sources; it < calibration.sources + count; it++) {
        double ppm = absolute(ppm_from(it->tsc_hz, tsc_hz));
        if (ppm > AGREEMENT_PPM + it->error_ppm + job->env->tsc_error_ppm || text_equal(it->status, "implausible"))
            return FAIL(job,
                        "%s disagrees with the calibration, at %.1f MHz against %.1f; go by cycles, not ns, and %s",
                        it->name, it->tsc_hz / 1e6, tsc_hz / 1e6,
                        platform.ring0 ? "update the firmware" : "try again when NTP has settled");
        if (text_equal(it->status, "unstable"))
            return job_conclude(job, STATUS_NOISY, "%s was unsteady; try again on an idle machine", it->name);
        if (known(ppm))
            text_append(names.text, sizeof names.text, "%s, ", it->name);
        most_ppm = larger(most_ppm, ppm);
    }
    if (!names.text[0])
        return FAIL(job, "the clock that gave the calibration has stopped; go by cycles, not ns, and report it");
    if (absolute(claim_ppm) > CLAIM_PPM)
        return FAIL(job, "CPUID puts the TSC at %.1f MHz and the clocks at %.1f; undo any change to the bus clock",
                    job->env->cpu.claimed_tsc_hz / 1e6, tsc_hz / 1e6);
    return PASS(job, "%sand the TSC at %.1f MHz agree within %.0f ppm", names.text, tsc_hz / 1e6, most_ppm + 0.5);
}

static bool chain_is_whole(struct job *job) {
    const struct snippet chain = {.body =
                                      text_equal(job->benchmark->name, "check.chain.xor") ? check_xor : check_mixed};
    struct result *result = job->result;
    if (job->env->cpu.emulated)
        return LACK(job, "an emulator has no cycles");
    if (!measure_slope(job, &chain, 1))
        return false;
    double cycles = text_equal(text_or(result->cycles_from, ""), "counter") ? result->cycles_by_chains : result->cycles;
    if (!known(cycles))
        return FAIL(job, "the reference chains disagree, so there are no cycles; go by ticks, and report this CPU");
    if (result->status != STATUS_OK)
        return false;
    if (absolute(cycles / nearest_whole(cycles) - 1) > TRUSTED_ERROR)
        return FAIL(job, "it reads %.3f cycles, which is no whole number; go by ticks, and report this CPU", cycles);
    return PASS(job, "it reads %.3f cycles, a whole number within %g%%", cycles, 100 * TRUSTED_ERROR);
}

/* Both come from the same samples, so a shared core slows them alike. */
static bool counters_agree(struct job *job) {
    const struct snippet *chain = &(struct snippet){.body = check_mixed};
    struct experiment experiment = {{768, 0, 1}, {{chain, {32, 32}}, {chain, {8, 32}}}, BLOCK_GAPS};
    struct point_table table = counting_table(&experiment);
    struct counter counter = CYCLE_COUNTER;
    if (!vet_counters(job, LFENCE_TIMER, &counter, 1))
        return false;
    if (!was_counted(&counter) && !counter.is_wrong)
        return LACK(job, "%s", counter.refusal.text);
    struct count count = count_point(job, &table, &counter, CHECK_BUDGETS);
    if (!was_counted(&counter))
        return FAIL(job, "%s; use --cycles-from chains, and no --events", counter.refusal.text);
    if (job->env->cpu.emulated || !known(count.by_chains))
        return LACK(job, "the reference chains give no cycles to compare with");
    bool agrees = absolute(count.counted.value / count.by_chains - 1) <= TRUSTED_ERROR;
    return job_conclude(job, agrees ? STATUS_OK : STATUS_FAILED, "the counter gives %.3f cycles and the chains %.3f%s",
                        count.counted.value, count.by_chains,
                        agrees ? "" : "; use --cycles-from chains, and no --events");
}

static bool frequency_holds(struct job *job) {
    const struct platform *platform = job->env->platform;
    double least_hz = UNKNOWN, most_hz = UNKNOWN;
    if (!platform->meets_frequency)
        return LACK(job, "%s", platform->ring0 ? "the plan sets no frequency" : "only the image sets the frequency");
    for (size_t i = 0; i < FREQUENCY_STEPS; i++) {
        double hz = reference_clock_hz(job->env, STEP_SECONDS);
        if (!job_heartbeat(job, FREQUENCY_STEPS * STEP_SECONDS))
            return false;
        least_hz = smaller(least_hz, hz);
        most_hz = larger(most_hz, hz);
    }
    if (!known(least_hz))
        return LACK(job, "the reference chains give no core clock here");
    if (platform->meets_frequency(platform->ctx, least_hz) && platform->meets_frequency(platform->ctx, most_hz))
        return PASS(job, "the setting held for a second, at %.3f to %.3f GHz", least_hz / 1e9, most_hz / 1e9);
    if (job->env->cpu.hypervisor[0])
        return LACK(job, "a hypervisor keeps the core's clock to itself");
    return FAIL(job,
                "the core ran at %.3f to %.3f GHz, against the setting; use mains power, or set the clock in the "
                "firmware's setup",
                least_hz / 1e9, most_hz / 1e9);
}

/* Under an OS, a sleep ends with one. */
static bool interrupt_is_seen(struct job *job) {
    const struct platform *platform = job->env->platform;
    struct events before, after;
    platform->count_events(platform->ctx, &before);
    if (platform->start_interrupts && !platform->start_interrupts(platform->ctx))
        return FAIL(job, "the local APIC's timer does not count; enable the APIC in the firmware's setup");
    if (platform->sleep)
        platform->sleep(platform->ctx, STEP_SECONDS);
    for (uint64_t until = job_now(job) + seconds_to_ticks(job->env, STEP_SECONDS); job_now(job) < until;)
        continue;
    platform->count_events(platform->ctx, &after);
    double seen = after.count[EVENT_INTERRUPTS] - before.count[EVENT_INTERRUPTS];
    if (!known(seen))
        return LACK(job, "this system does not count one CPU's interrupts");
    if (seen < 1)
        return FAIL(job, "a timer interrupt was sent and not seen; ignore the counts of interrupts, and report it");
    return PASS(job, "a timer was set, and its interrupts were seen (%.0f)", seen);
}

#define DRIVER(test)                                                                                                   \
    static void run_##test(struct job *job) {                                                                          \
        test(job);                                                                                                     \
    }
DRIVER(clocks_agree)
DRIVER(chain_is_whole)
DRIVER(counters_agree)
DRIVER(frequency_holds)
DRIVER(interrupt_is_seen)

#define CHECK(name, summary, test)                                                                                     \
    { "check." name, summary, run_##test, "lfence", .flags = BENCH_CHECK | BENCH_ALONE }
static const struct benchmark checks[] = {
    CHECK("clocks", "The clocks agree on the TSC's rate", clocks_agree),
    CHECK("chain.xor", "A chain of XORs takes a whole number of cycles", chain_is_whole),
    CHECK("chain.mixed", "So does one of multiplies, rotates and XORs", chain_is_whole),
    CHECK("counters", "The counter of cycles agrees with the chains", counters_agree),
    CHECK("frequency", "The core keeps to the frequency setting", frequency_holds),
    CHECK("interrupt", "An interrupt is seen when one is sent", interrupt_is_seen),
};
BENCHMARKS(checks);
