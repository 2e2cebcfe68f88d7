/* The table of isa.*, and how patterns reach it. Expected code is from GNU as, which shares nothing with Zydis. */
#include "kernel/measure/plan/plan_syntax.h"
#include "kernel/measure/run/select.h"
#include "tests/unit/sim_core.h"
#include "tests/unit/unit.h"

static struct plan plan;
static struct selection selection;
static struct reason why;

static bool select_within(const char *patterns, size_t size_bytes) {
    static _Alignas(8) uint8_t memory[SELECTION_BYTES];
    plan_init(&plan);
    assert_true(plan_set(&plan, SETTING_RUN, span_of(patterns), SOURCE_ARGUMENTS, &why));
    return select_check(&plan, &why) && selection_make(&plan, &(struct arena){memory, size_bytes}, &selection, &why);
}

static size_t count_of(const char *patterns) {
    assert_true(select_within(patterns, SELECTION_BYTES));
    return selection.count;
}

static const struct benchmark *named(const char *name) {
    assert_int_equal(count_of(name), 1);
    return selection.benchmarks[0];
}

static int by_name(const void *a, const void *b) {
    return strcmp((*(const struct benchmark *const *)a)->name, (*(const struct benchmark *const *)b)->name);
}

TEST(isa_has_thousands_of_forms_each_with_a_name_of_its_own_and_either_code_or_a_reason) {
    size_t count = count_of("isa.*"), forms = 0;
    qsort(selection.benchmarks, count, sizeof *selection.benchmarks, by_name);
    for (size_t i = 0; i < count; i++) {
        const struct benchmark *form = selection.benchmarks[i];
        bool latency = form->flags & BENCH_LATENCY;
        assert_true(i == 0 || by_name(&selection.benchmarks[i - 1], &form) < 0);
        assert_true(glob_matches(span_of(latency ? "isa.?*.?*.latency" : "isa.?*.?*.throughput"), form->name));
        assert_int_equal(form->instructions > 0, form->snippet.body.length > 0);
        assert_true(form->instructions > 0 || strlen(form->remark) > 0);
        forms += !latency && form->instructions > 0;
    }
    assert_true(forms >= 3000);
}

TEST(isa_has_3000_forms_for_a_cpu_with_nothing_newer_than_avx2) {
    const uint64_t offered = CPU_SSE3 | CPU_SSSE3 | CPU_SSE41 | CPU_SSE42 | CPU_POPCNT | CPU_AES | CPU_PCLMUL |
                             CPU_AVX | CPU_F16C | CPU_AVX2 | CPU_FMA | CPU_BMI1 | CPU_BMI2 | CPU_LZCNT | CPU_MOVBE;
    size_t count = count_of("isa.*.throughput"), forms = 0;
    for (size_t i = 0; i < count; i++)
        forms += selection.benchmarks[i]->instructions > 0 && (selection.benchmarks[i]->needs & ~offered) == 0;
    assert_true(forms >= 3000);
}

TEST(isa_takes_another_spelling_of_a_mnemonic_only_where_it_is_spelt_out) {
    static const char *const pairs[][2] = {{"isa.setc.r8.latency", "isa.setb.r8.latency"},
                                           {"isa.cmovge.r64-r64.latency", "isa.cmovnl.r64-r64.latency"},
                                           {"isa.sal.r32-cl.latency", "isa.shl.r32-cl.latency"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        char hex[2][2 * SNIPPET_LIMIT_BYTES];
        for (size_t side = 0; side < 2; side++) {
            struct code body = named(pairs[i][side])->snippet.body;
            text_hex(hex[side], body.bytes, body.length);
        }
        assert_string_equal(hex[0], hex[1]);
    }
    assert_int_equal(count_of("isa.set*.r8.latency"), 16);
    assert_int_equal(count_of("*cmova.r64-r64*"), 2);
}

TEST(isa_forms_can_be_named_one_by_one_up_to_the_limit_of_the_patterns) {
    static const char name[] = "isa.vpaddd.ymm-ymm-ymm.latency";
    plan_init(&plan);
    for (size_t i = 0; i < 130; i++)
        assert_true(plan_set(&plan, SETTING_RUN, span_of(name), SOURCE_ARGUMENTS, &why));
    assert_int_equal(strlen(plan_text(&plan, SETTING_RUN)), 130 * sizeof name - 1);
}

TEST(isa_is_selected_only_by_a_pattern_that_asks_for_it_or_matches_nothing_else) {
    size_t others = count_of("*"), isa = count_of("isa.*");
    assert_true(others < 1000);
    assert_int_equal(count_of("isa.add.* * isa* *.latency"), others + isa);
    assert_string_equal(selection.benchmarks[0]->name, "isa.add.r8-imm8.latency");
    assert_int_equal(count_of("*vpermb.zmm*"), 2);
    assert_false(select_within("isa.vpadd.ymm-ymm-ymm.latency", SELECTION_BYTES));
    assert_contains(why.text, "isa.vpaddd.ymm-ymm-ymm.latency");
    assert_false(select_within("isa.*", SELECTION_BYTES / 8));
    assert_contains(why.text, "too little");
}

TEST(isa_forms_need_their_own_extension_and_a_name_means_one_encoding) {
    assert_int_equal(named("isa.vpaddd.ymm-ymm-ymm.latency")->needs, CPU_AVX2);
    assert_int_equal(named("isa.vpaddd.ymm-ymm-ymm-evex.latency")->needs, CPU_AVX512);
    assert_int_equal(named("isa.vpaddb.zmm-zmm-zmm.latency")->needs, CPU_AVX512BW);
    assert_int_equal(named("isa.vpdpbusd.xmm-xmm-xmm.latency")->needs, CPU_AVX2 | CPU_AVXVNNI);
    /* Zydis 4.1 adds VEX forms of these. */
    assert_int_equal(named("isa.vpmadd52luq.xmm-xmm-xmm.latency")->needs, CPU_AVX512IFMA);
    assert_int_equal(named("isa.vcvtneps2bf16.xmm-ymm.latency")->needs, CPU_AVX512BF16);
    if (select_within("isa.vpmadd52luq.xmm-xmm-xmm-vex.latency", SELECTION_BYTES))
        assert_int_equal(selection.benchmarks[0]->needs, CPU_AVXIFMA);
    assert_int_equal(named("isa.vpclmulqdq.xmm-xmm-xmm-imm8.latency")->needs, CPU_AVX | CPU_PCLMUL);
    assert_string_equal(named("isa.lock-xadd.m64-r64.throughput")->summary, "General: lock xadd m64, r64");
    assert_int_equal(selection.benchmarks[0]->snippet.body.bytes[0], 0xf0);
    assert_string_equal(named("isa.vaddsd.xmm-xmm-xmm-evex.latency")->summary, "AVX-512F: vaddsd xmm, xmm, xmm (EVEX)");
}

TEST(isa_code_steps_around_the_traps) {
    static const struct {
        const char *name, *start;
        uint32_t instructions;
    } cases[] = {
        /* A destination that is only written is a source too. */
        {"isa.popcnt.r64-r64.latency", "f3480fb8c0", 1},     /* popcnt rax, rax */
        {"isa.vpermd.ymm-ymm-ymm.latency", "c4e27d36c0", 1}, /* vpermd ymm0, ymm0, ymm0 */
        {"isa.movaps.xmm-xmm.latency", "0f28c80f28c1", 2},   /* movaps xmm1, xmm0; movaps xmm0, xmm1 */
        /* No idioms. */
        {"isa.xor.r32-r32.latency", "31e8", 1},                                /* xor eax, ebp */
        {"isa.vpsubd.zmm-zmm-zmm.latency", "62d17d48fac7", 1},                 /* vpsubd zmm0, zmm0, zmm15 */
        {"isa.kxnorw.k-k-k.latency", "c5f446cf", 1},                           /* kxnorw k1, k1, k7 */
        {"isa.vpxord.zmm-zmm-zmm.throughput", "62d10d48efc762d10d48efcf", 12}, /* vpxord zmm0, zmm14, zmm15; ... */
        {"isa.adc.r32-imm32.latency", "81d378563412", 1},                      /* adc ebx, 0x12345678 */
        /* Implicit registers. */
        {"isa.pcmpistrm.xmm-xmm-imm8.latency", "660f3a62c000", 1}, /* pcmpistrm xmm0, xmm0, 0 */
        {"isa.blendvps.xmm-xmm.throughput", "66410f3814cf", 11},   /* blendvps xmm1, xmm15 */
        {"isa.div.r64.throughput", "4889f24889f848f7f5", 8},       /* mov rdx, rsi; mov rax, rdi; div rbp */
        /* Flags, masks and memory that would chain. */
        {"isa.adc.r64-r64.throughput", "4531ed4811e8", 11}, /* xor r13d, r13d; adc rax, rbp */
        {"isa.cmc.none.throughput", "4531edf5", 8},         /* xor r13d, r13d; cmc */
        {"isa.vpscatterdd.vm32z-zmm.throughput", "c5fc46f862127d4fa03cae",
         16}, /* kxnorw k7, k0, k0; vpscatterdd [r14+4*zmm13]{k7}, zmm15 */
        {"isa.add.m64-r64.throughput", "49012e49016e08", 16}, /* add [r14], rbp; ... */
        /* The x87's stack ends as it began. */
        {"isa.fmul.st-st0.throughput", "dcc9dcca", 7},         /* fmul st(1), st; fmul st(2), st */
        {"isa.fmul.st0-st.throughput", "d8cfd9c9d8cfd9ca", 6}, /* fmul st, st(7); fxch st(1); ... */
        {"isa.fptan.none.throughput", "d9c0d9f2ddd8ddd8", 8},  /* fld st(0); fptan; fstp st(0); fstp st(0) */
        /* Variations. */
        {"isa.xor.r32-r32-same.throughput", "31c031db", 12},   /* xor eax, eax; xor ebx, ebx */
        {"isa.mov.r64-m64-split.throughput", "498b463c", 11},  /* mov rax, [r14 + 60] */
        {"isa.jz.rel8-untaken.throughput", "83fb007400", 32},  /* cmp ebx, 0; jz .+2 */
        {"isa.lea.r64-m-scale-disp.latency", "488d448001", 1}, /* lea rax, [rax + 4 * rax + 1] */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct benchmark *form = named(cases[i].name);
        char hex[2 * SNIPPET_LIMIT_BYTES];
        text_hex(hex, form->snippet.body.bytes, smaller_size(form->snippet.body.length, strlen(cases[i].start) / 2));
        assert_string_equal(hex, cases[i].start);
        assert_int_equal(form->instructions, cases[i].instructions);
    }
}

TEST(isa_gives_a_reason_where_a_figure_would_be_of_something_else) {
    static const char *const cases[][2] = {
        {"isa.movd.r32-xmm.latency", "register file"},
        {"isa.cvtsi2sd.xmm-r64.latency", "register file"},
        {"isa.vpcmpeqd.k-zmm-zmm.latency", "register file"},
        {"isa.pcmpistri.xmm-xmm-imm8.latency", "register file"},
        {"isa.cmp.r64-r64.latency", "flags"},
        {"isa.mov.r64-imm64.latency", "no chain"},
        {"isa.cqo.none.latency", "no chain"},
        {"isa.jz.rel8.throughput", "control"},
        {"isa.wrmsr.none.throughput", "ring 0"},
        {"isa.movntps.m128-xmm.throughput", "memory"},
        {"isa.ldmxcsr.m32.throughput", "harness"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(named(cases[i][0])->instructions, 0);
        assert_contains(selection.benchmarks[0]->remark, cases[i][1]);
    }
}

static double dense_cycles, least_cycles;
static size_t shared_samples; /* Of the paced chain, before the sibling rests. */

/* A core eight wide, of which a sibling takes half for a while. */
static double chain_cycles(const struct program *program, bool shared) {
    *((uint32_t *)sim_core_slots()->area_middle[AREA_RSP] - 16) = 0; /* MXCSR, as the untimed run stores it. */
    bool is_paced = program->snippet->body.length > 7;
    double dispatch = is_paced && shared_samples > 0 && shared_samples-- ? 2 : 1;
    return program->shape.unroll * larger(program->shape.loops, 1) *
           (is_paced ? larger(least_cycles, dispatch) : dense_cycles);
}

TEST(a_chain_that_is_quicker_when_spaced_out_gives_both_speeds) {
    static const struct {
        double dense, least;
        bool has_sibling;
        const char *settings;
    } cases[] = {{2, 1, false, ""}, {2, 1, true, ""},  {2, 1, false, "samples = 2000"},
                 {2, 2, false, ""}, {1, 1, false, ""}, {3, 3, true, ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[80];
        text_format(text, sizeof text, "run = isa.paddd.xmm-xmm.latency\n%s", cases[i].settings);
        struct sim_core core = sim_core_default();
        core.cycles_of = chain_cycles;
        dense_cycles = cases[i].dense;
        least_cycles = cases[i].least;
        shared_samples = cases[i].has_sibling ? 20 : 0;
        const struct value *result = sim_core_run(&core, text);
        assert_string_equal(value_text(result, "status", ""), "ok");
        assert_near(value_number(result, "cycles"), cases[i].least, 0.02);
        const struct value *fast = value_first(value_get(result, "speeds"));
        assert_int_equal(fast != NULL, cases[i].least < cases[i].dense);
        if (fast)
            assert_near(value_number(fast->next, "cycles"), cases[i].dense, 0.02);
    }
}
