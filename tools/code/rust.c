#include "tools/code/rust.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

/* Only a crate's root reaches its private functions, so the glue goes at the end of a copy. Links to the files beside
 * it let `mod` and `include_bytes!` find them. */
static char *make_crate_folder(struct project *project, const struct input *input, const char *origin) {
    char *folder = allocate_text("%s/crate-XXXXXX", project_folder(project)), *real = realpath(origin, NULL);
    DIR *beside = real ? opendir(real) : NULL;
    if (!mkdtemp(folder) || !beside)
        die(EXIT_FELL_SHORT, "cannot copy %s: %s", input->path, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(beside));) {
        char *from = allocate_text("%s/%s", real, entry->d_name), *to = allocate_text("%s/%s", folder, entry->d_name);
        if (symlink(from, to) != 0 && errno != EEXIST)
            die(EXIT_FELL_SHORT, "cannot make %s: %s", to, strerror(errno));
        free(from);
        free(to);
    }
    closedir(beside);
    free(real);
    return folder;
}

/* For the function with C's convention. A number goes by its bits, since a bool or an enum may lie behind it. */
static void write_type(FILE *file, uint32_t type) {
    uint32_t kind = type_kind(type);
    if (kind == TYPE_VOID || kind == TYPE_SLICE)
        (void)fputs(kind == TYPE_VOID ? "()" : "baretick::Slice", file);
    else if (kind == TYPE_POINTER)
        (void)fputs("*mut u8", file);
    else
        (void)fprintf(file, "%c%u", kind == TYPE_REAL ? 'f' : kind == TYPE_SIGNED ? 'i' : 'u', 8 * type_size(type));
}

static void write_entry(FILE *file, const struct function *function, const char *export) {
    const struct executable_function *signature = &function->signature;
    const char *name = signature->name, *colon = strrchr(name, ':');
    (void)fprintf(file, "baretick_entry!(%s, baretick_function_%zu, %s(", export, function->number,
                  colon ? colon + 1 : name);
    for (size_t i = 0; i < signature->parameter_count; i++) {
        (void)fprintf(file, "%sp%zu: ", i > 0 ? ", " : "", i);
        write_type(file, signature->parameters[i].type);
    }
    (void)fputs(") -> ", file);
    write_type(file, signature->returns);
    (void)fprintf(file, ", %s(crate::%s(",
                  type_kind(signature->returns) == TYPE_SLICE ? "baretick_keep" : "baretick::same", name);
    for (size_t i = 0; i < signature->parameter_count; i++) {
        uint32_t type = signature->parameters[i].type;
        bool is_text = type_kind(type_element(type)) == TYPE_TEXT;
        (void)fprintf(file, "baretick::%s(p%zu), ",
                      type_kind(type) != TYPE_SLICE ? "same"
                      : is_text                     ? "text"
                                                    : "slice",
                      i);
    }
    (void)fputs(")));\n", file);
}

static void write_crate(const char *path, const char *text, struct function *const *functions, size_t count,
                        bool probes, bool edition_2024) {
    unlink(path); /* The link to the user's own file. */
    FILE *file = fopen(path, "wxe");
    if (!file)
        die(EXIT_FELL_SHORT, "cannot write %s: %s", path, strerror(errno));
    (void)fprintf(file, "%s\n%s", text, count > 0 ? glue_rust : "");
    for (size_t i = 0; i < count; i++)
        if (probes)
            (void)fprintf(file, "baretick_exists!(baretick_type_%zu, %s); // " ABSENT_MARK "\n", functions[i]->number,
                          functions[i]->signature.name, functions[i]->number);
        else
            write_entry(file, functions[i], edition_2024 ? "unsafe(no_mangle)" : "no_mangle");
    if (fclose(file) != 0)
        die(EXIT_FELL_SHORT, "cannot write %s: %s", path, strerror(errno));
}

/* Cargo builds the package's library once, and our crate then takes it in as `user`. The profile's lto and panic would
 * bind our crate too. */
static void add_package(struct project *project, const struct input *input, const char *flags,
                        struct command_line *line) {
    char *target = allocate_text("%s/target%zu", project_folder(project), (size_t)(input - project->inputs));
    char *pattern = allocate_text("%s/release/*.rlib", target), *messages = NULL;
    struct command_line cargo = {0};
    glob_t found;
    if (project_flags(project, BUILT_BY_RUSTC)[0]) /* Otherwise those of .cargo/config.toml stand. */
        COMMAND_ADD(&cargo, "env", allocate_text("RUSTFLAGS=%s", flags));
    COMMAND_ADD(&cargo, text_or(getenv("CARGO"), "cargo"), "rustc", "--quiet", "--release", "--lib",
                "--crate-type=rlib", "--config=profile.release.lto=false", "--config=profile.release.panic='unwind'",
                "--manifest-path", input->path, "--target-dir", target);
    if ((access(target, F_OK) != 0 && !run_tool(&cargo, "cargo", &messages)) || glob(pattern, 0, NULL, &found) != 0)
        die(EXIT_BAD_INPUT, "%sCargo did not build a library from %s", text_or(messages, ""), input->path);
    COMMAND_ADD(line, allocate_text("--extern=user=%s", found.gl_pathv[0]),
                allocate_text("-Ldependency=%s/release/deps", target));
    globfree(&found);
    free(messages);
    free(pattern);
    free(target);
}

/* As Cargo's release profile. A macro becomes a variable of the environment, for env!. */
bool compile_rust(struct project *project, struct input *input, struct function *const *functions, size_t count,
                  const char *probe, char **messages) {
    const char *slash = strrchr(input->path, '/'), *name = slash ? slash + 1 : input->path;
    bool is_package = input->builder == BUILT_BY_CARGO;
    char *origin = allocate_text("%.*s", (int)(name - input->path), input->path);
    char *folder = make_crate_folder(project, input, origin[0] ? origin : ".");
    char *root = allocate_text("%s/%s", folder, name), *remap = allocate_text("%s/=%s", folder, origin);
    char *flags = allocate_text("%s %s", text_or(getenv("RUSTFLAGS"), ""), project_flags(project, BUILT_BY_RUSTC));
    char crate[32];
    text_format(crate, sizeof crate, "code%zu", (size_t)(input - project->inputs));
    text_format(input->object, sizeof input->object, "%s/%s.a", project_folder(project), crate);
    write_crate(root, is_package ? "#[allow(unused_imports)] use user::*;" : input->text, functions, count,
                probe != NULL, strstr(flags, "edition=2024") || strstr(flags, "edition 2024"));
    if (project->macro)
        putenv((char *)project->macro);
    struct command_line line = {0};
    COMMAND_ADD(&line, text_or(getenv("RUSTC"), "rustc"), "--crate-type=staticlib", "--crate-name", crate,
                "-Copt-level=3", "-Adead-code", "--cap-lints=warn", "--remap-path-prefix", remap, "-o",
                text_or(probe, input->object), root, strstr(flags, "--edition") ? NULL : "--edition=2021");
    COMMAND_ADD(&line, plan_flag(project->plan, SETTING_LEAK) ? "-Cdebuginfo=1" : NULL);
    command_add_split(&line, flags);
    if (probe)
        COMMAND_ADD(&line, "--emit=obj", "-Copt-level=0", "-Cdebuginfo=2", "-Ccodegen-units=1", "-Clto=off");
    if (is_package)
        add_package(project, input, flags, &line);
    bool compiled = run_tool(&line, "rustc", messages);
    char *texts[] = {origin, folder, root, remap, flags};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    return compiled;
}
