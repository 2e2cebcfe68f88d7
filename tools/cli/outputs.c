/* Which files a command writes and which it reads, so that no slip on the command line loses one. */
#include "tools/cli/commands.h"
#include "tools/output/output.h"

static const struct {
    enum setting_id setting;
    enum output_kind kind;
} outputs[] = {{SETTING_OUTPUT, OUTPUT_RECORDS},   {SETTING_LOG, OUTPUT_LOG},
               {SETTING_HTML, OUTPUT_PAGE},        {SETTING_CSV, OUTPUT_TABLE},
               {SETTING_MARKDOWN, OUTPUT_COMMENT}, {SETTING_BENCHMARK_JSON, OUTPUT_BENCHMARKS}};

static bool names_input(enum setting_id id) {
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (outputs[i].setting == id)
            return false;
    const char *argument = text_or(settings[id].argument, "");
    return strstr(argument, "FILE") || strstr(argument, "CERT") || strstr(argument, "PROGRAM");
}

static void refuse_input(const char *flag, const char *path, const char *input) {
    if (input && output_is_same(path, input, stdin))
        die(EXIT_BAD_INPUT, "%s would overwrite the input %s", flag, input);
}

static void refuse_settings_inputs(const struct plan *plan, const char *flag, const char *path) {
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        if (plan_given(plan, id) && names_input(id))
            refuse_input(flag, path, plan_text(plan, id));
}

void prepare_outputs(const struct plan *plan, const char *const *inputs, size_t count) {
    char flags[COUNT_OF(outputs)][32];
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        const char *path = plan_text(plan, outputs[i].setting);
        text_format(flags[i], sizeof flags[i], "--%s", settings[outputs[i].setting].name);
        if (!path)
            continue;
        for (size_t j = 0; j < count; j++)
            refuse_input(flags[i], path, inputs[j]);
        refuse_settings_inputs(plan, flags[i], path);
        for (size_t j = 0; j < i; j++)
            if (plan_given(plan, outputs[j].setting) &&
                output_is_same(path, plan_text(plan, outputs[j].setting), stdout))
                die(EXIT_BAD_INPUT, "%s and %s name the same file", flags[j], flags[i]);
    }
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (plan_given(plan, outputs[i].setting))
            output_check(flags[i], plan_text(plan, outputs[i].setting), outputs[i].kind);
}

void prepare_image_output(const struct plan *plan, const char *path) {
    refuse_settings_inputs(plan, "image", path);
    output_check("image", path, OUTPUT_IMAGE);
}
