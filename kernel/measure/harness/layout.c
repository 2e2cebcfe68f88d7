/* The bytes of a program. */
#include "kernel/measure/harness/layout.h"

#include "kernel/measure/base/maths.h"

#define SLOT(field) offsetof(struct slots, field)

extern const struct code timer_lfence, timer_rdpmc, gauge_rdmsr, gauge_page, flags_to_ax, flags_from_ax,
    drain_front_end;

enum reg { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R14 = 14, R15 };
enum { INIT, LATE_INIT, BODY };
enum { CACHE_LINE = 64, OPCODE_NOP = 0x90, OPCODE_INT3 = 0xcc, OPCODE_STORE = 0x89, OPCODE_LOAD = 0x8b };

/* Without `out` it only counts, or with a `hash` hashes, and without `slots` every displacement is zero. */
struct emitter {
    uint8_t *out;
    const struct slots *slots;
    size_t length;
    uint64_t hash;
    size_t init_padding, late_padding; /* After each, for the sake of its alignment. */
    struct layout at;                  /* Until a pass has got that far, the places are those of the pass before. */
};

uint64_t hash_bytes(uint64_t hash, const uint8_t *bytes, size_t length) {
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3U; /* FNV-1a */
    return hash;
}

static void emit(struct emitter *e, struct code code) {
    if (e->hash)
        e->hash = hash_bytes(e->hash, code.bytes, code.length);
    else if (e->out && code.length > 0)
        memcpy(e->out + e->length, code.bytes, code.length);
    e->length += code.length;
}

#define EMIT(e, ...) emit(e, (struct code){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

static void emit32(struct emitter *e, uint32_t word) {
    emit(e, (struct code){(const uint8_t *)&word, sizeof word});
}

static void emit_padding(struct emitter *e, uint8_t byte, size_t length) {
    if (e->out)
        memset(e->out + e->length, byte, length);
    e->length += length;
}

static struct linkage linkage_of(const struct snippet *snippet, size_t part) {
    return snippet->linkage ? snippet->linkage[part] : LINKAGE_NONE;
}

static void emit_part(struct emitter *e, const struct snippet *snippet, size_t part, struct code code) {
    size_t start = e->length;
    emit(e, code);
    for (struct code rest = linkage_of(snippet, part).fixups; e->out && rest.length > 0;) {
        uint32_t at, distance;
        memcpy(&at, code_take(&rest, sizeof at).bytes, sizeof at);
        if (at >= FIXUP_POINTER)
            continue;
        memcpy(&distance, code.bytes + at, sizeof distance);
        distance += (uint32_t)(e->at.pool_at[part] - start);
        memcpy(e->out + start + at, &distance, sizeof distance);
    }
}

/* MOV between a register and a slot, addressed from RIP so that it needs no register and changes no flag. */
static void emit_move(struct emitter *e, uint8_t opcode, enum reg reg, size_t slot, bool wide) {
    if (wide)
        EMIT(e, reg >= 8 ? 0x4c : 0x48);
    EMIT(e, opcode, (uint8_t)((reg & 7) << 3 | 5));
    uintptr_t next = (uintptr_t)e->out + e->length + 4;
    emit32(e, e->slots ? (uint32_t)((uintptr_t)e->slots + slot - next) : 0);
}

static void emit_store(struct emitter *e, size_t slot, enum reg reg) {
    emit_move(e, OPCODE_STORE, reg, slot, true);
}

static void emit_load(struct emitter *e, enum reg reg, size_t slot) {
    emit_move(e, OPCODE_LOAD, reg, slot, true);
}

static size_t saved(enum reg reg) {
    return SLOT(saved) + reg * sizeof(uint64_t);
}

static void emit_read(struct emitter *e, const struct code *read, size_t slot) {
    emit(e, *read);
    emit_move(e, OPCODE_STORE, RAX, slot, false);
    emit_move(e, OPCODE_STORE, RDX, slot + 4, false);
}

static void emit_gauge(struct emitter *e, const struct code *lead, const struct code *read, size_t index, bool stop) {
    size_t further = index * sizeof(struct gauge_slots);
    emit(e, *lead);
    emit_load(e, RCX, SLOT(gauges[0].selector) + further);
    emit_read(e, read, (stop ? SLOT(gauges[0].stop) : SLOT(gauges[0].start)) + further);
}

static void emit_gauges(struct emitter *e, const struct timer *timer, bool stop) {
    const struct code *reads[] = {
        [GAUGE_RDPMC] = &timer_rdpmc, [GAUGE_RDMSR] = &gauge_rdmsr, [GAUGE_PAGE] = &gauge_page};
    for (size_t i = 0; i < timer->gauge_count; i++)
        if (timer->gauges[i].kind != GAUGE_OUTSIDE)
            emit_gauge(e, &timer_lfence, reads[timer->gauges[i].kind], i, stop);
}

static void emit_reading(struct emitter *e, const struct timer *timer, bool stop) {
    const struct code *read = stop ? timer->stop : timer->start;
    if (timer->varies_leaf)
        emit_load(e, RAX, SLOT(cpuid_leaf));
    if (timer->reads == READS_TICKS)
        emit_read(e, read, stop ? SLOT(stop_ticks) : SLOT(start_ticks));
    else
        emit_gauge(e, timer->lead, read, 0, stop);
}

/* DEC and JNZ would cut a dependency chain that runs through the flags; JRCXZ leaves them alone. */
static void emit_loop_end(struct emitter *e, bool plain) {
    if (plain) {
        EMIT(e, 0x49, 0xff, 0xcf); /* dec r15 */
        EMIT(e, 0x0f, 0x85);       /* jnz to the first copy */
    } else {
        EMIT(e, 0x4c, 0x87, 0xf9);       /* xchg rcx, r15 */
        EMIT(e, 0x48, 0x8d, 0x49, 0xff); /* lea rcx, [rcx - 1] */
        EMIT(e, 0xe3, 0x08);             /* jrcxz past the jump */
        EMIT(e, 0x4c, 0x87, 0xf9);       /* xchg rcx, r15 */
        EMIT(e, 0xe9);                   /* jmp to the first copy */
    }
    emit32(e, (uint32_t)(e->at.body_at - (e->length + 4)));
}

static void emit_interval(struct emitter *e, const struct snippet *snippet, const struct timer *timer,
                          struct shape shape) {
    emit_reading(e, timer, false);
    if (timer->settle)
        emit(e, *timer->settle);
    if (timer->takes_flags) {
        emit_load(e, RAX, SLOT(saved_flags));
        emit(e, flags_from_ax);
    }
    emit_load(e, RAX, saved(RAX));
    emit_load(e, RDX, saved(RDX));
    if (timer->takes_rbx_rcx) {
        emit_load(e, RBX, saved(RBX));
        emit_load(e, RCX, saved(RCX));
    }
    emit(e, *timer->gate);
    e->at.late_init_at = e->length;
    emit_part(e, snippet, LATE_INIT, snippet->late_init);
    emit_padding(e, OPCODE_NOP, e->late_padding);
    if (shape.drains)
        emit(e, drain_front_end);
    e->at.body_at = e->length;
    for (uint32_t i = 0; i < shape.unroll; i++)
        emit_part(e, snippet, BODY, snippet->body);
    if (shape.loops > 0)
        emit_loop_end(e, shape.plain_loop);
    if (shape.drains)
        emit(e, drain_front_end);
    emit_reading(e, timer, true);
    emit(e, *timer->seal);
}

static void emit_program(struct emitter *e, const struct snippet *snippet, const struct timer *timer,
                         struct shape shape) {
    static const enum reg pointers[AREA_COUNT] = {R14, RDI, RSI, RBP, RSP};
    emit_store(e, SLOT(caller_rsp), RSP);
    for (size_t i = 0; i < AREA_COUNT; i++)
        emit_load(e, pointers[i], SLOT(area_middle) + i * sizeof(uint64_t));
    emit_load(e, R15, SLOT(r15_before));
    EMIT(e, 0x31, 0xc0); /* xor eax, eax */
    e->at.init_at = e->length;
    emit_part(e, snippet, INIT, snippet->init);
    emit_padding(e, OPCODE_NOP, e->init_padding);

    for (enum reg reg = RAX; reg <= RBX; reg++)
        emit_store(e, saved(reg), reg);
    if (timer->takes_flags) {
        emit(e, flags_to_ax);
        emit_store(e, SLOT(saved_flags), RAX);
    }
    if (shape.loops > 0) {
        EMIT(e, 0x41, 0xbf); /* mov r15d, loops */
        emit32(e, shape.loops);
    }
    emit_load(e, RCX, SLOT(dither_count));
    EMIT(e, 0xe2, 0xfe); /* loop . */
    emit_gauges(e, timer, false);
    emit_load(e, RCX, saved(RCX));

    emit_interval(e, snippet, timer, shape);
    emit_gauges(e, timer, true);
    emit_store(e, SLOT(r15_after), R15);
    emit_load(e, RSP, SLOT(caller_rsp));
    EMIT(e, 0xc3); /* ret */
}

/* How many bytes to put between `from` and `to` so that they lie `distance` apart, modulo the alignment. */
static size_t padding(size_t from, size_t to, size_t distance, size_t alignment) {
    return (distance - (to - from)) % alignment;
}

static void emit_pool(struct emitter *e, struct linkage linkage) {
    size_t start = e->length;
    emit(e, linkage.pool);
    for (uint32_t at; e->out && linkage.fixups.length > 0;) {
        uint64_t pointer;
        memcpy(&at, code_take(&linkage.fixups, sizeof at).bytes, sizeof at);
        if (at < FIXUP_POINTER)
            continue;
        memcpy(&pointer, linkage.pool.bytes + (at - FIXUP_POINTER), sizeof pointer);
        pointer += (uintptr_t)e->out + start;
        memcpy(e->out + start + (at - FIXUP_POINTER), &pointer, sizeof pointer);
    }
}

static void emit_all(struct emitter *e, const struct snippet *snippet, const struct timer *timer, struct shape shape) {
    e->length = 0;
    e->at.alignment = CACHE_LINE;
    emit_program(e, snippet, timer, shape);
    for (size_t part = 0; part < LINKED_PARTS; part++) {
        struct linkage linkage = linkage_of(snippet, part);
        emit_padding(e, OPCODE_INT3,
                     padding(e->at.body_at - shape.offset, e->length, linkage.pool_offset, linkage.pool_alignment));
        e->at.pool_at[part] = e->length;
        emit_pool(e, linkage);
        e->at.alignment = larger_size(e->at.alignment, larger_size(linkage.alignment, linkage.pool_alignment));
    }
    e->at.length = e->length;
}

struct layout harness_lay_out(uint8_t *out, const struct slots *slots, const struct snippet *snippet,
                              const struct timer *timer, struct shape shape) {
    struct emitter e = {0};
    if (snippet->linkage) {
        emit_all(&e, snippet, timer, shape);
        e.late_padding = padding(e.at.late_init_at, e.at.body_at, shape.offset, snippet->linkage[LATE_INIT].alignment);
        e.init_padding =
            padding(e.at.init_at, e.at.body_at + e.late_padding, shape.offset, snippet->linkage[INIT].alignment);
        emit_all(&e, snippet, timer, shape);
    }
    e.out = out;
    e.slots = slots;
    emit_all(&e, snippet, timer, shape);
    return e.at;
}

uint64_t harness_hash(const struct snippet *snippet, const struct timer *timer) {
    struct emitter e = {.hash = HASH_START};
    emit_interval(&e, snippet, timer, (struct shape){.unroll = 1});
    emit(&e, linkage_of(snippet, LATE_INIT).pool);
    emit(&e, linkage_of(snippet, BODY).pool);
    return e.hash;
}
