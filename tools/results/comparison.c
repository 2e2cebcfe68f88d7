#include "tools/results/comparison.h"

#include <stb_ds.h>

#include "kernel/measure/base/maths.h"
#include "kernel/measure/report/machine_facts.h"

enum { PARAMS_LIMIT = 64, WARNED_NAMES = 5 };

void comparison_add_side(struct comparison *comparison, const char *file, const struct recorded_run *run) {
    if (comparison->side_count == SIDE_LIMIT)
        die(EXIT_BAD_INPUT, "at most %d runs fit side by side; 'show --boot N' picks one from a log", SIDE_LIMIT);
    comparison->sides[comparison->side_count++] = (struct side){file, run, scale_of(run)};
}

static int by_key(const void *a, const void *b) {
    const char *left = (*(const struct value *const *)a)->key, *right = (*(const struct value *const *)b)->key;
    return strcmp(left ? left : "", right ? right : "");
}

/* The order of the members is no part of a result's identity. */
static char *format_params(const struct value *params) {
    const struct value *members[PARAMS_LIMIT];
    size_t count = 0;
    char text[1024] = "";
    FOR_EACH_VALUE (member, params)
        if (count < PARAMS_LIMIT)
            members[count++] = member;
    qsort(members, count, sizeof(struct value *), by_key);
    for (size_t i = 0; i < count; i++) {
        text_append(text, sizeof text, "%s%s=", i ? " " : "", members[i]->key ? members[i]->key : "");
        value_describe(members[i], text, sizeof text);
    }
    return allocate_text("%s", text);
}

/* A string map of stb_ds.h, in which a key that is missing has the value 0. */
struct tally {
    char *key;
    size_t value;
};

/* Where one run holds the same identity twice, its second is matched with the second of each other run. */
static void add_results(struct comparison *comparison, size_t side, struct tally **row_numbers) {
    const struct recorded_run *run = comparison->sides[side].run;
    struct tally *repeats = NULL;
    sh_new_strdup(repeats);
    for (size_t i = 0; i < run->count; i++) {
        const struct result *result = run->records[i]->result;
        if (!result)
            continue;
        struct row row = {result->name, text_or(result->timer, ""), format_params(result->params)};
        char *identity =
            allocate_text("%zu %zu %s%s%s", strlen(row.name), strlen(row.timer), row.name, row.timer, row.params);
        size_t repeat = shget(repeats, identity);
        shput(repeats, identity, repeat + 1);
        char *key = allocate_text("%zu %s", repeat, identity);
        if (shgeti(*row_numbers, key) < 0) {
            row.results = allocate(comparison->side_count, sizeof(struct result *));
            comparison->rows = grow(comparison->rows, comparison->row_count, sizeof row);
            comparison->rows[comparison->row_count] = row;
            shput(*row_numbers, key, comparison->row_count++);
        } else {
            free(row.params);
        }
        comparison->rows[shget(*row_numbers, key)].results[side] = result;
        free(identity);
        free(key);
    }
    shfree(repeats);
}

static void warn_of_code(struct comparison *comparison, size_t side) {
    char names[500] = "";
    size_t count = 0;
    FOR_EACH_ROW (row, comparison)
        if (code_differs(row_result(row, 0), row_result(row, side)) && count++ < WARNED_NAMES)
            text_append(names, sizeof names, "%s%.80s", count > 1 ? ", " : "", row->name);
    if (count > 0)
        comparison_warn(comparison, "The code hash differs between A and %c, so they timed different bytes, in: %s%s.",
                        side_letter(side), names, count > WARNED_NAMES ? " and more" : "");
}

static void set_terms(struct comparison *comparison, size_t side) {
    struct side *it = &comparison->sides[side];
    struct result_pair *pairs = allocate(comparison->row_count, sizeof *pairs);
    size_t count = 0;
    FOR_EACH_ROW (row, comparison)
        if (row->results[0] && row->results[side])
            pairs[count++] = (struct result_pair){row->results[0], row->results[side]};
    it->terms = terms_between(comparison->sides[0].run, it->run, side_letter(side), &comparison->warnings);
    it->allowance = allowance_survey(&it->terms, pairs, count);
    free(pairs);
}

void comparison_match(struct comparison *comparison) {
    struct tally *row_numbers = NULL;
    sh_new_strdup(row_numbers);
    for (size_t side = 0; side < comparison->side_count; side++)
        add_results(comparison, side, &row_numbers);
    shfree(row_numbers);
    for (size_t side = 0; side < comparison->side_count; side++) {
        const struct recorded_run *run = comparison->sides[side].run;
        if (value_flag(run->head, "emulated"))
            comparison_warn(comparison, "%c was emulated: its timings say nothing of a real CPU.", side_letter(side));
        if (run->problems > 0)
            comparison_warn(comparison, run->end ? "%c has lost records." : "%c was cut short.", side_letter(side));
        if (side > 0) {
            set_terms(comparison, side);
            warn_of_code(comparison, side);
        }
    }
}

void comparison_free(struct comparison *comparison) {
    for (size_t i = 0; i < comparison->row_count; i++) {
        free(comparison->rows[i].params);
        free(comparison->rows[i].results);
    }
    for (size_t i = 0; i < comparison->warnings.count; i++)
        free(comparison->warnings.items[i]);
    free(comparison->rows);
    free(comparison->warnings.items);
}

const struct result *row_result(const struct row *row, size_t side) {
    static struct result blank;
    if (blank.status != STATUS_UNKNOWN)
        result_decode(NULL, NULL, &blank);
    return row && row->results[side] ? row->results[side] : &blank;
}

struct reason row_title(const struct row *row) {
    struct reason title;
    text_format(title.text, sizeof title.text, "%s (%s%s%s)", row->name, row->timer, row->params[0] ? ", " : "",
                row->params);
    return title;
}

enum result_kind row_kind(const struct comparison *comparison, const struct row *row) {
    enum result_kind kind = RESULT_GENERAL;
    for (size_t side = 0; side < comparison->side_count && kind == RESULT_GENERAL; side++)
        kind = shown_kind(row_result(row, side));
    return kind;
}

bool row_is_matched(const struct comparison *comparison, const struct row *row) {
    size_t present = 0;
    for (size_t side = 0; side < comparison->side_count; side++)
        present += row->results[side] != NULL;
    return present > 1;
}

bool row_is_scaled(const struct comparison *comparison, const struct row *row) {
    double fewest = UNKNOWN, most = UNKNOWN;
    for (size_t side = 0; side < comparison->side_count; side++) {
        fewest = smaller(fewest, row_result(row, side)->copies);
        most = larger(most, row_result(row, side)->copies);
    }
    return fewest < most;
}

bool row_judge(const struct comparison *comparison, const struct row *row, size_t side, struct verdict *out) {
    if (side == 0 || !row->results[0] || !row->results[side])
        return false;
    const struct side *it = &comparison->sides[side];
    judge_pair(&it->terms, &it->allowance, (struct result_pair){row->results[0], row->results[side]}, out);
    return true;
}

/* A noisy result is taken at the near end of its interval, or such results would head every list. */
static double cycles_towards(const struct result *result, const struct result *other) {
    if (result->status != STATUS_NOISY || !known(result->cycles_low + result->cycles_high))
        return result->cycles;
    return smaller(larger(other->cycles, result->cycles_low), result->cycles_high);
}

static double factor_apart(const struct row *row, size_t side) {
    const struct result *a = row_result(row, 0), *b = row_result(row, side);
    double ratio = cycles_towards(b, a) / cycles_towards(a, b);
    return ratio > 0 && known(a->cycles + b->cycles) ? larger(ratio, 1 / ratio) : UNKNOWN;
}

size_t comparison_most_different(const struct comparison *comparison, size_t side, const struct row **out,
                                 size_t capacity) {
    size_t count = 0;
    FOR_EACH_ROW (row, comparison) {
        double factor = factor_apart(row, side);
        size_t place = count;
        while (place > 0 && factor > factor_apart(out[place - 1], side))
            place--;
        struct verdict verdict;
        if (place == capacity || !known(factor) || row_kind(comparison, row) != RESULT_FORM ||
            !row_judge(comparison, row, side, &verdict) || verdict.floor == CHANGE_NONE ||
            verdict.floor == CHANGE_UNKNOWN)
            continue;
        count += count < capacity;
        memmove(out + place + 1, out + place, (count - 1 - place) * sizeof *out);
        out[place] = row;
    }
    return count;
}

static void add_count(struct reason *sentence, size_t count, const char *what, bool *any) {
    if (count > 0)
        text_append(sentence->text, sizeof sentence->text, "%s%zu %s", *any ? ", " : "", count, what);
    *any |= count > 0;
}

static struct reason headline_alone(const struct comparison *comparison) {
    struct reason sentence = {"Results: "};
    bool any = false;
    for (enum status status = 0; status < STATUS_UNKNOWN; status++) {
        size_t count = 0;
        for (size_t i = 0; i < comparison->row_count; i++)
            count += row_result(&comparison->rows[i], 0)->status == status;
        add_count(&sentence, count, status_name(status), &any);
    }
    text_append(sentence.text, sizeof sentence.text, any ? "." : "none.");
    return sentence;
}

static const char *gist_of(const size_t floors[CHANGE_COUNT], const size_t tails[CHANGE_COUNT]) {
    bool tail_moved = tails[CHANGE_UP] + tails[CHANGE_DOWN] > 0;
    if (floors[CHANGE_UP] + floors[CHANGE_DOWN] > 0)
        return "the floor moved";
    if (floors[CHANGE_UNDECIDED] > 0)
        return floors[CHANGE_NONE] > floors[CHANGE_UNDECIDED] ? "partly undecided" : "undecided";
    if (floors[CHANGE_NONE] == 0)
        return tail_moved ? "the tail moved" : "no difference was found";
    return tail_moved                ? "the same floor; only the tail moved"
           : tails[CHANGE_UNDECIDED] ? "the same floor"
                                     : "the same floor, and a similar tail";
}

struct reason comparison_headline(const struct comparison *comparison, size_t side) {
    if (side == 0)
        return headline_alone(comparison);
    size_t floors[CHANGE_COUNT] = {0}, tails[CHANGE_COUNT] = {0}, matched = 0, lost = 0;
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct verdict verdict;
        if (!row_judge(comparison, &comparison->rows[i], side, &verdict))
            continue;
        matched++;
        lost += verdict.broke;
        floors[verdict.floor]++;
        tails[verdict.tail]++;
    }
    const struct terms *terms = &comparison->sides[side].terms;
    struct reason sentence;
    bool any = false;
    text_format(sentence.text, sizeof sentence.text, "%c against A: %s.", side_letter(side),
                matched == 0          ? "they have no result in common"
                : terms->incomparable ? "no verdict"
                                      : gist_of(floors, tails));
    if (matched > 0)
        text_append(sentence.text, sizeof sentence.text, " Of %zu matched: ", matched);
    add_count(&sentence, floors[CHANGE_NONE], "with the same floor", &any);
    add_count(&sentence, floors[CHANGE_UP], "slower", &any);
    add_count(&sentence, floors[CHANGE_DOWN], "faster", &any);
    add_count(&sentence, floors[CHANGE_UNDECIDED], "undecided", &any);
    add_count(&sentence, tails[CHANGE_UP], "with a longer tail", &any);
    add_count(&sentence, tails[CHANGE_DOWN], "with a shorter tail", &any);
    add_count(&sentence, lost, "newly failed", &any);
    if (matched > 0)
        text_append(sentence.text, sizeof sentence.text, any ? "." : "none has a floor to compare.");
    if (terms->incomparable || terms->unlike)
        text_append(sentence.text, sizeof sentence.text, " Take care: %s.",
                    text_or(terms->incomparable, terms->unlike));
    for (size_t i = 0; i <= side; i += side)
        if (comparison->sides[i].run->problems > 0)
            text_append(sentence.text, sizeof sentence.text, " %c is incomplete.", side_letter(i));
    return sentence;
}

struct reason side_title(const struct side *side) {
    const struct value *head = side->run->head;
    const char *target = value_text(head, "target", "an unknown target");
    const char *isolation = value_text(value_get(head, "isolation"), "in_force", NULL);
    struct reason title;
    text_format(title.text, sizeof title.text, "%.200s: %s", side->file, machine_is_bare(head) ? "no OS" : target);
    if (isolation)
        text_append(title.text, sizeof title.text, ", isolation %s", isolation);
    text_append(title.text, sizeof title.text, ", %s", value_text(value_get(head, "cpu"), "brand", "an unknown CPU"));
    return title;
}
