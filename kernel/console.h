/* The image's output. Each record leaves at once, marked, so that a run which dies loses nothing that it finished.
 * Its text is held back until the end, so that a person at the terminal sees one report with no records inside it. */
#pragma once

#include "kernel/devices/uart.h"
#include "kernel/measure/render.h"

struct console {
    struct uart uart;
    struct renderer renderer;
    size_t held_bytes;
    char held[128 * KIB];
};

/* `uart` must have been found first. */
void console_start(struct console *console, const struct acpi *acpi, uint32_t baud);
void console_emit(struct console *console, const struct value *record);
/* Ends the run with an `error` record. */
void console_error(struct console *console, const char *message);
