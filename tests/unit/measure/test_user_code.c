/* Snippet files and compiled C as a plan carries them, whole and damaged. */
#include "kernel/measure/plan/plan_syntax.h"
#include "kernel/measure/run/jobs.h"
#include "tests/unit/unit.h"

/* Two snippets: a.b with init 90 and body c3, and lea.r32.latency with body 90. */
#define SNIPPETS                                                                                                       \
    "snippets-hex = 00000000 01000000 0000 0300 0100 0100 612e62 90 c3"                                                \
    "08000000 0c000000 0100 0f00 0000 0100 6c65612e7233322e6c6174656e6379 90\n"

static struct plan plan;
static struct selection selection;
static struct reason why;

/* One function, Fn, of an int, as release 0.2 packed it. */
static const struct __attribute__((packed)) {
    uint32_t header[9];
    char names[2];
    uint32_t relocation;
    uint8_t code[4];
    struct {
        uint64_t at;
        uint32_t takes, returns;
    } table[3];
} sample = {{1, 2, 1, 4, 48, PAGE_BYTES, 2 * PAGE_BYTES, PAGE_BYTES, PAGE_BYTES},
            "Fn",
            PAGE_BYTES + 32,
            {0xc3, 0xc3, 0x90, 0xc3},
            {{0}, {1}, {2, TYPE_SIGNED + 4}}};

static bool accepts(const char *text, bool with_module) {
    char hex[2 * sizeof sample + 1];
    plan_init(&plan);
    text_hex(hex, (const uint8_t *)&sample, sizeof sample);
    assert_true(!with_module || plan_set(&plan, SETTING_C_HEX, span_of(hex), SOURCE_FILE, &why));
    return plan_read_file(&plan, span_of(text), &why) && select_check(&plan, &why);
}

static const char *selected(const char *text, bool with_module) {
    static char names[400];
    static struct job_list jobs;
    assert_true(accepts(text, with_module));
    static _Alignas(8) uint8_t memory[SELECTION_BYTES];
    assert_true(selection_make(&plan, &(struct arena){memory, sizeof memory}, &selection, &(struct reason){0}));
    names[0] = '\0';
    jobs_begin(&jobs, &(struct environment){.plan = &plan}, &selection);
    for (struct job job; jobs_next(&jobs, &job);)
        text_append(names, sizeof names, "%s ", job.benchmark->name);
    return names;
}

TEST(own_code_runs_whole_unless_a_pattern_picks_from_it) {
    assert_string_equal(selected(SNIPPETS, false), "a.b lea.r32.latency ");
    assert_int_equal(selection.benchmarks[1]->instructions, 12);
    assert_int_equal(selection.benchmarks[1]->needs, CPU_AVX);
    assert_string_equal(selected(SNIPPETS "run = timer.lfence\narg = 1, 0x1, -2", true),
                        "timer.lfence a.b lea.r32.latency c.Fn c.Fn ");
    assert_string_equal(selected(SNIPPETS "run = c.fn lea.r32.latency\narg = 1", true), "c.Fn lea.r32.latency ");
    assert_int_equal(selection.benchmarks[1]->instructions, 12); /* The user's, and not the built-in one. */
    assert_string_equal(selected("run = timer.lfence", false), "timer.lfence "); /* Nothing stays behind. */
}

TEST(settings_that_cannot_work_together_are_refused) {
    static const struct {
        const char *text, *reason;
        bool with_module;
    } cases[] = {
        {"", "give it with --arg", true},
        {"arg = 0.5", "a signed integer of 32 bits, which cannot be 0.5", true},
        {"arg = 2147483648", "cannot be 2147483648", true},
        {"arg = 1,000", "write 1000 and not 1,000", true},
        {"arg = 9007199254740993", "which cannot be", true},
        {"arg = 1", "--code and --function"},
        {"c-hex = 00", "damaged"},
        {"snippets-hex = 00000080 01000000 0000 0100 0000 0100 61 90", "damaged"},
        {"late-init-hex = 90", "no snippet"},
        {"loops = 5", "only with unroll"},
        {"unroll = 5", "--asm"},
        {"unroll = 5\nasm-hex = 90\nonce = yes", "either unroll or once"},
        {"unroll = 1000000\nasm-hex = 909090", "the limit is 2048 KiB"},
        {"unroll = 5\nasm-hex = 90\nreadings = yes\nmeasurements = 4001", "the limit is 4000"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(accepts(cases[i].text, cases[i].with_module));
        assert_contains(why.text, cases[i].reason);
    }
}

TEST(a_module_loads_with_its_addresses_moved_and_the_rest_zero) {
    static uint8_t memory[2 * PAGE_BYTES];
    struct executable module;
    uint64_t address;
    memset(memory, 0x55, sizeof memory);
    assert_true(executable_from_c_hex((struct code){(const uint8_t *)&sample, sizeof sample}, &module));
    executable_load(&module, memory, 0);
    memcpy(&address, memory + PAGE_BYTES + 32, sizeof address);
    assert_int_equal(address, (uintptr_t)memory + 2);
    assert_int_equal(memory[2], 0x90);
    assert_int_equal(memory[sizeof memory - 1], 0);
}

/* The sanitizer is the judge: each load gets exactly the memory that its header asks for. */
TEST(a_damaged_module_is_refused_or_stays_inside_its_memory) {
    uint64_t seed = 13;
    size_t loaded = 0, refused = 0;
    for (int trial = 0; trial < 5000; trial++) {
        uint8_t bytes[sizeof sample];
        struct executable module;
        memcpy(bytes, &sample, sizeof sample);
        for (int i = 0; i < 2; i++)
            bytes[next_random(&seed) % sizeof bytes] ^= (uint8_t)(1U << next_random(&seed) % 8);
        if (!executable_from_c_hex((struct code){bytes, sizeof bytes}, &module) || module.header.memory_bytes > MIB) {
            refused++;
            continue;
        }
        uint8_t *memory = malloc(module.header.memory_bytes);
        executable_load(&module, memory, 0);
        assert_true(module.functions[0].slot + sizeof(uint64_t) <= module.header.memory_bytes);
        free(memory);
        loaded++;
    }
    assert_true(loaded > 50 && refused > 1000);
}
