#include "tools/assembly/statements.h"

#include <stdlib.h>

#define PREFIXES "rep repe repz repne repnz lock notrack bnd data16 addr32 cs ds es fs gs ss xacquire xrelease rex.w"
#define INCLUDED_LIMIT_BYTES (16 * MIB)
enum { INCLUDES_LIMIT = 64 };

void statement_set(struct statement *statement, const char *text) {
    statement->text = text;
    do {
        statement->mnemonic = (struct span){text, strcspn(text, BLANKS "=")};
        text += statement->mnemonic.length;
        text += strspn(text, BLANKS);
    } while (*text && *text != '=' &&
             (statement->mnemonic.start[0] == '{' || list_holds(PREFIXES, statement->mnemonic)));
    statement->operands = text;
    if (statement->kind == INSTRUCTION && (statement->text[0] == '.' || *text == '='))
        statement->kind = DIRECTIVE;
}

void statement_replace(struct statement *statement, struct span part, const char *with) {
    int before = (int)(part.start - statement->text);
    statement_set(statement, kept_text("%.*s%s%s", before, statement->text, with, part.start + part.length));
}

struct statement *statements_add(struct statements *row, enum statement_kind kind, const char *text,
                                 struct location location) {
    struct statement *statement = kept(sizeof *statement);
    *statement = (struct statement){.kind = kind, .location = location};
    statement_set(statement, text);
    *(row->last ? &row->last->next : &row->first) = statement;
    return row->last = statement;
}

bool statement_is(const struct statement *statement, const char *list) {
    return statement->kind != LABEL && list_holds(list, statement->mnemonic);
}

bool statement_branches(const struct statement *statement) {
    return statement->kind == INSTRUCTION &&
           (starts_with(statement->mnemonic, "j") || starts_with(statement->mnemonic, "loop") ||
            statement_is(statement, "call callq xbegin"));
}

bool statement_ends_flow(const struct statement *statement) {
    return statement_is(statement, "ret retq jmp jmpq ud2 hlt");
}

/* So that included text is read with the same care. One that cannot be had is left for the assembler to complain of. */
/* NOLINTNEXTLINE(misc-no-recursion): INCLUDES_LIMIT bounds it. */
static bool include(struct statements *row, const char *statement) {
    struct span groups[GROUPS];
    size_t length;
    if (*statement != '.' || !row->folder || row->included == INCLUDES_LIMIT ||
        !find_pattern(span_of(statement), "^\\.include\\s*\"([^\"]*)", groups))
        return false;
    const char *path = kept_span(groups[1]);
    char *text = read_file(path, INCLUDED_LIMIT_BYTES, &length);
    if (!text)
        text = read_file(path = kept_text("%s/%s", row->folder, path), INCLUDED_LIMIT_BYTES, &length);
    bool is_read = text && length <= INCLUDED_LIMIT_BYTES;
    row->included += is_read;
    if (is_read)
        statements_split(row, span_of(plain_text(span_of(text))), (struct location){path, LINE_OF_FILE, 1});
    free(text);
    return is_read;
}

/* With the backslashes by which a macro makes a name of its own. Compiler Explorer shows a demangled name alone. */
static size_t label_length(const char *text) {
    size_t length = 0;
    while (is_symbol_character(text[length]) || text[length] == '\\')
        length += strncmp(text + length, "\\()", 3) == 0 ? 3 : strncmp(text + length, "\\@", 2) == 0 ? 2 : 1;
    size_t colon = length + strspn(text + length, BLANKS);
    if (text[colon] == ':' && text[colon + 1] != ':')
        return length;
    length = strlen(text);
    return length > 2 && text[length - 1] == ':' && matches(text, "^[^.\\%]?[^\\%]*([(<\"]|::)") ? length - 1 : 0;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_with_labels(struct statements *row, struct span written, struct location location) {
    const char *text = location.written = kept_span(span_trim(written));
    struct span found[GROUPS];
    if (row->is_nasm &&
        find_pattern(span_of(text), "^([[:alpha:]_.][[:alnum:]_.]*)\\s+((d[bwdqtoyz]|times)\\s)", found) &&
        !span_is(found[1], "times"))
        text = kept_text("%s: %s", kept_span(found[1]), found[2].start); /* Before data it needs no colon. */
    for (size_t length; (length = label_length(text)) > 0 && !(row->is_nasm && matches(text, ":\\s*equ\\s"));
         text += strspn(text, BLANKS)) {
        statements_add(row, LABEL, kept_span((struct span){text, length}), location);
        text = strchr(text + length, ':') + 1;
    }
    if (*text && !include(row, text))
        statements_add(row, INSTRUCTION, text, location);
}

/* To NASM a backslash in quotes is only a backslash. */
static size_t nasm_token_length(struct span text) {
    const char *end = text_holds("'\"`", *text.start) ? memchr(text.start + 1, *text.start, text.length - 1) : NULL;
    return end ? (size_t)(end - text.start) + 1 : 1;
}

/* Copies a statement from the front of the line to `out`, and returns its length. Leaves the line empty, or at a ;. */
static size_t take_statement(struct statements *row, struct span *line, bool *in_comment, char *out) {
    size_t length = 0;
    for (size_t step; line->length > 0 && (*in_comment || *line->start != ';');
         *line = (struct span){line->start + step, line->length - step}) {
        step = 1;
        if (starts_with(*line, *in_comment ? "*/" : "/*")) {
            *in_comment = !*in_comment;
            out[length++] = ' ';
            step = 2;
        } else if (*in_comment) {
            continue;
        } else if (*line->start == '#' || starts_with(*line, "```") || (starts_with(*line, "//") && !row->is_nasm)) {
            row->may_divide |= *line->start == '/' && find_pattern(*line, "^" MAY_DIVIDE, NULL);
            step = line->length;
        } else {
            step = row->is_nasm ? nasm_token_length(*line) : token_length(*line);
            memcpy(out + length, line->start, step);
            length += step;
        }
    }
    return length;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
void statements_split(struct statements *row, struct span text, struct location start) {
    char *pending = kept(text.length + 1);
    bool in_comment = false;
    while (text.length > 0) {
        struct span line = span_cut_line(&text);
        for (bool goes_on = !location_follow(line, &start); goes_on; start.follows_semicolon = goes_on) {
            struct span written = {pending, take_statement(row, &line, &in_comment, pending)};
            add_with_labels(row, written, start);
            if (line.length > 0 && span_trim(written).length == 0)
                row->has_comment_line = true;
            else if (span_trim(line).length > 1 && !text_holds(BLANKS, line.start[-1]))
                row->before_semicolon = row->last;
            goes_on = line.length > 0 && !row->semicolon_comments;
            span_cut(&line, ";", NULL);
            start.number += !goes_on || start.unit == STATEMENT_OF_TEXT;
        }
    }
    if (in_comment)
        statements_add(row, DIRECTIVE, ".error \"a /* comment is not closed\"",
                       (struct location){start.file, start.unit, start.number - 1, "/*"});
}

bool location_follow(struct span line, struct location *location) {
    struct span groups[GROUPS];
    if (location->unit != LINE_OF_PREPROCESSED || !starts_with(line, "# ") ||
        !find_pattern(line, "^# ([0-9]+) \"([^\"]*)", groups))
        return false;
    location->number = strtoul(groups[1].start, NULL, 10);
    location->file = kept_span(groups[2]);
    return true;
}

const char *location_text(const struct location *location) {
    if (location->unit == LINE_OF_FILE || location->unit == LINE_OF_PREPROCESSED)
        return kept_text("%.200s:%zu", location->file, location->number);
    char *text = kept_text("%s, %s %zu, '%.80s'", location->file, location->unit == LINE_OF_TEXT ? "line" : "statement",
                           location->number, location->written);
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return text;
}

bool refuse(const struct location *location, struct reason *why, const char *cause) {
    return fail(why, "%s: %s", location_text(location), cause);
}
