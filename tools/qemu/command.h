/* QEMU's command line: one virtual machine for both targets, so that they differ only by the OS. */
#pragma once

#include "kernel/measure/plan/plan.h"
#include "tools/support/process.h"

/* Builds the boot media in memory. `extra` is the user's, ends with NULL, and goes last. */
struct command_line qemu_command(const struct plan *plan, bool kvm, const char *const *extra);
