/* Which of a launch's repetitions counts, and at what clock. The figures are of 1,000 multiplies on an Ice Lake guest
 * whose clock moved between 2.8 and 3.5 GHz. */
#include "kernel/measure/suites/report.h"
#include "tests/unit/unit.h"

enum { ITERATIONS = 250 };

static struct launch launch;

static void begin_launch(void) {
    static char report[4 * KIB];
    *report = '\0';
    launch = (struct launch){.report = report};
}

/* Its loop is in the log of the clock unless `start` is 0. */
static void add_repetition(double ns, double start, double end) {
    text_append(launch.report, 4 * KIB,
                "{\n\"family_index\": 0,\n\"per_family_instance_index\": 0,\n\"run_type\": \"iteration\",\n"
                "\"iterations\": %d,\n\"real_time\": %.3f,\n\"cpu_time\": %.3f,\n\"time_unit\": \"ns\"\n},\n",
                ITERATIONS, ns, ns);
    launch.report_bytes = strlen(launch.report);
    if (start > 0)
        launch.clocks.spans[launch.clocks.count++] = (struct clock_span){ns * ITERATIONS, {start, end}};
}

static void assert_chosen(double ns, double fastest, double slowest) {
    struct span row = report_row(&launch, 0);
    assert_near(row_nanoseconds(row, "cpu_time"), ns, 1e-6);
    assert_near(row_clock(&launch, row).fastest, fastest, 0);
    assert_near(row_clock(&launch, row).slowest, slowest, 0);
}

TEST(the_repetition_of_fewest_cycles_counts_and_not_one_that_caught_a_faster_clock) {
    begin_launch();
    add_repetition(864.86, 0.7995, 0.8117);
    add_repetition(992.25, 1.0011, 1.2038); /* The clock rose and fell again within it. */
    add_repetition(1076.75, 1.0002, 1.0003);
    add_repetition(899.78, 0.9059, 1.0031);
    assert_chosen(1076.75, 1.0002, 1.0003);
}

TEST(a_loop_that_paused_gets_the_range_of_all_that_was_read) {
    begin_launch();
    add_repetition(1076.75, 0, 0);
    launch.clocks = (struct clock_log){2, {{70000, {1.0002, 0.8001}}, {65000, {0.8001, 0.8237}}}};
    assert_chosen(1076.75, 0.8001, 1.0002);
}

TEST(with_no_reading_of_the_clock_the_fastest_repetition_counts) {
    begin_launch();
    add_repetition(1076.75, 0, 0);
    add_repetition(864.86, 0, 0);
    assert_near(row_nanoseconds(report_row(&launch, 0), "cpu_time"), 864.86, 1e-6);
    assert_false(known(row_clock(&launch, report_row(&launch, 0)).fastest));
}

TEST(a_report_that_breaks_off_gives_its_last_whole_row_or_none) {
    begin_launch();
    add_repetition(1076.75, 0, 0);
    size_t first_end = launch.report_bytes - strlen(",\n");
    add_repetition(864.86, 0, 0);
    size_t second_end = launch.report_bytes - strlen(",\n");
    while (launch.report_bytes-- > 0) {
        double ns = row_nanoseconds(report_row(&launch, 0), "cpu_time");
        if (launch.report_bytes < first_end)
            assert_false(known(ns));
        else
            assert_near(ns, launch.report_bytes < second_end ? 1076.75 : 864.86, 1e-6);
    }
}
