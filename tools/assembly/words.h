/* The words of assembly text, patterns over it, and sets of names.
 *
 * Reading assembly makes many small texts and records that point to each other. All are `kept`: they last until the
 * command ends, or a fuzzer calls kept_release. */
#pragma once

#include "tools/support/tool.h"

#define BLANKS " \t"

/* Takes over a block from malloc, and returns it. */
void *keep_block(void *block);
#define kept(size_bytes) keep_block(allocate(size_bytes, 1))
#define kept_text(...) ((char *)keep_block(allocate_text(__VA_ARGS__)))
char *kept_span(struct span text);
void kept_release(void);

/* Without what editors, terminals, web pages and PDFs put in. */
char *plain_text(struct span text);

/* `pattern` is a literal: a POSIX extended expression, in which letter case does not count. Only the first 300 bytes
 * of the text are searched. `groups` gets the match and its first three subexpressions. */
enum { GROUPS = 4 };
bool find_pattern(struct span text, const char *pattern, struct span groups[GROUPS]);
bool matches(const char *text, const char *pattern);

bool is_digit(char c);
bool is_symbol_character(char c);
bool starts_with(struct span text, const char *prefix);
/* Of the string or character constant that starts the text, and otherwise 1. */
size_t token_length(struct span text);
/* The next name or number outside quotes, with its % or backslash but without a leading $. */
bool next_word(const char **at, struct span *word);
/* Whether one of the text's words is in the list. */
bool mentions(const char *text, const char *list);

/* A set is a tree of search.h's, and starts as NULL. A name that is there already keeps its value, which is returned.
 */
void *names_add(void **names, struct span name, void *value);
void *names_find(void *const *names, struct span name);
void names_free(void **names);
