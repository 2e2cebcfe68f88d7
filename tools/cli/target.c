#include "tools/cli/target.h"

#include "tools/cli/commands.h"
#include "tools/hosted/hosted.h"
#include "tools/qemu/runner.h"
#include "tools/resident/client.h"

/* Those of the plan itself are noted in the run record, by the target. */
static void note_unused(const struct plan *plan, unsigned user) {
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        if (plan_given(plan, id) && settings[id].users & USED_BY_RUNNER && !(settings[id].users & user))
            warn("--%s is unused with --on %s", settings[id].name, plan_text(plan, SETTING_ON));
}

/* Nobody sits at the virtual machine, and the runner reads only a run that it did not have to ask for. */
static void fit_to_qemu(struct plan *plan) {
    if (plan_flag(plan, SETTING_SERVE))
        die(EXIT_BAD_INPUT, "serve is for 'baretick image'; --on qemu runs one plan and ends");
    if (!plan_given(plan, SETTING_COUNTDOWN))
        set_or_die(plan, SETTING_COUNTDOWN, span_of("0"));
}

enum exit_status target_run(struct plan *plan, const char *const *qemu_arguments, struct live *live) {
    unsigned runner = plan_is(plan, SETTING_ON, "qemu")         ? USED_BY_QEMU
                      : plan_is(plan, SETTING_ON, "qemu-linux") ? USED_BY_QEMU_LINUX
                                                                : 0;
    bool is_resident = !runner && !plan_is(plan, SETTING_ON, "host");
    if (runner || is_resident)
        needs_linux("--on %s", plan_text(plan, SETTING_ON));
    if (!runner && qemu_arguments[0])
        die(EXIT_BAD_INPUT, "arguments after -- are for QEMU; add --on qemu or --on qemu-linux");
    note_unused(plan, is_resident ? USED_BY_CLIENT : runner);
    if (runner == USED_BY_QEMU)
        fit_to_qemu(plan);
    if (runner)
        return qemu_run(plan, qemu_arguments, live);
    if (is_resident)
        return resident_run(plan, live);
    hosted_run(plan, &(struct listener){live_record, live->on_terminal ? live_pulse : NULL, live});
    return live_finish(live);
}
