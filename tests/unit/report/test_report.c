/* The text of a run, from records as a file holds them. */
#include "kernel/measure/report/progress.h"
#include "kernel/measure/report/render.h"
#include "tests/unit/unit.h"
#include "tools/results/parse.h"

static struct renderer renderer;
static char text[512 * KIB];
static size_t text_length;

static void keep(void *ctx, const char *bytes, size_t length) {
    assert_true(text_length + length < sizeof text);
    memcpy(text + text_length, bytes, length);
    text[text_length += length] = '\0';
}

/* With ' for ". */
static struct record *parse(const char *format, va_list arguments) {
    char json[2000];
    text_vformat(json, sizeof json, format, arguments);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    for (char *apostrophe = json; (apostrophe = strchr(apostrophe, '`'));)
        *apostrophe = '\'';
    struct record *record = parse_record(json, strlen(json), &(struct reason){0});
    assert_non_null(record);
    return record;
}

PRINTF_LIKE(1) static void give(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct record *record = parse(format, arguments);
    va_end(arguments);
    render_record(&renderer, record->value);
    free(record);
}

static void begin(const char *patterns, unsigned wishes) {
    text[text_length = 0] = '\0';
    renderer_init(&renderer, (struct sink){keep}, wishes);
    give("{'type':'run','target':'linux','cpu':{'brand':'Some CPU'},'settings':{'run':'%s'}}", patterns);
    give("{'type':'clock','name':'os','status':'ok','chosen':true,'tsc_hz':2e9}");
}

static void end(void) {
    give("{'type':'end','ok':1,'noisy':0,'skipped':0,'failed':0}");
}

static size_t occurrences(const char *part) {
    size_t count = 0, length = strlen(part);
    for (size_t i = 0; i + length <= text_length; i++)
        count += text[i] == part[0] && memcmp(text + i, part, length) == 0;
    return count;
}

#define RESULT "{'type':'result','timer':'lfence',"
#define COST "'cycles':3,'cycles_low':2.9,'cycles_high':3.1,'ticks':2,'ns':1"
#define SHARED "the core was shared, probably with a busy sibling thread: the wide probe was quiet in %d%% of the run"

TEST(report_of_a_snippet_is_its_row_its_code_and_the_machine) {
    begin("asm", 0);
    give(RESULT "'name':'asm','status':'ok','bytes':'480fafc0'," COST
                ",'notes':['the core`s clock moved by 9%%; cycles follow it']}");
    end();
    assert_string_equal(text, "Per copy  timer   cycles interval        ticks     ns\n"
                              "  asm     lfence   3.000 2.900 to 3.100  2.000  1.000\n"
                              "    code    48 0f af c0 (4 bytes)\n"
                              "Some CPU; Linux\n");
}

TEST(report_gives_a_noisy_reason_to_its_end_with_what_to_try) {
    begin("asm", 0);
    give(RESULT "'name':'asm','status':'noisy','reason':'" SHARED "; try --budget=2'," COST "}", 4);
    end();
    assert_contains(text, "3.000? 2.900 to 3.100");
    assert_contains(text, "noisy in asm: the core was shared");
    assert_contains(text, "--budget=2");
}

#define CALLS                                                                                                          \
    "'median_cycles':{'value':2.4},'p99_cycles':{'value':30},'max_cycles':{'value':5000},"                             \
    "'first_cycles':{'value':9000},'calls':{'value':65536}"

TEST(report_of_a_function_gives_its_average_and_then_its_calls) {
    begin("", 0);
    give(RESULT "'name':'c.log','status':'ok'," COST ",'warning':'take care','notes':['mind this'],'metrics':{" CALLS
                ",'layout_least_cycles':{'value':2.5},'layout_most_cycles':{'value':4}}}");
    give(RESULT "'name':'c.lazy','status':'ok'," COST ",'metrics':{" CALLS ",'first_leads':{'value':1}}}");
    end();
    assert_contains(text, "2.900 to 3.100  2.000  1.000\n"
                          "    median 2.4, p99 30.0, max 5000, first call 9000 cycles; 65536 calls\n"
                          "    2.500 to 4.000 cycles, by where");
    assert_contains(text, "warning: take care\n    note: mind this");
    assert_contains(text, "c.lazy, first call   lfence  9000.0\n  c.lazy, later calls  lfence   3.000");
}

TEST(report_of_one_value_is_a_row_and_no_sweep) {
    static const char *const plans[] = {"'arg':'-0.5'", "'input-base64':'hash 1'", "'arg':'1..8'", "'arg':'1,2'"};
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        begin("", 0);
        give("{'type':'run','settings':{%s}}", plans[i]);
        give(RESULT "'name':'c.f','params':{'arg':1},'status':'ok'," COST "}");
        end();
        assert_contains(text, i < 2 ? "Average call" : "c.f by arg");
    }
}

static void race(const char *rival, int size, double cycles, const char *more) {
    give("{'type':'versus','name':'c.f','params':{'arg':%d},'old':'scalar','new':'%s','old_cycles':2200,"
         "'new_cycles':%g,'ratio':%g,'ratio_low':%g,'ratio_high':%g,%s}",
         size, rival, cycles, cycles / 2200, cycles / 2200 * 0.9998, cycles / 2200 * 1.0002, more);
}

TEST(report_of_two_rivals_at_one_value_is_one_sentence) {
    static const struct {
        double cycles;
        const char *rival, *verdict, *sentence;
    } cases[] = {
        {2222, "b.c", "'verdict':'slower'", "new is 1.0% slower (0.98 to 1.02)\n"},
        {100, "avx2", "'verdict':'faster'", "avx2 is 22 times as fast as scalar (22.00 to 22.00)\n"},
        {1210, "avx2", "'verdict':'faster'", "avx2 is 45.0% faster than scalar (44.99 to 45.01)\n"},
        {100, "avx2", "'verdict':'differs','reason':'at byte 3'", "avx2 differs from scalar; at byte 3\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        begin("", 0);
        give("{'type':'run','settings':{'versus':true,'arg':'64'}}");
        give(RESULT "'name':'c.f','params':{'arg':64},'status':'ok'," COST "}");
        race(cases[i].rival, 64, cases[i].cycles, cases[i].verdict);
        render_finish(&renderer);
        *strstr(text, "An unknown CPU") = '\0';
        assert_string_equal(text, cases[i].sentence);
    }
}

TEST(report_of_a_race_is_one_table_with_a_column_for_each_rival) {
    begin("", 0);
    give("{'type':'run','settings':{'versus':true,'arg':'1..4'}}");
    for (int size = 1; size <= 4; size *= 2) {
        give(RESULT "'name':'c.f','params':{'arg':%d},'status':'ok'," COST "}", size);
        race("sse2", size, 1100, size == 2 ? "'verdict':'differs','reason':'at byte 3'" : "'verdict':'faster'");
        race("avx2", size, 100, size > 1 ? "'verdict':'faster','winner':'avx2'" : "'verdict':'undecided'");
    }
    end();
    assert_int_equal(occurrences("winner"), 1);
    assert_int_equal(occurrences("  avx2\n"), 3); /* Its title, and twice as the winner. */
    assert_int_equal(occurrences("2200.0  1100.0"), 3);
    assert_int_equal(occurrences("22.0x?"), 1);
    assert_int_equal(occurrences("is 22 times as fast as scalar"), 1);
    assert_contains(text, "differs in c.f(2), sse2: at byte 3");
    assert_contains(text, "* scalar, o sse2, x avx2");
}

TEST(report_gives_a_reason_for_noise_once_unless_it_is_verbose) {
    for (unsigned wishes = 0; wishes <= RENDER_VERBOSE; wishes += 2) {
        begin("lea.*", wishes);
        for (int i = 0; i < 20; i++)
            give(RESULT "'name':'lea.%d','status':'noisy','reason':'" SHARED "'," COST "}", i, 7 * i);
        give(RESULT "'name':'other','status':'noisy','reason':'its time varies'," COST "}");
        end();
        assert_int_equal(occurrences("was shared"), wishes == RENDER_VERBOSE ? 20 : 1);
        assert_int_equal(occurrences("its time varies"), 1);
        assert_int_equal(occurrences("3.000?"), 21);
        assert_int_equal(occurrences("TSC MHz"), wishes != 0);
    }
}

TEST(report_of_a_brief_run_still_says_what_was_refused) {
    begin("asm", 0);
    give("{'type':'run','unused':['baud'],'isolation':{'asked':'realtime','in_force':'pinned','refused':'no right'}}");
    assert_contains(text, "realtime was refused: no right");
    assert_contains(text, "baud (no effect");
}

TEST(report_of_a_sweep_is_one_table_and_one_curve_for_each_timer) {
    begin("", 0);
    for (int i = 0; i < 1000; i++)
        give("{'type':'result','timer':'%s','name':'c.f','params':{'bytes':%d},'status':'%s','reason':%s," COST
             ",'returned':'77','input':'fresh','caches':'cold','metrics':{'cycles_per_byte':{'value':%g}}}",
             i % 2 ? "rdtscp" : "lfence", 1 + i / 2, i == 18 ? "failed" : "ok", i == 18 ? "'#PF'" : "null",
             3.0 / (1 + (i >> 1)));
    end();
    assert_int_equal(occurrences("c.f by bytes"), 2);
    assert_int_equal(occurrences("cycles/byte, by bytes"), 2);
    assert_int_equal(occurrences(" 77\n"), 1000);
    assert_int_equal(occurrences("fresh input in every call; cold caches"), 2);
    assert_contains(text, "c.f by bytes, under the rdtscp timer\n");
    assert_contains(text, "\n  500     3.000 2.900 to 3.100        0.006  1.000\n");
    assert_contains(text, "failed in c.f(bytes=10): #PF");
}

TEST(report_of_several_sweeps_is_one_table_and_one_curve) {
    begin("", 0);
    for (int i = 0; i < 12; i++)
        give(RESULT "'name':'c.%s','params':{'N':%d,'bytes':%d},'status':'%s'," COST "}", i < 8 ? "f" : "g", i / 4,
             16 << i % 4, i == 11 ? "noisy" : "ok");
    render_finish(&renderer); /* Cut short. */
    assert_int_equal(occurrences("* c.f(N=0), o c.f(N=1), x c.g(N=2)"), 1);
    assert_contains(text, "\n  128     3.000 +-3.3%   3.000 +-3.3%   3.000? +-3.3%\n");
    assert_int_equal(occurrences("?\n"), 1);
}

TEST(report_of_more_than_its_memory_holds_comes_in_parts_and_loses_nothing) {
    begin("", 0);
    for (int i = 0; i < 5000; i++)
        give(RESULT "'name':'c.f%d','params':{'arg':%d},'status':'ok'," COST "}", i / 1000, i % 1000);
    end();
    assert_int_equal(occurrences(" 3.000 "), 5000);
    assert_true(occurrences("cycles, by arg") > 1);
}

TEST(report_pairs_a_forms_results_marks_doubts_and_loses_none) {
    begin("op.*", 0);
    give(RESULT "'name':'op.a.latency','status':'ok','form':'add','notes':['folded: so']," COST "}");
    give(RESULT "'name':'op.a.throughput','status':'noisy','form':'add'," COST "}");
    give(RESULT "'name':'op.c.latency','status':'skipped','reason':'it lacks X'}");
    give(RESULT "'name':'op.c.throughput','status':'skipped','reason':'it lacks X'}");
    give(RESULT "'name':'op.d.throughput','status':'noisy','form':'cmp','ticks':2.5}");
    give(RESULT "'name':'op.e.latency','status':'failed','reason':'#UD'}");
    end();
    assert_contains(text, "\n  add   3.000a 2.900 to 3.100        3.000? 2.900 to 3.100\n"
                          "  cmp                          2.500 ticks?\n"
                          "  a) note: folded: so\n"
                          "  skipped in op.c.latency and 1 more: it lacks X\n");
    assert_contains(text, "failed: #UD");
}

TEST(report_of_thousands_of_forms_says_each_reason_once) {
    for (unsigned wishes = 0; wishes <= RENDER_VERBOSE; wishes += RENDER_VERBOSE) {
        begin("isa.*", wishes);
        for (int i = 0; i < 1000; i++) {
            const char *form = RESULT "'kind':'form','name':'isa.x%d.%s','status':'%s',%s}";
            give(form, i / 2, i % 2 ? "throughput" : "latency", i % 4 == 1 ? "ok" : "skipped",
                 i % 4 == 0   ? "'group':'G','form':'a form that is too long for its column','reason':'it has no chain'"
                 : i % 4 == 1 ? "'group':'G','form':'x','notes':['with a move']," COST
                              : "'reason':'this CPU does not offer X'");
        }
        end();
        assert_int_equal(occurrences("none a") + occurrences("3.000b"), 500);
        assert_int_equal(occurrences("it has no chain"), 1);
        assert_int_equal(occurrences("with a move"), 1);
        assert_int_equal(occurrences("isa.x499."), wishes ? 2 : 0);
        assert_true(wishes || occurrences("does not offer X") == 1);
    }
}

PRINTF_LIKE(3) static void advance(struct progress *progress, double now, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct record *record = parse(format, arguments);
    va_end(arguments);
    text[text_length = 0] = '\0';
    progress_record(progress, record->value, now);
    free(record);
}

TEST(report_of_progress_waits_and_then_tells_the_time_left) {
    struct progress progress = {{keep}, 60};
    advance(&progress, 100, "{'type':'start','name':'a','number':1,'of':5}");
    advance(&progress, 101, "{'type':'start','name':'b','number':2,'of':5}");
    assert_string_equal(text, "");
    advance(&progress, 104, "{'type':'start','name':'c\\u009b','number':3,'of':5}");
    assert_string_equal(text, "\r[3/5] c?, about 6 s left");
    advance(&progress, 106, "{'type':'start','name':'noise.gaps','number':4,'of':5}");
    assert_contains(text, "about 64 s left");
    advance(&progress, 166, "{'type':'progress','done':0.75}");
    assert_contains(text, "75%, about 2 s left");
    progress_draw(&progress, 200);
    assert_contains(text, "100 s so far");
}
