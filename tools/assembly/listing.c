#include "tools/assembly/listing.h"

#include <inttypes.h>
#include <stdlib.h>

#include "kernel/measure/base/maths.h"
#include "kernel/measure/harness/harness.h"
#include "tools/assembly/explorer.h"

#define GIVE_MORE "give the compiler's -S output, which has its constants, or give the object to --code"
#define IGNORED "^($|[#$`]|\\.\\.\\.$|End of assembler dump|\\(gdb\\))"
#define SECTION "^(Disassembly of section|Dump of assembler code)"
#define FORMAT "file format (elf|pe|mach-o|binary)"
#define SYMBOL "^[0-9a-f]{8,} <(.*>:$|.{250})"
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define TARGET "^(0x[0-9a-f]+$|(0x)?[0-9a-f]+ <)"
enum { INSTRUCTION_LIMIT_BYTES = 15, LINE_BYTES_LIMIT = 32, CACHE_LINE = 64 };

/* A line of code. */
struct line {
    struct line *next;
    struct statement *statement, *section;
    uint64_t address, length;
    const char *bytes, *missing;
    bool starts_function;
};

/* Takes the address and the bytes off the front of a text that ends in a NUL. The bytes come with a comma before each.
 */
static bool take_code(struct span *text, struct line *line) {
    const char *start = text->start + strspn(text->start, "=> ");
    char *at, bytes[5 * LINE_BYTES_LIMIT + 1] = "";
    *line = (struct line){.address = strtoull(start, &at, 16)};
    if (strncmp(at, " <", 2) == 0 && strstr(at, ">:")) /* gdb's offset. */
        at = strstr(at, ">:") + 1;
    if (at == start || *at != ':')
        return false;
    at += 1 + strspn(at + 1, BLANKS "-|/\\>+,"); /* With the arrows of --visualize-jumps. */
    for (; line->length < LINE_BYTES_LIMIT && strspn(at, HEX_DIGITS) == 2 && strchr(BLANKS, at[2]);
         at += 2 + strspn(at + 2, BLANKS))
        memcpy(stpcpy(bytes + 5 * line->length++, ",0x"), at, 2);
    line->bytes = kept_text("%s", bytes);
    *text = span_of(at);
    return true;
}

/* An address of only decimal digits, or one that starts with a letter, could as well be a label, and a lone
 * DB or DD is NASM's data. */
bool is_listing(struct span text) {
    for (struct line line; text.length > 0;) {
        struct span whole = span_trim(span_cut_line(&text)), rest;
        if (!memchr(whole.start, ':', whole.length) || text_holds("#$`.", whole.start[0]))
            continue;
        if (find_pattern(whole, SECTION "|" FORMAT "|" SYMBOL, NULL))
            return true;
        rest = span_of(kept_span(whole));
        if (take_code(&rest, &line) && rest.length > 2 &&
            (line.length > 0 ? !is_digit(rest.start[0]) && !matches(line.bytes, "^,0xd[bd]$")
                             : find_pattern(whole, "^(=>|[0-9]+[a-fx])|:\\s*j\\S+\\s+(0x[0-9a-f]+$|\\S+ <)", NULL)))
            return true;
    }
    return false;
}

struct reader {
    struct statements *row;
    struct location location;
    struct statement *section; /* NULL until the section has a line. */
    struct line *first, *last;
    void *labels;
    bool after_symbol;
};

static const char *label_at(const struct line *line, uint64_t address) {
    return kept_text(".Lat%zu_%" PRIx64, line->section->location.number, address);
}

static void begin_section(struct reader *reader, uint64_t address) {
    if (!reader->section)
        reader->section = statements_add(
            reader->row, DIRECTIVE,
            kept_text(".section .text.%zu" LISTED_AT "%" PRIu64, reader->location.number, address % CACHE_LINE),
            reader->location);
}

static void add_code(struct reader *reader, struct line code, struct span text) {
    struct line *line = memcpy(kept(sizeof code), &code, sizeof code);
    begin_section(reader, line->address);
    line->section = reader->section;
    line->starts_function = reader->after_symbol;
    const char *label = label_at(line, line->address);
    names_add(&reader->labels, span_of(label), statements_add(reader->row, MACRO_CALL, "", reader->location));
    line->statement = statements_add(reader->row, INSTRUCTION, kept_span(text), reader->location);
    *(reader->last ? &reader->last->next : &reader->first) = line;
    reader->last = line;
    reader->after_symbol = false;
}

static const char *add_line(struct reader *reader, struct span text) {
    struct line code, *last = reader->last;
    struct span found[GROUPS];
    const char *name = strchr(text.start, '<');
    if (name && name == text.start + strspn(text.start, HEX_DIGITS) + 1 && find_pattern(text, SYMBOL, NULL)) {
        begin_section(reader, strtoull(text.start, NULL, 16));
        statements_add(reader->row, DIRECTIVE, "", reader->location)->instead =
            function_symbol((struct span){name + 1, larger_size(strlen(name), 3) - 3}, reader->location.number);
        reader->after_symbol = true;
    } else if (take_code(&text, &code)) {
        if (text.length == 0 && (!last || last->address + last->length != code.address))
            return "these bytes follow no instruction";
        if (text.length == 0) {
            last->bytes = kept_text("%s%s", last->bytes, code.bytes);
            last->length += code.length;
        } else if (!starts_with(text, "R_X86_64_")) {
            add_code(reader, code, text);
        }
        if (reader->last && strstr(text.start, "R_X86_64_") && find_pattern(text, "R_X86_64_\\w+\\s+(.*)", found))
            reader->last->missing =
                kept_text("it refers to %s, which the linker has yet to place; " GIVE_MORE, kept_span(found[1]));
    } else if (find_pattern(text, SECTION, NULL)) {
        reader->section = NULL;
    } else if (find_pattern(text, FORMAT, NULL)) {
        return find_pattern(text, "x86-64|binary$", NULL) ? NULL : "this is not x86-64 code";
    } else if (!find_pattern(text, IGNORED, NULL)) {
        return "the text is a disassembler's listing, and this is none of its lines; objdump's plain -d will do";
    }
    return NULL;
}

/* Leaves the text with no comment, and naming the label of what it refers to. Returns whether it refers to one. */
static bool resolve(struct reader *reader, struct line *line) {
    struct statement *statement = line->statement;
    const struct line *last = reader->last;
    struct span text = span_of(statement->text), found[GROUPS];
    bool branches = statement_branches(statement) && matches(statement->operands, TARGET);
    const char *shown = branches ? statement->operands : strchr(statement->text, '#');
    uint64_t target = shown ? strtoull(shown + !branches, NULL, 16) : 0;
    statement_set(statement, kept_span(span_trim(span_cut(&text, "#<", NULL))));
    struct span reference = span_of(statement->operands);
    if (line->missing || (!branches && (!strstr(statement->text, "rip") ||
                                        !find_pattern(reference, "([-0-9a-fx]*)\\(%rip\\)|\\[rip([^]]*)", found))))
        return false;
    bool is_intel = !branches && found[0].start[0] == '[';
    /* A jump may also go to the end. With no bytes shown, that is only known to be near the last line. */
    bool to_end = branches && line->section == last->section && target > last->address &&
                  target - last->address <= (last->length ? last->length : INSTRUCTION_LIMIT_BYTES) &&
                  target >= last->address + last->length;
    const char *name = to_end ? ".Lat_end" : label_at(line, target);
    struct statement *label = shown ? names_find(&reader->labels, span_of(name)) : NULL;
    if (shown && line->length > 2 && target == line->address + line->length) {
        line->missing = "the linker has yet to fill in its address; " GIVE_MORE;
    } else if (!label) {
        line->missing = branches ? "it jumps to code that is not in the listing"
                                 : "it refers to data that is not in the listing; " GIVE_MORE;
    } else {
        label->kind = LABEL;
        statement_set(label, name);
        statement_replace(statement, branches ? reference : found[1 + is_intel],
                          kept_text(is_intel ? "+%s" : "%s", name));
    }
    return !line->missing;
}

/* Where bytes refer to each other, a gap in the addresses has to stay as wide. */
static void choose_bytes(struct line *line, bool has_references) {
    struct statement *statement = line->statement;
    const struct line *next = line->next && line->next->section == line->section ? line->next : NULL;
    uint64_t gap = next && has_references && line->bytes[0] ? next->address - line->address - line->length : 0;
    if (gap > SNIPPET_LIMIT_BYTES || (gap > 0 && !next->starts_function && !statement_ends_flow(statement)))
        line->missing = "the next line does not follow on from it, so jumps would go astray";
    if (line->missing) {
        char *reason = kept_text("%s: %s", location_text(&statement->location), line->missing);
        for (char *c = reason; (c = strpbrk(c, "\"\\"));)
            *c = '\'';
        statement->instead =
            kept_text("\"" MISSING_PREFIX "%s\": .fill %" PRIu64 ", 1, 0xf4", reason, line->length ? line->length : 1);
    } else if (line->bytes[0]) {
        statement->instead = kept_text(".byte %s; .fill %" PRIu64 ", 1, 0xcc", line->bytes + 1, gap);
    } else if (line->length > 0 && starts_with(statement->mnemonic, "nop")) { /* Its text hides its length. */
        statement->instead = kept_text(".nops %" PRIu64, line->length);
    }
    if (line->bytes[0] && !strstr(line->section->text, LISTED_BYTES))
        statement_set(line->section, kept_text("%s" LISTED_BYTES, line->section->text));
}

bool listing_read(struct statements *row, struct span text, struct location start, struct reason *why) {
    struct reader reader = {row, start};
    const char *cause = NULL;
    bool has_references = false;
    while (text.length > 0 && !cause) {
        reader.location.written = kept_span(span_trim(span_cut_line(&text)));
        cause = add_line(&reader, span_of(reader.location.written));
        reader.location.number += !cause;
    }
    names_add(&reader.labels, span_of(".Lat_end"), statements_add(row, MACRO_CALL, "", reader.location));
    for (struct line *line = reader.first; line; line = line->next) {
        if (!line->length && line->next && line->next->address - line->address <= INSTRUCTION_LIMIT_BYTES)
            line->length = line->next->address - line->address;
        has_references |= resolve(&reader, line);
    }
    for (struct line *line = reader.first; line; line = line->next)
        choose_bytes(line, has_references);
    names_free(&reader.labels);
    return !cause || refuse(&reader.location, why, cause);
}
