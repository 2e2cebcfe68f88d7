#include "tools/code/link.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/code/pack.h"

/* A function that no source declares gets its entry here. */
static struct memory_file make_start(struct project *project, const char *glue) {
    struct memory_file file = project_file(project);
    dprintf(file.fd, "%s", glue);
    for (const struct function *f = project->functions; f < project->functions + project->function_count; f++)
        if (!f->declared)
            dprintf(file.fd, "UNDECLARED baretick_function_%zu, \"%s\"\n", f->number, f->signature.name);
    return file;
}

/* What the compiler prints if it is given that flag as well. For the caller to free. */
static char *ask(struct command_line line, const char *flag) {
    char *answer;
    COMMAND_ADD(&line, flag, "-x", "c", "/dev/null");
    run_tool(&line, "gcc", &answer);
    return answer;
}

/* Some start-up code belongs to the libraries: Rust's, and that by which -ffast-math flushes subnormal numbers. */
static enum linking least_linking(const struct project *project) {
    if (project_has_cuda(project)) /* Its runtime loads the driver. */
        return LINKED_SHARED;
    char *commands = ask(project_compiler(project, false), "-###");
    bool needs_libraries = plan_given(project->plan, SETTING_LINK) || project_has(project, LANGUAGE_RUST) ||
                           strstr(commands, "crtfastmath");
    free(commands);
    return needs_libraries ? LINKED_STATIC : LINKED_ALONE;
}

/* An object may have come from C++, and a compiler named by `cc` may not know that it links some. */
static void add_runtimes(const struct project *project, struct command_line *line) {
    if (project_has(project, LANGUAGE_OBJECT) || project_has(project, LANGUAGE_ASSEMBLY) ||
        plan_given(project->plan, SETTING_CC)) {
        char *path = ask(project_compiler(project, false), "-print-file-name=libstdc++.a");
        COMMAND_ADD(line, "-Wl,--as-needed", path[0] == '/' ? "-lstdc++" : NULL);
        free(path);
    }
    if (project_has_cuda(project)) {
        char *steps = ask(project_nvcc(project), "--dryrun");
        for (const char *at = steps; (at = strstr(at, "\"-L")); at++)
            COMMAND_ADD(line, allocate_text("%.*s", (int)strcspn(at + 1, "\""), at + 1));
        COMMAND_ADD(line, "-lcudart_static", "-lrt");
        free(steps);
    }
    COMMAND_ADD(line, "-pthread", "-lm", "-ldl");
}

/* A library that the linker found has to be found again when the program starts. */
static void add_search_path(struct command_line *line, const char *path, bool is_folder) {
    char *real = realpath(path, NULL);
    if (real && !is_folder)
        *strrchr(real, '/') = '\0';
    if (real)
        COMMAND_ADD(line, "-Xlinker", "-rpath", "-Xlinker", real);
}

static void add_search_paths(struct command_line *line) {
    for (size_t i = 1, count = line->count; i < count; i++) {
        const char *word = line->words[i];
        if (text_equal(line->words[i - 1], "-L") || (strncmp(word, "-L", 2) == 0 && word[2]))
            add_search_path(line, word[0] == '-' ? word + 2 : word, true);
        else if (word[0] != '-' && strstr(word, ".so"))
            add_search_path(line, word, false);
    }
}

/* All code but the libraries' goes in one section, with a page to spare: `slide` bytes of it before the code. */
static struct memory_file make_script(uint32_t slide) {
    struct memory_file file = memory_file(NULL, 0);
    dprintf(file.fd,
            "SECTIONS { " OWN_SECTION " : { . += %u; *(EXCLUDE_FILE(*/lib*.a:* */*crt*.o) .text\n"
            "EXCLUDE_FILE(*/lib*.a:* */*crt*.o) .text.*) KEEP(*(.glue.end)) . += %zu; } } INSERT AFTER .text;\n",
            slide, PAGE_BYTES - slide);
    return file;
}

/* An archive among the files is the user's own code, even if it is named like a library. */
static const char *own_name(struct project *project, const struct input *input) {
    char *name = allocate_text("%s/%zu.a", project_folder(project), (size_t)(input - project->inputs));
    char *real = realpath(input->path, NULL);
    bool renamed = real && fnmatch("*/lib*.a", real, 0) == 0 && (symlink(real, name) == 0 || errno == EEXIST);
    free(real);
    return renamed ? name : command_path(input->path);
}

static bool run_linker(struct project *project, enum linking linking, const char *start, uint32_t slide,
                       const char *output, char **messages) {
    struct memory_file script = make_script(slide);
    bool cxx = project_has(project, LANGUAGE_CXX);
    char roots[(FUNCTIONS_LIMIT + 2) * 48] = "-Wl,--gc-sections,--build-id=none,--wrap=main,-z,noexecstack";
    for (size_t i = 0; i < project->function_count; i++)
        text_append(roots, sizeof roots, ",-u,baretick_function_%zu", i);
    struct command_line line = project_compiler(project, cxx);
    COMMAND_ADD(&line, linking == LINKED_SHARED ? "-pie" : "-static-pie", roots, "-Wno-unused-command-line-argument",
                "-T", script.path, "-o", output, "-x", "assembler", start, "-x", "none", "-Wl,--start-group");
    for (const struct input *input = project->inputs; input < project->inputs + project->input_count; input++)
        COMMAND_ADD(&line, input->language == LANGUAGE_OBJECT ? own_name(project, input) : input->object);
    COMMAND_ADD(&line, "-Wl,--end-group");
    command_add_split(&line, text_or(plan_text(project->plan, SETTING_LINK), ""));
    if (linking == LINKED_SHARED)
        add_search_paths(&line);
    if (linking == LINKED_ALONE)
        COMMAND_ADD(&line, "-nostdlib", "-Wl,-e,baretick_construct", "-Wa,--defsym,ALONE=1", "-lgcc");
    else
        add_runtimes(project, &line);
    bool linked = run_tool(&line, cxx ? "g++" : "gcc", messages);
    close(script.fd);
    return linked;
}

/* A second link, with the code as far on as it can go, shows every place that depends on where the code lies. */
static bool link_twice(struct project *project, enum linking linking, const char *start, char **messages,
                       struct code *out) {
    char *paths[] = {allocate_text("%s/linked", project_folder(project)),
                     allocate_text("%s/slid", project_folder(project))};
    bool linked = run_linker(project, linking, start, 0, paths[0], messages) &&
                  run_linker(project, linking, start, furthest_slide(paths[0]), paths[1], messages) &&
                  pack_executable(project, linking, paths[0], paths[1], out);
    free(paths[0]);
    free(paths[1]);
    return linked;
}

static _Noreturn void explain_failure(const struct project *project, const char *messages) {
    for (const struct function *f = project->functions; f < project->functions + project->function_count; f++) {
        char mark[FUNCTION_NAME_LIMIT + 32];
        text_format(mark, sizeof mark, "undefined reference to `%s'", f->signature.name);
        if (!f->declared && strstr(messages, mark))
            die(EXIT_BAD_INPUT, "%s has no function %s%s", project->files, f->signature.name,
                project_has(project, LANGUAGE_OBJECT) ? " that is global; for one in C++, add its header to --code"
                                                      : "");
    }
    (void)fputs(messages, stderr);
    die(EXIT_BAD_INPUT, "%s does not link%s", project->files,
        strstr(messages, "undefined reference") ? "; add files to --code, or libraries as in --link -lz" : "");
}

/* The linker's first complaint, without its own name. */
static struct span first_error(const char *messages) {
    const char *at = text_or(strstr(messages, "cannot find"), strstr(messages, "undefined reference"));
    struct span rest = span_of(text_or(at, messages));
    return span_cut(&rest, at ? ":\n" : "\n", NULL);
}

struct code link_project(struct project *project) {
    struct memory_file start = make_start(project, glue_start);
    char *messages[LINKED_SHARED + 1] = {NULL};
    struct code packed = {0};
    enum linking linking = least_linking(project);
    for (; !link_twice(project, linking, start.path, &messages[linking], &packed); linking++)
        if (linking == LINKED_SHARED)
            explain_failure(project, messages[linking]);
    if (linking == LINKED_SHARED && messages[LINKED_STATIC]) {
        struct span error = first_error(messages[LINKED_STATIC]);
        warn("linked against shared libraries, so it runs only under Linux%s%.*s",
             error.length ? "; a static link gave: " : "", SPAN_ARGUMENTS(error));
    }
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        free(messages[i]);
    return packed;
}

bool link_program(struct project *project, enum linking linking, const char *glue, const char *output) {
    char *messages;
    bool linked = run_linker(project, linking, make_start(project, glue).path, 0, output, &messages);
    free(messages);
    return linked;
}
