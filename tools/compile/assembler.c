#include "tools/compile/assembler.h"

#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/compile/toolchain.h"

/* One run of the assembler takes twice as many values as the last, until its object is this large. */
#define BATCH_BYTES (512 * KIB)

struct assembly assembly_begin(const struct plan *plan, const char *what, struct location start) {
    struct assembly assembly = {what, {start, .folder = "."}, .values = kept(sizeof(struct number_list))};
    bool is_file = start.unit == LINE_OF_FILE || start.unit == LINE_OF_PREPROCESSED;
    bool is_nasm = plan_is(plan, SETTING_SYNTAX, "nasm") || (is_file && matches(what, "\\.asm$"));
    if (is_file)
        assembly.reading.folder = command_path(dirname(kept_text("%s", what)));
    assembly.reading.syntax = plan_is(plan, SETTING_SYNTAX, "intel") ? SYNTAX_INTEL
                              : plan_is(plan, SETTING_SYNTAX, "att") ? SYNTAX_ATT
                              : is_nasm                              ? SYNTAX_NASM
                                                                     : SYNTAX_UNKNOWN;
    if (plan_sweep(plan, &assembly.sweep)) {
        assembly.reading.constant = kept_text("%s", assembly.sweep.name);
        parameter_values(plan, &(struct parameter){assembly.sweep.name}, assembly.values);
    }
    return assembly;
}

void assembly_set_symbol(const struct assembly *assembly, struct source_file *source, size_t index) {
    const struct number *value = &assembly->values->values[index];
    const char *name = assembly->sweep.name,
               *number = kept_text("%s%" PRIu64, value->real < 0 ? "-" : "", value->magnitude);
    if (assembly->sweep.count == 0)
        return;
    if (is_reserved(span_of(name)))
        die(EXIT_BAD_INPUT, "--sweep: the assembler has a meaning of its own for %s; choose another name", name);
    if (!value->whole)
        die(EXIT_BAD_INPUT, "--sweep: an assembler's symbol is a whole number, which %g is not", value->real);
    source_add_text(source, NULL, kept_text(source->is_nasm ? "%%assign %s %s" : ".set %s, %s", name, number));
    source->remark = kept_text(", with %s=%s", name, number);
}

struct object assembly_run(const struct assembly *assembly, const struct found *found, size_t first, size_t count,
                           const Elf64_Shdr **section) {
    struct source_file source;
    bool is_nasm = found->syntax == SYNTAX_NASM;
    source_begin(&source, is_nasm);
    for (size_t i = first; i < first + count; i++) {
        assembly_set_symbol(assembly, &source, i);
        source_add_text(&source, NULL, is_nasm ? "" : "BARETICK_PART");
        source_add_found(&source, found);
    }
    struct object object = object_assemble(assembly->what, &source, assembly->reading.folder);
    *section = is_nasm ? object.elf.sections + 1 : object_next_part(&object, object.elf.sections);
    return object;
}

void assembly_remark(const char *what, const struct found *found) {
    if (found->is_listing)
        object_check_listing(found);
    if (found->dropped_comments)
        warn("%s: each ; is taken to start a comment, as in NASM", what);
}

/* As comments, the preprocessor's lines would leave both sides of an #if in. */
static void read_or_die(struct assembly *assembly, const char *text) {
    struct context context = {0};
    struct reason why;
    for (struct span rest = span_of(text); rest.length > 0;) {
        struct span line = span_trim(span_cut_line(&rest)), word = span_cut(&line, BLANKS, NULL);
        if (list_holds("#endif #define #include", word))
            die(EXIT_BAD_INPUT,
                "%s: %.*s is for the C preprocessor, and the assembler would take it for a comment; pass the text "
                "through 'cc -E -x assembler-with-cpp' first",
                assembly->what, SPAN_ARGUMENTS(word));
    }
    if (!found_read(span_of(text), &assembly->reading, &context, &assembly->found, &why))
        die(EXIT_BAD_INPUT, "%s", why.text);
    if (!found_mentions(&assembly->found, assembly->reading.constant))
        assembly->sweep = (struct sweep_setting){0};
}

static struct code assemble_part(const struct plan *plan, const struct assembly *assembly, struct packed *packed,
                                 bool is_body) {
    size_t count = larger_size(assembly->sweep.count, 1);
    bool repeats = count > 1 && found_can_repeat(&assembly->found);
    for (size_t batch = 1; packed->count < count; batch = smaller_size(batch, count - packed->count)) {
        const Elf64_Shdr *section;
        struct object object = assembly_run(assembly, &assembly->found, packed->count, batch, &section);
        for (size_t i = 0; i < batch; i++, section = object_next_part(&object, section)) {
            if (section == object.elf.sections_end)
                die(EXIT_BAD_INPUT, "%s: a directive in it hides the text that follows", assembly->what);
            packed_add(packed, assembly->what, &object, section, 0);
        }
        batch = repeats && object.size_bytes < BATCH_BYTES ? 2 * batch : (batch + 1) / 2;
        object_free(&object);
    }
    if (packed->longest == 0)
        die(EXIT_BAD_INPUT, "%s holds no instructions", assembly->what);
    assembly_remark(assembly->what, &assembly->found);
    packed_remark(packed, assembly->what, is_body, plan_flag(plan, SETTING_DISASSEMBLE) ? assembly->what : NULL);
    return packed_finish(packed, assembly->sweep.hash);
}

static struct assembly read_flag(const struct plan *plan, const char *what, const char *text,
                                 bool semicolons_separate) {
    struct span lines = span_trim(span_of(text));
    if (strchr(text, '.') && !strpbrk(text, " \t\n;") && access(text, R_OK) == 0)
        die(EXIT_BAD_INPUT, "%s takes text, not the name of a file; write %s \"$(cat %s)\"", what, what, text);
    span_cut_line(&lines);
    struct assembly assembly =
        assembly_begin(plan, what, (struct location){what, lines.length > 0 ? LINE_OF_TEXT : STATEMENT_OF_TEXT, 1});
    assembly.reading.semicolons_separate = semicolons_separate;
    read_or_die(&assembly, text);
    return assembly;
}

void assemble_into(struct plan *plan, enum setting_id to, const char *what, const char *text,
                   bool semicolons_separate) {
    struct assembly assembly = read_flag(plan, what, text, semicolons_separate);
    bool is_body = to == SETTING_ASM_HEX;
    struct packed packed = {{is_body && !plan_given(plan, SETTING_C) ? plan_text(plan, SETTING_FUNCTION) : NULL}};
    struct code code = assemble_part(plan, &assembly, &packed, is_body);
    const struct part *first = &packed.first.part;
    bool is_plain = assembly.sweep.count == 0 && first->linkage.alignment == 1 && first->linkage.fixups.length == 0;
    plan_set_bytes(plan, to, is_plain ? first->code : code);
}

/* Assembles the file for the first value, to see what its function needs. */
static bool try_file(const struct plan *plan, const char *path, struct assembly *out, struct linked *linked,
                     struct reason *why) {
    const Elf64_Shdr *section;
    char *text = read_source(path);
    *out = assembly_begin(plan, path, (struct location){path, LINE_OF_FILE, 1});
    read_or_die(out, text);
    struct object object = assembly_run(out, &out->found, 0, 1, &section);
    linked->function.name = plan_text(plan, SETTING_FUNCTION);
    bool good = link_part(&object, section, path, linked, why);
    object_free(&object);
    free(text);
    return good;
}

bool needs_linking(const struct plan *plan, const char *path) {
    struct reason why;
    char *text = read_source(path);
    bool needs = strstr(text, "@function") && strstr(text, ".ident") &&
                 !try_file(plan, path, &(struct assembly){0}, &(struct linked){0}, &why) &&
                 !strstr(why.text, "--function");
    free(text);
    return needs;
}

void assemble_files(struct plan *plan, const char *const *paths, const char *const *names, size_t count) {
    static const enum setting_id inits[PART_COUNT] = {
        [PART_INIT] = SETTING_INIT, [PART_LATE_INIT] = SETTING_LATE_INIT, [PART_ONE_TIME_INIT] = SETTING_ONE_TIME_INIT};
    struct assembly *bodies = kept(count * sizeof *bodies);
    struct code parts[PART_COUNT], entries = {0};
    struct linked alike = {0}; /* It gathers what the calls of all the files need. */
    bool must_call = false;
    struct reason why;
    for (size_t i = 0; i < count; i++) {
        if (!try_file(plan, paths[i], &bodies[i], &alike, &why))
            die(EXIT_BAD_INPUT, "%s", why.text);
        must_call |= alike.function.form == FORM_CALLED;
    }
    alike.function.form = must_call ? FORM_CALLED : FORM_PLAIN;
    alike.function.has_padding = false;
    for (size_t i = 0; i < PART_COUNT; i++) {
        parts[i] = packed_finish(&(struct packed){0}, 0);
        if (i == PART_BODY || !plan_given(plan, inits[i]))
            continue;
        struct assembly init =
            read_flag(plan, kept_text("--%s", settings[inits[i]].name), plan_text(plan, inits[i]), false);
        parts[i] = assemble_part(plan, &init, &(struct packed){0}, false);
        plan->values[inits[i]] = (struct plan_value){0};
    }
    for (size_t i = 0; i < count; i++) {
        parts[PART_BODY] = assemble_part(plan, &bodies[i], &(struct packed){alike.function}, true);
        packed_append(&entries, (struct packed_snippet){.instructions = 1}, names[i], parts);
    }
    plan_set_bytes(plan, SETTING_SNIPPETS_HEX, entries);
    plan->values[SETTING_FUNCTION] = (struct plan_value){0};
}
