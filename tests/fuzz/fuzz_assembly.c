/* Any text as found assembly, as a snippet file before and after the preprocessor, and as the assembler's messages. */
#include "tests/fuzz/fuzz.h"
#include "tools/assembly/entries.h"
#include "tools/nano/syntax.h"

/* Messages find their way back by line number, so each line has to have its origin. */
static void check_source(struct source_file *source, const char *messages) {
    struct span text = source_text(source);
    size_t lines = 0;
    for (size_t i = 0; i < text.length; i++)
        lines += text.start[i] == '\n';
    REQUIRE(lines == source->lines);
    source_relay(source, "", messages, &fuzz_terminal);
    source_free(source);
}

static void read_as_text(const char *text, struct reading reading) {
    struct context context = {0};
    struct found found;
    struct reason why = {""};
    if (found_read(span_of(text), &reading, &context, &found, &why)) {
        struct source_file source;
        source_begin(&source, found.syntax == SYNTAX_NASM);
        source_add_found(&source, &found);
        if (found_mentions(&found, "N") && found_can_repeat(&found))
            source_add_found(&source, &found);
        check_source(&source, text);
    } else {
        REQUIRE(why.text[0]);
    }
    names_free(&context.macros);
}

static void read_as_file(const char *text) {
    struct reason why = {""};
    struct source_file source;
    FILE *prepared = tmpfile();
    entries_prepare(text, "N", fileno(prepared));
    (void)fclose(prepared);
    struct stretch *first = entries_read(span_of(text), (struct reading){{"f.S", LINE_OF_PREPROCESSED, 1}}, &why);
    REQUIRE(first || why.text[0]);
    source_begin(&source, false);
    entries_write(first, &source);
    check_source(&source, text);
}

FUZZ_TARGET(assembly) {
    const char *text = size ? memcpy(kept(size + 1), data, size) : "";
    read_as_text(text, (struct reading){{"--asm", STATEMENT_OF_TEXT, 1}, .constant = "N"});
    read_as_text(text, (struct reading){{size % 3 ? "f.s" : "f.asm", LINE_OF_FILE, 1}, size % SYNTAX_AS_DECLARED});
    read_as_file(text);
    free(nano_expand(text, &(struct reason){0}));
    kept_release();
}
