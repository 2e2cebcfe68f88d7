/* The tables as shell functions. The Makefile adds completion.bash, which uses them. */
#include "kernel/measure/harness/timer.h"
#include "scripts/manual/pages.h"

static bool names_a_file(const char *argument) {
    return strstr(argument, "FILE") || strstr(argument, "CERT") || strstr(argument, "PROGRAM");
}

/* The words of a choice, without those in capitals that stand for something else. */
static void put_choices(const char *argument) {
    struct span word;
    printf("words");
    for (struct span rest = span_of(argument); span_next_word(&rest, &word);)
        if (text_lower(word.start[word.length - 1]) == word.start[word.length - 1])
            printf(" %.*s", SPAN_ARGUMENTS(word));
}

static void put_value(const struct setting *setting) {
    printf("    --%s) echo '", setting->name);
    if (setting->kind == KIND_CHOICE || setting->kind == KIND_TARGET)
        put_choices(setting->argument);
    else if (setting->kind == KIND_TIMERS)
        put_choices("all " TIMER_NAMES);
    else
        printf(setting->kind == KIND_PATTERNS ? "benchmarks" : names_a_file(setting->argument) ? "files" : "other");
    printf("' ;;\n");
}

static void put_flags(const struct command *command) {
    const struct flag_table *flags = command->flags;
    printf("    %s) echo --help --help-all", command->name);
    for (const struct setting *setting = settings; setting < settings + SETTING_COUNT; setting++)
        if (setting->users & (flags ? USED_BY_RUNNER : command->users) ||
            (flags && list_holds(flags->settings, span_of(setting->name))))
            printf(" --%s", setting->name);
    for (size_t i = 0; flags && i < flags->count; i++)
        printf(" -%s", flags->flag(i).name);
    printf(" ;;\n");
}

static void put_flag_values(const struct flag_table *flags) {
    for (size_t i = 0; flags && i < flags->count; i++) {
        struct flag_help flag = flags->flag(i);
        if (flag.argument[0])
            printf("    -%s) echo %s ;;\n", flag.name, names_a_file(flag.argument) ? "files" : "other");
    }
}

void write_bash_completion(void) {
    printf("# Completion for baretick, generated from its tables of commands and settings.\n\n"
           "_baretick_commands() {\n    echo");
    for (const struct command *command = commands; command < commands + command_count; command++)
        printf(" %s", command->name);
    printf("\n}\n\n_baretick_flags() {\n    case $1 in\n");
    for (const struct command *command = commands; command < commands + command_count; command++)
        put_flags(command);
    printf("    esac\n}\n\n# What a command's first operand is, and what the others are.\n"
           "_baretick_operands() {\n    case $1 in\n");
    for (const struct command *command = commands; command < commands + command_count; command++) {
        const char *others = strstr(command->usage, "PATTERN") ? "benchmarks" : command->flags ? "other" : "files";
        printf("    %s) echo %s %s ;;\n", command->name, command->least_operands > 0 ? "files" : others, others);
    }
    printf("    esac\n}\n\n# What follows a flag; nothing for one that stands alone.\n"
           "_baretick_value() {\n    case $1 in\n    -o) echo files ;;\n");
    for (const struct setting *setting = settings; setting < settings + SETTING_COUNT; setting++)
        if (setting->kind != KIND_FLAG)
            put_value(setting);
    for (size_t i = 0; i < command_count; i++)
        put_flag_values(commands[i].flags);
    printf("    esac\n}\n\n# How many words that is.\n_baretick_value_count() {\n    case $1 in\n");
    for (const struct setting *setting = settings; setting < settings + SETTING_COUNT; setting++)
        if (setting->second_word)
            printf("    --%s) echo 2 ;;\n", setting->name);
    printf("    *) echo 1 ;;\n    esac\n}\n\n");
}
