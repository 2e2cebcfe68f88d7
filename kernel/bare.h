/* The platform with no OS: takes the core, runs a plan on it, and gives it back. Calls no firmware. */
#pragma once

#include "kernel/console.h"
#include "kernel/measure/plan.h"

/* What boot/ hands over. */
struct machine {
    struct acpi acpi;
    struct arena arena;
    struct console console; /* Started. */
    char firmware[80];
};

void bare_run(struct machine *machine, const struct plan *plan);
