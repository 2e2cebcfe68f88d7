/* Numbers as users write them, and lists of those: `100,4K`, `16..1M` (doubling) and `100..600:20` (in steps). */
#pragma once

#include "kernel/measure/base/text.h"

enum { LIST_LIMIT = 1000 };

struct number {
    double real;
    uint64_t magnitude; /* Exact, which `real` is not beyond 2^53. Only of a whole number that fits. */
    bool whole;
};

struct number_list {
    struct number values[LIST_LIMIT];
    size_t count;
};

/* The x87's numbers hold any of them exactly. */
struct number number_of(long double value);
long double number_value(const struct number *number);
/* Decimal with an optional fraction, or hex after 0x. UNKNOWN for anything else: 1,000 means two things. */
double plain_number(struct span text);
/* The same with an optional sign, and either an exponent or K, M or G for a power of 1024. */
bool number_read(struct span text, struct number *out);
/* Keeps the order, and each value once. `name` is for the reason. */
bool number_list_read(const char *name, struct span text, struct number_list *out, struct reason *why);
