/* The run record in words, one labelled fact at a time, for the text report and the page alike. */
#pragma once

#include "kernel/measure/view/view.h"

enum machine_fact {
    FACT_TARGET,
    FACT_CPU,
    FACT_CORE,
    FACT_HYPERVISOR,
    FACT_TSC,
    FACT_FREQUENCY,
    FACT_SYSTEM,
    FACT_WATCHDOG,
    FACT_MITIGATIONS,
    FACT_ISOLATION,
    FACT_PLAN,
    FACT_UNUSED,
    FACT_COUNT
};

struct fact {
    const char *label;
    char text[1500]; /* Empty where it does not apply. */
};

/* Whether the run was the image's. */
bool machine_is_bare(const struct value *run);
/* What the run was under: "no OS", "Linux" or "Windows", or else its target as it stands. */
const char *machine_system(const struct value *run);

void machine_fact(const struct value *run, enum machine_fact which, struct fact *out);
/* A section of those that apply, or only of those which say that the run is not what was asked for. */
void lay_out_machine(struct view *view, const char *title, const struct value *run, bool cautions_only);
