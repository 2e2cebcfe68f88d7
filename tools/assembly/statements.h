/* A text of assembly as a list of statements, without its comments. Only the assembler parses their operands. */
#pragma once

#include "tools/assembly/words.h"

/* Where a statement stands in what the user gave. */
struct location {
    const char *file; /* Or, for a text that is no file, its flag. */
    enum { LINE_OF_FILE, LINE_OF_PREPROCESSED, LINE_OF_TEXT, STATEMENT_OF_TEXT } unit;
    size_t number;
    const char *written;
    bool follows_semicolon;
};

enum statement_kind { LABEL, DIRECTIVE, INSTRUCTION, MACRO_CALL };

struct statement {
    struct statement *next;
    enum statement_kind kind;
    const char *text;     /* Of a label, its name. */
    struct span mnemonic; /* Within `text`, after any prefixes. */
    const char *operands; /* The rest of `text`. */
    const char *instead;  /* What the assembler gets in place of `text`, or NULL. */
    struct location location;
    bool in_macro; /* Part of a definition, so it runs elsewhere or never. */
};

/* A // before arithmetic alone. */
#define MAY_DIVIDE "// *[0-9(][-0-9()+* ]*(]|;|$)"

/* Start from all zeros, or with the options. */
struct statements {
    bool semicolon_comments, is_nasm;
    const char *folder; /* Where .include looks, after the working directory. NULL leaves .include to the assembler. */
    struct statement *first, *last;
    const struct statement *before_semicolon; /* One that a comment follows with no blank between. */
    bool has_comment_line, may_divide;        /* The first: a line starts with ;. */
    size_t included;
};

#define FOR_EACH_STATEMENT(name, row) for (struct statement * (name) = (row)->first; (name); (name) = (name)->next)

/* `start` is the location of the first line. */
void statements_split(struct statements *row, struct span text, struct location start);
struct statement *statements_add(struct statements *row, enum statement_kind kind, const char *text,
                                 struct location location);
void statement_set(struct statement *statement, const char *text);
/* Puts `with` in the place of `part`, which lies in the statement's text. */
void statement_replace(struct statement *statement, struct span part, const char *with);
/* Whether it is no label, and its mnemonic or directive is in the list. */
bool statement_is(const struct statement *statement, const char *list);
bool statement_branches(const struct statement *statement);
/* Whether control never passes from it to the next. */
bool statement_ends_flow(const struct statement *statement);

/* Whether the line is one by which the preprocessor says where the next comes from. Then the location is the next's. */
bool location_follow(struct span line, struct location *location);
/* As "--asm, statement 2, 'imul rax'" or "loop.s:3". */
const char *location_text(const struct location *location);
/* Gives the location and the cause. Returns false. */
bool refuse(const struct location *location, struct reason *why, const char *cause);
