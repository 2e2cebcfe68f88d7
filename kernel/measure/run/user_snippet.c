#include "kernel/measure/run/user_snippet.h"

#include "kernel/measure/methods/fixed_shape.h"
#include "kernel/measure/methods/slope.h"
#include "kernel/measure/versus/entries.h"

/* The reference chains, and the harness around each program. */
#define SURROUNDINGS_BYTES (320 * KIB)

/* Or a stick whose `sweep` was edited would put the new values on the old code's results. */
static bool check_sweep(const struct plan *plan, struct user_snippet *user, struct reason *why) {
    user->sweep = (struct sweep_setting){0};
    for (const struct parts *parts = user->parts; parts < user->parts + PART_COUNT; parts++)
        if (parts->sweep_hash && (!plan_sweep(plan, &user->sweep) || user->sweep.hash != parts->sweep_hash ||
                                  user->sweep.count != parts->count))
            return fail(why, "the plan's machine code was assembled for another sweep; write it again with --sweep");
    return true;
}

bool user_snippet_of_plan(const struct plan *plan, struct user_snippet *out, struct reason *why) {
    static const enum setting_id ids[PART_COUNT] = {SETTING_INIT_HEX, SETTING_LATE_INIT_HEX, SETTING_ASM_HEX,
                                                    SETTING_ONE_TIME_INIT_HEX};
    const struct parts *body = &out->parts[PART_BODY];
    bool has_code = false;
    for (size_t i = 0; i < PART_COUNT; i++) {
        struct code bytes = plan_bytes(plan, ids[i]);
        if (!parts_read(bytes, &out->parts[i]))
            return out->parts[i].count == 0
                       ? fail(why, "%s is %zu bytes; the limit is %d", settings[ids[i]].name, bytes.length,
                              SNIPPET_LIMIT_BYTES)
                       : fail(why, "%s is damaged; write it again from its source", settings[ids[i]].name);
        has_code |= bytes.length > 0;
    }
    out->has_fixed_shape = plan_given(plan, SETTING_UNROLL);
    if (has_code && body->longest == 0)
        return fail(why, "there is init code but no snippet; give one with --asm");
    return check_sweep(plan, out, why) && fixed_shape_check(plan, body->longest, body->most_aligned, why);
}

static bool take_parts(struct code *rest, const struct packed_snippet *head, struct parts parts[PART_COUNT]) {
    const size_t plain_bytes[PART_COUNT] = {[PART_INIT] = head->init_bytes, [PART_BODY] = head->body_bytes};
    for (size_t i = 0; i < PART_COUNT; i++) {
        bool taken = head->body_bytes == 0
                         ? parts_take(rest, &parts[i])
                         : rest->length >= plain_bytes[i] && parts_read(code_take(rest, plain_bytes[i]), &parts[i]);
        if (!taken)
            return false;
    }
    return parts[PART_BODY].longest > 0;
}

bool user_snippet_take(const struct plan *plan, struct code *rest, struct packed_snippet *head, struct span *name,
                       struct user_snippet *out, struct reason *why) {
    fail(why, "snippets-hex is damaged; write it again with --snippets");
    if (rest->length < sizeof *head)
        return false;
    memcpy(head, code_take(rest, sizeof *head).bytes, sizeof *head);
    if (rest->length < head->name_bytes)
        return false;
    *name = (struct span){(const char *)code_take(rest, head->name_bytes).bytes, head->name_bytes};
    out->has_fixed_shape = false;
    return take_parts(rest, head, out->parts) && check_sweep(plan, out, why);
}

/* For all the programs that exist at one time. */
static size_t room_bytes(const struct plan *plan, bool has_fixed_shape, size_t body_bytes, size_t other_bytes) {
    size_t copies = has_fixed_shape ? 2 * (size_t)plan_number(plan, SETTING_UNROLL) : QUARTERS;
    return align_up(SLOPE_PROGRAMS * (copies * body_bytes + 2 * other_bytes) + SURROUNDINGS_BYTES, PAGE_BYTES);
}

size_t user_snippet_memory(const struct plan *plan, const struct user_snippet *user) {
    size_t others = 0;
    for (size_t i = 0; i < PART_COUNT; i++)
        others += user->parts[i].most_beside + (i == PART_BODY ? 0 : user->parts[i].longest);
    return room_bytes(plan, user->has_fixed_shape, user->parts[PART_BODY].longest, others) + PAGE_BYTES;
}

/* The code for one value of the sweep. It points into itself. */
struct chosen_snippet {
    struct snippet snippet, one_time_init;
    struct linkage linkage[LINKED_PARTS], one_time_linkage[LINKED_PARTS];
    uint32_t instructions; /* 0 for the benchmark's own count. */
};

static void choose(const struct user_snippet *user, size_t index, struct chosen_snippet *out) {
    struct part parts[PART_COUNT];
    for (size_t i = 0; i < PART_COUNT; i++)
        parts[i] = parts_get(&user->parts[i], index);
    for (size_t i = 0; i < LINKED_PARTS; i++) {
        out->linkage[i] = parts[i].linkage;
        out->one_time_linkage[i] = i == PART_INIT ? parts[PART_ONE_TIME_INIT].linkage : LINKAGE_NONE;
    }
    out->snippet = (struct snippet){parts[PART_INIT].code, parts[PART_LATE_INIT].code, parts[PART_BODY].code,
                                    .linkage = out->linkage};
    out->instructions = parts[PART_BODY].instructions;
    out->one_time_init = (struct snippet){parts[PART_ONE_TIME_INIT].code, .linkage = out->one_time_linkage};
}

static bool make_room(struct job *job, const struct user_snippet *user, const struct chosen_snippet *chosen) {
    const struct snippet *snippet = &chosen->snippet;
    size_t others = snippet->init.length + snippet->late_init.length + chosen->one_time_init.init.length +
                    linkage_room(&chosen->one_time_linkage[PART_INIT]);
    for (size_t i = 0; i < LINKED_PARTS; i++)
        others += linkage_room(&chosen->linkage[i]);
    size_t size_bytes = room_bytes(job->env->plan, user->has_fixed_shape, snippet->body.length, others);
    if (size_bytes <= job->env->harness.code_bytes)
        return true;
    uint8_t *memory = job_take(job, size_bytes + PAGE_BYTES, 1);
    if (memory)
        harness_widen(&job->env->harness, (uint8_t *)align_up((uintptr_t)memory, PAGE_BYTES), size_bytes);
    return memory != NULL;
}

static bool run_once(struct job *job, const struct snippet *init) {
    struct program program;
    struct reason why;
    if (init->init.length == 0)
        return true;
    return job_build_alone(job, init, LFENCE_TIMER, (struct shape){0}, &program) &&
           (harness_run(&job->env->harness, &program, &why) ||
            job_conclude(job, STATUS_FAILED, "in the one-time init: %s", why.text));
}

void user_snippet_measure(struct job *job, const struct user_snippet *user) {
    const struct argument *argument = job_argument(job, user->sweep.name);
    struct chosen_snippet chosen;
    choose(user, argument ? argument->index : 0, &chosen);
    if (chosen.snippet.body.length == 0) {
        job_conclude(job, STATUS_SKIPPED, "with this value the snippet holds no instructions");
        return;
    }
    if (make_room(job, user, &chosen) && run_once(job, &chosen.one_time_init)) {
        /* The drivers take the snippet from the job's benchmark. */
        const struct benchmark *usual = job->benchmark;
        struct benchmark with_value = *usual;
        with_value.snippet = chosen.snippet;
        with_value.instructions = chosen.instructions ? chosen.instructions : usual->instructions;
        job->benchmark = &with_value;
        (user->has_fixed_shape ? measure_fixed_shape : measure_snippet)(job);
        job->benchmark = usual;
    }
    harness_reclaim(&job->env->harness);
}

/* They have the same init code, and the room of the longest holds any. */
void user_snippet_versus(struct job *job, const struct user_snippet *const *users, const char *const *names,
                         size_t count) {
    struct chosen_snippet *chosen = job_take(job, count, sizeof *chosen);
    const struct snippet *snippets[PAIRED_LIMIT];
    size_t longest = 0;
    for (size_t i = 0; chosen && i < count; i++) {
        choose(users[i], users[i]->sweep.name[0] ? job->arguments->index : 0, &chosen[i]);
        snippets[i] = &chosen[i].snippet;
        longest = snippets[i]->body.length > snippets[longest]->body.length ? i : longest;
        if (snippets[i]->body.length == 0) {
            job_conclude(job, STATUS_SKIPPED, "the snippet %s holds no instructions", names[i]);
            return;
        }
    }
    if (chosen && make_room(job, users[0], &chosen[longest]) && run_once(job, &chosen->one_time_init))
        race_snippets(job, snippets, names, count);
    harness_reclaim(&job->env->harness);
}
