/* `baretick versus`: builds its rivals into one plan, and prints the verdicts. */
#include <unistd.h>

#include "kernel/measure/base/maths.h"
#include "kernel/measure/run/user_code.h"
#include "tools/cli/commands.h"
#include "tools/cli/target.h"
#include "tools/code/build.h"
#include "tools/compile/assembler.h"
#include "tools/results/race_gate.h"
#include "tools/suite/pack.h"

struct race_report {
    struct live *live;
    struct race_gate gate;
};

static bool is_assembly(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && list_holds(".s .asm", span_of(ending)) && (!strchr(path, ',') || access(path, F_OK) == 0);
}

/* A snippet's name has only the characters of a benchmark's. */
static void add_snippets(struct plan *plan, const char *const *paths, size_t count) {
    const char **names = allocate(count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        char *name =
            allocate_text("%s", paths[i] + strlen(paths[i]) - smaller_size(strlen(paths[i]), USER_NAME_BYTES - 8));
        for (char *at = name; *at; at++) {
            *at = text_lower(*at);
            if (!is_benchmark_name((struct span){at, 1}))
                *at = '_';
        }
        names[i] = name;
        for (size_t j = 0; j < i; j++)
            names[i] = text_equal(names[j], name) ? allocate_text("%s-%zu", name, i + 1) : names[i];
    }
    assemble_files(plan, paths, names, count);
}

/* Files of assembly are snippets, unless their function is to be given an argument or linked with something. */
static void add_rivals(struct plan *plan, const char *const *paths, size_t count) {
    static const enum setting_id of_calls[] = {SETTING_ARGS, SETTING_ARG,   SETTING_BYTES,  SETTING_INPUT,
                                               SETTING_LINK, SETTING_SETUP, SETTING_CFLAGS, SETTING_CC};
    static const enum setting_id rivals[] = {SETTING_ASM,        SETTING_ASM_HEX, SETTING_SNIPPETS, SETTING_C,
                                             SETTING_RUN,        SETTING_ONCE,    SETTING_UNROLL,   SETTING_EVENTS,
                                             SETTING_THROUGHPUT, SETTING_SAMPLES, SETTING_LEAK,     SETTING_SUITE};
    bool are_suites = is_linked_program(paths[0]) || is_linked_program(paths[count - 1]);
    for (size_t i = 0; i < COUNT_OF(rivals); i++)
        if (plan_given(plan, rivals[i]) && !(are_suites && rivals[i] == SETTING_RUN))
            die(EXIT_BAD_INPUT, "versus compares its files in a way of its own, and takes no --%s",
                settings[rivals[i]].name);
    if (are_suites && count != 2)
        die(EXIT_BAD_INPUT, "versus takes two suites, the old and the new");
    if (are_suites) {
        suite_pack(plan, paths, count);
        return;
    }
    bool are_snippets = count > 1 && !plan_flag(plan, SETTING_COLD), must_link = false;
    for (size_t i = 0; i < COUNT_OF(of_calls); i++)
        are_snippets = are_snippets && !plan_given(plan, of_calls[i]);
    for (size_t i = 0; i < count; i++)
        are_snippets = are_snippets && is_assembly(paths[i]);
    for (size_t i = 0; are_snippets && !plan_given(plan, SETTING_INIT) && i < count; i++)
        must_link = must_link || needs_linking(plan, paths[i]);
    if (are_snippets && !must_link) {
        add_snippets(plan, paths, count);
        return;
    }
    if (must_link)
        warn("these cannot be snippets, so they are built as by --code; with no --arg or --bytes their function gets "
             "no argument");
    if (plan_given(plan, SETTING_INIT) || plan_given(plan, SETTING_LATE_INIT) ||
        plan_given(plan, SETTING_ONE_TIME_INIT))
        die(EXIT_BAD_INPUT, "init code is for snippets, and these are built as functions; prepare theirs with --setup");
    build_plan_code(plan, paths, count);
}

static void warn_of(void *ctx, const char *text, size_t length) {
    warn("%s", text);
}

/* The report is the verdicts alone, unless more is asked for. What could not be measured goes to standard error. */
static void consume(void *ctx, const struct value *record, const struct result *result) {
    struct race_report *report = ctx;
    struct renderer *renderer = report->live->renderer;
    const struct plan *plan = report->live->plan;
    if (record_is(record, "error")) {
        warn("%s", value_text(record, "reason", "the run could not be made"));
    } else if (result && !was_measured(result)) {
        bool names_timer = !plan_is(plan, SETTING_TIMER, result->timer);
        warn("%s%s%s %s: %s", label_of(result).text, names_timer ? " under " : "", names_timer ? result->timer : "",
             status_name(result->status), result->reason);
    } else if (!renderer->layout.brief || !record_is(record, "end")) {
        render_record(renderer, record);
    }
    renderer->cpu[0] = '\0';
    race_gate_add(&report->gate, record);
}

enum exit_status command_versus(const struct invocation *invocation) {
    static struct live live;
    struct plan *plan = invocation->plan;
    prepare_outputs(plan, invocation->operands, invocation->operand_count);
    plan_set(plan, SETTING_VERSUS, span_of("yes"), SOURCE_ARGUMENTS, &(struct reason){0});
    add_rivals(plan, invocation->operands, invocation->operand_count);
    complete_plan(plan, NULL, 0);
    live_begin(&live, plan);
    live.consume = consume;
    struct race_report report = {&live, {plan_number(plan, SETTING_FAIL_ABOVE)}};
    live.ctx = &report;
    enum exit_status status = target_run(plan, invocation->after_dashes, &live);
    bool passed = !plan_given(plan, SETTING_FAIL_ABOVE) || race_gate_passes(&report.gate, &(struct sink){warn_of});
    return passed && report.gate.verdicts > 0 ? status : EXIT_FELL_SHORT;
}
