#include "tools/assembly/source.h"

#include <stdlib.h>

#include "kernel/measure/harness/harness.h"
#include "tools/support/plan_text.h"

#define GNU_START                                                                                                      \
    ".macro BARETICK_TEXT\n.endm\n"                                                                                    \
    ".macro BARETICK_PART kind=code\n"                                                                                 \
    ".section " PART_PREFIX "\\kind\\().\\@, \"ax\"\n"                                                                 \
    ".purgem BARETICK_TEXT\n"                                                                                          \
    ".macro BARETICK_TEXT how, sub\n\\how " PART_PREFIX                                                                \
    "\\kind\\().\\@\n.if \\sub\n.subsection \\sub\n.endif\n.endm\n"                                                    \
    ".endm"
/* It would align .text to 16 bytes, and each copy would be padded to that. */
#define NASM_START "section .text align=1"
/* Part of a compiler's output has only half of what these need, and those of other systems are unknown to GNU as. */
#define FOR_OTHER_TOOLS                                                                                                \
    "^\\.(cfi_|seh_|addrsig|type\\s+[0-9]|(file|loc|size|ident|globa?l|hidden|protected|internal|weak|local|extern|"   \
    "def|scl|endef|build_version|macosx_version_min|subsections_via_symbols|private_extern|(end_)?data_region)\\b)"
enum { MESSAGES_SHOWN = 10 };

void source_add_text(struct source_file *source, const struct location *location, const char *text) {
    for (struct span rest = span_of(text); rest.length > 0;) {
        struct span line = span_cut(&rest, "\n", NULL);
        (void)fprintf(source->out, "%.*s\n", (int)line.length, line.start);
        source->origins = grow(source->origins, source->lines, sizeof *source->origins);
        source->origins[source->lines++] = (struct line_origin){location, source->remark};
    }
}

void source_begin(struct source_file *source, bool is_nasm) {
    *source = (struct source_file){is_nasm};
    source->out = open_text(&source->text, &source->length);
    source_add_text(source, NULL, is_nasm ? NASM_START : GNU_START);
}

/* One text on its way to GNU as. */
struct writer {
    size_t stretch;
    enum { CODE, DATA, NOTES } kind; /* Of the section at hand. */
    bool is_compilers;
    void *renamed, *subsections;
};

/* The directive, with a name for the section that no other part has. A compiler's code goes into one section, so that
 * the jumps to a function's cold part are as short as they can be. */
static const char *own_section(struct writer *writer, const struct statement *statement, size_t line) {
    struct span found[GROUPS];
    bool is_named = statement_is(statement, ".section .pushsection");
    const char *how = is_named ? kept_span(statement->mnemonic) : ".section", *operands = statement->operands;
    if (!find_pattern(span_of(is_named ? operands : statement->text), "^\"?(__[a-z]+,)?([^\", \t]+)", found))
        return NULL;
    const char *name = kept_span(found[2]);
    writer->kind = matches(name, "^(\\.|__)text") || strstr(operands, "\"ax")           ? CODE
                   : matches(name, "debug|^\\.(note|eh_frame|comment|gcc_except|llvm)") ? NOTES
                                                                                        : DATA;
    if (matches(name, "^(\\.|__)text$"))
        return kept_text("BARETICK_TEXT %s, %s", how, is_named || !*operands ? "0" : operands);
    if (writer->kind == CODE && writer->is_compilers)
        return names_add(&writer->subsections, span_of(name), kept_text("BARETICK_TEXT .section, %zu", line));
    if (writer->kind == CODE)
        return kept_text("%s \".text.%zu%s\", \"ax\"", how, writer->stretch, name);
    if (matches(name, "^\\.(ro?data|data\\.rel\\.ro)") || span_is(found[1], "__TEXT,") || strstr(operands, "\"a\""))
        return kept_text("%s \"" CONSTANTS_PREFIX "%zu%s\", \"ax\"", how, writer->stretch, name);
    return kept_text("%s \"%s.%zu%s\"", how, matches(name, "^\\.t?bss") ? ".bss" : ".data", writer->stretch, name);
}

/* What stands for a directive, or before a .rept: empty to drop it, and NULL to leave it as it is. */
static const char *own_directive(struct writer *writer, const struct statement *statement, size_t line) {
    const char *operands = statement->operands;
    writer->is_compilers |= statement_is(statement, ".file .cfi_startproc");
    if (statement_is(statement, ".previous .popsection"))
        writer->kind = CODE;
    if (statement_is(statement, ".section .pushsection .text .data .bss"))
        return own_section(writer, statement, line);
    if (writer->is_compilers && writer->kind == DATA && statement_is(statement, ".align .balign .p2align") &&
        !strchr(operands, ','))
        return kept_text(ALIGNMENT_PREFIX "%zu: .size " ALIGNMENT_PREFIX "%zu, %s(%s)", line, line,
                         statement_is(statement, ".p2align") ? "1 << " : "", operands);
    /* The assembler makes all the copies of the text first, which can take minutes and all memory. */
    if (statement_is(statement, ".rept"))
        return kept_text(".if (%s) > %d; .error \"that is more repeats than the limit of %d\"; .abort; .endif",
                         operands, SNIPPET_LIMIT_BYTES, SNIPPET_LIMIT_BYTES);
    return matches(statement->text, FOR_OTHER_TOOLS) ? "" : NULL;
}

static const char *with_names(const struct statement *statement, void *const *renamed, size_t stretch) {
    const char *text = "", *rest = statement->text, *at = statement->kind == LABEL ? rest : statement->operands;
    for (struct span word; *renamed && next_word(&at, &word);) {
        if (names_find(renamed, word)) {
            text = kept_text("%s%.*s$%zu", text, (int)(at - rest), rest, stretch);
            rest = at;
        }
    }
    return kept_text(statement->kind == LABEL ? "%s%s:" : "%s%s", text, rest);
}

static void add_for_gnu(struct source_file *source, const struct found *found) {
    struct writer writer = {++source->stretches};
    void *mark = kept(1);
    FOR_EACH_STATEMENT (label, &found->row)
        if (label->kind == LABEL && !label->in_macro && !is_digit(label->text[0]) &&
            names_add(&source->labels, label->mnemonic, mark) != mark)
            names_add(&writer.renamed, label->mnemonic, mark);
    if (found->syntax != SYNTAX_AS_DECLARED)
        source_add_text(source, NULL, found->syntax == SYNTAX_ATT ? ".att_syntax" : ".intel_syntax noprefix");
    FOR_EACH_STATEMENT (statement, &found->row) {
        const char *own = statement->instead;
        if (!own && statement->kind == DIRECTIVE)
            own = own_directive(&writer, statement, source->lines);
        if (statement->kind == INSTRUCTION && writer.kind != CODE && !statement->in_macro)
            own = ".error \"it stands in a section for data, where it would never run\"";
        source_add_text(source, &statement->location, text_or(own, ""));
        if ((!own || statement->kind == LABEL || statement_is(statement, ".rept")) &&
            (writer.kind != NOTES || statement->in_macro))
            source_add_text(source, &statement->location, with_names(statement, &writer.renamed, writer.stretch));
    }
    names_free(&writer.renamed);
    names_free(&writer.subsections);
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each text between snippets. */
void source_add_found(struct source_file *source, const struct found *found) {
    if (found->prelude)
        source_add_found(source, found->prelude);
    FOR_EACH_STATEMENT (statement, &found->row) {
        source->returns |= strcasestr(statement->text, "ret") != NULL;
        if (source->is_nasm)
            source_add_text(source, &statement->location, with_names(statement, &(void *){NULL}, 0));
    }
    if (!source->is_nasm)
        add_for_gnu(source, found);
}

struct span source_text(struct source_file *source) {
    if (fflush(source->out) != 0)
        die(EXIT_FELL_SHORT, "out of memory");
    return (struct span){source->text, source->length};
}

void source_free(struct source_file *source) {
    (void)fclose(source->out);
    free(source->text);
    free(source->origins);
    names_free(&source->labels);
}

/* Takes "PATH:LINE: " off the front. NULL unless it names a line of the user's. */
static const struct line_origin *take_origin(const struct source_file *source, const char *path, struct span *message) {
    struct span found[GROUPS];
    if (!starts_with(*message, path) ||
        !find_pattern((struct span){message->start + strlen(path), message->length - strlen(path)},
                      "^:([0-9]*):?\\s*(.*)", found))
        return NULL;
    size_t number = strtoul(found[1].start, NULL, 10);
    *message = found[2];
    return number - 1 < source->lines && source->origins[number - 1].location ? &source->origins[number - 1] : NULL;
}

bool source_relay(const struct source_file *source, const char *path, const char *messages, const struct sink *sink) {
    bool good = true;
    size_t shown = 0;
    for (struct span rest = span_of(messages); rest.length > 0;) {
        struct span line = span_cut(&rest, "\n", NULL);
        const struct line_origin *origin = take_origin(source, path, &line);
        const char *message = kept_span(line);
        if (matches(message, "^$|Assembler messages|\\.abort detected|^Info:|^\\.\\.\\. from"))
            continue;
        /* A line of one of our macros is followed by that which called it. */
        for (struct span later = rest; !origin && later.length > 0;) {
            line = span_cut(&later, "\n", NULL);
            const struct line_origin *caller = take_origin(source, path, &line);
            if (!starts_with(line, "Info:"))
                break;
            origin = caller;
        }
        /* Any other warning is of a value that was cut short, a size that was guessed or a word taken for a label. */
        good = good && matches(message, "translating to|without `\\*'|stand-alone|is not valid here|ineffectual");
        if (shown++ >= MESSAGES_SHOWN)
            continue;
        sink_line(sink, "baretick: %s%s: %s%s", origin ? location_text(origin->location) : "the assembler",
                  origin ? text_or(origin->remark, "") : "", source->is_nasm ? "nasm: " : "", message);
        if (origin && origin->location->follows_semicolon &&
            matches(message, "no such instruction|junk|too many mem|instruction expected|label alone"))
            sink_line(sink, "baretick: a ; starts another statement; start a comment with #, or give --syntax nasm");
    }
    return good;
}
