#include "kernel/measure/sampling/driver.h"

enum { COPIES_A_PASS = 32 };

void driver_name_code(struct job *job, const struct snippet *snippet) {
    job->result->code = result_text(job->result, "%016jx", harness_hash(snippet, job->timer));
}

bool driver_take_set(struct job *job, size_t size_bytes, size_t page_bytes, struct working_set *out,
                     struct reason *why) {
    const struct platform *platform = job->env->platform;
    *out = (struct working_set){.size_bytes = size_bytes, .page_bytes = page_bytes};
    if (!platform->take_buffer)
        return fail(why, "this target has no memory for working sets");
    out->start = platform->take_buffer(platform->ctx, size_bytes, &out->page_bytes, why);
    return out->start != NULL;
}

bool driver_join(struct job *job, struct code first, size_t times, struct code last, struct code *out) {
    size_t length = times * first.length + last.length;
    uint8_t *bytes = job_take(job, length, 1);
    if (!bytes)
        return false;
    for (size_t i = 0; i < times && first.length > 0; i++)
        memcpy(bytes + i * first.length, first.bytes, first.length);
    if (last.length > 0)
        memcpy(bytes + times * first.length, last.bytes, last.length);
    *out = (struct code){bytes, length};
    return true;
}

bool driver_run_untimed(struct job *job, const struct snippet *snippet, struct code before, struct code after,
                        uint32_t *copies) {
    struct snippet watched = *snippet;
    struct shape shape = {.unroll = 1, .loops = *copies / COPIES_A_PASS + 1};
    struct program program;
    *copies = shape.loops * COPIES_A_PASS;
    return driver_join(job, before, 1, snippet->init, &watched.init) &&
           driver_join(job, snippet->body, COPIES_A_PASS, after, &watched.body) &&
           job_build_alone(job, &watched, LFENCE_TIMER, shape, &program) && sample_program(job, &program, 1, NULL);
}

uint32_t driver_longest_sample(const struct job *job) {
    double copies = job->result->copies * 1.25; /* Most visits vary the number of passes. */
    return known(larger(job->result->ticks, job->result->cycles) + copies)
               ? (uint32_t)(copies / larger(job->benchmark->instructions, 1))
               : 0;
}

bool job_invalidate(struct job *job, const char *format, ...) {
    struct result *result = job->result, old = *result;
    result_init(result, old.arena);
    result->name = old.name;
    result->timer = old.timer;
    result->params = old.params;
    result->code = old.code;
    result->bytes = old.bytes;
    result->init_bytes = old.init_bytes;

    struct reason why;
    va_list arguments;
    va_start(arguments, format);
    text_vformat(why.text, sizeof why.text, format, arguments);
    va_end(arguments);
    return job_conclude(job, STATUS_FAILED, "%s", why.text);
}
