#include "tools/assembly/found.h"

#include "tools/assembly/explorer.h"
#include "tools/assembly/listing.h"

/* The assembler's macros have names in any letter case. Returns whether the row calls any. */
static bool mark_macros(struct statements *row, struct context *context) {
    bool calls = false;
    FOR_EACH_STATEMENT (statement, row) {
        bool defines = statement_is(statement, ".macro");
        context->macro_depth += defines;
        statement->in_macro = context->macro_depth > 0;
        context->macro_depth -= statement->in_macro && statement_is(statement, ".endm");
        if (statement->kind == LABEL || (!defines && !context->macros))
            continue;
        char *name = kept_span(defines ? (struct span){statement->operands, strcspn(statement->operands, BLANKS ",")}
                                       : statement->mnemonic);
        for (char *c = name; *c; c++)
            *c = text_lower(*c);
        if (defines) {
            names_add(&context->macros, span_of(name), name);
        } else if (names_find(&context->macros, span_of(name))) {
            statement->kind = MACRO_CALL;
            calls = true;
        }
    }
    return calls;
}

static void split(struct span text, const struct reading *reading, struct found *found, bool comments) {
    bool is_nasm = found->syntax == SYNTAX_NASM;
    found->row = (struct statements){comments, is_nasm, is_nasm ? NULL : reading->folder};
    statements_split(&found->row, text, reading->start);
}

/* In NASM a ; starts a comment, and in GNU as another statement. A single line has no use for the first. */
static bool split_by_signs(struct span text, const struct reading *reading, struct found *found, struct reason *why) {
    struct span later_lines = span_trim(text);
    span_cut_line(&later_lines);
    if (!reading->semicolons_separate && later_lines.length > 0 && memchr(text.start, ';', text.length)) {
        split(text, reading, found, true);
        struct signs signs = dialect_signs(&found->row);
        /* A preprocessor's macro with an empty argument may leave a ; first in its line. */
        bool is_sure =
            signs.nasm_directive || (found->row.has_comment_line && reading->start.unit != LINE_OF_PREPROCESSED);
        found->dropped_comments = is_sure || ((signs.nasm_operand || signs.manual_spelling) && !signs.gnu);
        if (found->dropped_comments && !is_sure && found->row.before_semicolon)
            return refuse(&found->row.before_semicolon->location, why,
                          "the ; after it starts a comment to NASM and a statement to GNU as; give --syntax nasm, or "
                          "put each statement on a line of its own");
    }
    if (!found->dropped_comments)
        split(text, reading, found, false);
    return true;
}

static bool read_source_text(struct span text, const struct reading *reading, struct context *context,
                             struct found *found, struct reason *why) {
    bool is_nasm = reading->syntax == SYNTAX_NASM || context->prelude;
    if (is_nasm)
        split(text, reading, found, true);
    else if (!split_by_signs(text, reading, found, why))
        return false;
    bool calls_macros = mark_macros(&found->row, context);
    struct signs signs = dialect_signs(&found->row);
    if (!dialect_check_format(&found->row, reading->constant, why))
        return false;
    bool shows_nasm = is_nasm || signs.nasm_operand || (signs.manual_spelling && signs.arithmetic);
    if (found->row.first && !found->row.first->in_macro && reading->syntax != SYNTAX_ATT && signs.shown != SYNTAX_ATT &&
        (signs.nasm_directive || (shows_nasm && !signs.gnu && !reading->is_between_snippets))) {
        found->prelude = context->prelude;
        context->prelude = reading->is_between_snippets ? found : context->prelude;
        found->is_prelude = reading->is_between_snippets;
        found->syntax = SYNTAX_NASM;
        split(text, reading, found, found->row.semicolon_comments);
        explorer_restore(&found->row);
        return true;
    }
    const enum syntax choices[] = {context->declared, reading->syntax, signs.shown, context->shown, SYNTAX_INTEL};
    for (size_t i = 0; found->syntax == SYNTAX_UNKNOWN || found->syntax == SYNTAX_NASM; i++)
        found->syntax = choices[i];
    if (reading->is_between_snippets) {
        context->declared = signs.declared ? signs.declared : context->declared;
        context->shown = signs.shown && context->shown != SYNTAX_ATT ? signs.shown : context->shown;
    } else if (calls_macros && context->shown == SYNTAX_ATT && found->syntax == SYNTAX_INTEL && !context->declared) {
        return refuse(&found->row.first->location, why,
                      "this is in Intel syntax, and the file's macros in AT&T's; keep to one");
    }
    explorer_restore(&found->row);
    return dialect_check_gnu(&found->row, found->syntax, reading->constant, why);
}

bool found_read(struct span text, const struct reading *reading, struct context *context, struct found *out,
                struct reason *why) {
    text = span_of(plain_text(text));
    *out = (struct found){.is_listing = is_listing(text)};
    if (!out->is_listing)
        return read_source_text(text, reading, context, out, why);
    bool good = listing_read(&out->row, text, reading->start, why);
    out->syntax = dialect_signs(&out->row).shown == SYNTAX_INTEL ? SYNTAX_INTEL : SYNTAX_ATT;
    return good;
}

bool found_mentions(const struct found *found, const char *symbol) {
    struct span word;
    FOR_EACH_STATEMENT (statement, &found->row)
        for (const char *at = statement->operands; symbol && next_word(&at, &word);)
            if (word.length == strlen(symbol) && memcmp(word.start, symbol, word.length) == 0)
                return true;
    return false;
}

bool found_can_repeat(const struct found *found) {
    FOR_EACH_STATEMENT (statement, &found->row)
        if (statement->instead || (statement->kind == LABEL && strchr(statement->text, '\\')) ||
            statement_is(statement, ".macro .include .equiv .eqv .ifdef .ifndef .end .comm .lcomm"))
            return false;
    return found->syntax != SYNTAX_NASM;
}
