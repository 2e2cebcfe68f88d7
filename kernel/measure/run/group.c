#include "kernel/measure/run/group.h"

/* Under an OS, long enough to outlast a busy neighbour. The image has none, and a stick that loses power loses the
 * group that is under way. */
#define GROUP_SECONDS 6.0
#define GROUP_SECONDS_BARE 0.5
/* Between two reports of progress. */
#define STRETCH_SECONDS 0.5
/* Of the budgets. The rest is for the last calls, which count events and write the results. */
#define VISITING_SHARE 0.8
/* For the distributions of all its jobs. */
#define SAMPLE_BYTES (2 * MIB)
enum { GROUP_LIMIT = 384 };

struct member {
    struct job job;
    struct result result;
    struct history history;
};

struct group {
    struct environment *env;
    size_t count, current, history_bytes;
    uint64_t budget_ticks, start_ticks, stretch_end_ticks;
    bool is_over;
    struct arena memory;
    struct member members[GROUP_LIMIT];
    _Alignas(double) uint8_t scratch[SCRATCH_BYTES], bytes[GROUP_LIMIT * HISTORY_BYTES + SAMPLE_BYTES];
};
_Static_assert(sizeof(struct group) <= GROUP_BYTES, "GROUP_BYTES");

struct group *group_begin(struct environment *env) {
    struct group *group = ARENA_ARRAY(env->platform->records, struct group, 1);
    memset(group, 0, offsetof(struct group, members));
    group->env = env;
    group->memory = (struct arena){group->bytes, sizeof group->bytes};
    return group;
}

bool group_add(struct group *group, const struct job *job) {
    uint64_t budget_ticks = job_budget_ticks(job);
    size_t history_bytes = (job->benchmark->flags & BENCH_CALLS ? 2 : 1) * HISTORY_BYTES;
    double seconds = group->env->platform->ring0 ? GROUP_SECONDS_BARE : GROUP_SECONDS;
    if (group->count > 0 && (group->history_bytes + history_bytes > GROUP_LIMIT * HISTORY_BYTES ||
                             !task_takes_turns(job) || !group->members->history.takes_turns ||
                             group->budget_ticks + budget_ticks > seconds_to_ticks(group->env, seconds)))
        return false;
    struct member *member = &group->members[group->count++];
    *member = (struct member){*job, .history = {&group->memory, group->scratch, .takes_turns = task_takes_turns(job)}};
    member->job.result = &member->result;
    member->job.history = &member->history;
    task_check(&member->job);
    group->budget_ticks += member->job.is_finished ? 0 : budget_ticks;
    group->history_bytes += history_bytes;
    return true;
}

size_t group_count(const struct group *group) {
    return group->count;
}

struct job *group_job(struct group *group, size_t index) {
    return &group->members[index].job;
}

static uint64_t now(const struct group *group) {
    return job_now(&group->members->job);
}

/* It slows as it nears 1, since a crowded core may take some times the budget. */
double group_progress(const struct group *group) {
    double budgets = (double)(now(group) - group->start_ticks) / (double)group->budget_ticks;
    return 1 - power_of_two(-2 * budgets);
}

/* To the next job that wants a pass, from `from` on and round again. */
static void advance(struct group *group, size_t from) {
    for (size_t i = 0; i < group->count; i++) {
        group->current = (from + i) % group->count;
        const struct job *job = group_job(group, group->current);
        if (!job->is_finished && job->history->takes_turns && wants_pass(job))
            return;
    }
    group->is_over = true;
}

/* A new worker costs about as much as a visit, so passes share one, unless what one leaves behind could reach the next:
 * a user's code may do anything. */
static bool may_follow(const struct benchmark *last, const struct benchmark *next) {
    uint32_t flags = last->flags | next->flags;
    return !(flags & (BENCH_ALONE | BENCH_RING0)) && (last == next || !(flags & (BENCH_MEMORY | BENCH_CALLS)));
}

static void call_in_turn(void *argument) {
    struct group *group = argument;
    for (bool follows = true; follows;) {
        struct job *job = group_job(group, group->current);
        task_call(job);
        if (job->result->status == STATUS_FAILED) /* The platform may know better why. */
            return;
        advance(group, group->current + 1);
        follows = !group->is_over && now(group) < group->stretch_end_ticks &&
                  may_follow(job->benchmark, group_job(group, group->current)->benchmark);
    }
}

static void call_last(void *argument) {
    struct group *group = argument;
    task_call(group_job(group, group->current));
}

/* Under Linux a library may leave threads and mappings behind, so each load of it gets a worker of its own. A race
 * has to outlast a call that hangs in its check. */
static void contain(struct group *group, void (*work)(void *argument)) {
    const struct platform *platform = group->env->platform;
    uint32_t flags = group_job(group, group->current)->benchmark->flags;
    size_t arena_mark = platform->arena->used;
    struct reason why;
    bool is_race = plan_flag(group->env->plan, SETTING_VERSUS) && (platform->linux_kernel || platform->ring0);
    group->env->is_contained = !(flags & BENCH_CALLS && (is_race || (flags & BENCH_ALONE && platform->linux_kernel)));
    if (!platform->contain || !group->env->is_contained) {
        work(group);
    } else if (!platform->contain(platform->ctx, work, group, &why)) {
        struct job *job = group_job(group, group->current);
        if (!job->result->name || job->history->is_pending) /* Not in a call. */
            task_clear(job);
        job->is_finished = !job_conclude(job, STATUS_FAILED, "%s", why.text);
    }
    platform->arena->used = arena_mark;
}

static void begin_passes(struct group *group) {
    group->start_ticks = now(group);
    for (size_t i = 0; i < group->count; i++) {
        group->members[i].history.sample_room = SAMPLE_BYTES / sizeof(uint64_t) / group->count;
        history_set_times(group_job(group, i), group->start_ticks,
                          (uint64_t)(VISITING_SHARE * (double)group->budget_ticks), 0);
    }
    advance(group, 0);
}

bool group_continue(struct group *group) {
    if (group->stretch_end_ticks == 0)
        begin_passes(group);
    group->stretch_end_ticks = now(group) + seconds_to_ticks(group->env, STRETCH_SECONDS);
    while (!group->is_over && now(group) < group->stretch_end_ticks) {
        contain(group, call_in_turn);
        if (group_job(group, group->current)->is_finished) {
            advance(group, group->current + 1);
            break;
        }
    }
    return !group->is_over;
}

void group_finish(struct group *group, size_t index) {
    const struct platform *platform = group->env->platform;
    struct member *member = &group->members[index];
    if (member->job.is_finished)
        return;
    group->current = index;
    member->history.is_last = true;
    contain(group, call_last);
    if (platform->annotate)
        platform->annotate(platform->ctx, &member->result);
}
