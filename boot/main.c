/* The UEFI entry point: the steps from the firmware to a report. */
#include "boot/display.h"
#include "boot/exceptions.h"
#include "boot/keys.h"
#include "boot/load_plan.h"
#include "boot/stick.h"
#include "kernel/cpu/control.h"
#include "kernel/cpu/hw.h"
#include "kernel/crash.h"
#include "kernel/measure/base/maths.h"
#include "kernel/serve.h"
#include "kernel/takeover.h"
#include "kernel/ui/banner.h"
#include "kernel/ui/menu.h"
#include "kernel/ui/pager.h"
#include "kernel/wake.h"

/* How long a mistake stays on the screen of a machine that was told to power off or reboot. */
#define MISTAKE_SECONDS 30
/* How long such a machine waits for a serial line that has stalled with results still to take. */
#define STALL_SECONDS 120

static struct firmware firmware;
static struct machine machine;
static struct console *const console = &machine.console;
static const struct keyboard keyboard = {keys_read, &firmware};
static struct stick stick;
static struct plan boot_plan;

static uint64_t setting_or_zero(enum setting_id id) {
    return (uint64_t)larger(plan_number(&boot_plan, id), 0);
}

static bool save_on_stick(void *ctx, const struct value *record, struct span text, struct reason *why) {
    bool saved = stick_save(ctx, record, text, why);
    if (saved)
        banner_set(&console->screen, BANNER_RESULTS, "on the stick, in results/%s.jsonl and .txt", stick.name);
    return saved;
}

static bool open_console(void) {
    struct uart wanted = {setting_or_zero(SETTING_SERIAL), (unsigned)setting_or_zero(SETTING_SERIAL_WIDTH)};
    char *transcript = firmware_allocate(&firmware, TRANSCRIPT_BYTES + STICK_LINE_BYTES);
    if (!transcript)
        return false;
    bool found = uart_find(&console->uart, &machine.acpi, wanted);
    display_open(&firmware, &console->screen);
    bool baud_set = uart_start(&console->uart, &machine.acpi, (uint32_t)setting_or_zero(SETTING_BAUD));
    console->last_resort = (struct sink){firmware_write, &firmware};
    stick = (struct stick){&firmware, transcript + TRANSCRIPT_BYTES};
    console->save = plan_is(&boot_plan, SETTING_FIRMWARE, "keep") ? save_on_stick : NULL;
    console->save_ctx = &stick;
    console_begin(console, transcript, TRANSCRIPT_BYTES);
    if (wanted.base && !found)
        console_say(console, "No UART answers at 0x%lx, which the serial setting names.", wanted.base);
    if (!baud_set)
        console_say(console, "The baud setting is not in force: this UART's clock is not known.");
    return true;
}

/* Returns for "wait". Asked to shut down, U-Boot hangs, or resets once its boot services have gone. */
static void finish(const char *after) {
    static const char u_boot[] = "Das U-Boot";
    if (text_equal(after, "poweroff") && memcmp(machine.firmware, u_boot, strlen(u_boot)) == 0)
        acpi_power_off(&machine.acpi);
    EFI_RESET_TYPE type = text_equal(after, "reboot") ? EfiResetCold : EfiResetShutdown;
    if (!text_equal(after, "wait"))
        firmware.system->RuntimeServices->ResetSystem(type, EFI_SUCCESS, 0, NULL);
}

/* Waits for a key, because the firmware would go on to the next boot option and wipe the message. */
static EFI_STATUS refuse(const struct reason *why) {
    console_error(console, why->text);
    if (!plan_is(&boot_plan, SETTING_AFTER, "wait") && screen_works(&console->screen))
        keyboard.read(keyboard.ctx, MISTAKE_SECONDS);
    finish(plan_text(&boot_plan, SETTING_AFTER));
    console_say(console, "Nothing was measured. Press a key to return to the firmware.");
    keyboard.read(keyboard.ctx, UNKNOWN);
    exceptions_release();
    display_close(&firmware, &console->screen);
    firmware_free(&firmware, console->text);
    return EFI_ABORTED;
}

static bool check_plan(struct reason *why) {
    bool serves = plan_flag(&boot_plan, SETTING_SERVE);
    if (serves && !console->uart.base)
        return fail(why, "serve = yes needs a serial port, and none was found; see the serial setting");
    if (serves) /* The firmware's own console would take bytes from the line. */
        plan_set(&boot_plan, SETTING_FIRMWARE, span_of("exit"), SOURCE_MENU, why);
    return takeover_has_cpu(&machine.acpi, setting_or_zero(SETTING_CPU), why);
}

static bool reserve_arena(struct reason *why) {
    size_t number = setting_or_zero(SETTING_CPU);
    int node =
        number < machine.acpi.cpu_count ? acpi_node_of_cpu(&machine.acpi, machine.acpi.apic_ids[number]) : NO_NODE;
    return firmware_reserve_arena(&firmware, &machine.acpi.nodes, node, &machine.arena, why);
}

static void say_origin(void) {
    console_say(console, "The plan comes from %s.", machine.origin.source.text);
    if (machine.origin.skipped.text[0])
        console_say(console, "Skipped, as load options that are not baretick's: %s", machine.origin.skipped.text);
}

static void say_saving(void) {
    struct reason why = {"that needs firmware = keep"};
    if (console->save && stick_prepare(&stick, &why)) {
        banner_set(&console->screen, BANNER_RESULTS, "will be saved on the stick");
        console_say(console, "Results will be saved in the folder results.");
    } else {
        banner_set(&console->screen, BANNER_RESULTS, "NOT saved: %s", why.text);
        console_say(console, "Results will not be saved: %s.", why.text);
    }
}

static bool to_console(void *ctx, const struct value *record) {
    console_emit(console, record);
    return true;
}

static void begin_report(void) {
    console_begin(console, console->text, console->capacity);
    console_show_end(console, "Calibrating.");
}

static _Noreturn void run_with_firmware(struct plan *plan, bool attended) {
    machine.start_core = processors_start;
    machine.ctx = &firmware;
    for (;; attended = true) {
        begin_report();
        bare_run(plan, &(struct outlet){.emit = to_console});
        if (console->not_saved.text[0])
            console_say(console, "Not saved: %s.", console->not_saved.text);
        else
            console_say(console, "Saved on the stick as results/%s.jsonl and .txt.", stick.name);
        if (!attended)
            finish(plan_text(plan, SETTING_AFTER));
        keys_forget(&firmware);
        int key = pager_browse(console, &keyboard, "rmbp", "PgUp/PgDn  R run again  M menu  B reboot  P power off");
        if (key == 'm')
            menu_choose(console, &keyboard, &boot_plan, plan, machine.arena);
        else if (key != 'r')
            finish(key == 'b' ? "reboot" : "poweroff");
    }
}

static bool leave_firmware(void) {
    struct reason why;
    if (!console->uart.base && (console->screen.present || !screen_works(&console->screen)))
        console_say(console, "There is no serial port, and no display that works without the firmware, so the report "
                             "will go nowhere. Set firmware = keep.");
    else if (console->screen.present)
        console_say(console, "This display works only through the firmware, so the report goes to the serial port "
                             "alone. firmware = keep would show it here.");
    console_leave_firmware(console);
    bool left = firmware_leave(&firmware, &why);
    uart_start(&console->uart, &machine.acpi, (uint32_t)setting_or_zero(SETTING_BAUD)); /* It may have reset it. */
    begin_report();
    if (!left)
        console_error(console, why.text);
    return left;
}

/* With no firmware the serial line is the only way out for results. */
static void deliver_backlog(void) {
    struct uart *uart = &console->uart;
    if (uart->waiting == 0 && !uart->has_dropped)
        return;
    banner_set(&console->screen, BANNER_RESULTS, "NOT all sent: the serial line stalled");
    console_show_end(console, "Waiting for the serial line.");
    for (uint64_t start = hw_ticks();
         uart->waiting > 0 && (double)(hw_ticks() - start) < STALL_SECONDS * bare_tsc_hz();)
        uart_drain(uart);
    if (uart->waiting == 0 && !uart->has_dropped)
        banner_set(&console->screen, BANNER_RESULTS, "sent on the serial line, after it stalled");
    console_show_end(console, "Done.");
}

static _Noreturn void run_without_firmware(const struct plan *plan, struct server *server) {
    bool left = leave_firmware();
    if (left && server) {
        machine.origin = (struct plan_origin){.source = {"the serial line"}};
        serve_begin(server, console, plan, &machine.arena);
        for (;;)
            serve_one(server);
    }
    console->uart.backlog = stick.line; /* Nothing is saved on the stick any more. */
    console->uart.backlog_bytes = STICK_LINE_BYTES;
    if (left)
        bare_run(plan, &(struct outlet){.emit = to_console});
    deliver_backlog();
    finish(plan_text(plan, SETTING_AFTER));
    pager_cycle(console, bare_tsc_hz());
    halt_forever();
}

/* GNU-EFI's start-up code calls this with the System V convention. */
EFI_STATUS efi_main(EFI_HANDLE image, EFI_SYSTEM_TABLE *system);
EFI_STATUS efi_main(EFI_HANDLE image, EFI_SYSTEM_TABLE *system) {
    struct reason why;
    struct cpu boot_cpu;
    firmware = (struct firmware){.image = image, .system = system};
    firmware_disarm_watchdog(&firmware);
    firmware_name(&firmware, machine.firmware, sizeof machine.firmware);
    acpi_read(firmware_rsdp(&firmware), &machine.acpi);
    cpu_identify(&this_cpu, &boot_cpu);
    acpi_number_cpus(&machine.acpi, boot_cpu.apic_id);

    bool has_plan = load_plan(&firmware, &boot_plan, &machine.origin, &why);
    if (!open_console())
        return EFI_OUT_OF_RESOURCES;
    banner_set(&console->screen, BANNER_CPU, "%s", boot_cpu.brand[0] ? boot_cpu.brand : boot_cpu.vendor);
    crash_prepare(console);
    exceptions_catch(&firmware);
    keys_forget(&firmware);
    say_origin();
    if (!has_plan || !check_plan(&why) || !reserve_arena(&why) ||
        !plan_move_code(&boot_plan, &machine.arena, &why)) /* The owned core sees only the image and the arena. */
        return refuse(&why);
    machine.low_memory = firmware_reserve_low(&firmware, WAKE_BYTES);
    struct plan *plan = ARENA_ARRAY(&machine.arena, struct plan, 1);
    struct server *server = plan_flag(&boot_plan, SETTING_SERVE) ? ARENA_ARRAY(&machine.arena, struct server, 1) : NULL;
    if (!bare_prepare(&machine, &why))
        return refuse(&why);

    *plan = boot_plan;
    if (!server)
        say_saving();
    bool attended = !server && menu_countdown(console, &keyboard, plan) &&
                    menu_choose(console, &keyboard, &boot_plan, plan, machine.arena);
    if (plan_is(plan, SETTING_FIRMWARE, "keep"))
        run_with_firmware(plan, attended);
    run_without_firmware(plan, server);
}
