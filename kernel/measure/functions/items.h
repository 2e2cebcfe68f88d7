/* The `args` setting, read for one value of n. It has one item for each parameter, with commas between them:
 *
 *     item = expression | TYPE[expression] | null
 *
 * An expression has numbers, n, + - * / % and brackets. As in C, a quotient of integers is rounded toward zero. */
#pragma once

#include "kernel/measure/plan/executable.h"
#include "kernel/measure/plan/number_list.h"

struct item {
    enum { ITEM_NUMBER, ITEM_BUFFER, ITEM_NULL } kind;
    uint32_t type;       /* Of a buffer's elements. */
    struct number value; /* For a buffer, their count. */
    bool is_real;        /* Written with a fraction or an exponent. */
};

/* One item. `n` is NULL if the plan gives it no value. The reason does not say which item it was. */
bool item_read(struct span text, const struct number *n, struct item *out, struct reason *why);
/* As `args` spells it, such as u8. That is also the name for a type that no buffer has. */
const char *element_name(uint32_t type);
