/* `baretick versus`: builds its rivals into one plan, and prints the verdicts. */
#include <unistd.h>

#include "kernel/measure/base/maths.h"
#include "kernel/measure/run/user_code.h"
#include "kernel/measure/view/judgement.h"
#include "tools/cli/commands.h"
#include "tools/cli/target.h"
#include "tools/code/build.h"
#include "tools/compile/assembler.h"
#include "tools/results/gate.h"
#include "tools/suite/pack.h"

struct tally {
    struct live *live;
    size_t verdicts;
    bool has_skipped, differs;
    struct reason names[GATE_UNDECIDED + 1]; /* Of the verdicts with each outcome at the gate. */
    /* Unchanged code whose interval holds 1, but which reads beyond the limit: the slower, and how many more they are
     * than the faster. */
    struct reason by_chance;
    int excess;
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

/* As at the gate of `compare`: noise makes unchanged code read faster as often as slower. */
static void count_verdict(struct tally *tally, const struct judgement *it, bool is_unchanged) {
    double percent = plan_number(tally->live->plan, SETTING_FAIL_ABOVE), limit = 1 + percent / 100;
    struct reason *names =
        &tally->names[gate_judge((struct bounded){it->ratio, it->ratio_low, it->ratio_high}, percent)];
    if (is_unchanged && it->ratio_low <= 1 && it->ratio_high >= 1) {
        tally->excess += (it->ratio > limit) - (it->ratio * limit < 1);
        names = it->ratio > limit ? &tally->by_chance : &tally->names[GATE_WITHIN];
    }
    tally->verdicts++;
    if (text_equal(it->verdict, "differs"))
        tally->differs = true;
    else
        text_append(names->text, sizeof names->text, "%s%s%s%s", names->text[0] ? ", " : "",
                    label_with(it->name, it->params).text, it->new.name ? " in " : "", text_or(it->new.name, ""));
}

static bool passes(const struct tally *tally, const char *percent) {
    const char *slower = tally->names[GATE_SLOWER].text, *open = tally->names[GATE_UNDECIDED].text;
    open = open[0] || tally->excess <= 0 ? open : tally->by_chance.text;
    if (slower[0])
        warn("the gate failed: more than %s%% slower: %s", percent, slower);
    if (open[0])
        warn("the gate failed: undecided at a limit of %s%%: %s. Rerun with a larger --budget or on a quieter machine; "
             "under an emulator, add --icount",
             percent, open);
    if (tally->has_skipped)
        warn("the gate failed: not everything was compared");
    return !slower[0] && !open[0] && !tally->has_skipped;
}

/* The report is the verdicts alone, unless more is asked for. What could not be measured goes to standard error. */
static void consume(void *ctx, const struct value *record, const struct result *result) {
    struct tally *tally = ctx;
    struct renderer *renderer = tally->live->renderer;
    const struct plan *plan = tally->live->plan;
    if (record_is(record, "error")) {
        warn("%s", value_text(record, "reason", "the run could not be made"));
    } else if (result && !was_measured(result)) {
        bool names_timer = !plan_is(plan, SETTING_TIMER, result->timer);
        warn("%s%s%s %s: %s", label_of(result).text, names_timer ? " under " : "", names_timer ? result->timer : "",
             status_name(result->status), result->reason);
        tally->has_skipped |= result->status == STATUS_SKIPPED;
    } else if (!renderer->layout.brief || !record_is(record, "end")) {
        render_record(renderer, record);
    }
    renderer->cpu[0] = '\0';
    struct judgement judgement;
    if (record_is(record, "versus") && judgement_decode(record, &judgement))
        count_verdict(tally, &judgement, value_flag(record, "unchanged"));
}

enum exit_status command_versus(const struct invocation *invocation) {
    static struct live live;
    struct tally tally = {&live};
    struct plan *plan = invocation->plan;
    prepare_outputs(plan, invocation->operands, invocation->operand_count);
    plan_set(plan, SETTING_VERSUS, span_of("yes"), SOURCE_ARGUMENTS, &(struct reason){0});
    add_rivals(plan, invocation->operands, invocation->operand_count);
    complete_plan(plan, NULL, 0);
    live_begin(&live, plan);
    live.consume = consume;
    live.ctx = &tally;
    enum exit_status status = target_run(plan, invocation->after_dashes, &live);
    bool passed = !plan_given(plan, SETTING_FAIL_ABOVE) || passes(&tally, plan_text(plan, SETTING_FAIL_ABOVE));
    return passed && !tally.differs && tally.verdicts > 0 ? status : EXIT_FELL_SHORT;
}
