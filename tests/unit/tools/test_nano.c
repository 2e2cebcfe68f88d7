/* Events as they are spelled, nanoBench's event files and its extensions to snippets. */
#include "tests/unit/unit.h"
#include "tools/nano/syntax.h"

static struct reason why;
static struct nano_event events[NANO_EVENTS_LIMIT];

TEST(any_raw_event_reads_as_the_bits_that_it_spells) {
    uint64_t seed = 11;
    for (int trial = 0; trial < 3000; trial++) {
        uint64_t number = next_random(&seed) % 0x1000, umask = next_random(&seed) % 256,
                 cmask = next_random(&seed) % 256;
        uint64_t parts = next_random(&seed) % 8;
        uint64_t bits = (number & 0xff) | number >> 8 << 32 | umask << 8 | cmask << 24 | (parts & 1) << 18 |
                        (parts & 2) << 20 | (parts & 4) << 21;
        char text[3][PMU_EVENT_LIMIT_BYTES];
        struct pmu_event event;
        text_format(text[0], sizeof text[0], trial % 2 ? "%02lX.%02lX%s%s.CMSK=%lu%s" : "%lx.%lx%s%s.cmsk=0x%lx%s",
                    number, umask, parts & 1 ? ".EDG" : "", parts & 2 ? ".AnyT" : "", cmask, parts & 4 ? ".inv" : "");
        text_format(text[1], sizeof text[1], "r%lx", bits);
        pmu_event_spell(&(struct pmu_event){PMU_RAW, bits}, text[2]);
        for (size_t i = 0; i < COUNT_OF(text); i++) {
            assert_true(pmu_event_parse(span_of(text[i]), &event, &why));
            assert_int_equal(event.select, bits);
        }
    }
}

TEST(a_bad_event_is_refused_with_its_cause) {
    static const char *const cases[][2] = {{"cycels", "the nearest is 'cycles'"},
                                           {"1000.00", "up to FFF.FF"},
                                           {"c0.10000", "up to FFF.FF"},
                                           {"c0.", "EVENT.UMASK"},
                                           {"c0.00.", "the part ''"},
                                           {"c0.00.cmsk=256", "the part 'cmsk=256'"},
                                           {"c0.00.edg=0", "the part 'edg=0'"},
                                           {"r4000c0", "bits outside"},
                                           {"r11111111111111111", "no event"}};
    struct pmu_event event;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(pmu_event_parse(span_of(cases[i][0]), &event, &why));
        assert_contains(why.text, cases[i][1]);
    }
}

TEST(an_event_file_gives_names_and_special_events_whatever_its_line_endings) {
    static const char *const endings[] = {"\n", "\r\n", "\r", " \n\n\t"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char text[300];
        const char *end = endings[i];
        size_t count = 0;
        text_format(text, sizeof text,
                    "# A comment%s3C.00 CYCLES%sa1.01.CTR=2%sb7.01.MSR_RSP0=0x10001\tFAR # why%scd.01.TakenAlone X",
                    end, end, end, end);
        assert_true(nano_read_events(span_of(text), events, &count, &why));
        assert_int_equal(count, 4);
        assert_true(span_is(events[0].name, "CYCLES") && span_is(events[1].name, "a1.01.CTR=2") &&
                    span_is(events[2].name, "FAR"));
        assert_true(!events[0].special && !events[1].special && events[2].special && events[3].special);
    }
    assert_false(nano_read_events(span_of("3c.00 A\r\n\r\n3c,00 B"), events, &(size_t){0}, &why));
    assert_contains(why.text, "line 3: ");
}

TEST(nops_and_repeats_expand_and_an_or_stays) {
    static const char *const cases[][2] = {
        {"|1|2 nop", ".byte 0x90;.byte 0x66,0x90; nop"},
        {"a: |10", "a: .byte 0x66,0x66,0x0f,0x1f,0x84,0,0,0,0,0;"},
        {"3*|inc eax|; ret", ".rept 3;inc eax;.endr;; ret"},
        {"2*||1; cld|3 * |std;|4*|clc|", ".rept 2;.byte 0x90;; cld;.endr;.rept 3;std;;.endr;.rept 4;clc;.endr;"},
        {"mov eax, 1|2 # ;|99", "mov eax, 1|2 # ;|99"},
        {"|16", NULL},
        {"|0", NULL},
        {"2*|nop", NULL},
        {"2*|3*|nop||", NULL},
        {"99999999999999999999*|nop|", NULL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *expanded = nano_expand(cases[i][0], &why);
        assert_string_equal(expanded ? expanded : "refused", cases[i][1] ? cases[i][1] : "refused");
        free(expanded);
    }
}

static size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

TEST(any_snippet_that_expands_closes_each_repeat) {
    static const char *const parts[] = {"|", "2*|", "|7", "nop", ";", " ", "3", "*", "\n", "#", ":"};
    uint64_t seed = 12;
    size_t repeats = 0;
    for (int trial = 0; trial < 20000; trial++) {
        char text[64] = "";
        for (uint32_t n = next_random(&seed) % 10; n > 0; n--)
            text_append(text, sizeof text, "%s", parts[next_random(&seed) % COUNT_OF(parts)]);
        char *expanded = nano_expand(text, &why);
        if (expanded) {
            assert_int_equal(occurrences(expanded, ".rept"), occurrences(expanded, ".endr"));
            repeats += occurrences(expanded, ".rept");
        }
        free(expanded);
    }
    assert_true(repeats > 300);
}
