/* Runs a user's program to its end, with no input. */
#pragma once

#include <sys/types.h>

#include "kernel/measure/platform/launch.h"

enum { STREAM_OUTPUT = 1 << 1, STREAM_ERRORS = 1 << 2, STREAM_REPORT = 1 << 3 }; /* By their descriptors. */

/* The `streams` make up its report, which ends in a NUL. It is stopped after so many `seconds`, unless that is 0. With
 * `at_call`, it is traced: that is called while it stands at the start or the end of each system call. */
void launch_with(struct launch *launch, unsigned streams, double seconds, void (*at_call)(pid_t pid));
/* As `struct linux_kernel` has it. These launches have tools/os/preload in them. */
void launch_plainly(struct launch *launch);
