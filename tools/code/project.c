#include "tools/code/project.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/code/scratch_folder.h"
#include "tools/support/process.h"

/* Stops a huge array from taking all memory. Rust's standard library alone is tens of MiB before it is linked. */
#define PRODUCT_LIMIT_BYTES (256 * MIB)
#define MESSAGES_LIMIT_BYTES (16 * MIB)
/* Room for the largest executable, written out as a table. */
#define TEXT_LIMIT_BYTES (128 * MIB)

static enum language language_of(const char *path) {
    static const char *const endings[] = {[LANGUAGE_C] = ".c .h .i",
                                          [LANGUAGE_CXX] = ".cc .cpp .cxx .c++ .hpp .hh .cu",
                                          [LANGUAGE_RUST] = ".rs .toml",
                                          [LANGUAGE_ASSEMBLY] = ".s .asm",
                                          [LANGUAGE_OBJECT] = ".o .a .so"};
    const char *dot = strrchr(path, '.');
    for (enum language language = 0; dot && language < COUNT_OF(endings); language++)
        if (list_holds(endings[language], span_of(dot)))
            return language;
    return LANGUAGE_C;
}

static bool is_compiled(const char *bytes) {
    return strncmp(bytes, "\177ELF", 4) == 0 || strncmp(bytes, "!<arch>\n", 8) == 0;
}

static void read_input(struct input *input) {
    struct stat status;
    size_t length;
    bool exists = stat(input->path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        die(EXIT_BAD_INPUT, "--code needs a regular file, and %s is not one", input->path);
    char *head = read_file(input->path, 8, &length);
    if (!head)
        die(EXIT_BAD_INPUT, "cannot read %s: %s", input->path, strerror(errno));
    input->language = is_compiled(head) ? LANGUAGE_OBJECT : language_of(input->path);
    struct span ending = span_of(text_or(strrchr(input->path, '.'), ""));
    input->builder = span_is(ending, ".cu")     ? BUILT_BY_NVCC
                     : span_is(ending, ".toml") ? BUILT_BY_CARGO
                     : span_is(ending, ".rs")   ? BUILT_BY_RUSTC
                                                : BUILT_BY_CC;
    free(head);
    if (input->language == LANGUAGE_OBJECT)
        return;
    if ((size_t)status.st_size > TEXT_LIMIT_BYTES)
        die(EXIT_BAD_INPUT, "%s is larger than the limit of %zu MiB", input->path, TEXT_LIMIT_BYTES / MIB);
    input->text = read_file(input->path, (size_t)status.st_size, &length);
    if (!input->text || strlen(input->text) < length)
        die(EXIT_BAD_INPUT, "%s holds NUL bytes, as UTF-16 does; save it as UTF-8", input->path);
}

static void read_inputs(struct project *project) {
    bool is_one = access(project->files, F_OK) == 0; /* Its name may hold a comma. */
    for (struct span rest = span_of(project->files); rest.length > 0;) {
        struct span name = span_cut(&rest, is_one ? "" : ",", NULL);
        name = is_one ? name : span_trim(name);
        if (name.length == 0)
            continue;
        if (project->input_count == INPUTS_LIMIT)
            die(EXIT_BAD_INPUT, "--code names more than the limit of %d files; put some in an archive", INPUTS_LIMIT);
        struct input *input = &project->inputs[project->input_count++];
        input->path = allocate_text("%.*s", (int)name.length, name.start);
        read_input(input);
    }
    if (project->input_count == 0)
        die(EXIT_BAD_INPUT, "--code names no file");
}

/* Or a path of such names, as C++ and Rust write it. */
static bool is_identifier(struct span word) {
    for (size_t i = 0; i < word.length; i++)
        if (!isalnum((unsigned char)word.start[i]) && !text_holds("_:", word.start[i]))
            return false;
    return !isdigit((unsigned char)word.start[0]) && word.length <= FUNCTION_NAME_LIMIT;
}

static void add_function(struct project *project, const char *flag, struct span word) {
    struct function *function = &project->functions[project->function_count];
    if (!is_identifier(word))
        die(EXIT_BAD_INPUT, "%s: '%.*s' is not a C name of up to %d characters", flag, SPAN_ARGUMENTS(word),
            FUNCTION_NAME_LIMIT);
    text_format(function->signature.name, sizeof function->signature.name, "%.*s", SPAN_ARGUMENTS(word));
    function->number = project->function_count++;
}

static void read_names(struct project *project, const char *names) {
    struct span word, rest = span_of(names);
    for (size_t count = 0; span_next_word(&rest, &word); count++) {
        if (count == FUNCTIONS_LIMIT)
            die(EXIT_BAD_INPUT, "--function names more than the limit of %d functions", FUNCTIONS_LIMIT);
        add_function(project, "--function", word);
        for (size_t i = 0; i < count; i++)
            if (text_equal(project->functions[i].signature.name, project->functions[count].signature.name))
                die(EXIT_BAD_INPUT, "--function names %s twice", project->functions[i].signature.name);
    }
    if (project->function_count == 0)
        die(EXIT_BAD_INPUT, "--code needs --function NAME, to say which function to time");
    if (plan_given(project->plan, SETTING_SETUP))
        add_function(project, "--setup", span_of(plan_text(project->plan, SETTING_SETUP)));
}

void project_open(struct project *project, const struct plan *plan, const char *files, const char *macro,
                  const char *names) {
    *project = (struct project){plan, files, macro, ""};
    read_inputs(project);
    if (names)
        read_names(project, names);
}

void project_close(struct project *project) {
    for (size_t i = 0; i < project->descriptor_count; i++)
        close(project->descriptors[i]);
    for (size_t i = 0; i < project->input_count; i++)
        free(project->inputs[i].text);
    if (project->scratch)
        scratch_folder_remove(project->scratch);
}

bool project_has(const struct project *project, enum language language) {
    for (size_t i = 0; i < project->input_count; i++)
        if (project->inputs[i].language == language)
            return true;
    return false;
}

struct memory_file project_file(struct project *project) {
    struct memory_file file = memory_file(NULL, 0);
    project->descriptors[project->descriptor_count++] = file.fd;
    return file;
}

const char *project_folder(struct project *project) {
    if (!project->scratch)
        project->scratch = scratch_folder_make();
    return project->scratch->path;
}

bool project_has_cuda(const struct project *project) {
    for (size_t i = 0; i < project->input_count; i++)
        if (project->inputs[i].builder == BUILT_BY_NVCC)
            return true;
    return false;
}

const char *project_flags(const struct project *project, enum builder builder) {
    bool only_rust =
        project_has(project, LANGUAGE_RUST) && !project_has(project, LANGUAGE_C) && !project_has(project, LANGUAGE_CXX);
    enum builder taker = project_has_cuda(project) ? BUILT_BY_NVCC : only_rust ? BUILT_BY_RUSTC : BUILT_BY_CC;
    return builder == taker ? text_or(plan_text(project->plan, SETTING_CFLAGS), "") : "";
}

struct command_line project_nvcc(const struct project *project) {
    struct command_line line = {0};
    command_add_split(&line, text_or(getenv("NVCC"), ""));
    if (line.count == 0)
        COMMAND_ADD(&line, "nvcc");
    COMMAND_ADD(&line, "-Xcompiler=-O2,-fPIE,-ffunction-sections,-fdata-sections", project->macro ? "-D" : NULL,
                project->macro);
    command_add_split(&line, project_flags(project, BUILT_BY_NVCC));
    return line;
}

/* With a section for each function, the linker leaves out what is never reached, such as main. */
struct command_line project_compiler(const struct project *project, bool cxx) {
    struct command_line line = {0};
    command_add_split(&line, text_or(plan_text(project->plan, SETTING_CC), text_or(getenv(cxx ? "CXX" : "CC"), "")));
    if (line.count == 0)
        COMMAND_ADD(&line, cxx ? "c++" : "cc");
    COMMAND_ADD(&line, "-O2", "-fPIE", "-ffunction-sections", "-fdata-sections");
    if (project->macro)
        COMMAND_ADD(&line, "-D", project->macro);
    command_add_split(&line, project_flags(project, BUILT_BY_CC));
    if (project->keeps_unused)
        COMMAND_ADD(&line, "-O0", "-fkeep-inline-functions");
    return line;
}

bool run_tool(const struct command_line *line, const char *package, char **messages) {
    struct memory_file log = memory_file(NULL, 0);
    struct rlimit saved;
    size_t length;
    getrlimit(RLIMIT_FSIZE, &saved);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){PRODUCT_LIMIT_BYTES, saved.rlim_max});
    (void)signal(SIGXFSZ, SIG_IGN);
    int status = process_wait(process_start(line->words, package, log.fd, log.fd));
    setrlimit(RLIMIT_FSIZE, &saved);
    *messages = read_file(log.path, MESSAGES_LIMIT_BYTES, &length);
    if (!*messages)
        die(EXIT_FELL_SHORT, "cannot read what %s printed: %s", line->words[0], strerror(errno));
    if (status != 0 && strstr(*messages, strerror(EFBIG)))
        die(EXIT_BAD_INPUT, "the code makes a file of more than %zu MiB; the limit is %zu MiB of code and data",
            PRODUCT_LIMIT_BYTES / MIB, EXECUTABLE_LIMIT_BYTES / MIB);
    close(log.fd);
    return status == 0;
}
