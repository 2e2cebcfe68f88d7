#include "tools/code/compilers.h"

#include <stdlib.h>
#include <unistd.h>

#include "tools/code/pack.h"
#include "tools/code/rust.h"
#include "tools/code/signature.h"

/* Stands for a file's name in the compiler's messages about an entry. */
#define ENTRY_MARK "baretick's call of "

/* As a system header the glue draws no warnings. With a `probe`, only an object of that name is made, for its types. */
static bool compile_c(struct project *project, struct input *input, struct function *const *functions, size_t count,
                      const char *probe, char **messages) {
    bool cxx = input->language == LANGUAGE_CXX, cuda = input->builder == BUILT_BY_NVCC;
    struct memory_file glue = memory_file(NULL, 0);
    dprintf(glue.fd, "#pragma GCC system_header\n#line 1 \"baretick's glue\"\n%s", cxx ? glue_cxx : glue_c);
    for (size_t i = 0; i < count; i++) {
        const char *name = functions[i]->signature.name;
        size_t number = functions[i]->number;
        dprintf(glue.fd, "#line 1 \"" ABSENT_MARK "\"\nBARETICK_EXISTS(%zu, %s)\n", number, number, name);
        dprintf(glue.fd, "#line 1 \"" ENTRY_MARK "%s\"\nBARETICK_ENTRY(%zu, %s)\n", name, number, name);
    }
    struct command_line line = cuda ? project_nvcc(project) : project_compiler(project, cxx);
    COMMAND_ADD(&line, "-include", command_path(input->path), "-include", glue.path, "-g", "-c", "-x",
                cuda  ? "cu"
                : cxx ? "c++"
                      : "c",
                "/dev/null", "-o", text_or(probe, input->object), probe && !cuda ? "-fno-lto" : NULL,
                "-gno-split-dwarf");
    /* In version 5, addr2line 2.40 names the wrong file. */
    if ((plan_flag(project->plan, SETTING_LEAK) || linked_copy.fd) && !cuda)
        COMMAND_ADD(&line, "-gdwarf-4");
    bool compiled = run_tool(&line, cuda ? "nvidia-cuda-toolkit" : cxx ? "g++" : "gcc", messages);
    close(glue.fd);
    return compiled;
}

/* From a copy: as takes no byte-order mark, and people leave out the .globl of a label that they only mean to time. */
static bool assemble(struct project *project, struct input *input, char **messages) {
    struct command_line line = project_compiler(project, false);
    struct memory_file copy = project_file(project);
    const char *path = input->path, *slash = strrchr(path, '/');
    bool is_plain = path[strlen(path) - 1] != 'S';
    char symbol[128], *folder = allocate_text("%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    for (char *at = input->text; (at = strstr(at, "\n\t.addrsig")); at++)
        at[2] = '#'; /* Clang's hint for its linker, which GNU as does not know. */
    dprintf(copy.fd, "# 1 \"%s\"\n%s\n", strpbrk(path, "\"\\\n") ? "input" : path,
            text_of_file(span_of(input->text)).start);
    for (const struct function *f = project->functions; f < project->functions + project->function_count; f++)
        if (!strchr(f->signature.name, ':'))
            dprintf(copy.fd, ".ifdef \"%s\"\n.globl \"%s\"\n.endif\n", f->signature.name, f->signature.name);
    text_format(symbol, sizeof symbol, "-Wa,--defsym,%s", text_or(project->macro, ""));
    COMMAND_ADD(&line, "-I", folder, "-c", "-x", is_plain ? "assembler" : "assembler-with-cpp", copy.path, "-o",
                input->object, is_plain && project->macro ? symbol : NULL);
    bool assembled = run_tool(&line, "gcc", messages);
    free(folder);
    return assembled;
}

static bool compile(struct project *project, struct input *input, struct function *const *functions, size_t count,
                    const char *probe, char **messages) {
    if (input->language == LANGUAGE_RUST)
        return compile_rust(project, input, functions, count, probe, messages);
    text_format(input->object, sizeof input->object, "%s/%zu.o", project_folder(project),
                (size_t)(input - project->inputs));
    return input->language == LANGUAGE_ASSEMBLY ? assemble(project, input, messages)
                                                : compile_c(project, input, functions, count, probe, messages);
}

/* Passes on what the compiler said, which is freed. */
static void relay(const struct input *input, bool compiled, char *messages) {
    (void)fputs(messages, stderr);
    if (!compiled && strstr(messages, ENTRY_MARK))
        die(EXIT_BAD_INPUT,
            "%s does not compile with a call of the function. An overload, a template or one with another calling "
            "convention has to be called from a plain function",
            input->path);
    if (!compiled)
        die(EXIT_BAD_INPUT, "%s does not compile", input->path);
    free(messages);
}

/* Keeps the functions about whose existence the compiler has not complained. */
static size_t drop_absent(struct function **functions, size_t count, const char *messages) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        char mark[sizeof ABSENT_MARK + 8];
        text_format(mark, sizeof mark, ABSENT_MARK, functions[i]->number);
        if (!strstr(messages, mark))
            functions[kept++] = functions[i];
    }
    return kept;
}

static bool read_signatures(const struct input *input, const char *object, struct function **functions, size_t count) {
    struct debug_info info = debug_info_read(object, input->language == LANGUAGE_RUST);
    bool read = true;
    for (size_t i = 0; i < count && read; i++)
        read = functions[i]->declared = signature_read(&info, functions[i]->number, &functions[i]->signature);
    debug_info_free(&info);
    return read;
}

/* Rust's entries are written from the signatures, so there a probe comes first. C needs one only where its flags leave
 * the object without debugging information. */
void compile_input(struct project *project, struct input *input) {
    struct function *wanted[FUNCTIONS_LIMIT + 1];
    bool is_rust = input->language == LANGUAGE_RUST;
    char *probe = allocate_text("%s/probe.o", project_folder(project)), *messages;
    size_t asked = 0;
    for (size_t i = 0; i < project->function_count && input->language != LANGUAGE_ASSEMBLY; i++)
        if (!project->functions[i].declared)
            wanted[asked++] = &project->functions[i];
    bool compiled = compile(project, input, wanted, asked, is_rust ? probe : NULL, &messages);
    size_t count = compiled ? asked : drop_absent(wanted, asked, messages);
    if (count < asked) {
        free(messages);
        compiled = compile(project, input, wanted, count, is_rust ? probe : NULL, &messages);
    }
    if (compiled && is_rust)
        messages[0] = '\0'; /* Its warnings come again. */
    relay(input, compiled, messages);
    if (count > 0 && !read_signatures(input, is_rust ? probe : input->object, wanted, count) &&
        !(compile(project, input, wanted, count, probe, &messages) && read_signatures(input, probe, wanted, count)))
        die(EXIT_BAD_INPUT, "readelf finds no debugging information in what %s became; look at --cflags", input->path);
    if (is_rust) {
        compiled = compile(project, input, wanted, count, NULL, &messages);
        relay(input, compiled, messages);
    }
    free(probe);
}
