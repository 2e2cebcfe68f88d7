/* The parts of the layout, for its own files alone. */
#pragma once

#include "kernel/measure/view/layout.h"

/* Beyond this a browser struggles, and nobody scrolls that far. */
enum { CHARTED_SECTIONS = 300 };

/* One result on its way into the view. What is said of it goes to the first of these that it has: a footnote to its
 * cell, a line under its row, a remark that it shares with others, or a note of its section. */
struct entry {
    struct layout *layout;
    const struct run_terms *run;
    const struct result *result;
    struct view_section *section;
    struct table_cell *cell;
    struct table_row *row;
    bool shares_section;
};

/* A name with the run's letter before it. */
struct reason run_label(const struct run_terms *run, const char *name);
/* The label may be empty. Says nothing if the text is. */
void entry_say(const struct entry *entry, const char *label, const char *format, ...) PRINTF_LIKE(3);
void entry_say_notes(const struct entry *entry);
/* Its status, its warning and its notes. */
void entry_say_remarks(const struct entry *entry);
/* In cycles, or in ticks under an emulator. */
struct curve_dot entry_cost(const struct entry *entry);

static inline const char *cost_unit(const struct run_terms *run) {
    return run->emulated ? "ticks" : "cycles";
}

static inline const char *emulation_words(const struct run_terms *run) {
    return run->emulated ? " (emulated)" : "";
}

/* A record's place in a sweep: the parameter that the sweep runs along, or NULL if there is none, and the others. */
struct sweep_place {
    const char *axis;
    double x;
    char numbers[120], words[120]; /* As "N=4, M=2". */
};
struct sweep_place sweep_place_of(const struct run_terms *run, const struct value *params);

/* costs.c */
struct table_cell *lay_out_cost(struct entry *entry);
/* In a section of its own. */
void lay_out_details(struct entry *entry, enum view_place place, bool has_row);
/* sweeps.c */
struct table_cell *lay_out_sweep(struct entry *entry);
/* catalogue.c */
struct table_cell *lay_out_form(struct entry *entry);
struct table_cell *lay_out_peak(struct entry *entry);
struct table_cell *lay_out_bandwidth(struct entry *entry);
/* curves.c: a result's series or pairs, and what was found in them. */
void lay_out_curve(const struct entry *entry);
/* summary.c: its line in the summary of the CPU, if it has one. */
void lay_out_summary(const struct entry *entry);
