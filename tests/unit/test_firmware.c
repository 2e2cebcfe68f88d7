/* The hand-over, against a firmware that misbehaves in the ways that the UEFI specification allows. */
#include "boot/firmware.h"
#include "tests/unit/unit.h"

enum { DESCRIPTOR_BYTES = 48 };

static struct {
    UINTN key, refusals, exits, allocations_after_exit, watchdog_seconds;
    EFI_PHYSICAL_ADDRESS reserved;
    _Alignas(8) uint8_t pool[4096];
} fake;

static EFI_STATUS EFIAPI get_map(UINTN *size, EFI_MEMORY_DESCRIPTOR *map, UINTN *key, UINTN *stride, UINT32 *version) {
    const EFI_MEMORY_DESCRIPTOR stretches[] = {
        {.Type = EfiConventionalMemory, .PhysicalStart = 0x100000, .NumberOfPages = 4096},
        {.Type = EfiBootServicesData, .PhysicalStart = 0x40000000, .NumberOfPages = 100000},
        {.Type = EfiConventionalMemory, .PhysicalStart = 0x100000000, .NumberOfPages = 8192},
    };
    bool fits = *size >= COUNT_OF(stretches) * DESCRIPTOR_BYTES;
    *size = COUNT_OF(stretches) * DESCRIPTOR_BYTES;
    *stride = DESCRIPTOR_BYTES;
    *key = fake.key;
    for (size_t i = 0; fits && i < COUNT_OF(stretches); i++)
        memcpy((uint8_t *)map + i * DESCRIPTOR_BYTES, &stretches[i], sizeof stretches[i]);
    return fits ? EFI_SUCCESS : EFI_BUFFER_TOO_SMALL;
}

static EFI_STATUS EFIAPI allocate_pool(EFI_MEMORY_TYPE type, UINTN size, void **out) {
    fake.allocations_after_exit += fake.exits > 0;
    *out = fake.pool;
    return size <= sizeof fake.pool ? EFI_SUCCESS : EFI_OUT_OF_RESOURCES;
}

static EFI_STATUS EFIAPI allocate_pages(EFI_ALLOCATE_TYPE how, EFI_MEMORY_TYPE type, UINTN pages,
                                        EFI_PHYSICAL_ADDRESS *at) {
    fake.reserved = *at;
    fake.key++;
    return EFI_SUCCESS;
}

static EFI_STATUS EFIAPI exit_services(EFI_HANDLE image, UINTN key) {
    fake.key += fake.exits++ < fake.refusals; /* An event changed the map since it was fetched. */
    return key == fake.key ? EFI_SUCCESS : EFI_INVALID_PARAMETER;
}

static EFI_STATUS EFIAPI set_watchdog(UINTN seconds, UINT64 code, UINTN size, CHAR16 *data) {
    fake.watchdog_seconds = code >= 0x10000 ? seconds : fake.watchdog_seconds;
    return EFI_SUCCESS;
}

static struct firmware prepared_firmware(UINTN refusals, struct arena *arena) {
    static EFI_BOOT_SERVICES services = {.GetMemoryMap = get_map,
                                         .AllocatePool = allocate_pool,
                                         .AllocatePages = allocate_pages,
                                         .ExitBootServices = exit_services,
                                         .SetWatchdogTimer = set_watchdog};
    static EFI_SYSTEM_TABLE system = {.BootServices = &services};
    struct firmware firmware = {.system = &system};
    memset(&fake, 0, sizeof fake);
    fake.refusals = refusals;
    fake.watchdog_seconds = 300;
    assert_true(firmware_reserve_arena(&firmware, arena, &(struct reason){0}));
    return firmware;
}

TEST(the_arena_is_the_largest_free_stretch_and_the_watchdog_is_disarmed) {
    struct arena arena;
    struct firmware firmware = prepared_firmware(0, &arena);
    assert_int_equal((uintptr_t)arena.base, 0x100000000);
    assert_int_equal(fake.reserved, 0x100000000);
    assert_in_range(arena.size_bytes, 28 * MIB, 32 * MIB);
    firmware_disarm_watchdog(&firmware);
    assert_int_equal(fake.watchdog_seconds, 0);
}

TEST(a_refused_exit_is_retried_with_a_fresh_map_but_not_for_ever) {
    struct arena arena;
    struct reason why;
    struct firmware firmware = prepared_firmware(1, &arena);
    assert_true(firmware_leave(&firmware, &why));
    assert_int_equal(fake.exits, 2);
    assert_int_equal(fake.allocations_after_exit, 0);
    firmware = prepared_firmware(1000, &arena);
    assert_false(firmware_leave(&firmware, &why));
    assert_contains(why.text, "refused ExitBootServices");
}
