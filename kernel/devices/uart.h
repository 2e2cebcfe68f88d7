/* A 16550 UART, for output only, by polling. One that stops taking bytes is dropped, and then output goes nowhere. */
#pragma once

#include "kernel/devices/acpi.h"

struct uart {
    uint64_t base; /* 0 for none. */
    unsigned width_bytes;
};

/* Takes `port` if that is not 0; otherwise ACPI's console, and then the first of COM1 to COM4 that answers. */
bool uart_find(struct uart *uart, const struct acpi *acpi, uint64_t port);
/* A `baud` of 0 leaves ACPI's console as the firmware set it, and means 115200 elsewhere. */
void uart_start(struct uart *uart, const struct acpi *acpi, uint32_t baud);
/* For a sink whose context is the UART. Turns LF into CR LF. */
void uart_write(void *uart, const char *bytes, size_t length);
/* Waits until the last bit has left. */
void uart_drain(struct uart *uart);
