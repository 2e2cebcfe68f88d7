#include "tools/cli/help.h"

enum { HELP_INDENT = 6, MEANING_COLUMN = 24 };

static const char linux_examples[] = "  baretick run --asm 'imul rax, rax'       cycles for your own code, here\n"
                                     "  baretick run 'lea.*' --timer all         one table across the timers\n"
                                     "  baretick run --on qemu -o bare.jsonl     boot the image and keep its records\n"
                                     "  baretick image stick.img noise.gaps      a USB image with that plan\n"
                                     "  baretick compare bare.log linux.jsonl --html page.html\n";
static const char windows_examples[] = "  baretick run lea.* --timer all           one table across the timers\n"
                                       "  baretick run --plan E:\\baretick.cfg -o windows.jsonl\n"
                                       "  baretick compare bare.jsonl windows.jsonl --html page.html\n";

/* Folded under the first argument, where it is too long. */
static void put_usage(const struct sink *sink, const char *before, const struct command *command) {
    char label[TEXT_COLUMNS / 2];
    text_format(label, sizeof label, "%sbaretick %s ", before, command->name);
    struct span rest = span_of(command->usage);
    size_t room = TEXT_COLUMNS - strlen(label), first = rest.length;
    for (size_t i = 1; rest.length > room && i <= room; i++)
        first = rest.start[i] == ' ' && rest.start[i + 1] == '[' ? i : first;
    sink_line(sink, "%s%.*s", label, (int)first, rest.start);
    if (first < rest.length)
        sink_paragraph(sink, "", (int)strlen(label), "%s", rest.start + first + 1);
}

void help_overview(FILE *out) {
    struct sink sink = file_sink(out);
    sink_print(&sink, "baretick times x86-64 code to the cycle, with no OS or under one.\n\nUsage:\n");
    for (const struct command *command = commands; command < commands + command_count; command++) {
        if (!command->run)
            continue;
        put_usage(&sink, "  ", command);
        sink_paragraph(&sink, "", HELP_INDENT, "%s", command->summary);
    }
    sink_print(&sink, "\nExamples:\n%s\n'baretick COMMAND --help' explains a command; --version names the release.\n",
               ON_LINUX ? linux_examples : windows_examples);
    sink_paragraph(
        &sink, "", 0,
        "Exit status: 0 done; 1 a benchmark failed, a run was cut short or a gate was exceeded; 2 bad usage or input.");
}

struct meaning {
    char text[1000];
};

static struct meaning meaning_of(const struct setting *setting, bool with_range) {
    struct meaning meaning;
    text_format(meaning.text, sizeof meaning.text, "%s", setting->help);
    if (with_range && setting->most > 0)
        text_append(meaning.text, sizeof meaning.text, " From %.15g to %.15g.", setting->least, setting->most);
    if (setting->fallback && (setting->kind != KIND_FLAG || text_equal(setting->fallback, "yes")))
        text_append(meaning.text, sizeof meaning.text, " Default: %s.", setting->fallback);
    const char *only = setting->users == USED_BY_IMAGE    ? "Image"
                       : setting->users == USED_BY_HOSTED ? "Hosted"
                       : setting->users == USED_BY_RUNNER ? "QEMU"
                                                          : NULL;
    if (only)
        text_append(meaning.text, sizeof meaning.text, " %s only.", only);
    return meaning;
}

static void put_flag(const struct sink *sink, const char *dashes, struct flag_help flag) {
    char label[TEXT_COLUMNS];
    text_format(label, sizeof label, "  %s%s %s", dashes, flag.name, flag.argument);
    bool fits = strlen(label) + 2 <= MEANING_COLUMN;
    if (!fits)
        sink_line(sink, "%s", label);
    sink_paragraph(sink, fits ? label : "", MEANING_COLUMN, "%s", flag.help);
}

static bool takes(const struct command *command, enum setting_id id) {
    if (command->flags)
        return settings[id].users & USED_BY_RUNNER || list_holds(command->flags->settings, span_of(settings[id].name));
    return settings[id].users & command->users && is_offered(id);
}

void help_command(const struct command *command, bool all) {
    struct sink sink = file_sink(stdout);
    all |= !(command->users & USED_BY_PLAN); /* Only a plan has too many settings for one screen. */
    put_usage(&sink, "Usage: ", command);
    sink_paragraph(&sink, "", 0, "%s", command->summary);
    sink_print(&sink, "\n");
    for (size_t i = 0; command->flags && i < command->flags->count; i++)
        put_flag(&sink, "-", command->flags->flag(i));
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        const struct setting *setting = &settings[id];
        if (takes(command, id) && (all || list_holds(text_or(setting->common, ""), span_of(command->name))))
            put_flag(&sink, "--", (struct flag_help){setting->name, setting->argument, meaning_of(setting, all).text});
    }
    if (!all)
        sink_print(&sink, "\n'baretick %s --help-all' lists every setting.\n", command->name);
}

static void print_list(const char *heading, bool of_plan) {
    printf("\n## %s\n\n", heading);
    for (const struct setting *setting = settings; setting < settings + SETTING_COUNT; setting++) {
        if (((setting->users & USED_BY_PLAN) != 0) != of_plan)
            continue;
        printf("- `--%s%s%s`: ", setting->name, setting->argument[0] ? " " : "", setting->argument);
        struct meaning meaning = meaning_of(setting, false);
        for (const char *c = meaning.text; *c; c++)
            printf(*c == '*' ? "\\%c" : "%c", *c);
        printf("\n");
    }
}

void help_reference(void) {
    printf(
        "# Settings\n\n`baretick --help-markdown` writes this page. `baretick COMMAND --help-all` adds each number's "
        "range.\n");
    print_list("The plan\n\nIn `baretick.cfg`, write `name = value`, or `name = yes` for a bare flag.", true);
    print_list("The command line only", false);
}
