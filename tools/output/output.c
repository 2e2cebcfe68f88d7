#include "tools/output/output.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/os/files.h"
#include "tools/support/tool.h"

#define FOLDER_MARKS (ON_LINUX ? "/" : "/\\:")
/* How a run's last record begins, in a file and in any frame. Inside a text its quotes would be escaped. */
#define END_RECORD "{\"type\":\"end\""

static const int endings[] = {SIGINT, SIGTERM,
#ifdef SIGHUP
                              SIGHUP, SIGQUIT, SIGXFSZ
#endif
};

/* The new file, under a name of its own beside the old one. There is one at a time. */
static struct {
    char *name, *successor_of;
    void (*handlers[COUNT_OF(endings)])(int);
    volatile sig_atomic_t ending;
} draft;

static struct {
    FILE *stream;
    const char *path;
} taken_stdout;

static _Noreturn void cannot_write(enum exit_status status, const char *path) {
    int error = errno;
    if (draft.name)
        (void)remove(draft.name);
    die(status, "cannot write %s: %s", path, strerror(error));
}

static size_t folder_length(const char *path) {
    size_t length = strlen(path);
    while (length > 0 && !text_holds(FOLDER_MARKS, path[length - 1]))
        length--;
    return length;
}

static bool is_one_file(struct file_status a, struct file_status b) {
    return a.type != FILE_DEVICE && a.number != 0 && a.volume == b.volume && a.number == b.number;
}

static bool is_stdout(const char *path) {
    return text_equal(path, "-") || (taken_stdout.path && text_equal(path, taken_stdout.path)) ||
           (!taken_stdout.path && is_one_file(os_file_status(path), os_stream_status(stdout)));
}

static bool would_be_one_file(const char *a, const char *b) {
    char *names[] = {os_follow_links(a), os_follow_links(b)};
    struct file_status folders[2] = {0};
    for (size_t i = 0; i < 2 && names[i]; i++) {
        char *folder = allocate_text("%.*s.", (int)folder_length(names[i]), names[i]);
        folders[i] = os_file_status(folder);
        free(folder);
    }
    bool same = names[0] && names[1] && is_one_file(folders[0], folders[1]) &&
                text_equal(names[0] + folder_length(names[0]), names[1] + folder_length(names[1]));
    free(names[0]);
    free(names[1]);
    return same;
}

bool output_is_same(const char *path, const char *other, FILE *stream) {
    if (stream == stdout && is_stdout(path) && is_stdout(other))
        return true;
    struct file_status a = text_equal(path, "-") ? os_stream_status(stdout) : os_file_status(path);
    struct file_status b = text_equal(other, "-") ? os_stream_status(stream) : os_file_status(other);
    if (a.type == FILE_ABSENT && b.type == FILE_ABSENT)
        return would_be_one_file(path, other);
    return a.type == FILE_REGULAR && is_one_file(a, b);
}

/* The name that a new file has to take, or NULL if `path` is written directly. */
static char *name_to_replace(const char *path) {
    struct file_status old = os_file_status(path);
    return !is_stdout(path) && (old.type == FILE_ABSENT || old.type == FILE_REGULAR) ? os_follow_links(path) : NULL;
}

static void refuse_another_kind(const char *flag, const char *path, enum output_kind kind) {
    struct file_status status = os_file_status(path);
    enum output_kind old = status.type == FILE_REGULAR && status.bytes > 0 ? output_kind_of(path) : kind;
    if (old != kind)
        die(EXIT_BAD_INPUT, "%s would overwrite %s, which is %s, with %s; choose another name, or remove it first",
            flag, path, output_kind_name(old), output_kind_name(kind));
}

static void note_ending(int number) {
    draft.ending = number;
}

/* Until draft_end, a signal that would end us waits, so that the draft is not left behind. */
static FILE *draft_begin(const char *name) {
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if ((draft.handlers[i] = signal(endings[i], note_ending)) == SIG_IGN)
            (void)signal(endings[i], SIG_IGN);
    char *draft_name = allocate_text("%.*s.baretick-%d.part", (int)folder_length(name), name, (int)getpid());
    (void)remove(draft_name); /* That of a killed process whose number we now have. */
    FILE *file = fopen(draft_name, "wbxe");
    draft.name = draft_name;
    if (file)
        os_copy_rights(name, draft.name);
    return file;
}

static void draft_end(void) {
    (void)remove(draft.name);
    free(draft.name);
    draft.name = NULL;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        (void)signal(endings[i], draft.handlers[i]);
    if (draft.ending)
        (void)raise(draft.ending);
}

void output_check(const char *flag, const char *path, enum output_kind kind) {
    if (is_stdout(path)) {
        taken_stdout.path = path;
        taken_stdout.stream = os_take_stdout();
        if (!taken_stdout.stream)
            cannot_write(EXIT_BAD_INPUT, path);
        return;
    }
    if (!path[0])
        die(EXIT_BAD_INPUT, "%s needs the name of a file", flag);
    struct file_status old = os_file_status(path);
    if (old.type == FILE_FOLDER)
        errno = EISDIR;
    if (old.type == FILE_FOLDER || (old.type == FILE_ABSENT && errno != ENOENT) ||
        (old.type == FILE_REGULAR && access(path, W_OK) != 0))
        cannot_write(EXIT_BAD_INPUT, path);
    refuse_another_kind(flag, path, kind);
    char *name = name_to_replace(path);
    if (name) {
        FILE *trial = draft_begin(name);
        if (!trial || fclose(trial) != 0)
            cannot_write(EXIT_BAD_INPUT, path);
        draft_end();
    }
    free(name);
}

static FILE *open_directly(const char *path) {
    FILE *file = !is_stdout(path) ? fopen(path, "abe") : taken_stdout.stream ? taken_stdout.stream : stdout;
    if (!file)
        cannot_write(EXIT_BAD_INPUT, path);
    return file;
}

static void flush(FILE *file, const char *path) {
    if (fflush(file) != 0 || ferror(file))
        cannot_write(EXIT_FELL_SHORT, path);
}

static void finish(FILE *file, const char *path) {
    flush(file, path);
    if (file != stdout && fclose(file) != 0)
        cannot_write(EXIT_FELL_SHORT, path);
}

FILE *output_begin(const char *path, enum output_kind kind) {
    draft.successor_of = name_to_replace(path);
    /* Again, for a file that has appeared since, such as our own under a name that differs only in case. */
    if (draft.successor_of)
        refuse_another_kind("this", path, kind);
    FILE *file = draft.successor_of ? draft_begin(draft.successor_of) : open_directly(path);
    if (!file)
        cannot_write(EXIT_FELL_SHORT, path);
    return file;
}

void output_end(FILE *file, const char *path) {
    char *name = draft.successor_of;
    flush(file, path);
    if (name && os_file_status(name).bytes > 0 && os_sync(file) != 0)
        cannot_write(EXIT_FELL_SHORT, path);
    finish(file, path);
    if (!name)
        return;
    if (!draft.ending && rename(draft.name, name) != 0)
        cannot_write(EXIT_FELL_SHORT, path);
    draft_end();
    free(name);
}

struct journal journal_open(const char *path, enum output_kind kind) {
    struct journal journal = {path, kind};
    if (!path)
        return journal;
    char *name = name_to_replace(path);
    struct file_status old = os_file_status(path);
    if (!name || (old.type == FILE_REGULAR && old.bytes == 0)) /* Whoever made an empty file may be holding it open. */
        journal.file = open_directly(path);
    free(name);
    return journal;
}

static void append(void *ctx, const char *bytes, size_t length) {
    struct journal *journal = ctx;
    for (size_t i = 0; i < length && END_RECORD[journal->end_matched]; i++)
        journal->end_matched =
            bytes[i] == END_RECORD[journal->end_matched] ? journal->end_matched + 1 : bytes[i] == '{';
    if (journal->file)
        (void)fwrite(bytes, 1, length, journal->file); /* Checked at the next flush. */
    for (size_t i = 0; journal->path && !journal->file && i < length; i++) {
        journal->held = grow(journal->held, journal->held_bytes, 1);
        journal->held[journal->held_bytes++] = bytes[i];
    }
}

struct sink journal_sink(struct journal *journal) {
    return (struct sink){append, journal};
}

/* The first name beside the older file that nothing has, so that no earlier attempt is lost either. */
static char *partial_name(const char *older) {
    char *name = allocate_text("%s.partial", older);
    for (int number = 2; os_file_status(name).type != FILE_ABSENT; number++) {
        free(name);
        name = allocate_text("%s.partial%d", older, number);
    }
    return name;
}

void journal_flush(struct journal *journal, bool worth_keeping) {
    if (!journal->file && journal->held && worth_keeping) {
        journal->older = os_file_status(journal->path).type == FILE_REGULAR ? os_follow_links(journal->path) : NULL;
        if (journal->older) {
            refuse_another_kind("this", journal->path, journal->kind);
            journal->partial = partial_name(journal->older);
        }
        const char *name = text_or(journal->partial, journal->path);
        FILE *file = output_begin(name, journal->kind);
        (void)fwrite(journal->held, 1, journal->held_bytes, file);
        output_end(file, name);
        if (journal->older)
            os_copy_rights(journal->older, name);
        journal->file = open_directly(name);
    }
    if (journal->file)
        flush(journal->file, journal->path);
}

void journal_close(struct journal *journal) {
    if (!journal->path)
        return;
    journal_flush(journal, os_file_status(journal->path).type == FILE_ABSENT);
    if (journal->older && os_sync(journal->file) != 0)
        cannot_write(EXIT_FELL_SHORT, journal->partial);
    if (journal->file)
        finish(journal->file, journal->path);
    else if (os_file_status(journal->path).type != FILE_ABSENT)
        warn("%s is left as it was, since there is nothing to replace it with", journal->path);
    if (journal->older && END_RECORD[journal->end_matched])
        warn("the run was cut short, so %s is left as it was; what it finished is in %s", journal->path,
             journal->partial);
    else if (journal->older && rename(journal->partial, journal->older) != 0)
        cannot_write(EXIT_FELL_SHORT, journal->path);
    free(journal->older);
    free(journal->partial);
    free(journal->held);
    *journal = (struct journal){0};
}
