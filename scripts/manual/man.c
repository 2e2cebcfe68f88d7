#include "kernel/measure/run/run.h"
#include "scripts/manual/pages.h"
#include "tools/cli/help.h"

/* Keeps roff from taking a line for a request, and from turning what a reader would paste into typography. */
static void put_text(const char *text) {
    printf("\\&");
    for (const char *c = text; *c; c++) {
        static const char special[] = "-'^\\|";
        static const char *const escapes[] = {"\\-", "\\(aq", "\\(ha", "\\e", "|\\:"};
        const char *found = strchr(special, *c);
        printf("%s", found ? escapes[found - special] : (const char[]){*c, '\0'});
    }
}

static void put_line(const char *text) {
    put_text(text);
    printf("\n");
}

static void put_heading(const char *bold, const char *name, const char *rest) {
    printf(".TP\n\\fB");
    put_text(bold);
    put_text(name);
    printf("\\fR%s", rest[0] ? " " : "");
    put_line(rest);
}

static void put_settings(bool of_plan) {
    for (const struct setting *setting = settings; setting < settings + SETTING_COUNT; setting++) {
        if (((setting->users & USED_BY_PLAN) != 0) != of_plan)
            continue;
        char takers[200] = "";
        for (const struct command *command = commands; command < commands + command_count; command++)
            if (command->users & setting->users)
                text_append(takers, sizeof takers, "%s%s", takers[0] ? ", " : "", command->name);
        put_heading("--", setting->name, setting->argument);
        put_line(help_meaning(setting, true).text);
        printf("(\\fI%s\\fR)\n", takers);
    }
}

static void put_flags(const char *command, const struct flag_table *flags) {
    char remark[400];
    printf(".SS The flags of baretick %s\n", command);
    for (size_t i = 0; i < flags->count; i++) {
        put_heading("-", flags->flag(i).name, flags->flag(i).argument);
        put_line(flags->flag(i).help);
    }
    printf(".PP\n");
    text_format(remark, sizeof remark, HELP_FLAGS_REMARK, flags->settings);
    put_line(remark);
}

void write_man_page(void) {
    printf(".TH BARETICK 1 \"\" \"baretick " BARETICK_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
           ".SH NAME\nbaretick \\- %s\n.SH SYNOPSIS\n",
           help_purpose);
    put_line("baretick COMMAND [ARGUMENT...]");
    printf(".br\n");
    put_line("baretick [COMMAND] --help|--help-all");
    printf(".br\n");
    put_line("baretick --version");
    printf(".SH DESCRIPTION\n");
    put_line("baretick measures machine code in core cycles, under Linux or in a UEFI application that it carries, "
             "which boots with no OS and owns one core. Both run the same machine code, so the difference is the OS. A "
             "result that it cannot trust is marked noisy, with the reason.");
    printf(".SH COMMANDS\n");
    for (const struct command *command = commands; command < commands + command_count; command++) {
        put_heading("baretick ", command->name, command->usage);
        put_line(command->summary);
    }
    printf(".SH OPTIONS\nEach ends with the commands that take it.\n.SS The plan\n");
    put_line("These can also stand in baretick.cfg, as name = value; one that takes no value here is yes or no there.");
    put_settings(true);
    printf(".SS The command line only\n");
    put_settings(false);
    for (size_t i = 0; i < command_count; i++)
        if (commands[i].flags)
            put_flags(commands[i].name, commands[i].flags);
    printf(".SH EXIT STATUS\n");
    put_line(help_exit_statuses);
    printf(".SH EXAMPLES\n.nf\n");
    struct span rest = span_of(help_examples);
    while (rest.length > 0) {
        char line[TEXT_COLUMNS + 1];
        struct span example = span_trim(span_cut(&rest, "\n", NULL));
        text_format(line, sizeof line, "%.*s", SPAN_ARGUMENTS(example));
        char *gap = strstr(line, "  ");
        if (gap) {
            *gap = '\0';
            printf("# ");
            put_line(span_trim(span_of(gap + 1)).start);
        }
        put_line(line);
        printf("%s", rest.length > 0 ? ".sp\n" : "");
    }
    printf(".fi\n.SH SEE ALSO\n");
    put_line("The manual is in share/doc/baretick, under the prefix where baretick is installed.");
}
