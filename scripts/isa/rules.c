#include "scripts/isa/rules.h"

#include "kernel/measure/base/freestanding.h"
#include "scripts/isa/extensions.h"

static bool is(const struct form *form, const char *mnemonics) {
    return matches(form->mnemonic, mnemonics);
}

static bool is_in(const struct form *form, const char *categories) {
    return matches(ZydisCategoryGetString(form->instruction.meta.category), categories);
}

static bool is_of(const struct form *form, const char *sets) {
    return matches(ZydisISASetGetString(form->instruction.meta.isa_set), sets);
}

bool is_listed(const struct form *form) {
    /* Knights Corner's opcodes mean other things on every other CPU, and Zydis encodes a NOP with operands as one that
     * is reserved. */
    if (is_of(form, "KNC*") || (is(form, "nop") && form->instruction.operand_count_visible > 0))
        return false;
    if (is_locked(form))
        return memory_operand(form) && !is(form, "xchg"); /* XCHG is locked without the prefix. */
    /* EVEX arithmetic on memory would add a fifth to the time of a run, to tell what the load and the register form do.
     */
    return form->instruction.encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX || !memory_operand(form) ||
           is_written(memory_operand(form)) || is_in(form, "@(DATAXFER|BROADCAST|EXPAND|GATHER)");
}

static bool has_system_register(const struct form *form) {
    for (size_t i = 0; i < form->instruction.operand_count_visible; i++)
        if (file_of(&form->operands[i]) == OTHER_FILE)
            return true;
    return false;
}

const char *why_unmeasured(const struct form *form) {
    if (form->instruction.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED || is_in(form, "IO?(STRINGOP)") ||
        is(form, "@(cli|sti)"))
        return "it needs ring 0; ring0.* has those that are safe to repeat";
    if (form->variation == NOT_TAKEN)
        return NULL;
    if (is_in(form, "@(COND_BR|UNCOND_BR|CALL|RET|SYSCALL|SYSRET|INTERRUPT)") || is(form, "ud[012]"))
        return "it transfers control, so its time depends on the code around it";
    if (is(form, "@(f*87_nop|fstpnce)"))
        return "it is an obsolete encoding";
    if (is(form, "fprem?(1)"))
        return "its time depends on how far apart its operands are";
    if (is(form, "xlat"))
        return "it addresses memory through registers that it changes";
    if (is(form, "@(?(v)movnt@(i|q|dq|ps|pd|ss|sd)|?(v)maskmov@(q|dqu)|movdir*|cl@(flush*|wb|zero|demote))"))
        return "it sends data out of the caches, so its time is that of memory";
    if (is(form, "cpuid"))
        return "its time depends on the leaf; see cpuid.*";
    if (is(form, "bswap") && form->instruction.operand_width == 16)
        return "its result is undefined";
    if (!is_measured(extension_of(form)))
        return "the table does not cover its extension, which is new, obsolete, for systems, or needs state of its own";
    if ((has_system_register(form) && !is_x87(form)) || is_in(form, "SEGOP") ||
        is(form, "@(std|popf?(q)|pushf?(q)|enter|leave|?(v)ldmxcsr|fld@(cw|env)|fn@(save|stenv)|frstor)"))
        return "it works on state that the harness depends on";
    return NULL;
}

void correct_actions(struct form *form) {
    if (is(form, "@(extrq|insertq|cmc)"))
        form->operands[0].actions = ZYDIS_OPERAND_ACTION_READWRITE;
}

bool has_idiom(const struct form *form) {
    return is(form, "@(sub|sbb|xor|andn|sh[lr]d|k@(xor|xnor|andn)?|"
                    "?(v)@(xorp?|andnp?|pxor*|pandn*|psub*|pcmp@(eq|gt)?))");
}

/* A chain normally passes through every source at once, by naming one register for all. These cannot take that. */
bool needs_constant(const struct form *form) {
    /* The values would overflow, or become a mask, or fall to where the instruction has little to do. */
    static const char drifting[] = "@(pdep|pext|?(v)@(div|cmp|sub)[ps][sdh])";
    /* The order of their sources makes no difference, so one of them tells all, and the values stay lively. */
    static const char commutative[] = "@(add|adc|adcx|adox|and|or|imul|cmov*|k@(and|or|add)?|"
                                      "?(v)@(@(add|mul|min|max)[ps][sd]|andp?|orp?|pand*|por*|padd*|pmul[dhlu]*|"
                                      "pmin*|pmax*|pavg*|pmaddwd|psadbw))";
    return has_idiom(form) || is(form, drifting) || is(form, commutative);
}

bool needs_other_destination(const struct form *form) {
    /* A core may eliminate these moves only between two registers. Complex multiplies fault on one. */
    return is(form, "@(mov?(zx|sx|sxd|q)|?(v)@(mov[au]p?|movdq[au]*)|vf?(c)@(madd|mul)c[ps]h)");
}

bool has_accumulator_encoding(const struct form *form) {
    unsigned bits = form->instruction.raw.imm[0].size;
    return is(form, "xchg") || (is(form, "@(add|or|adc|sbb|and|sub|xor|cmp|test)") &&
                                (bits > 8 || (bits == 8 && form->operands[0].size == 8)));
}

bool computes_on_reals(const struct form *form) {
    return !is_in(form, "LOGICAL_FP") && !is(form, "?(v)blendv*");
}

bool needs_mask(const struct form *form) {
    return is_in(form, "@(GATHER|SCATTER)") || is(form, "v?(p)blendm*");
}

uint64_t immediate_for(const struct form *form, unsigned bits) {
    if (bits > 8)
        return 0x123456789abcdef1U >> (64 - bits);
    if (is(form, "vpternlog?"))
        return 0x96; /* The XOR of all three. */
    if (is(form, "?(v)dpp[sd]"))
        return 0xf1; /* Every product, summed into one lane. */
    /* Compare for equality, raise no exception, round to nearest, take bytes. */
    if (is(form, "@(?(v)@(cmp|round)[ps][sdh]|vfixupimm*|?(v)pcmp?str?|?(v)pclmulqdq|sha1rnds4)"))
        return 0;
    return is(form, "?(v)@(pshufd|shufps|permq)") ? 0x1b : 3;
}

/* A divide's time depends on its operands, so they are a fixed point with a quotient of full length: for n bits, let
 * the low half be (2^n - 1) / 3 and the divisor 3 x high + 1. The quotient is then the low half, and the remainder
 * the high. */
static struct values dividend(unsigned bits) {
    uint64_t high = 0x1e3779b97f4a7c15U >> (64 - bits), low = UINT64_MAX / 3, divisor = 3 * high + 1;
    for (unsigned filled = bits; filled < 64; filled *= 2)
        divisor |= divisor << filled;
    return (struct values){
        bits == 8 ? high << 8 | (uint8_t)low : low, divisor, high,
        "its time may depend on its operands: the dividend is of double width and the quotient of full "
        "length"};
}

struct values general_values(const struct form *form) {
    if (is(form, "?(i)div"))
        return dividend(form->operands[0].size);
    /* A bit's number reaches beyond the operand in memory, and a half-precision number ends at 65504. */
    if ((is(form, "bt?([crs])") && memory_operand(form)) || is_of(form, "AVX512_FP16_*"))
        return (struct values){3, 3};
    return (struct values){0xdaa66d2c7ddf743fU, 0x9e3779b97f4a7c15U};
}

ZydisElementType element_type(const struct form *form) {
    ZydisElementType type = ZYDIS_ELEMENT_TYPE_INVALID;
    for (const ZydisDecodedOperand *it = form->operands; it < form->operands + form->instruction.operand_count_visible;
         it++)
        if (is_read(it) && (file_of(it) == VECTOR || it == memory_operand(form)))
            type = it->element_type;
    return type;
}

/* The root of 3, and a constant so near to 1 that a long sample of multiplies or divides stays in range. Neither is a
 * short fraction, for which a divider may finish early. The number next below 1 is its own square root. */
static const struct reals {
    ZydisElementType type;
    uint64_t start, constant, own_root;
} reals[] = {
    {ZYDIS_ELEMENT_TYPE_FLOAT64, 0x3ffbb67ae8584caa, 0x3ff000002123e9a5, 0x3fefffffffffffff},
    {ZYDIS_ELEMENT_TYPE_FLOAT32, 0x3fddb3d73fddb3d7, 0x3f8000033f800003, 0x3f7fffff3f7fffff},
    /* Half precision has no room to drift in, so its constant is 1. */
    {ZYDIS_ELEMENT_TYPE_FLOAT16, 0x3eee3eee3eee3eee, 0x3c003c003c003c00, 0x3bff3bff3bff3bff},
};

struct values vector_values(const struct form *form, bool in_a_chain) {
    const struct reals *real = reals;
    while (real < reals + COUNT_OF(reals) && real->type != element_type(form))
        real++;
    if (is(form, "vdpbf16ps")) /* MXCSR would not tell of its overflow. */
        return in_a_chain ? (struct values){0, 0} : (struct values){0x3f803f803f803f80, 0x3f803f803f803f80};
    if (is(form, "v?(p)maskmov*")) /* Every lane's sign is set, or nothing would move. */
        return (struct values){0xbfddb3d7bfddb3d7, 0xbfddb3d7bfddb3d7};
    /* Zero is the one value that is the same in every format, and that adding to itself leaves alone. */
    if ((in_a_chain && is_in(form, "CONVERT")) ||
        (is_of(form, "AVX512_FP16_*") && is(form, "v@(cvt|f*m@(add|sub|ul))*")))
        return (struct values){0, 0};
    if (real == reals + COUNT_OF(reals))
        return (struct values){0x1e3779b97f4a7c15, 0x0102030405060700};
    if (!in_a_chain || needs_constant(form) || is(form, "?(v)@(rcp|rsqrt|getmant)*"))
        return (struct values){real->start, real->constant};
    if (is(form, "?(v)sqrt*"))
        return (struct values){real->own_root, real->own_root};
    if (is(form, "vgetexp*"))
        return (struct values){.note = "no finite number is its own exponent, so the chain runs on infinity"};
    return (struct values){0, 0};
}
