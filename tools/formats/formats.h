/* A comparison as text, CSV, a page, Markdown and Google Benchmark's JSON. Whatever came from a file stays text in
 * each. */
#pragma once

#include <stdio.h>

#include "kernel/measure/view/view.h"
#include "tools/results/comparison.h"

void write_comparison_text(const struct comparison *comparison, bool verbose, const struct sink *sink);
void write_csv(const struct comparison *comparison, FILE *out);
void write_page(const struct comparison *comparison, FILE *out);
void write_markdown(const struct comparison *comparison, FILE *out);
void write_benchmark_json(const struct comparison *comparison, FILE *out);

/* A format draws one of these views. Each is closed, and the caller frees it with view_free. */

/* Every result, verdict and machine. The first section is the head, with the title of the whole. */
struct view *view_of_all(const struct comparison *comparison);
/* Notes in the head, and then sections of one table each. */
struct view *view_of_comment(const struct comparison *comparison);
/* One table in the head, with a row for each result and verdict of each run. */
struct view *view_of_sheet(const struct comparison *comparison);

/* One that takes memory as it needs it. */
struct view *view_new(void);
void view_free(struct view *view);
