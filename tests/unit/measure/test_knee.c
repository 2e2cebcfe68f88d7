/* Knees: in curves that were recorded on an Ice Lake guest, and in curves whose truth is known. */
#include <math.h>

#include "kernel/measure/stats/knee.h"
#include "tests/unit/unit.h"
#include "tools/results/parse.h"
#include "tools/support/tool.h"

static struct point curve[KNEE_CURVE_LIMIT];
static struct knee knees[KNEE_LIMIT];

static size_t load_recording(const char *name) {
    size_t length, count = 0;
    char *text = read_file("tests/samples/core-curves.jsonl", MIB, &length);
    assert_non_null(text);
    for (struct span rest = {text, length}; rest.length > 0 && count == 0;) {
        struct span line = span_cut_line(&rest);
        struct record *record = parse_record(line.start, line.length, &(struct reason){0});
        if (text_equal(record->result->name, name))
            FOR_EACH_ITEM (point, record->result->series)
                curve[count++] = *point;
        free(record);
    }
    free(text);
    assert_true(count > 0);
    return count;
}

/* The sizes are Intel's for Sunny Cove, but for the return stack, whose 16 is that of the cores before it. */
TEST(recorded_curves_have_their_knees_at_the_published_sizes) {
    static const struct {
        const char *name;
        double share;
        size_t knees;
        double first;
    } cases[] = {{"core.reorder-buffer", KNEE_MIDDLE, 1, 352 - 2},
                 {"core.store-queue", KNEE_MIDDLE, 1, 72},
                 {"core.return-stack", KNEE_FOOT, 1, 16},
                 {"core.op-cache", KNEE_FOOT, 1, 2304},
                 {"core.tlb", KNEE_FOOT, 2, 64}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(find_knees(curve, load_recording(cases[i].name), cases[i].share, knees) >= cases[i].knees);
        assert_near(curve[knees[0].index].x, cases[i].first, 0.03 * cases[i].first);
        assert_true(knees[0].is_step || cases[i].share != KNEE_MIDDLE);
    }
    assert_near(curve[knees[1].index].x, 2048, 0.1 * 2048);
    struct line_fit fit = fit_line(curve, curve, load_recording("core.front-end-width"));
    assert_near(1 / fit.slope, 5, 0.05);
    assert_true(fit.doubt < 0.01);
}

TEST(neither_side_of_a_recorded_step_has_a_knee_of_its_own) {
    static const char *const names[] = {"core.reorder-buffer", "core.store-queue", "core.integer-registers",
                                        "core.vector-registers"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t count = load_recording(names[i]);
        assert_int_equal(find_knees(curve, count, KNEE_MIDDLE, knees), 1);
        size_t before = knees[0].index - 2, after = knees[0].index + 3;
        assert_int_equal(find_knees(curve, before, KNEE_MIDDLE, knees), 0);
        assert_int_equal(find_knees(curve + after, count - after, KNEE_MIDDLE, knees), 0);
    }
}

/* A miss, the fillers' own time, a second miss past `size`, up to `scatter` either way, and some spikes and one dip. */
static size_t make_curve(uint64_t *seed, double size, double scatter) {
    size_t count = 0;
    double per_filler = 0.1 * random_share(seed);
    for (int x = 16; x <= 1024; x += x < 128 ? 8 : x < 512 ? 16 : 32) {
        double y =
            (100 + per_filler * x + (x > size ? 90 : 0)) * (1 + scatter * (random_share(seed) - random_share(seed)));
        curve[count] = (struct point){x, count % 7 == 3 && fabs(x - size) > 64 ? y * (1 + random_share(seed)) : y};
        count++;
    }
    size_t dip = 7 * (next_random(seed) % 7) + 6;
    curve[dip].y *= fabs(curve[dip].x - size) > 64 ? 0.5 : 1;
    return count;
}

TEST(a_step_is_found_through_scatter_and_scatter_alone_is_no_knee) {
    uint64_t seed = 5;
    for (int trial = 0; trial < 500; trial++) {
        double size = 60 + 640 * random_share(&seed);
        size_t count = make_curve(&seed, size, 0.04 * random_share(&seed));
        assert_int_equal(find_knees(curve, count, KNEE_MIDDLE, knees), 1);
        assert_true(curve[knees[0].index].x <= size && size < curve[knees[0].index + 1].x && knees[0].is_step);
        count = make_curve(&seed, INFINITY, 0.5 * random_share(&seed));
        assert_int_equal(find_knees(curve, count, KNEE_MIDDLE, knees), 0);
    }
}

TEST(a_curve_that_is_short_or_has_a_gap_has_no_knee) {
    uint64_t seed = 1;
    size_t count = make_curve(&seed, 30, 0);
    assert_int_equal(find_knees(curve, 4, KNEE_MIDDLE, knees), 0);
    assert_false(known(fit_line(curve, curve, 3).slope));
    curve[count / 2].y = UNKNOWN;
    assert_int_equal(find_knees(curve, count, KNEE_MIDDLE, knees), 0);
}
