/* Writes results as Google Benchmark does, for the tools that read that. What has no time is named in the context. */
#include <stdlib.h>

#include "kernel/measure/record/wire.h"
#include "kernel/measure/view/judgement.h"
#include "kernel/measure/view/words.h"
#include "tools/formats/formats.h"
#include "tools/support/tool.h"

/* With fewer rows of one name, compare.py makes no U test. */
enum { U_TEST_ROWS = 9 };

/* NULL if it has no time. */
static struct value *add_row(struct value *file, const char *name, double ns, double cycles) {
    if (!known(ns)) {
        value_set_text(value_list(value_object(file, "context"), "without_a_time"), NULL, name);
        return NULL;
    }
    struct value *row = value_append(value_list(file, "benchmarks"), NULL, VALUE_OBJECT);
    value_set_text(row, "name", name);
    value_set_text(row, "run_name", name);
    value_set_text(row, "run_type", "iteration");
    value_set_count(row, "threads", 1);
    value_set_count(row, "iterations", 1);
    value_set_number(row, "real_time", ns);
    value_set_number(row, "cpu_time", ns);
    value_set_text(row, "time_unit", "ns");
    value_set_number(row, "cycles", cycles);
    return row;
}

static void add_result(struct value *file, const char *name, const struct result *result, double tsc_hz) {
    bool by_visit = result->visit_cycles.count >= U_TEST_ROWS && known(result->ns / result->cycles);
    double ns = known(result->ns) || result->copies > 0 ? result->ns : result->in_ticks.median * 1e9 / tsc_hz;
    FOR_EACH_ITEM (level, result->levels) {
        char part[1100];
        text_format(part, sizeof part, "%s/%s", name, text_or(level->name, "?"));
        add_row(file, part, level->ns, level->cycles);
    }
    for (size_t i = 0; i < (by_visit ? result->visit_cycles.count : 1); i++) {
        double share = by_visit ? result->visit_cycles.items[i] / result->cycles : 1;
        struct value *row = add_row(file, name, was_measured(result) ? share * ns : UNKNOWN, share * result->cycles);
        FOR_EACH_ITEM (metric, result->metrics)
            if (is_an_answer(metric) && !value_get(row, metric->name))
                value_set_number(row, metric->name, metric->value);
        value_set_text(row, "label", result->status == STATUS_NOISY ? "noisy" : NULL);
    }
}

static void add_side(struct value *file, const struct comparison *comparison, size_t side) {
    const struct recorded_run *run = comparison->sides[side].run;
    double tsc_hz = comparison->sides[side].scale.tsc_hz;
    double core_hz = value_number(value_get(run->head, "frequency"), "measured_hz");
    bool is_race = value_flag(value_get(run->head, "settings"), "versus");
    const char *letter = comparison->side_count > 1 ? (char[]){'/', side_letter(side), '\0'} : "";
    struct judgement it;
    char name[1000];
    FOR_EACH_ROW (row, comparison) {
        const char *timer = text_equal(text_or(row->timer, "lfence"), "lfence") ? "" : row->timer;
        text_format(name, sizeof name, "%s%s%s%s%s%s", row->name, row->params[0] ? "/" : "", row->params,
                    timer[0] ? "/" : "", timer, letter);
        if (row->results[side] && !(is_race && was_measured(row->results[side])))
            add_result(file, name, row->results[side], tsc_hz);
    }
    for (size_t i = 0; i < run->count; i++) {
        for (size_t j = 0; j < 2 && judgement_decode(run->records[i]->value, &it) && it.new.name; j++) {
            const struct contender *rival = j == 0 ? &it.old : &it.new;
            text_format(name, sizeof name, "%s/%s%s", label_with(it.name, it.params).text, text_or(rival->name, "old"),
                        letter);
            add_row(file, name, 1e9 * larger(rival->cycles / core_hz, rival->ticks / tsc_hz), rival->cycles);
        }
    }
}

void write_benchmark_json(const struct comparison *comparison, FILE *out) {
    const struct side *first = comparison->sides;
    struct arena arena = {allocate(RESULT_FILE_LIMIT_BYTES, 1), RESULT_FILE_LIMIT_BYTES};
    struct value *file = value_record(&arena, NULL), *context = value_object(file, "context");
    value_set_text(context, "executable", "baretick");
    value_set_text(context, "machine", side_title(first).text);
    value_set_number(context, "mhz_per_cpu", nearest_whole(first->scale.tsc_hz / 1e6));
    value_list(context, "caches");
    value_list(file, "benchmarks");
    for (size_t side = 0; side < comparison->side_count; side++)
        add_side(file, comparison, side);
    if (arena.refused)
        die(EXIT_FELL_SHORT, "the results are too many for --benchmark-json");
    struct sink sink = file_sink(out);
    wire_write_plain(&sink, file);
    free(arena.base);
}
