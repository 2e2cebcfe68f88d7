/* The UEFI entry point: the steps from the firmware to a report. */
#include "boot/load_plan.h"
#include "kernel/bare.h"
#include "kernel/cpu/control.h"
#include "kernel/measure/run.h"

static struct firmware firmware;
static struct plan plan;
static struct machine machine;

static uint32_t setting_or_zero(enum setting_id id) {
    return (uint32_t)larger(plan_number(&plan, id), 0);
}

static void start_console(void) {
    console_start(&machine.console, &machine.acpi, setting_or_zero(SETTING_BAUD));
}

/* Waits for a key, because the firmware would go on to the next boot option and wipe the message. */
static EFI_STATUS refuse(const struct sink *screen, const struct reason *why) {
    sink_paragraph(screen, "baretick:", 10, "%s", why->text);
    start_console();
    console_error(&machine.console, why->text);
    firmware_finish(&firmware, plan_text(&plan, SETTING_AFTER));
    sink_line(screen, "Nothing was measured. Press a key to return to the firmware.");
    firmware_await_key(&firmware);
    return EFI_ABORTED;
}

/* GNU-EFI's start-up code calls this with the System V convention. */
EFI_STATUS efi_main(EFI_HANDLE image, EFI_SYSTEM_TABLE *system);
EFI_STATUS efi_main(EFI_HANDLE image, EFI_SYSTEM_TABLE *system) {
    struct reason why;
    firmware = (struct firmware){.image = image, .system = system};
    struct sink screen = firmware_screen(&firmware);
    firmware_disarm_watchdog(&firmware);
    firmware_name(&firmware, machine.firmware, sizeof machine.firmware);
    acpi_read(firmware_rsdp(&firmware), &machine.acpi);

    bool has_plan = load_plan(&firmware, &plan, &why);
    bool has_serial = uart_find(&machine.console.uart, &machine.acpi, setting_or_zero(SETTING_SERIAL));
    if (!has_plan || !firmware_reserve_arena(&firmware, &machine.arena, &why))
        return refuse(&screen, &why);
    if (has_serial)
        sink_line(&screen, "baretick " BARETICK_VERSION " is measuring. The report goes to the serial port at 0x%lx.",
                  machine.console.uart.base);
    else
        sink_line(&screen, "baretick found no serial port, so its report will go nowhere. See the serial setting.");

    bool left = firmware_leave(&firmware, &why);
    start_console();
    if (left)
        bare_run(&machine, &plan);
    else
        console_error(&machine.console, why.text);
    firmware_finish(&firmware, plan_text(&plan, SETTING_AFTER));
    halt_forever();
}
