#include "tools/output/kind.h"

#include <stdlib.h>

#include "kernel/measure/record/link.h"
#include "tools/results/runs.h"
#include "tools/support/tool.h"

const char *output_kind_name(enum output_kind kind) {
    static const char *const names[] = {"a result file",   "a serial log",         "a page",
                                        "a CSV table",     "a Markdown comment",   "a file of --benchmark-json",
                                        "a stick's image", "no file of baretick's"};
    return names[kind];
}

struct survey {
    enum output_kind kind;
    bool has_prose;
};

/* Notes that quote a record are no result file, so one has to begin with a record. */
static void note_record(void *ctx, struct record *record) {
    struct survey *survey = ctx;
    if (record->marked)
        survey->kind = OUTPUT_LOG;
    else if (!survey->has_prose &&
             (record->result || value_get(record->value, "format") || value_get(record->value, "reason")))
        survey->kind = OUTPUT_RECORDS;
    free(record);
}

static void note_prose(void *survey, const char *line) {
    ((struct survey *)survey)->has_prose = true;
}

static void pass_over(void *ctx, size_t line, const char *what) {
}

static bool holds_at(struct span start, size_t offset, const char *text) {
    return start.length >= offset + strlen(text) && memcmp(start.start + offset, text, strlen(text)) == 0;
}

/* `start` ends in a NUL. */
static enum output_kind kind_by_start(struct span start) {
    enum { BOOT_CODE_BYTES = 440, ISO_9660_VOLUME_NAME = 0x8028 };
    for (size_t at = 0; at < BOOT_CODE_BYTES; at++) /* The message of tools/media/legacy_boot_code.S. */
        if (holds_at(start, at, "\r\nbaretick: boot this stick"))
            return OUTPUT_IMAGE;
    if (holds_at(start, ISO_9660_VOLUME_NAME, "BARETICK"))
        return OUTPUT_IMAGE;
    /* The log of a boot that never reached baretick, or of a resident image. */
    if (holds_at(start, 0, "\x1b[2J") || strstr(start.start, "\n" LINK_MARK))
        return OUTPUT_LOG;
    if (holds_at(start, 0, "<!doctype html>") && strstr(start.start, "<title>baretick"))
        return OUTPUT_PAGE;
    if (holds_at(start, 0, "### baretick\n"))
        return OUTPUT_COMMENT;
    if (holds_at(start, 0, "{\"context\":{\"executable\":\"baretick\""))
        return OUTPUT_BENCHMARKS;
    return holds_at(start, 0, "name,timer,") ? OUTPUT_TABLE : OUTPUT_KIND_COUNT;
}

/* Records may follow any amount of other text, so the file is read as `show` would read it. */
enum output_kind output_kind_of(const char *path) {
    static char chunk[64 * KIB + 1];
    struct survey survey = {OUTPUT_KIND_COUNT};
    struct reader reader = {note_record, pass_over, note_prose, &survey};
    FILE *file = fopen(path, "rbe");
    if (!file)
        return survey.kind;
    for (size_t total = 0, length; survey.kind == OUTPUT_KIND_COUNT && total < RESULT_FILE_LIMIT_BYTES &&
                                   (length = fread(chunk, 1, sizeof chunk - 1, file)) > 0;
         total += length) {
        chunk[length] = '\0';
        if (total == 0)
            survey.kind = kind_by_start((struct span){chunk, length});
        if (survey.kind == OUTPUT_KIND_COUNT)
            reader_feed(&reader, chunk, length);
    }
    reader_finish(&reader);
    (void)fclose(file);
    return survey.kind;
}
