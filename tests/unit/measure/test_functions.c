/* What stands between a plan's compiled code and its figure: the text, the executable, the heap and the leak test. */
#include <sys/syscall.h>

#include "kernel/measure/plan/code_text.h"
#include "kernel/measure/plan/executable.h"
#include "kernel/measure/process/call_names.h"
#include "kernel/measure/process/heap.h"
#include "kernel/measure/stats/stats.h"
#include "kernel/measure/stats/welch.h"
#include "tests/unit/unit.h"

TEST(base64_agrees_with_rfc_4648_and_reads_back_in_place) {
    static const char *const expected[] = {"Zg", "Zm8", "Zm9v", "Zm9vYg", "Zm9vYmE", "Zm9vYmFy"};
    static struct capture text;
    const struct setting *setting = &settings[SETTING_CODE_BASE64];
    struct reason why;
    size_t length;
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        struct sink sink = capture_sink(&text);
        code_text_write(setting, (struct code){(const uint8_t *)"foobar", i + 1}, &sink);
        assert_string_equal(text.text, expected[i]);
        assert_true(code_text_measure(setting, span_of(text.text), &length, &why) && length == i + 1);
        code_text_read(setting, span_of(text.text), (uint8_t *)text.text);
        assert_memory_equal(text.text, "foobar", length);
    }
    assert_false(code_text_measure(setting, span_of("Zm9vY"), &length, &why));
    assert_false(code_text_measure(setting, span_of("Zm-v"), &length, &why));
}

/* The sanitizer is the judge: each load gets exactly the memory that its header asks for. */
TEST(a_damaged_executable_is_refused_or_stays_inside_its_memory) {
    static const struct __attribute__((packed)) sample {
        struct executable_header header;
        struct executable_function function;
        uint32_t relocation;
        uint8_t contents[32];
        uint32_t symbol[2];
        char name[2];
    } sample = {{EXECUTABLE_FORMAT, sizeof sample, .memory_bytes = 2 * PAGE_BYTES, .alignment = PAGE_BYTES,
                 .segment_count = 2, .function_count = 1, .relocation_count = 1, .symbol_bytes = 10,
                 .segments = {{0, 8, 8, SEGMENT_CODE}, {PAGE_BYTES, 24, PAGE_BYTES, SEGMENT_WRITABLE}}},
                {"f", PAGE_BYTES, PAGE_BYTES + 16},
                PAGE_BYTES,
                .symbol = {0, 8},
                "f"};
    struct executable executable;
    uint64_t seed = 5, end;
    size_t loaded = 0, refused = 0;
    assert_true(executable_at((struct code){(const uint8_t *)&sample, sizeof sample}, 0, &executable));
    assert_string_equal(executable_symbol(&executable, 7, &end), "f");
    assert_null(executable_symbol(&executable, 8, &end));
    for (int trial = 0; trial < 5000; trial++) {
        uint8_t bytes[sizeof sample];
        memcpy(bytes, &sample, sizeof sample);
        for (int i = 0; i < 4; i++)
            bytes[next_random(&seed) % sizeof bytes] ^= (uint8_t)(1U << next_random(&seed) % 8);
        if (!executable_at((struct code){bytes, sizeof bytes}, 0, &executable) ||
            executable.header.memory_bytes > MIB) {
            refused++;
            continue;
        }
        uint8_t *memory = malloc(executable.header.memory_bytes);
        executable_load(&executable, memory, 0);
        executable_symbol(&executable, 100, &end);
        free(memory);
        loaded++;
    }
    assert_true(loaded > 500 && refused > 500);
}

TEST(the_heap_hands_out_zeros_and_never_the_same_page_twice) {
    enum { PAGES = 64, LIVE = 8 };
    static uint8_t memory[(PAGES + 2) * PAGE_BYTES];
    struct heap heap;
    struct span live[LIVE] = {0};
    uint64_t seed = 9;
    size_t refused = 0;
    memset(memory, 0xff, sizeof memory);
    assert_true(heap_init(&heap, &(struct arena){memory, sizeof memory}, PAGES * PAGE_BYTES));
    for (int trial = 0; trial < 1000; trial++) {
        struct span *block = &live[next_random(&seed) % LIVE];
        if (block->start) {
            assert_true(block->start[0] == block - live + 1 && block->start[block->length - 1] == block - live + 1);
            heap_unmap(&heap, (uintptr_t)block->start, block->length);
        }
        size_t length = 1 + next_random(&seed) % (12 * PAGE_BYTES);
        *block = (struct span){(const char *)heap_map(&heap, length), length};
        refused += !block->start;
        if (block->start) {
            assert_true(!block->start[0] && !block->start[length - 1] && block->start >= (const char *)heap.brk);
            memset((char *)block->start, (int)(block - live + 1), length);
        }
        heap_move_break(&heap, (uintptr_t)heap.base + next_random(&seed) % (16 * PAGE_BYTES));
    }
    assert_true(refused > 0 && refused < 300);
    for (size_t i = 0; i < LIVE; i++)
        heap_unmap(&heap, (uintptr_t)live[i].start, live[i].length);
    assert_int_equal(heap_move_break(&heap, (uintptr_t)heap.base), (uintptr_t)heap.base);
    assert_int_equal(heap_map(&heap, PAGES * PAGE_BYTES), (uintptr_t)heap.base);
}

TEST(system_calls_have_the_names_that_linux_gives_them) {
    struct call_set set = {0};
    char names[100];
    static const uint64_t numbers[] = {SYS_read, SYS_rseq, SYS_read, SYS_clone3, SYS_getrandom, 400};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        call_set_add(&set, numbers[i]);
    call_set_name(&set, names, sizeof names);
    assert_string_equal(names, "read, rseq, clone3, getrandom, number 400");
}

/* Noise of 0 to 31 ticks, and one sample in 50 interrupted for up to a million. */
static struct welch test_shift(uint64_t *seed, size_t count, uint64_t shift) {
    static uint64_t ticks[4000], sorted[4000];
    static uint8_t classes[4000];
    for (size_t i = 0; i < count; i++) {
        classes[i] = next_random(seed) >> 31;
        ticks[i] = 100 + next_random(seed) % 32 + classes[i] * shift;
        ticks[i] += next_random(seed) % 50 ? 0 : next_random(seed) % 1000000;
    }
    sort_ticks(memcpy(sorted, ticks, count * sizeof *ticks), count);
    return welch_cropped(ticks, classes, sorted, count);
}

TEST(a_shift_of_three_ticks_shows_through_interruptions_and_none_does_not) {
    uint64_t seed = 21;
    for (int trial = 0; trial < 20; trial++) {
        struct welch shifted = test_shift(&seed, 4000, 3);
        assert_true(shifted.t > WELCH_THRESHOLD && shifted.difference > 0);
        assert_true(test_shift(&seed, 4000, 0).t < WELCH_THRESHOLD);
    }
    assert_false(known(test_shift(&seed, WELCH_LEAST, 1000).t));
}
