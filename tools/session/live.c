#include "tools/session/live.h"

#include <sys/time.h>

#include "kernel/measure/record/wire.h"
#include "tools/session/files.h"

/* A run that was cut short is told of as that happens. */
static void ignore(void *ctx, const char *bytes, size_t length) {
}

void live_begin(struct live *live, const struct plan *plan) {
    live->plan = plan;
    live->on_terminal = terminal_is_ours();
    live->renderer = allocate(1, sizeof *live->renderer);
    renderer_init(live->renderer, file_sink(stdout), render_wishes(plan));
    if (live->on_terminal)
        live->progress = (struct progress){file_sink(stderr), plan_number(plan, SETTING_DURATION)};
    live->output = journal_open(plan_text(plan, SETTING_OUTPUT), OUTPUT_RECORDS);
    if (wants_files(plan)) {
        live->kept = allocate(1, sizeof *live->kept);
        runs_begin(live->kept, "this run", (struct sink){ignore});
    }
}

static void save(struct live *live, const struct value *record) {
    struct sink sink = journal_sink(&live->output);
    if (live->output.path)
        wire_write_plain(&sink, record);
    if (live->kept)
        wire_write_plain(&(struct sink){runs_feed, live->kept}, record);
    journal_flush(&live->output, !list_holds("run clock error", span_of(value_text(record, "type", ""))));
}

static double now(void) {
    struct timeval time;
    gettimeofday(&time, NULL);
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

void live_pulse(void *ctx) {
    progress_draw(&((struct live *)ctx)->progress, now());
}

void live_progress(struct live *live, const char *text) {
    progress_wait(&live->progress, text, now());
}

void live_record(void *ctx, const struct value *record) {
    struct live *live = ctx;
    if (record_is_progress(record)) {
        progress_record(&live->progress, record, now());
        return;
    }
    progress_erase(&live->progress);
    if (live->follow && record_is(record, "leak"))
        live->follow(live->plan, (struct value *)record);
    save(live, record);
    const struct result *result = result_view(record);
    if (live->consume)
        live->consume(live->ctx, record, result);
    else if (result)
        render_result(live->renderer, result);
    else
        render_record(live->renderer, record);
    (void)fflush(stdout);
    live->results += result != NULL;
    live->ended |= record_is(record, "end");
    live->fell_short |= (record_is(record, "leak") && !value_text_is(record, "verdict", "none-found")) ||
                        (record_is(record, "versus") && value_text_is(record, "verdict", "differs"));
    if (record_is_last(record))
        live_progress(live, NULL);
    if (result)
        live->fell_short |= result->status == STATUS_FAILED ||
                            (plan_flag(live->plan, SETTING_LEAK) && result->status == STATUS_SKIPPED) ||
                            (plan_flag(live->plan, SETTING_STRICT) && result->status == STATUS_NOISY);
}

enum exit_status live_finish(struct live *live) {
    live_progress(live, NULL);
    render_finish(live->renderer);
    journal_close(&live->output);
    journal_close(&live->log);
    (void)fflush(stdout);
    if (live->kept && live->results > 0 && runs_finish(live->kept)) {
        struct comparison comparison = {0};
        comparison_add_side(&comparison, text_or(plan_text(live->plan, SETTING_OUTPUT), live->kept->name),
                            &live->kept->runs[live->kept->count - 1]);
        comparison_match(&comparison);
        write_files(live->plan, &comparison);
        comparison_free(&comparison);
    }
    return live->ended && !live->fell_short ? EXIT_DONE : EXIT_FELL_SHORT;
}
