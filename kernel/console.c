#include "kernel/console.h"

#include "kernel/measure/wire.h"

static void release_text(struct console *console) {
    uart_write(&console->uart, console->held, console->held_bytes);
    console->held_bytes = 0;
}

/* The renderer writes whole lines, so making room here never splits one. */
static void hold_text(void *ctx, const char *bytes, size_t length) {
    struct console *console = ctx;
    if (length > sizeof console->held - console->held_bytes)
        release_text(console);
    memcpy(console->held + console->held_bytes, bytes, length);
    console->held_bytes += length;
}

void console_start(struct console *console, const struct acpi *acpi, uint32_t baud) {
    uart_start(&console->uart, acpi, baud);
    uart_write(&console->uart, "\n", 1); /* The firmware may have left its cursor in mid-line. */
    renderer_init(&console->renderer, (struct sink){hold_text, console}, false);
}

void console_emit(struct console *console, const struct value *record) {
    render_record(&console->renderer, record);
    if (record_is(record, "end") || record_is(record, "error"))
        release_text(console);
    wire_write_marked(&(struct sink){uart_write, &console->uart}, record);
    uart_drain(&console->uart);
}

void console_error(struct console *console, const char *message) {
    _Alignas(struct value) uint8_t memory[KIB];
    struct arena arena = {.base = memory, .size_bytes = sizeof memory};
    struct value *record = value_record(&arena, "error");
    value_set_text(record, "reason", message);
    console_emit(console, record);
}
