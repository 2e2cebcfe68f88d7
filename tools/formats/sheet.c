/* The table for spreadsheets: a row for each result, `versus` and `leak` of each run, at full precision. */
#include <ctype.h>

#include "kernel/measure/view/judgement.h"
#include "kernel/measure/view/words.h"
#include "tools/formats/formats.h"

enum { PARAMETER_COLUMNS = 8 };
/* Those of the first rank are always there, and the others only in the files that need them. */
enum { RANK_FIXED, RANK_PARAMETERS, RANK_PER_BYTE, RANK_JUDGEMENTS, RANK_RIVALS };

static void put(struct table_row *row, struct heading heading, const char *text) {
    table_column_for(row->table, heading);
    if (text && text[0])
        row_put(row, heading, "text")->text = view_text(row->table->view, "%s", text);
}

static void put_text(struct table_row *row, int rank, const char *title, const char *text) {
    put(row, (struct heading){title, .rank = rank, .holds_words = true}, text);
}

static void put_number(struct table_row *row, int rank, const char *title, double number) {
    char text[40];
    text_format(text, sizeof text, "%.12g", number);
    put(row, (struct heading){title, .rank = rank}, known(number) ? text : NULL);
}

/* A title is written as it is, so only a symbol's name gets a column. The `params` cell has them all. */
static void put_parameters(struct table_row *row, const struct value *params) {
    FOR_EACH_VALUE (member, params) {
        char title[100];
        text_format(title, sizeof title, "params.%s", text_or(member->key, "?"));
        struct heading heading = {title, .rank = RANK_PARAMETERS};
        size_t count = 0;
        FOR_EACH_LINK (column, row->table->columns)
            count += column->heading.rank == RANK_PARAMETERS;
        bool wanted = member->key && member->kind == VALUE_NUMBER &&
                      (count < PARAMETER_COLUMNS || table_column_find(row->table, heading));
        for (const char *c = member->key; wanted && *c; c++)
            wanted = isalnum((unsigned char)*c) || *c == '_';
        if (wanted)
            put(row, heading, figure_exact(member->number).text);
    }
}

/* For a `judgement`, the row has only its name and parameters. */
static struct table_row *add_row(struct view_table *table, const struct comparison *comparison, const struct row *of,
                                 size_t side, const struct judgement *judgement) {
    const struct result *result = row_result(of, side);
    const struct value *head = comparison->sides[side].run->head;
    bool scaled = row_is_scaled(comparison, of);
    struct table_row *row = table_row_add(table, "", 0);
    put_text(row, RANK_FIXED, "name", of->name);
    put_text(row, RANK_FIXED, "timer", of->timer);
    put_text(row, RANK_FIXED, "params", of->params);
    put_text(row, RANK_FIXED, "run", (char[]){side_letter(side), '\0'});
    put_text(row, RANK_FIXED, "status", judgement ? NULL : status_name(result->status));
    put_number(row, RANK_FIXED, "ticks", result->ticks);
    put_number(row, RANK_FIXED, "ns", result->ns);
    put_number(row, RANK_FIXED, "cycles", result->cycles);
    put_number(row, RANK_FIXED, "cycles_low", result->cycles_low);
    put_number(row, RANK_FIXED, "cycles_high", result->cycles_high);
    put_number(row, RANK_FIXED, "samples", judgement ? judgement->samples : result->in_ticks.samples);
    put_number(row, RANK_FIXED, "disturbed", result->in_ticks.disturbed);
    put_number(row, RANK_FIXED, "copies", result->copies);
    put_number(row, RANK_FIXED, "gaps", result->gaps);
    for (enum column column = 0; column <= COLUMN_MAX; column++)
        put_number(row, RANK_FIXED, column_titles[column], column_value(result, column, scaled));
    put_text(row, RANK_FIXED, "sample_unit", judgement ? NULL : scaled ? "ticks per copy" : "ticks");
    if (comparison->side_count > 1) {
        struct verdict verdict = {.floor_ratio = UNKNOWN};
        row_judge(comparison, of, side, &verdict);
        put_number(row, RANK_FIXED, "floor_ratio", verdict.floor_ratio);
        put_text(row, RANK_FIXED, "verdict",
                 judgement                        ? judgement->verdict
                 : row_is_matched(comparison, of) ? verdict.words
                                                  : "unmatched");
    }
    char metrics[1900] = "";
    FOR_EACH_ITEM (metric, result->metrics)
        text_append(metrics, sizeof metrics, "%s%s %.12g %s", metrics[0] ? "; " : "", metric->name, metric->value,
                    text_or(metric->unit, ""));
    describe_findings(result, metrics, sizeof metrics);
    describe_counts(result, metrics, sizeof metrics);
    put_text(row, RANK_FIXED, "metrics", metrics);
    put_text(row, RANK_FIXED, "reason", judgement ? judgement->reason : result->reason);
    put_text(row, RANK_FIXED, "code", result->code);
    put_text(row, RANK_FIXED, "file", comparison->sides[side].file);
    put_text(row, RANK_FIXED, "target", value_text(head, "target", NULL));
    put_text(row, RANK_FIXED, "cpu", value_text(value_get(head, "cpu"), "brand", NULL));
    put_text(row, RANK_FIXED, "hypervisor", value_text(head, "hypervisor", NULL));
    put_text(row, RANK_FIXED, "emulated",
             !value_get(head, "emulated")   ? NULL
             : value_flag(head, "emulated") ? "yes"
                                            : "no");
    put_number(row, RANK_FIXED, "tsc_hz", comparison->sides[side].scale.tsc_hz);
    put_text(row, RANK_FIXED, "warning", judgement ? judgement->warning : result->warning);
    put_parameters(row, judgement ? judgement->params : result->params);
    if (known(result_metric(result, "cycles_per_byte")))
        put_number(row, RANK_PER_BYTE, "cycles_per_byte", result_metric(result, "cycles_per_byte"));
    return row;
}

static void add_judgement(struct view_table *table, const struct comparison *comparison, size_t side,
                          const struct judgement *judgement) {
    const struct result *no_results[SIDE_LIMIT] = {0};
    char params[400] = "";
    value_describe(judgement->params, params, sizeof params);
    struct table_row *row =
        add_row(table, comparison, &(struct row){judgement->name, NULL, params, no_results}, side, judgement);
    put_text(row, RANK_JUDGEMENTS, "type", judgement->type);
    put_number(row, RANK_JUDGEMENTS, "ratio", judgement->ratio);
    put_number(row, RANK_JUDGEMENTS, "ratio_low", judgement->ratio_low);
    put_number(row, RANK_JUDGEMENTS, "ratio_high", judgement->ratio_high);
    put_number(row, RANK_JUDGEMENTS, "t", judgement->t);
    if (comparison->side_count == 1)
        put_text(row, RANK_JUDGEMENTS, "verdict", judgement->verdict);
    if (!judgement->new.name)
        return;
    put_text(row, RANK_RIVALS, "old", judgement->old.name);
    put_text(row, RANK_RIVALS, "new", judgement->new.name);
    put_number(row, RANK_RIVALS, "old_cycles", judgement->old.cycles);
    put_number(row, RANK_RIVALS, "new_cycles", judgement->new.cycles);
    put_text(row, RANK_RIVALS, "winner", judgement->winner);
}

struct view *view_of_sheet(const struct comparison *comparison) {
    struct view *view = view_new();
    struct view_table *table = section_table(section_add(view, PLACE_HEAD, ""), "");
    const struct result *no_results[SIDE_LIMIT] = {0};
    add_row(table, comparison, &(struct row){.results = no_results}, 0, NULL);
    memset(&table->rows, 0, sizeof table->rows); /* That leaves the titles, which a run with no result needs too. */
    FOR_EACH_ROW (row, comparison)
        for (size_t side = 0; side < comparison->side_count; side++)
            if (row->results[side])
                add_row(table, comparison, row, side, NULL);
    size_t results = table->rows.count;
    struct judgement judgement;
    for (size_t side = 0; side < comparison->side_count; side++)
        for (size_t i = 0; i < comparison->sides[side].run->count; i++)
            if (judgement_decode(comparison->sides[side].run->records[i]->value, &judgement))
                add_judgement(table, comparison, side, &judgement);
    struct table_row *row = table->rows.first;
    for (size_t i = 0; i < results && table->rows.count > results; i++, row = row->next)
        put_text(row, RANK_JUDGEMENTS, "type", "result");
    return view;
}
