/* Finds the devices that baretick uses in the ACPI tables. Call it while the firmware's page tables are in force.
 * A table that is cut short or fails its checksum counts as missing. */
#pragma once

#include "kernel/measure/freestanding.h"

enum { IO_APIC_LIMIT = 32 };

/* Addresses are as for hw_read, and 0 means that the tables name none. */
struct acpi {
    bool has_fadt;
    uint64_t pm_timer;
    bool has_hpet_table;
    uint64_t hpet;
    uint64_t console; /* A 16550 that the firmware redirects its console to. */
    unsigned console_width_bytes;
    uint64_t io_apics[IO_APIC_LIMIT];
    size_t io_apic_count;
};

/* `rsdp` may be 0. */
void acpi_read(uint64_t rsdp, struct acpi *out);
