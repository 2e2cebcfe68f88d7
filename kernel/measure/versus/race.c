#include "kernel/measure/versus/race.h"

/* In `budget`s: how long it goes on while a verdict is open, and while the gate is. 0.8 s and 10 s by default. */
#define OPEN_BUDGETS 20
#define GATE_BUDGETS 250
/* For its verdict, each of a family has a time of its own and a part of a common one. Twice both are for the gate. */
#define OWN_BUDGETS 6.25
#define COMMON_BUDGETS 125
/* `same` rules out half of the 1% that is the least anyone asks about. */
#define SAME_WITHIN 0.005

struct standing {
    struct estimate estimate;
    struct interval ratio;
    enum verdict verdict;
    bool is_whole, was_quiet;
};

enum verdict ratio_verdict(struct interval ratio, double same_within) {
    return ratio.low >= 1 - same_within && ratio.high <= 1 + same_within ? VERDICT_SAME
           : ratio.low > 1                                               ? VERDICT_SLOWER
           : ratio.high < 1                                              ? VERDICT_FASTER
                                                                         : VERDICT_UNDECIDED;
}

bool race_blame(struct job *job, const char *name) {
    return job_conclude(job, job->result->status, "in %s: %s", name, job->result->reason);
}

/* The fences hide or add about a multiply's latency, and a ratio to less than that could be anything. One decision
 * for the whole race, or its ratios would not be of one kind. */
static bool compares_whole_calls(const struct job *job, const struct race *race) {
    for (size_t i = 0; i < race->table.count; i++) {
        struct estimate estimate = table_estimate(job, i);
        if (estimate.figure <= (job->env->cpu.emulated || race->fences == 0 ? 0 : estimate.multiply_cycles))
            return true;
    }
    return false;
}

static struct standing standing_of(const struct job *job, const struct race *race, size_t index) {
    const struct table_point *points = job->history->points;
    struct standing standing = {table_estimate(job, index), .is_whole = compares_whole_calls(job, race)};
    bool emulated = job->env->cpu.emulated;
    standing.ratio = estimate_ratio(&points[index].visits, &points->visits, standing.is_whole ? race->fences : 0,
                                    race->family, &job->env->learned->idle, &standing.was_quiet);
    if (emulated && points->visits.kept->core.is_steady && points[index].visits.kept->core.is_steady)
        standing.ratio.low = standing.ratio.high = standing.ratio.value;
    if (standing.is_whole && race->fences == 0)
        standing.ratio = (struct interval){UNKNOWN, UNKNOWN, UNKNOWN};
    standing.verdict = ratio_verdict(standing.ratio, emulated ? 0x1p-20 : SAME_WITHIN);
    return standing;
}

/* Looking again and again would find a difference that is not there. So it stops early only for bounds that are narrow
 * beside the difference, or beside the least that anyone asks about. Even then it waits half as long for a quiet core,
 * unless a sibling that halves the speed of one side could not turn the verdict. */
static double open_share(const struct standing *standing) {
    struct interval ratio = standing->ratio;
    if (standing->verdict == VERDICT_UNDECIDED ||
        ratio.high - ratio.low > larger(SAME_WITHIN, absolute(ratio.value - 1) / 4))
        return 1;
    return !standing->was_quiet && ratio.low < 2 && ratio.high > 0.5 ? 0.5 : 0;
}

static bool visit(struct job *job, void *ctx, size_t index, struct visit *out) {
    const struct race *race = ctx;
    return race->table.visit(job, race->table.ctx, index, out) || race_blame(job, race->names[index]);
}

/* `ticks` are this race's. In a family, those to come keep their own time. */
static bool gate_has_time(const struct job *job, size_t family, uint64_t ticks) {
    const struct environment *env = job->env;
    double seconds =
        2 * (COMMON_BUDGETS + OWN_BUDGETS * (double)env->learned->races) * plan_number(env->plan, SETTING_BUDGET);
    return ticks < budgets_ticks(job, GATE_BUDGETS) &&
           (family <= 1 || job_now(job) - env->learned->start_ticks < seconds_to_ticks(env, seconds));
}

/* Among many looks, wide bounds will at some time lie above the limit by chance. So they have to be narrower than the
 * difference too. Unchanged code needs no more than a likely reading. */
static bool gate_is_open(const struct job *job, const struct race *race, struct interval ratio) {
    double limit = 1 + plan_number(job->env->plan, SETTING_FAIL_ABOVE) / 100;
    if (race->is_unchanged && ratio.low <= 1 && ratio.value <= limit)
        return false;
    return ratio.high > limit && (ratio.low <= limit || ratio.high - ratio.low > ratio.value - 1);
}

static void review(struct job *job, void *race) {
    struct history *history = job->history;
    const struct visits *visits = &history->points->visits;
    uint64_t ticks = job_now(job) - history->start_ticks;
    size_t family = ((const struct race *)race)->family;
    double open_budgets = smaller(OPEN_BUDGETS, OWN_BUDGETS + COMMON_BUDGETS / (double)larger_size(family, 1));
    bool goes_on =
        visits->count % visits->layouts != 0 || (visits->count < ratio_readings_least(family) * visits->layouts &&
                                                 ticks < budgets_ticks(job, FEWEST_VISITS_BUDGETS));
    for (size_t i = 1; !goes_on && i < history->count; i++) {
        struct standing standing = standing_of(job, race, i);
        goes_on = ticks < budgets_ticks(job, open_share(&standing) * open_budgets) ||
                  (gate_has_time(job, family, ticks) && gate_is_open(job, race, standing.ratio));
    }
    for (size_t i = 0; i < history->count; i++)
        history->points[i].need = goes_on && !job->env->cpu.emulated ? NEED_MORE : NEED_NONE;
}

static const char *reason_for(struct job *job, const struct standing *standing) {
    if (!known(standing->ratio.value))
        return "one of the two takes no time that can be measured, so there is no ratio; give it more work";
    if (job->env->cpu.emulated)
        return known(standing->ratio.low) ? "emulated: in instructions, not in time"
                                          : "an emulator's time says nothing; with --icount it counts instructions";
    if (standing->verdict == VERDICT_UNDECIDED)
        return result_text(job->result, "its visits %s; --budget %g goes on for four times as long",
                           known(standing->ratio.low) ? "scatter too widely" : "are too few",
                           4 * plan_number(job->env->plan, SETTING_BUDGET));
    return NULL;
}

static const char *note_for(struct job *job, const struct race *race, const struct standing *standings, size_t index) {
    const struct estimate *old = &standings->estimate, *new = &standings[index].estimate;
    if (standings[index].is_whole && race->fences > 0)
        return "one takes about as long as an empty function, so this is of whole calls, with their fences";
    if (known(standings[index].ratio.low) && !standings[index].was_quiet && !job->env->cpu.emulated)
        return "the core was shared, and on a quiet one the ratio may differ";
    if (layout_matters(old) || layout_matters(new))
        return result_text(
            job->result,
            "this is over all layouts: by where it lies, %s takes %.4g to %.4g cycles, and %s %.4g to %.4g",
            race->names[0], old->least_cycles, old->most_cycles, race->names[index], new->least_cycles,
            new->most_cycles);
    return NULL;
}

static void set_figure(struct value *record, const char *const keys[4], const struct estimate *estimate) {
    value_set_number(record, keys[0], estimate->cycles.value);
    value_set_number(record, keys[1], estimate->cycles.low);
    value_set_number(record, keys[2], estimate->cycles.high);
    value_set_number(record, keys[3], known(estimate->cycles.value) ? UNKNOWN : estimate->ticks);
}

/* The one whose bounds lie below those of every other, and not merely within SAME_WITHIN of them. Or NULL. */
static const char *winner_of(const struct job *job, const struct race *race, const struct standing *standings) {
    double margin = job->env->cpu.emulated ? 1 : 1 + SAME_WITHIN;
    for (size_t i = 0; i < race->table.count; i++) {
        size_t beaten = 0;
        for (size_t j = 0; j < race->table.count; j++)
            beaten += standings[i].ratio.high < standings[j].ratio.low &&
                      standings[i].ratio.low * margin < standings[j].ratio.high;
        if (beaten == race->table.count - 1)
            return race->names[i];
    }
    return NULL;
}

static void add_record(struct job *job, const struct race *race, const struct standing *standings, size_t index) {
    static const char *const verdicts[] = {"faster", "slower", "same", "undecided"};
    const struct standing *own = &standings[index];
    const char *reason = reason_for(job, own);
    struct value *record = job_add_record(job, "versus");
    value_set_text(record, "old", race->names[0]);
    value_set_text(record, "new", race->names[index]);
    set_figure(record, (const char *const[]){"old_cycles", "old_cycles_low", "old_cycles_high", "old_ticks"},
               &standings->estimate);
    set_figure(record, (const char *const[]){"new_cycles", "new_cycles_low", "new_cycles_high", "new_ticks"},
               &own->estimate);
    value_set_number(record, "ratio", own->ratio.value);
    value_set_number(record, "ratio_low", own->ratio.low);
    value_set_number(record, "ratio_high", own->ratio.high);
    value_set_text(record, "verdict", verdicts[own->verdict]);
    value_set_text(record, "winner", winner_of(job, race, standings));
    if (race->is_unchanged)
        value_set_flag(record, "unchanged", true);
    value_set_text(record, "reason", reason);
    value_set_text(record, "warning", text_or(race->warnings[index], race->warnings[0]));
    value_set_text(record, "note", note_for(job, race, standings, index));
    if (reason && job->result->status == STATUS_OK)
        job_conclude(job, own->verdict == VERDICT_UNDECIDED ? STATUS_NOISY : STATUS_OK, "%s", reason);
}

void race_run(struct job *job, const struct race *race) {
    struct point_table table = race->table;
    struct standing standings[PAIRED_LIMIT] = {0};
    table.visit = visit;
    table.review = review;
    table.ctx = (void *)race;
    job->env->learned->races++;
    if (!table_measure(job, &table))
        return;
    for (size_t i = 0; i < table.count; i++)
        standings[i] = standing_of(job, race, i);
    standings->ratio = (struct interval){1, 1, 1};
    for (size_t i = 1; i < table.count; i++)
        add_record(job, race, standings, i);
    job->result->visits = (double)job->history->passes;
    job_metric(job, "pairs", (double)job->history->passes, "visits");
    job_metric(job, "ratio", standings[1].ratio.value, "new/old");
    job_metric(job, "ratio_low", standings[1].ratio.low, "new/old");
    job_metric(job, "ratio_high", standings[1].ratio.high, "new/old");
}
