/* What every unit test includes. TEST(name) defines a test and registers it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>
#undef fail /* The core has a function of that name. */

#include "kernel/measure/base/maths.h"
#include "kernel/measure/record/result.h"

void register_test(const char *name, CMUnitTestFunction function);

#define TEST(name)                                                                                                     \
    static void name(void **state);                                                                                    \
    __attribute__((constructor)) static void register_##name(void) {                                                   \
        register_test(#name, name);                                                                                    \
    }                                                                                                                  \
    static void name(void **state)

/* Unlike assert_float_equal, this works on doubles and fails on a NaN. */
#define assert_near(value, expected, margin) check_near(value, expected, margin, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_near(double value, double expected, double margin, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

/* A sink that collects what it is given. */
struct capture {
    char text[256 * KIB];
    size_t length;
};
struct sink capture_sink(struct capture *capture);

/* From 0 up to 1. */
double random_share(uint64_t *seed);

/* Records that went out through `keep_record`, after a round trip through JSON. */
void forget_records(void);
void keep_record(void *ctx, const struct value *record);
/* Fails the test if there is none. `name` may be NULL. */
const struct value *kept_record(const char *type, const char *name);
/* All of them, rendered. */
const char *kept_text(void);

static inline double record_metric(const struct value *result, const char *name) {
    return value_number(value_get(value_get(result, "metrics"), name), "value");
}

/* Returns how many points the member holds, 0 if it is missing. */
static inline size_t value_points(const struct value *object, const char *key, const struct point **points) {
    static const struct point none[64];
    const struct value *member = value_get(object, key);
    *points = member && member->kind == VALUE_POINTS ? member->points : none;
    return *points != none ? member->point_count : 0;
}
