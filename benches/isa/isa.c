/* isa.*: makes benchmarks of the table's entries, and drives them. */
#include "benches/forms.h"
#include "benches/isa/table.h"

_Static_assert((int)ISA_NAME_BYTES <= (int)GENERATED_NAME_BYTES, "every name fits");

extern const struct isa_table isa_table;

static struct code piece(uint16_t number) {
    const uint32_t *offsets = (const uint32_t *)(isa_table.entries + isa_table.entry_count);
    const uint8_t *pieces = (const uint8_t *)(offsets + isa_table.piece_count + 1);
    return (struct code){pieces + offsets[number], offsets[number + 1] - offsets[number]};
}

static const char *text(uint16_t number) {
    return (const char *)piece(number).bytes;
}

static void measure(struct job *job) {
    const struct benchmark *benchmark = job->benchmark;
    if (benchmark->instructions == 0)
        job_conclude(job, STATUS_SKIPPED, "%s", benchmark->remark);
    else
        form_measure(job, &benchmark->snippet, STATUS_SKIPPED);
    if (*benchmark->remark && was_measured(job->result))
        job_note(job, "%s", benchmark->remark);
    form_describe(job);
}

static size_t count_entries(void) {
    return isa_table.entry_count;
}

/* Every pattern that asks for isa.* is tried on every name, so this goes without text_format. */
static void write_name(size_t index, char out[GENERATED_NAME_BYTES]) {
    const struct isa_entry *entry = &isa_table.entries[index];
    const char *parts[] = {"isa", text(entry->mnemonic), text(entry->operands),
                           entry->flags & ISA_LATENCY ? "latency" : "throughput"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (const char *at = parts[i]; *at; at++)
            *out++ = *at;
        *out++ = i + 1 < COUNT_OF(parts) ? '.' : '\0';
    }
}

static bool is_alias(size_t index) {
    return isa_table.entries[index].flags & ISA_ALIAS;
}

/* As "AVX-512F: vpaddd ymm, ymm, ymm (EVEX)". */
static void write_summary(const struct isa_entry *entry, char *out, size_t capacity) {
    text_format(out, capacity, "%s:", text(entry->extension) + sizeof(uint64_t));
    for (struct span words = span_of(text(entry->mnemonic)); words.length > 0;) {
        struct span word = span_cut(&words, "-", NULL);
        text_append(out, capacity, " %.*s", SPAN_ARGUMENTS(word));
    }
    struct span operands = span_of(text(entry->operands));
    for (const char *separator = " "; operands.length > 0; separator = ", ") {
        struct span operand = span_cut(&operands, "-", NULL);
        if (span_is(operand, "evex"))
            text_append(out, capacity, " (EVEX)");
        else if (list_holds("vex,same,split,untaken,index,scale,disp", operand))
            text_append(out, capacity, " (%.*s)", SPAN_ARGUMENTS(operand));
        else if (!span_is(operand, "none"))
            text_append(out, capacity, "%s%.*s", separator, SPAN_ARGUMENTS(operand));
    }
}

static const char *keep(struct arena *arena, const char *words) {
    char *copy = ARENA_ARRAY(arena, char, strlen(words) + 1);
    return copy ? memcpy(copy, words, strlen(words) + 1) : NULL;
}

static struct code make_body(const struct isa_entry *entry, struct arena *arena) {
    struct code shared = piece(entry->body);
    uint8_t *body = ARENA_ARRAY(arena, uint8_t, shared.length - 1);
    for (size_t i = 1; body && i < shared.length; i++)
        body[i - 1] = shared.bytes[i] == shared.bytes[0] ? entry->opcode : shared.bytes[i];
    return (struct code){body, shared.length - 1};
}

static const struct benchmark *make_benchmark(size_t index, struct arena *arena) {
    const struct isa_entry *entry = &isa_table.entries[index];
    bool chain = entry->flags & ISA_LATENCY;
    char name[GENERATED_NAME_BYTES], summary[2 * GENERATED_NAME_BYTES];
    write_name(index, name);
    write_summary(entry, summary, sizeof summary);
    struct benchmark *benchmark = ARENA_ARRAY(arena, struct benchmark, 1);
    if (!benchmark)
        return NULL;
    *benchmark = (struct benchmark){
        .name = keep(arena, name),
        .summary = keep(arena, summary),
        .measure = measure,
        .snippet = {.init = piece(entry->init), .body = make_body(entry, arena)},
        .instructions = entry->instructions,
        .flags = BENCH_FORM | BENCH_BRIEF | BENCH_SLOPE | (chain ? BENCH_LATENCY : 0),
        .remark = text(entry->remark),
    };
    memcpy(&benchmark->needs, piece(entry->extension).bytes, sizeof benchmark->needs);
    return benchmark->name && benchmark->summary && benchmark->snippet.body.bytes ? benchmark : NULL;
}

static const struct generated_family isa = {
    {"isa.*", "The whole instruction set; takes minutes"}, count_entries, write_name, make_benchmark, is_alias,
};
GENERATED_BENCHMARKS(isa);
