#include "tools/explain/helper/loop.h"

#include "kernel/measure/base/maths.h"

#define NOT_VARIED                                                                                                     \
    "X87_ALU MMX STRINGOP SYSCALL INTERRUPT cpuid lfence mfence sfence pause clflush clflushopt clwb jrcxz jecxz loop"
/* Of a call's instructions, for its loop to stand for it. */
#define LOOP_SHARE 0.8
/* Of a loop's passes. Fewer surprises cost less than a cycle a pass. */
#define SURPRISE_SHARE 0.02
/* The least that any first-level cache holds. */
#define CACHED_BYTES (16 * KIB)
/* About so many instructions are taken of a short snippet, and of a function's loop. */
enum { SNIPPET_STEPS = 12, LOOP_STEPS = 64, PASSES_LEAST = 16 };

/* Finds its line, or adds one. */
static bool list(struct study *study, struct operation *it) {
    for (it->line = 0; it->line < study->line_count; it->line++)
        if (study->lines[it->line].address == it->rip)
            return true;
    if (study->line_count == LINES_LIMIT)
        return fail(&study->obstacle, "it has more than %d instructions", LINES_LIMIT);
    struct line *line = &study->lines[study->line_count++];
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE);
    ZydisFormatterFormatInstruction(&formatter, &it->instruction, it->operands, it->instruction.operand_count_visible,
                                    line->text, sizeof line->text, it->rip - study->base, NULL);
    line->address = it->rip;
    study->accesses |= it->memory ? LINE(it->line) : 0;
    study->jumps |= is_among(it, "COND_BR") ? LINE(it->line) : 0;
    if (is_jump(it) && it->operands->type != ZYDIS_OPERAND_TYPE_IMMEDIATE && !(it->step && is_among(it, "ret")))
        fail(&study->obstacle, "'%s' is an indirect jump, whose targets cannot be varied", line->text);
    if (is_among(it, NOT_VARIED) || (it->step && it->memory && it->memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB))
        fail(&study->obstacle, "the experiments cannot take '%s' apart", line->text);
    return true;
}

static bool read_snippet(struct study *study, struct loop *loop) {
    const struct machine_code *code = &study->snippet;
    for (; study->passes < 2 || loop->count < SNIPPET_STEPS; study->passes++) {
        for (uint64_t at = 0; at < code->length;) {
            struct operation *it = &loop->operations[loop->count++];
            if (!decode(code->bytes + at, code->length - at, at, NULL, it))
                return fail(&study->obstacle, "the bytes at offset %ju are no instruction that Zydis knows", at);
            if (!list(study, it))
                return false;
            it->pass = study->passes;
            at += it->instruction.length;
            if (is_among(it, "call"))
                fail(&study->obstacle, "it calls a function; give that with --code");
            else if (it->writes & PLACE(RSP) && !is_among(it, "PUSH POP"))
                fail(&study->obstacle, "it sets RSP, which the experiments need");
            else if (is_jump(it) && it->instruction.raw.imm->value.s < 0)
                fail(&study->obstacle, "it has a loop of its own; give the loop's body alone");
        }
    }
    study->pass_steps = (double)study->line_count;
    return true;
}

/* The next step at the same instruction and depth of calls, or NULL if that is not soon. */
static const struct step *next_pass(const struct study *study, const struct step *head) {
    for (const struct step *it = head + 1; it <= head + LINES_LIMIT && it < study->steps + study->step_count; it++)
        if (it->rip == head->rip)
            return it->registers[RSP] == head->registers[RSP] ? it : NULL;
    return NULL;
}

/* Of the instructions that follow a jump back, the one that starts most passes. */
static uint64_t find_head(const struct study *study) {
    static uint32_t counts[1 << 16];
    uint64_t head = 0;
    for (const struct step *it = study->steps + 1; it < study->steps + study->step_count; it++)
        if (it->rip < it[-1].rip && next_pass(study, it) && ++counts[(uint16_t)it->rip] > counts[(uint16_t)head])
            head = it->rip;
    return head;
}

/* A jump is irregular if the last 16 outcomes do not tell its own. That makes it a suspect, and no more. */
static void watch(struct study *study, const struct operation *it, size_t passes) {
    static uint64_t lowest[LINES_LIMIT], highest[LINES_LIMIT], surprises[LINES_LIMIT], seen_times[LINES_LIMIT];
    static uint8_t outcomes[LINES_LIMIT][1 << 16], latest[LINES_LIMIT];
    static uint16_t history;
    if (it->memory) {
        lowest[it->line] = smaller_size(lowest[it->line] ? lowest[it->line] : UINT64_MAX, it->address);
        highest[it->line] = larger_size(highest[it->line], it->address);
        study->far_reaching |= highest[it->line] - lowest[it->line] > CACHED_BYTES ? LINE(it->line) : 0;
        study->scattered |= ++seen_times[it->line] <= PASSES_LEAST ? study->far_reaching & LINE(it->line) : 0;
    } else if (study->jumps & LINE(it->line)) {
        uint8_t outcome = 1 + (it->step[1].rip != it->rip + it->instruction.length),
                *seen = &outcomes[it->line][history];
        surprises[it->line] += latest[it->line] && outcome != (*seen ? *seen : latest[it->line]);
        *seen = latest[it->line] = outcome;
        history = (uint16_t)(history << 1 | outcome >> 1);
        study->irregular |= (double)surprises[it->line] > 2 + SURPRISE_SHARE * (double)passes ? LINE(it->line) : 0;
    }
}

static bool read_trace(struct study *study, struct loop *loop) {
    uint64_t head = find_head(study);
    size_t passes = 0, steps = 0, pass = 0;
    for (const struct step *it = study->steps; it < study->steps + study->step_count; it++)
        passes += it->rip == head;
    if (passes < PASSES_LEAST)
        return fail(&study->obstacle, "it has no loop of up to %d instructions that runs %d times", LINES_LIMIT,
                    PASSES_LEAST);
    for (const struct step *start = study->steps; start < study->steps + study->step_count; start++) {
        const struct step *end = start->rip == head ? next_pass(study, start) : NULL;
        bool is_taken = end && ++pass > passes / 2 && (study->passes < 2 || loop->count < LOOP_STEPS);
        for (const struct step *step = start; end && step < end; step++, steps++) {
            struct operation *it = is_taken ? &loop->operations[loop->count++] : &(struct operation){0};
            if (!decode(step->bytes, sizeof step->bytes, step->rip, step, it))
                return fail(&study->obstacle, "its loop has an instruction that Zydis does not know");
            if (!list(study, it))
                return false;
            it->pass = study->passes;
            watch(study, it, passes);
        }
        study->passes += is_taken;
    }
    double share = (double)steps / (double)study->step_count;
    if (share < LOOP_SHARE || study->passes < 2) {
        study->line_count = 0;
        return fail(&study->obstacle,
                    "its busiest loop has only %.0f%% of its instructions; explain its parts one by one", 100 * share);
    }
    study->pass_steps = (double)loop->count / (double)study->passes;
    return true;
}

/* In a snippet, two operands are the same if they are spelt alike and no pass changes their registers. */
static bool is_same_memory(const struct operation *load, const struct operation *store) {
    const ZydisDecodedOperandMem *one = &load->memory->mem, *other = &store->memory->mem;
    return load->address == store->address &&
           (load->step || (one->base == other->base && one->index == other->index &&
                           !load->writers[place_of(one->base)] && !load->writers[place_of(one->index)]));
}

static void link_through_memory(struct loop *loop, const struct operation *load) {
    for (const struct operation *it = load; it-- > loop->operations;) {
        if (it->memory && it->memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE && is_same_memory(load, it)) {
            loop->sources[load->line] |= LINE(it->line);
            loop->read_back |= LINE(it->line);
            loop->through_memory |= it->pass < load->pass ? LINE(it->line) | LINE(load->line) : 0;
            return;
        }
    }
}

/* Twice round, so that the first pass finds what the last one wrote. */
static void find_sources(struct loop *loop) {
    const struct operation *writers[PLACES + 1] = {0};
    for (size_t i = 0; i < 2 * loop->count; i++) {
        struct operation *it = &loop->operations[i % loop->count];
        memcpy(it->writers, writers, sizeof writers);
        loop->used |= it->reads | it->writes;
        for (unsigned place = 0; place < PLACES; place++) {
            bool waits = it->reads & PLACE(place) && writers[place] && place != RSP;
            loop->sources[it->line] |= waits ? LINE(writers[place]->line) : 0;
            loop->carried |= waits && writers[place]->pass != it->pass ? PLACE(place) : 0;
            writers[place] = it->writes & PLACE(place) ? it : writers[place];
        }
        if (i >= loop->count && it->memory && it->memory->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            link_through_memory(loop, it);
    }
    for (size_t via = 0; via < LINES_LIMIT; via++)
        for (size_t line = 0; line < LINES_LIMIT; line++)
            loop->sources[line] |= loop->sources[line] & LINE(via) ? loop->sources[via] : 0;
}

bool loop_read(struct study *study, struct loop *loop) {
    if (!(study->step_count ? read_trace : read_snippet)(study, loop) || study->obstacle.text[0])
        return false;
    find_sources(loop);
    return true;
}

line_set loop_chain(const struct loop *loop, size_t line) {
    line_set chain = 0;
    for (size_t other = 0; other < LINES_LIMIT; other++)
        chain |= loop->sources[other] & LINE(line) ? loop->sources[line] & LINE(other) : 0;
    return chain;
}
