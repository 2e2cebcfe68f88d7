/* `baretick explain`: measures the code, sends its variants to the same target, and records their limit. */
#include <ctype.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel/measure/plan/parameter.h"
#include "kernel/measure/plan/parts.h"
#include "kernel/measure/record/wire.h"
#include "tools/cli/commands.h"
#include "tools/cli/target.h"
#include "tools/code/pack.h"
#include "tools/explain/explain.h"
#include "tools/support/plan_text.h"
#include "tools/support/process.h"

/* Each variant needs only the fewest visits. */
#define VARIANT_BUDGET "0.005"
enum { ROUNDS_MOST = 6 };
#define TARGET_SETTINGS                                                                                                \
    "on cpu isolation baud boot-timeout frequency firmware budget cycles-from accel qemu ovmf ovmf-vars kernel"

extern const struct code explain_helper;
static const char *const *qemu_arguments;

static void forget(struct plan *plan, const char *names) {
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        if (list_holds(names, span_of(settings[id].name)))
            plan->values[id] = (struct plan_value){0};
}

static void keep_record(void *file, const struct value *record, const struct result *result) {
    struct sink sink = file_sink(file);
    wire_write_plain(&sink, record);
}

/* A process can run only one plan. Nothing is printed or saved. */
static const struct recorded_run *run_apart(struct plan *plan) {
    struct memory_file file = memory_file(NULL, 0);
    struct runs *runs = allocate(1, sizeof *runs);
    pid_t child = process_fork();
    if (child == 0) {
        static struct live live;
        forget(plan, "output html csv markdown benchmark-json");
        live_begin(&live, plan);
        live.consume = keep_record;
        live.ctx = fdopen(file.fd, "w");
        enum exit_status status = target_run(plan, qemu_arguments, &live);
        _exit(fflush(NULL) == 0 ? (int)status : EXIT_FELL_SHORT);
    }
    int status = process_wait(child);
    if (lseek(file.fd, 0, SEEK_END) == 0 || !runs_load(runs, file.path))
        exit(WEXITSTATUS(status) == EXIT_BAD_INPUT ? EXIT_BAD_INPUT : EXIT_FELL_SHORT);
    close(file.fd);
    return runs->runs;
}

static void write_part(FILE *out, struct code before, const struct machine_code *code, struct linkage linkage) {
    (void)fwrite(&(struct part_header){(uint32_t)before.length + code->length, (uint32_t)linkage.pool.length,
                                       (uint32_t)linkage.fixups.length, 1, linkage.pool_alignment, linkage.pool_offset},
                 sizeof(struct part_header), 1, out);
    const struct code pieces[] = {before, {code->bytes, code->length}, linkage.pool, linkage.fixups};
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        (void)fwrite(pieces[i].length ? pieces[i].bytes : code->bytes, 1, pieces[i].length, out);
}

static struct part part_of(const struct plan *plan, enum setting_id id) {
    struct parts parts;
    parts_read(plan_bytes(plan, id), &parts);
    return parts_get(&parts, 0);
}

/* The variants are the values of a sweep. The study's late init follows the user's. */
static void plan_variants(struct plan *plan, const struct plan *given, const struct study *study) {
    struct sweep_setting sweep;
    struct part body = part_of(given, SETTING_ASM_HEX), late = part_of(given, SETTING_LATE_INIT_HEX);
    char *bytes;
    size_t length, count = 0;
    FOR_EACH_VARIANT (it, study)
        count += it->cycles.is_in_doubt;
    plan_init(plan);
    set_or_die(plan, SETTING_BUDGET, span_of(VARIANT_BUDGET));
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        if (plan_given(given, id) && list_holds(TARGET_SETTINGS, span_of(settings[id].name)))
            set_or_die(plan, id, span_of(plan_text(given, id)));
        else if (plan_given(given, id) && (id == SETTING_INIT_HEX || id == SETTING_ONE_TIME_INIT_HEX))
            plan_set_bytes(plan, id, plan_bytes(given, id));
    if (study->step_count)
        plan_set_bytes(plan, SETTING_INIT_HEX, (struct code){study->init.bytes, study->init.length});
    set_or_die(plan, SETTING_SWEEP, span_of(allocate_text("variant=1..%zu:1", count)));
    plan_sweep(plan, &sweep);
    FILE *out = open_text(&bytes, &length);
    (void)fwrite(&(struct parts_header){PARTS_MARK, 1}, sizeof(struct parts_header), 1, out);
    write_part(out, late.code, &study->late_init, late.linkage);
    size_t late_bytes = (size_t)ftell(out);
    (void)fwrite(&(struct parts_header){PARTS_MARK, sweep.count, sweep.hash}, sizeof(struct parts_header), 1, out);
    FOR_EACH_VARIANT (it, study) {
        body.linkage.fixups = (struct code){(const uint8_t *)it->code.fixups, it->code.fixup_count * sizeof(uint32_t)};
        if (it->cycles.is_in_doubt)
            write_part(out, (struct code){0}, &it->code, body.linkage);
    }
    (void)fclose(out);
    plan_set_bytes(plan, SETTING_LATE_INIT_HEX, (struct code){(uint8_t *)bytes, late_bytes});
    plan_set_bytes(plan, SETTING_ASM_HEX, (struct code){(uint8_t *)bytes + late_bytes, length - late_bytes});
    free(bytes);
}

/* A shared core only ever slows code, so of two figures the one with the lower upper bound is kept. */
static void take_figure(struct finding *figure, const struct result *result, double passes) {
    if (!known(figure->value) || result->cycles_high / passes < figure->high)
        *figure = (struct finding){result->cycles / passes, result->cycles_low / passes, result->cycles_high / passes};
}

static const struct result *next_result(const struct recorded_run *run, size_t *at) {
    while (*at < run->count && !run->records[*at]->result)
        ++*at;
    if (*at == run->count)
        die(EXIT_FELL_SHORT, "the target did not finish the experiments");
    return run->records[(*at)++]->result;
}

static void measure_variants(const struct plan *given, struct study *study) {
    static struct plan plan;
    size_t at = 0;
    plan_variants(&plan, given, study);
    const struct recorded_run *run = run_apart(&plan);
    FOR_EACH_VARIANT (it, study)
        if (it->cycles.is_in_doubt)
            take_figure(&it->cycles, next_result(run, &at), (double)study->passes);
}

static void measure_again(struct plan *plan, struct finding *figure, double passes) {
    take_figure(figure, next_result(run_apart(plan), &(size_t){0}), passes);
}

static void choose_n(struct plan *plan, double n) {
    enum setting_id size = plan_given(plan, SETTING_BYTES) ? SETTING_BYTES : SETTING_ARG;
    if (known(n) && plan_given(plan, size))
        set_or_die(plan, size, span_of(figure_exact(n).text));
}

static void write_variants(const char *study_path) {
    struct memory_file helper = memory_file(explain_helper.bytes, explain_helper.length);
    char *messages;
    if (!process_run((const char *[]){helper.path, study_path, NULL}, "libzydis4.0", NULL, &messages))
        die(EXIT_FELL_SHORT, "cannot decode the code, which needs Zydis's library (libzydis4.0 on Debian): %s",
            messages);
    close(helper.fd);
}

static void measure_short_calls(const struct plan *given, struct study *study) {
    static struct plan plan;
    double passes = (known(study->small_n) ? study->small_steps : study->call_steps) / study->pass_steps;
    plan_copy(&plan, given);
    study->far_reaching |= plan_flag(&plan, SETTING_COLD) ? study->accesses : 0;
    forget(&plan, "cold");
    plan_set(&plan, SETTING_BUDGET, span_of(VARIANT_BUDGET), SOURCE_FILE, &(struct reason){0});
    choose_n(&plan, study->small_n);
    if (study->irregular || study->far_reaching)
        measure_again(&plan, &study->small, passes);
    set_or_die(&plan, SETTING_FRESH, span_of("no"));
    if (study->irregular)
        measure_again(&plan, &study->learnt, passes);
}

static struct explanation explain(const struct plan *given, const struct result *result, const char *study_path,
                                  struct study *study) {
    static struct plan plan;
    struct code snippet = part_of(given, SETTING_ASM_HEX).code;
    plan_copy(&plan, given);
    forget(&plan, "log");
    char *pattern = allocate_text("%s", result->name);
    for (char *c = pattern; *c; c++)
        *c = isalnum((unsigned char)*c) ? *c : '?';
    set_or_die(&plan, SETTING_RUN, span_of(pattern));
    choose_n(&plan, larger(value_number(result->params, "arg"), value_number(result->params, "bytes")));
    study->cycles = result->cycles;
    study->has_system_calls = result->system_calls;
    study->snippet.length = (uint32_t)smaller_size(snippet.length, sizeof study->snippet.bytes);
    if (snippet.length)
        memcpy(study->snippet.bytes, snippet.bytes, study->snippet.length);
    else
        trace_function(&plan, study);
    if (!snippet.length && !study->step_count)
        return unknown_because("it could not be single-stepped on this machine");
    write_variants(study_path);
    if (study->obstacle.text[0])
        return unknown_because(study->obstacle.text);
    double passes = snippet.length ? 1 : study->call_steps / study->pass_steps;
    if (!known(passes))
        return unknown_because("a call has too many instructions to count; let --arg or --bytes set its length");
    take_figure(&study->own, result, passes);
    measure_variants(&plan, study);
    if (has_time_outside(study))
        measure_short_calls(&plan, study);
    struct explanation found = find_limit(study);
    for (int round = 1; round < ROUNDS_MOST && study->variants->cycles.is_in_doubt; round++) {
        struct finding *own = &study->own, *copy = &study->variants->cycles;
        if (own->is_in_doubt && own->low / own->high < copy->low / copy->high && round % 2 == 0)
            measure_again(&plan, own, passes);
        measure_variants(&plan, study);
        found = find_limit(study);
    }
    return found;
}

static void record_limit(struct live *live, const struct value *head, const struct result *result) {
    struct memory_file file = memory_file(NULL, 0);
    struct study *study = mmap(NULL, sizeof *study, PROT_READ | PROT_WRITE, MAP_SHARED, file.fd, 0);
    if (study == MAP_FAILED || ftruncate(file.fd, sizeof *study) != 0)
        die(EXIT_FELL_SHORT, "there is no memory for the experiments");
    study->call_steps = study->small_n = UNKNOWN;
    study->own = study->small = study->learnt = (struct finding){UNKNOWN, UNKNOWN, UNKNOWN};
    struct explanation found = value_flag(head, "emulated")
                                   ? unknown_because("under an emulator there is nothing to explain")
                               : !known(result->cycles) ? unknown_because("it has no cycles")
                                                        : explain(live->plan, result, file.path, study);
    live_record(live, explanation_record(result, study, &found));
    munmap(study, sizeof *study);
    close(file.fd);
}

enum exit_status command_explain(const struct invocation *invocation) {
    static struct live live;
    struct plan *plan = invocation->plan;
    prepare_outputs(plan, NULL, 0);
    linked_copy = memory_file(NULL, 0);
    complete_plan(plan, NULL, 0);
    if (plan_given(plan, SETTING_ASM_HEX) == plan_given(plan, SETTING_CODE_BASE64))
        die(EXIT_BAD_INPUT, "usage: baretick explain --asm TEXT, or --code FILE --function NAME");
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        if (plan_given(plan, id) &&
            list_holds("run snippets-hex sweep once unroll throughput leak versus timer", span_of(settings[id].name)))
            die(EXIT_BAD_INPUT, "explain chooses its own experiments, and takes no --%s", settings[id].name);
    if (plan_given(plan, SETTING_ASM_HEX) && !plan_given(plan, SETTING_BUDGET))
        set_or_die(plan, SETTING_BUDGET, span_of(VARIANT_BUDGET));
    qemu_arguments = invocation->after_dashes;
    const struct recorded_run *run = run_apart(plan);
    live_begin(&live, plan);
    for (size_t i = 0; i < run->count; i++) {
        if (run->records[i]->result && was_measured(run->records[i]->result))
            record_limit(&live, run->head, run->records[i]->result);
        live_record(&live, run->records[i]->value);
    }
    return live_finish(&live);
}
