/* The `leak` command: `run`, with the setting of that name. */
#include "tools/cli/commands.h"

enum exit_status command_leak(const struct invocation *invocation) {
    struct plan *plan = invocation->plan;
    if (!plan_given(plan, SETTING_C) && !plan_given(plan, SETTING_PLAN))
        die(EXIT_BAD_INPUT, "usage: baretick leak --code FILE --function NAME --bytes N");
    set_or_die(plan, SETTING_LEAK, span_of("yes"));
    return command_run(invocation);
}
