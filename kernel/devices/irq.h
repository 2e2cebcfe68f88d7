/* Masks the board's interrupt controllers: both PICs and every I/O APIC. Pins that deliver an SMI or an NMI are the
 * firmware's business and stay as they are. */
#pragma once

#include "kernel/devices/acpi.h"

struct irq_masks {
    uint32_t saved_pic[2];
    uint64_t masked_pins[IO_APIC_LIMIT][2]; /* One bit for each pin that we masked. */
};

void irq_mask(struct irq_masks *masks, const struct acpi *acpi);
void irq_restore(const struct irq_masks *masks, const struct acpi *acpi);
