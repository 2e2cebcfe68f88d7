/* A 16550 UART, by polling. It obeys the flow control that ACPI states for its console, and waits some seconds at most:
 * after that, a pause is ignored, and bytes that the port will not take wait in the backlog until the line moves again.
 */
#pragma once

#include "kernel/devices/acpi.h"

struct uart {
    uint64_t base; /* 0 for none. */
    unsigned width_bytes;
    unsigned flow;
    bool stalled, held_too_long, paused, has_dropped;
    uint32_t backlog_bytes, first, waiting;
    char *backlog; /* Optional. What does not fit is dropped. */
};

/* Takes `wanted` if its base is not 0; otherwise ACPI's console, and then the first of COM1 to COM4 that answers. */
bool uart_find(struct uart *uart, const struct acpi *acpi, struct uart wanted);
/* A `baud` of 0 means ACPI's rate for its console, and 115200 for any other port. A UART in memory has a clock of its
 * own, so its rate can be changed only if ACPI states the clock or the rate: false if `baud` could not be set. */
bool uart_start(struct uart *uart, const struct acpi *acpi, uint32_t baud);
/* For a sink whose context is the UART. Turns LF into CR LF. */
void uart_write(void *uart, const char *bytes, size_t length);
/* Waits until the last bit has left, the backlog included. On a stalled line it only tries. */
void uart_drain(struct uart *uart);
/* False if no byte is waiting. */
bool uart_read(struct uart *uart, char *byte);
