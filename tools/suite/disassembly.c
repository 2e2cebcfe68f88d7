#include "tools/suite/disassembly.h"

#include <stdlib.h>
#include <unistd.h>

#include "kernel/measure/harness/harness.h"
#include "tools/support/process.h"

void add_target(struct disassembled_function *function, uint64_t address) {
    function->targets = grow(function->targets, function->target_count, sizeof *function->targets);
    function->targets[function->target_count++] = address;
}

/* Leaves out what changes when code moves: padding, the distance to data, and the address of a target. Only a program
 * that is linked at a fixed address has addresses as immediates. */
static void add_instruction(struct disassembled_function *function, char *text, bool is_fixed) {
    char *distance = strstr(text, "(%rip)"), *symbol = strstr(text, " <"), *kept_end = text + strlen(text);
    const char *rest = "";
    if (strstr(text, "nop") || strstr(text, "xchg   %ax,%ax") || strstr(text, "int3"))
        return;
    for (const char *number = text; is_fixed && (number = strstr(number + 1, "0x")) != NULL;)
        add_target(function, strtoull(number, NULL, 16));
    if (distance || symbol) {
        kept_end = distance ? distance : symbol;
        while (kept_end > text && !text_holds(" ,*", kept_end[-1]))
            kept_end--;
        rest = distance ? strsep(&distance, "#") : symbol;
        add_target(function, strtoull(distance ? distance : kept_end, NULL, 16));
    }
    function->hash = hash_bytes(function->hash, (const uint8_t *)text, (size_t)(kept_end - text));
    function->hash = hash_bytes(function->hash, (const uint8_t *)rest, strcspn(rest, "+"));
}

struct disassembly disassemble_program(const char *path) {
    struct disassembly program = {0};
    struct memory_file listing = memory_file(NULL, 0);
    char *line = NULL;
    bool is_read =
        process_run((const char *[]){"objdump", "-dfC", "--no-show-raw-insn", path, NULL}, "binutils", &listing, &line);
    bool is_fixed = false, is_stub = false; /* The PLT's are numbered, and a call to one has its name. */
    FILE *file = fopen(listing.path, "re");
    for (size_t room = 0; is_read && file && getline(&line, &room, file) > 0;) {
        char *end;
        uint64_t address = strtoull(line, &end, 16);
        is_fixed |= program.count == 0 && strstr(line, "EXEC_P");
        if (strncmp(end, " <", 2) == 0) {
            program.functions = grow(program.functions, program.count, sizeof *program.functions);
            program.functions[program.count++] =
                (struct disassembled_function){address, address, HASH_START, strdup(end + 2)};
            is_stub = strstr(end, "@plt") || strstr(end, "<.plt");
        } else if (strncmp(end, ":\t", 2) == 0 && program.count > 0 && !is_stub) {
            program.functions[program.count - 1].end = address + 1;
            add_instruction(&program.functions[program.count - 1], end + 2, is_fixed);
        }
    }
    if (file)
        (void)fclose(file);
    close(listing.fd);
    free(line);
    return program;
}

static int by_address(const void *address, const void *item) {
    const struct disassembled_function *function = item;
    return (*(const uint64_t *)address >= function->end) - (*(const uint64_t *)address < function->address);
}

const struct disassembled_function *function_at(const struct disassembly *program, uint64_t address) {
    return program->count > 0
               ? bsearch(&address, program->functions, program->count, sizeof *program->functions, by_address)
               : NULL;
}
