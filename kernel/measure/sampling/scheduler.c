#include "kernel/measure/sampling/scheduler.h"

#include "kernel/measure/sampling/reference_clock.h"
#include "kernel/measure/stats/stats.h"

/* A noisy point may go on for three times the usual time, and for so many `budget`s more: two seconds by default. Other
 * guests keep a sibling thread busy for about that long at a stretch. */
#define PATIENCE 50.0
#define USUAL_TIMES_MOST 3
/* For each layout. Unusable visits may fill a quarter: they are all that a noisy figure has. */
enum { VISITS_KEPT = 48 };

static struct idle *idle_of(const struct job *job) {
    return &job->env->learned->idle;
}

uint64_t budgets_ticks(const struct job *job, double budgets) {
    const struct plan *plan = job->env->plan;
    return seconds_to_ticks(
        job->env, smaller(budgets * plan_number(plan, SETTING_BUDGET), plan_number(plan, SETTING_TIMEOUT) / 2));
}

void history_set_times(const struct job *job, uint64_t start_ticks, uint64_t usual_ticks, double patience) {
    struct history *history = job->history;
    uint64_t longest = USUAL_TIMES_MOST * usual_ticks + budgets_ticks(job, patience > 0 ? patience : PATIENCE);
    if (!history->takes_turns && plan_given(job->env->plan, SETTING_TIMEOUT))
        longest = smaller_size(longest, budgets_ticks(job, UNKNOWN));
    history->start_ticks = start_ticks;
    history->usual_end_ticks = start_ticks + smaller_size(usual_ticks, longest);
    history->latest_end_ticks = start_ticks + longest;
}

struct history *table_open(struct job *job, const struct point_table *table) {
    struct history *history = job->history;
    size_t layouts = larger_size(table->layouts, 1), count = table->count;
    if (history->points)
        return history;
    history->count = count;
    history->is_paired = table->is_paired;
    history->points = ARENA_ARRAY(history->memory, struct table_point, count);
    history->state = arena_take(history->memory, table->state_bytes, sizeof(double));
    size_t room = arena_free_bytes(history->memory) / sizeof(struct visit) / count / layouts;
    history->capacity = layouts * smaller_size(table->is_paired ? READINGS_LIMIT : VISITS_KEPT, room);
    struct visit *kept = ARENA_ARRAY(history->memory, struct visit, count * history->capacity);
    if (!history->points || !history->state || !kept || room < RATIO_READINGS_LEAST) {
        job_conclude(job, STATUS_FAILED, "there is no room for its %zu points", count);
        return NULL;
    }
    memset(history->state, 0, table->state_bytes);
    for (size_t i = 0; i < count; i++)
        history->points[i] = (struct table_point){{kept + i * history->capacity, .layouts = layouts}};
    if (!history->takes_turns)
        history_set_times(job, job_now(job),
                          table->budgets > 0 ? budgets_ticks(job, table->budgets) : job_budget_ticks(job),
                          table->patience);
    return history;
}

struct estimate table_estimate(const struct job *job, size_t index) {
    return estimate_of(&job->history->points[index].visits, idle_of(job));
}

/* While the run may never have seen the core at its best, no visit is sure to have been quiet. */
static bool awaits_better_core(const struct job *job) {
    return idle_is_doubtful(idle_of(job)) &&
           job_now(job) - job->env->learned->start_ticks < budgets_ticks(job, PATIENCE);
}

/* A visit that has since ceased to look quiet can make way. Paired visits have to keep their places. */
static bool has_room(const struct job *job, const struct visits *visits) {
    for (size_t i = 0; !job->history->is_paired && i < visits->count; i++)
        if (!visit_is_usable(&visits->kept[i], idle_of(job)))
            return true;
    return visits->count + visits->layouts <= job->history->capacity;
}

/* An emulator has no moments that differ, so one reading will do. */
static bool wants_visit(const struct job *job, size_t index) {
    const struct history *history = job->history;
    const struct table_point *point = &history->points[index];
    uint64_t now = job_now(job);
    if (point->need == NEED_NONE || !has_room(job, &point->visits))
        return false;
    if (point->need == NEED_MORE)
        return true;
    if (point->visits.made < point->visits.layouts || job->env->cpu.emulated)
        return point->visits.made < point->visits.layouts;
    if (point->visits.made < READINGS_LEAST * point->visits.layouts)
        return job->ticks + (now - job->start_ticks) * !history->takes_turns <
               budgets_ticks(job, FEWEST_VISITS_BUDGETS);
    if (point->need == NEED_FEWEST || now > history->latest_end_ticks)
        return false;
    struct estimate estimate = table_estimate(job, index);
    if (awaits_better_core(job) || (estimate.doubt != DOUBT_NONE && estimate.doubt != DOUBT_NO_CYCLES))
        return true;
    return now < history->usual_end_ticks && (estimate.readings < READINGS_SETTLED || !estimate.is_quiet);
}

/* One that has settled is judged again if a quieter moment has since shown that its visits may not have been quiet. */
bool wants_pass(const struct job *job) {
    struct history *history = job->history;
    if (history->settled_at == idle_of(job)->rises + 1)
        return false;
    for (size_t i = 0; i < history->count; i++)
        if (wants_visit(job, i))
            return true;
    history->settled_at = history->points ? idle_of(job)->rises + 1 : 0;
    return !history->points;
}

/* Drops the oldest unusable visit once those fill their share, or there is no other room. */
static void keep(const struct job *job, struct visits *visits, struct visit visit) {
    size_t unusable = 0, oldest = 0;
    bool awaits = awaits_better_core(job);
    visit.layout = job->history->passes % visits->layouts;
    visits->made++;
    for (size_t i = visits->count; !job->history->is_paired && i-- > 0;) {
        bool may_go =
            visits->kept[i].layout == visit.layout && (awaits || !visit_is_usable(&visits->kept[i], idle_of(job)));
        unusable += may_go;
        oldest = may_go ? i : oldest;
    }
    if (unusable < job->history->capacity / visits->layouts / 4 && visits->count < job->history->capacity) {
        visits->kept[visits->count++] = visit;
        return;
    }
    for (size_t i = oldest; i + 1 < visits->count; i++)
        visits->kept[i] = visits->kept[i + 1];
    visits->kept[visits->count - 1] = visit;
}

static bool make_pass(struct job *job, const struct point_table *table) {
    struct history *history = job->history;
    struct arena *arena = job->env->platform->arena;
    size_t order[PAIRED_LIMIT], mark = arena->used;
    if (table->is_paired && !seek_quiet_core(job))
        return false;
    job->env->learned->holds_core = table->is_paired;
    shuffle(order, table->is_paired ? table->count : 0, &job->env->harness.random);
    for (size_t i = 0; i < table->count; i++) {
        size_t index = table->is_paired ? order[i] : i;
        struct visit visit;
        if (!table->is_paired && table->layouts <= 1 && !wants_visit(job, index))
            continue;
        if (!table->visit(job, table->ctx, index, &visit))
            return job->env->learned->holds_core = false;
        keep(job, &history->points[index].visits, visit);
        arena->used = mark;
    }
    job->env->learned->holds_core = false;
    history->passes++;
    history->settled_at = 0;
    return true;
}

bool table_measure(struct job *job, const struct point_table *table) {
    struct history *history = table_open(job, table);
    if (!history)
        return false;
    for (bool goes_on = !history->is_last || history->passes == 0; goes_on;) {
        if (!make_pass(job, table))
            return false;
        if (table->review)
            table->review(job, table->ctx);
        goes_on = history->passes % history->points->visits.layouts != 0 || (!history->takes_turns && wants_pass(job));
    }
    history->is_pending = history->takes_turns && !history->is_last;
    return !history->is_pending;
}

void report_doubt(struct job *job, const struct estimate *estimate) {
    switch (estimate->doubt) {
    case DOUBT_NONE:
        break;
    case DOUBT_FEW:
        job_conclude(job, STATUS_NOISY,
                     "too few visits for an interval; allow more with --budget, --timeout or --samples");
        break;
    case DOUBT_NO_CYCLES:
        if (job->env->cpu.emulated)
            job_conclude(job, STATUS_OK, "no cycles under an emulator");
        else
            job_conclude(job, STATUS_NOISY,
                         "no cycles, because the references disagree: an IMUL took %.2f times an ADD; go by ticks, or "
                         "try another CPU with --cpu",
                         estimate->multiply_cycles);
        break;
    case DOUBT_SHARED:
        job_conclude(job, STATUS_NOISY,
                     "the core was %s; run it again, or wait longer for a quiet moment with --budget",
                     can_be_shared(job->env) ? "shared, probably with a busy sibling thread" : "shared or held back");
        break;
    case DOUBT_SCATTERED:
        job_conclude(job, STATUS_NOISY,
                     "its time varies from visit to visit, from %.4g to %.4g cycles; a larger --budget makes longer "
                     "visits, and 'baretick versus' compares such code more closely",
                     estimate->least_cycles, estimate->most_cycles);
        break;
    case DOUBT_TWO_SPEEDS:
        job_conclude(job, STATUS_NOISY, "it has two speeds, and neither is clearly the usual one; quote both");
        break;
    case DOUBT_BENT:
        job_conclude(job, STATUS_NOISY,
                     "its time is not proportional to the number of copies: the later ones take %+.1f%%; try fewer "
                     "with --copies, or one with --once",
                     100 * estimate->bend / estimate->cycles.value);
        break;
    }
}
