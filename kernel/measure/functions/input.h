/* What a function is given: the plan's `args` for one value of n, checked against its parameters. A plain `arg` stands
 * for the args `n`, and `bytes` for `u8[n], n` or for one slice. buffers.h gives the buffers memory and contents. */
#pragma once

#include "kernel/measure/functions/items.h"
#include "kernel/measure/process/process.h"

#define BUFFER_LIMIT_BYTES (1024 * MIB)

struct buffer {
    size_t parameter;  /* Its index among the function's. */
    uint32_t type;     /* Of its elements. */
    size_t size_bytes; /* Without the NUL that follows text. */
    uint8_t *start;
    uint8_t *room, *room_end; /* Between its guard pages. */
};

struct input {
    struct item items[FUNCTION_PARAMETERS_LIMIT];
    struct buffer buffers[FUNCTION_PARAMETERS_LIMIT];
    size_t item_count, buffer_count;
    struct code file; /* What the first buffer holds, or empty. */
};

/* For a function and the set-up function. `n` is NULL where it has no value. The reason names the parameter. */
bool input_read(struct input *input, const struct plan *plan, const struct executable *executable, size_t index,
                const struct number *n, struct reason *why);
/* For the function or the set-up function, once the buffers have been taken. */
void input_arguments(const struct input *input, const struct executable_function *function, struct arguments *out);
/* Such as "parameter 2 (length) of parse". */
struct reason parameter_name(const struct executable_function *function, size_t index);
/* The same on every machine, so a pointer is given by its place in a buffer. Empty for a function that returns nothing.
 * A string or a slice is read, so its process has to be alive. */
struct reason input_returned(const struct input *input, uint32_t type, struct registers returned);
