/* Boot media that hold the EFI application and a plan, made with mtools and xorriso. */
#pragma once

#include "kernel/measure/plan.h"
#include "tools/tool.h"

/* The plan as a baretick.cfg, for the caller to free. */
char *disk_plan_text(const struct plan *plan, size_t *length);
/* MBR, with one FAT32 partition at 1 MiB. */
struct memory_file disk_make_usb(const struct plan *plan);
/* Writes a USB image, or for a name that ends in .iso, one that boots from a CD as well. */
void disk_write(const struct plan *plan, const char *path);
