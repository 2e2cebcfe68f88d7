/* The variations of a form, and its other names. */
#include <stdio.h>

#include "kernel/measure/base/freestanding.h"
#include "scripts/isa/rules.h"

static bool is_idiom(const struct form *form) {
    size_t sources = 0;
    for (size_t i = 0; i < form->instruction.operand_count_visible; i++)
        sources += is_free(&form->operands[i]) && is_read(&form->operands[i]);
    /* A write of 8 or 16 bits is merged, and SBB reads the carry, so that neither is free of the past. */
    return has_idiom(form) && sources > 1 && !memory_operand(form) && !is_merged(&form->operands[0]) &&
           !matches(form->mnemonic, "sbb");
}

/* The others fault on such an address, or lock the bus. Of MOVSXD to 16 bits, Intel reads only the first half. */
static bool moves_unaligned(const struct form *form) {
    bool narrows = form->instruction.mnemonic == ZYDIS_MNEMONIC_MOVSXD && form->operands[0].size == 16;
    return memory_operand(form) && memory_operand(form)->size > 8 && !narrows &&
           matches(form->mnemonic, "@(mov?(be|zx|sx|sxd)|?(v)@(mov@(up?|dqu|d|q|s[sd]|[hl]p?|ddup)|lddqu)|"
                                   "vmovdqu64|v?(p)broadcast@(s[sd]|[wdq]|[fi]128)|v?(p)maskmov@(p?|d|q))");
}

bool has_variation(const struct form *form, enum variation variation) {
    /* An EVEX form that is no wider than a VEX one would tell the same again. */
    bool repeats =
        form->instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && form->instruction.avx.vector_length < 512;
    switch (variation) {
    case PLAIN:
        return true;
    case SAME_REGISTER:
        return !repeats && !why_unmeasured(form) && is_idiom(form);
    case SPLIT_LINE:
        return !repeats && !why_unmeasured(form) && moves_unaligned(form);
    case NOT_TAKEN:
        return matches(form->mnemonic, "j?(n)@(o|b|z|be|s|p|l|le)");
    default:
        return form->instruction.mnemonic == ZYDIS_MNEMONIC_LEA;
    }
}

const char *variation_suffix(enum variation variation) {
    static const char *const suffixes[VARIATION_COUNT] = {[PLAIN] = "",
                                                          [SAME_REGISTER] = "-same",
                                                          [SPLIT_LINE] = "-split",
                                                          [NOT_TAKEN] = "-untaken",
                                                          [INDEXED] = "-index",
                                                          [INDEXED_DISPLACED] = "-index-disp",
                                                          [SCALED] = "-scale",
                                                          [SCALED_DISPLACED] = "-scale-disp"};
    return suffixes[variation];
}

/* Intel SDM volume 1, appendix B. */
bool other_spelling(const struct form *form, size_t index, char out[ISA_NAME_BYTES]) {
    static const char *const stems[] = {"set", "cmov", "j"};
    static const char *const conditions[][2] = {{"z", "e"},   {"nz", "ne"}, {"b", "c"},   {"b", "nae"}, {"nb", "nc"},
                                                {"nb", "ae"}, {"be", "na"}, {"nbe", "a"}, {"l", "nge"}, {"nl", "ge"},
                                                {"le", "ng"}, {"nle", "g"}, {"p", "pe"},  {"np", "po"}};
    if (form->instruction.mnemonic == ZYDIS_MNEMONIC_SHL)
        return index == 0 && snprintf(out, ISA_NAME_BYTES, "sal") > 0;
    for (size_t stem = 0; stem < COUNT_OF(stems); stem++)
        for (size_t i = 0; i < COUNT_OF(conditions); i++) {
            (void)snprintf(out, ISA_NAME_BYTES, "%s%s", stems[stem], conditions[i][0]);
            if (strcmp(out, form->mnemonic) == 0 && index-- == 0)
                return snprintf(out, ISA_NAME_BYTES, "%s%s", stems[stem], conditions[i][1]) > 0;
        }
    return false;
}
