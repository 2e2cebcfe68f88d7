#include "tools/assembly/entries.h"

/* After "# ", only what is well formed is a directive. Two words with only a blank between them are prose. */
#define SPACED_DIRECTIVE "^\\s*#\\s+(include\\s*[\"<]|(else|endif)\\s*(/|$)|error\\s+\")"
#define SPACED_CONDITION "^\\s*#\\s+(if|ifdef|ifndef|elif)\\b\\s*([^/]+)"
#define PROSE "\\w\\s+\\w"

static bool is_directive(struct span line, bool has_endif) {
    struct span found[GROUPS];
    if (find_pattern(line, "^\\s*#(if|ifdef|ifndef|elif|else|endif|define|undef|include|error|warning|line)\\b", NULL))
        return !memmem(line.start, line.length, "\"kernel/measure/", 16);
    if (find_pattern(line, "^\\s*#\\s+(define|undef)\\s+(\\S+)", found))
        return strpbrk(kept_span(found[2]), "ABCDEFGHIJKLMNOPQRSTUVWXYZ_(") != NULL;
    if (find_pattern(line, SPACED_CONDITION, found))
        return has_endif && (!find_pattern(found[2], PROSE, NULL) || find_pattern(found[2], "defined\\s", NULL));
    return find_pattern(line, SPACED_DIRECTIVE, found) && (has_endif || starts_with(found[1], "include"));
}

bool entries_prepare(const char *text, const char *symbol, int fd) {
    bool has_endif = false, continues = false, good = true;
    for (struct span rest = span_of(text); rest.length > 0;)
        has_endif |= find_pattern(span_cut_line(&rest), "^\\s*#\\s*endif\\s*(/|$)", NULL);
    for (struct span rest = span_of(text), found[GROUPS], word; rest.length > 0;) {
        struct span line = span_cut_line(&rest);
        bool has_hash = !continues && starts_with(span_trim(line), "#");
        if (has_hash && !is_directive(line, has_endif)) /* It may be the last line of a C comment. */
            line = span_of(
                memmem(line.start, line.length, "*/", 2) && !memmem(line.start, line.length, "/*", 2) ? "/* */" : "");
        if (has_hash && symbol && find_pattern(line, "^\\s*#\\s*((el)?if[^/]*|define\\s+\\w+)", found))
            for (const char *at = kept_span(found[1]); next_word(&at, &word);)
                good = good && !text_equal(kept_span(word), symbol);
        continues = line.length > 0 && line.start[line.length - 1] == '\\';
        /* To NASM it divides. A character that plain_text takes out again hides it from the preprocessor. */
        if (!has_hash && memchr(line.start, '/', line.length) && find_pattern(line, MAY_DIVIDE, found))
            line = span_of(kept_text("%.*s\x1a%.*s", (int)(found[0].start + 1 - line.start), line.start,
                                     (int)(line.start + line.length - found[0].start - 1), found[0].start + 1));
        dprintf(fd, "%.*s\n", (int)line.length, line.start);
    }
    return good;
}

struct cutter {
    struct stretch **end;
    struct reading reading; /* Its start is that of the stretch under way. */
    struct context context;
    struct location open; /* Of a BENCH that has had no END; with no file if there is none. */
    struct reason *why;
};

static struct stretch *add_stretch(struct cutter *cutter, const char *marker, struct location location) {
    struct stretch *stretch = *cutter->end = kept(sizeof *stretch);
    *stretch = (struct stretch){NULL, marker, location};
    cutter->end = &stretch->next;
    return stretch;
}

static bool add_text(struct cutter *cutter, const char *start, const char *end) {
    struct found *found = &add_stretch(cutter, NULL, cutter->reading.start)->found;
    return found_read((struct span){start, (size_t)(end - start)}, &cutter->reading, &cutter->context, found,
                      cutter->why);
}

/* To the assembler a blank separates arguments as a comma does, so it would complain of something else. */
static bool add_marker(struct cutter *cutter, const struct statement *marker) {
    bool is_bench = statement_is(marker, "bench"), opens = is_bench && cutter->context.macro_depth == 0;
    struct span found[GROUPS];
    if (is_bench && find_pattern(span_of(marker->operands), "^([^\", \t]+\\s+[^\", \t][^\",]*)(,|$)", found))
        return refuse(&marker->location, cutter->why,
                      kept_text("'%s' cannot name a snippet, since it holds a blank", kept_span(found[1])));
    if (is_bench && matches(marker->operands, "^[^,]*,\\s*[^\",= \t]+\\s+[^,= \t]"))
        return refuse(&marker->location, cutter->why, "put the summary in straight double quotes");
    if (opens && cutter->open.file)
        return refuse(&cutter->open, cutter->why, "this BENCH has no END");
    if (!statement_is(marker, "body"))
        cutter->open = opens ? marker->location : (struct location){0};
    cutter->reading.is_between_snippets = statement_is(marker, "end");
    add_stretch(cutter, marker->text, marker->location);
    return true;
}

/* A line may hold several markers, and statements between them, as one from a preprocessor's macro does. */
static bool cut_line(struct cutter *cutter, const char **start, struct span line, struct location location) {
    struct statements row = {cutter->reading.syntax == SYNTAX_NASM};
    const char *pending = "";
    statements_split(&row, line, location);
    FOR_EACH_STATEMENT (statement, &row) {
        if (!statement_is(statement, "bench") && !(statement_is(statement, "body end") && !*statement->operands)) {
            pending = kept_text("%s%s%s", pending, statement->text, statement->kind == LABEL ? ":" : ";");
            continue;
        }
        if (*start <= line.start && !add_text(cutter, *start, line.start))
            return false;
        *start = line.start + line.length;
        cutter->reading.start = location;
        if ((*pending && !add_text(cutter, pending, strchr(pending, '\0'))) || !add_marker(cutter, statement))
            return false;
        pending = "";
    }
    return *start <= line.start || !*pending || add_text(cutter, pending, strchr(pending, '\0'));
}

struct stretch *entries_read(struct span preprocessed, struct reading reading, struct reason *why) {
    struct stretch *first = NULL;
    struct location location = reading.start;
    struct cutter cutter = {&first, reading, .why = why};
    const char *start = preprocessed.start;
    bool good = cutter.reading.is_between_snippets = true;
    for (struct span rest = preprocessed; good && rest.length > 0;) {
        struct span line = span_cut_line(&rest);
        if (location_follow(line, &location))
            continue;
        good = !mentions(kept_span(line), "bench body end") || cut_line(&cutter, &start, line, location);
        location.number++;
    }
    good = good && add_text(&cutter, start, preprocessed.start + preprocessed.length);
    /* A macro of the user's may hold the END. The assembler has the last word on that. */
    add_stretch(&cutter, ".if .Lpart; .error \"this BENCH has no END\"; .endif",
                cutter.open.file ? cutter.open : location);
    names_free(&cutter.context.macros);
    return good ? first : NULL;
}

void entries_write(const struct stretch *first, struct source_file *source) {
    for (size_t index = 0; first; first = first->next, index++) {
        if (first->marker)
            source_add_text(source, &first->location, first->marker);
        else if (first->found.syntax == SYNTAX_NASM && !first->found.is_prelude)
            source_add_text(source, NULL, kept_text("BARETICK_PART nasm.%zu", index));
        else if (first->found.row.first && !first->found.is_prelude)
            source_add_found(source, &first->found);
    }
}
