/* What a signal does to a file that is half written. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/unit.h"
#include "tools/output/output.h"
#include "tools/support/tool.h"

static void output_write(const char *path, enum output_kind kind, void (*write)(const void *, FILE *),
                         const void *ctx) {
    FILE *file = output_begin(path, kind);
    write(ctx, file);
    output_end(file, path);
}

static void write_text(const void *text, FILE *out) {
    (void)fputs(text, out);
}

static void write_until_interrupted(const void *text, FILE *out) {
    write_text(text, out);
    (void)fflush(out);
    (void)raise(SIGTERM);
}

TEST(a_signal_in_mid_write_ends_us_and_leaves_only_the_old_file) {
    char folder[] = "/tmp/baretick-XXXXXX", path[64], old[16];
    assert_non_null(mkdtemp(folder));
    text_format(path, sizeof path, "%s/table.csv", folder);
    output_write(path, OUTPUT_TABLE, write_text, "name,timer,");
    (void)fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        output_write(path, OUTPUT_TABLE, write_until_interrupted, "new");
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
    read_first_line(path, old, sizeof old);
    assert_string_equal(old, "name,timer,");
    assert_int_equal(remove(path), 0);
    assert_int_equal(rmdir(folder), 0);
}
