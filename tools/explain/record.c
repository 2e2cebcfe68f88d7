/* The `explain` record. docs/records.md gives its fields. */
#include <stdlib.h>

#include "kernel/measure/base/maths.h"
#include "tools/code/pack.h"
#include "tools/explain/explain.h"
#include "tools/support/process.h"

static void add_source(struct value *line, uint64_t address) {
    char *place, *text = NULL;
    process_run((const char *[]){"addr2line", "-e", linked_copy.path, allocate_text("%#jx", address), NULL}, "binutils",
                NULL, &place);
    char *colon = strrchr(place, ':');
    long number = place[0] == '/' && colon ? strtol(colon + 1, NULL, 10) : 0;
    if (number > 0) {
        *colon = '\0';
        value_set_format(line, "where", "%s:%ld", strrchr(place, '/') + 1, number);
        text = read_file(place, SOURCE_LIMIT_BYTES, &(size_t){0});
    }
    for (struct span rest = span_of(text_or(text, "")); number > 0 && rest.length > 0;) {
        struct span source = span_trim(span_cut_line(&rest));
        if (--number == 0)
            value_set_format(line, "source", "%.*s", SPAN_ARGUMENTS(source));
    }
    free(text);
    free(place);
}

static void add_experiment(struct value *record, const char *change, struct finding cycles) {
    struct value *experiment = value_append(value_list(record, "experiments"), NULL, VALUE_OBJECT);
    value_set_text(experiment, "change", change);
    value_set_number(experiment, "cycles", cycles.value);
    value_set_number(experiment, "low", cycles.low);
    value_set_number(experiment, "high", cycles.high);
}

static void add_experiments(struct value *record, const struct study *study) {
    static const char *const changes[] = {[AS_IT_IS] = "a copy",
                                          [NEVER_JUMPING] = "never jumping",
                                          [ALWAYS_JUMPING] = "always jumping",
                                          [CACHED] = "all within 256 bytes",
                                          [CUT] = "with its chains cut",
                                          [MORE_NOPS] = "with a quarter more, in NOPs",
                                          [ONLY_NOPS] = "as NOPs",
                                          [WITHOUT] = "without any like",
                                          [CHAIN_ALONE] = "only the chain of",
                                          [LONGER] = "delayed after"};
    const struct finding own[] = {study->own, study->small, study->learnt};
    static const char *const own_names[] = {"the code itself", "a short, warm call", "the same, on one input"};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (known(own[i].value))
            add_experiment(record, own_names[i], own[i]);
    FOR_EACH_VARIANT (it, study) {
        struct reason change;
        size_t line = 0;
        while (it->lines && !(it->lines & LINE(line)))
            line++;
        fail(&change, it->lines ? "%s %s" : "%s", changes[it->change], study->lines[line].text);
        text_append(change.text, sizeof change.text, it->change == LONGER ? ", by %.0f" : "", study->added_cycles);
        add_experiment(record, change.text, it->cycles);
    }
}

const struct value *explanation_record(const struct result *result, const struct study *study,
                                       const struct explanation *found) {
    static _Alignas(struct value) uint8_t memory[MIB];
    static struct arena arena;
    arena = (struct arena){memory, sizeof memory};
    struct value *record = value_record(&arena, "explain");
    value_set_text(record, "name", result->name);
    FOR_EACH_VALUE (parameter, result->params)
        value_set_number(value_object(record, "params"), parameter->key, value_number(result->params, parameter->key));
    value_set_number(record, "cycles", result->cycles);
    value_set_text(record, "limit", found->limit);
    value_set_text(record, "also", found->also);
    value_set_text(record, "reason", found->cause);
    value_set_text(record, "lifting", found->lifting);
    double passes = !found->lifting ? UNKNOWN : study->step_count ? study->call_steps / study->pass_steps : 1;
    value_set_number(record, "lifted_cycles", found->lifted.value * passes);
    value_set_number(record, "lifted_low", found->lifted.low * passes);
    value_set_number(record, "lifted_high", found->lifted.high * passes);
    value_set_number(record, "call_instructions", study->call_steps);
    value_set_number(record, "passes", study->call_steps / study->pass_steps);
    struct value *responsible = value_list(record, "instructions");
    for (size_t i = 0; i < study->line_count; i++) {
        struct value *line = value_append(value_list(record, "listing"), NULL, VALUE_OBJECT);
        value_set_count(line, "address", study->lines[i].address - study->base);
        value_set_text(line, "text", study->lines[i].text);
        if (study->step_count)
            add_source(line, study->lines[i].address - study->base);
        value_set_flag(line, "marked", (found->marked & LINE(i)) != 0);
        if (found->marked & LINE(i))
            value_set_text(responsible, NULL, study->lines[i].text);
    }
    if (known(study->own.value))
        add_experiments(record, study);
    return record;
}
