/* Performance counters from the plan to the record: the ring-0 driver against models of both vendors' PMUs. */
#include "kernel/cpu/pmu.h"
#include "kernel/measure/harness/harness.h"
#include "tests/unit/sim_board.h"
#include "tests/unit/sim_core.h"
#include "tests/unit/sim_pmu.h"
#include "tests/unit/unit.h"

#define SNIPPET "asm-hex = 480fafc0\nbudget = 0.01\n"

static struct sim_core core;
static struct sim_pmu wanted;
static struct sim_pmu_registers found;

static void fit(void) {
    if (wanted.constraints == AS_AMD_15H)
        sim_pmu_bulldozer();
    else
        (wanted.amd ? sim_pmu_amd : sim_pmu_intel)(wanted.version);
    sim_pmu = wanted;
    found = sim_pmu.registers;
}

static void choose(bool amd, unsigned version) {
    sim_board_reset();
    (amd ? sim_pmu_amd : sim_pmu_intel)(version);
    wanted = sim_pmu;
    core = sim_core_default();
    core.fit_pmu = fit;
}

/* Every run has to leave the registers as it found them. */
static const struct value *run(const char *plan) {
    const struct value *result = sim_core_run(&core, plan);
    assert_memory_equal(&sim_pmu.registers, &found, sizeof found);
    return result;
}

static const struct value *counter(const struct value *result, const char *event) {
    FOR_EACH_VALUE (item, value_get(result, "counters"))
        if (value_text_is(item, "event", event))
            return item;
    return NULL;
}

static double count(const struct value *result, const char *event) {
    return value_number(counter(result, event), "value");
}

static void assert_unavailable(const struct value *result, const char *event, const char *reason) {
    assert_null(value_get(counter(result, event), "value"));
    assert_contains(value_text(counter(result, event), "reason", NULL), reason);
}

TEST(every_kind_of_pmu_counts_the_portable_events_and_gives_the_cycles) {
    static const struct {
        bool amd;
        unsigned version;
    } kinds[] = {{false, 1}, {false, 2}, {false, 4}, {false, 5}, {true, 0}, {true, 1}, {true, 2}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        choose(kinds[i].amd, kinds[i].version);
        wanted.near_wrap = true;
        const struct value *result = run(SNIPPET "events = cycles, instructions, branches, branch-misses");
        assert_string_equal(value_text(result, "status", ""), "ok");
        assert_string_equal(value_text(result, "cycles_from", ""), "counter");
        assert_near(value_number(result, "cycles"), 3, 1e-6);
        assert_near(value_number(result, "cycles_by_chains"), 3, 0.02);
        assert_near(count(result, "cycles"), 3, 1e-6);
        assert_near(value_number(counter(result, "cycles"), "high"), 3, 1e-6);
        assert_near(count(result, "instructions"), 2, 0);
        assert_near(count(result, "branches"), 1, 0);
        assert_near(count(result, "branch-misses"), 0, 0);
    }
}

TEST(more_events_than_counters_take_more_passes) {
    for (int amd = 0; amd < 2; amd++) {
        char plan[400] = SNIPPET "unroll = 8\nevents = instructions", event[8];
        for (int mask = 1; mask <= 20; mask++)
            text_append(plan, sizeof plan, ",a1.%02x", mask);
        choose(amd, 2);
        const struct value *result = run(plan);
        for (int mask = 1; mask <= 20; mask++) {
            text_format(event, sizeof event, "a1.%02x", mask);
            assert_near(count(result, event), mask, 0);
        }
        assert_int_equal(sim_pmu.most_enabled, amd ? 6 : 4 + 1);
    }
}

/* Every code, as far as a plan holds them, with the unit mask as the count that it should give. */
static void assert_all_count(uint32_t first, uint32_t last, uint32_t mask, const char *modelled) {
    char plan[2000] = SNIPPET "unroll = 8\nmeasurements = 1\nwarm-up = 0\nevents = cycles", event[8];
    for (uint32_t code = first; code <= last; code++)
        text_append(plan, sizeof plan, ",%02x.%02x", code, mask);
    const struct value *result = run(plan);
    for (uint32_t code = first; code <= last; code++) {
        text_format(event, sizeof event, "%02x.%02x", code, mask);
        if (!list_holds(modelled, (struct span){event, strlen(event) - 3}))
            assert_near(count(result, event), mask, 0);
    }
}

TEST(each_event_goes_to_a_counter_that_can_count_it) {
    choose(false, 5);
    assert_all_count(0x01, 0xff, 0x02, "3c b7 bb c0 c4 c5 c6 c7 c8 cd");
    const struct value *result =
        run(SNIPPET "unroll = 1000\nevents = d1.01, d1.02, d1.04, d1.08, branches, branch-misses, c2.02, "
                    "cache-misses, cycles, instructions, 00.03, 00.04");
    assert_int_equal(sim_pmu.most_enabled, 8 + 4);
    assert_near(count(result, "cache-misses"), 0x41, 0);
    assert_near(count(result, "00.03"), 2.25, 0.001);
    assert_near(count(result, "00.04"), 15, 0.001);

    choose(true, 1);
    wanted.constraints = AS_AMD_15H;
    wanted.flops = FLOPS_NONE;
    assert_all_count(0x00, 0x9f, 0x11, "76");
    assert_all_count(0xc0, 0xdf, 0x01, "c0 c2 c3");
    result = run(SNIPPET "events = 187.01, 188.02, 1c0.03, 1d6.04, e0.01");
    assert_near(count(result, "187.01") + count(result, "188.02") + count(result, "1c0.03") + count(result, "1d6.04"),
                10, 0);
    assert_unavailable(result, "e0.01", "none of this core's counters");
}

TEST(events_with_a_second_register_each_get_their_own_value_there) {
    for (unsigned version = 4; version <= 5; version++) {
        choose(false, version);
        const struct value *result =
            run(SNIPPET "events = a@b7.01.msr_rsp0=0x10001, b@bb.01.msr_rsp1=0x10002, c@b7.01.msr_rsp0=0x10004, "
                        "d@c6.01.msr_pf=0x11, e@cd.01.msr_3f6h=0x20, f@b7.01.msr_rsp0=0x8000000000");
        assert_near(count(result, "a"), 1, 0);
        assert_near(count(result, "b"), 2, 0);
        assert_near(count(result, "c"), 4, 0);
        assert_near(count(result, "d"), 0x11, 0);
        assert_near(count(result, "e"), 0x20, 0);
        assert_unavailable(result, "f", "MSR 0x1a6 faults");
        assert_near(count(run(SNIPPET "unroll = 8\nevents = a1.01, a1.02.takenalone, a1.03"), "a1.02.takenalone"), 2,
                    0);
        assert_int_equal(sim_pmu.most_enabled, 1);
    }
    choose(true, 2);
    assert_unavailable(run(SNIPPET "events = a@b7.01.msr_rsp0=1"), "a", "Intel's");
}

TEST(events_that_are_meant_for_another_cpu_are_refused) {
    choose(false, 5);
    assert_near(count(run(SNIPPET "events = uops@0e.01\nevent-cpu = Tiger Lake"), "uops"), 1, 0);
    const struct value *result = run(SNIPPET "events = uops@0e.01, instructions\nevent-cpu = zen4");
    assert_unavailable(result, "uops", "meant for zen4, and this CPU is icelake");
    assert_near(count(result, "instructions"), 2, 0);
}

TEST(flops_are_counted_by_whichever_event_passes_the_trial) {
    for (unsigned flops = FLOPS_NONE; flops <= FLOPS_ZEN2; flops++) {
        choose(flops >= FLOPS_ZEN1, 2);
        wanted.flops = flops;
        const struct value *result = run(SNIPPET "events = branches, flops");
        if (flops == FLOPS_NONE)
            assert_unavailable(result, "flops", "no event that counted");
        else
            assert_near(count(result, "flops"), 9, 0);
    }
    choose(true, 1);
    assert_near(count(run(SNIPPET "events = branches, 003.0f"), "003.0f"), 9, 0); /* It skips the odd counter. */
}

TEST(a_pmu_that_does_not_work_is_unavailable_and_never_zero) {
    static const char *const reasons[] = {[PMU_FAULTS] = "faults",
                                          [PMU_DROPS_WRITES] = "does not keep what is written",
                                          [PMU_STANDS_STILL] = "counted each instruction 0.00 times",
                                          [PMU_COUNTS_DOUBLE] = "counted each instruction 2.00 times",
                                          [PMU_HAS_NO_RDPMC] = "while it read a counter"};
    for (unsigned trial = 2 * PMU_FAULTS; trial < 2 * COUNT_OF(reasons); trial++) {
        choose(trial % 2, 2);
        wanted.flaw = trial / 2;
        const struct value *result = run(SNIPPET "events = instructions, flops, a1.01");
        assert_unavailable(result, "instructions", reasons[wanted.flaw]);
        assert_unavailable(result, "flops", reasons[wanted.flaw]);
        assert_string_equal(value_text(result, "cycles_from", ""), "chains");
        assert_near(value_number(result, "cycles"), 3, 0.02);
        assert_contains(kept_text(), "unavailable: instructions, flops, a1.01 (");
    }
    choose(false, 0);
    assert_unavailable(run(SNIPPET "events = cycles"), "cycles", "CPUID reports no counters");
    core.fit_pmu = NULL;
    assert_unavailable(sim_core_run(&core, SNIPPET "events = cycles"), "cycles", "no access");
}

TEST(events_that_a_pmu_lacks_are_named_while_the_rest_count) {
    choose(false, 2);
    const struct value *result =
        run(SNIPPET "events = 1a1.01, a1.02.anyt, a1.03.ctr=7, 00.06.ctr=37, page-faults, a1.05.ctr=3, ref-cycles");
    assert_unavailable(result, "1a1.01", "AMD's");
    assert_unavailable(result, "a1.02.anyt", "faults"); /* Version 2 has no such bit. */
    assert_unavailable(result, "a1.03.ctr=7", "this CPU has 4");
    assert_unavailable(result, "00.06.ctr=37", "fixed counter 5");
    assert_unavailable(result, "page-faults", "only an OS");
    assert_near(count(result, "a1.05.ctr=3"), 5, 0);
    assert_near(count(result, "ref-cycles"), 2.25, 0.001);
    choose(true, 1);
    result = run(SNIPPET "events = 1a1.01, a1.02.anyt, ref-cycles, aperf, mperf");
    assert_near(count(result, "1a1.01"), 1, 0);
    assert_unavailable(result, "a1.02.anyt", "Intel's");
    assert_unavailable(result, "ref-cycles", "no such event");
    assert_near(count(result, "aperf"), 3, 0.001);
    assert_near(count(result, "mperf"), 2.25, 0.001);
    choose(true, 2);
    assert_near(count(run(SNIPPET "events = ref-cycles"), "ref-cycles"), 1, 0); /* The model counts its unit mask. */
}

TEST(counters_that_the_firmware_uses_are_left_running_and_idle_ones_keep_their_counts) {
    choose(false, 4);
    wanted.registers = (struct sim_pmu_registers){.select = {0x4300c5, 0x00a1},
                                                  .count = {7, 0x123456789abc},
                                                  .fixed_count = {0xabcdef012345},
                                                  .fixed_control = 0x20, /* Cycles, in ring 3 only. */
                                                  .global_control = 0x200000001};
    const struct value *result = run(SNIPPET "events = cycles, instructions, a1.01, a1.02, a1.03, a1.04.ctr=0");
    assert_near(count(result, "cycles"), 3, 1e-6);
    assert_near(count(result, "a1.03"), 3, 0);
    assert_unavailable(result, "a1.04.ctr=0", "firmware");
}

TEST(closing_puts_back_what_an_abandoned_benchmark_left) {
    for (int amd = 0; amd < 2; amd++) {
        struct cpu cpu;
        struct gauge gauge;
        struct reason why;
        choose(amd, 2);
        fit();
        cpu_identify(&sim_cpu, &cpu);
        const struct pmu *pmu = pmu_open(&cpu);
        assert_int_equal(pmu->start(&(struct pmu_event){PMU_CYCLES}, RINGS_ALL, &gauge, &why), PMU_STARTED);
        assert_int_equal(pmu->start(&(struct pmu_event){PMU_RAW, SELECT(3, 15)}, RINGS_ALL, &gauge, &why), PMU_STARTED);
        sim_pmu_run((struct sim_work){.cycles = 1000});
        assert_memory_not_equal(&sim_pmu.registers, &found, sizeof found);
        pmu_close();
        pmu_close();
        assert_memory_equal(&sim_pmu.registers, &found, sizeof found);
    }
}

TEST(a_count_of_cycles_is_used_only_where_the_chains_confirm_it) {
    choose(false, 4);
    core.kernel_cycles = 1;
    const struct value *result = run(SNIPPET "events = cycles");
    assert_string_equal(value_text(result, "status", ""), "ok");
    assert_string_equal(value_text(result, "cycles_from", ""), "chains");
    assert_near(value_number(result, "cycles"), 3, 0.02);
    assert_near(count(result, "cycles"), 2, 1e-6);
    assert_contains(kept_text(), "the counter gave 2.00 cycles");
    result = run(SNIPPET "timer = rdpmc");
    assert_string_equal(value_text(result, "status", ""), "noisy");
    assert_contains(value_text(result, "reason", NULL), "the counter gives 2.00 cycles, but the reference chains give");

    choose(false, 4);
    assert_string_equal(value_text(run(SNIPPET "cycles-from = chains"), "cycles_from", ""), "chains");
    core.imul_cycles = 3.5;
    assert_null(value_get(run(SNIPPET), "cycles"));
}

/* An OS that counts user code only, and from some look on lends the counters to others. */
static struct {
    struct pmu *driver;
    uint64_t looks, lends_after;
    bool evicted;
} os;

static enum pmu_answer os_start(const struct pmu_event *event, enum rings rings, struct gauge *out,
                                struct reason *why) {
    enum pmu_answer answer = os.driver->start(event, rings, out, why);
    out->user_only = true;
    return answer;
}

static bool os_look(size_t index, struct snapshot *out) {
    out->missed_ns = ++os.looks > os.lends_after ? os.looks : 0;
    return !os.evicted;
}

static struct pmu *under_an_os(struct pmu *driver) {
    static struct pmu pmu;
    os.driver = driver;
    pmu = (struct pmu){os_start, driver->stop_all, os_look};
    return &pmu;
}

TEST(an_event_that_an_os_took_off_its_counter_gets_a_reason_and_the_result_stands) {
    choose(false, 4);
    core.wrap_pmu = under_an_os;
    os.lends_after = UINT64_MAX;
    assert_near(count(run(SNIPPET "events = instructions"), "instructions"), 2, 0);
    assert_contains(kept_text(), "(user code only)");
    for (const char *const *shape = (const char *[]){"", "unroll = 100\nmeasurements = 200", NULL}; *shape; shape++) {
        char plan[200];
        text_format(plan, sizeof plan, SNIPPET "events = branches\n%s", *shape);
        os.lends_after = os.looks + 150; /* After the self-test. */
        const struct value *result = run(plan);
        assert_unavailable(result, "branches", "took it off its counter");
        assert_near(value_number(result, "cycles"), 3, 0.05);
    }
    os.lends_after = UINT64_MAX;
    os.evicted = true;
    assert_unavailable(run(SNIPPET "events = branches"), "branches", "took it off its counter");
}

TEST(timers_that_read_cycles_report_nothing_as_ticks) {
    static const char *const plans[] = {SNIPPET "timer = rdpmc", SNIPPET "timer = rdpmc-cpuid", SNIPPET "timer = rdpru",
                                        SNIPPET "timer = rdpmc\nonce = yes", "run = timer.rdpmc"};
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        choose(true, 2);
        const struct value *result = run(plans[i]);
        struct span key;
        for (struct span rest = span_of("ticks ns min median max histogram"); span_next_word(&rest, &key);)
            FOR_EACH_VALUE (field, result)
                assert_false(span_is(key, field->key));
        double copies = value_number(result, "copies");
        assert_near(value_number(value_get(result, "in_cycles"), "min"), 82 + 3 * copies, 0);
        assert_near(copies > 0 ? value_number(result, "cycles") : 3, 3, 1e-6);
        assert_contains(kept_text(), "in cycles:");
    }
    assert_near(value_number(run(SNIPPET "timer = rdpmc\nsamples = 77"), "samples"), 77, 0);
    assert_contains(value_text(run("run = judge.ensembles\ntimer = rdpmc"), "reason", NULL), "measured in ticks");
    wanted.flaw = PMU_DROPS_WRITES;
    const struct value *result = run(SNIPPET "timer = rdpmc");
    assert_string_equal(value_text(result, "status", ""), "skipped");
    assert_contains(value_text(result, "reason", NULL), "the rdpmc timer is unavailable: there is no working PMU");
}

TEST(a_fixed_shape_follows_nanobenchs_arithmetic) {
    choose(false, 4);
    core.squared_cycles = 0.001;
    const struct value *result = run(SNIPPET "unroll = 100\nloops = 10\nevents = cycles, instructions\nreadings = yes");
    /* 1000 copies take 3000 + 1000 cycles, and 2000 take 6000 + 4000. */
    assert_near(count(result, "cycles"), 6, 0);
    assert_near(value_number(counter(result, "cycles"), "total"), 6000, 0);
    assert_near(value_number(result, "cycles_by_chains"), 6, 0.05);
    assert_near(value_number(value_get(result, "tick_difference"), "value"), 6 * SIM_TSC_HZ / core.core_hz, 0.03);
    const struct point *readings;
    assert_int_equal(value_points(counter(result, "instructions"), "readings", &readings), 10);
    assert_near(readings[9].y - readings[9].x, 2000, 0);
    assert_near(count(run(SNIPPET "unroll = 1000\nbasic-mode = yes\nevents = cycles"), "cycles"), 4, 0);
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

TEST(each_aggregate_is_what_its_name_says) {
    static const struct {
        const char *name;
        size_t first, last; /* Of twelve sorted samples, those whose mean it is. */
    } aggregates[] = {{"avg", 2, 9}, {"median", 6, 6}, {"min", 0, 0}, {"max", 11, 11}};
    for (size_t i = 0; i < COUNT_OF(aggregates); i++) {
        char plan[200];
        double base[12], longer[12], expected = 0;
        const struct point *readings;
        core = sim_core_default();
        core.sibling_most = core.snippet_suffers = true;
        text_format(plan, sizeof plan, SNIPPET "unroll = 500\nmeasurements = 12\nreadings = yes\naggregate = %s",
                    aggregates[i].name);
        const struct value *difference = value_get(sim_core_run(&core, plan), "tick_difference");
        assert_int_equal(value_points(difference, "readings", &readings), COUNT_OF(base));
        for (size_t n = 0; n < COUNT_OF(base); n++) {
            base[n] = readings[n].x;
            longer[n] = readings[n].y;
        }
        qsort(base, COUNT_OF(base), sizeof *base, by_size);
        qsort(longer, COUNT_OF(base), sizeof *base, by_size);
        for (size_t n = aggregates[i].first; n <= aggregates[i].last; n++)
            expected += (longer[n] - base[n]) / (double)(aggregates[i].last - aggregates[i].first + 1);
        assert_near(value_number(difference, "value"), expected / 500, 1e-5);
        assert_near(value_number(difference, "low"), (longer[0] - base[11]) / 500, 1e-5);
        assert_near(value_number(difference, "high"), (longer[11] - base[0]) / 500, 1e-5);
    }
}
