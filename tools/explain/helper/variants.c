/* The helper program of `baretick explain`: writes the variants of a loop into the study that its argument names.
 *
 * A function's loop is copied as a snippet, with nothing to mispredict and nothing to miss: the passes that were traced
 * follow each other, a jump that was taken goes to the next instruction, and all their memory lies beside RSP. */
#include <fcntl.h>
#include <sys/mman.h>

#include "kernel/measure/base/maths.h"
#include "tools/explain/helper/loop.h"

/* From RSP. They hold ORDINARY; zeros; what the registers began with; and what is never read. */
enum { DATA_AT = -0x8000, ZEROS_AT = 0x1000, SAVED_AT = 0x70000, ASIDE_AT = -0x10640 };
enum { DATA_BYTES = 0x4000, INDEX_LIMIT = 0x8000 };
/* No byte of it is zero, and it is about 1 as a double or as two floats. */
#define ORDINARY 0x3ff001013f800101U
enum { MXCSR_NO_SUBNORMALS = 0x9fc0, LINE_BYTES = 64 };
/* A cut costs a load for each register, so it comes only once in so many instructions for each. */
enum { CUT_SPACING = 6 };

static struct study *study;
static struct loop loop;
static struct machine_code *code; /* That is being written. */
static bool is_spoilt;            /* Some instruction of it could not be written. */
static ZydisRegisterClass vector_class = ZYDIS_REGCLASS_XMM;
static bool uses_vex;

static void put(const void *bytes, size_t length) {
    is_spoilt |= code->length + length > sizeof code->bytes;
    if (is_spoilt)
        return;
    memcpy(code->bytes + code->length, bytes, length);
    code->length += (uint32_t)length;
}

static bool encode(const ZydisEncoderRequest *request) {
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    ZyanUSize length = sizeof bytes;
    if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(request, bytes, &length)))
        return false;
    put(bytes, length);
    return true;
}

/* What only EVEX can encode takes a mask as its second operand. */
static void emit(ZydisMnemonic mnemonic, const ZydisEncoderOperand *operands, size_t count) {
    ZydisEncoderRequest request = {ZYDIS_MACHINE_MODE_LONG_64, .mnemonic = mnemonic, .operand_count = (uint8_t)count};
    memcpy(request.operands, operands, count * sizeof *operands);
    if (encode(&request))
        return;
    memcpy(request.operands + 2, operands + 1, (request.operand_count++ - 1U) * sizeof *operands);
    request.operands[1] = (ZydisEncoderOperand){ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = ZYDIS_REGISTER_K0};
    is_spoilt |= !encode(&request);
}
#define EMIT(mnemonic, ...)                                                                                            \
    emit(mnemonic, (ZydisEncoderOperand[]){__VA_ARGS__}, COUNT_OF(((ZydisEncoderOperand[]){__VA_ARGS__})))

static ZydisEncoderOperand reg(unsigned place) {
    ZydisRegisterClass class = place < VECTORS ? ZYDIS_REGCLASS_GPR64
                               : place < MASKS ? vector_class
                                               : ZYDIS_REGCLASS_MASK;
    unsigned first = place < VECTORS ? 0 : place < MASKS ? VECTORS : MASKS;
    return (ZydisEncoderOperand){ZYDIS_OPERAND_TYPE_REGISTER,
                                 .reg.value = ZydisRegisterEncode(class, (uint8_t)(place - first))};
}

static ZydisEncoderOperand imm(uint64_t value) {
    return (ZydisEncoderOperand){ZYDIS_OPERAND_TYPE_IMMEDIATE, .imm.u = value};
}

static ZydisEncoderOperand stack(int64_t at, unsigned size_bytes) {
    return (ZydisEncoderOperand){ZYDIS_OPERAND_TYPE_MEMORY,
                                 .mem = {ZYDIS_REGISTER_RSP, .displacement = at, .size = (uint16_t)size_bytes}};
}

static void move(unsigned place, int64_t at, bool stores) {
    ZydisMnemonic of_vectors = uses_vex ? ZYDIS_MNEMONIC_VMOVUPS : ZYDIS_MNEMONIC_MOVUPS;
    ZydisEncoderOperand held = reg(place);
    ZydisEncoderOperand slot = stack(at, ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, held.reg.value) / 8U);
    EMIT(place < VECTORS ? ZYDIS_MNEMONIC_MOV
         : place < MASKS ? of_vectors
                         : ZYDIS_MNEMONIC_KMOVQ,
         stores ? slot : held, stores ? held : slot);
}

/* Loading them again cuts every chain. */
static void move_carried(bool stores) {
    for (unsigned place = 0; place < CARRY; place++)
        if (loop.carried & PLACE(place))
            move(place, SAVED_AT + LINE_BYTES * place, stores);
    if (loop.carried >> CARRY && !stores)
        EMIT(ZYDIS_MNEMONIC_TEST, reg(RSP), reg(RSP));
}

/* Each of these takes a cycle or more, and two of them leave the value and the flags as they were. */
static void lengthen(const struct operation *it) {
    for (unsigned i = 0; i < study->added_cycles; i++)
        for (unsigned place = 0; place <= CARRY; place++)
            if (it->writes & loop.carried & PLACE(place) && place == CARRY)
                put("\xf5", 1); /* cmc */
            else if (it->writes & PLACE(place) && place < VECTORS)
                EMIT(ZYDIS_MNEMONIC_NOT, reg(place));
            else if (it->writes & PLACE(place) && place < MASKS)
                emit(uses_vex ? ZYDIS_MNEMONIC_VORPS : ZYDIS_MNEMONIC_ORPS,
                     (ZydisEncoderOperand[]){reg(place), reg(place), reg(place)}, 2U + uses_vex);
}

/* One NOP, with prefixes where Zydis has none that long. */
static void put_nop(size_t length) {
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    size_t plain = smaller_size(length, 9);
    memset(bytes, 0x66, sizeof bytes);
    ZydisEncoderNopFill(bytes + length - plain, plain);
    put(bytes, length);
}

/* Keeps only the low byte of an address, and so its alignment and whatever it waits for. */
static void narrow(ZydisEncoderOperand *operand) {
    unsigned spare = (unsigned)__builtin_ctzll(~(loop.used | PLACE(RSP)));
    ZydisEncoderOperand address = *operand, low = reg(spare);
    is_spoilt |= spare >= VECTORS;
    address.mem.size = sizeof(uint64_t);
    low.reg.value = ZydisRegisterEncode(ZYDIS_REGCLASS_GPR8, (uint8_t)(spare < RSP ? spare : spare + 4));
    EMIT(ZYDIS_MNEMONIC_LEA, reg(spare), address);
    EMIT(ZYDIS_MNEMONIC_MOVZX, reg(spare), low);
    *operand = stack(ZEROS_AT, operand->mem.size);
    operand->mem.index = reg(spare).reg.value;
    operand->mem.scale = 1;
}

/* The register through which a load's address is on a carried chain, or PLACES. */
static unsigned chained_by(const struct operation *it) {
    for (int i = 0; it->memory && i < 2; i++) {
        unsigned place = place_of(i ? it->memory->mem.base : it->memory->mem.index);
        if (it->writers[place] && loop_chain(&loop, it->line) & LINE(it->writers[place]->line))
            return place;
    }
    return PLACES;
}

/* A load on a chain goes on waiting for its address, and reads zeros, so that the next address is small too. */
static void bring_near(const struct operation *it, ZydisEncoderOperand *operand) {
    unsigned place = chained_by(it);
    uint8_t scale = place == place_of(operand->mem.index) ? operand->mem.scale : 1;
    if (place == PLACES) {
        /* Or the next copy would wait for what this one stored. */
        bool goes_aside = it->memory->actions == ZYDIS_OPERAND_ACTION_WRITE && !(loop.read_back & LINE(it->line));
        *operand = stack((goes_aside ? ASIDE_AT : DATA_AT) + (int64_t)(it->address % DATA_BYTES), operand->mem.size);
    } else if (it->step->registers[place] < INDEX_LIMIT ||
               (is_among(it->writers[place], "DATAXFER") && chained_by(it->writers[place]) != PLACES)) {
        *operand = stack(ZEROS_AT, operand->mem.size);
        operand->mem.index = reg(place).reg.value;
        operand->mem.scale = scale;
    } else {
        narrow(operand);
    }
}

static void put_operation(const struct operation *it, enum change change) {
    const ZydisDecodedInstruction *instruction = &it->instruction;
    bool is_constant = !it->step && instruction->attributes & ZYDIS_ATTRIB_IS_RELATIVE;
    bool is_parted = change == CUT && loop.through_memory & LINE(it->line);
    if (it->memory && !is_constant && (it->step || change == CACHED || is_parted)) {
        ZydisEncoderRequest request;
        ZydisEncoderDecodedInstructionToEncoderRequest(instruction, it->operands, instruction->operand_count_visible,
                                                       &request);
        ZydisEncoderOperand *operand = &request.operands[it->memory - it->operands];
        request.prefixes &= ZYDIS_ATTRIB_HAS_LOCK;
        if (it->step)
            bring_near(it, operand);
        else if (change == CACHED)
            narrow(operand);
        operand->mem.displacement += is_parted ? LINE_BYTES * (int64_t)(2 * it->pass + (it->memory->actions & 1)) : 0;
        is_spoilt |= !encode(&request);
        return;
    }
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    memcpy(bytes, it->bytes, instruction->length);
    if (is_constant) {
        int32_t distance = (int32_t)(instruction->raw.disp.value + (int64_t)it->rip - code->length);
        memcpy(bytes + instruction->raw.disp.offset, &distance, sizeof distance);
        code->fixups[code->fixup_count++] = code->length + instruction->raw.disp.offset;
    }
    put(bytes, instruction->length);
}

/* One whose way is fixed stays conditional, since other jumps cost otherwise. */
static void put_jump(const struct operation *it, enum change change, const uint32_t *starts) {
    const struct operation *target = it + 1;
    uint64_t next = it->rip + it->instruction.length;
    ZydisEncoderRequest request = {ZYDIS_MACHINE_MODE_LONG_64, .mnemonic = it->instruction.mnemonic,
                                   .branch_width = ZYDIS_BRANCH_WIDTH_32, .operand_count = 1};
    if (it->step && change != CHAIN_ALONE && it->step[1].rip != next)
        EMIT(ZYDIS_MNEMONIC_JMP, imm(0));
    if (it->step)
        return;
    if ((change == NEVER_JUMPING || change == ALWAYS_JUMPING) && study->jumps & LINE(it->line)) {
        EMIT(ZYDIS_MNEMONIC_TEST, reg(RSP), reg(RSP));
        request.mnemonic = change == NEVER_JUMPING ? ZYDIS_MNEMONIC_JZ : ZYDIS_MNEMONIC_JNZ;
    }
    while (target < loop.operations + loop.count && target->pass == it->pass &&
           target->rip < next + it->instruction.raw.imm->value.u)
        target++;
    request.operands[0] = imm((uint64_t)starts[target - loop.operations] - starts[it + 1 - loop.operations]);
    is_spoilt |= !encode(&request);
}

/* `starts` holds where each instruction began the last time, which is where jumps go. */
static void write_variant(enum change change, line_set lines, line_set kept, uint32_t *starts) {
    size_t cuts = CUT_SPACING * (size_t)__builtin_popcountll(loop.carried), uncut = cuts;
    code->length = code->fixup_count = 0;
    for (size_t i = 0; i < loop.count; i++, uncut++) {
        const struct operation *it = &loop.operations[i];
        starts[i] = code->length;
        if (change == CUT && uncut >= cuts && (i == 0 || it->pass != it[-1].pass)) {
            move_carried(false);
            uncut = 0;
        }
        if (change == MORE_NOPS && i % NOP_SPACING == 1)
            put_nop(1);
        if (is_jump(it))
            put_jump(it, change, starts);
        else if (kept & LINE(it->line))
            put_operation(it, change);
        else if (change == ONLY_NOPS)
            put_nop(it->instruction.length);
        if (change == LONGER && lines & LINE(it->line))
            lengthen(it);
    }
    starts[loop.count] = code->length;
    if (code->length == 0)
        put_nop(1);
}

/* One that cannot be written is UD2, so that it counts as an experiment that failed. */
static void add_variant(enum change change, line_set lines, line_set kept) {
    uint32_t starts[COUNT_OF(loop.operations) + 1] = {0};
    struct variant *variant = &study->variants[study->variant_count++];
    *variant = (struct variant){change, lines, {UNKNOWN, UNKNOWN, UNKNOWN, .is_in_doubt = true}};
    code = &variant->code;
    is_spoilt = false;
    for (int i = 0; i < 2; i++)
        write_variant(change, lines, kept, starts);
    if (is_spoilt)
        *code = (struct machine_code){2, .bytes = {0x0f, 0x0b}};
}

/* The registers as they were traced, but for pointers. Vectors and memory get ordinary values. */
static void write_init(void) {
    enum { RAX, RCX, RDI = 7 };
    uint64_t zeroed = 0;
    code = &study->init;
    EMIT(ZYDIS_MNEMONIC_MOV, stack(SAVED_AT, 4), imm(MXCSR_NO_SUBNORMALS));
    EMIT(ZYDIS_MNEMONIC_LDMXCSR, stack(SAVED_AT, 4));
    EMIT(ZYDIS_MNEMONIC_LEA, reg(RDI), stack(DATA_AT, 8));
    EMIT(ZYDIS_MNEMONIC_MOV, reg(RCX), imm((DATA_BYTES + LINE_BYTES) / sizeof(uint64_t)));
    EMIT(ZYDIS_MNEMONIC_MOV, reg(RAX), imm(ORDINARY));
    put("\xf3\x48\xab", 3); /* rep stosq */
    for (size_t i = 0; i < loop.count; i++)
        zeroed |= PLACE(chained_by(&loop.operations[i]));
    for (unsigned place = 0; place < CARRY; place++)
        if (place < VECTORS && place != RSP)
            EMIT(ZYDIS_MNEMONIC_MOV, reg(place),
                 imm(zeroed & PLACE(place) ? 0 : loop.operations->step->registers[place]));
        else if (place >= VECTORS && place != MASKS && loop.used & PLACE(place))
            move(place, DATA_AT, false);
}

static bool is_same_kind(const struct operation *one, const struct operation *other) {
    return one->instruction.mnemonic == other->instruction.mnemonic &&
           (one->memory ? one->memory->actions : 0) == (other->memory ? other->memory->actions : 0);
}

/* What steers a jump or feeds a division stays, since its values decide how long those take. */
static void add_line_variants(void) {
    line_set steering = 0, feeding = 0, done = 0, left_out = 0;
    const struct operation *first = loop.operations, *end = first + loop.count;
    for (const struct operation *it = first; it < end; it++) {
        steering |= is_jump(it) && !it->step ? loop.sources[it->line] : 0;
        feeding |= is_among(it, "div idiv") ? loop.sources[it->line] & ~LINE(it->line) : 0;
    }
    add_variant(ONLY_NOPS, 0, steering);
    for (const struct operation *it = first; it < end; done |= LINE(it++->line)) {
        line_set chain = done & LINE(it->line) ? 0 : loop_chain(&loop, it->line), kind = 0;
        if (chain && !(chain & done))
            add_variant(CHAIN_ALONE, chain, loop.sources[it->line] | steering);
        if (chain && it->writes % PLACE(MASKS))
            add_variant(LONGER, LINE(it->line), ~kind);
        for (const struct operation *other = first; other < end && !is_jump(it) && !is_among(it, "nop"); other++)
            kind |= is_same_kind(it, other) ? LINE(other->line) & ~(steering | feeding | left_out) : 0;
        if (kind)
            add_variant(WITHOUT, kind, ~kind);
        left_out |= kind;
    }
}

int main(int argc, char **argv) {
    const line_set all = ~(line_set)0;
    study = mmap(NULL, sizeof *study, PROT_READ | PROT_WRITE, MAP_SHARED, open(argv[argc - 1], O_RDWR), 0);
    if (study == MAP_FAILED || !loop_read(study, &loop))
        return study == MAP_FAILED;
    for (const struct operation *it = loop.operations; it < loop.operations + loop.count; it++) {
        uint16_t bits = it->instruction.avx.vector_length;
        uses_vex |= bits > 0 && (it->reads | it->writes) % PLACE(MASKS) >> VECTORS;
        vector_class = bits == 512                                         ? ZYDIS_REGCLASS_ZMM
                       : bits == 256 && vector_class != ZYDIS_REGCLASS_ZMM ? ZYDIS_REGCLASS_YMM
                                                                           : vector_class;
    }
    /* A quarter of the pass or more, so that it stands out from the noise. */
    double cycles = study->step_count ? study->cycles / study->call_steps * study->pass_steps : study->cycles;
    study->added_cycles = 2 * smaller(larger(nearest_whole(cycles / 8 + 0.5), 1), 32);
    if (study->step_count)
        write_init();
    code = &study->late_init;
    move_carried(true);
    add_variant(AS_IT_IS, 0, all);
    for (enum change change = NEVER_JUMPING; change <= ALWAYS_JUMPING && !study->step_count && study->jumps; change++)
        add_variant(change, 0, all);
    if (!study->step_count && study->accesses)
        add_variant(CACHED, 0, all);
    if (loop.carried || loop.through_memory)
        add_variant(CUT, 0, all);
    add_variant(MORE_NOPS, 0, all);
    add_line_variants();
    return 0;
}
