/* The image's output: the serial port, the screen, and the stick.
 *
 * On the serial line each record leaves at once, marked, so that a run which dies loses nothing that it finished. Its
 * text is held back until the end, so that a person at the terminal sees one report with no records inside it. The
 * firmware's own console is used only where we have neither, so nothing shows twice where it mirrors one of them. */
#pragma once

#include "kernel/devices/uart.h"
#include "kernel/measure/report/progress.h"
#include "kernel/measure/report/render.h"
#include "kernel/ui/screen.h"

/* For the text of a run. Of a longer one, the screen keeps the end. */
#define TRANSCRIPT_BYTES (2 * MIB)

struct console {
    struct uart uart;     /* Started. */
    struct screen screen; /* Opened. */
    struct sink last_resort;
    /* Optional. Keeps a record and its text. Not called again in a run once it has failed. */
    bool (*save)(void *ctx, const struct value *record, struct span text, struct reason *why);
    void *save_ctx;
    struct reason not_saved; /* Empty while all is well. */

    struct renderer renderer;
    char *text;
    size_t capacity, length, sent;
    size_t unsaved; /* Text that came with a progress record, which is saved with the next of another type. */
    size_t top;     /* Where the screen begins in `text` while a run is under way. */
    struct progress progress;
    char status[SCREEN_COLUMNS_LIMIT];
};

/* Also starts a new report. */
void console_begin(struct console *console, char *text, size_t capacity);
/* Stops all use of the firmware. */
void console_leave_firmware(struct console *console);

void console_emit(struct console *console, const struct value *record);
/* Ends the run with an `error` record. */
void console_error(struct console *console, const char *message);
/* Adds a paragraph to the report, and shows it at once. */
void console_say(struct console *console, const char *format, ...) PRINTF_LIKE(2);
/* A line for a person at the serial port, outside the report. */
void console_tell_terminal(struct console *console, const char *line);
/* Shows the last page of the report. */
void console_show_end(struct console *console, const char *status);

static inline struct span console_text(const struct console *console) {
    return (struct span){console->text, console->length};
}
