#include "tools/assembly/dialect.h"

#define SEGMENTS "cs ds es fs gs ss"
#define SIZES "(byte|[dfqtoyz]?word|[xyz]?mmword|tbyte)"
#define KEYWORDS                                                                                                       \
    "byte word dword fword qword mmword tbyte oword xmmword ymmword zmmword near far short offset flat and or not "    \
    "xor mod shl shr eq ne lt le gt ge"
#define BARE_SIZE "(^|[ \t,])(" SIZES ")\\s*([c-gs]s:\\s*)?\\["
#define SUFFIXED_HEX "(^|[^[:alnum:]_.$\\])([0-9][0-9a-f]*h)\\b"
#define NASM_DIRECTIVES                                                                                                \
    "bits [bits section [section segment global extern default cpu align alignb struc incbin use16 use32 use64"
#define NASM_DATA "db dw dd dq dt do dy dz resb resw resd resq times equ"
#define NASM_OPERAND                                                                                                   \
    "\\[\\s*(rel\\s|abs\\s|[c-gs]s:)|[a-z][0-9]*\\s*\\*\\s*[359]\\s*[]+]|(^|[ ,])(st[0-7]\\b|'[^'\\ ,][^',]+'|"        \
    "([01][01_]+[by]|[0-7]+[qo])\\s*($|,)|(near|strict|" SIZES ")\\s+[-.0-9_a-oq-z])|`|\\$\\$"

static bool is_register(struct span word) {
    return word.length <= 5 && !is_digit(word.start[0]) &&
           find_pattern(word,
                        "^(r([89]|1[0-5])[bwd]?|[re]?([a-d]x|[sd]i|[sb]p)|rip|([sd]i|[sb]p)l|[a-d][lh]|[c-gs]s|st|"
                        "([xyz]mm|[cd]r)[0-9][0-9]?|(t?mm|k)[0-7])$",
                        NULL);
}

bool is_reserved(struct span word) {
    return is_register(word) || list_holds(KEYWORDS, word);
}

/* A macro may put the number in, as in %xmm\n. */
static bool is_att_register(struct span word) {
    struct span name = {word.start + 1, word.length - 1};
    return word.start[0] == '%' && (is_register(name) || list_holds("xmm ymm zmm", name));
}

/* Either with the other's way of writing registers is beyond checking, and is left to the assembler. */
static enum syntax declared_by(const struct statement *statement, enum syntax otherwise) {
    bool is_intel = statement_is(statement, ".intel_syntax");
    if (!is_intel && !statement_is(statement, ".att_syntax"))
        return otherwise;
    return is_intel != span_is(span_of(statement->operands), "noprefix") ? SYNTAX_AS_DECLARED
           : is_intel                                                    ? SYNTAX_INTEL
                                                                         : SYNTAX_ATT;
}

static enum syntax shown_by(const struct statement *statement, enum syntax shown) {
    struct span word;
    if (!shown && statement_is(statement, "movsl stosl lodsl scasl cmpsl"))
        return SYNTAX_ATT;
    for (const char *at = statement->operands; shown != SYNTAX_ATT && next_word(&at, &word);) {
        if (is_att_register(word) || (statement->kind == INSTRUCTION && !shown && word.start[-1] == '$'))
            shown = SYNTAX_ATT;
        else if (statement->kind == INSTRUCTION && !shown && is_register(word))
            shown = SYNTAX_INTEL;
    }
    return shown;
}

struct signs dialect_signs(const struct statements *row) {
    struct signs signs = {.arithmetic = row->may_divide};
    void *local_labels = NULL;
    FOR_EACH_STATEMENT (statement, row) {
        const char *operands = statement->operands;
        if (statement->kind == LABEL) { /* NASM's .loop belongs to the label before it, so it may stand twice. */
            signs.gnu |= is_digit(statement->text[0]);
            signs.nasm_operand |=
                statement->text[0] == '.' && names_add(&local_labels, statement->mnemonic, statement) != statement;
            continue;
        }
        signs.declared = declared_by(statement, signs.declared);
        signs.shown = signs.declared ? signs.shown : shown_by(statement, signs.shown);
        signs.gnu |= statement->kind != INSTRUCTION || mentions(operands, "ptr bcst rip");
        if (statement->kind == MACRO_CALL || statement->in_macro || signs.shown == SYNTAX_ATT)
            continue;
        struct span second = {operands, strcspn(operands, BLANKS)};
        signs.nasm_directive |= statement->text[0] == '%' || statement_is(statement, NASM_DIRECTIVES " " NASM_DATA) ||
                                (second.start[second.length] && list_holds(NASM_DATA, second));
        signs.nasm_operand |= !signs.gnu && matches(operands, NASM_OPERAND);
        signs.manual_spelling |= !signs.gnu && (matches(operands, BARE_SIZE) || matches(operands, SUFFIXED_HEX));
        signs.arithmetic |= strpbrk(operands, "/%<>&|^!='\"") != NULL;
    }
    names_free(&local_labels);
    return signs;
}

/* The name to which `.set`, `=` or the like gives a number; empty for any other statement. */
static struct span assigned_by(const struct statement *statement) {
    const char *operands = statement->operands;
    if (statement->kind != LABEL && (operands[0] == '=' || starts_with(span_of(operands), "equ ")))
        return statement->mnemonic;
    bool assigns = statement_is(statement, ".set .equ .equiv .eqv %define %assign");
    return (struct span){operands, assigns ? strcspn(operands, BLANKS ",") : 0};
}

bool dialect_check_format(const struct statements *row, const char *constant, struct reason *why) {
    FOR_EACH_STATEMENT (statement, row) {
        const char *text = statement->text, *cause = NULL;
        if (statement_is(statement, "includelib public extrn") || mentions(statement->operands, "proc endp"))
            cause = matches(text, "^(\\S+\\s+(proc|endp)\\b|includelib|public|extrn)")
                        ? "this is MASM's syntax, as in MSVC's output, which is not read; use gcc's or clang's"
                        : NULL;
        else if (statement->kind == INSTRUCTION &&
                 ((is_digit(text[0]) && matches(text, "^[0-9a-f]{2,}(\\s+[a-z0-9]{2}|$)")) ||
                  (strchr(text, '<') && matches(text, "\\s[0-9a-f]+ <[a-z_.].*>$"))))
            cause = "this looks like Compiler Explorer's binary view, which is not read; turn off 'Compile to binary "
                    "object' and 'Link to binary', or give objdump's listing with its addresses";
        else if (statement_is(statement, ".code16 .code16gcc .code32 use16 use32") ||
                 (statement_is(statement, "bits [bits") && !strstr(text, "64")))
            cause = "the code runs in 64-bit mode, where those bytes mean something else";
        else if (strcasestr(text, "times") && matches(text, "\\btimes\\s+([0-9]{8}|0x[0-9a-f]{7})"))
            cause = "that is more repeats than the limit of 1048576";
        else if (constant && text_equal(kept_span(assigned_by(statement)), constant))
            cause = kept_text("--sweep gives %s its values, so the text must not", constant);
        if (cause)
            return refuse(&statement->location, why, cause);
    }
    return true;
}

struct symbols {
    void *labels, *constants, *defined; /* The last holds the constants that have their value by now. */
    bool sizes_are_arguments;           /* Of a macro or an .irp. */
};

static const char *misread_in_att(const struct statement *statement, const struct symbols *symbols) {
    struct span word, first[GROUPS];
    for (const char *at = statement->operands; next_word(&at, &word);)
        if (is_register(word) && word.start[-1] != '{' && !names_find(&symbols->labels, word) &&
            !names_find(&symbols->constants, word))
            return kept_text("%s has no %%, but the text is in AT&T syntax; keep to one syntax", kept_span(word));
    if (statement_branches(statement) || text_holds("$%(", statement->operands[0]) ||
        !find_pattern(span_of(statement->operands), "^([-+~]?([[:alnum:]_.]+)[^$%(*:\\{,]*)(,|$)", first) ||
        (!is_digit(first[2].start[0]) && !names_find(&symbols->constants, first[2])))
        return NULL;
    const char *number = kept_span(first[1]);
    return kept_text("in AT&T syntax %s is a memory address; write $%s for the number, or (%s) for the address", number,
                     number, number);
}

static const char *misread_word_in_intel(const struct statement *statement, struct span word,
                                         const struct symbols *symbols) {
    size_t zeros = strspn(word.start, "0"), digits = strspn(word.start, "0123456789");
    const char *next = word.start + word.length + strspn(word.start + word.length, BLANKS);
    bool has_memory = strchr(statement->operands, '[') != NULL;
    if (is_att_register(word))
        return "is AT&T syntax, but the text is declared to be in Intel's";
    if (word.start[-1] == '$' && digits > 0)
        return "has AT&T's $, but the registers are Intel's; keep to one syntax";
    if (word.start[-1] == '(' && !has_memory && is_register(word))
        return "in parentheses is the register itself in Intel syntax; memory is [rax], or in AT&T syntax (%rax)";
    if (zeros > 0 && digits == word.length && digits - zeros > 1)
        return "is octal to GNU as and decimal to NASM; drop the leading zero";
    if ((word.start[0] == '\\' && symbols->sizes_are_arguments && *next == '[') ||
        (*next && !text_holds(",]*", *next) && text_holds(" \t,[", word.start[-1]) && !is_register(word) &&
         find_pattern(word, "^(" SIZES "|near|far)$", NULL) && !matches(next, "^(ptr|bcst)")))
        return "with no 'ptr' is a number to GNU as, which would add it to the operand; write 'ptr' after it";
    if (names_find(&symbols->constants, word) && !names_find(&symbols->defined, word) && !statement->in_macro &&
        !statement_branches(statement) && !matches(word.start, "^[^,]*[][]") &&
        !mentions(statement->operands, "offset"))
        return "gets its value only later, so GNU as would take it for a memory address; define it first";
    if (names_find(&symbols->labels, word) && is_reserved(word) &&
        (statement_branches(statement) || mentions(statement->operands, "rip")))
        return "cannot name a label in Intel syntax; rename it";
    return NULL;
}

static const char *misread_in_intel(struct statement *statement, const struct symbols *symbols) {
    struct span word, found[GROUPS];
    while (find_pattern(span_of(statement->operands), SUFFIXED_HEX, found))
        statement_replace(statement, found[2], kept_text("0x%.*s", (int)found[2].length - 1, found[2].start));
    while (find_pattern(span_of(statement->operands), BARE_SIZE, found)) {
        const char *size = span_is(found[2], "tword") ? "tbyte" : kept_span(found[2]);
        statement_replace(statement, found[2], kept_text(matches(size, "^[yz]w") ? "%.1smmword ptr" : "%s ptr", size));
    }
    for (const char *at = statement->operands, *cause; next_word(&at, &word);)
        if ((cause = misread_word_in_intel(statement, word, symbols)))
            return kept_text("'%s' %s", kept_span(word), cause);
    if (statement_is(statement, "movq addq subq andq orq xorq cmpq adcq sbbq imulq") &&
        matches(statement->operands, "^r[a-z0-9]{1,2}\\s*,\\s*r[a-z0-9]{1,2}$"))
        return "its suffix is AT&T's and its registers are Intel's, so which operand is the destination is not clear; "
               "add the % signs or drop the q";
    return NULL;
}

bool dialect_check_gnu(struct statements *row, enum syntax syntax, const char *constant, struct reason *why) {
    struct symbols symbols = {0};
    const char *cause = NULL;
    if (constant)
        names_add(&symbols.defined, span_of(constant), names_add(&symbols.constants, span_of(constant), row));
    FOR_EACH_STATEMENT (statement, row) {
        if (statement->kind == LABEL && !is_digit(statement->text[0]))
            names_add(&symbols.labels, statement->mnemonic, row);
        if (assigned_by(statement).length > 0 && !strchr(statement->operands, '%')) /* That would name a register. */
            names_add(&symbols.constants, assigned_by(statement), row);
        symbols.sizes_are_arguments |= (statement->kind == MACRO_CALL || statement_is(statement, ".irp")) &&
                                       matches(statement->operands, "\\b" SIZES "\\s*(,|$)");
    }
    for (struct statement *statement = row->first; statement && !cause; statement = statement->next) {
        syntax = declared_by(statement, syntax);
        if (assigned_by(statement).length > 0)
            names_add(&symbols.defined, assigned_by(statement), row);
        if (statement->kind == LABEL && list_holds(SEGMENTS, statement->mnemonic))
            cause = "GNU as would take the segment for a label; it goes in the operand";
        else if (statement->kind == INSTRUCTION && syntax != SYNTAX_AS_DECLARED)
            cause = syntax == SYNTAX_ATT ? misread_in_att(statement, &symbols) : misread_in_intel(statement, &symbols);
        if (cause)
            refuse(&statement->location, why, cause);
    }
    names_free(&symbols.labels);
    names_free(&symbols.constants);
    names_free(&symbols.defined);
    return !cause;
}
