/* The whole path from a plan to a result, on simulated cores whose true answer is known. */
#include "kernel/measure/stats/estimate.h"
#include "tests/unit/sim_core.h"
#include "tests/unit/unit.h"

#define SNIPPET "asm-hex = 480fafc0\n"

static void assert_status(const struct value *result, const char *status) {
    assert_string_equal(value_text(result, "status", ""), status);
}

static void assert_covers(const struct value *result, double truth) {
    double low = value_number(result, "cycles_low"), high = value_number(result, "cycles_high");
    assert_near(truth, (low + high) / 2, (high - low) / 2);
}

TEST(ticks_nanoseconds_and_cycles_each_have_their_own_name) {
    struct sim_core core = sim_core_default();
    const struct value *result = sim_core_run(&core, SNIPPET);
    assert_status(result, "ok");
    assert_near(value_number(result, "ticks"), 2.2685, 0.003);
    assert_near(value_number(result, "ns"), 0.9259, 0.002);
    assert_near(value_number(result, "cycles"), 3, 0.002);
    assert_near(record_metric(result, "core_hz"), 3.24e9, 0.005e9);
    assert_near(value_number(kept_record("run", NULL), "tsc_step_ticks"), 24.5, 0.1);
    assert_contains(kept_text(), "the TSC counts at 2.450 GHz");
}

TEST(a_coarse_tsc_interrupts_and_a_frequency_step_leave_the_answer_right) {
    uint64_t seed = 9;
    for (int trial = 0; trial < 40; trial++) {
        struct sim_core core = sim_core_default();
        core.seed = next_random(&seed);
        core.step_ticks = 20 + 25 * random_share(&seed);
        core.snippet_cycles = 0.25 * (1 + next_random(&seed) % 80);
        core.interrupt_hz = 4000;
        core.core_hz = trial % 2 ? 1.6e9 : 2.8e9;
        core.later_core_hz = trial % 2 ? 2.8e9 : 1.6e9;
        core.changes_at_seconds = 0.014 + 0.004 * random_share(&seed);
        const struct value *result = sim_core_run(&core, SNIPPET "samples = 1500");
        assert_status(result, "ok");
        assert_near(value_number(result, "cycles") / core.snippet_cycles, 1, 0.002);
        assert_covers(result, core.snippet_cycles);
        assert_true(value_number(result, "disturbed") > 0);
        assert_near(record_metric(result, "core_hz_low"), 1.6e9, 0.02e9);
        assert_near(record_metric(result, "core_hz_high"), 2.8e9, 0.03e9);
        assert_contains(kept_text(), "the core's clock moved");
    }
}

TEST(a_folded_chain_is_reported_as_it_is_and_noted) {
    struct sim_core core = sim_core_default();
    core.snippet_cycles = 0.17;
    const struct value *result = sim_core_run(&core, "run = add.imm.latency");
    assert_near(value_number(result, "cycles"), 0.17, 0.001);
    assert_near(record_metric(result, "core_hz"), 3.24e9, 0.01e9);
    assert_contains(kept_text(), "folded");
}

/* The multiplies of ZX-E, Bulldozer, Bonnell and Prescott, and the widths of Jaguar, Haswell, Zen 5 and Skymont. */
TEST(the_latency_of_a_multiply_and_the_idle_width_are_learned) {
    const double multiplies[] = {2, 4, 5, 10}, widths[] = {2, 3.42, 5.29, 7.41};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        struct sim_core core = sim_core_default();
        core.imul_cycles = multiplies[i];
        core.width = widths[i];
        core.threads = widths[i] > 3 ? 2 : 1;
        core.snippet_cycles = 1 / widths[i];
        const struct value *result = sim_core_run(&core, SNIPPET);
        assert_status(result, "ok");
        assert_near(value_number(result, "cycles") * widths[i], 1, 0.002);
        assert_near(record_metric(result, "quiet"), 100, 0);
        assert_near(value_number(value_get(kept_record("run", NULL), "frequency"), "measured_hz"), 3.24e9, 0.01e9);
    }
}

TEST(references_that_disagree_give_ticks_but_no_cycles) {
    struct sim_core core = sim_core_default();
    core.imul_cycles = 3.5;
    for (int once = 0; once < 2; once++) {
        const struct value *result = sim_core_run(&core, once ? SNIPPET "once = yes" : SNIPPET);
        assert_status(result, "noisy");
        assert_contains(value_text(result, "reason", NULL), "references disagree");
        assert_null(value_get(result, "cycles"));
        assert_null(value_get(kept_record("run", NULL), "frequency"));
        assert_near(value_number(result, "ticks"), 2.2685, once ? 0.75 : 0.01);
    }
}

TEST(a_busy_sibling_spoils_a_throughput_and_not_a_latency) {
    struct sim_core core = sim_core_default();
    core.sibling_least = 0.08;
    core.sibling_most = 0.8;
    const struct value *result = sim_core_run(&core, SNIPPET);
    assert_status(result, "ok");
    assert_near(value_number(result, "cycles"), 3, 0.005);

    core.snippet_cycles = 0.25;
    core.snippet_suffers = true;
    result = sim_core_run(&core, SNIPPET);
    assert_status(result, "noisy");
    assert_contains(value_text(result, "reason", NULL), "sibling");
    assert_covers(result, 0.25);

    core.threads = 1;
    assert_null(strstr(value_text(sim_core_run(&core, SNIPPET), "reason", ""), "sibling"));

    core.next_core_is_quiet = true;
    result = sim_core_run(&core, SNIPPET);
    assert_status(result, "ok");
    assert_near(value_number(result, "cycles"), 0.25, 0.0005);
}

TEST(a_sibling_that_spins_steadily_does_not_pass_for_a_quiet_core) {
    const double slowings[] = {1 / 3.0, 0.6, 1};
    for (size_t i = 0; i < COUNT_OF(slowings); i++) {
        struct sim_core core = sim_core_default();
        core.sibling_least = core.sibling_most = slowings[i];
        core.snippet_cycles = 0.25;
        core.snippet_suffers = true;
        const struct value *result = sim_core_run(&core, SNIPPET);
        assert_status(result, "noisy");
        assert_covers(result, 0.25);
    }
}

/* It takes Zen 5 from 5.29 to 3.95 and scatters nothing, so only a later moment shows it. */
TEST(visits_that_seemed_quiet_are_made_again_when_the_core_proves_wider) {
    struct sim_core core = sim_core_default();
    core.width = 5.29;
    core.sibling_least = core.sibling_most = 5.29 / 3.95 - 1;
    core.sibling_until_seconds = 0.06;
    core.snippet_cycles = 1 / 5.29;
    core.snippet_suffers = true;
    sim_core_run(&core, "run = add.throughput lea.throughput shl.throughput imul.throughput popcnt.throughput");
    const struct value *result = kept_record("result", "add.throughput");
    assert_status(result, "ok");
    assert_near(value_number(result, "cycles") * 12 * 5.29, 1, 0.005);
    assert_true(value_number(result, "visits") > value_number(result, "visits_agreeing"));
}

/* Zen 3 does this for milliseconds at a time. Here it lasts for several times the budget, with no other benchmark to
 * show a faster core. */
TEST(a_stretch_in_which_the_core_rations_its_power_is_waited_out) {
    struct sim_core core = sim_core_default();
    core.rations_until_seconds = 0.2;
    core.snippet_cycles = 0.5;
    core.snippet_suffers = true;
    const struct value *result = sim_core_run(&core, SNIPPET);
    assert_status(result, "ok");
    assert_near(value_number(result, "cycles"), 0.5, 0.002);
}

TEST(two_speeds_are_both_given_and_only_a_usual_one_is_trusted) {
    const struct {
        size_t slow_percent;
        const char *status;
    } cases[] = {{22, "ok"}, {50, "noisy"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct sim_core core = sim_core_default();
        core.slow_places_percent = cases[i].slow_percent;
        const struct value *result = sim_core_run(&core, SNIPPET), *fast = value_first(value_get(result, "speeds"));
        assert_status(result, cases[i].status);
        assert_covers(result, 3);
        assert_near(value_number(fast, "cycles"), 3, 0.01);
        assert_near(value_number(fast->next, "cycles"), 4.5, 0.01);
        assert_contains(kept_text(), "two speeds");
    }
}

TEST(time_that_is_not_proportional_to_length_is_noisy) {
    struct sim_core core = sim_core_default();
    core.squared_cycles = 0.001;
    const struct value *result = sim_core_run(&core, SNIPPET);
    assert_status(result, "noisy");
    result = sim_core_run(&core, SNIPPET "samples = 1000"); /* With one length in all visits. */
    assert_status(result, "noisy");
    assert_contains(value_text(result, "reason", NULL), "not proportional");
}

TEST(samples_is_exact_and_too_few_are_not_trusted) {
    const int counts[] = {1, 5, 64, 65, 129, 40000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        for (int once = 0; once < 2; once++) {
            char plan[80];
            struct sim_core core = sim_core_default();
            text_format(plan, sizeof plan, SNIPPET "samples = %d\nonce = %d", counts[i], once);
            const struct value *result = sim_core_run(&core, plan);
            assert_near(value_number(result, "samples"), counts[i], 0);
            assert_status(result, counts[i] < (once ? 256 : 16) ? "noisy" : "ok");
        }
    }
}

TEST(once_resolves_a_single_execution_far_below_the_step) {
    for (int multiplies = 1; multiplies <= 10; multiplies++) {
        struct sim_core core = sim_core_default();
        core.snippet_cycles = 3 * multiplies;
        core.fence_cycles = multiplies % 2 ? -1.9 : 4.3;
        core.interrupt_hz = 4000;
        const struct value *result = sim_core_run(&core, SNIPPET "once = yes");
        assert_status(result, "ok");
        assert_near(value_number(result, "cycles"), 3 * multiplies, multiplies > 1 ? 0.5 : 1);
        assert_covers(result, 3 * multiplies);
        assert_near(record_metric(result, "bias"), core.fence_cycles, 0.75);
        assert_near(value_number(result, "copies"), 1, 0);
    }
}

TEST(a_slow_snippet_keeps_to_the_budget) {
    struct sim_core core = sim_core_default();
    core.snippet_cycles = 1e6;
    const struct value *result = sim_core_run(&core, SNIPPET);
    assert_near(value_number(result, "cycles"), 1e6, 3000);
    assert_true(core.seconds < 0.5);
}

TEST(with_no_clock_there_are_ticks_and_cycles_but_no_nanoseconds) {
    struct sim_core core = sim_core_default();
    core.no_clock = true;
    const struct value *result = sim_core_run(&core, SNIPPET);
    assert_near(value_number(result, "cycles"), 3, 0.005);
    assert_null(value_get(result, "ns"));
    assert_null(value_get(value_get(result, "metrics"), "core_hz"));
}

TEST(a_clock_that_is_slow_to_read_still_gives_nanoseconds) {
    struct sim_core core = sim_core_default();
    core.clock_read_cycles = 20000;
    assert_near(value_number(sim_core_run(&core, SNIPPET), "ns"), 0.9259, 0.002);
}

TEST(estimators_stand_side_by_side) {
    struct sim_core core = sim_core_default();
    core.interrupt_hz = 100000;
    const struct value *estimators = value_get(sim_core_run(&core, SNIPPET "estimators = yes"), "estimators");
    for (const char *const *name = (const char *[]){"minimum", "median", "best_of_ten", "baretick", NULL}; *name;
         name++)
        assert_near(value_number(value_get(estimators, *name), "cycles"), 3, 0.03);
    assert_true(value_number(value_get(estimators, "geometric_mean"), "cycles") > 3.1); /* It keeps short interrupts. */
}

TEST(the_sweep_shows_that_a_minimum_resolves_no_less_than_a_step) {
    struct sim_core core = sim_core_default();
    const struct value *result = sim_core_run(&core, "run = judge.resolution");
    assert_near(record_metric(result, "resolution_by_minimum"), 32, 3); /* 24.5 ticks are 32.4 cycles. */
    assert_true(record_metric(result, "resolution_by_mean") <= 4);
    core.step_ticks = 1;
    result = sim_core_run(&core, "run = judge.ensembles");
    assert_near(record_metric(result, "variance_of_minima"), 0, 0.3);
    assert_near(value_number(result, "samples"), 20000, 0);
}

TEST(a_timeout_or_a_lack_of_memory_fails_one_benchmark_and_the_run_goes_on) {
    struct sim_core core = sim_core_default();
    sim_core_run(&core, "run = asm timer.lfence\n" SNIPPET "samples = 20000\ntimeout = 0.02");
    assert_contains(value_text(kept_record("result", "asm"), "reason", NULL), "timed out");
    assert_status(kept_record("result", "timer.lfence"), "ok");
    assert_near(value_number(kept_record("end", NULL), "failed"), 1, 0);
    assert_contains(value_text(sim_core_run(&core, SNIPPET "samples = 10000000"), "reason", NULL), "fewer samples");
}

TEST(a_shared_core_s_figure_is_not_set_by_stray_low_readings) {
    const double figures[] = {3012, 2508, 3009, 3015, 2852, 3018, 3035, 3008, 3027, 3007, 3011, 3340};
    struct visit kept[COUNT_OF(figures)];
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        kept[i] = (struct visit){{1, 3, .has_cycles = true}, figures[i], .bias = UNKNOWN, .harm = UNKNOWN};
    struct estimate estimate =
        estimate_of(&(struct visits){kept, COUNT_OF(kept), COUNT_OF(kept), 1}, &(struct idle){0});
    assert_int_equal(estimate.doubt, DOUBT_SHARED);
    assert_near(estimate.cycles.value, 3012, 0);
}
