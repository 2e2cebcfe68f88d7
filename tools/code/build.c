#include "tools/code/build.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel/measure/base/maths.h"
#include "kernel/measure/functions/check.h"
#include "kernel/measure/sampling/scheduler.h"
#include "tools/code/compilers.h"
#include "tools/code/link.h"
#include "tools/code/lone_function.h"
#include "tools/support/plan_text.h"
#include "tools/support/process.h"

enum { MACRO_BYTES = SWEEP_NAME_BYTES + 32, RIVALS_LIMIT = PAIRED_LIMIT, AT_ONCE_LIMIT = 16 };

/* One way to build the code, which is built so once for each value of a sweep. */
struct variant {
    const char *files, *cc, *cflags; /* The last two may be NULL. */
    const char *functions;
    char name[sizeof(((struct executable_header *)0)->rival)];
};

/* A build in a process of its own. What it prints waits for its turn. */
struct build {
    pid_t pid;
    struct memory_file executable, output, errors;
};

void refuse_shared_libraries(const struct plan *plan) {
    struct executable executable;
    for (struct code row = plan_bytes(plan, SETTING_CODE_BASE64); executable_take(&row, &executable);)
        if (executable.header.linking == LINKED_SHARED)
            die(EXIT_BAD_INPUT, "the code needs shared libraries (%s), so it runs only on this machine, under Linux",
                executable.header.libraries);
}

static const char *write_macro(char macro[MACRO_BYTES], const char *name, const struct number *value) {
    if (value->whole)
        text_format(macro, MACRO_BYTES, "%s=%s%ju", name, value->real < 0 ? "-" : "", value->magnitude);
    else
        text_format(macro, MACRO_BYTES, "%s=%.17g", name, value->real);
    return macro;
}

static void choose(struct plan *plan, enum setting_id id, const char *value) {
    plan->values[id].source = SOURCE_DEFAULT; /* Or a setting that repeats would add it to the others. */
    if (value)
        plan_set(plan, id, span_of(value), SOURCE_ARGUMENTS, &(struct reason){0});
}

static struct project *compile_all(const struct plan *plan, const char *files, const char *macro, const char *names) {
    static struct project project;
    project_open(&project, plan, files, macro, names);
    for (struct input *input = project.inputs; input < project.inputs + project.input_count; input++)
        if (input->language != LANGUAGE_OBJECT)
            compile_input(&project, input);
    return &project;
}

bool build_program(const struct plan *plan, const char *macro, const char *name, bool is_shared, const char *glue,
                   const char *output) {
    return link_program(compile_all(plan, plan_text(plan, SETTING_C), macro, name),
                        is_shared ? LINKED_SHARED : LINKED_STATIC, glue, output);
}

/* `macro` is NAME=VALUE, or NULL. */
static struct build start_build(struct plan *plan, const struct variant *variant, const char *macro) {
    struct build build = {0, memory_file(NULL, 0), memory_file(NULL, 0), memory_file(NULL, 0)};
    build.pid = process_fork();
    if (build.pid != 0)
        return build;
    dup2(build.output.fd, STDOUT_FILENO);
    dup2(build.errors.fd, STDERR_FILENO);
    choose(plan, SETTING_CC, variant->cc);
    choose(plan, SETTING_CFLAGS, variant->cflags);
    struct project *project = compile_all(plan, variant->files, macro, variant->functions);
    project->rival = variant->name;
    struct code executable = link_project(project);
    project_close(project);
    _exit(fflush(stdout) != 0 ||
          write(build.executable.fd, executable.bytes, executable.length) != (ssize_t)executable.length);
}

/* Closes it. For the caller to free. */
static char *pass_on(const struct memory_file *file, FILE *to, size_t *length) {
    char *bytes = read_file(file->path, 2 * PLAN_CODE_LIMIT_BYTES, length);
    if (!bytes)
        die(EXIT_FELL_SHORT, "cannot read what a build made: %s", strerror(errno));
    if (to)
        (void)fwrite(bytes, 1, *length, to);
    close(file->fd);
    return bytes;
}

static void finish_build(const struct build *build, uint64_t sweep_hash, size_t count, FILE *out) {
    int status = process_wait(build->pid);
    size_t length;
    free(pass_on(&build->output, stdout, &length));
    free(pass_on(&build->errors, stderr, &length));
    if (status != 0 && WIFEXITED(status))
        exit(WEXITSTATUS(status));
    if (status != 0)
        die(EXIT_FELL_SHORT, "the build died: %s", strsignal(WTERMSIG(status)));
    char *bytes = pass_on(&build->executable, NULL, &length);
    if (length * count > PLAN_CODE_LIMIT_BYTES)
        die(EXIT_BAD_INPUT,
            "%zu builds of %zu KiB are past the limit of %zu MiB; sweep fewer values, or make them an --arg", count,
            length / KIB, PLAN_CODE_LIMIT_BYTES / MIB);
    memcpy(bytes + offsetof(struct executable_header, sweep_hash), &sweep_hash, sizeof sweep_hash);
    (void)fwrite(bytes, 1, length, out);
    free(bytes);
}

/* Each line of a setting that repeats is one choice, but only for `versus`. Otherwise its lines all count together. */
static size_t list_choices(const struct plan *plan, enum setting_id id, const char *out[RIVALS_LIMIT]) {
    const char *text = plan_text(plan, id);
    size_t count = 0;
    out[0] = text;
    if (id == SETTING_CC && text && strchr(text, '\n') && !plan_flag(plan, SETTING_VERSUS))
        die(EXIT_BAD_INPUT, "only versus takes several --cc");
    for (struct span rest = span_of(text_or(text, "")); plan_flag(plan, SETTING_VERSUS) && rest.length > 0;) {
        struct span line = span_cut(&rest, "\n", NULL);
        if (count == RIVALS_LIMIT)
            die(EXIT_BAD_INPUT, "--%s is given more than the limit of %d times", settings[id].name, RIVALS_LIMIT);
        out[count++] = allocate_text("%.*s", (int)line.length, line.start);
    }
    return larger_size(count, 1);
}

/* Every version by every compiler with every set of flags. Each is named by what varies. */
static size_t list_variants(const struct plan *plan, const char *const *versions, size_t count, struct variant *out) {
    const char *compilers[RIVALS_LIMIT], *flags[RIVALS_LIMIT];
    size_t compiler_count = list_choices(plan, SETTING_CC, compilers),
           flag_count = list_choices(plan, SETTING_CFLAGS, flags);
    size_t total = count * compiler_count * flag_count;
    if (total > RIVALS_LIMIT)
        die(EXIT_BAD_INPUT, "that makes %zu builds to compare; the limit is %d", total, RIVALS_LIMIT);
    for (struct variant *variant = out; variant < out + total; variant++) {
        size_t i = (size_t)(variant - out);
        *variant =
            (struct variant){versions[i / flag_count / compiler_count], compilers[i / flag_count % compiler_count],
                             flags[i % flag_count], text_or(plan_text(plan, SETTING_FUNCTION), "")};
        const char *parts[] = {count > 1 ? variant->files : NULL, compiler_count > 1 ? variant->cc : NULL,
                               flag_count > 1 ? variant->cflags : NULL};
        for (const char **part = parts; part < parts + COUNT_OF(parts); part++)
            if (*part)
                text_append(variant->name, sizeof variant->name - sizeof " (16)", "%s%s", variant->name[0] ? " " : "",
                            *part);
        for (const struct variant *earlier = out; earlier < variant; earlier++)
            if (text_equal(earlier->name, variant->name))
                text_append(variant->name, sizeof variant->name, " (%zu)", i + 1);
    }
    return total;
}

void build_plan_code(struct plan *plan, const char *const *versions, size_t version_count) {
    static struct number_list list;
    static struct variant variants[RIVALS_LIMIT];
    static struct executable executable;
    struct build builds[AT_ONCE_LIMIT] = {0};
    struct sweep_setting sweep = {.count = 1};
    const char *lone[RIVALS_LIMIT] = {NULL};
    char *bytes, macro[MACRO_BYTES];
    bool is_swept = plan_sweep(plan, &sweep);
    size_t length, variant_count = list_variants(plan, versions, version_count, variants),
                   count = variant_count * sweep.count;
    size_t at_once = smaller_size((size_t)sysconf(_SC_NPROCESSORS_ONLN) + 1, AT_ONCE_LIMIT);
    if (is_swept && list_holds("arg bytes", span_of(sweep.name)) && islower((unsigned char)sweep.name[0]))
        die(EXIT_BAD_INPUT, "%s is a name in a function's results; give --%s LIST, or sweep another macro", sweep.name,
            sweep.name);
    if (is_swept)
        number_list_read(sweep.name, span_of(sweep.list), &list, &(struct reason){0});
    if (!plan_given(plan, SETTING_FUNCTION) && variant_count > 1) {
        choose(plan, SETTING_CC, variants->cc);
        choose(plan, SETTING_CFLAGS, variants->cflags);
        lone_functions(plan, versions, version_count, is_swept ? write_macro(macro, sweep.name, list.values) : NULL,
                       lone);
    }
    for (size_t i = 0; i < variant_count; i++)
        variants[i].functions = text_or(lone[i * version_count / variant_count], variants[i].functions);
    FILE *out = open_text(&bytes, &length);
    for (size_t started = 0, finished = 0; finished < count; finished++) {
        for (; started < count && started < finished + at_once; started++)
            builds[started % AT_ONCE_LIMIT] =
                start_build(plan, &variants[started / sweep.count],
                            is_swept ? write_macro(macro, sweep.name, &list.values[started % sweep.count]) : NULL);
        finish_build(&builds[finished % AT_ONCE_LIMIT], sweep.hash, count, out);
    }
    (void)fclose(out);
    plan_set_bytes(plan, SETTING_CODE_BASE64, (struct code){(const uint8_t *)bytes, length});
    free(bytes);
    functions_executable(plan, 0, &executable);
    for (size_t i = 0; i < executable.header.function_count; i++)
        if (!functions_parameter(plan, &executable, i).name &&
            (plan_given(plan, SETTING_ARG) || plan_given(plan, SETTING_BYTES)))
            warn("%s takes no argument, so it is timed once, without one", executable.functions[i].name);
}
