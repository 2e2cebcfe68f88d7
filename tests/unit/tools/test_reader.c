/* Records through a serial line and a terminal program, and back. */
#include "kernel/measure/record/wire.h"
#include "tests/unit/unit.h"
#include "tools/os/linux/system.h"
#include "tools/results/runs.h"

enum { RESULTS = 6, RECORDS = RESULTS + 2 };

static struct capture plain, marked, captured, complaints, read_back;
static struct runs runs;

/* The names hold everything that could confuse a reader. */
static void write_run(void) {
    static uint8_t memory[16 * KIB];
    struct arena arena = {.base = memory, .size_bytes = sizeof memory};
    struct sink plain_sink = capture_sink(&plain), marked_sink = capture_sink(&marked);
    for (size_t i = 0; i < RECORDS; i++) {
        struct value *record = value_record(&arena, i == 0 ? "run" : i <= RESULTS ? "result" : "end");
        value_set_count(record, i ? "ok" : "format", i ? RESULTS : 1);
        value_set_format(record, "name", "n%zu \"q\" \\ \x1b[0m\n} *0123abcd " WIRE_MARK "0 {", i);
        value_set_text(record, "status", "ok");
        value_set_number(record, "ticks", 1 / 3.0 + (double)i);
        value_set_points(record, "histogram", (struct point[]){{49, 3}, {1e12, 1}}, 2);
        wire_write_plain(&plain_sink, record);
        wire_write_marked(&marked_sink, record);
    }
}

/* Returns the records as plain lines. Feeds odd pieces, as a pipe would. */
static const char *read_all(const char *text, size_t length) {
    runs_free(&runs);
    runs_begin(&runs, "log", capture_sink(&complaints));
    for (size_t at = 0; at < length; at += 37)
        runs_feed(&runs, text + at, smaller_size(37, length - at));
    runs_finish(&runs);
    struct sink sink = capture_sink(&read_back);
    for (size_t run = 0; run < runs.count; run++)
        for (size_t i = 0; i < runs.runs[run].count; i++)
            wire_write_plain(&sink, runs.runs[run].records[i]->value);
    return read_back.text;
}

static const char *read_text(const char *text) {
    return read_all(text, strlen(text));
}

#define PICK(seed, ...) ((const char *[]){__VA_ARGS__})[next_random(seed) % COUNT_OF(((const char *[]){__VA_ARGS__}))]

TEST(the_checksum_is_zlibs) {
    assert_int_equal(wire_crc(wire_crc(0, "1234", 4), "56789", 5), 0xcbf43926);
}

TEST(any_capture_reads_the_same_as_a_clean_file) {
    uint64_t seed = 10;
    write_run();
    assert_string_equal(read_text(plain.text), plain.text);
    for (int trial = 0; trial < 300; trial++) {
        struct sink sink = capture_sink(&captured);
        const char *ending = PICK(&seed, "\n", "\r\n", "\r\r\n", "\r", "\n\r", " \x1b[K\r\n\r\n");
        const char *stamp =
            PICK(&seed, "", "[2026-01-02 03:04:05] ", "\x1b[32m12:00:01.123\x1b[0m\t", "\x1b]0;title\a");
        sink_print(&sink, "%s=~=~= PuTTY log =~=~=%s\x1b[2J\x1b[=3hBdsDxe: {loading} Boot0001%s",
                   PICK(&seed, "", "\xef\xbb\xbf"), ending, ending);
        for (const char *c = trial % 3 ? marked.text : plain.text; *c; c++) {
            if (c == marked.text || c == plain.text || c[-1] == '\n')
                sink_print(&sink, "%s", stamp);
            if (next_random(&seed) % 100 == 0)
                sink_print(&sink, "%s", PICK(&seed, "\x1b[25;80H", "\x11", "\x1b(B", "\x1b[0;1;37m"));
            sink_print(&sink, "%s", *c == '\n' ? ending : (char[]){*c, '\0'});
        }
        assert_string_equal(read_all(captured.text, captured.length), plain.text);
        assert_string_equal(complaints.text, "");
    }
}

TEST(damage_to_any_byte_is_reported_and_never_changes_a_record) {
    write_run();
    for (size_t at = 0; at < marked.length; at++) {
        for (int drop = 0; drop < 2; drop++) {
            size_t line = 1, length = marked.length - (size_t)drop;
            memcpy(captured.text, marked.text, marked.length + 1);
            if (drop)
                memmove(captured.text + at, captured.text + at + 1, marked.length - at);
            else
                captured.text[at] = (char)(captured.text[at] == '7' ? '8' : '7');
            for (size_t i = 0; i < at; i++)
                line += marked.text[i] == '\n';
            size_t kept = 0;
            for (char *record = strtok((char *)read_all(captured.text, length), "\n"); record;
                 record = strtok(NULL, "\n"), kept++)
                assert_contains(plain.text, record);
            assert_true(kept >= RECORDS - 1);
            if (kept == RECORDS)
                continue;
            /* A frame that has lost its mark is missed at the one before or after it. */
            assert_contains(complaints.text, "line ");
            assert_near(strtod(strstr(complaints.text, "line ") + strlen("line "), NULL), (double)line, 1);
        }
    }
}

TEST(a_file_cut_anywhere_keeps_its_whole_records_and_says_so) {
    write_run();
    for (int kind = 0; kind < 2; kind++) {
        const struct capture *whole = kind ? &marked : &plain;
        for (size_t length = 1, lines = 0; length < whole->length - 1; length++) {
            lines += whole->text[length] == '\n' && (!kind || whole->text[length - 9] == '*');
            read_all(whole->text, length);
            assert_int_equal(runs.count ? runs.runs[0].count : 0, lines);
            assert_true(runs.problems > 0 || runs.refusal.text[0]);
        }
    }
}

TEST(several_boots_stay_apart_even_after_a_reset_in_mid_record) {
    write_run();
    struct sink sink = capture_sink(&captured);
    sink_print(&sink, "%s%.*s%s", marked.text, (int)(strstr(marked.text, "\n" WIRE_MARK "0 ") - marked.text) + 30,
               marked.text, marked.text);
    read_text(captured.text);
    assert_int_equal(runs.count, 3);
    assert_true(runs.runs[0].count == RECORDS && !runs.runs[1].end && runs.runs[2].count == RECORDS);
    assert_contains(complaints.text, "a record is");
}

TEST(a_line_that_was_lost_whole_is_noticed) {
    read_text("{\"type\":\"run\",\"format\":1}\n{\"type\":\"end\",\"ok\":1}\n");
    assert_contains(complaints.text, "only 0 could be read");
}

TEST(a_newer_format_is_refused_and_unknown_things_are_kept) {
    read_text("{\"type\":\"run\",\"format\":2}\n{\"type\":\"result\"}\n");
    assert_contains(runs.refusal.text, "format 2 is newer");
    assert_string_equal(complaints.text, "");
    const char *future =
        "{\"type\":\"run\",\"format\":1,\"new\":[{\"a\":true}]}\n{\"type\":\"novel\"}\n{\"type\":\"end\"}\n";
    assert_string_equal(read_text(future), future);
    assert_int_equal(runs.problems, 0);
}

TEST(interrupts_are_summed_from_the_right_column) {
    char table[] = "           CPU0       CPU2\n  0:         40          2   IO-APIC   2-edge      timer\n"
                   "LOC:       1000        300   Local timer interrupts\nERR:          7\n";
    const int cpus[] = {0, 2, 1};
    const double sums[] = {1040, 302};
    for (size_t i = 0; i < COUNT_OF(cpus); i++) {
        FILE *file = fmemopen(table, strlen(table), "r");
        double sum = system_sum_interrupts(file, cpus[i]);
        assert_true(i < COUNT_OF(sums) ? sum == sums[i] : !known(sum));
        assert_int_equal(fclose(file), 0);
    }
}
