#include "kernel/measure/functions/check.h"

#include "kernel/measure/functions/buffers.h"
#include "kernel/measure/functions/leak.h"
#include "kernel/measure/process/process.h"

/* Too large for the firmware's stack. */
static struct number_list values;
static struct input input;

bool functions_executable(const struct plan *plan, size_t index, struct executable *out) {
    return plan_given(plan, SETTING_CODE_BASE64)
               ? executable_at(plan_bytes(plan, SETTING_CODE_BASE64), index, out)
               : index == 0 && executable_from_c_hex(plan_bytes(plan, SETTING_C_HEX), out);
}

static void read_values(const struct plan *plan, enum setting_id id) {
    values.count = 0;
    if (plan_given(plan, id))
        number_list_read(settings[id].name, span_of(plan_text(plan, id)), &values, &(struct reason){0});
}

struct parameter functions_parameter(const struct plan *plan, const struct executable *executable, size_t index) {
    enum setting_id id = plan_given(plan, SETTING_BYTES) ? SETTING_BYTES : SETTING_ARG;
    bool takes_nothing =
        input_read(&input, plan, executable, index, NULL, &(struct reason){0}) && input.item_count == 0;
    return takes_nothing || !plan_given(plan, id) ? (struct parameter){0}
                                                  : (struct parameter){settings[id].name, plan_text(plan, id)};
}

/* For every value of n. Raises `most_bytes` to what the buffers of one call take. */
static bool check_function(const struct plan *plan, const struct executable *executable, size_t index,
                           size_t *most_bytes, struct reason *why) {
    read_values(plan, plan_given(plan, SETTING_BYTES) ? SETTING_BYTES : SETTING_ARG);
    for (size_t i = 0; i < larger_size(values.count, 1); i++) {
        if (!input_read(&input, plan, executable, index, values.count > 0 ? &values.values[i] : NULL, why))
            return false;
        *most_bytes = larger_size(*most_bytes, buffers_memory(&input));
    }
    return input.buffer_count > 0 || !plan_flag(plan, SETTING_LEAK) ||
           fail(why, "the function %s takes no buffer, so there is no input to leak",
                executable->functions[index].name);
}

static bool check_functions(const struct plan *plan, const struct executable *executable, size_t *most_bytes,
                            struct reason *why) {
    for (size_t i = 0; i < executable->header.function_count; i++)
        if (!check_function(plan, executable, i, most_bytes, why))
            return false;
    bool asks_for_fresh = plan_given(plan, SETTING_FRESH) && plan_flag(plan, SETTING_FRESH);
    return !plan_flag(plan, SETTING_THROUGHPUT) ||
           !(executable->header.has_setup || asks_for_fresh || plan_flag(plan, SETTING_COLD)) ||
           fail(why, "throughput is of calls back to back, which leaves no moment for setup, fresh or cold");
}

static bool check_settings(const struct plan *plan, struct reason *why) {
    static const enum setting_id of_functions[] = {SETTING_ARG,   SETTING_ARGS, SETTING_INPUT_BASE64, SETTING_BYTES,
                                                   SETTING_FRESH, SETTING_COLD, SETTING_THROUGHPUT,   SETTING_LEAK};
    for (size_t i = 0; i < COUNT_OF(of_functions); i++)
        if (plan_given(plan, of_functions[i]) && !plan_is(plan, of_functions[i], "no") &&
            !plan_given(plan, SETTING_CODE_BASE64) && !plan_given(plan, SETTING_C_HEX))
            return fail(why, "%s is for a function; give one with --code and --function",
                        settings[of_functions[i]].name);
    if (plan_given(plan, SETTING_BYTES) && (plan_given(plan, SETTING_ARG) || plan_given(plan, SETTING_ARGS)))
        return fail(why, "bytes stands for --args 'u8[n], n' --arg, so give neither of those with it");
    if (plan_flag(plan, SETTING_LEAK) && plan_flag(plan, SETTING_THROUGHPUT))
        return fail(why, "leak times single calls, so it takes no --throughput");
    read_values(plan, SETTING_BYTES);
    for (const struct number *number = values.values; number < values.values + values.count; number++)
        if (!number->whole || number->real < 0 || number->magnitude > BUFFER_LIMIT_BYTES)
            return fail(why, "bytes must be whole numbers from 0 to the limit of %zu MiB, not %.17g",
                        BUFFER_LIMIT_BYTES / MIB, number->real);
    return true;
}

bool functions_check(const struct plan *plan, struct reason *why) {
    struct executable executable;
    if (!check_settings(plan, why))
        return false;
    if (plan_given(plan, SETTING_C_HEX) && !plan_given(plan, SETTING_CODE_BASE64))
        return functions_executable(plan, 0, &executable)
                   ? check_functions(plan, &executable, &(size_t){0}, why)
                   : fail(why, "c-hex is damaged; write the plan again with --code");
    struct sweep_setting sweep = {0};
    plan_sweep(plan, &sweep);
    for (struct code row = plan_bytes(plan, SETTING_CODE_BASE64); row.length > 0;) {
        const uint8_t *start = row.bytes;
        if (!executable_take(&row, &executable) ||
            executable_hash((struct code){start, executable.header.size_bytes}) != executable.header.hash)
            return fail(why, "code-base64 is damaged, or from another release; write the plan again with --code");
        if (executable.header.sweep_hash && executable.header.sweep_hash != sweep.hash)
            return fail(why, "the plan's code was compiled for another sweep; write it again with --sweep");
        if (!check_functions(plan, &executable, &(size_t){0}, why))
            return false;
    }
    return true;
}

bool functions_have_library(const struct plan *plan) {
    struct executable executable;
    for (struct code row = plan_bytes(plan, SETTING_CODE_BASE64); executable_take(&row, &executable);)
        if (executable.header.linking != LINKED_ALONE)
            return true;
    return false;
}

size_t functions_memory(const struct plan *plan) {
    struct executable executable;
    size_t program = 0, buffers = 0;
    for (size_t i = 0; functions_executable(plan, i, &executable); i++) {
        program = larger_size(program, process_memory(&executable));
        check_functions(plan, &executable, &buffers, &(struct reason){0});
    }
    return (program + buffers) * (plan_flag(plan, SETTING_VERSUS) ? 2 : 1) + leak_memory(plan);
}
