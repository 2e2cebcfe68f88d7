/* What objdump shows of a benchmark's own code: the functions that bear its name, and all that they call directly. */
#pragma once

#include "kernel/measure/base/text.h"

struct disassembly {
    struct disassembled_function *functions; /* By address. */
    size_t count;
    uint64_t libraries; /* A hash of the shared ones that it loads. */
};

/* Hashes. Both are 0 if the program has no symbol for it. */
struct code_print {
    uint64_t instructions, addresses;
};

struct disassembly disassemble_program(const char *path);
struct code_print code_print_of(const struct disassembly *program, const char *benchmark);
