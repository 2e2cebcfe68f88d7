/* Lays records out as a view: the one place that knows what each kind of result looks like. It keeps no pointer into
 * a record, and copes with any field being absent. */
#pragma once

#include "kernel/measure/view/judgement.h"
#include "kernel/measure/view/view.h"
#include "kernel/measure/view/words.h"

/* What the layout needs to know of the run that a record is from. */
struct run_terms {
    char name[2]; /* Its letter where there are several, or else empty. */
    bool emulated, is_race, has_several_timers;
    bool lone_arg, lone_bytes, lone_sweep; /* The plan gives that parameter one value. */
    double step_ticks;
    /* For results that are set side by side: this one belongs with the last; its samples are drawn per copy. */
    bool continues, scaled;
};

struct run_terms run_terms_of(const struct value *head);

/* Starts as zero, but for the view and the flags. */
struct layout {
    struct view *view;
    bool brief;      /* No samples, and nothing of how a figure was found. */
    bool verbose;    /* Every reason where it applies, and each value of a sweep in full. */
    bool histograms; /* Each result with its histogram, in place of the catalogue's tables. */
    bool whole;      /* For a page: also a summary of the CPU, every distribution, and a chart for every race. */
    struct view_section *noise; /* Where the reasons for noise are gathered, if not under each table. */

    char timer[24];              /* Of the last result, and so of the verdicts that follow it. */
    struct view_section *detail; /* The section that the last result has to itself, or NULL. */
    const char *title;           /* Of the last race: its rivals. */
};

/* Where layout_result will put it. */
enum view_place layout_place(const struct layout *layout, const struct run_terms *run, const struct result *result);
/* Returns the cell of its cost, or NULL if it has none. */
struct table_cell *layout_result(struct layout *layout, const struct run_terms *run, const struct result *result);
void layout_judgement(struct layout *layout, const struct run_terms *run, const struct judgement *judgement);
void layout_explanation(struct layout *layout, const struct run_terms *run, const struct value *record);
void layout_clock(struct layout *layout, const struct run_terms *run, const struct value *clock);
