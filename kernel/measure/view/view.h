/* What is shown, apart from how: sections of tables, curves, grids and notes. Records are laid out as these once
 * (layout.h), and each format draws these alone. A view copies every text that it is given.
 *
 * Nothing here returns NULL. Once the memory is used up, `arena.refused` is set and what is added goes nowhere. */
#pragma once

#include "kernel/measure/record/schema.h"
#include "kernel/measure/view/figure.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` and `item` are a type and a name being declared. */
#define CHAIN_OF(type)                                                                                                 \
    struct {                                                                                                           \
        type *first, *last;                                                                                            \
        size_t count;                                                                                                  \
    }
#define FOR_EACH_LINK(item, chain) for (__typeof__(*(chain).first) *item = (chain).first; item; item = item->next)
/* NOLINTEND(bugprone-macro-parentheses) */

enum tone { TONE_PLAIN, TONE_ANSWER, TONE_WARNING, TONE_ASIDE };

/* For a text with that label, such as "warning". */
static inline enum tone tone_of(const char *label) {
    return !label[0] ? TONE_PLAIN : list_holds("note setup skipped", span_of(label)) ? TONE_ASIDE : TONE_WARNING;
}

struct view_note {
    struct view_note *next;
    enum tone tone;
    const char *label, *text; /* The label stands in the margin, and may be empty. */
    const char *key;          /* Of one that may be replaced. */
};

/* Columns stand in order of rank, and then as they came. The owner is the run, function or rival, if there is one. */
struct heading {
    const char *title, *owner;
    int rank;
    bool holds_words;
};

struct table_column {
    struct table_column *next;
    struct heading heading;
};

struct table_cell {
    struct table_cell *next;
    const struct table_column *column;
    const char *text, *marks; /* The marks begin with '?' if the figure is noisy. */
    double value, low, high;  /* Each may be UNKNOWN. */
};

struct table_row {
    struct table_row *next;
    struct view_table *table;
    const char *key, *id, *group; /* `id` is the benchmark's name where the key is not. The last two may be NULL. */
    double order;
    CHAIN_OF(struct table_cell) cells;
    CHAIN_OF(struct view_note) notes;
};

struct view_table {
    struct view *view;
    const char *corner; /* The title over the keys. */
    bool is_terse;      /* Intervals may be left out where there is no room. */
    CHAIN_OF(struct table_column) columns;
    CHAIN_OF(struct table_row) rows;
};

struct curve_dot {
    struct curve_dot *next;
    double x, y, low, high;
    bool noisy;
};

struct curve_line {
    struct curve_line *next;
    const char *name;
    CHAIN_OF(struct curve_dot) dots; /* Rising in x. */
    struct points samples;           /* In their place, for a histogram: [length, count], rising. */
};

struct curve_mark {
    struct curve_mark *next;
    double x;
    const char *label;
};

/* Dots that all have one x are bars. */
struct view_curve {
    struct view *view;
    const char *title, *x_title;
    bool x_in_bytes, is_histogram;
    double grain; /* Of a histogram: the least difference between two lengths. */
    CHAIN_OF(struct curve_line) lines;
    CHAIN_OF(struct curve_mark) marks;
};

/* A square of values, shaded from `low` to `high`. */
struct view_grid {
    const char *title;
    size_t size;
    float *labels, *values; /* The values row by row; UNKNOWN for a blank. */
    double low, high;
};

/* Holds one of the four. */
struct view_block {
    struct view_block *next;
    struct view_note *note;
    struct view_table *table;
    struct view_curve *curve;
    struct view_grid *grid;
};

/* What many results say, gathered so that it is said once. It becomes a note when the view is closed. */
struct view_remark {
    struct view_remark *next;
    const char *label, *text;
    char letters[4]; /* If it is a footnote. */
    size_t count;
    CHAIN_OF(struct view_note) names;
};

/* Sections stand in this order. */
enum view_place {
    PLACE_HEAD,
    PLACE_SUMMARY,
    PLACE_VERDICTS,
    PLACE_COSTS,
    PLACE_SWEEPS,
    PLACE_CURVES,
    PLACE_BANDWIDTHS,
    PLACE_PEAKS,
    PLACE_FORMS,
    PLACE_DETAILS,
    PLACE_MACHINE,
    PLACE_COUNT
};

struct view_section {
    struct view_section *next;
    struct view *view;
    const char *key, *title; /* The title may be empty. */
    const char *gist;        /* If set when the view is closed, this one sentence takes the place of its blocks. */
    bool is_folded;          /* Few will read it. */
    CHAIN_OF(struct view_block) blocks;
    CHAIN_OF(struct view_remark) remarks;
};

/* Starts as zero, but for the arena. */
struct view {
    struct arena arena;
    void (*refill)(struct view *view, size_t least_bytes); /* Optional: replaces a full arena. */
    bool names_all;                                        /* A remark names every result, not only the first. */
    CHAIN_OF(struct view_section) places[PLACE_COUNT];
    struct {
        struct view_section section;
        struct view_table table;
        struct table_row row;
        struct table_cell cell;
        struct view_curve curve;
    } nowhere;
};

/* A copy of `bytes`, or room for them if that is NULL. This alone returns NULL if the memory is used up. */
void *view_keep(struct view *view, const void *bytes, size_t size_bytes);
const char *view_text(struct view *view, const char *format, ...) PRINTF_LIKE(2);
/* After the last section, and before it is drawn. */
void view_close(struct view *view);
void view_clear(struct view *view);

/* The key is also its title, until that is set. */
struct view_section *section_add(struct view *view, enum view_place place, const char *key);
/* These three find theirs, or else add it. */
struct view_section *section_for(struct view *view, enum view_place place, const char *key);
struct view_table *section_table(struct view_section *section, const char *corner);
struct view_curve *section_curve(struct view_section *section, const char *title, const char *x_title);
void section_grid(struct view_section *section, struct view_grid grid);
void section_say(struct view_section *section, enum tone tone, const char *label, const char *format, ...)
    PRINTF_LIKE(4);
/* "label in name and 3 more: text". Unless `exactly`, texts are the same if only their numbers differ. */
void section_remark(struct view_section *section, const char *label, const char *name, const char *text, bool exactly);
/* Puts a letter after the cell's figure. */
void section_footnote(struct view_section *section, struct table_cell *cell, const char *text);

/* After those of a lower or the same order. */
struct table_row *table_row_add(struct view_table *table, const char *key, double order);
/* Finds it, or else adds it. */
struct table_row *table_row_for(struct view_table *table, const char *key, double order);
const struct table_column *table_column_find(const struct view_table *table, struct heading heading);
const struct table_column *table_column_for(struct view_table *table, struct heading heading);
/* Whether its columns have to be told apart by their owners. */
bool table_has_owners(const struct view_table *table);
void row_say(struct table_row *row, enum tone tone, const char *format, ...) PRINTF_LIKE(3);
/* Adds or replaces a cell, unless the text is NULL, empty or "-". A column comes with its first cell. */
struct table_cell *row_put(struct table_row *row, struct heading heading, const char *text);
struct table_cell *row_put_estimate(struct table_row *row, struct heading heading, struct curve_dot estimate);
/* NULL if it has none there. */
struct table_cell *row_cell(const struct table_row *row, const struct table_column *column);

/* From the widest to the narrowest: "1.00 to 1.04", "1.00-1.04", "+-2.0%", and nothing. */
enum interval_style { INTERVAL_WORDS, INTERVAL_DASH, INTERVAL_SHARE, INTERVAL_NONE };
struct figure cell_interval(const struct table_cell *cell, enum interval_style style);

/* To the line of that name. Leaves out a dot with an unknown x or y, and one at an x that the line has. */
void curve_add(struct view_curve *curve, const char *name, struct curve_dot dot);
/* The samples' lengths are drawn as `offset + factor * length`. */
void curve_add_samples(struct view_curve *curve, const char *name, struct points samples, double offset, double factor);
void curve_mark(struct view_curve *curve, double x, const char *label);
