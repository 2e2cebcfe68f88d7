/* A CPU exception, as both the image's handlers and a hosted signal handler see it. */
#pragma once

#include "kernel/measure/freestanding.h"

struct fault {
    uint64_t vector;
    uint64_t rip;
    uint64_t address; /* CR2; meaningful for a page fault only. */
};

/* Writes, for example, "#UD (invalid opcode)". */
void fault_name(uint64_t vector, char *out, size_t capacity);
