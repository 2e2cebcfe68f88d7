/* A real serial log, as terminals wrap it and other programs write into it. */
#include "kernel/measure/record/wire.h"
#include "tests/unit/unit.h"
#include "tools/results/runs.h"
#include "tools/support/tool.h"

static struct capture clean, captured, complaints, read_back;
static struct runs runs;

static const char *sample(void) {
    static const char *text;
    size_t length;
    text = text ? text : read_file("tests/samples/serial.log", MIB, &length);
    assert_non_null(text);
    return text;
}

static const char *records_of(const char *text, struct capture *into) {
    runs_free(&runs);
    runs_begin(&runs, "log", capture_sink(&complaints));
    runs_feed(&runs, text, strlen(text));
    runs_finish(&runs);
    struct sink sink = capture_sink(into);
    for (size_t run = 0; run < runs.count; run++)
        for (size_t i = 0; i < runs.runs[run].count; i++)
            sink_print(&sink, "%s\n", runs.runs[run].records[i]->json);
    return into->text;
}

static const char *const foreign_lines[] = {
    "me@baretick ~ $ ",
    "{\"type\": \"disk\"}",
    "{\"type\":\"error\",\"reason\":\"no medium\"}",
    "{\"type\":\"run\",\"job\":7}",
    "[ 9.120001] {1}[Hardware Error]: Hardware error from APEI Generic Hardware Error Source: 1, which needs no action",
    "{1}[Hardware Error]: event severity: corrected",
    "root@bt1 ~ # ",
    "root@bt0 ~ # ",
    "root@"};

struct terminal {
    size_t width;
    const char *stamp, *ending;
    bool trims;
    uint32_t foreign_one_in; /* Of its lines. 0 for none. */
    uint64_t seed;
};

static void put_row(const struct terminal *terminal, struct span *line, const struct sink *sink) {
    size_t taken = smaller_size(line->length, terminal->width), shown = taken;
    while (terminal->trims && shown > 0 && line->start[shown - 1] == ' ')
        shown--;
    sink_print(sink, "%s%.*s%s", terminal->stamp, (int)shown, line->start, terminal->ending);
    *line = (struct span){line->start + taken, line->length - taken};
}

static const char *through(struct terminal terminal, const char *text) {
    struct sink sink = capture_sink(&captured);
    for (struct span rest = span_of(text); rest.length > 0;) {
        for (struct span line = span_cut_line(&rest); line.length > 0;) {
            if (terminal.foreign_one_in && next_random(&terminal.seed) % terminal.foreign_one_in == 0)
                for (struct span other = span_of(foreign_lines[next_random(&terminal.seed) % COUNT_OF(foreign_lines)]);
                     other.length > 0;)
                    put_row(&terminal, &other, &sink);
            put_row(&terminal, &line, &sink);
        }
    }
    return captured.text;
}

static void assert_reads_clean(const char *text) {
    records_of(text, &read_back);
    assert_string_equal(complaints.text, "");
    assert_string_equal(read_back.text, clean.text);
    assert_int_equal(runs.count, 1);
}

/* The sample's records as an image sends them now. Leaves them in `clean`. */
static const char *in_frames(void) {
    static struct capture framed;
    struct sink sink = capture_sink(&framed);
    records_of(sample(), &clean);
    for (size_t i = 0; i < runs.runs->count; i++)
        wire_write_marked(&sink, runs.runs->records[i]->value);
    return framed.text;
}

TEST(frames_fit_a_terminal_of_80_columns_behind_a_timestamp) {
    static const char *const endings[] = {"\n", "\r\n", "\r", "\r\r\n", "  \n"};
    const char *stamp = "[2026-01-02 03:04:05.678] ", *frames = in_frames();
    for (size_t i = 0; i < 2 * COUNT_OF(endings); i++)
        assert_reads_clean(through((struct terminal){80 - strlen(stamp), stamp, endings[i / 2], i % 2}, frames));
}

TEST(other_programs_lines_are_ignored_between_records_and_between_their_frames) {
    const char *frames = in_frames();
    for (uint64_t seed = 0; seed < 30; seed++) {
        assert_reads_clean(through((struct terminal){MIB, "", "\r\n", false, 1, seed}, sample()));
        assert_reads_clean(
            through((struct terminal){60 + seed, seed % 3 ? "" : "12:00:01 ", "\n", seed % 2, 5, seed}, frames));
    }
}

TEST(a_long_record_of_release_0_3_that_was_wrapped_is_reported) {
    records_of(through((struct terminal){80, "", "\n"}, sample()), &read_back);
    assert_contains(complaints.text, "a terminal has wrapped it");
}

static size_t results_in(const struct recorded_run *run) {
    size_t count = 0;
    for (size_t i = 0; i < run->count; i++)
        count += run->records[i]->result != NULL;
    return count;
}

TEST(a_record_that_lost_a_frame_is_reported_and_never_changed) {
    const char *frames = in_frames();
    size_t lost = 0;
    for (const char *line = frames; *line; line = strchr(line, '\n') + 1) {
        struct sink sink = capture_sink(&captured);
        sink_print(&sink, "%.*s%s", (int)(line - frames), frames, strchr(line, '\n') + 1);
        records_of(captured.text, &read_back);
        lost += runs.problems > 0;
        assert_true(runs.problems > 0 || (runs.count == 1 && results_in(runs.runs) == 3));
        for (char *record = strtok(read_back.text, "\n"); record; record = strtok(NULL, "\n"))
            assert_contains(clean.text, record);
    }
    assert_true(lost > 20);
}

TEST(damage_counts_against_the_boot_that_it_lies_in) {
    struct sink sink = capture_sink(&captured);
    sink_print(&sink, "%.1500s\n%s@baretick {\"type\":\"run\",\"for", sample(), sample());
    records_of(captured.text, &read_back);
    assert_int_equal(runs.count, 2);
    assert_int_equal(runs.runs[0].problems, 2);
    assert_int_equal(runs.runs[1].problems, 0);
    assert_int_equal(runs.problems, 3);
}
