#include "boot/firmware.h"

#include "kernel/measure/base/maths.h"

enum { SPARE_DESCRIPTORS = 64, EXIT_ATTEMPTS = 8 };
/* Left to the firmware, in case the stretch that we take is all that it has: it still has files to write. */
#define FIRMWARE_SHARE_BYTES (4 * MIB)
/* U-Boot's map calls its own stack and early tables free, and they lie below this. */
#define LOWEST_ARENA_ADDRESS (16 * MIB)
/* Left alone on both sides of the stack pointer, whatever the map says. */
#define STACK_MARGIN_BYTES MIB
/* Far memory is better than near memory that the default plan does not fit in. */
#define NEAR_ENOUGH_BYTES (64 * MIB)
/* Persistent memory, and CXL or HBM that is kept for a specific purpose: UEFI specification 2.10, section 7.2.3. */
#define MEMORY_NOT_ORDINARY 0x48000U
/* Codes below this belong to the firmware: UEFI specification 2.10, section 7.5.1. */
#define WATCHDOG_CODE 0x10000

void firmware_disarm_watchdog(const struct firmware *firmware) {
    firmware->system->BootServices->SetWatchdogTimer(0, WATCHDOG_CODE, 0, NULL);
}

void firmware_name(const struct firmware *firmware, char *out, size_t capacity) {
    const EFI_SYSTEM_TABLE *system = firmware->system;
    out[0] = '\0';
    for (size_t i = 0; system->FirmwareVendor && system->FirmwareVendor[i] && i < capacity / 2; i++)
        text_append(out, capacity, "%c", system->FirmwareVendor[i] < 0x80 ? system->FirmwareVendor[i] : '?');
    text_append(out, capacity, " 0x%x", system->FirmwareRevision);
}

uint64_t firmware_rsdp(const struct firmware *firmware) {
    static const EFI_GUID newest_first[] = {ACPI_20_TABLE_GUID, ACPI_TABLE_GUID};
    const EFI_CONFIGURATION_TABLE *tables = firmware->system->ConfigurationTable;
    for (size_t kind = 0; kind < COUNT_OF(newest_first); kind++)
        for (size_t i = 0; i < firmware->system->NumberOfTableEntries; i++)
            if (memcmp(&tables[i].VendorGuid, &newest_first[kind], sizeof(EFI_GUID)) == 0)
                return (uintptr_t)tables[i].VendorTable;
    return 0;
}

void firmware_write(void *ctx, const char *bytes, size_t length) {
    SIMPLE_TEXT_OUTPUT_INTERFACE *out = ((const struct firmware *)ctx)->system->ConOut;
    for (size_t i = 0; out && i < length; i++) {
        CHAR16 text[] = {'\r', (uint8_t)bytes[i], 0};
        out->OutputString(out, bytes[i] == '\n' ? text : text + 1);
    }
}

void *firmware_protocol(const struct firmware *firmware, EFI_HANDLE handle, EFI_GUID guid) {
    const EFI_BOOT_SERVICES *services = firmware->system->BootServices;
    void *interface = NULL;
    EFI_STATUS status = handle ? services->HandleProtocol(handle, &guid, &interface)
                               : services->LocateProtocol(&guid, NULL, &interface);
    return EFI_ERROR(status) ? NULL : interface;
}

void *firmware_allocate(const struct firmware *firmware, size_t size_bytes) {
    void *memory;
    return EFI_ERROR(firmware->system->BootServices->AllocatePool(EfiLoaderData, size_bytes, &memory)) ? NULL : memory;
}

void firmware_free(const struct firmware *firmware, void *memory) {
    if (memory)
        firmware->system->BootServices->FreePool(memory);
}

uint8_t *firmware_reserve_low(const struct firmware *firmware, size_t size_bytes) {
    EFI_PHYSICAL_ADDRESS address = 0x9ffff; /* SIPI can name any page below the video memory. */
    EFI_STATUS status = firmware->system->BootServices->AllocatePages(AllocateMaxAddress, EfiLoaderData,
                                                                      size_bytes / PAGE_BYTES, &address);
    return EFI_ERROR(status) ? NULL : (uint8_t *)address;
}

static EFI_STATUS fetch_map(struct firmware *firmware) {
    UINT32 version;
    firmware->map_bytes = firmware->map_capacity;
    return firmware->system->BootServices->GetMemoryMap(&firmware->map_bytes, (EFI_MEMORY_DESCRIPTOR *)firmware->map,
                                                        &firmware->map_key, &firmware->descriptor_bytes, &version);
}

struct stretch {
    uint64_t start, size_bytes;
};

static void keep_larger(struct stretch *best, uint64_t start, uint64_t end) {
    start = align_up(start, PAGE_BYTES);
    end -= end % PAGE_BYTES;
    if (end > start && end - start > best->size_bytes)
        *best = (struct stretch){start, end - start};
}

static void find_largest(const struct firmware *firmware, uint64_t from, uint64_t to, struct stretch *best) {
    uint64_t stack = (uintptr_t)__builtin_frame_address(0);
    for (size_t at = 0; at + sizeof(EFI_MEMORY_DESCRIPTOR) <= firmware->map_bytes; at += firmware->descriptor_bytes) {
        const EFI_MEMORY_DESCRIPTOR *free = (const EFI_MEMORY_DESCRIPTOR *)(firmware->map + at);
        if (free->Type != EfiConventionalMemory || free->Attribute & MEMORY_NOT_ORDINARY)
            continue;
        uint64_t start = larger_size(larger_size(free->PhysicalStart, from), LOWEST_ARENA_ADDRESS);
        uint64_t end = smaller_size(free->PhysicalStart + free->NumberOfPages * PAGE_BYTES, to);
        keep_larger(best, start, smaller_size(end, stack - smaller_size(stack, STACK_MARGIN_BYTES)));
        keep_larger(best, larger_size(start, stack + STACK_MARGIN_BYTES), end);
    }
}

static struct stretch choose_stretch(const struct firmware *firmware, const struct nodes *nodes, int node) {
    struct stretch best = {0};
    for (size_t i = 0; i < nodes->range_count; i++)
        if (nodes->ranges[i].node == node)
            find_largest(firmware, nodes->ranges[i].start, nodes->ranges[i].end, &best);
    if (best.size_bytes >= NEAR_ENOUGH_BYTES)
        return best;
    for (size_t i = 0; i < nodes->range_count; i++) /* On one node still, so that the record can name it. */
        find_largest(firmware, nodes->ranges[i].start, nodes->ranges[i].end, &best);
    if (best.size_bytes < NEAR_ENOUGH_BYTES)
        find_largest(firmware, 0, UINT64_MAX, &best);
    return best;
}

bool firmware_reserve_arena(struct firmware *firmware, const struct nodes *nodes, int node, struct arena *arena,
                            struct reason *why) {
    const EFI_BOOT_SERVICES *services = firmware->system->BootServices;
    fetch_map(firmware); /* With no room, this only gives the size. */
    firmware->map_capacity = 2 * firmware->map_bytes + SPARE_DESCRIPTORS * sizeof(EFI_MEMORY_DESCRIPTOR);
    EFI_STATUS status = services->AllocatePool(EfiLoaderData, firmware->map_capacity, (void **)&firmware->map);
    if (!EFI_ERROR(status))
        status = fetch_map(firmware);
    if (EFI_ERROR(status) || firmware->descriptor_bytes < sizeof(EFI_MEMORY_DESCRIPTOR))
        return fail(why, "the firmware gives no memory map (status 0x%lx)", status);

    struct stretch chosen = choose_stretch(firmware, nodes, node);
    size_t size_bytes = chosen.size_bytes;
    if (size_bytes <= FIRMWARE_SHARE_BYTES)
        return fail(why, "the largest free stretch of memory is only %zu KiB", size_bytes / KIB);
    size_bytes -= FIRMWARE_SHARE_BYTES;
    status = services->AllocatePages(AllocateAddress, EfiLoaderData, size_bytes / PAGE_BYTES, &chosen.start);
    if (EFI_ERROR(status))
        return fail(why, "cannot reserve %zu MiB of memory (status 0x%lx)", size_bytes / MIB, status);
    *arena = (struct arena){.base = (uint8_t *)chosen.start, .size_bytes = size_bytes};
    return true;
}

/* A timer event can change the map between the two calls, and then the key is refused: UEFI 2.10, section 7.4.6. */
bool firmware_leave(struct firmware *firmware, struct reason *why) {
    EFI_STATUS status = EFI_INVALID_PARAMETER;
    for (int attempt = 0; attempt < EXIT_ATTEMPTS && status == EFI_INVALID_PARAMETER; attempt++) {
        status = fetch_map(firmware);
        if (!EFI_ERROR(status))
            status = firmware->system->BootServices->ExitBootServices(firmware->image, firmware->map_key);
    }
    return !EFI_ERROR(status) || fail(why, "the firmware refused ExitBootServices (status 0x%lx)", status);
}
