#include "tools/memcheck/memcheck.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel/measure/functions/buffers.h"
#include "kernel/measure/functions/check.h"
#include "tools/assembly/words.h"
#include "tools/code/build.h"
#include "tools/code/scratch_folder.h"
#include "tools/compile/toolchain.h"
#include "tools/support/process.h"

extern const char glue_memcheck[];

/* Both programs map the script here, so that its pointers hold. Valgrind leaves this address free. */
#define SCRIPT_ADDRESS 0x400000000U
/* In the log, between the start-up and the calls. */
#define MARK "baretick calls\n"
enum { EXIT_FINISHED = 77, EXIT_NO_VALGRIND, USUAL_SECONDS = 60 };

/* What main.inc is to do. The buffers follow, from the next page on. */
struct script {
    uint64_t base; /* Of the program, which writes it. */
    char mark[sizeof MARK];
    struct arguments arguments, setup_arguments;
};

struct subject {
    const char *name;
    char macro[SWEEP_NAME_BYTES + 64]; /* Empty without a sweep. */
    struct executable executable;
    struct memory_file script, log;
    size_t script_bytes;
    char *program;
};

static struct script *write_script(const struct plan *plan, struct subject *subject, const struct value *params) {
    static struct number_list n;
    static struct input input;
    const struct executable *executable = &subject->executable;
    size_t index = 0;
    char text[64] = "";
    while (index + 1 < executable->header.function_count &&
           !text_equal(executable->functions[index].name, subject->name))
        index++;
    value_describe(value_get(params, plan_given(plan, SETTING_BYTES) ? "bytes" : "arg"), text, sizeof text);
    bool has_n = number_list_read("n", span_of(text), &n, &(struct reason){0});
    input_read(&input, plan, executable, index, has_n ? n.values : NULL, &(struct reason){0});
    subject->script_bytes = PAGE_BYTES + buffers_memory(&input);
    struct script *script = mmap((void *)SCRIPT_ADDRESS, subject->script_bytes, PROT_READ | PROT_WRITE,
                                 MAP_SHARED | MAP_FIXED_NOREPLACE, subject->script.fd, 0);
    if (script == MAP_FAILED || ftruncate(subject->script.fd, (off_t)subject->script_bytes) != 0)
        die(EXIT_FELL_SHORT, "there is no memory for the buffers that memcheck is to follow");
    uint8_t *end = (uint8_t *)script + PAGE_BYTES;
    for (struct buffer *buffer = input.buffers; buffer < input.buffers + input.buffer_count; buffer++) {
        buffer->start = end;
        end += align_up(buffer->size_bytes + 1, PAGE_BYTES);
    }
    *script = (struct script){0, MARK};
    buffers_fill(&input, 0, PATTERN_RANDOM);
    input_arguments(&input, &executable->functions[index], &script->arguments);
    input_arguments(&input,
                    &executable->functions[executable->header.has_setup ? executable->header.function_count : index],
                    &script->setup_arguments);
    return script;
}

/* For a child process, which then needs no tidying. The compiler's messages have been shown once already. */
static bool build(const struct plan *plan, const struct subject *subject) {
    const struct executable_header *header = &subject->executable.header;
    char *glue = allocate_text(
        "SCRIPT = %#jx; SCRIPT_BYTES = %zu; SECRET = %zu; MARK = %zu; ARGUMENTS = %zu; SETUP_ARGUMENTS = %zu\n"
        "STACK = %zu; STACK_BYTES = %zu; FINISHED = %d; FUNCTION = baretick_function_0; SETUP = baretick_%s\n%s",
        SCRIPT_ADDRESS, subject->script_bytes, PAGE_BYTES, offsetof(struct script, mark),
        offsetof(struct script, arguments), offsetof(struct script, setup_arguments), offsetof(struct arguments, stack),
        sizeof(struct arguments){0}.stack, EXIT_FINISHED, header->has_setup ? "function_1" : "no_setup", glue_memcheck);
    return build_program(plan, subject->macro[0] ? subject->macro : NULL, subject->name,
                         header->linking == LINKED_SHARED, glue, subject->program);
}

/* Valgrind gets a copy without debugging information, since it gives up on some. It takes fresh memory from the break
 * for undefined, unless glibc fills that. */
static _Noreturn void run_child(const struct plan *plan, const struct subject *subject) {
    char *copy = allocate_text("%s-stripped", subject->program), *messages;
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    if (!build(plan, subject) ||
        !process_run((const char *[]){"objcopy", "-g", subject->program, copy, NULL}, "binutils", NULL, &messages))
        _exit(EXIT_FELL_SHORT);
    dup2(subject->script.fd, STDIN_FILENO);
    setenv("MALLOC_PERTURB_", "255", 1);
    alarm((unsigned)(plan_given(plan, SETTING_TIMEOUT) ? plan_number(plan, SETTING_TIMEOUT) + 1 : USUAL_SECONDS));
    execlp("valgrind", "valgrind", "--command-line-only=yes", "-v", "-v", "--default-suppressions=no",
           "--track-origins=yes", "--vgdb=no", "--error-limit=no", "--show-error-list=no",
           allocate_text("--log-fd=%d", dup(subject->log.fd)), copy, NULL);
    _exit(EXIT_NO_VALGRIND);
}

/* The file that is mapped there. Makes the address one within it. */
static struct reason find_file(const struct subject *subject, const char *log, uint64_t base, uint64_t *address) {
    struct reason file;
    uint64_t shift = base, in_file, in_memory;
    char path[sizeof file.text];
    fail(&file, "%s", subject->program);
    for (const char *at = log; (at = strstr(at, "Reading syms from ")); at++) {
        /* NOLINTNEXTLINE(cert-err34-c) */
        if (sscanf(at, "Reading syms from %399[^\n] %*s svma %jx, avma %jx", path, &in_file, &in_memory) == 3 &&
            in_memory <= *address && in_memory - in_file > shift) {
            shift = in_memory - in_file;
            fail(&file, "%s", path);
        }
    }
    *address -= shift;
    return file;
}

static void name_instruction(const char *file, uint64_t address, struct value *record) {
    char *listing = toolchain_objdump(file, (const char *[]){"-d", kept_text("--start-address=%ju", address),
                                                             kept_text("--stop-address=%ju", address + 15), NULL});
    struct span rest = span_of(text_or(strstr(listing, ":\t"), ":\t") + 2), line = span_cut(&rest, "<#\n", NULL);
    struct span mnemonic = span_cut(&line, " ", NULL);
    value_set_format(record, "instruction", "%.*s %.*s", SPAN_ARGUMENTS(mnemonic), SPAN_ARGUMENTS(span_trim(line)));
    free(listing);
}

/* The innermost line that is the user's, and not one of the system's or of Rust's library. */
static bool name_line(const char *file, uint64_t address, struct reason *function, struct value *record) {
    char *lines;
    process_run((const char *[]){"addr2line", "-fiC", "-e", file, kept_text("%#jx", address), NULL}, "binutils", NULL,
                &lines);
    for (struct span rest = span_of(lines); rest.length > 0 && !value_get(record, "where");) {
        struct span name = span_cut_line(&rest), place = span_cut_line(&rest);
        if (!function->text[0])
            fail(function, "%.*s", SPAN_ARGUMENTS(name));
        const char *path = kept_text("%.*s", (int)place.length, place.start), *line = text_or(strrchr(path, ':'), ":0");
        if (path[0] == '/' && !strstr(path, "/usr/include/") && !strstr(path, "/usr/lib") && !strstr(path, "/rustc/") &&
            line[1] > '0' && line[1] <= '9')
            value_set_format(record, "where", "%.*s, in %s", (int)strcspn(strrchr(path, '/') + 1, " "),
                             strrchr(path, '/') + 1, function->text);
    }
    free(lines);
    return value_get(record, "where");
}

/* `error` is memcheck's paragraph: the complaint, and then the frames from the innermost. */
static void report_leak(const struct subject *subject, const char *log, uint64_t base, const char *error,
                        struct value *record) {
    struct reason function = {""};
    value_set_text(record, "verdict", "leak");
    value_set_text(record, "cause", error[0] == 'C' ? "branch" : "address");
    for (const char *frame = error; (frame = strstr(frame + 1, " 0x"));) {
        uint64_t address = strtoull(frame, NULL, 16);
        struct reason file = find_file(subject, log, base, &address);
        if (!value_get(record, "instruction"))
            name_instruction(file.text, address, record);
        if (name_line(file.text, address, &function, record))
            return;
    }
    value_set_text(record, "where", function.text);
}

static const char *why_unfinished(int status, const char *log) {
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NO_VALGRIND)
        return "it is not installed (on Debian it is in the package valgrind)";
    if (strstr(log, "unhandled instruction"))
        return "it does not know one of the instructions, as with AVX-512; build with other --cflags";
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return "it took too long; give a smaller buffer or a larger --timeout";
    bool has_finished = WIFEXITED(status) && WEXITSTATUS(status) == EXIT_FINISHED && strstr(log, MARK);
    return has_finished ? NULL : "its program did not build, or did not return";
}

static void conclude(const struct subject *subject, int status, uint64_t base, struct value *record) {
    char *log = read_file(subject->log.path, SOURCE_LIMIT_BYTES, &(size_t){0});
    const char *trouble = why_unfinished(status, text_or(log, ""));
    for (const char *at = strstr(text_or(log, ""), MARK);
         at && !value_get(record, "where") && (at = strstr(at + 1, "== "));) {
        if (strncmp(at + 3, "Conditional jump", 16) != 0 && strncmp(at + 3, "Use of uninit", 13) != 0)
            continue;
        char *error = strndup(at + 3, (size_t)(text_or(strstr(at, "== \n"), at + 3) - at) - 3),
             *origin = strstr(error, "was created");
        if (origin && !strstr(origin, "client request")) {
            trouble = "the function depends on memory that it has not initialised";
        } else {
            *(origin ? origin : strchr(error, '\0')) = '\0';
            report_leak(subject, log, base, error, record);
        }
        free(error);
    }
    free(log);
    bool is_found = value_get(record, "where");
    value_set_flag(record, "memcheck", is_found || !trouble);
    if (is_found)
        value_set_format(
            record, "reason",
            "memcheck found that the %s in '%s' depends on the secret, at %s; the timing test gave t = %.1f",
            value_text(record, "cause", ""), value_text(record, "instruction", "?"), value_text(record, "where", ""),
            value_number(record, "t"));
    else if (trouble)
        value_set_format(record, "reason",
                         "that is the timing test alone. Valgrind's memcheck could not follow the secret: %s", trouble);
    else
        value_set_text(record, "reason",
                       "memcheck found no branch or address that depends on the secret; operands, "
                       "such as a division's, were tested by the clock only");
    if (!trouble && !value_text_is(record, "verdict", "leak"))
        value_set_text(record, "verdict", "none-found");
}

void memcheck_follow(const struct plan *plan, struct value *record) {
    const struct value *params = value_get(record, "params");
    struct scratch_folder *folder = scratch_folder_make();
    struct subject subject = {value_text(record, "name", "c.") + strlen("c."), .script = memory_file(NULL, 0),
                              memory_file(NULL, 0), .program = allocate_text("%s/program", folder->path)};
    struct sweep_setting sweep;
    if (plan_sweep(plan, &sweep)) {
        text_format(subject.macro, sizeof subject.macro, "%s=", sweep.name);
        value_describe(value_get(params, sweep.name), subject.macro, sizeof subject.macro);
    }
    functions_executable(plan, 0, &subject.executable);
    struct script *script = write_script(plan, &subject, params);
    pid_t pid = process_fork();
    if (pid == 0)
        run_child(plan, &subject);
    int status = process_wait(pid);
    conclude(&subject, status, script->base, record);
    munmap(script, subject.script_bytes);
    close(subject.script.fd);
    close(subject.log.fd);
    free(subject.program);
    scratch_folder_remove(folder);
}
