#include "kernel/measure/methods/calibrate.h"

#include "kernel/measure/base/maths.h"
#include "kernel/measure/stats/stats.h"

/* A working clock is given this long to move, and then a first rate is taken over TRIAL_SECONDS of its own time.
 * That rate only sizes the windows, so a trial takes no more than TRIAL_SHARE of their time. */
#define TRIAL_TICKS 20e6
#define TRIAL_SECONDS 0.0005
#define TRIAL_SHARE 0.02
enum { TRIAL_READS_LEAST = 1000, READS_LIMIT = 20000000, TRIALS = 3 };

/* A clock that is slow to read gets longer windows, or their bounds would be too wide to use. */
#define WINDOW_READS 8000
#define WINDOW_SECONDS_MOST 0.08

#define SLOWEST_TSC_HZ 50e6
#define FASTEST_TSC_HZ 20e9
#define WIDEST_BOUND_PPM 10000.0
/* Spread-spectrum clocking alone puts a TSC up to 0.5% below its nominal rate. */
#define CLAIM_AGREEMENT_PPM 10000.0

struct source {
    struct source_result *result;
    struct follower follower;
    double rough_hz, read_ticks;
    uint64_t last_read_ticks, longest_unread_ticks;
    struct burst edges[CALIBRATION_WINDOWS + 1];
};

/* Proves that the clock counts, and finds the TSC's rate roughly. */
static bool try_source(struct source *source, double seconds) {
    struct source_result *result = source->result;
    double clock_hz = source->follower.clock->hz;
    double rates[TRIALS];
    for (size_t trial = 0; trial < TRIALS; trial++) {
        struct reading first = follower_read(&source->follower), last = first;
        for (size_t reads = 0; (double)(last.count - first.count) < seconds * clock_hz; reads++) {
            bool late = reads >= TRIAL_READS_LEAST && (double)(last.after_ticks - first.after_ticks) > TRIAL_TICKS;
            if (late && last.count > first.count)
                break;
            if (late || reads == READS_LIMIT) {
                result->status = "dead";
                return fail(&result->reason, "it does not count: unchanged over %zu reads", reads);
            }
            last = follower_read(&source->follower);
            source->read_ticks = smaller(source->read_ticks, (double)(last.after_ticks - last.before_ticks));
        }
        rates[trial] = (double)(last.after_ticks - first.after_ticks) * clock_hz / (double)(last.count - first.count);
    }
    sort_numbers(rates, TRIALS);
    source->rough_hz = rates[TRIALS / 2];
    if (source->rough_hz >= SLOWEST_TSC_HZ && source->rough_hz <= FASTEST_TSC_HZ)
        return true;
    result->status = "implausible";
    return fail(&result->reason, "it would put the TSC at %.1f MHz", source->rough_hz / 1e6);
}

static void note_read(struct source *source, const struct reading *reading) {
    uint64_t unread = reading->after_ticks - source->last_read_ticks;
    if (unread > source->longest_unread_ticks)
        source->longest_unread_ticks = unread;
    source->last_read_ticks = reading->before_ticks;
}

static void take_edge(struct source *source, size_t edge) {
    follower_burst(&source->follower, &source->edges[edge]);
    for (size_t i = 0; i < BURST_READINGS; i++)
        note_read(source, &source->edges[edge].readings[i]);
}

/* All sources are polled in turn, because the PIT wraps within one window. */
static void watch_windows(const struct platform *platform, struct source *sources, size_t count, double window_ticks) {
    for (size_t i = 0; i < count; i++) {
        sources[i].last_read_ticks = follower_read(&sources[i].follower).before_ticks;
        take_edge(&sources[i], 0);
    }
    for (size_t window = 0; window < CALIBRATION_WINDOWS; window++) {
        uint64_t start = platform->ticks(platform->ctx), now = start;
        for (size_t reads = 0; (double)(now - start) < window_ticks && reads < READS_LIMIT; reads++) {
            struct source *source = &sources[reads % count];
            struct reading reading = follower_read(&source->follower);
            note_read(source, &reading);
            now = reading.after_ticks;
        }
        for (struct source *source = sources; source < sources + count; source++) {
            const struct clock_source *clock = source->follower.clock;
            take_edge(source, window + 1);
            /* Only a wrap can do harm, but a machine that stops for longer than the quickest wrap is not to be
             * trusted to have kept its clocks in step either. */
            double patience_seconds = smaller(0.05, 0.9 * (double)clock->mask / clock->hz);
            source->result->windows[window].stalled =
                (double)source->longest_unread_ticks > patience_seconds * source->rough_hz;
            source->longest_unread_ticks = 0;
        }
    }
}

/* Returns the median rate. */
static double reject_windows(struct source_result *result) {
    double rates[CALIBRATION_WINDOWS];
    size_t usable = 0;
    result->window_count = CALIBRATION_WINDOWS;
    for (struct window *window = result->windows; window < result->windows + CALIBRATION_WINDOWS; window++) {
        /* Wide bounds only mean slow reads. Bounds that cross mean that the clock jumped. */
        double widest_ppm = window->rate.low_hz <= window->rate.high_hz ? WIDEST_BOUND_PPM : AGREEMENT_PPM;
        window->rejected = window->stalled || !(rate_half_width_ppm(window->rate) < widest_ppm);
        if (!window->rejected)
            rates[usable++] = rate_middle(window->rate);
    }
    sort_numbers(rates, usable);
    double median_hz = usable ? rates[(usable - 1) / 2] : UNKNOWN;
    for (struct window *window = result->windows; window < result->windows + CALIBRATION_WINDOWS; window++) {
        if (!window->rejected)
            window->rejected = absolute(ppm_from(rate_middle(window->rate), median_hz)) > AGREEMENT_PPM;
        result->rejected += window->rejected;
    }
    return median_hz;
}

static void conclude(const struct source *source) {
    struct source_result *result = source->result;
    for (size_t i = 0; i < CALIBRATION_WINDOWS; i++)
        result->windows[i].rate = rate_between(&source->edges[i], &source->edges[i + 1], source->follower.clock->hz, 1);
    double median_hz = reject_windows(result);
    if (CALIBRATION_WINDOWS - result->rejected < 2) {
        result->status = "unstable";
        fail(&result->reason, "%zu of %d windows were disturbed or disagreed", result->rejected, CALIBRATION_WINDOWS);
        return;
    }
    /* The bounds that all kept windows share, tightened by measuring each unbroken run of them from end to end. */
    struct rate common = {UNKNOWN, UNKNOWN}, middles = common, hull = common;
    for (size_t i = 0, run_start = 0; i < CALIBRATION_WINDOWS; i++) {
        struct rate rate = result->windows[i].rate;
        if (result->windows[i].rejected) {
            run_start = i + 1;
            continue;
        }
        struct rate run = rate_between(&source->edges[run_start], &source->edges[i + 1], source->follower.clock->hz, 1);
        common.low_hz = larger(common.low_hz, larger(rate.low_hz, run.low_hz));
        common.high_hz = smaller(common.high_hz, smaller(rate.high_hz, run.high_hz));
        middles = (struct rate){smaller(middles.low_hz, rate_middle(rate)), larger(middles.high_hz, rate_middle(rate))};
        hull.low_hz = smaller(hull.low_hz, smaller(rate.low_hz, rate.high_hz));
        hull.high_hz = larger(hull.high_hz, larger(rate.low_hz, rate.high_hz));
    }
    /* Where no one rate fits every window, the rate moved, and the bound has to cover all that it was. */
    bool steady = common.low_hz <= common.high_hz;
    struct rate bounds = steady ? common : hull;
    result->tsc_hz = steady ? rate_middle(common) : median_hz;
    result->error_ppm = larger(ppm_from(bounds.high_hz, result->tsc_hz), -ppm_from(bounds.low_hz, result->tsc_hz));
    result->spread_ppm = ppm_from(middles.high_hz, middles.low_hz);
    uint64_t ticks = source->edges[CALIBRATION_WINDOWS].readings[BURST_READINGS - 1].after_ticks -
                     source->edges[0].readings[0].before_ticks;
    result->seconds = (double)ticks / result->tsc_hz;
}

/* The source that most others agree with; CPUID's claim breaks a tie, and then the tighter bound. */
static void choose(struct calibration *calibration, double claimed_tsc_hz) {
    const struct source_result *end = calibration->sources + calibration->source_count;
    int best_support = 0;
    for (const struct source_result *source = calibration->sources; source < end; source++) {
        int support = absolute(ppm_from(source->tsc_hz, claimed_tsc_hz)) < CLAIM_AGREEMENT_PPM;
        for (const struct source_result *other = calibration->sources; other < end; other++)
            support += absolute(ppm_from(source->tsc_hz, other->tsc_hz)) < AGREEMENT_PPM ? 2 : 0;
        if (support > best_support ||
            (calibration->chosen && support == best_support && source->error_ppm < calibration->chosen->error_ppm)) {
            best_support = support;
            calibration->chosen = source;
        }
    }
}

void calibrate(const struct platform *platform, double claimed_tsc_hz, struct calibration *out) {
    struct source sources[SOURCE_LIMIT];
    size_t working = 0;
    double rough_hz = UNKNOWN;
    *out = (struct calibration){0};
    for (size_t i = 0; i < platform->source_count && out->source_count < SOURCE_LIMIT; i++) {
        const struct clock_source *clock = &platform->sources[i];
        if (!clock->source)
            continue;
        struct source_result *result = &out->sources[out->source_count++];
        *result = (struct source_result){clock->source,         clock->status ? clock->status : "ok",
                                         .tsc_hz = UNKNOWN,     .error_ppm = UNKNOWN,
                                         .spread_ppm = UNKNOWN, .seconds = UNKNOWN};
        if (clock->status) {
            fail(&result->reason, "%s", clock->reason);
            continue;
        }
        sources[working] =
            (struct source){.result = result, .follower = follower_start(platform, clock), .read_ticks = UNKNOWN};
        if (try_source(&sources[working], smaller(TRIAL_SECONDS, TRIAL_SHARE * platform->calibration_seconds)))
            rough_hz = smaller(rough_hz, sources[working++].rough_hz);
    }
    if (working == 0)
        return;
    double window_ticks = rough_hz * platform->calibration_seconds / CALIBRATION_WINDOWS;
    for (size_t i = 0; i < working; i++)
        window_ticks =
            larger(window_ticks, smaller(WINDOW_READS * sources[i].read_ticks, WINDOW_SECONDS_MOST * rough_hz));
    watch_windows(platform, sources, working, window_ticks);
    for (size_t i = 0; i < working; i++)
        conclude(&sources[i]);
    choose(out, claimed_tsc_hz);
}

static struct value *clock_record(const struct platform *platform, const char *name, const char *status, double tsc_hz,
                                  const struct source_result *chosen) {
    struct value *record = value_record(platform->records, "clock");
    bool is_chosen = chosen && text_equal(chosen->name, name);
    value_set_text(record, "name", name);
    value_set_text(record, "status", status);
    value_set_flag(record, "chosen", is_chosen);
    value_set_number(record, "tsc_hz", tsc_hz);
    if (chosen && !is_chosen)
        value_set_number(record, "chosen_offset_ppm", ppm_from(chosen->tsc_hz, tsc_hz));
    return record;
}

static void add_windows(const struct source_result *source, struct value *record) {
    value_set_count(record, "rejected", source->rejected);
    for (const struct window *window = source->windows; window < source->windows + source->window_count; window++) {
        struct value *item = value_object(value_list(record, "windows"), NULL);
        value_set_number(item, "tsc_hz", rate_middle(window->rate));
        if (window->rejected)
            value_set_text(item, "rejected", window->stalled ? "stalled" : "outlier");
    }
}

void calibration_report(const struct platform *platform, const struct calibration *calibration, const struct cpu *cpu) {
    const struct source_result *chosen = calibration->chosen;
    for (size_t i = 0; i < calibration->source_count; i++) {
        const struct source_result *source = &calibration->sources[i];
        struct value *record = clock_record(platform, source->name, source->status, source->tsc_hz, chosen);
        value_set_text(record, "reason", source->reason.text);
        if (chosen && absolute(ppm_from(source->tsc_hz, chosen->tsc_hz)) >= AGREEMENT_PPM) {
            value_set_text(record, "status", "disagrees");
            value_set_format(record, "reason", "it and %s cannot both be right", chosen->name);
        }
        value_set_number(record, "error_ppm", source->error_ppm + 0.5e6 / source->tsc_hz); /* Hertz are whole. */
        value_set_number(record, "spread_ppm", source->spread_ppm);
        value_set_number(record, "seconds", source->seconds);
        if (source->window_count > 0)
            add_windows(source, record);
        platform->emit(platform->ctx, record);
    }
    bool claims = known(cpu->claimed_tsc_hz);
    struct value *record = clock_record(platform, "cpuid", claims ? "claim" : "absent", cpu->claimed_tsc_hz, chosen);
    value_set_format(record, "reason", claims ? "nominal, from %s; never used" : "CPUID names no rate",
                     cpu->claim_source);
    platform->emit(platform->ctx, record);
}
