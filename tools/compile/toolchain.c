#include "tools/compile/toolchain.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tools/assembly/words.h"

enum { LINES_RELAYED = 30 };

void command_add_split(struct command_line *line, const char *text) {
    for (struct span rest = span_of(text); rest.length > 0;) {
        struct span word = span_cut(&rest, " \t\r\n", NULL);
        if (word.length > 0)
            COMMAND_ADD(line, allocate_text("%.*s", (int)word.length, word.start));
    }
}

const char *command_path(const char *path) {
    return text_holds("-@=$", path[0]) ? allocate_text("./%s", path) : path;
}

struct command_line compiler_command(void) {
    struct command_line line = {0};
    const char *chosen = getenv("CC");
    command_add_split(&line, chosen ? chosen : "");
    if (line.count == 0)
        COMMAND_ADD(&line, "cc");
    return line;
}

bool toolchain_run(const struct command_line *line, const char *package, size_t limit_bytes, char **messages) {
    struct rlimit saved;
    getrlimit(RLIMIT_FSIZE, &saved);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit_bytes, saved.rlim_max});
    (void)signal(SIGXFSZ, SIG_IGN);
    bool succeeded = process_run(line->words, package, NULL, messages);
    setrlimit(RLIMIT_FSIZE, &saved);
    return succeeded;
}

void toolchain_relay(const char *messages) {
    struct sink errors = file_sink(stderr);
    struct span rest = span_of(messages);
    for (size_t shown = 0; rest.length > 0 && shown < LINES_RELAYED; shown++) {
        struct span line = span_cut(&rest, "\n", NULL);
        sink_line(&errors, "%.*s", (int)line.length, line.start);
    }
}

char *toolchain_objdump(const char *path, const char *const *flags) {
    struct command_line line = {0};
    struct memory_file listing = memory_file(NULL, 0);
    char *messages;
    size_t length;
    COMMAND_ADD(&line, "objdump", "-M", "intel", "--no-show-raw-insn", "--demangle", path);
    command_add(&line, flags);
    bool listed = process_run(line.words, "binutils", &listing, &messages);
    char *text = listed ? read_file(listing.path, (size_t)lseek(listing.fd, 0, SEEK_END), &length) : NULL;
    if (!text)
        die(EXIT_FELL_SHORT, "objdump failed: %s", messages);
    close(listing.fd);
    free(messages);
    return text;
}

/* Instructions and labels only: the headings name a file that has no name. */
static void print_instructions(char *listing) {
    for (char *row = strtok(listing, "\n"); row; row = strtok(NULL, "\n"))
        if (row[0] == ' ' || (strstr(row, ">:") && !strstr(row, "<.")))
            printf("%s\n", row);
    printf("\n");
    free(listing);
}

void toolchain_disassemble_range(const char *path, uint64_t start, uint64_t stop) {
    print_instructions(toolchain_objdump(path, (const char *[]){"-d", kept_text("--start-address=%ju", start),
                                                                kept_text("--stop-address=%ju", stop), NULL}));
}

void toolchain_disassemble_code(const char *title, struct code code) {
    struct memory_file file = memory_file(code.bytes, code.length);
    printf("%s:\n", title);
    print_instructions(toolchain_objdump(file.path, (const char *[]){"-D", "-bbinary", "-mi386:x86-64", NULL}));
    close(file.fd);
}

char *read_source(const char *path) {
    size_t length;
    char *text = read_file(path, SOURCE_LIMIT_BYTES, &length);
    if (!text)
        die(EXIT_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    if (length > SOURCE_LIMIT_BYTES)
        die(EXIT_BAD_INPUT, "%s is larger than the limit of %zu MiB", path, SOURCE_LIMIT_BYTES / MIB);
    if (strlen(text) < length)
        die(EXIT_BAD_INPUT, "%s holds NUL bytes, as UTF-16 does; save it as UTF-8", path);
    struct span plain = text_of_file((struct span){text, length});
    return memmove(text, plain.start, plain.length + 1);
}

void plan_set_bytes(struct plan *plan, enum setting_id id, struct code bytes) {
    struct reason why;
    bytes.bytes = memcpy(allocate(bytes.length, 1), bytes.bytes, bytes.length);
    if (!plan_set_code(plan, id, bytes, SOURCE_ARGUMENTS, &why))
        die(EXIT_BAD_INPUT, "%s", why.text);
}
