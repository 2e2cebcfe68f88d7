/* The `baretick` command: from words to a command and its settings. */
#include <errno.h>
#include <unistd.h>

#include "kernel/measure/plan/plan_syntax.h"
#include "kernel/measure/run/run.h"
#include "tools/cli/help.h"
#include "tools/os/os.h"
#include "tools/qemu/guest.h"

static const struct command *find_command(const char *name) {
    const struct command *nearest = commands;
    for (const struct command *command = commands; command < commands + command_count; command++)
        if (span_distance(span_of(name), span_of(command->name)) < span_distance(span_of(name), span_of(nearest->name)))
            nearest = command;
    if (!span_is(span_of(name), nearest->name))
        die(EXIT_BAD_INPUT, "unknown command '%s'; the nearest is '%s', and --help lists them all", name,
            nearest->name);
    if (!nearest->run)
        needs_linux("'%s'", name);
    return nearest;
}

static bool asks_for_help(const char *word) {
    return text_equal(word, "--help") || text_equal(word, "--help-all") || text_equal(word, "-h");
}

static enum exit_status invoke(const struct command *command, const char *const *words) {
    static struct plan plan;
    size_t count = 0;
    for (; words[count] && !text_equal(words[count], "--"); count++) {
        if (asks_for_help(words[count]) || (command->flags && text_equal(words[count], "-help"))) {
            help_command(command, text_equal(words[count], "--help-all"));
            return EXIT_DONE;
        }
    }
    struct invocation invocation = {&plan, allocate(count, sizeof(char *)), 0, words + count + (words[count] != NULL)};
    struct reason why;
    plan_init(&plan);
    plan.keeps_event_names = true;
    if (command->flags) {
        memcpy(invocation.operands, words, count * sizeof *words);
        invocation.operand_count = count;
        return command->run(&invocation);
    }
    if (!plan_read_words(&plan, words, count, command->users, invocation.operands, &invocation.operand_count, &why))
        die(EXIT_BAD_INPUT, "%s", why.text);
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        if (plan_given(&plan, id) && !is_offered(id))
            die(EXIT_BAD_INPUT,
                "--%s needs the Linux command, with its assembler and compiler; give --plan the baretick.cfg of a "
                "stick that it made, or give machine code with --asm-hex",
                settings[id].name);
    if (invocation.after_dashes[0] && command->users & USED_BY_RUN)
        needs_linux("QEMU, which takes the arguments after --,");
    if (invocation.operand_count < command->least_operands || invocation.operand_count > command->most_operands ||
        (invocation.after_dashes[0] && !(command->users & USED_BY_RUNNER)))
        die(EXIT_BAD_INPUT, "usage: baretick %s %s", command->name, command->usage);
    return command->run(&invocation);
}

static enum exit_status dispatch(const char *const *words) {
    if (!words[0]) {
        help_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    bool help = asks_for_help(words[0]) || text_equal(words[0], "help");
    if (ON_LINUX && text_equal(words[0], GUEST_COMMAND) && getpid() == 1)
        guest_main();
    else if (text_equal(words[0], "--version"))
        puts("baretick " BARETICK_VERSION);
    else if (text_equal(words[0], "--help-markdown"))
        help_reference();
    else if (help && words[1])
        help_command(find_command(words[1]), text_equal(words[0], "--help-all"));
    else if (help)
        help_overview(stdout);
    else
        return invoke(find_command(words[0]), words + 1);
    return EXIT_DONE;
}

int main(int argc, char **argv) {
    char **words = argv + (argc > 0);
    os_begin(words);
    enum exit_status status = dispatch((const char *const *)words);
    if (fflush(stdout) != 0 || ferror(stdout))
        die(EXIT_FELL_SHORT, "cannot write the output: %s", strerror(errno));
    return (int)status;
}
