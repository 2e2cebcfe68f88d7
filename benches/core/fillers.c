#include "benches/core/fillers.h"

#include "kernel/measure/base/maths.h"

extern const struct code fill_short_nop, fill_long_nop, fill_wide_nop, fill_integer, fill_vector, fill_stores,
    fill_registers, fill_mixed;

/* Halfway between one NOP to a place and two. */
#define SHARING_PLACES 1.5

const struct filler short_nops = {"NOPs", &fill_short_nop, 1}, long_nops = {"NOPs", &fill_long_nop, 4},
                    wide_nops = {"NOPs", &fill_wide_nop, 8}, integer_ops = {"integer operations", &fill_integer, 4},
                    vector_ops = {"vector operations", &fill_vector, 4}, stores = {"stores", &fill_stores, 4},
                    register_ops = {"integer and vector operations and comparisons", &fill_registers, 4},
                    mixed_ops = {"integer and vector operations, stores and comparisons", &fill_mixed, 4};

uint8_t *write_code(uint8_t *out, struct code code) {
    return (uint8_t *)memcpy(out, code.bytes, code.length) + code.length;
}

uint8_t *write_fillers(uint8_t *out, const struct filler *filler, size_t count) {
    for (size_t left = count * filler->instruction_bytes, length; left > 0; left -= length) {
        length = smaller_size(left, filler->pattern->length);
        out = write_code(out, (struct code){filler->pattern->bytes, length});
    }
    return out;
}

size_t choose_filler(const double *figures, size_t count) {
    size_t best = 1;
    for (size_t i = 2; i < count; i++)
        best = figures[i] > figures[best] || !known(figures[best]) ? i : best;
    return figures[0] < SHARING_PLACES * figures[best] || !known(figures[best]) ? 0 : best;
}
