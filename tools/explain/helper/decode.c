#include "tools/explain/helper/decode.h"

/* Given one register twice, these do not wait for it. */
#define IDIOMS "xor sub pxor xorps xorpd vpxor vpxord vpxorq vxorps vxorpd pcmpeqb pcmpeqd vpcmpeqb vpcmpeqd"
/* Some cores wait for the old value of their destination. */
#define MAY_MERGE "popcnt lzcnt tzcnt bsf bsr"

unsigned place_of(ZydisRegister reg) {
    reg = ZydisRegisterGetClass(reg) == ZYDIS_REGCLASS_MASK
              ? reg
              : ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    ZydisRegisterClass class = ZydisRegisterGetClass(reg);
    unsigned number = (uint8_t)ZydisRegisterGetId(reg);
    return class == ZYDIS_REGCLASS_GPR64  ? number
           : class == ZYDIS_REGCLASS_ZMM  ? VECTORS + number
           : class == ZYDIS_REGCLASS_MASK ? MASKS + number
                                          : PLACES;
}

bool is_among(const struct operation *it, const char *words) {
    return list_holds(words, span_of(ZydisMnemonicGetString(it->instruction.mnemonic))) ||
           list_holds(words, span_of(ZydisCategoryGetString(it->instruction.meta.category)));
}

static uint64_t flags_of(ZydisAccessedFlagsMask flags) {
    return (flags & ZYDIS_CPUFLAG_CF ? PLACE(CARRY) : 0) | (flags & ~ZYDIS_CPUFLAG_CF ? PLACE(OTHER_FLAGS) : 0);
}

static void add_operand(struct operation *it, const ZydisDecodedOperand *operand) {
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        it->reads |= PLACE(place_of(operand->mem.base)) | PLACE(place_of(operand->mem.index));
        if (operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN && operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT)
            it->memory = operand;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        unsigned place = place_of(operand->reg.value);
        bool is_legacy = it->instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
        bool merges = operand->size < (place < VECTORS ? 32 : is_legacy ? 128 : 0) || is_among(it, MAY_MERGE);
        it->reads |= operand->actions != ZYDIS_OPERAND_ACTION_WRITE || merges ? PLACE(place) : 0;
        it->writes |= operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? PLACE(place) : 0;
    }
}

static uint64_t value_of(const struct operation *it, ZydisRegister reg) {
    return reg == ZYDIS_REGISTER_RIP             ? it->rip + it->instruction.length
           : it->step && place_of(reg) < VECTORS ? it->step->registers[place_of(reg)]
                                                 : 0;
}

bool decode(const uint8_t *bytes, size_t length, uint64_t rip, const struct step *step, struct operation *out) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    *out = (struct operation){.bytes = bytes, .step = step, .rip = rip};
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, length, &out->instruction, out->operands)))
        return false;
    for (size_t i = 0; i < out->instruction.operand_count && !is_among(out, "nop"); i++)
        add_operand(out, &out->operands[i]);
    const ZydisDecodedOperand *last = out->operands + out->instruction.operand_count_visible;
    if (is_among(out, IDIOMS) && !out->memory && last[-1].type == last[-2].type &&
        last[-1].reg.value == last[-2].reg.value && last[-1].size >= 32)
        out->reads = 0;
    const ZydisAccessedFlags *flags = out->instruction.cpu_flags;
    out->reads = (out->reads & ~PLACE(PLACES)) | flags_of(flags->tested);
    out->writes = (out->writes & ~PLACE(PLACES)) | flags_of(flags->modified | flags->set_0 | flags->undefined);
    if (out->memory)
        out->address = value_of(out, out->memory->mem.base) + (uint64_t)out->memory->mem.disp.value +
                       value_of(out, out->memory->mem.index) * out->memory->mem.scale;
    return true;
}
