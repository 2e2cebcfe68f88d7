#include "kernel/ui/console.h"

#include "kernel/cpu/hw.h"
#include "kernel/measure/base/maths.h"
#include "kernel/measure/record/wire.h"
#include "kernel/ui/banner.h"

static struct sink terminal(struct console *console) {
    bool has_nothing = !console->uart.base && !screen_works(&console->screen);
    return has_nothing && console->last_resort.write ? console->last_resort : (struct sink){uart_write, &console->uart};
}

static void release_text(struct console *console) {
    struct sink sink = terminal(console);
    sink.write(sink.ctx, console->text + console->sent, console->length - console->sent);
    console->sent = console->length;
}

static void add_text(void *ctx, const char *bytes, size_t length) {
    struct console *console = ctx;
    length = smaller_size(length, console->capacity - console->length);
    memcpy(console->text + console->length, bytes, length);
    console->length += length;
}

/* An eighth of the transcript is far more than the text of any one record. */
static void make_room(struct console *console) {
    if (console->capacity - console->length >= console->capacity / 8)
        return;
    release_text(console);
    struct span kept = {console->text + console->length / 2, console->length - console->length / 2};
    span_cut(&kept, "\n", NULL);
    memmove(console->text, kept.start, kept.length);
    console->length = console->sent = kept.length;
    console->top = 0;
}

void console_begin(struct console *console, char *text, size_t capacity) {
    console->text = text;
    console->capacity = capacity;
    console->length = console->sent = console->top = console->unsaved = 0;
    console->progress = (struct progress){0};
    console->not_saved.text[0] = '\0';
    console->status[0] = '\0';
    uart_write(&console->uart, "\n", 1); /* The firmware may have left its cursor in mid-line. */
    renderer_init(&console->renderer, (struct sink){add_text, console}, RENDER_MACHINE);
}

void console_leave_firmware(struct console *console) {
    console->save = NULL;
    console->last_resort = (struct sink){0};
    if (console->screen.present)
        console->screen.panes = 0;
}

static void show_last_page(struct console *console) {
    size_t lines = screen_count_lines(&console->screen, console_text(console));
    screen_show(&console->screen, console_text(console),
                lines - smaller_size(lines, screen_page_lines(&console->screen)), SCREEN_NO_LINE, console->status);
}

void console_show_end(struct console *console, const char *status) {
    text_format(console->status, sizeof console->status, " %s", status);
    console->screen.done = 0;
    show_last_page(console);
}

/* The text moves up a third of a pane at a time, which spares redrawing all of it for each new line. */
static void show_newest(struct console *console) {
    struct screen *screen = &console->screen;
    struct span shown = {console->text + console->top, console->length - console->top};
    size_t lines = screen_count_lines(screen, shown), page = screen_page_lines(screen);
    if (lines > page)
        shown = screen_skip_lines(screen, shown, lines - page + screen->rows / 3);
    console->top = console->length - shown.length;
    screen_show(screen, shown, 0, SCREEN_NO_LINE, console->status);
}

static void show_progress(struct console *console, const struct value *record) {
    char time[TEXT_COLUMNS] = "";
    double now = (double)hw_ticks() / console->renderer.tsc_hz;
    progress_record(&console->progress, record, now);
    progress_describe_time(&console->progress, now, time, sizeof time);
    if (record_is(record, "start"))
        text_format(console->status, sizeof console->status, " %.0f of %.0f: %s, %s%s", value_number(record, "number"),
                    value_number(record, "of"), value_text(record, "name", "?"), value_text(record, "timer", "?"),
                    time);
    else
        text_format(console->status, sizeof console->status, " %s%s", console->progress.doing, time);
    console->screen.done = console->progress.share;
    show_newest(console);
}

static void save(struct console *console, const struct value *record, size_t text_from) {
    struct span text = {console->text + text_from, console->length - text_from};
    if (!console->save || console->not_saved.text[0] ||
        console->save(console->save_ctx, record, text, &console->not_saved))
        return;
    banner_set(&console->screen, BANNER_RESULTS, "NOT saved: %s", console->not_saved.text);
    if (!record_is_last(record))
        sink_paragraph(&console->renderer.sink, "Not saved", 12, "%s. The run goes on.", console->not_saved.text);
}

void console_emit(struct console *console, const struct value *record) {
    make_room(console);
    size_t text_from = console->length - console->unsaved;
    render_record(&console->renderer, record);
    banner_read(&console->screen, record);
    if (record_is(record, "run"))
        console->progress.watch_seconds = value_number(value_get(record, "settings"), "duration");
    console->unsaved = record_is_progress(record) ? console->length - text_from : 0;
    if (record_is_progress(record))
        show_progress(console, record);
    else
        save(console, record, text_from);
    if (record_is_last(record)) {
        release_text(console);
        console_show_end(console, record_is(record, "end") ? "Done." : "Stopped.");
    }
    wire_write_marked(&(struct sink){uart_write, &console->uart}, record);
    uart_drain(&console->uart);
}

void console_error(struct console *console, const char *message) {
    _Alignas(struct value) uint8_t memory[2 * KIB];
    console_emit(console, error_record(&(struct arena){.base = memory, .size_bytes = sizeof memory}, message));
}

void console_say(struct console *console, const char *format, ...) {
    struct reason words;
    FORMAT_INTO(words.text, sizeof words.text, format);
    make_room(console);
    sink_paragraph(&console->renderer.sink, "", 0, "%s", words.text);
    release_text(console);
    uart_drain(&console->uart);
    show_last_page(console);
}

void console_tell_terminal(struct console *console, const char *line) {
    struct sink sink = terminal(console);
    sink_paragraph(&sink, "", 0, "%s", line);
}
