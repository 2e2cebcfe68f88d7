/* clock.*: what it costs to read a clock, how finely it counts, and how it drifts against the TSC. */
#include "kernel/measure/methods/rate.h"
#include "kernel/measure/methods/slope.h"
#include "kernel/measure/sampling/driver.h"

extern const struct code clock_call, clock_call_windows;

#define DRIFT_SECONDS 0.1
/* The coarsest clock moves every 16 ms. */
#define EDGE_SECONDS 0.05
#define COARSE_SECONDS 1e-4
enum { EDGE_READS_LEAST = 1000 };

struct observer {
    struct job *job;
    struct follower follower;
    struct reading last;
    double least_change; /* In counts. */
    uint64_t common_divisor;
    double earliest_ticks, latest_ticks; /* When it changed, against when a steady clock would have. */
    bool stood_still;                    /* Two reads in a row were equal. */
};

static void observe(struct observer *observer) {
    struct reading reading = follower_read(&observer->follower);
    uint64_t change = reading.count - observer->last.count;
    observer->stood_still |= change == 0;
    if (change > 0) {
        double due_ticks = (double)reading.count / observer->follower.clock->hz * observer->job->env->tsc_hz;
        double late_ticks = (double)(reading.after_ticks - observer->job->start_ticks) - due_ticks;
        observer->least_change = smaller(observer->least_change, (double)change);
        observer->earliest_ticks = smaller(observer->earliest_ticks, late_ticks);
        observer->latest_ticks = larger(observer->latest_ticks, late_ticks);
    }
    while (change > 0) {
        uint64_t rest = observer->common_divisor % change;
        observer->common_divisor = change;
        change = rest;
    }
    observer->last = reading;
}

/* In counts. A clock that is slower than the reads shows its steps. Of a faster one, the smallest change is only the
 * time between two reads, and what can be seen is the unit that all changes share. */
static double resolution(const struct observer *observer) {
    return observer->stood_still ? observer->least_change : (double)observer->common_divisor;
}

/* A burst that holds the reads on both sides of a change, which pins down even a coarse clock. */
static bool burst_across_edge(struct observer *observer, struct burst *burst) {
    observe(observer);
    uint64_t deadline = observer->last.after_ticks + seconds_to_ticks(observer->job->env, EDGE_SECONDS);
    size_t reads = 0;
    do {
        burst->readings[0] = observer->last;
        observe(observer);
        if (++reads > EDGE_READS_LEAST && observer->last.before_ticks > deadline &&
            observer->last.count == burst->readings[0].count)
            return job_conclude(observer->job, STATUS_SKIPPED, "it does not count: unchanged over %zu reads", reads);
    } while (observer->last.count == burst->readings[0].count);
    for (size_t i = 1; i < BURST_READINGS; i++) {
        burst->readings[i] = observer->last;
        observe(observer);
    }
    return true;
}

static bool measure_drift(struct job *job, const struct clock_source *clock) {
    struct observer observer = {job, follower_start(job->env->platform, clock), .least_change = UNKNOWN,
                                .earliest_ticks = UNKNOWN, .latest_ticks = UNKNOWN};
    struct burst start, end;
    if (!burst_across_edge(&observer, &start))
        return false;
    uint64_t until = observer.last.after_ticks + seconds_to_ticks(job->env, DRIFT_SECONDS), longest_unread = 0;
    while (observer.last.after_ticks < until) {
        uint64_t before = observer.last.before_ticks;
        observe(&observer);
        longest_unread = (uint64_t)larger((double)longest_unread, (double)(observer.last.after_ticks - before));
    }
    if (!burst_across_edge(&observer, &end) || !job_heartbeat(job, DRIFT_SECONDS))
        return false;

    job_metric(job, "resolution", resolution(&observer) * 1e9 / clock->hz, "ns");
    job_metric(job, "smallest_change", observer.least_change * 1e9 / clock->hz, "ns");
    struct rate rate = rate_between(&start, &end, clock->hz, resolution(&observer));
    double error_ppm = rate_half_width_ppm(rate) + job->env->tsc_error_ppm;
    /* A coarse clock is moved on by an interrupt, and so is only as punctual as that. */
    if (resolution(&observer) / clock->hz > COARSE_SECONDS)
        error_ppm +=
            1e6 * (observer.latest_ticks - observer.earliest_ticks) / (double)seconds_to_ticks(job->env, DRIFT_SECONDS);
    if (job_nanoseconds(job, (double)longest_unread) / 1e9 > (double)clock->mask / clock->hz) {
        job_note(job, "no drift, because the core stalled for so long that the clock wrapped unseen");
        return true;
    }
    job_metric(job, "drift", ppm_from(job->env->tsc_hz, rate_middle(rate)), "ppm");
    job_metric(job, "drift_error", error_ppm, "ppm");
    return true;
}

static const struct owner {
    const struct code *caller;
    const char *absence; /* Why a platform does not have its clocks. */
} board_owner = {&clock_call, "only the image can read it"},
  linux_owner = {&clock_call, "needs an OS that has it: Linux"},
  windows_owner = {&clock_call_windows, "needs an OS that has it: Windows"};

static void measure_clock(struct job *job) {
    const struct owner *owner = job->benchmark->variant;
    const struct platform *platform = job->env->platform;
    const struct clock_source *clock = NULL;
    for (size_t i = 0; i < platform->source_count; i++)
        if (text_equal(platform->sources[i].name, job->benchmark->name + strlen("clock.")))
            clock = &platform->sources[i];
    if (!clock || clock->status) {
        job_conclude(job, STATUS_SKIPPED, "%s", clock ? clock->reason : owner->absence);
        return;
    }
    const struct snippet call = {.body = *owner->caller};
    driver_name_code(job, &call);
    if (!measure_drift(job, clock))
        return;
    uintptr_t through_driver[4] = {(uintptr_t)clock->read, (uintptr_t)clock};
    memcpy(driver_area(job, AREA_R14), clock->call.function ? (const void *)&clock->call : through_driver,
           sizeof through_driver);
    measure_slope(job, &call, 1);
}

#define CLOCK(owner, name, summary)                                                                                    \
    { "clock." name, summary, measure_clock, .variant = &owner##_owner }
#define LINUX_CLOCK(name, call)                                                                                        \
    CLOCK(linux, name ".vdso", call " through the C library"), CLOCK(linux, name ".syscall", call " as a system call")

static const struct benchmark clocks[] = {
    LINUX_CLOCK("gettimeofday", "gettimeofday"),
    LINUX_CLOCK("monotonic", "CLOCK_MONOTONIC"),
    LINUX_CLOCK("monotonic-raw", "CLOCK_MONOTONIC_RAW"),
    LINUX_CLOCK("monotonic-coarse", "CLOCK_MONOTONIC_COARSE"),
    LINUX_CLOCK("realtime-coarse", "CLOCK_REALTIME_COARSE"),
    LINUX_CLOCK("process-cputime", "CLOCK_PROCESS_CPUTIME_ID"),
    LINUX_CLOCK("thread-cputime", "CLOCK_THREAD_CPUTIME_ID"),
    CLOCK(windows, "qpc", "QueryPerformanceCounter, under Windows"),
    CLOCK(windows, "tickcount64", "GetTickCount64, under Windows"),
    CLOCK(windows, "precise-filetime", "GetSystemTimePreciseAsFileTime, under Windows"),
    CLOCK(board, "hpet", "The HPET's main counter, in the image"),
    CLOCK(board, "pit", "Channel 2 of the PIT, in the image"),
    CLOCK(board, "pmtimer", "The ACPI PM timer, in the image"),
};
BENCHMARKS(clocks);
