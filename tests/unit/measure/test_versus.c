/* Old code against new: the verdict's statistics, and the whole path on a simulated core. */
#include <math.h>

#include "kernel/measure/harness/harness.h"
#include "kernel/measure/versus/race.h"
#include "tests/unit/sim_core.h"
#include "tests/unit/unit.h"

/* Each side has two speeds 30% apart by where it lies, and a long tail. */
static enum verdict verdict_for(double truth, size_t visits, uint64_t *seed) {
    struct visit kept[2][400];
    for (size_t i = 0; i < 2 * visits; i++) {
        double time = (random_share(seed) < 0.2 ? 1.3 : 1) * (1 - 0.005 * log(1 - random_share(seed)));
        kept[i % 2][i / 2] = (struct visit){.figure = i % 2 ? truth * time : time};
    }
    return ratio_verdict(estimate_ratio(&(struct visits){kept[1], visits, visits, 1},
                                        &(struct visits){kept[0], visits, visits, 1}, 0, 1, &(struct idle){0},
                                        &(bool){0}),
                         0.005);
}

TEST(the_same_code_is_hardly_ever_called_different_and_one_percent_is_found) {
    uint64_t seed = 2;
    size_t alarms = 0;
    for (size_t trial = 0; trial < 1000; trial++)
        alarms += verdict_for(1, RATIO_READINGS_LEAST + trial % 100, &seed) < VERDICT_SAME;
    assert_true(alarms <= 6);
    for (size_t trial = 0; trial < 20; trial++) {
        assert_int_equal(verdict_for(1.01, 200, &seed), VERDICT_SLOWER);
        assert_int_equal(verdict_for(0.99, 200, &seed), VERDICT_FASTER);
    }
    assert_int_equal(verdict_for(1, 400, &seed), VERDICT_SAME);
    assert_int_equal(verdict_for(2, RATIO_READINGS_LEAST - 1, &seed), VERDICT_UNDECIDED);
}

TEST(a_large_family_of_ratios_needs_more_pairs_for_its_bounds) {
    struct visit slow[15], fast[15];
    for (size_t i = 0; i < COUNT_OF(slow); i++) {
        slow[i] = (struct visit){.figure = 2};
        fast[i] = (struct visit){.figure = 1};
    }
    assert_int_equal(ratio_readings_least(1), RATIO_READINGS_LEAST);
    for (size_t pairs = 14; pairs <= 15; pairs++) { /* 2^-15 is the first power below 0.01 / 200. */
        struct interval ratio =
            estimate_ratio(&(struct visits){slow, pairs, pairs, 1}, &(struct visits){fast, pairs, pairs, 1}, 0, 200,
                           &(struct idle){0}, &(bool){0});
        assert_int_equal(ratio_verdict(ratio, 0.005), pairs == 15 ? VERDICT_SLOWER : VERDICT_UNDECIDED);
    }
}

static double by_its_byte(const struct program *program, bool shared) {
    double copies = (double)program->shape.unroll * (program->shape.loops ? program->shape.loops : 1);
    return copies > 0 ? copies * program->snippet->body.bytes[0] : 0;
}

TEST(versus_resolves_one_percent_through_a_coarse_tsc_interrupts_and_a_step_of_the_clock) {
    struct sim_core core = sim_core_default();
    core.cycles_of = by_its_byte;
    core.interrupt_hz = 4000;
    core.later_core_hz = 2e9;
    core.changes_at_seconds = 0.03;
    /* Snippets named a and b, of the one byte 100 and 101. */
    sim_core_run(&core, "versus = yes\nbudget = 0.05\nsnippets-hex = "
                        "000000000100000000000100000001006164000000000100000000000100000001006265");
    const struct value *record = kept_record("versus", NULL);
    assert_string_equal(value_text(record, "verdict", ""), "slower");
    assert_near(value_number(record, "ratio"), 1.01, 0.002);
    assert_contains(kept_text(), "% slower than a (");
}
