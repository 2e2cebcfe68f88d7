/* Verdicts and the gate, on runs that are written out here. */
#include "tests/unit/unit.h"
#include "tools/formats/formats.h"
#include "tools/results/gate.h"

static struct capture files[2], printed, complaints;
static struct runs runs[2];

/* `head` is more members of the run record, each followed by a comma. */
static struct sink begin(size_t side, const char *head, double tsc_hz) {
    struct sink sink = capture_sink(&files[side]);
    sink_print(&sink, "{\"type\":\"run\",%s\"format\":1}\n{\"type\":\"clock\",\"chosen\":true,\"tsc_hz\":%.0f}\n", head,
               tsc_hz);
    return sink;
}

static void add(const struct sink *file, const char *name, const char *code, const char *status, double cycles,
                double half_width, const char *more) {
    sink_print(file,
               "{\"type\":\"result\",\"name\":\"%s\",\"timer\":\"lfence\",\"code\":\"%s\",\"status\":\"%s\",%s"
               "\"cycles\":%.6f,\"cycles_low\":%.6f,\"cycles_high\":%.6f}\n",
               name, code, status, more, cycles, cycles * (1 - half_width), cycles * (1 + half_width));
}

/* At a limit of 3%. What it printed is left in `printed`, on one line. */
static bool passes(void) {
    struct comparison comparison = {0};
    for (size_t side = 0; side < 2; side++) {
        const char *end = "{\"type\":\"end\"}\n";
        runs_free(&runs[side]);
        runs_begin(&runs[side], "file", capture_sink(&complaints));
        runs_feed(&runs[side], files[side].text, files[side].length);
        runs_feed(&runs[side], end, strlen(end));
        assert_true(runs_finish(&runs[side]) && runs[side].problems == 0);
        comparison_add_side(&comparison, "file", runs[side].runs);
    }
    comparison_match(&comparison);
    struct sink sink = capture_sink(&printed);
    write_comparison_text(&comparison, false, &sink);
    bool passed = passes_gate(&comparison, 3, &sink);
    comparison_free(&comparison);
    char *out = printed.text;
    for (const char *in = printed.text; *in; in++)
        if (!text_holds(" \n", *in) || !text_holds(" \n", in[1]))
            *out++ = (char)(*in == '\n' ? ' ' : *in);
    *out = '\0';
    return passed;
}

static double random_normal(uint64_t *seed) {
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += random_share(seed);
    return sum;
}

/* Forms with true 95% intervals. Besides, one in 50 is off by up to 5% unseen, and one in ten is noisy and up to 80%
 * off. Form 0 takes `factor` times as long. */
static void write_table(size_t side, size_t forms, double factor, const char *code, uint64_t *seed) {
    struct sink file = begin(side, "", 3e9);
    for (size_t i = 0; i < forms; i++) {
        char name[32];
        text_format(name, sizeof name, "op.f%zu.latency", i);
        bool noisy = i > 0 && random_share(seed)<0.1, misled = i> 0 && random_share(seed) < 0.02;
        double half_width = noisy ? 0.05 : 0.002 + 0.01 * random_share(seed);
        double cycles = (1 + half_width / 1.96 * random_normal(seed)) * (i ? 1 : factor);
        cycles *= 1 + random_share(seed) * (noisy ? 0.8 : misled ? 0.05 : 0);
        add(&file, name, i ? "0" : code, noisy ? "noisy" : "ok", cycles, half_width, "\"form\":\"f\",");
    }
}

TEST(the_gate_passes_99_of_100_identical_tables_and_catches_a_tenth_in_one_row) {
    uint64_t seed = 13;
    int false_alarms = 0;
    for (int pair = 0; pair < 100; pair++) {
        write_table(0, 200, 1, "0", &seed);
        write_table(1, 200, 1, "0", &seed);
        false_alarms += !passes();
        if (pair >= 20)
            continue;
        write_table(1, 200, 1.1, pair % 2 ? "0" : "1", &seed);
        assert_false(passes());
        assert_contains(printed.text, "exceeded: op.f0.latency");
    }
    assert_in_range(false_alarms, 0, 1);
}

static bool one_passes(const char *heads[2], const char *codes, double cycles, const char *more[2]) {
    for (size_t side = 0; side < 2; side++) {
        struct sink file = begin(side, heads ? heads[side] : "", 3e9);
        add(&file, "c.f", (char[]){codes[side], '\0'}, "ok", side ? cycles : 100, 0.002, more ? more[side] : "");
    }
    return passes();
}

#define BOTH(first, second) ((const char *[]){first, second})

TEST(changed_code_is_judged_more_sharply_than_a_repeat) {
    assert_true(one_passes(NULL, "ab", 102.9, NULL));
    assert_false(one_passes(NULL, "ab", 103.1, NULL));
    assert_contains(printed.text, "undecided: c.f");
    assert_false(one_passes(NULL, "ab", 103.5, NULL));
    assert_contains(printed.text, "exceeded: c.f");
    assert_true(one_passes(NULL, "aa", 103.5, NULL));
    assert_false(one_passes(NULL, "aa", 105, NULL));
    assert_false(one_passes(BOTH("\"target\":\"bare\",", "\"target\":\"linux\","), "aa", 103.5, NULL));
}

TEST(a_noisy_result_passes_only_if_it_cannot_be_slower_or_is_unchanged_and_reads_so) {
    const struct {
        const char *code;
        double cycles, half_width;
        bool passes;
    } cases[] = {{"a", 107, 0.1, false}, {"a", 210, 0.6, false}, {"a", 210, 0.01, false}, {"b", 105, 0.1, false},
                 {"b", 110, 3, false},   {"b", 100, 0.1, false}, {"a", 102, 0.1, true},   {"b", 80, 0.1, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct sink first = begin(0, "", 3e9), second = begin(1, "", 3e9);
        add(&first, "c.f", "a", "ok", 100, 0.002, "");
        add(&second, "c.f", cases[i].code, "noisy", cases[i].cycles, cases[i].half_width, "");
        assert_int_equal(passes(), cases[i].passes);
        assert_true(cases[i].cycles <= 103 || !strstr(printed.text, "the same floor"));
        assert_true(cases[i].passes || (strstr(printed.text, "undecided: c.f") && strstr(printed.text, "rerun")));
    }
}

/* The first `noisy` of the rows read as `cycles` in B. */
static bool table_passes(size_t rows, size_t noisy, const char *code, double cycles) {
    struct sink first = begin(0, "", 3e9), second = begin(1, "", 3e9);
    for (size_t i = 0; i < rows; i++) {
        char name[32];
        text_format(name, sizeof name, "c.f%zu", i);
        add(&first, name, "a", "ok", 100, 0.002, "");
        add(&second, name, i < noisy ? code : "a", i < noisy ? "noisy" : "ok", i < noisy ? cycles : 100, 0.6, "");
    }
    return passes();
}

TEST(chance_explains_only_a_few_noisy_rows_of_unchanged_code_among_many) {
    assert_true(table_passes(300, 5, "a", 130));
    assert_contains(printed.text, "put down to chance: c.f4");
    assert_false(table_passes(300, 40, "a", 130));
    assert_false(table_passes(10, 1, "a", 107));
    assert_false(table_passes(300, 1, "b", 107));
    assert_false(table_passes(300, 1, "a", 210));
    assert_contains(printed.text, "undecided: c.f0");
}

#define NAMED(name, status) "{\"type\":\"result\",\"name\":\"" name "\",\"status\":\"" status "\","
#define ROW(name, status) NAMED(name, status) "\"cycles\":5}\n"
#define SWEPT(n) NAMED("f", "ok") "\"params\":{\"n\":" #n "},\"cycles\":5}\n"
#define CURVE(x, y, memory)                                                                                            \
    NAMED("m", "ok")                                                                                                   \
    "\"kind\":\"curve\",\"series\":[[" #x "1," #y "],[" #x "2," #y "]],\"levels\":[{\"name\":\"L1\","                  \
    "\"cycles\":4},{\"name\":\"memory\",\"cycles\":" #memory ",\"cycles_low\":290,\"cycles_high\":" #memory "}]}\n"
#define METRIC(value, unit)                                                                                            \
    NAMED("k", "ok")                                                                                                   \
    "\"kind\":\"size\",\"metrics\":{\"it\":{\"value\":" #value ",\"low\":" #value ",\"high\":" #value                  \
    ",\"unit\":\"" unit "\"}}}\n"

TEST(the_gate_names_whatever_it_could_not_pass) {
    const struct {
        const char *rows[2], *words;
        bool passes;
    } cases[] = {
        {{ROW("f", "ok"), ""}, "missing: f"},
        {{ROW("f", "ok"), ROW("g", "ok")}, "missing: f"},
        {{ROW("f", "ok"), ROW("f", "skipped")}, "no result: f"},
        {{ROW("f", "skipped"), ROW("f", "failed")}, "no result: f"},
        {{ROW("f", "failed"), ROW("f", "failed")}, "no result: f"},
        {{"", ROW("f", "failed")}, "no result: f"},
        {{SWEPT(1), SWEPT(2)}, "missing: f (, n=1)"},
        {{ROW("f", "ok"), NAMED("f", "ok") "\"copies\":1}\n"}, "undecided: f"},
        {{CURVE(1, 2, 300), CURVE(1, 3, 300)}, "exceeded: m () in B: +50.00% in the curve"},
        {{CURVE(1, 2, 300), CURVE(1, 2, 450)}, "undecided: m () in B: +50.00% in memory"},
        {{CURVE(1, 2, 300), CURVE(2, 2, 300)}, "undecided: m"},
        {{METRIC(400, "entries"), METRIC(200, "entries")}, "exceeded: k"},
        {{METRIC(20, "cycles"), METRIC(30, "cycles")}, "exceeded: k"},
        {{METRIC(20, "cycles"), METRIC(10, "cycles")}, "Gate: passed", true},
        {{CURVE(1, 2, 300), CURVE(1, 2, 303)}, "Gate: passed", true},
        {{ROW("f", "skipped"), ROW("f", "skipped")}, "Gate: passed", true},
        {{"", ROW("f", "ok")}, "not judged: f", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t side = 0; side < 2; side++) {
            struct sink file = begin(side, "", 3e9);
            sink_print(&file, ROW("steady", "ok") "%s", cases[i].rows[side]);
        }
        bool passed = passes();
        assert_contains(printed.text, cases[i].words);
        assert_int_equal(passed, cases[i].passes);
    }
}

TEST(a_change_between_known_speeds_is_no_regression) {
    const char *two = "\"speeds\":[{\"cycles\":100},{\"cycles\":130}],";
    assert_true(one_passes(NULL, "ab", 130, BOTH(two, two)));
    assert_contains(printed.text, "between speeds");
    assert_true(one_passes(NULL, "aa", 130, BOTH(two, "")));
    assert_false(one_passes(NULL, "ab", 130, BOTH(two, "")));
    assert_false(one_passes(NULL, "aa", 115, BOTH(two, "\"speeds\":[{\"cycles\":115},{\"cycles\":150}],")));
}

#define AT(hz) "\"metrics\":{\"core_hz\":{\"value\":" #hz "}},"

TEST(a_difference_in_clock_is_named_and_is_no_gain_or_loss) {
    for (size_t slow = 0; slow < 2; slow++) {
        for (size_t side = 0; side < 2; side++) {
            struct sink file = begin(side, "", 3e9);
            double stretch = side == slow ? 3 : 1;
            add(&file, "imul", "a", "ok", 3, 0.002, side == slow ? AT(1.4e9) : AT(4.2e9));
            add(&file, "miss", "a", "ok", 420 / stretch, 0.002, "\"ns\":100,");
            sink_print(&file, "{\"type\":\"result\",\"name\":\"timer\",\"status\":\"ok\",\"samples\":100,");
            sink_print(&file, "\"min\":%g,\"median\":%g,\"p99\":%g,\"max\":%g}\n", 40 * stretch, 41 * stretch,
                       400 * stretch, 4000 * stretch);
        }
        assert_true(passes());
        assert_contains(printed.text, slow ? "4.20 GHz in A, 1.40 GHz in B" : "1.40 GHz in A, 4.20 GHz in B");
        assert_contains(printed.text, "the same floor, and a similar tail. Of 3 matched: 3 with the same floor.");
    }
    assert_false(one_passes(NULL, "aa", 110, BOTH(AT(1.4e9) "\"ns\":71.4,", AT(4.2e9) "\"ns\":26.2,")));
}

#define CORE(members) "\"cpu\":{" members "},"
#define NODES(core, memory) CORE("\"topology\":{\"node\":" #core "}") "\"system\":{\"memory_node\":" #memory "},"

TEST(another_kind_of_core_or_node_is_named_and_leaves_a_change_undecided) {
    const char *const cases[][3] = {{CORE("\"topology\":{\"kind\":\"P-core\"}"),
                                     CORE("\"topology\":{\"kind\":\"E-core\"}"), "P-core in A, E-core in B"},
                                    {CORE("\"apic_id\":0,\"topology\":{\"hybrid\":true}"),
                                     CORE("\"apic_id\":6,\"topology\":{\"hybrid\":true}"),
                                     "APIC id differs: 0 in A, 6 in B"},
                                    {NODES(0, 0), NODES(0, 1), "memory node differs: 0 in A, 1 in B"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(one_passes(BOTH(cases[i][0], cases[i][1]), "aa", 150, NULL));
        assert_contains(printed.text, cases[i][2]);
        assert_contains(printed.text, "B against A: undecided.");
        assert_contains(printed.text, "nothing was checked");
        assert_true(one_passes(BOTH(cases[i][0], cases[i][1]), "aa", 100, NULL));
    }
    assert_false(one_passes(BOTH(NODES(0, 0), NODES(1, 1)), "aa", 150, NULL));
    assert_contains(printed.text, "the floor moved up");
}

TEST(emulated_time_is_judged_only_where_it_is_exact) {
    for (int exact = 0; exact < 2; exact++) {
        for (size_t side = 0; side < 2; side++) {
            struct sink file = begin(side, "\"emulated\":true,", exact ? 1e9 : 2.6e9);
            sink_print(&file, "{\"type\":\"result\",\"name\":\"asm\",\"status\":\"ok\",\"ticks\":%d}\n", side ? 16 : 8);
        }
        assert_false(passes());
        assert_contains(printed.text, exact ? "the floor moved up (+100.00%" : "B against A: no verdict.");
        assert_true(exact || !strstr(printed.text, "moved"));
    }
}

TEST(two_cpus_are_told_apart_by_the_forms_that_differ_most) {
    for (size_t side = 0; side < 2; side++) {
        struct sink file = begin(side, side ? CORE("\"model\":2") : CORE("\"model\":1"), 3e9);
        for (int i = 0; i < 100; i++) {
            char name[32];
            text_format(name, sizeof name, "isa.f%d.latency", i);
            add(&file, name, "a", "ok", !side ? 10 : i == 50 ? 1 : 10 + i / 10.0, 0.002, "\"form\":\"f\",");
        }
    }
    passes();
    assert_contains(printed.text, "differ most, in cycles A B B/A isa.f50.latency 10.000 1.000 0.100 "
                                  "isa.f99.latency 10.000 19.900 1.990 isa.f98.latency");
    assert_contains(printed.text, "isa.f81.latency 10.000 18.100 1.810 The 100 results");
}
