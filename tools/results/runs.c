#include "tools/results/runs.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "kernel/measure/base/maths.h"
#include "kernel/measure/record/wire.h"
#include "tools/support/tool.h"

enum { COMPLAINTS_SHOWN = 50 };

static struct recorded_run *last_run(const struct runs *runs) {
    return runs->count ? &runs->runs[runs->count - 1] : NULL;
}

/* The last run, unless it has ended. */
static struct recorded_run *open_run(const struct runs *runs) {
    return runs->count && !last_run(runs)->end ? last_run(runs) : NULL;
}

/* `run` is NULL for a problem between runs. */
static void complain(struct runs *runs, struct recorded_run *run, size_t line, const char *what) {
    if (runs->refusal.text[0])
        return;
    if (run)
        run->problems++;
    else
        runs->problems_since_end++;
    if (runs->problems++ < COMPLAINTS_SHOWN)
        sink_line(&runs->complaints, "baretick: %s: line %zu: %s", runs->name, line, what);
    else if (runs->problems == COMPLAINTS_SHOWN + 1)
        sink_line(&runs->complaints, "baretick: %s: further damage is not listed", runs->name);
}

static void on_damage(void *runs, size_t line, const char *what) {
    complain(runs, open_run(runs), line, what);
}

/* A line that was lost whole leaves no damage to see, except that the counts no longer add up. */
static void check_last_run(struct runs *runs) {
    struct recorded_run *run = last_run(runs);
    if (!run)
        return;
    size_t line = run->records[run->count - 1]->line, found = 0;
    double stated = 0;
    const char *last = NULL;
    for (size_t i = 0; i < run->count; i++) {
        found += run->records[i]->result != NULL;
        last = run->records[i]->result ? run->records[i]->result->name : last;
    }
    for (enum status i = 0; i < STATUS_UNKNOWN; i++)
        stated += larger(value_number(run->end, status_name(i)), 0);
    struct reason what;
    if (!run->end) {
        double planned = value_number(run->head, "planned");
        fail(&what, "the run is cut short after this line, with %zu of its ", found);
        text_append(what.text, sizeof what.text, known(planned) ? "%.0f results" : "results", planned);
        if (last)
            text_append(what.text, sizeof what.text, "; those after %.80s are lost", last);
        complain(runs, run, line, what.text);
    } else if (stated > (double)found) {
        fail(&what, "the run ended with %.0f results, but only %zu could be read", stated, found);
        complain(runs, run, line, what.text);
    }
}

/* Other programs print JSON with a `type` too. With no mark to tell by, a record has to stand in a run of its like, or
 * show by its fields that it is ours. */
static bool is_foreign(const struct runs *runs, const struct record *record) {
    const struct value *value = record->value;
    if (record->marked)
        return false;
    if (record_is(value, "run"))
        return !known(value_number(value, "format")) && !value_get(value, "tsc_step_ticks");
    if (runs->count && last_run(runs)->records[0]->marked)
        return true;
    if (open_run(runs))
        return false;
    if (record->result)
        return !record->result->timer;
    if (record_is(value, "error"))
        return runs->count > 0 || !value_get(value, "reason");
    return runs->count == 0 || record_is(value, "clock") || record_is(value, "end");
}

static bool is_acceptable(struct runs *runs, const struct record *record) {
    const struct value *value = record->value;
    double format = value_number(value, "format");
    if (record_is(value, "run") && format > RECORD_FORMAT && !runs->refusal.text[0])
        fail(&runs->refusal,
             "line %zu: format %.15g is newer than this baretick, which reads up to format %d; upgrade to read it",
             record->line, format, RECORD_FORMAT);
    if (record->result && !(record->result->name && value_text(value, "status", NULL))) {
        on_damage(runs, record->line, "a record is damaged: a result needs a name and a status");
        return false;
    }
    return !runs->refusal.text[0] && !record_is_progress(value);
}

static void take(void *ctx, struct record *record) {
    struct runs *runs = ctx;
    if (is_foreign(runs, record) || !is_acceptable(runs, record)) {
        free(record);
        return;
    }
    /* A file may hold no more than the `error` of an image that ran nothing. Before a capture, that is not ours. */
    if (record->marked && runs->count == 1 && !runs->runs->head && !runs->runs->records[0]->marked) {
        runs->problems -= runs->runs->problems;
        runs_free(runs);
    }
    const char *type = value_text(record->value, "type", "");
    bool is_head = text_equal(type, "run"), is_known = list_holds("clock result end error", span_of(type));
    if (is_head || runs->count == 0 || (is_known && !open_run(runs))) {
        check_last_run(runs);
        runs->problems_since_end = 0;
        runs->runs = grow(runs->runs, runs->count, sizeof *runs->runs);
        runs->runs[runs->count++] = (struct recorded_run){.head = is_head ? record->value : NULL};
        if (!is_head && !text_equal(type, "error"))
            on_damage(runs, record->line, "the run record before this line is missing, so the machine is unknown");
    }
    struct recorded_run *run = last_run(runs);
    run->records = grow(run->records, run->count, sizeof(struct record *));
    run->records[run->count++] = record;
    if (text_equal(type, "end"))
        run->end = record->value;
}

void runs_begin(struct runs *runs, const char *name, struct sink complaints) {
    *runs = (struct runs){name, complaints, .reader = {.on_record = take, .on_damage = on_damage, .ctx = runs}};
}

void runs_feed(void *runs, const char *bytes, size_t length) {
    reader_feed(&((struct runs *)runs)->reader, bytes, length);
}

bool runs_finish(struct runs *runs) {
    reader_finish(&runs->reader);
    check_last_run(runs);
    if (runs->count == 0 && !runs->refusal.text[0])
        fail(&runs->refusal, "holds no baretick records; expected a result file with one JSON record to a line, or a "
                             "serial log with lines marked " WIRE_MARK);
    return !runs->refusal.text[0];
}

void runs_free(struct runs *runs) {
    for (struct recorded_run *run = runs->runs; runs->count > 0; run++, runs->count--) {
        for (size_t i = 0; i < run->count; i++)
            free(run->records[i]);
        free(run->records);
    }
    free(runs->runs);
    runs->runs = NULL;
}

static bool feed_file(struct runs *runs, FILE *file) {
    struct stat status;
    char chunk[64 * KIB];
    size_t total = 0, length, stated = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    do {
        if (stated > RESULT_FILE_LIMIT_BYTES || total > RESULT_FILE_LIMIT_BYTES)
            return fail(&runs->refusal, "larger than the limit of %zu MiB", RESULT_FILE_LIMIT_BYTES / MIB);
        length = fread(chunk, 1, sizeof chunk, file);
        total += length;
        runs_feed(runs, chunk, length);
    } while (length > 0);
    return !ferror(file) || fail(&runs->refusal, "cannot be read: %s", strerror(errno));
}

bool runs_load(struct runs *runs, const char *path) {
    runs_begin(runs, path, file_sink(stderr));
    FILE *file = text_equal(path, "-") ? stdin : fopen(path, "rbe");
    bool loaded =
        file ? feed_file(runs, file) && runs_finish(runs) : fail(&runs->refusal, "cannot be read: %s", strerror(errno));
    if (file && file != stdin)
        (void)fclose(file);
    return loaded || fail(&runs->refusal, "%s: %s", path, runs->refusal.text);
}

double run_tsc_hz(const struct recorded_run *run) {
    for (size_t i = 0; i < run->count; i++)
        if (record_is(run->records[i]->value, "clock") && value_flag(run->records[i]->value, "chosen"))
            return value_number(run->records[i]->value, "tsc_hz");
    return UNKNOWN;
}
