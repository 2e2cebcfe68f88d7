/* The commands that start from a plan: run, check and list. */
#include <errno.h>
#include <stdlib.h>

#include "kernel/measure/plan/plan_syntax.h"
#include "kernel/measure/run/select.h"
#include "tools/cli/commands.h"
#include "tools/cli/events.h"
#include "tools/cli/input_file.h"
#include "tools/cli/target.h"
#include "tools/code/assemble.h"
#include "tools/code/build.h"
#include "tools/memcheck/memcheck.h"
#include "tools/suite/pack.h"

static void add_user_code(struct plan *plan) {
    static const enum setting_id of_c[] = {SETTING_FUNCTION, SETTING_SETUP, SETTING_CC, SETTING_CFLAGS, SETTING_LINK};
    for (size_t i = 0; i < COUNT_OF(of_c); i++)
        if (plan_given(plan, of_c[i]) && !plan_given(plan, SETTING_C) && !plan_flag(plan, SETTING_VERSUS) &&
            !(of_c[i] == SETTING_FUNCTION && plan_given(plan, SETTING_ASM)))
            die(EXIT_BAD_INPUT, "--%s needs --code FILE", settings[of_c[i]].name);
    if (plan_given(plan, SETTING_INPUT))
        add_input_file(plan);
    if (ON_LINUX)
        assemble_plan(plan);
    bool has_code = plan->values[SETTING_ASM_HEX].source == SOURCE_ARGUMENTS;
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        has_code = has_code || (settings[id].carrier && plan_given(plan, id));
    if (plan_flag(plan, SETTING_DISASSEMBLE) && !has_code && !plan_flag(plan, SETTING_VERSUS))
        die(EXIT_BAD_INPUT, "--disassemble shows your own code; give some with --asm, --snippets or --code");
}

void complete_plan(struct plan *plan, const char *const *patterns, size_t count) {
    struct reason why;
    for (size_t i = 0; i < count; i++)
        set_or_die(plan, SETTING_RUN, span_of(patterns[i]));
    const char *path = plan_text(plan, SETTING_PLAN);
    if (path) {
        size_t length;
        char *text = read_file(path, PLAN_WHOLE_LIMIT_BYTES, &length);
        if (!text)
            die(EXIT_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
        if (!plan_read_lending(plan, text, length, &why))
            die(EXIT_BAD_INPUT, "%s: %s", path, why.text);
    }
    events_resolve(plan, false);
    add_user_code(plan);
    if (!select_check(plan, &why))
        die(EXIT_BAD_INPUT, "%s", why.text);
    if (ON_LINUX && !plan_is(plan, SETTING_ON, "host")) {
        refuse_shared_libraries(plan);
        suite_carry_files(plan);
    }
}

enum exit_status command_run(const struct invocation *invocation) {
    static struct live live;
    struct plan *plan = invocation->plan;
    prepare_outputs(plan, NULL, 0);
    complete_plan(plan, invocation->operands, invocation->operand_count);
    live_begin(&live, plan);
    if (ON_LINUX && plan_given(plan, SETTING_C) && plan_is(plan, SETTING_ON, "host"))
        live.follow = memcheck_follow;
    return target_run(plan, invocation->after_dashes, &live);
}

enum exit_status command_check(const struct invocation *invocation) {
    struct plan *plan = invocation->plan;
    set_or_die(plan, SETTING_RUN, span_of("check.*"));
    if (!plan_given(plan, SETTING_OUTPUT))
        set_or_die(plan, SETTING_OUTPUT, span_of("baretick-check.jsonl"));
    if (!plan_given(plan, SETTING_FREQUENCY) && !plan_is(plan, SETTING_ON, "host") &&
        !plan_is(plan, SETTING_ON, "qemu-linux"))
        set_or_die(plan, SETTING_FREQUENCY, span_of("no-turbo"));
    enum exit_status status = command_run(invocation);
    printf("To report this machine, attach %s.\n", plan_text(plan, SETTING_OUTPUT));
    return status;
}

static void list_benchmark(const struct benchmark *benchmark) {
    printf("%-30s %s", benchmark->name, benchmark->summary);
    if (benchmark->remark && benchmark->instructions == 0)
        printf(" (no figure: %s)", benchmark->remark);
    putchar('\n');
}

enum exit_status command_list(const struct invocation *invocation) {
    if (plan_given(invocation->plan, SETTING_EVENTS) || plan_given(invocation->plan, SETTING_EVENT_CPU)) {
        events_list(invocation->plan, invocation->operands, invocation->operand_count);
        return EXIT_DONE;
    }
    static struct selection selection;
    bool all = invocation->operand_count == 0;
    complete_plan(invocation->plan, all ? (const char *[]){"*"} : invocation->operands,
                  all ? 1 : invocation->operand_count);
    struct arena arena = {allocate(SELECTION_BYTES, 1), SELECTION_BYTES};
    struct reason why;
    if (!selection_make(invocation->plan, &arena, &selection, &why))
        die(EXIT_FELL_SHORT, "%s", why.text);
    for (size_t i = 0; i < selection.count; i++)
        list_benchmark(selection.benchmarks[i]);
    /* Apart from the list, which stays what '*' runs. */
    for (size_t i = 0; all && select_generated(i) && fflush(stdout) == 0; i++)
        (void)fprintf(stderr, "There are thousands more, which '*' leaves out: baretick list '%s'\n",
                      select_generated(i)->name);
    free(arena.base);
    return EXIT_DONE;
}
