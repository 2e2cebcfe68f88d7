/* Runs code on another core through the firmware's MP Services, so that the firmware stays in charge of its cores. */
#include "boot/firmware.h"

/* PI specification 1.8, volume 2, section 13.4. GNU-EFI does not declare it. SwitchBSP is of no use: OVMF reports
 * success and then resets. */
struct mp_services;
struct processor {
    uint64_t apic_id;
    uint32_t flags, location[3], extended_location[6];
};
struct mp_services {
    EFI_STATUS(EFIAPI *count)(struct mp_services *self, UINTN *all, UINTN *enabled);
    EFI_STATUS(EFIAPI *describe)(struct mp_services *self, UINTN number, struct processor *out);
    void *start_all;
    EFI_STATUS(EFIAPI *start)
    (struct mp_services *self, void(EFIAPI *procedure)(void *), UINTN number, EFI_EVENT done,
     UINTN timeout_microseconds, void *argument, BOOLEAN *finished);
};

/* Firmware looks for cores that have finished ten times a second. */
enum { BUSY_ATTEMPTS = 2000, BUSY_MICROSECONDS = 1000 };

static void EFIAPI call_entry(void *entry) {
    ((void (*)(void))(uintptr_t)entry)();
}

static bool find_number(struct mp_services *services, uint32_t apic_id, UINTN *number) {
    UINTN all = 0, enabled;
    struct processor processor;
    services->count(services, &all, &enabled);
    for (*number = 0; *number < all; ++*number)
        if (!EFI_ERROR(services->describe(services, *number, &processor)) && processor.apic_id == apic_id)
            return true;
    return false;
}

bool processors_start(void *ctx, uint32_t apic_id, void (*entry)(void), bool wait, struct reason *why) {
    static EFI_EVENT done; /* Nobody waits on it, but without one the call does not return early. */
    const struct firmware *firmware = ctx;
    const EFI_BOOT_SERVICES *boot = firmware->system->BootServices;
    struct mp_services *services = firmware_protocol(
        firmware, NULL, (EFI_GUID){0x3fdda605, 0xa76e, 0x4f46, {0xad, 0x29, 0x12, 0xf4, 0x53, 0x1b, 0x3d, 0x08}});
    UINTN number;
    if (!services)
        return fail(why, "the firmware has no MP Services");
    if (!find_number(services, apic_id, &number))
        return fail(why, "the firmware knows no CPU with APIC ID %u", apic_id);
    if (!wait && !done && EFI_ERROR(boot->CreateEvent(0, 0, NULL, NULL, &done)))
        return fail(why, "the firmware has no memory for an event");
    EFI_STATUS status = EFI_NOT_READY;
    for (int attempt = 0; attempt < BUSY_ATTEMPTS && status == EFI_NOT_READY; attempt++) {
        if (attempt > 0)
            boot->Stall(BUSY_MICROSECONDS);
        status = services->start(services, call_entry, number, wait ? NULL : done, 0, (void *)(uintptr_t)entry, NULL);
    }
    return !EFI_ERROR(status) || fail(why, "the firmware refused (status 0x%lx)", status);
}
