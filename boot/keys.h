/* The firmware's console input as a keyboard. Needs boot services. */
#pragma once

#include "boot/firmware.h"
#include "kernel/ui/keyboard.h"

/* For a keyboard's `read`; `ctx` is the struct firmware. */
int keys_read(void *ctx, double seconds);
/* Forgets what was typed so far, such as the key that chose the stick in the boot menu. */
void keys_forget(const struct firmware *firmware);
