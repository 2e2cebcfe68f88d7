#include "tools/nano/flags.h"

#include <errno.h>
#include <stdlib.h>

#include "kernel/measure/harness/harness.h"
#include "kernel/measure/plan/plan_syntax.h"
#include "tools/cli/commands.h"
#include "tools/compile/assembler.h"
#include "tools/compile/toolchain.h"
#include "tools/nano/syntax.h"

/* Those of baretick's settings that say where and how to run. Any other would change what the lines mean. */
#define OWN_SETTINGS                                                                                                   \
    "on output timeout budget strict isolation firmware frequency interrupts baud cycles-from syntax disassemble"

enum action { ASSEMBLE, LOAD, SET, SET_TO, NOTE, REFUSE };
#define FIELD(name) .field = offsetof(struct nano_request, name)

/* clang-format off */
static const struct flag {
    const char *name, *argument;
    enum action action;
    enum setting_id setting;
    const char *help, *value;
    size_t field; /* Where NOTE puts the value. */
} flags[] = {
    {"asm", "TEXT", ASSEMBLE, SETTING_ASM_HEX, "The code to measure. |n is an n-byte NOP, and n*|x| repeats x."},
    {"asm_init", "TEXT", ASSEMBLE, SETTING_INIT_HEX, "Before each sample, outside the interval."},
    {"asm_late_init", "TEXT", ASSEMBLE, SETTING_LATE_INIT_HEX, "In each sample, after the first read."},
    {"asm_one_time_init", "TEXT", ASSEMBLE, SETTING_ONE_TIME_INIT_HEX, "Once, before everything."},
    {"code", "FILE", LOAD, SETTING_ASM_HEX, "As -asm, from a file of machine code."},
    {"code_init", "FILE", LOAD, SETTING_INIT_HEX, "As -asm_init."},
    {"code_late_init", "FILE", LOAD, SETTING_LATE_INIT_HEX, "As -asm_late_init."},
    {"code_one_time_init", "FILE", LOAD, SETTING_ONE_TIME_INIT_HEX, "As -asm_one_time_init."},
    {"config", "FILE", NOTE, 0, "The events to count, one to a line.", FIELD(config)},
    {"fixed_counters", "", NOTE, 0, "The TSC, cycles and the fixed counters. The default without -config.",
     FIELD(fixed_counters)},
    {"n_measurements", "N", SET, SETTING_MEASUREMENTS, "Samples kept in each series (10)."},
    {"warm_up_count", "N", SET, SETTING_WARM_UP, "Samples dropped before each series (5)."},
    {"initial_warm_up_count", "N", SET, SETTING_INITIAL_WARM_UP, "Samples dropped before the first (0)."},
    {"unroll_count", "N", SET, SETTING_UNROLL, "Copies of the code (1000)."},
    {"loop_count", "N", SET, SETTING_LOOPS, "Passes of a loop around them, counted in R15 (0: no loop)."},
    {"alignment_offset", "N", SET, SETTING_ALIGNMENT_OFFSET, "Bytes past a 64-byte boundary (0)."},
    {"avg", "", SET_TO, SETTING_AGGREGATE, "The mean without a fifth at each end (the default).", "avg"},
    {"median", "", SET_TO, SETTING_AGGREGATE, "The median.", "median"},
    {"min", "", SET_TO, SETTING_AGGREGATE, "The minimum.", "min"},
    {"max", "", SET_TO, SETTING_AGGREGATE, "The maximum.", "max"},
    {"range", "", NOTE, 0, "Add [low;high] to each line.", FIELD(range)},
    {"basic_mode", "", SET_TO, SETTING_BASIC_MODE, "Compare no copies with N, not N with 2N.", "yes"},
    {"no_normalization", "", NOTE, 0, "Do not divide by the number of copies.", FIELD(undivided)},
    {"remove_empty_events", "", NOTE, 0, "Leave out events that read 0.00.", FIELD(hide_empty)},
    {"df", "", SET_TO, SETTING_DRAIN, "Drain the front end before and after the copies.", "yes"},
    {"cpu", "N", SET, SETTING_CPU, "The CPU to measure on."},
    {"verbose", "", SET_TO, SETTING_READINGS, "Print every sample first.", "yes"},
    {"usr", "0|1", NOTE, 0, "Under an OS, count in user code (1).", FIELD(usr)},
    {"os", "0|1", NOTE, 0, "Under an OS, count in the kernel (0).", FIELD(os)},
    {"no_mem", "", REFUSE, 0, "Refused: readings always go to memory."},
    {"msr_config", "FILE", REFUSE, 0, "Refused: no MSRs are read but APERF and MPERF."},
    {"debug", "", REFUSE, 0, "Refused: there is no debugger; --disassemble shows the code."},
};
/* clang-format on */

static struct flag_help flag_help(size_t index) {
    return (struct flag_help){flags[index].name, flags[index].argument, flags[index].help};
}

const struct flag_table nano_flags = {flag_help, COUNT_OF(flags), OWN_SETTINGS};

static const struct flag *flag_named(struct span name) {
    for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
        if (span_is(name, flag->name))
            return flag;
    return NULL;
}

static const struct flag *flag_starting(struct span prefix) {
    const struct flag *found = NULL, *nearest = flags;
    char candidates[400] = "";
    size_t matches = 0;
    for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if (span_distance(prefix, span_of(flag->name)) < span_distance(prefix, span_of(nearest->name)))
            nearest = flag;
        if (prefix.length == 0 || strncasecmp(flag->name, prefix.start, prefix.length) != 0)
            continue;
        text_append(candidates, sizeof candidates, "%s-%s", matches++ ? ", " : "", flag->name);
        found = flag;
    }
    if (matches > 1)
        die(EXIT_BAD_INPUT, "-%.*s could be any of %s", SPAN_ARGUMENTS(prefix), candidates);
    if (!found)
        die(EXIT_BAD_INPUT, "unknown flag -%.*s; the nearest is -%s", SPAN_ARGUMENTS(prefix), nearest->name);
    return found;
}

/* Returns how many words it took: 0 if the first is none of baretick's settings. */
static size_t read_own_setting(const char *const *words, size_t count, struct span name, bool has_value,
                               struct plan *plan) {
    enum setting_id id;
    struct reason why;
    if (!setting_find(name, &id, &why))
        return 0;
    if (!(settings[id].users & USED_BY_RUNNER) && !list_holds(OWN_SETTINGS, span_of(settings[id].name)))
        die(EXIT_BAD_INPUT, "--%s does not apply to nano; 'baretick nano --help' lists what does", settings[id].name);
    const char *operands[2];
    size_t taken = has_value || settings[id].kind == KIND_FLAG || count == 1 ? 1 : 2, operand_count;
    if (!plan_read_words(plan, words, taken, USED_BY_PLAN | USED_BY_RUNNER | USED_BY_RUN, operands, &operand_count,
                         &why))
        die(EXIT_BAD_INPUT, "%s", why.text);
    return taken;
}

static void load_code(struct plan *plan, const struct flag *flag, const char *path) {
    size_t length;
    char *bytes = read_file(path, SNIPPET_LIMIT_BYTES, &length);
    if (!bytes)
        die(EXIT_BAD_INPUT, "-%s: cannot read %s: %s", flag->name, path, strerror(errno));
    if (length > SNIPPET_LIMIT_BYTES)
        die(EXIT_BAD_INPUT, "-%s: %s is longer than the limit of %d bytes", flag->name, path, SNIPPET_LIMIT_BYTES);
    if (length > 0)
        plan_set_bytes(plan, flag->setting, (struct code){(const uint8_t *)bytes, length});
    free(bytes);
}

/* Scripts pass empty init code as a matter of course. */
static void assemble_code(struct plan *plan, const struct flag *flag, const char *text) {
    struct reason why;
    char what[32];
    text_format(what, sizeof what, "-%s", flag->name);
    char *expanded = nano_expand(plain_text(span_of(text)), &why);
    if (!expanded)
        die(EXIT_BAD_INPUT, "%s: %s", what, why.text);
    if (expanded[strspn(expanded, " \t\r\n;")])
        assemble_into(plan, flag->setting, what, expanded, true);
    free(expanded);
}

static void apply(const struct flag *flag, const char *value, struct plan *plan, struct nano_request *out) {
    struct reason why;
    if (text_equal(flag->argument, "0|1") && !text_equal(value, "0") && !text_equal(value, "1"))
        die(EXIT_BAD_INPUT, "-%s must be 0 or 1, not '%s'", flag->name, value);
    switch (flag->action) {
    case ASSEMBLE:
        assemble_code(plan, flag, value);
        break;
    case LOAD:
        load_code(plan, flag, value);
        out->inputs[flag->setting] = value;
        break;
    case SET:
    case SET_TO:
        if (!plan_set(plan, flag->setting, span_of(flag->value ? flag->value : value), SOURCE_ARGUMENTS, &why))
            die(EXIT_BAD_INPUT, "-%s: %s", flag->name, why.text);
        break;
    case NOTE:
        *(const char **)((char *)out + flag->field) = value;
        break;
    case REFUSE:
        die(EXIT_BAD_INPUT, "-%s is not supported:%s", flag->name, strchr(flag->help, ':') + 1);
    }
}

void nano_read_flags(const char *const *words, size_t count, struct plan *plan, struct nano_request *out) {
    /* The code waits until every setting is known, and the last for each part wins. */
    struct {
        const struct flag *flag;
        const char *value;
    } parts[SETTING_COUNT] = {0};
    *out = (struct nano_request){0};
    for (size_t i = 0; i < count;) {
        if (words[i][0] != '-')
            die(EXIT_BAD_INPUT, "'%s' is not a flag; put the code in quotes after -asm", words[i]);
        bool two_dashes = words[i][1] == '-', has_value;
        struct span rest = span_of(words[i] + 1 + two_dashes), name = span_cut(&rest, "=", &has_value);
        const struct flag *flag = flag_named(name);
        size_t taken = two_dashes && !flag ? read_own_setting(words + i, count - i, name, has_value, plan) : 0;
        i += taken ? taken : 1;
        if (taken)
            continue;
        flag = flag ? flag : flag_starting(name);
        if (has_value && !flag->argument[0])
            die(EXIT_BAD_INPUT, "-%s takes no value", flag->name);
        if (!has_value && flag->argument[0] && i == count && flag->action != REFUSE)
            die(EXIT_BAD_INPUT, "-%s needs a value", flag->name);
        const char *value = has_value || !flag->argument[0] || i == count ? rest.start : words[i++];
        if (flag->action != ASSEMBLE && flag->action != LOAD) {
            apply(flag, value, plan, out);
            continue;
        }
        if (parts[flag->setting].flag && parts[flag->setting].flag != flag)
            die(EXIT_BAD_INPUT, "give either -%s or -%s, not both", parts[flag->setting].flag->name, flag->name);
        parts[flag->setting].flag = flag;
        parts[flag->setting].value = value;
    }
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        if (parts[id].flag)
            apply(parts[id].flag, parts[id].value, plan, out);
}
