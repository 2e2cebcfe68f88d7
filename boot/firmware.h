/* What baretick asks of UEFI. All of it needs boot services. */
#pragma once

#include <efi.h>

#include "kernel/devices/acpi.h"
#include "kernel/measure/base/arena.h"
#include "kernel/measure/base/text.h"

struct firmware {
    EFI_HANDLE image;
    EFI_SYSTEM_TABLE *system;
    uint8_t *map; /* Room for the memory map, taken early because nothing can be allocated at the end. */
    UINTN map_capacity, map_bytes, map_key, descriptor_bytes;
};

/* Left armed, it resets the machine after five minutes. */
void firmware_disarm_watchdog(const struct firmware *firmware);
void firmware_name(const struct firmware *firmware, char *out, size_t capacity);
/* 0 if there are no ACPI tables. */
uint64_t firmware_rsdp(const struct firmware *firmware);
/* For a sink to the firmware's own console; `ctx` is the struct firmware. */
void firmware_write(void *ctx, const char *bytes, size_t length);
/* On that handle, or with NULL on any. NULL if there is none. */
void *firmware_protocol(const struct firmware *firmware, EFI_HANDLE handle, EFI_GUID guid);
/* These give NULL on failure. */
void *firmware_allocate(const struct firmware *firmware, size_t size_bytes);
void firmware_free(const struct firmware *firmware, void *memory);
/* Whole pages below 1 MiB. */
uint8_t *firmware_reserve_low(const struct firmware *firmware, size_t size_bytes);
/* Allocates the largest free stretch of ordinary RAM on that node, or on any if the node has too little. */
bool firmware_reserve_arena(struct firmware *firmware, const struct nodes *nodes, int node, struct arena *arena,
                            struct reason *why);
/* ExitBootServices. Whether it succeeds or not, no boot service may be called afterwards. */
bool firmware_leave(struct firmware *firmware, struct reason *why);
/* processors.c: for a machine's `start_core`; `ctx` is the struct firmware. */
bool processors_start(void *ctx, uint32_t apic_id, void (*entry)(void), bool wait, struct reason *why);
