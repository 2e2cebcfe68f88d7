#include "kernel/devices/uart.h"

#include "kernel/cpu/hw.h"

enum { DATA, INTERRUPT_ENABLE, FIFO_CONTROL, LINE_CONTROL, MODEM_CONTROL, LINE_STATUS, MODEM_STATUS };
enum { DIVISOR_LATCH = 0x80, EIGHT_N_ONE = 3, FIFO_ON = 1, TRIGGER_AT_14 = 0xc0, DTR_AND_RTS = 3 };
enum { HAS_BYTE = 1, CAN_TAKE = 0x20, ALL_SENT = 0x40 };
enum { CLEAR_TO_SEND = 0x10, CARRIER = 0x80, XON = 0x11, XOFF = 0x13 };
/* A poll takes about a microsecond, so this is some seconds: a BMC can stall for that long and still recover. */
enum { FASTEST_BAUD = 115200, POLL_LIMIT = 4000000 };

static uint32_t get(const struct uart *uart, unsigned index) {
    return hw_read(uart->base + (uint64_t)index * uart->width_bytes, uart->width_bytes) & 0xff;
}

static void put(const struct uart *uart, unsigned index, uint32_t value) {
    hw_write(uart->base + (uint64_t)index * uart->width_bytes, uart->width_bytes, value);
}

/* An empty port reads 0xFF, which would pass for "ready". A real one remembers what it is told. */
static bool answers(const struct uart *uart) {
    if (!uart->base || (uart->base >= HW_PORT_LIMIT && !hw_physical(uart->base, PAGE_BYTES)))
        return false;
    uint32_t saved = get(uart, INTERRUPT_ENABLE);
    put(uart, INTERRUPT_ENABLE, 0);
    bool clears = (get(uart, INTERRUPT_ENABLE) & 0xf) == 0;
    put(uart, INTERRUPT_ENABLE, 0xf);
    bool sets = (get(uart, INTERRUPT_ENABLE) & 0xf) == 0xf;
    put(uart, INTERRUPT_ENABLE, saved);
    return clears && sets;
}

bool uart_find(struct uart *uart, const struct acpi *acpi, struct uart wanted) {
    wanted.width_bytes = wanted.base < HW_PORT_LIMIT ? 1 : wanted.width_bytes;
    const struct uart candidates[] = {
        wanted, {acpi->console, acpi->console_width_bytes}, {0x3f8, 1}, {0x2f8, 1}, {0x3e8, 1}, {0x2e8, 1},
    };
    for (size_t i = 0; i < (wanted.base ? 1 : COUNT_OF(candidates)); i++) {
        *uart = candidates[i];
        if (answers(uart))
            return true;
    }
    uart->base = 0;
    return false;
}

static bool wait_for(struct uart *uart, uint32_t status) {
    bool ready = false;
    for (int polls = 0; uart->base && !ready && polls < (uart->stalled ? 1 : POLL_LIMIT); polls++)
        ready = get(uart, LINE_STATUS) & status;
    uart->stalled = !ready;
    return ready;
}

static uint32_t get_divisor(const struct uart *uart) {
    uint32_t line = get(uart, LINE_CONTROL);
    put(uart, LINE_CONTROL, line | DIVISOR_LATCH);
    uint32_t divisor = get(uart, DATA) | get(uart, INTERRUPT_ENABLE) << 8;
    put(uart, LINE_CONTROL, line);
    return divisor;
}

/* 0 to leave it as it is. */
static uint32_t choose_divisor(const struct uart *uart, const struct acpi *acpi, uint32_t baud) {
    bool is_console = uart->base == acpi->console;
    uint32_t stated = is_console ? acpi->console_baud : 0;
    uint32_t wanted = baud ? baud : stated;
    if (is_console && acpi->console_clock_hz && wanted)
        return (uint32_t)((acpi->console_clock_hz + 8ULL * wanted) / (16ULL * wanted));
    if (uart->base >= HW_PORT_LIMIT)
        return baud && stated ? (get_divisor(uart) * stated + baud / 2) / baud : 0;
    return wanted ? FASTEST_BAUD / wanted : !is_console;
}

bool uart_start(struct uart *uart, const struct acpi *acpi, uint32_t baud) {
    if (!uart->base)
        return true;
    uart_drain(uart);
    uart->flow = uart->base == acpi->console ? acpi->console_flow : 0;
    put(uart, INTERRUPT_ENABLE, 0);
    uint32_t divisor = choose_divisor(uart, acpi, baud);
    if (divisor) {
        put(uart, LINE_CONTROL, DIVISOR_LATCH);
        put(uart, DATA, divisor & 0xff);
        put(uart, INTERRUPT_ENABLE, divisor >> 8 & 0xff);
        put(uart, LINE_CONTROL, EIGHT_N_ONE);
    }
    /* We poll, so the trigger means nothing to a real UART. An emulated one takes in that many bytes at a time. */
    put(uart, FIFO_CONTROL, FIFO_ON | TRIGGER_AT_14);
    put(uart, MODEM_CONTROL, DTR_AND_RTS);
    return divisor || !baud;
}

bool uart_read(struct uart *uart, char *byte) {
    if (!uart->base || !(get(uart, LINE_STATUS) & HAS_BYTE))
        return false;
    *byte = (char)get(uart, DATA);
    if (!(uart->flow & FLOW_XON_XOFF) || (*byte != XON && *byte != XOFF))
        return true;
    uart->paused = *byte == XOFF;
    return false;
}

/* Under XON and XOFF, any other byte that arrives while we send is lost. */
static bool is_held(struct uart *uart) {
    uint32_t lines = (uart->flow & FLOW_RTS_CTS ? CLEAR_TO_SEND : 0U) | (uart->flow & FLOW_CARRIER ? CARRIER : 0U);
    if (uart->flow & FLOW_XON_XOFF)
        uart_read(uart, &(char){0});
    return uart->paused || (lines && (get(uart, MODEM_STATUS) & lines) != lines);
}

/* A cable of three wires never says "clear to send", whatever ACPI states. */
static void await_leave(struct uart *uart) {
    bool held = is_held(uart);
    for (int polls = 0; held && !uart->held_too_long && polls < POLL_LIMIT; polls++)
        held = is_held(uart);
    uart->held_too_long = held;
}

static bool send_now(struct uart *uart, char byte) {
    if (!wait_for(uart, CAN_TAKE))
        return false;
    await_leave(uart);
    put(uart, DATA, (uint8_t)byte);
    return true;
}

static void send_backlog(struct uart *uart) {
    while (uart->waiting > 0 && send_now(uart, uart->backlog[uart->first])) {
        uart->first = (uart->first + 1) % uart->backlog_bytes;
        uart->waiting--;
    }
}

void uart_drain(struct uart *uart) {
    send_backlog(uart);
    wait_for(uart, ALL_SENT);
}

static void send(struct uart *uart, char byte) {
    send_backlog(uart);
    if (!uart->base || (uart->waiting == 0 && send_now(uart, byte)))
        return;
    if (uart->waiting < uart->backlog_bytes)
        uart->backlog[(uart->first + uart->waiting++) % uart->backlog_bytes] = byte;
    else
        uart->has_dropped = true;
}

void uart_write(void *uart, const char *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '\n')
            send(uart, '\r');
        send(uart, bytes[i]);
    }
}
