/* The runs in a result file or a captured log. What is damaged is reported with its line, and the rest is kept. */
#pragma once

#include "tools/results/reader.h"

#define RESULT_FILE_LIMIT_BYTES (256 * MIB)

struct recorded_run {
    const struct value *head; /* The `run` record, or NULL if that was lost. */
    const struct value *end;  /* NULL if the run was cut short. */
    struct record **records;
    size_t count;
    size_t problems; /* Those of the file that lie in this run. */
};

struct runs {
    const char *name;
    struct sink complaints;
    struct recorded_run *runs;
    size_t count;
    size_t problems, problems_since_end; /* The latter may be all that is left of a later boot. */
    struct reason refusal;               /* Set by a format that is too new. Nothing may be shown then. */
    struct reader reader;
};

/* `runs` must stay where it is from here to runs_free. */
void runs_begin(struct runs *runs, const char *name, struct sink complaints);
void runs_feed(void *runs, const char *bytes, size_t length); /* It can be a sink. */
/* False, with `refusal` set, if there is nothing that can be shown. */
bool runs_finish(struct runs *runs);
void runs_free(struct runs *runs);

/* All of the above for a file, or for standard input if `path` is "-". A refusal then names the file. */
bool runs_load(struct runs *runs, const char *path);

/* The chosen clock's rate, or UNKNOWN. */
double run_tsc_hz(const struct recorded_run *run);
