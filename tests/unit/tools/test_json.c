/* One line of JSON to a record. RFC 8259 says what is well formed. */
#include "tests/unit/unit.h"
#include "tools/results/parse.h"
#include "tools/support/tool.h"

static struct record *parse_member(const char *json, struct reason *why) {
    char line[400];
    text_format(line, sizeof line, "{\"type\":\"t\",\"x\":%s}", json);
    return parse_record(line, strlen(line), why);
}

TEST(json_texts_and_numbers_are_decoded) {
    struct record *record =
        parse_member(" { \"text\" : \"\\\"\\\\\\/\\n\\u00e9\\u6e2c\\ud83d\\ude00 \xc3\xa9\", \"no\": null,"
                     "\"big\": 18014398509481984, \"small\": -2.5E-3, \"yes\": true,"
                     "\"points\": [[1, 2.5], [3, -4]], \"list\": [[1, 2], [3]] } ",
                     &(struct reason){0});
    assert_non_null(record);
    const struct value *x = value_get(record->value, "x");
    const struct point *points;
    assert_string_equal(value_text(x, "text", ""), "\"\\/\n\xc3\xa9\xe6\xb8\xac\xf0\x9f\x98\x80 \xc3\xa9");
    assert_true(!value_get(x, "no") && value_flag(x, "yes"));
    assert_near(value_number(x, "big"), 0x1p54, 0);
    assert_near(value_number(x, "small"), -0.0025, 0);
    assert_true(value_points(x, "points", &points) == 2 && points[0].y == 2.5 && points[1].y == -4);
    assert_int_equal(value_get(x, "list")->kind, VALUE_LIST);
    free(record);
}

TEST(json_that_is_not_well_formed_is_damaged) {
    static const char *const cases[] = {
        "[1 2]", "[1,,2]", "[1,]", "[[1,2][3,4]]", "{\"a\" 1}", "{\"a\":1,}",  "{\"a\"}",     "{1:2}",
        "1:2",   "1}{",    "tru",  "nulL",         "1.2.3",     "0x10",        "01",          "1.",
        "-.5",   "-",      "1e",   "1e999",        "-inf",      "\"\\u0000\"", "\"\\ud83d\"", "\"\\x41\"",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reason why = {""};
        struct record *record = parse_member(cases[i], &why);
        assert_string_equal(record ? cases[i] : "refused", "refused");
        assert_contains(why.text, "a record is ");
    }
}

TEST(json_that_is_nested_deeply_is_refused_before_it_is_all_read) {
    const size_t depth = 400000;
    char *json = allocate(2 * depth + 1, 1);
    struct reason why;
    memset(json, '[', depth);
    memset(json + depth, ']', depth);
    char *line = allocate_text("{\"type\":\"t\",\"x\":%s}", json);
    assert_null(parse_record(line, strlen(line), &why));
    assert_contains(why.text, "nested too deeply");
    free(line);
    free(json);
}

TEST(a_result_of_many_short_values_is_decoded_whole) {
    static struct capture line;
    struct sink sink = capture_sink(&line);
    sink_print(&sink, "{\"type\":\"result\",\"counters\":[{}");
    for (int i = 1; i < 3000; i++)
        sink_print(&sink, ",{}");
    sink_print(&sink, "]}");
    struct record *record = parse_record(line.text, line.length, &(struct reason){0});
    assert_int_equal(record->result->counters.count, 3000);
    free(record);
}
