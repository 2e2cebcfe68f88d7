#include "kernel/serve.h"

#include "kernel/measure/plan/plan_syntax.h"
#include "kernel/measure/record/wire.h"
#include "kernel/measure/run/run.h"

/* More than any FIFO holds, in case the line never falls silent. */
enum { DRAIN_LIMIT = 4096 };

static void send(struct server *server, uint32_t run, uint32_t number, enum link_verb verb,
                 const struct value *record) {
    struct link_writer writer;
    struct uart *uart = &server->console->uart;
    link_begin(&writer, (struct sink){uart_write, uart}, run, number, verb);
    if (record)
        wire_write_plain(&writer.payload, record);
    link_end(&writer);
    uart_drain(uart);
}

static struct frame receive(struct server *server) {
    struct frame frame;
    char byte;
    /* Our own answers are passed over, or a line that echoes would have us answer them for ever. */
    while (!uart_read(&server->console->uart, &byte) || link_feed(&server->reader, byte, &frame) != LINK_FRAME ||
           frame.verb == LINK_RECORD || frame.verb == LINK_UNKNOWN || frame.verb == LINK_STORED)
        __builtin_ia32_pause();
    return frame;
}

/* True when the client asks for the record after `last`; false when a new plan comes instead. */
static bool listen(struct server *server, const struct value *last) {
    for (;;) {
        struct frame frame = receive(server);
        bool understood = frame.protocol == LINK_PROTOCOL, current = understood && last && frame.run == server->run;
        if (understood && !current && (frame.verb == LINK_PLAN || frame.verb == LINK_STORE)) {
            server->request = frame;
            return false;
        }
        if (current && frame.verb == LINK_STORE)
            continue;
        if (current && frame.number == server->sent)
            return true;
        if (!current || frame.number + 1 == server->sent)
            send(server, frame.run, frame.number, current ? LINK_RECORD : LINK_UNKNOWN, current ? last : NULL);
    }
}

/* Drops what came in meanwhile: requests that were repeated, or torn by a full FIFO. */
static bool is_cancelled(void *ctx) {
    struct server *server = ctx;
    bool cancelled = false;
    char byte;
    for (int i = 0; i < DRAIN_LIMIT && uart_read(&server->console->uart, &byte); i++) {
        cancelled |= server->half_cancelled && byte == LINK_CANCEL;
        server->half_cancelled = byte == LINK_CANCEL;
    }
    return cancelled;
}

static bool emit(void *ctx, const struct value *record) {
    struct server *server = ctx;
    send(server, server->run, server->sent++, LINK_RECORD, record);
    return listen(server, record);
}

static void copy_settings(struct server *server, const enum setting_id *ids, size_t count, enum source source) {
    for (size_t i = 0; i < count; i++)
        if (plan_text(server->boot_plan, ids[i]))
            plan_set(&server->plan, ids[i], span_of(plan_text(server->boot_plan, ids[i])), source, &(struct reason){0});
}

static char *stored_text(const struct server *server) {
    return (char *)server->arena->base + server->arena->size_bytes;
}

/* False if the whole would leave no memory to run it in. */
static bool store_part(struct server *server) {
    const struct frame *frame = &server->request;
    struct span part = frame->payload;
    size_t length = link_take_number(&part);
    if (frame->run != server->stored.run || length != server->stored.length) {
        if (length > PLAN_WHOLE_LIMIT_BYTES || length > (server->whole_arena_bytes - server->arena->used) / 2)
            return false;
        server->arena->size_bytes = server->whole_arena_bytes - align_up(length, PAGE_BYTES);
        server->stored.run = frame->run;
        server->stored.length = length;
        server->stored.held = 0;
    }
    if (frame->number == server->stored.held && part.length <= length - server->stored.held) {
        memcpy(stored_text(server) + server->stored.held, part.start, part.length);
        server->stored.held += part.length;
    }
    send(server, frame->run, (uint32_t)server->stored.held, LINK_STORED, NULL);
    return true;
}

/* The stick says how the machine is set up, unless the request does; what was settled at boot stays so. */
static bool read_plan(struct server *server, struct reason *why) {
    static const enum setting_id inherited[] = {SETTING_CPU, SETTING_FREQUENCY, SETTING_INTERRUPTS};
    static const enum setting_id settled[] = {SETTING_FIRMWARE, SETTING_COUNTDOWN,    SETTING_AFTER, SETTING_SERIAL,
                                              SETTING_BAUD,     SETTING_SERIAL_WIDTH, SETTING_SERVE};
    struct span text = server->request.payload;
    bool is_stored = server->stored.length > 0 && server->stored.run == server->run;
    if (is_stored)
        text = (struct span){stored_text(server), server->stored.length};
    else
        server->arena->size_bytes = server->whole_arena_bytes;
    server->stored.length = 0;
    if (is_stored && server->stored.held < text.length)
        return fail(why, "only %zu of the plan's %zu bytes arrived", server->stored.held, text.length);
    char *bytes = (char *)text.start;
    for (size_t i = 0; i < text.length; i++)
        bytes[i] = (char)(bytes[i] == LINK_NEWLINE ? '\n' : bytes[i]);
    plan_init(&server->plan);
    copy_settings(server, inherited, COUNT_OF(inherited), SOURCE_DEFAULT);
    copy_settings(server, settled, COUNT_OF(settled), SOURCE_MENU);
    bool read = is_stored ? plan_read_lending(&server->plan, bytes, text.length, why)
                          : plan_read_file(&server->plan, text, why); /* The next frame overwrites the line. */
    return (read && select_check(&server->plan, why)) ||
           fail(why, "the image, which is baretick " BARETICK_VERSION ", refused the plan: %s", why->text);
}

static bool discard(void *ctx, const struct value *record) {
    return false;
}

void serve_begin(struct server *server, struct console *console, const struct plan *boot_plan, struct arena *arena) {
    memset(server, 0, sizeof *server); /* Its memory holds whatever the firmware left there. */
    server->console = console;
    server->boot_plan = boot_plan;
    server->arena = arena;
    server->whole_arena_bytes = arena->size_bytes;
    server->reader = (struct link_reader){server->line, sizeof server->line};
    bare_run(boot_plan, &(struct outlet){.emit = discard}); /* Calibrates now, so that no client waits for it. */
    console_say(console,
                "baretick " BARETICK_VERSION " is serving on the serial port at 0x%lx. Whoever holds that line "
                "can run any code on this machine.",
                console->uart.base);
    console_show_end(console, "Waiting for 'baretick run --on DEVICE'.");
}

void serve_one(struct server *server) {
    struct reason why;
    while (!server->request.verb || (server->request.verb == LINK_STORE && store_part(server)))
        listen(server, NULL);
    bool fits = server->request.verb == LINK_PLAN;
    server->request.verb = 0;
    server->run = server->request.run;
    server->sent = 0;
    text_format(why.text, sizeof why.text, "Serving. Plans received: %zu.", ++server->served);
    console_show_end(server->console, why.text);
    fail(&why, "the plan is too large for this machine's %zu MiB of memory", server->whole_arena_bytes / MIB);
    if (fits && read_plan(server, &why)) {
        bare_run(&server->plan, &(struct outlet){emit, is_cancelled, server});
    } else {
        _Alignas(struct value) uint8_t memory[KIB];
        emit(server, error_record(&(struct arena){.base = memory, .size_bytes = sizeof memory}, why.text));
    }
}
