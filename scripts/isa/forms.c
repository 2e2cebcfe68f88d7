/* Zydis has no list of its forms, so they are found by decoding every opcode under every prefix. */
#include "scripts/isa/forms.h"

#include <fnmatch.h>
#include <stb_ds.h>
#include <stdio.h>

#include "kernel/measure/base/freestanding.h"
#include "scripts/isa/extensions.h"

bool matches(const char *text, const char *pattern) {
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

enum register_file file_of(const ZydisDecodedOperand *operand) {
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return NO_REGISTER;
    switch (ZydisRegisterGetClass(operand->reg.value)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return GENERAL;
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return VECTOR;
    case ZYDIS_REGCLASS_MMX:
        return MMX;
    case ZYDIS_REGCLASS_MASK:
        return MASK;
    case ZYDIS_REGCLASS_FLAGS:
        return FLAGS;
    default:
        return OTHER_FILE;
    }
}

unsigned register_number(ZydisRegister reg) {
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    return (uint8_t)ZydisRegisterGetId(whole == ZYDIS_REGISTER_NONE ? reg : whole);
}

bool is_read(const ZydisDecodedOperand *operand) {
    return operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE);
}

bool is_written(const ZydisDecodedOperand *operand) {
    return operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
}

bool is_merged(const ZydisDecodedOperand *operand) {
    return is_written(operand) && file_of(operand) == GENERAL &&
           ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value) < 32;
}

bool is_free(const ZydisDecodedOperand *operand) {
    return file_of(operand) < FILE_COUNT && operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT &&
           operand->encoding != ZYDIS_OPERAND_ENCODING_MASK;
}

const ZydisDecodedOperand *memory_operand(const struct form *form) {
    for (const ZydisDecodedOperand *it = form->operands; it < form->operands + form->instruction.operand_count_visible;
         it++)
        if (it->type == ZYDIS_OPERAND_TYPE_MEMORY && it->mem.type != ZYDIS_MEMOP_TYPE_AGEN)
            return it;
    return NULL;
}

bool is_locked(const struct form *form) {
    return form->instruction.attributes & ZYDIS_ATTRIB_HAS_LOCK;
}

bool is_x87(const struct form *form) {
    return form->instruction.meta.isa_ext == ZYDIS_ISA_EXT_X87 || form->instruction.mnemonic == ZYDIS_MNEMONIC_FISTTP;
}

bool uses_vectors(const struct form *form) {
    for (size_t i = 0; i < form->instruction.operand_count; i++)
        if (file_of(&form->operands[i]) != GENERAL && file_of(&form->operands[i]) < FILE_COUNT)
            return true;
    return false;
}

/* `add eax, imm32` is a shorter encoding of `add r32, imm32`, and no form of its own. */
static bool is_short_accumulator(const ZydisDecodedOperand *operand) {
    return operand->visibility == ZYDIS_OPERAND_VISIBILITY_IMPLICIT && file_of(operand) == GENERAL &&
           register_number(operand->reg.value) == 0;
}

static const char *class_name(ZydisRegister reg) {
    static const char *const names[ZYDIS_REGCLASS_MAX_VALUE + 1] = {
        [ZYDIS_REGCLASS_GPR8] = "r8",   [ZYDIS_REGCLASS_GPR16] = "r16",    [ZYDIS_REGCLASS_GPR32] = "r32",
        [ZYDIS_REGCLASS_GPR64] = "r64", [ZYDIS_REGCLASS_X87] = "st",       [ZYDIS_REGCLASS_MMX] = "mm",
        [ZYDIS_REGCLASS_XMM] = "xmm",   [ZYDIS_REGCLASS_YMM] = "ymm",      [ZYDIS_REGCLASS_ZMM] = "zmm",
        [ZYDIS_REGCLASS_TMM] = "tmm",   [ZYDIS_REGCLASS_SEGMENT] = "sreg", [ZYDIS_REGCLASS_CONTROL] = "cr",
        [ZYDIS_REGCLASS_DEBUG] = "dr",  [ZYDIS_REGCLASS_MASK] = "k",       [ZYDIS_REGCLASS_BOUND] = "bnd"};
    const char *name = names[ZydisRegisterGetClass(reg)];
    return name ? name : ZydisRegisterGetString(reg);
}

/* The words are those of the Intel SDM, volume 2A, section 3.1.1.3. `immediates` counts those that came before. */
static int name_operand(const struct form *form, const ZydisDecodedOperand *operand, size_t *immediates, char *out,
                        size_t capacity) {
    bool chosen = operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT || is_short_accumulator(operand);
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return snprintf(out, capacity, "%s", (chosen ? class_name : ZydisRegisterGetString)(operand->reg.value));
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !chosen)
        return snprintf(out, capacity, "%u", (unsigned)operand->imm.value.u);
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return snprintf(out, capacity, "%s%u", operand->imm.is_relative ? "rel" : "imm",
                        form->instruction.raw.imm[(*immediates)++].size);
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
        return snprintf(out, capacity, "vm%u%c", form->instruction.opcode & 1 ? 64 : 32,
                        *class_name(operand->mem.index));
    bool sized = operand->mem.type == ZYDIS_MEMOP_TYPE_MEM && operand->size > 0 && operand->size <= 512;
    return sized ? snprintf(out, capacity, "m%u", operand->size) : snprintf(out, capacity, "m");
}

static void name_operands(struct form *form) {
    char *at = form->operand_names, *end = at + sizeof form->operand_names;
    size_t immediates = 0;
    strcpy(at, "none"); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy): it fits. */
    for (size_t i = 0; i < form->instruction.operand_count_visible; i++) {
        if (form->operands[i].encoding == ZYDIS_OPERAND_ENCODING_MASK)
            continue;
        if (at > form->operand_names)
            *at++ = '-';
        at += name_operand(form, &form->operands[i], &immediates, at, (size_t)(end - at));
    }
}

bool decode_form(const uint8_t *bytes, size_t length, struct form *out) {
    ZydisDecoder decoder;
    ZydisDecoderContext context;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, bytes, length, &out->instruction)) ||
        ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder, &context, &out->instruction, out->operands,
                                               out->instruction.operand_count)))
        return false;
    out->mnemonic = ZydisMnemonicGetString(out->instruction.mnemonic);
    out->twin_suffix = "";
    out->variation = PLAIN;
    (void)snprintf(out->name, sizeof out->name, "%s%s", is_locked(out) ? "lock-" : "", out->mnemonic);
    name_operands(out);
    return true;
}

static bool is_evex(const struct form *form) {
    return form->instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
}

bool same_form(const struct form *a, const struct form *b) {
    return strcmp(a->name, b->name) == 0 && is_evex(a) == is_evex(b) && strcmp(a->operand_names, b->operand_names) == 0;
}

/* A string map of stb_ds.h. */
struct found {
    char *key;
    struct form value;
};

static const char *key_of(const struct form *form, bool evex) {
    static char key[3 * ISA_NAME_BYTES];
    (void)snprintf(key, sizeof key, "%s %s %d", form->name, form->operand_names, evex);
    return key;
}

static bool has_short_accumulator(const struct form *form) {
    for (size_t i = 0; i < form->instruction.operand_count_visible; i++)
        if (is_short_accumulator(&form->operands[i]))
            return true;
    return false;
}

static void try_bytes(struct found **found, const uint8_t *start, size_t length, uint8_t opcode, uint8_t modrm) {
    enum { SIB_BASE_0_INDEX_2 = 0x10 };
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH] = {0};
    struct form form;
    memcpy(bytes, start, length);
    memcpy(bytes + length, (uint8_t[]){opcode, modrm, SIB_BASE_0_INDEX_2}, 3);
    if (!decode_form(bytes, sizeof bytes, &form) || form.instruction.opcode != opcode ||
        form.instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX)
        return;
    const char *key = key_of(&form, is_evex(&form));
    const struct found *earlier = shgetp_null(*found, key);
    if (!earlier || (has_short_accumulator(&earlier->value) && !has_short_accumulator(&form)))
        shput(*found, key, form);
}

/* Some forms forbid a register to come twice, so R/M differs from REG. Where the two only extend the opcode, as in
 * RDTSCP, every R/M is tried. */
static void try_opcodes(struct found **found, const uint8_t *start, size_t length, bool legacy) {
    enum { WITH_SIB = 0x04, REGISTERS = 0xc0 };
    for (unsigned opcode = 0; opcode < 256; opcode++)
        for (unsigned reg = 0; reg < 8; reg++) {
            try_bytes(found, start, length, (uint8_t)opcode, (uint8_t)(WITH_SIB | reg << 3));
            for (unsigned rm = 0; rm < 8; rm++)
                if (legacy || rm == (reg ^ 1))
                    try_bytes(found, start, length, (uint8_t)opcode, (uint8_t)(REGISTERS | reg << 3 | rm));
        }
}

/* Intel SDM volume 2A, sections 2.1 and 2.2. */
static void try_legacy(struct found **found) {
    static const char *const prefixes[] = {"", "\x66", "\xf2", "\xf3", "\x66\xf2", "\x66\xf3", "\xf0", "\xf0\x66"};
    static const char *const escapes[] = {"", "\x0f", "\x0f\x38", "\x0f\x3a"};
    for (size_t prefix = 0; prefix < COUNT_OF(prefixes); prefix++)
        for (int wide = 0; wide < 2; wide++)
            for (size_t escape = 0; escape < COUNT_OF(escapes); escape++) {
                char start[8];
                int length =
                    snprintf(start, sizeof start, "%s%s%s", prefixes[prefix], wide ? "\x48" : "", escapes[escape]);
                try_opcodes(found, (const uint8_t *)start, (size_t)length, true);
            }
}

/* Sections 2.3 and 2.7, and AMD APM volume 3, section 1.9. VVVV is all ones, which a form that does not use it needs.
 */
static void try_vector_prefixes(struct found **found) {
    enum { VEX = 0xc4, XOP = 0x8f, EVEX = 0x62, FIRST_XOP_MAP = 8, LAST_XOP_MAP = 10 };
    for (unsigned map = 1; map <= LAST_XOP_MAP; map++)
        for (unsigned w_l_pp = 0; w_l_pp < 16; w_l_pp++) {
            uint8_t last = (uint8_t)((w_l_pp & 8) << 4 | 0x78 | (w_l_pp & 7));
            if (map <= 3 || map >= FIRST_XOP_MAP)
                try_opcodes(found, (uint8_t[]){map <= 3 ? VEX : XOP, (uint8_t)(0xe0 | map), last}, 3, false);
            for (unsigned length = 0; map < FIRST_XOP_MAP && w_l_pp & 4 && length < 3; length++)
                for (unsigned mask = 0; mask < (map == 2 ? 2 : 1); mask++) /* Gathers and scatters need one. */
                    try_opcodes(found,
                                (uint8_t[]){EVEX, (uint8_t)(0xf0 | map), last, (uint8_t)(length << 5 | 8 | mask)}, 4,
                                false);
        }
}

/* Of a VEX and an EVEX form with the same operands, the VEX one has the plain name, unless Zydis knew the other first:
 * a newer Zydis must not change what a name means. */
static const char *twin_suffix(struct found *found, const struct form *form) {
    const struct found *twin = shgetp_null(found, key_of(form, !is_evex(form)));
    if (!twin)
        return "";
    const struct form *vex = is_evex(form) ? &twin->value : form, *evex = is_evex(form) ? form : &twin->value;
    bool vex_is_newer = matches(ZydisISASetGetString(vex->instruction.meta.isa_set), "AVX_@(IFMA|NE_CONVERT)") ||
                        (is_measured(extension_of(evex)) && !is_measured(extension_of(vex)));
    return form != (vex_is_newer ? vex : evex) ? "" : vex_is_newer ? "-vex" : "-evex";
}

struct form *find_forms(void) {
    struct found *found = NULL;
    struct form *forms = NULL;
    sh_new_strdup(found);
    try_legacy(&found);
    try_vector_prefixes(&found);
    for (ptrdiff_t i = 0; i < shlen(found); i++) {
        struct form form = found[i].value;
        form.twin_suffix = twin_suffix(found, &form);
        arrput(forms, form);
    }
    shfree(found);
    return forms;
}
