/* What objdump shows of a program: its functions, each with a hash that stays the same when it moves. */
#pragma once

#include "kernel/measure/base/text.h"

struct disassembled_function {
    uint64_t address, end;
    uint64_t hash; /* Of its instructions. */
    char *name;
    uint64_t *targets; /* The addresses that they name: of code, of data, or only by chance. */
    size_t target_count;
};

struct disassembly {
    struct disassembled_function *functions; /* By address. */
    size_t count;
};

#define FOR_EACH_FUNCTION(f, program)                                                                                  \
    for (struct disassembled_function * (f) = (program).functions; (f) && (f) < (program).functions + (program).count; \
         (f)++)

/* Empty if objdump cannot read it. */
struct disassembly disassemble_program(const char *path);
void add_target(struct disassembled_function *function, uint64_t address);
/* The one that holds the address, or NULL. */
const struct disassembled_function *function_at(const struct disassembly *program, uint64_t address);
