#include "tools/results/conditions.h"

#include <stdlib.h>

#include "kernel/measure/base/maths.h"
#include "kernel/measure/plan/settings.h"
#include "kernel/measure/stats/stats.h"

/* Two calibrations of one TSC agree far better than this. */
#define RATE_TOLERANCE 0.002
/* Turbo moves in steps of 100 MHz, so one step at 2 GHz or more draws no warning. Verdicts allow for it anyway. */
#define CLOCK_TOLERANCE 0.05
/* QEMU's -icount gives the TSC this rate. Without it the guest reads the host's own. */
#define ICOUNT_TSC_HZ 1e9

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct pair {
    const struct recorded_run *runs[2];
    char letter;
    struct warnings *warnings;
    struct terms terms;
};

void warnings_add(struct warnings *warnings, char *sentence) {
    warnings->items = grow(warnings->items, warnings->count, sizeof sentence);
    warnings->items[warnings->count++] = sentence;
}

#define say(pair, ...) warnings_add((pair)->warnings, allocate_text(__VA_ARGS__))

struct scale scale_of(const struct recorded_run *run) {
    return (struct scale){run_tsc_hz(run), larger(value_number(run->head, "tsc_step_ticks"), 1)};
}

/* A field of one side's run record, as "cpu.topology.kind". */
static const struct value *field(const struct pair *pair, size_t side, const char *path) {
    return value_at(pair->runs[side]->head, span_of(path));
}

static double number(const struct pair *pair, size_t side, const char *path) {
    const struct value *value = field(pair, side, path);
    return value && value->kind == VALUE_NUMBER ? value->number : UNKNOWN;
}

static struct reason describe(const struct pair *pair, size_t side, const char *const *paths) {
    struct reason out = {""};
    for (; *paths; paths++) {
        text_append(out.text, sizeof out.text, "%s", out.text[0] && field(pair, side, *paths) ? " " : "");
        value_describe(field(pair, side, *paths), out.text, sizeof out.text / 2);
    }
    return out.text[0] ? out : (struct reason){"not stated"};
}

static bool differs(const struct pair *pair, const char *const *paths) {
    return !text_equal(describe(pair, 0, paths).text, describe(pair, 1, paths).text);
}

static bool warn_if_different(struct pair *pair, const char *what, const char *const *paths) {
    if (!differs(pair, paths))
        return false;
    say(pair, "%s differs: %s in A, %s in %c.", what, describe(pair, 0, paths).text, describe(pair, 1, paths).text,
        pair->letter);
    pair->terms.repeated = false;
    return true;
}

/* Older releases, and some targets, do not state everything. */
static bool warn_if_stated_otherwise(struct pair *pair, const char *what, const char *path) {
    return field(pair, 0, path) && field(pair, 1, path) && warn_if_different(pair, what, KEYS(path));
}

static void check_settings(struct pair *pair) {
    bool same_target = !differs(pair, KEYS("target"));
    for (const struct setting *setting = settings; setting < settings + SETTING_COUNT; setting++) {
        char what[64], path[64];
        text_format(what, sizeof what, "The setting %s", setting->name);
        text_format(path, sizeof path, "settings.%s", setting->name);
        bool repeated = pair->terms.repeated;
        if (setting->shapes_results && (same_target || (setting->users & USED_BY_PLAN) == USED_BY_PLAN))
            warn_if_different(pair, what, KEYS(path));
        if (setting == &settings[SETTING_ASM_HEX]) /* It concerns one result, whose hash shows it. */
            pair->terms.repeated = repeated;
    }
}

static void check_core(struct pair *pair) {
    bool kinds_known = field(pair, 0, "cpu.topology.kind") && field(pair, 1, "cpu.topology.kind");
    bool hybrid = field(pair, 0, "cpu.topology.hybrid") || field(pair, 1, "cpu.topology.hybrid") ||
                  field(pair, 0, "cpu.topology.kind") || field(pair, 1, "cpu.topology.kind");
    if (warn_if_stated_otherwise(pair, "The kind of core", "cpu.topology.kind")) {
        pair->terms.unlike = "the kind of core differs";
    } else if (hybrid && !kinds_known &&
               warn_if_different(pair, "The kind of core is not known on this hybrid CPU, and the APIC id",
                                 KEYS("cpu.apic_id"))) {
        pair->terms.unlike = "the kind of core may differ";
    } else if (field(pair, 0, "settings.cpu") && !differs(pair, KEYS("settings.cpu"))) {
        /* Windows numbers SMT siblings together, and the others follow the MADT. */
        warn_if_stated_otherwise(pair, "The CPU's number is the same, but its APIC id", "cpu.apic_id");
    }
}

static void check_nodes(struct pair *pair) {
    bool moved = warn_if_stated_otherwise(pair, "The core's node", "cpu.topology.node"), both_near = true;
    moved |= warn_if_stated_otherwise(pair, "The memory node", "system.memory_node");
    for (size_t side = 0; side < 2; side++)
        both_near &= number(pair, side, "cpu.topology.node") == number(pair, side, "system.memory_node");
    if (moved && !both_near)
        pair->terms.unlike = "the memory node differs";
}

struct core_clock {
    double usual_hz, least_hz, most_hz;
};

/* While the results were measured, or failing that, at the start of the run. */
static struct core_clock clock_of(const struct pair *pair, size_t side) {
    const struct recorded_run *run = pair->runs[side];
    struct core_clock clock = {number(pair, side, "frequency.measured_hz"), UNKNOWN, UNKNOWN};
    double *rates = allocate(run->count, sizeof *rates);
    size_t count = 0;
    for (size_t i = 0; i < run->count; i++) {
        const struct result *result = run->records[i]->result;
        double hz = result ? result_metric(result, "core_hz") : UNKNOWN;
        if (!(hz > 0))
            continue;
        rates[count++] = hz;
        clock.least_hz = smaller(clock.least_hz, smaller(hz, result_metric(result, "core_hz_low")));
        clock.most_hz = larger(clock.most_hz, larger(hz, result_metric(result, "core_hz_high")));
    }
    sort_numbers(rates, count);
    clock.least_hz = smaller(clock.least_hz, clock.usual_hz);
    clock.most_hz = larger(clock.most_hz, clock.usual_hz);
    clock.usual_hz = count > 0 ? rates[count / 2] : clock.usual_hz;
    free(rates);
    return clock;
}

static bool apart(double a, double b, double tolerance) {
    return a > 0 && b > 0 && larger(a, b) / smaller(a, b) > 1 + tolerance;
}

static void check_clocks(struct pair *pair) {
    struct core_clock a = clock_of(pair, 0), b = clock_of(pair, 1);
    pair->terms.least_stretch = smaller(a.least_hz / b.most_hz, 1);
    pair->terms.most_stretch = larger(a.most_hz / b.least_hz, 1);
    pair->terms.clocks_differ = apart(a.usual_hz, b.usual_hz, CLOCK_TOLERANCE);
    if (pair->terms.clocks_differ)
        say(pair,
            "The core's clock differs: %.2f GHz in A, %.2f GHz in %c. What that explains is not counted as a "
            "change.",
            a.usual_hz / 1e9, b.usual_hz / 1e9, pair->letter);
}

static void check_time(struct pair *pair) {
    struct scale scales[2];
    bool emulated[2], exact[2];
    for (size_t side = 0; side < 2; side++) {
        scales[side] = scale_of(pair->runs[side]);
        pair->terms.step_ticks[side] = scales[side].step_ticks;
        emulated[side] = value_flag(pair->runs[side]->head, "emulated");
        exact[side] = emulated[side] && absolute(scales[side].tsc_hz / ICOUNT_TSC_HZ - 1) < RATE_TOLERANCE;
    }
    if (apart(scales[0].tsc_hz, scales[1].tsc_hz, RATE_TOLERANCE)) {
        pair->terms.worth = scales[0].tsc_hz / scales[1].tsc_hz;
        say(pair, "The TSC's rate differs, so ticks do not compare: %.1f MHz in A, %.1f in %c.", scales[0].tsc_hz / 1e6,
            scales[1].tsc_hz / 1e6, pair->letter);
    }
    if (emulated[0] != emulated[1])
        pair->terms.incomparable = "one run was emulated, and one was not";
    else if (emulated[0] && !(exact[0] && exact[1]))
        pair->terms.incomparable = "emulated time is exact only with --icount";
    else if (emulated[0] && apart(scales[0].step_ticks, scales[1].step_ticks, 0.5)) /* Each shift doubles the step. */
        pair->terms.incomparable = "the runs were emulated with different --icount shifts";
    if (pair->terms.incomparable)
        say(pair, "%c is not judged against A: %s.", pair->letter, pair->terms.incomparable);
    if (emulated[0] || emulated[1])
        pair->terms.repeated = false;
    else
        check_clocks(pair);
}

struct terms terms_between(const struct recorded_run *first, const struct recorded_run *second, char letter,
                           struct warnings *warnings) {
    struct pair pair = {{first, second}, letter, warnings, {.worth = 1, .least_stretch = 1, .most_stretch = 1}};
    pair.terms.repeated = !differs(&pair, KEYS("target", "system.kernel", "system.os", "system.firmware"));
    if (!warn_if_different(&pair, "The CPU",
                           KEYS("cpu.brand", "cpu.vendor", "cpu.family", "cpu.model", "cpu.stepping"))) {
        check_core(&pair);
        check_nodes(&pair);
    } else {
        warn_if_stated_otherwise(&pair, "The kind of core", "cpu.topology.kind");
    }
    warn_if_different(&pair, "The hypervisor", KEYS("hypervisor"));
    warn_if_stated_otherwise(&pair, "The microcode", "cpu.microcode");
    check_time(&pair);
    check_settings(&pair);
    pair.terms.other_sweep = differs(&pair, KEYS("settings.sweep"));
    return pair.terms;
}
