/* Where in a program a fault lay, in words. */
#include "kernel/measure/harness/layout.h"

static struct code code_from(struct code code, size_t offset) {
    return (struct code){code.bytes + offset, code.length - offset};
}

/* From `rip` on, if that is in one of the program's pools. */
static struct code rest_of_pool(const struct program *program, uint64_t rip, uint64_t *offset) {
    for (size_t i = 0; program->snippet->linkage && i < LINKED_PARTS; i++) {
        *offset = rip - (uintptr_t)program->pools[i];
        if (*offset < program->snippet->linkage[i].pool.length)
            return code_from(program->snippet->linkage[i].pool, *offset);
    }
    return (struct code){0};
}

bool harness_explain(const struct harness *harness, const struct program *program, const struct fault *fault,
                     struct reason *why) {
    enum { VECTOR_BREAKPOINT = 3, VECTOR_GENERAL_PROTECTION = 13, VECTOR_PAGE_FAULT = 14, FIRST_INTERRUPT = 32 };
    /* INT3 and INT n report the instruction after them. */
    uint64_t rip = fault->rip - (fault->vector >= FIRST_INTERRUPT ? 2 : fault->vector == VECTOR_BREAKPOINT);
    uint64_t in_body = rip - (uintptr_t)program->body;
    uint64_t in_init = rip - (uintptr_t)program->init;
    uint64_t in_late_init = rip - (uintptr_t)program->late_init;
    size_t length = program->snippet->body.length;
    uint64_t in_pool = 0;
    struct code rest = rest_of_pool(program, rip, &in_pool); /* From the instruction on, if it is the user's. */

    if (program->slots->thread && (rip < (uintptr_t)program->entry || rip >= (uintptr_t)program->end)) {
        program->slots->thread->explain(program->slots->thread, fault, why);
        return false;
    }
    fault_name(fault->vector, why->text, sizeof why->text);
    if (rest.length > 0) {
        text_append(why->text, sizeof why->text, " at offset %ju of the function", in_pool);
    } else if (in_body < length * program->shape.unroll) {
        text_append(why->text, sizeof why->text, " at offset %ju of the snippet", in_body % length);
        rest = code_from(program->snippet->body, in_body % length);
    } else if (in_init < program->snippet->init.length) {
        text_append(why->text, sizeof why->text, " at offset %ju of the init code", in_init);
        rest = code_from(program->snippet->init, in_init);
    } else if (in_late_init < program->snippet->late_init.length) {
        text_append(why->text, sizeof why->text, " at offset %ju of the late init code", in_late_init);
        rest = code_from(program->snippet->late_init, in_late_init);
    } else if (rip >= (uintptr_t)program->entry && rip < (uintptr_t)program->end) {
        bool counts = program->timer->gauge_count > 0 || program->timer->reads != READS_TICKS;
        text_append(why->text, sizeof why->text, " in the harness, %s",
                    counts ? "while it read a counter" : "caused by state that the snippet left");
    } else {
        text_append(why->text, sizeof why->text, " at 0x%jx, outside the snippet", rip);
    }
    if (fault->vector == VECTOR_PAGE_FAULT)
        text_append(why->text, sizeof why->text, ", touching address 0x%jx", fault->address);
    if (fault->vector == VECTOR_PAGE_FAULT && rest_of_pool(program, fault->address, &in_pool).length > 0)
        text_append(why->text, sizeof why->text, ": a snippet's own data is constant; --code takes variables");
    const char *privileged = fault->vector == VECTOR_GENERAL_PROTECTION ? fault_privileged(rest) : NULL;
    if (privileged && !harness->platform->ring0)
        text_append(why->text, sizeof why->text,
                    ": %s is privileged and needs ring 0, so run it in the image ('baretick image', or --on qemu)",
                    privileged);
    return false;
}
