/* The commands that start from a plan: run, list and image. */
#include <errno.h>
#include <stdlib.h>

#include "kernel/measure/plan_syntax.h"
#include "kernel/measure/select.h"
#include "tools/assemble.h"
#include "tools/commands.h"
#include "tools/disk.h"
#include "tools/hosted/hosted.h"
#include "tools/qemu/runner.h"

/* Adds the patterns, the configuration file and the assembled snippet, and checks the whole. */
static void complete_plan(struct plan *plan, const char *const *patterns, size_t count) {
    struct reason why;
    for (size_t i = 0; i < count; i++)
        if (!plan_set(plan, SETTING_RUN, span_of(patterns[i]), SOURCE_ARGUMENTS, &why))
            die(EXIT_BAD_INPUT, "%s", why.text);
    const char *path = plan_text(plan, SETTING_CONFIG);
    if (path) {
        size_t length;
        char *text = read_file(path, PLAN_FILE_LIMIT_BYTES, &length);
        if (!text)
            die(EXIT_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
        if (!plan_read_file(plan, (struct span){text, length}, &why))
            die(EXIT_BAD_INPUT, "%s: %s", path, why.text);
        free(text);
    }
    assemble_plan(plan);
    if (!select_check(plan, &why))
        die(EXIT_BAD_INPUT, "%s", why.text);
}

/* Those of the plan itself are noted in the run record, by the target. */
static void note_unused(const struct plan *plan, unsigned runner) {
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        if (plan_given(plan, id) && settings[id].users & USED_BY_RUNNER && !(settings[id].users & runner))
            warn("--%s is unused with --on %s", settings[id].name, plan_text(plan, SETTING_ON));
}

enum exit_status command_run(const struct invocation *invocation) {
    static struct live live;
    struct plan *plan = invocation->plan;
    bool here = plan_is(plan, SETTING_ON, "host");
    if (here && invocation->after_dashes[0])
        die(EXIT_BAD_INPUT, "arguments after -- are for QEMU; add --on qemu or --on qemu-linux");
    complete_plan(plan, invocation->operands, invocation->operand_count);
    refuse_overwriting(plan, (const char *[]){plan_text(plan, SETTING_CONFIG)}, 1);
    note_unused(plan, here ? 0 : plan_is(plan, SETTING_ON, "qemu") ? USED_BY_QEMU : USED_BY_QEMU_LINUX);
    live_begin(&live, plan);
    if (!here)
        return qemu_run(plan, invocation->after_dashes, &live);
    hosted_run(plan, &(struct listener){live_record, live.on_terminal ? live_pulse : NULL, &live});
    return live_finish(&live);
}

enum exit_status command_list(const struct invocation *invocation) {
    static struct selection selection;
    bool all = invocation->operand_count == 0;
    complete_plan(invocation->plan, all ? (const char *[]){"*"} : invocation->operands,
                  all ? 1 : invocation->operand_count);
    select_benchmarks(invocation->plan, &selection);
    for (size_t i = 0; i < selection.count; i++)
        printf("%-30s %s\n", selection.benchmarks[i]->name, selection.benchmarks[i]->summary);
    return EXIT_DONE;
}

enum exit_status command_image(const struct invocation *invocation) {
    const char *path = invocation->operands[0];
    complete_plan(invocation->plan, invocation->operands + 1, invocation->operand_count - 1);
    disk_write(invocation->plan, path);
    printf("Wrote %s. Copy it over a whole USB stick, and boot that with Secure Boot off.\n", path);
    return EXIT_DONE;
}
