/* Settings, baretick.cfg, load options and patterns. */
#include <fnmatch.h>

#include "kernel/measure/plan/plan_syntax.h"
#include "kernel/measure/run/select.h"
#include "tests/unit/unit.h"

static struct plan plan;
static struct reason why;
static struct capture written, rewritten;

static bool read_text(const char *text) {
    plan_init(&plan);
    return plan_read_file(&plan, span_of(text), &why);
}

static const char *write_into(struct capture *capture) {
    struct sink sink = capture_sink(capture);
    plan_write_file(&plan, &sink);
    return capture->text;
}

TEST(ordinary_files_give_the_same_plan_as_a_clean_one) {
    static const char *const variants[] = {
        "\xef\xbb\xbfrun = lea.* timer.lfence\r\nsamples = 500\r\ntimer = lfence,cpuid\r\nonce = yes\r\nduration = "
        "0.5\r\n",
        "RUN=LEA.*, Timer.LFENCE\rSamples=500\rTIMER=LFENCE CPUID\rOnce=TRUE\rDuration=.50",
        "\n\n# a plan\n\trun\t=\tlea.*   # chains\n; more\nrun = timer.lfence\n \nsamples = \"500\"\ntimer = lfence, "
        "cpuid\nonce = 1\nduration = 00.5\n",
        "run = lea.* timer.lfence ; caf\xc3\xa9\nsamples = 500; enough\ntimer = lfence,cpuid;\nonce = "
        "'yes'\t;\nduration = 0.5 ; note",
    };
    assert_true(
        read_text("run = lea.* timer.lfence\nsamples = 500\ntimer = lfence,cpuid\nonce = yes\nduration = 0.5\n"));
    assert_near(plan_number(&plan, SETTING_SAMPLES), 500, 0);
    assert_near(plan_number(&plan, SETTING_DURATION), 0.5, 0);
    write_into(&written);
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        assert_true(read_text(variants[i]));
        assert_string_equal(write_into(&rewritten), written.text);
    }
}

TEST(a_bad_line_is_named_with_its_cause) {
    static const char *const cases[][2] = {
        {"\r\n\r\nsampels = 5", "line 3: unknown setting 'sampels'; did you mean 'samples'?"},
        {"run = lea.*; add.*", "the pattern 'lea.*;'"},
        {"samples", "expected 'name = value'"},
        {"run =\xc2\xa0lea.* # \xc3\xa9", "character 6 is not plain ASCII"},
        {"samples =", "samples needs a value"},
        {"samples = 0", "from 1 to 10000000"},
        {"samples = 1,000", "plain digits"},
        {"samples = 1.000", "whole number"},
        {"samples = -5", "not '-5'"},
        {"duration = 0,5", "not '0,5'"},
        {"samples = 99999999999999999999999", "from 1 to"},
        {"timer = lfense", "no timer 'lfense'"},
        {"run = ,", "run needs a value"},
        {"after = halt", "wait|poweroff|reboot"},
        {"firmware = kepe", "must be exit|keep, not 'kepe'; the nearest is 'keep'"},
        {"timer = lfence rdtscpp", "the nearest is 'rdtscp'"},
        {"histogramming = 3", "the nearest is 'histograms'"},
        {"asm = nop", "baretick image --asm"},
        {"asm-hex = 9", "odd number"},
        {"asm-hex = 0x90", "position 2"},
        {"qemu = /bin/sh", "command line"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(read_text(cases[i][0]));
        assert_contains(why.text, cases[i][1]);
    }
    assert_false(plan_read_file(&plan, (struct span){"\xff\xfer\0u\0", 6}, &why));
    assert_contains(why.text, "UTF-8");
    assert_false(plan_read_file(&plan, (struct span){"", PLAN_FILE_LIMIT_BYTES + 1}, &why));
    assert_contains(why.text, "64 KiB");
}

TEST(lines_after_a_bad_one_still_apply) {
    assert_false(read_text("bad\nafter = poweroff\nworse"));
    assert_contains(why.text, "line 1");
    assert_true(plan_is(&plan, SETTING_AFTER, "poweroff"));
}

TEST(load_options_override_the_file) {
    char line[] = "FS0:\\EFI\\BOOT\\BOOTX64.EFI  samples=7 --timer \"cpuid, mfence\" --once imul.* add.*";
    assert_true(read_text("samples = 500\nrun = lea.*\nafter = reboot"));
    assert_true(plan_read_options(&plan, line, NULL, &why));
    assert_near(plan_number(&plan, SETTING_SAMPLES), 7, 0);
    assert_string_equal(plan_text(&plan, SETTING_RUN), "imul.* add.*");
    assert_string_equal(plan_text(&plan, SETTING_TIMER), "cpuid,mfence");
    assert_true(plan_flag(&plan, SETTING_ONCE) && plan_is(&plan, SETTING_AFTER, "reboot"));
    assert_true(plan_read_file(&plan, span_of("samples = 9"), &why));
    assert_near(plan_number(&plan, SETTING_SAMPLES), 7, 0);
}

TEST(a_flag_has_a_no_form_and_some_settings_repeat) {
    const char *words[] = {"--no-once", "--cflags", "-O2", "--cflags=-O3 -g", "--args", " U8[n],\t n "}, *operands[6];
    size_t count;
    assert_true(read_text("once = yes"));
    assert_true(plan_read_words(&plan, words, COUNT_OF(words), USED_BY_PLAN | USED_BY_RUN, operands, &count, &why));
    assert_false(plan_flag(&plan, SETTING_ONCE));
    assert_string_equal(plan_text(&plan, SETTING_CFLAGS), "-O2\n-O3 -g");
    assert_string_equal(plan_text(&plan, SETTING_ARGS), "u8[n], n");
    assert_false(plan_read_words(&plan, (const char *[]){"--no-samples"}, 1, USED_BY_PLAN, operands, &count, &why));
}

TEST(any_plan_that_is_accepted_reads_back_as_it_was_written) {
    static const char *const values[] = {"1",  "0.25",  "100",  "yes",    "all", "CPUID", "90 c3", "lea.*",
                                         "on", "0x2f8", "9600", "pinned", "'a",  "b'",    "[#l]*", "[\303l]*"};
    uint64_t seed = 7;
    size_t accepted = 0;
    for (int trial = 0; trial < 300; trial++) {
        plan_init(&plan);
        for (int i = 0; i < 60; i++)
            accepted += plan_set(&plan, next_random(&seed) % SETTING_ON,
                                 span_of(values[next_random(&seed) % COUNT_OF(values)]), SOURCE_FILE, &why);
        assert_true(read_text(write_into(&written)));
        assert_string_equal(write_into(&rewritten), written.text);
    }
    assert_true(accepted > 3000);
}

TEST(globs_agree_with_fnmatch) {
    static const char *const parts[] = {"a", "b", ".", "*", "?", "[ab]", "[!a]", "[a-c]"};
    uint64_t seed = 8;
    for (int trial = 0; trial < 30000; trial++) {
        char pattern[40] = "", name[8] = "";
        for (uint32_t n = next_random(&seed) % 6; n > 0; n--)
            text_append(pattern, sizeof pattern, "%s", parts[next_random(&seed) % COUNT_OF(parts)]);
        for (uint32_t n = next_random(&seed) % 6; n > 0; n--)
            text_append(name, sizeof name, "%c", "abc."[next_random(&seed) % 4]);
        assert_int_equal(glob_matches(span_of(pattern), name), fnmatch(pattern, name, 0) == 0);
    }
}

TEST(a_pattern_that_matches_nothing_suggests_near_names) {
    static const char *const cases[][2] = {{"run = lea.r32.latncy", "nearest: lea.r32.latency ("},
                                           {"run = lea", "lea.throughput"},
                                           {"run = timre.*", "timer.rdtsc"},
                                           {"run = asm", "--asm"},
                                           {"init-hex = 90", "no snippet"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(read_text(cases[i][0]));
        assert_false(select_check(&plan, &why));
        assert_contains(why.text, cases[i][1]);
    }
}

TEST(benchmarks_run_in_the_order_of_the_patterns_and_once_each) {
    static struct selection selection;
    assert_true(read_text("run = timer.lfence lea.r32.* *.r32.latency\nasm-hex = 90"));
    static _Alignas(8) uint8_t memory[SELECTION_BYTES];
    assert_true(selection_make(&plan, &(struct arena){memory, sizeof memory}, &selection, &(struct reason){0}));
    const char *expected[] = {"timer.lfence", "lea.r32.latency", "imul.r32.latency", "asm"};
    assert_int_equal(selection.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_string_equal(selection.benchmarks[i]->name, expected[i]);
}
