/* The run record in words, one labelled fact at a time, for the text report and the page alike. */
#pragma once

#include "kernel/measure/view/view.h"

struct fact {
    char text[1500]; /* Empty where it does not apply. */
    bool is_caution; /* It says that the run is not what was asked for. */
};

/* Whether the run was the image's. */
bool machine_is_bare(const struct value *run);
/* What the run was under: "no OS", "Linux" or "Windows", or else its target as it stands. */
const char *machine_system(const struct value *run);

/* The one that is labelled so, such as "Core". */
void machine_fact(const struct value *run, const char *label, struct fact *out);
/* A section of those that apply, or only of the cautions. */
void lay_out_machine(struct view *view, const char *title, const struct value *run, bool cautions_only);
