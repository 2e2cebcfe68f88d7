#include "kernel/measure/report/render.h"

#include "kernel/measure/report/machine_facts.h"
#include "kernel/measure/report/render_text.h"

/* Enough for any one row with its histogram, and for the remarks when the view is closed. */
#define SPARE_BYTES (128 * KIB)

void renderer_init(struct renderer *renderer, struct sink sink, unsigned wishes) {
    memset(renderer, 0, offsetof(struct renderer, held_memory));
    renderer->sink = sink;
    renderer->wishes = wishes;
    renderer->tsc_hz = renderer->core_hz_low = renderer->core_hz_high = UNKNOWN;
    renderer->held.arena = (struct arena){renderer->held_memory, sizeof renderer->held_memory};
    renderer->last.arena = (struct arena){renderer->last_memory, sizeof renderer->last_memory};
    renderer->held.names_all = wishes & RENDER_VERBOSE;
    renderer->layout =
        (struct layout){&renderer->held, .verbose = wishes & RENDER_VERBOSE, .histograms = wishes & RENDER_HISTOGRAMS,
                        .noise = section_add(&renderer->last, PLACE_HEAD, "")};
}

static void say_if_cut(const struct renderer *renderer, const struct view *view) {
    if (view->arena.refused)
        sink_line(&renderer->sink, "  There is more than the text has room for; the page has it all.");
}

static void release(struct renderer *renderer) {
    view_close(&renderer->held);
    render_view(&renderer->sink, &renderer->held, &renderer->begun);
    say_if_cut(renderer, &renderer->held);
    view_clear(&renderer->held);
    renderer->layout.title = NULL;
    if (renderer->has_clocks && !known(renderer->tsc_hz))
        sink_line(&renderer->sink, "  No clock works, so there are ticks but no nanoseconds.");
    renderer->has_clocks = false;
}

/* The results of a race stand among its verdicts. */
static void make_room(struct renderer *renderer, enum view_place place) {
    bool in_race = renderer->held.places[PLACE_VERDICTS].count > 0 && renderer->run.is_race;
    if ((place != renderer->place && !in_race) || arena_free_bytes(&renderer->held.arena) < SPARE_BYTES)
        release(renderer);
    renderer->place = place;
}

static void render_run(struct renderer *renderer, const struct value *run) {
    const struct value *plan = value_get(run, "settings");
    const char *patterns = value_text(plan, "run", "");
    struct layout *layout = &renderer->layout;
    renderer_init(renderer, renderer->sink, renderer->wishes);
    renderer->run = run_terms_of(run);
    renderer->held.names_all = layout->verbose |= value_flag(plan, "verbose");
    layout->histograms |= value_flag(plan, "histograms");
    layout->brief = !renderer->wishes && !layout->verbose && !layout->histograms &&
                    !list_holds(patterns, span_of("*")) && !list_holds(patterns, span_of("timer.*"));
    text_format(renderer->cpu, sizeof renderer->cpu, "%s",
                value_text(value_get(run, "cpu"), "brand", "An unknown CPU"));
    bool is_guest = !text_equal(value_text(run, "hypervisor", "none"), "none") && !value_flag(run, "root_partition");
    bool is_wine = list_holds(value_text(value_get(run, "system"), "os", ""), span_of("Wine"));
    text_format(renderer->system, sizeof renderer->system, "%s%s", is_wine ? "Wine" : machine_system(run),
                is_guest ? " in a VM" : "");
    lay_out_machine(&renderer->held, "", run, layout->brief);
    release(renderer);
}

static void render_clock(struct renderer *renderer, const struct value *clock) {
    make_room(renderer, PLACE_MACHINE);
    renderer->has_clocks = true;
    if (value_flag(clock, "chosen"))
        renderer->tsc_hz = value_number(clock, "tsc_hz");
    if (!renderer->layout.brief)
        layout_clock(&renderer->layout, &renderer->run, clock);
}

void render_finish(struct renderer *renderer) {
    bool brief = renderer->layout.brief;
    release(renderer);
    view_close(&renderer->last);
    if (renderer->layout.noise->blocks.count > 0 && !brief)
        sink_print(&renderer->sink, "\n");
    render_section(&renderer->sink, renderer->layout.noise);
    say_if_cut(renderer, &renderer->last);
    view_clear(&renderer->last);
    renderer->layout.noise = section_add(&renderer->last, PLACE_HEAD, "");
    bool timed = known(renderer->core_hz_low);
    if (brief && renderer->cpu[0] && renderer->begun)
        sink_line(&renderer->sink, "%s%s%s; %s", renderer->cpu, timed ? " at " : "",
                  timed ? clock_words(renderer->core_hz_low, renderer->core_hz_high).text : "", renderer->system);
    renderer->cpu[0] = '\0';
}

static void render_end(struct renderer *renderer, const struct value *end) {
    enum { A_HANDFUL = 8 };
    const struct sink *sink = &renderer->sink;
    bool brief = renderer->layout.brief;
    double ok = value_number(end, "ok"), noisy = value_number(end, "noisy");
    double skipped = value_number(end, "skipped"), failed = value_number(end, "failed");
    render_finish(renderer);
    if (!brief)
        sink_print(sink, "\n");
    if (!brief && known(renderer->core_hz_low))
        sink_line(sink, "The core ran at %.3f to %.3f GHz; the TSC counts at %s GHz.", renderer->core_hz_low / 1e9,
                  renderer->core_hz_high / 1e9, figure(renderer->tsc_hz / 1e9, 3).text);
    if (renderer->run.emulated)
        sink_line(sink, "These timings are emulated: they say nothing of a real CPU, and give no cycles.");
    if (!brief || !renderer->begun || !(ok + noisy <= A_HANDFUL && skipped + failed == 0))
        sink_line(sink, "Done: %s ok, %s noisy, %s skipped, %s failed.", figure(ok, 0).text, figure(noisy, 0).text,
                  figure(skipped, 0).text, figure(failed, 0).text);
}

void render_result(struct renderer *renderer, const struct result *result) {
    enum view_place place = layout_place(&renderer->layout, &renderer->run, result);
    renderer->core_hz_low = smaller(renderer->core_hz_low, result_metric(result, "core_hz_low"));
    renderer->core_hz_high = larger(renderer->core_hz_high, result_metric(result, "core_hz_high"));
    make_room(renderer, place);
    layout_result(&renderer->layout, &renderer->run, result);
    if (place == PLACE_CURVES || place == PLACE_DETAILS || (place == PLACE_COSTS && renderer->layout.histograms))
        release(renderer);
}

/* These take seconds and share no table, so what is held need not wait for them, and be lost with the power. */
static bool starts_a_long_one(const struct value *record) {
    struct span name = span_of(value_text(record, "name", ""));
    return record_is(record, "start") &&
           list_holds("core cores frequency judge memory noise", span_cut(&name, ".", NULL));
}

void render_record(struct renderer *renderer, const struct value *record) {
    const struct result *result = result_view(record);
    struct judgement judgement;
    if (result) {
        render_result(renderer, result);
    } else if (judgement_decode(record, &judgement)) {
        make_room(renderer, PLACE_VERDICTS);
        layout_judgement(&renderer->layout, &renderer->run, &judgement);
    } else if (record_is(record, "explain")) {
        make_room(renderer, PLACE_VERDICTS);
        layout_explanation(&renderer->layout, &renderer->run, record);
    } else if (record_is(record, "run")) {
        render_finish(renderer);
        render_run(renderer, record);
    } else if (record_is(record, "clock")) {
        render_clock(renderer, record);
    } else if (record_is(record, "end")) {
        render_end(renderer, record);
    } else if (record_is(record, "error")) {
        render_finish(renderer);
        sink_paragraph(&renderer->sink, "Error:", 7, "%s", value_text(record, "reason", "no reason given"));
    } else if (renderer->has_clocks || starts_a_long_one(record)) {
        release(renderer);
    }
}
