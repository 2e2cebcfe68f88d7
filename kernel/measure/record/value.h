/* A record in memory: a JSON-shaped tree in an arena. Measuring builds these, the hosted reader rebuilds them from
 * files, and every kind of output is made from them.
 *
 * Every function accepts NULL for a value. So a full arena needs one check (`refused`), and a missing or mistyped field
 * reads as UNKNOWN, NULL or a fallback. */
#pragma once

#include "kernel/measure/base/arena.h"
#include "kernel/measure/base/text.h"

enum value_kind { VALUE_NUMBER, VALUE_TEXT, VALUE_FLAG, VALUE_POINTS, VALUE_OBJECT, VALUE_LIST };

struct point {
    double x, y;
};

struct value {
    const char *key; /* NULL in a list. */
    struct value *next;
    enum value_kind kind;
    uint32_t point_count;
    union {
        double number;
        const char *text;
        bool flag;
        const struct point *points; /* A list of pairs, packed: histograms and curves. */
        struct {
            struct value *first, *last;
            struct arena *arena;
        };
    };
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name being declared. */
#define FOR_EACH_VALUE(item, container)                                                                                \
    for (const struct value *item = value_first(container); (item) != NULL; (item) = (item)->next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A new record of the given `type`, or an empty object if that is NULL. */
struct value *value_record(struct arena *arena, const char *type);

/* Adds a member without looking for one of the same key. The key is not copied. */
struct value *value_append(struct value *container, const char *key, enum value_kind kind);

/* The setters replace a member of the same key. Keys are not copied; texts and points are. */

/* Leaves out an unknown number. Fractions keep seven digits, so that a record reads back as it was written. */
void value_set_number(struct value *container, const char *key, double number);
void value_set_count(struct value *container, const char *key, uint64_t count);
void value_set_flag(struct value *container, const char *key, bool flag);
/* Leaves out a NULL or empty text. Bytes beyond ASCII become '?': hardware strings follow no encoding. */
void value_set_text(struct value *container, const char *key, const char *text);
void value_set_format(struct value *container, const char *key, const char *format, ...) PRINTF_LIKE(3);
void value_set_points(struct value *container, const char *key, const struct point *points, size_t count);
/* The member object or list of that key, made if it is not there yet. */
struct value *value_object(struct value *container, const char *key);
struct value *value_list(struct value *container, const char *key);

const struct value *value_first(const struct value *container);
const struct value *value_get(const struct value *object, const char *key);
/* Through objects within objects, as "cpu.topology.kind". */
const struct value *value_at(const struct value *value, struct span path);
double value_number(const struct value *object, const char *key);
bool value_flag(const struct value *object, const char *key);
const char *value_text(const struct value *object, const char *key, const char *fallback);
bool value_text_is(const struct value *object, const char *key, const char *text);
/* A number, text or flag as a person would write it, and an object as "key=value key=value". Appends to `out`. */
void value_describe(const struct value *value, char *out, size_t capacity);
