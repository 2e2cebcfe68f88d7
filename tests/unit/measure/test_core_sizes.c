/* core.reorder-buffer on simulated cores, with the sizes that AMD's optimisation guides give. */
#include <math.h>

#include "tests/unit/sim_core.h"
#include "tests/unit/unit.h"

#include "kernel/measure/harness/harness.h"

extern const struct code first_miss, second_miss;

struct backend {
    double entries, nops_an_entry, integer_registers, vector_registers, stores;
};

static const struct backend zen3 = {256, 1, 192 - 38, 160 - 38, 64}, zen4 = {320, 2.7, 224 - 38, 192 - 38, 64},
                            zen5 = {448, 1, 240 - 40, 430, 104};
static struct backend backend;
static struct sim_core core;
/* A sibling that is awake but idle, which no probe shows, sleeps for this share of each 10 ms. */
static double asleep_share;

/* A sibling has half of everything. The fillers are told apart by their first byte. */
static double cycles_of(const struct program *program, bool shared) {
    struct code body = program->snippet->body;
    if (body.length == 0)
        return 0;
    const uint8_t *fillers = body.bytes + first_miss.length;
    size_t bytes = body.length - first_miss.length - second_miss.length;
    double nops = fillers[0] == 0x90 ? (double)bytes : 0, others = 0, integers = 2, vectors = 0, stores = 0;
    for (size_t at = 0; nops == 0 && at < bytes; at += 4) {
        others++;
        integers += fillers[at] == 0x44;
        vectors += fillers[at] == 0x66;
        stores += fillers[at + 1] == 0x89;
    }
    double share = shared || fmod(100 * core.seconds, 1) >= asleep_share ? 0.5 : 1;
    bool fits = 2 + others + nops / backend.nops_an_entry <= share * backend.entries &&
                integers <= share * backend.integer_registers && vectors <= share * backend.vector_registers &&
                stores <= share * backend.stores;
    return program->shape.loops * ((fits ? 400 : 760) * (1 + 0.1 * random_share(&core.seed)) + (nops + others) / 6);
}

static void choose(struct backend chosen) {
    backend = chosen;
    asleep_share = 1;
    core = sim_core_default();
    core.cycles_of = cycles_of;
    core.threads = 2;
}

static double entries(const char *status, const char *reason) {
    const struct result *result = result_view(sim_core_run(&core, "run = core.reorder-buffer\nbudget = 0.002"));
    assert_string_equal(status_name(result->status), status);
    assert_contains(text_or(result->reason, ""), reason);
    FOR_EACH_ITEM (size, result->metrics)
        assert_true(size->low <= backend.entries && backend.entries <= size->high);
    assert_int_equal(result->series_high.count, result->series.count);
    return result_metric(result, "entries");
}

TEST(the_reorder_buffer_is_found_whether_or_not_nops_share_entries) {
    const struct backend backends[] = {zen3, zen4, zen5};
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        choose(backends[i]);
        assert_near(entries("ok", ""), backend.entries, 0.01 * backend.entries);
    }
}

TEST(a_sibling_that_halves_the_reorder_buffer_is_outwaited_or_named) {
    choose(zen4);
    core.sibling_least = 0.1;
    core.sibling_most = 0.6;
    assert_near(entries("noisy", "sibling"), 160, 2);
    core.sibling_until_seconds = 1.6 * core.seconds; /* Past the middle of a second such run. */
    assert_near(entries("ok", ""), 320, 3);
}

TEST(a_sibling_that_no_probe_shows_never_makes_half_the_buffer_ok) {
    static const double shares[] = {0.03, 0.3};
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        choose(zen5);
        asleep_share = shares[i];
        const struct result *result = result_view(sim_core_run(&core, "run = core.reorder-buffer\nbudget = 0.01"));
        if (result->status == STATUS_OK || asleep_share == 0.3)
            assert_near(result_metric(result, "entries"), 448, 0.08 * 448);
        else
            assert_contains(result->reason, "again");
    }
}

TEST(a_core_whose_reorder_buffer_never_fills_has_no_size) {
    choose((struct backend){1e6, 1, 1e6, 1e6, 1e6});
    assert_false(known(entries("noisy", "no clear knee")));
}
