/* The report of a run: records in, text out, for the serial console and the terminal alike. Results that share a
 * table are held until one of another kind arrives. It keeps no pointer into a record. */
#pragma once

#include "kernel/measure/plan/plan.h"
#include "kernel/measure/view/layout.h"

/* What the reader asks for, whatever the plan said. */
enum render_wish {
    RENDER_HISTOGRAMS = 1,
    RENDER_MACHINE = 2, /* The machine and its clocks first, and the samples behind each row. */
    RENDER_VERBOSE = 4  /* That, and every reason where it applies. */
};

static inline unsigned render_wishes(const struct plan *plan) {
    return (plan_flag(plan, SETTING_HISTOGRAMS) ? RENDER_HISTOGRAMS : 0U) |
           (plan_flag(plan, SETTING_VERBOSE) ? RENDER_VERBOSE : 0U);
}

/* Too large for a stack. */
struct renderer {
    struct sink sink;
    unsigned wishes;
    bool begun, has_clocks;
    double tsc_hz, core_hz_low, core_hz_high;
    char cpu[100], system[100]; /* For the line that ends a brief report. Empty once that is printed. */
    struct run_terms run;
    struct layout layout;
    enum view_place place;  /* Of what is held. */
    struct view held, last; /* The second has the reasons for noise, which end the report. */
    _Alignas(double) uint8_t held_memory[MIB], last_memory[32 * KIB];
};

/* With no wishes the report is brief, unless the plan surveys the machine: it names all timers, or everything. */
void renderer_init(struct renderer *renderer, struct sink sink, unsigned wishes);
void render_record(struct renderer *renderer, const struct value *record);
/* For a `result` record that the caller has decoded. */
void render_result(struct renderer *renderer, const struct result *result);
/* After the last record. A run that was cut short may have left a table open. */
void render_finish(struct renderer *renderer);
