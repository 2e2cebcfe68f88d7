#include "scripts/isa/extensions.h"

#include "kernel/measure/base/freestanding.h"
#include "kernel/measure/platform/features.h"

static const struct extension extensions[] = {
    {"@(I86|I186|I386|I486REAL|PENTIUMREAL|LONGMODE|CMOV|FAT_NOP|PAUSE)", "General", 0},
    {"LAHF", "General", CPU_LAHF},
    {"CMPXCHG16B", "General", CPU_CX16},
    {"POPCNT", "General", CPU_POPCNT},
    {"LZCNT", "General", CPU_LZCNT},
    {"MOVBE", "General", CPU_MOVBE},
    {"ADOX_ADCX", "General", CPU_ADX},
    {"PREFETCH_NOP", "General", CPU_PREFETCHW},
    {"RDTSCP", "General", CPU_RDTSCP},
    {"RDPID", "General", CPU_RDPID},
    {"RDRAND", "General", CPU_RDRAND},
    {"RDSEED", "General", CPU_RDSEED},
    {"SERIALIZE", "General", CPU_SERIALIZE},
    {"BMI1", "BMI1", CPU_BMI1},
    {"BMI2", "BMI2", CPU_BMI2},
    {"TBM", "TBM", CPU_TBM},
    {"X87", "x87", 0},
    {"@(PENTIUMMMX|SSE2MMX)", "MMX", 0},
    {"SSSE3MMX", "MMX", CPU_SSSE3},
    {"SSE?(MXCSR|_PREFETCH)", "SSE", 0},
    {"SSE2", "SSE2", 0},
    {"SSE3", "SSE3", CPU_SSE3},
    {"SSSE3", "SSSE3", CPU_SSSE3},
    {"SSE4", "SSE4.1", CPU_SSE41},
    {"SSE42", "SSE4.2", CPU_SSE42},
    {"SSE4A", "SSE4a", CPU_SSE4A},
    {"AVX", "AVX", CPU_AVX},
    {"AVX2?(GATHER)", "AVX2", CPU_AVX2},
    {"F16C", "F16C", CPU_F16C},
    {"FMA", "FMA", CPU_FMA},
    {"FMA4", "FMA4", CPU_FMA4},
    {"XOP", "XOP", CPU_XOP},
    {"AVX_VNNI", "AVX-VNNI", CPU_AVX2 | CPU_AVXVNNI},
    {"AVX_VNNI_INT8", "AVX-VNNI", CPU_AVXVNNI8},
    {"AVX_VNNI_INT16", "AVX-VNNI", CPU_AVXVNNI16},
    {"AVX_IFMA", "AVX-IFMA", CPU_AVXIFMA},
    {"AVX_NE_CONVERT", "AVX-NE-CONVERT", CPU_AVXCONVERT},
    {"AES", "AES", CPU_AES},
    {"AVXAES", "AES", CPU_AVX | CPU_AES},
    {"VAES", "AES", CPU_VAES},
    {"AVX512_VAES_*", "AES", CPU_AVX512 | CPU_VAES},
    {"PCLMULQDQ", "Carry-less multiply", CPU_PCLMUL},
    {"VPCLMULQDQ", "Carry-less multiply", CPU_VPCLMUL},
    {"AVX512_VPCLMULQDQ_*", "Carry-less multiply", CPU_AVX512 | CPU_VPCLMUL},
    {"GFNI", "GFNI", CPU_GFNI},
    {"AVX_GFNI", "GFNI", CPU_AVX | CPU_GFNI},
    {"AVX512_GFNI_*", "GFNI", CPU_AVX512 | CPU_GFNI},
    {"SHA", "SHA", CPU_SHA},
    {"SHA512", "SHA", CPU_SHA512},
    {"SM3", "SM3 and SM4", CPU_SM3},
    {"SM4", "SM3 and SM4", CPU_SM4},
    {"AVX512F_*", "AVX-512F", CPU_AVX512},
    {"AVX512BW_*", "AVX-512BW", CPU_AVX512BW},
    {"AVX512DQ_*", "AVX-512DQ", CPU_AVX512DQ},
    {"AVX512CD_*", "AVX-512CD", CPU_AVX512CD},
    {"AVX512_IFMA_*", "AVX-512 IFMA", CPU_AVX512IFMA},
    {"AVX512_VBMI_*", "AVX-512 VBMI", CPU_AVX512VBMI},
    {"AVX512_VBMI2_*", "AVX-512 VBMI2", CPU_AVX512VBMI2},
    {"AVX512_VNNI_*", "AVX-512 VNNI", CPU_AVX512VNNI},
    {"AVX512_BITALG_*", "AVX-512 BITALG", CPU_AVX512BITALG},
    {"AVX512_VPOPCNTDQ_*", "AVX-512 VPOPCNTDQ", CPU_AVX512POPCNT},
    {"AVX512_VP2INTERSECT_*", "AVX-512 VP2INTERSECT", CPU_AVX512INTERSECT},
    {"AVX512_BF16_*", "AVX-512 BF16", CPU_AVX512BF16},
    {"AVX512_FP16_*", "AVX-512 FP16", CPU_AVX512FP16},
    {"*", "Other extensions", 0},
};

const struct extension *extension_of(const struct form *form) {
    static const struct extension *by_set[ZYDIS_ISA_SET_MAX_VALUE + 1];
    ZydisISASet set = is_x87(form) ? ZYDIS_ISA_SET_X87 : form->instruction.meta.isa_set;
    for (const struct extension *it = extensions; !by_set[set]; it++)
        if (matches(ZydisISASetGetString(set), it->sets))
            by_set[set] = it;
    return by_set[set];
}

ptrdiff_t group_of(const struct form *form) {
    const struct extension *first = extension_of(form);
    while (first > extensions && strcmp(first[-1].title, first->title) == 0)
        first--;
    return first - extensions;
}

bool is_measured(const struct extension *extension) {
    return extension < extensions + COUNT_OF(extensions) - 1;
}

uint64_t needs_of(const struct form *form) {
    if (form->instruction.mnemonic == ZYDIS_MNEMONIC_FISTTP)
        return CPU_SSE3;
    /* Zydis files the narrowest VPCLMULQDQ under AVX alone. */
    return extension_of(form)->needs | (form->instruction.mnemonic == ZYDIS_MNEMONIC_VPCLMULQDQ ? CPU_PCLMUL : 0);
}
