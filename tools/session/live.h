/* Follows a run as its records arrive, from any target: prints them, saves them, shows progress on a terminal, and
 * works out the exit status. At the end it writes the page and the table, unless no result came. */
#pragma once

#include "kernel/measure/plan/plan.h"
#include "kernel/measure/report/progress.h"
#include "kernel/measure/report/render.h"
#include "tools/output/output.h"
#include "tools/results/runs.h"
#include "tools/support/tool.h"

struct live {
    const struct plan *plan;
    struct renderer *renderer; /* Not static: a Windows worker is sent all static memory with each job. */
    /* Set after live_begin, this gets each record that is saved, in place of the renderer; `result` may be NULL. */
    void (*consume)(void *ctx, const struct value *record, const struct result *result);
    void *ctx;
    /* The same: this may add to each `leak` record before it is saved. */
    void (*follow)(const struct plan *plan, struct value *record);
    struct journal output, log;
    struct runs *kept; /* The records so far, if a page or a table is to be made of them. */
    size_t results;
    bool on_terminal;
    struct progress progress;
    bool ended, fell_short;
};

/* `live` starts as zero. An older output file stays as it is until the first result comes. */
void live_begin(struct live *live, const struct plan *plan);
/* `ctx` is the struct live, here and for live_pulse. */
void live_record(void *ctx, const struct value *record);
/* Shows what we wait for before the run, or with NULL, clears the line of progress. */
void live_progress(struct live *live, const char *text);
void live_pulse(void *ctx);
enum exit_status live_finish(struct live *live);
