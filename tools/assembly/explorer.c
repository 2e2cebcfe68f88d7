#include "tools/assembly/explorer.h"

#define ALIGNMENTS ".align .balign .p2align align"
#define DATA                                                                                                           \
    ".byte .short .word .value .long .int .quad .octa .float .single .double .zero .ascii .asciz .string .fill "       \
    ".space .skip .2byte .4byte .8byte db dw dd dq dt do dy dz"

/* The line keeps static functions of one name apart. */
const char *function_symbol(struct span name, size_t line) {
    char *plain = kept_span(name);
    plain += *plain == '"';
    plain[strcspn(plain, "(\"\\")] = '\0';
    return kept_text("\"%s$%zu\": .type \"%s$%zu\", @function", plain, line, plain, line);
}

/* In each use the longest name wins, so that f(int) does not spoil g<f(int)>(). */
static void mangle(struct statements *row) {
    struct statements names = {0};
    FOR_EACH_STATEMENT (label, row) {
        if (label->kind != LABEL || label->in_macro || strchr(label->text, '\\') || !strpbrk(label->text, "(<\":"))
            continue;
        const char *mangled = kept_text(".Lname%zu", label->location.number);
        statements_add(&names, LABEL, label->text, label->location)->instead = mangled;
        label->instead = function_symbol(span_of(label->text), label->location.number);
        statement_set(label, mangled);
    }
    FOR_EACH_STATEMENT (statement, row) {
        const struct statement *best = NULL;
        if (statement->kind == LABEL || !strpbrk(statement->operands, "(<\":"))
            continue;
        FOR_EACH_STATEMENT (name, &names) {
            const char *use = strstr(statement->operands, name->text);
            if (use && !is_symbol_character(use[-1]) && (!best || strlen(name->text) > strlen(best->text)))
                best = name;
        }
        if (best)
            statement_replace(statement, (struct span){strstr(statement->operands, best->text), strlen(best->text)},
                              best->instead);
    }
}

/* Returns the statement that was there, which now follows. */
static struct statement *insert(struct statement *place, const char *directive) {
    struct statement *moved = memcpy(kept(sizeof *moved), place, sizeof *moved);
    *place = (struct statement){moved, DIRECTIVE, .location = moved->location};
    statement_set(place, directive);
    return moved;
}

struct uses {
    void *jumped_to, *read;
    bool returns;
};

/* After other data, an assignment may give its length. */
static bool is_data(const struct statement *statement, bool follows_data) {
    return statement_is(statement, DATA " .endr %endrep") ||
           (statement_is(statement, "times") && mentions(statement->operands, DATA)) ||
           (follows_data && matches(statement->text, "^(\\.set\\s|%assign\\s|\\S+\\s*=|\\S+\\s+equ\\s)"));
}

/* The last data directive of the labelled constants that start here, or NULL. `before` is the last instruction. */
static struct statement *end_of_constants(struct statement *statement, const struct uses *uses,
                                          const struct statement *before) {
    struct statement *last = NULL;
    bool has_label = false, is_read = false, is_compilers = false, is_jumped_to = false;
    for (int depth = 0; statement; statement = statement->next) {
        depth += statement_is(statement, ".rept .irp %rep") - statement_is(statement, ".endr %endrep");
        if (statement->kind == LABEL && !is_digit(statement->text[0])) {
            has_label = true;
            is_jumped_to |= !last && names_find(&uses->jumped_to, statement->mnemonic);
            is_read |= names_find(&uses->read, statement->mnemonic) != NULL;
            is_compilers |= starts_with(statement->mnemonic, ".LC");
        } else if (has_label && depth >= 0 && is_data(statement, last || depth > 0)) {
            last = depth == 0 ? statement : last;
        } else if (!statement_is(statement, has_label ? ALIGNMENTS " .rept .irp %rep" : ALIGNMENTS)) {
            break;
        }
    }
    /* Bytes that run straight into an instruction are instructions themselves. */
    if (!last || is_jumped_to ||
        (statement && statement == last->next && statement->kind == INSTRUCTION &&
         !statement_is(statement, "section global")))
        return NULL;
    bool is_jumped_over = before && statement_ends_flow(before);
    return is_compilers || (uses->returns && (is_jumped_over || !before)) || (is_read && !is_jumped_over) ? last : NULL;
}

static void set_constants_apart(struct statements *row, const struct uses *uses) {
    const struct statement *before = NULL;
    bool in_code = true, may_start = true;
    FOR_EACH_STATEMENT (statement, row) {
        if (statement_is(statement, ".section .pushsection .popsection .previous .text .data .bss section segment"))
            in_code = matches(statement->text, "text|pop|previous");
        struct statement *last =
            in_code && may_start && !statement->in_macro ? end_of_constants(statement, uses, before) : NULL;
        before = statement->kind == INSTRUCTION || statement->kind == MACRO_CALL ? statement : before;
        may_start = last || statement->kind != LABEL || is_digit(statement->text[0]);
        if (!last)
            continue;
        for (statement = insert(statement, row->is_nasm ? "[section .rodata]" : ".pushsection .rodata.unmarked");
             statement != last; statement = statement->next)
            if (statement->kind == LABEL && starts_with(statement->mnemonic, ".L") && !row->is_nasm)
                statement = insert(statement, ".balign 64"); /* Its own was hidden, and no instruction asks for more. */
        statement = insert(last, last->text);
        statement_set(statement, row->is_nasm ? "[section .text]" : ".popsection");
    }
}

void explorer_restore(struct statements *row) {
    struct uses uses = {0};
    mangle(row);
    FOR_EACH_STATEMENT (statement, row) {
        bool by_rip = statement->kind == INSTRUCTION && (row->is_nasm ? strchr(statement->operands, '[') != NULL
                                                                      : mentions(statement->operands, "rip %rip"));
        struct span word;
        uses.returns |= statement_is(statement, "ret retq");
        for (const char *at = statement->operands; (by_rip || statement_branches(statement)) && next_word(&at, &word);)
            names_add(by_rip ? &uses.read : &uses.jumped_to, word, row);
    }
    set_constants_apart(row, &uses);
    names_free(&uses.jumped_to);
    names_free(&uses.read);
}
