/* From the figures of experiments to a limit. */
#include "kernel/measure/base/maths.h"
#include "tests/unit/unit.h"
#include "tools/explain/explain.h"

static struct study study;

static struct finding about(double cycles) {
    return (struct finding){cycles, 0.99 * cycles, 1.01 * cycles};
}

static struct finding *add(enum change change, line_set lines, double cycles) {
    struct variant *variant = &study.variants[study.variant_count++];
    *variant = (struct variant){change, lines, about(cycles)};
    return &variant->cycles;
}

static void begin(double own, double copy, double more_nops, double only_nops) {
    memset(&study, 0, offsetof(struct study, variants));
    study.own = about(own);
    study.small = study.learnt = about(UNKNOWN);
    study.added_cycles = 2;
    study.line_count = 4;
    add(AS_IT_IS, 0, copy);
    add(MORE_NOPS, 0, more_nops);
    add(ONLY_NOPS, 0, only_nops);
}

static struct explanation expect(const char *limit, line_set marked) {
    struct explanation found = find_limit(&study);
    assert_string_equal(found.limit, limit);
    assert_true(found.marked == marked);
    return found;
}

TEST(explain_marks_the_critical_path_of_a_chain_and_doubts_wide_figures) {
    begin(6, 6, 6, 1);
    struct finding *cut = add(CUT, 0, 0.8);
    add(CHAIN_ALONE, 7, 6);
    add(LONGER, 1, 8);
    add(LONGER, 2, 6); /* On the chain, but beside a slower instruction. */
    add(LONGER, 4, 8);
    add(CHAIN_ALONE, 8, 1.5);
    add(LONGER, 8, 6);
    assert_float_equal(expect("latency", 5).lifted.value, 1.5, 1e-6);
    cut->high = 7;
    assert_non_null(strstr(expect("unknown", 0).cause, "vary too much"));
    assert_true(cut->is_in_doubt && !study.variants[1].cycles.is_in_doubt);
    *cut = about(UNKNOWN);
    assert_non_null(strstr(expect("unknown", 0).cause, "does not run"));
}

TEST(explain_tells_ports_from_the_front_end_and_names_a_close_second) {
    const struct {
        double more_nops, only_nops, without, chain;
        const char *limit, *also;
        line_set marked;
    } cases[] = {{4, 1, 1, 1, "ports", "", 3},        {4, 3.3, 1, 1, "ports", "front-end", 3},
                 {4, 1, 1, 4, "ports", "latency", 3}, {5, 4, 3, 1, "front-end", "", ~(line_set)0},
                 {4, 4, 1, 1, "unknown", "", 0},      {4, 1, 4, 1, "unknown", "", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        begin(4, 4, cases[i].more_nops, cases[i].only_nops);
        add(WITHOUT, 3, cases[i].without);
        add(WITHOUT, 4, 3.95);
        add(CHAIN_ALONE, 4, cases[i].chain);
        assert_string_equal(text_or(expect(cases[i].limit, cases[i].marked).also, ""), cases[i].also);
    }
}

TEST(explain_blames_a_jump_only_if_both_of_its_ways_are_quick) {
    begin(12, 12, 12, 1);
    study.jumps = 2;
    add(ALWAYS_JUMPING, 0, 3);
    struct finding *never = add(NEVER_JUMPING, 0, 5);
    assert_float_equal(expect("branches", 2).lifted.value, 4, 1e-6);
    study.jumps = 0xff;
    expect("unknown", 0);
    *never = about(12);
    study.accesses = 4;
    add(CACHED, 0, 6);
    expect("memory", 4);
}

TEST(explain_tells_a_function_s_mispredictions_from_its_misses) {
    const struct {
        line_set irregular, far_reaching;
        double own, small, learnt;
        const char *limit;
        line_set marked;
    } cases[] = {{1, 0, 12, 12, 2, "branches", 1},      {1, 2, 12, 12, 2, "branches", 1},
                 {1, 2, 90, 12, 2, "memory", 2},        {0, 2, 4, 2, UNKNOWN, "memory", 2},
                 {1, 2, 90, 12, 12, "unknown", 0},      {0, 2, 4, 4, UNKNOWN, "unknown", 0},
                 {0, 2, 12, 12, UNKNOWN, "unknown", 0}, {0, 0, 12, 2, UNKNOWN, "unknown", 0},
                 {0, 0, 1, 1, UNKNOWN, "unknown", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        begin(cases[i].own, 2, 2.5, 2);
        study.step_count = 1000;
        study.irregular = cases[i].irregular;
        study.far_reaching = cases[i].far_reaching;
        study.small = about(cases[i].small);
        study.learnt = about(cases[i].learnt);
        expect(cases[i].limit, cases[i].marked);
    }
}
