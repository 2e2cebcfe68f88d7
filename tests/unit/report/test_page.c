/* Sweeps, sizes, pairs of cores and verdicts, from one file to the text, the page and the CSV. */
#include "tests/unit/unit.h"
#include "tools/formats/formats.h"
#include "tools/support/tool.h"

static char file[64 * KIB];
static char *text, *page, *table;

#define ADD(...) text_append(file, sizeof file, __VA_ARGS__)
#define RESULT "{'type':'result','timer':'lfence','status':'ok',"

static void begin(void) {
    text_format(file, sizeof file, "{'type':'run','format':1,'cpu':{'brand':'Some CPU'}}\n");
}

static void write_text(const struct comparison *comparison, FILE *out) {
    static struct renderer renderer;
    const struct recorded_run *run = comparison->sides[0].run;
    renderer_init(&renderer, file_sink(out), 0);
    for (size_t i = 0; i < run->count; i++)
        render_record(&renderer, run->records[i]->value);
}

static void write_into(char **buffer, void (*write)(const struct comparison *, FILE *),
                       const struct comparison *comparison) {
    size_t length;
    free(*buffer);
    FILE *out = open_memstream(buffer, &length);
    write(comparison, out);
    assert_int_equal(fclose(out), 0);
}

static void show(void) {
    static struct runs runs;
    struct comparison comparison = {0};
    ADD("{'type':'end'}\n");
    for (char *quote = file; (quote = strchr(quote, '\''));)
        *quote = '"';
    runs_begin(&runs, "file", file_sink(stderr));
    runs_feed(&runs, file, strlen(file));
    assert_true(runs_finish(&runs) && runs.problems == 0);
    comparison_add_side(&comparison, "file", runs.runs);
    comparison_match(&comparison);
    write_into(&text, write_text, &comparison);
    write_into(&page, write_page, &comparison);
    write_into(&table, write_csv, &comparison);
    comparison_free(&comparison);
    runs_free(&runs);
}

static size_t occurrences(const char *whole, const char *part) {
    size_t count = 0;
    for (; (whole = strstr(whole, part)); whole++)
        count++;
    return count;
}

TEST(page_of_a_sweep_has_one_table_in_order_and_one_curve_and_the_csv_a_line_for_each_value) {
    begin();
    for (int i = 0; i < 40; i++)
        ADD(RESULT
            "'name':'c.f','params':{'bytes':%d,'N':%d},'cycles':9,'metrics':{'cycles_per_byte':{'value':0.5}}}\n",
            16 << (i * 7 % 20), i / 20);
    ADD(RESULT "'name':'c.g','params':{'arg':5},'cycles':7}\n");
    show();
    assert_int_equal(occurrences(page, "<h2>Cost by bytes</h2>"), 1);
    assert_int_equal(occurrences(page, "<path class='line'"), 2);
    assert_int_equal(occurrences(page, "<circle"), 40);
    assert_true(strstr(page, "<th>32<") < strstr(page, "<th>2048<"));
    assert_contains(page, "c.g by arg");
    assert_int_equal(occurrences(table, "\r\n"), 42);
    assert_contains(table, ",params.bytes,params.N,params.arg,cycles_per_byte\r\n");
    assert_contains(table, ",8388608,1,,0.5\r\n");
}

TEST(page_opens_with_the_cpu_and_draws_knees_and_pairs) {
    begin();
    ADD(RESULT "'name':'core.<b>','kind':'size','series':[[100,1],[200,1],[300,2]],'knees':[{'at':200}],"
               "'metrics':{'entries':{'value':202,'unit':'entries'}}}\n");
    ADD(RESULT "'name':'cores.latency','kind':'pairs','cpus':[0,2,4,6],'pair_ns':[20,61,62,63,64,25]}\n");
    ADD(RESULT "'name':'flops.add.f64x4','kind':'peak','metrics':{'per_second':{'value':24}}}\n");
    ADD(RESULT "'name':'flops.fma.f64x4','kind':'peak','metrics':{'per_second':{'value':48}}}\n");
    show();
    assert_contains(text, "202 entries\n  y, by x; marks (:) knee at 200:");
    assert_contains(text, "\n      2   20 .        63 @  64 @\n      4   61 @  63 @        25 :\n");
    assert_contains(page, ">knee at 200</text>");
    assert_contains(page, "<title>6 and 2: 64.0</title>");
    assert_int_equal(occurrences(page, "<rect"), 12);
    assert_null(strstr(page, "core.<b>"));
    *strstr(page, "<div class='stack'>") = '\0';
    assert_contains(page, "202 entries");
    assert_contains(page, "48.0 GFLOP/s");
    assert_null(strstr(page, "24.0 GFLOP/s"));
}

TEST(page_text_and_csv_carry_the_verdicts_of_versus_and_leak) {
    begin();
    ADD("{'type':'versus','name':'asm','params':{'N':4},'ratio':1.5,'ratio_low':1.25,'ratio_high':2,'verdict':'slower'}"
        "\n");
    ADD("{'type':'leak','name':'c.\\u202e=f','t':1.5,'samples':900,'verdict':'none-found'}\n");
    show();
    for (const char **each = (const char *[]){text, page, NULL}; *each; each++) {
        assert_contains(*each, "asm(N=4): new is 50.0% slower");
        assert_contains(*each, "(25 to 100)");
        assert_contains(*each, "c.?=f: no leak was found in 900 samples");
    }
    assert_contains(table, ",4,\"versus\",1.5,1.25,2,,\"slower\"\r\n\"c.?=f\",");
    assert_contains(table, ",\"leak\",,,,1.5,\"none-found\"\r\n");
}

TEST(page_of_a_curve_draws_its_intervals_and_marks_noisy_points) {
    begin();
    ADD(RESULT "'name':'memory.a','kind':'curve','series':[[1,2],[2,2],[4,8]],'series_low':[[1,1.9],[2,1.5],[4,7]],"
               "'series_high':[[1,2.1],[2,2.5],[4,9]],'series_noisy':[2],"
               "'levels':[{'name':'L1','cycles':4,'cycles_low':3.9,'cycles_high':4.2}],"
               "'metrics':{'entries':{'value':448,'low':440,'high':456}}}\n");
    show();
    assert_int_equal(occurrences(page, "class='interval'"), 3);
    assert_int_equal(occurrences(page, "<circle class='noisy'"), 1);
    assert_int_equal(occurrences(text, "?"), 1);
    for (const char **each = (const char *[]){text, page, NULL}; *each; each++) {
        assert_contains(*each, "3.900 to 4.200");
        assert_contains(*each, "entries 448 (440 to 456)");
    }
}

TEST(page_of_a_race_is_titled_by_its_rivals_and_has_one_chart) {
    for (int values = 1; values <= 3; values += 2) {
        begin();
        for (int i = 0; i < 2 * values; i++)
            ADD("{'type':'versus','name':'c.f','params':{'arg':%d},'old':'a.c','new':'%s','old_cycles':8,"
                "'new_cycles':4,'ratio':0.5,'verdict':'faster'}\n",
                i / 2, i % 2 ? "<c>.c" : "b.c");
        show();
        assert_contains(page, "<title>baretick: a.c against b.c, &#60;c&#62;.c</title>");
        assert_int_equal(occurrences(page, "<svg"), 1);
        assert_int_equal(occurrences(page, values == 1 ? "class='bar'" : "class='line'"), 3);
        assert_contains(table, ",\"faster\",\"a.c\",\"b.c\",8,4,\r\n");
    }
}

TEST(csv_of_a_run_with_no_result_has_its_titles) {
    begin();
    show();
    assert_string_equal(table, "name,timer,params,run,status,ticks,ns,cycles,cycles_low,cycles_high,samples,disturbed,"
                               "copies,gaps,min,median,p99,max,sample_unit,metrics,reason,code,file,target,cpu,"
                               "hypervisor,emulated,tsc_hz,warning\r\n");
}
