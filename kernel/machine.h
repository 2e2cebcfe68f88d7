/* What boot/ hands over to the rest of the image. */
#pragma once

#include "kernel/ui/console.h"

/* The bounds of the running image, from linker.ld. */
extern uint8_t image_base[], image_text[], image_rodata[], image_data[], image_end[];

/* For a person who wonders why this plan runs. */
struct plan_origin {
    struct reason source;  /* The file, or where none was found; and the load options, if any were taken. */
    struct reason skipped; /* Load options that were meant for something else. Empty if there are none. */
};

struct machine {
    struct acpi acpi;
    struct arena arena;
    struct console console;
    char firmware[80];
    struct plan_origin origin;
    uint8_t *low_memory; /* WAKE_BYTES below 1 MiB, or NULL. */

    /* Has the firmware call `entry` on another core, and with `wait`, returns only when that has. NULL once the
     * firmware has gone. */
    bool (*start_core)(void *ctx, uint32_t apic_id, void (*entry)(void), bool wait, struct reason *why);
    void *ctx;
};
