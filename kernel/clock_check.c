#include "kernel/clock_check.h"

#include "kernel/measure/base/maths.h"

/* Spread spectrum takes up to 0.5% off a nominal clock, and the smallest turbo step adds more than 2%. */
#define TOLERANCE 0.015

static double base_hz(const struct clock_check *check) {
    return known(check->stated_base_hz) ? check->stated_base_hz : check->tsc_hz;
}

/* How high turbo goes depends on heat, power and the other cores, so any of it meets FREQUENCY_MAX. */
bool clock_check_holds(const struct clock_check *check, double hz) {
    bool above = hz > base_hz(check) * (1 + TOLERANCE), below = hz < base_hz(check) * (1 - TOLERANCE);
    if (check->goal == FREQUENCY_MAX)
        return check->has_turbo ? above : !below;
    return check->goal == FREQUENCY_FIRMWARE || (!above && (check->goal == FREQUENCY_NO_TURBO || !below));
}

void clock_check_describe(const struct clock_check *check, double measured_hz, const struct frequency_watch *watch,
                          struct value *frequency) {
    value_set_number(frequency, "measured_hz", measured_hz);
    value_set_number(frequency, "base_hz", base_hz(check));
    value_set_number(frequency, "aperf_hz", watch->ratio * check->tsc_hz);
    value_set_text(frequency, "throttled", watch->throttled);
    if (check->goal != FREQUENCY_FIRMWARE && known(measured_hz))
        value_set_flag(frequency, "holds", clock_check_holds(check, measured_hz));
    if (!known(measured_hz))
        value_set_text(frequency, "reason",
                       check->emulated         ? "an emulator has no core clock"
                       : !known(check->tsc_hz) ? "no clock to go by"
                                               : "the reference chains disagree, as under an emulator");
}

void clock_check_annotate(const struct clock_check *check, const struct frequency_watch *watch, struct result *result) {
    double hz = watch->ratio * check->tsc_hz;
    result->frequency = (struct result_frequency){hz, watch->throttled};
    if (watch->throttled && !text_equal(watch->throttled, "no"))
        result_note(result, "the core was throttled by %s", watch->throttled);
    if (known(hz) && !clock_check_holds(check, hz))
        result_note(result, "APERF/MPERF gives %.3f GHz, which is not what the frequency setting asked for", hz / 1e9);
}
