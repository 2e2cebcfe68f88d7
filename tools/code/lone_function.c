#include "tools/code/lone_function.h"

#include <stdlib.h>

#include "tools/code/compilers.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:"
enum { CANDIDATES_LIMIT = 64, CANDIDATES_SHOWN = 4 };

/* From the likeliest to be meant. */
enum rank { RANK_PUBLIC, RANK_PRIVATE, RANK_IN_OBJECT, RANK_NONE };

/* Those of the best rank so far. */
struct candidates {
    const char *setup;
    enum rank rank;
    char names[CANDIDATES_LIMIT][FUNCTION_NAME_LIMIT + 1];
    size_t count;
};

static bool holds(const struct candidates *candidates, struct span name) {
    for (size_t i = 0; i < candidates->count; i++)
        if (span_is(name, candidates->names[i]))
            return true;
    return false;
}

/* The glue's, a compiler's or a header's. */
static bool is_not_the_users(const char *name, enum rank rank) {
    return strncmp(name, "baretick", 8) == 0 || strncmp(name, "std::", 5) == 0 ||
           (rank == RANK_PRIVATE && name[0] == '_');
}

/* `text` starts with the name. One that goes on with a dot is a part that the compiler split off. */
static void offer(struct candidates *candidates, const char *text, enum rank rank) {
    struct span name = {text, strspn(text, NAME_CHARACTERS)};
    if (name.length == 0 || name.length > FUNCTION_NAME_LIMIT || !text_holds("(\n", text[name.length]) ||
        is_not_the_users(text, rank) || span_is(name, "main") || span_is(name, candidates->setup) ||
        rank > candidates->rank)
        return;
    if (rank < candidates->rank)
        candidates->count = 0;
    candidates->rank = rank;
    if (candidates->count < CANDIDATES_LIMIT && !holds(candidates, name))
        text_format(candidates->names[candidates->count++], FUNCTION_NAME_LIMIT + 1, "%.*s", SPAN_ARGUMENTS(name));
}

static void offer_symbols(struct candidates *candidates, const char *object, enum rank global, enum rank local) {
    struct command_line line = {0};
    char *listing;
    COMMAND_ADD(&line, "nm", "--demangle", "--defined-only", object);
    run_tool(&line, "binutils", &listing);
    for (const char *at = listing; (at = strchr(at, ' ')); at += strcspn(at, "\n"))
        if (text_holds(local == RANK_NONE ? "Ti" : "TitW", at[1]) && at[2] == ' ')
            offer(candidates, at + 3, text_holds("tW", at[1]) ? local : global);
    free(listing);
}

/* A crate's archive holds the whole standard library, so these come from its text: items that start a line. */
static void offer_rust(struct candidates *candidates, const char *text) {
    for (struct span rest = span_of(text); rest.length > 0;) {
        struct span line = span_cut_line(&rest);
        const char *at = memmem(line.start, line.length, "fn ", 3);
        if (at && (at == line.start || at[-1] == ' ') && !text_holds(" \t/*", line.start[0]))
            offer(candidates, at + 3, strncmp(line.start, "pub", 3) == 0 ? RANK_PUBLIC : RANK_PRIVATE);
    }
}

static void gather(struct candidates *candidates, const struct plan *plan, const char *files, const char *macro) {
    static struct project project;
    *candidates = (struct candidates){text_or(plan_text(plan, SETTING_SETUP), ""), RANK_NONE};
    project_open(&project, plan, files, macro, NULL);
    for (int pass = 0; pass < 2 && candidates->count == 0; pass++) {
        project.keeps_unused = pass > 0;
        for (struct input *input = project.inputs; input < project.inputs + project.input_count; input++) {
            if (input->language != LANGUAGE_OBJECT && input->language != LANGUAGE_RUST)
                compile_input(&project, input);
            if (input->language == LANGUAGE_OBJECT)
                offer_symbols(candidates, command_path(input->path), RANK_IN_OBJECT, RANK_NONE);
            else if (input->language == LANGUAGE_RUST)
                offer_rust(candidates, input->text);
            else
                offer_symbols(candidates, input->object, RANK_PUBLIC, RANK_PRIVATE);
        }
    }
    project_close(&project);
}

static _Noreturn void ask(const char *files, const struct candidates *candidates) {
    struct reason list = {""};
    for (size_t i = 0; i < candidates->count && i <= CANDIDATES_SHOWN; i++)
        text_append(list.text, sizeof list.text, "%s%s", i > 0 ? ", " : "",
                    i < CANDIDATES_SHOWN ? candidates->names[i] : "...");
    if (candidates->count == 0)
        die(EXIT_BAD_INPUT, "found no function to compare in %s; name it with --function", files);
    die(EXIT_BAD_INPUT, "%s has several functions (%s); name the one to compare with --function", files, list.text);
}

void lone_functions(const struct plan *plan, const char *const *versions, size_t count, const char *macro,
                    const char **names) {
    struct candidates *of = allocate(count, sizeof *of);
    const char *shared = NULL;
    size_t shared_count = 0;
    for (size_t version = 0; version < count; version++)
        gather(&of[version], plan, versions[version], macro);
    for (size_t i = 0; i < of[0].count; i++) {
        size_t version = 1;
        while (version < count && holds(&of[version], span_of(of[0].names[i])))
            version++;
        shared = version == count ? of[0].names[i] : shared;
        shared_count += version == count;
    }
    for (size_t version = 0; version < count; version++) {
        if (of[version].count != 1 && (shared_count != 1 || of[version].count == CANDIDATES_LIMIT))
            ask(versions[version], &of[version]);
        names[version] = allocate_text("%s", shared_count == 1 ? shared : of[version].names[0]);
    }
    free(of);
}
