#include "tools/suite/disassembly.h"

#include <stdlib.h>
#include <unistd.h>

#include "kernel/measure/harness/harness.h"
#include "tools/os/files.h"
#include "tools/support/process.h"

struct disassembled_function {
    uint64_t address, hash;
    char *name;
    uint64_t *callees; /* Their addresses. */
    size_t callee_count;
};

/* Leaves out what changes when code moves: padding, the distance to data, and the address of a target. */
static void add_instruction(struct disassembled_function *function, char *text) {
    char *distance = strstr(text, "(%rip)"), *symbol = strstr(text, " <"), *kept_end = text + strlen(text);
    const char *rest = "";
    if (strstr(text, "nop") || strstr(text, "xchg   %ax,%ax") || strstr(text, "int3"))
        return;
    if (distance || symbol) {
        kept_end = distance ? distance : symbol;
        while (kept_end > text && !text_holds(" ,*", kept_end[-1]))
            kept_end--;
        rest = distance ? strsep(&distance, "#") : symbol;
    }
    if (rest == symbol && !strstr(symbol, "+0x")) {
        function->callees = grow(function->callees, function->callee_count, sizeof *function->callees);
        function->callees[function->callee_count++] = strtoull(kept_end, NULL, 16);
    }
    function->hash = hash_bytes(function->hash, (const uint8_t *)text, (size_t)(kept_end - text));
    function->hash = hash_bytes(function->hash, (const uint8_t *)rest, strcspn(rest, "+"));
}

static uint64_t hash_libraries(const char *path) {
    uint64_t hash = HASH_START;
    char *listing = NULL;
    process_run((const char *[]){"ldd", path, NULL}, "libc-bin", NULL, &listing);
    for (char *at = listing, *end; at && (at = strstr(at, "=> /")) && (end = strstr(at, " (0x")); at = end + 1) {
        size_t length = 0;
        *end = '\0';
        char *bytes = read_file(at + strlen("=> "), os_file_status(at + strlen("=> ")).bytes, &length);
        hash = hash_bytes(hash, (const uint8_t *)bytes, length);
        free(bytes);
    }
    free(listing);
    return hash;
}

struct disassembly disassemble_program(const char *path) {
    struct disassembly program = {.libraries = hash_libraries(path)};
    struct memory_file listing = memory_file(NULL, 0);
    char *line = NULL;
    process_run((const char *[]){"objdump", "-dC", "--no-show-raw-insn", path, NULL}, "binutils", &listing, &line);
    FILE *file = fopen(listing.path, "re");
    for (size_t room = 0; file && getline(&line, &room, file) > 0;) {
        char *end;
        uint64_t address = strtoull(line, &end, 16);
        if (strncmp(end, " <", 2) == 0) {
            program.functions = grow(program.functions, program.count, sizeof *program.functions);
            program.functions[program.count++] = (struct disassembled_function){address, HASH_START, strdup(end + 2)};
        } else if (strncmp(end, ":\t", 2) == 0 && program.count > 0) {
            add_instruction(&program.functions[program.count - 1], end + 2);
        }
    }
    if (file)
        (void)fclose(file);
    close(listing.fd);
    free(line);
    return program;
}

static int by_address(const void *address, const void *function) {
    uint64_t wanted = *(const uint64_t *)address, found = ((const struct disassembled_function *)function)->address;
    return (wanted > found) - (wanted < found);
}

static void add_function(const struct disassembly *program, uint64_t address, bool *seen, struct code_print *print) {
    const struct disassembled_function *function =
        bsearch(&address, program->functions, program->count, sizeof *function, by_address);
    if (!function || seen[function - program->functions])
        return;
    seen[function - program->functions] = true;
    print->instructions += function->hash;
    print->addresses += hash_bytes(HASH_START, (const uint8_t *)&address, sizeof address);
    for (size_t i = 0; i < function->callee_count; i++)
        add_function(program, function->callees[i], seen, print);
}

/* `Sort<int>/8` is the function Sort, and a fixture's `Table/Find` the class Table_Find_Benchmark. */
struct code_print code_print_of(const struct disassembly *program, const char *benchmark) {
    struct code_print print = {0};
    bool *seen = allocate(program->count + 1, sizeof *seen);
    size_t length = strcspn(benchmark, "/<");
    for (const struct disassembled_function *f = program->functions; f < program->functions + program->count; f++) {
        const char *found = memmem(f->name, strlen(f->name), benchmark, length);
        if (found && strstr(found, "(benchmark::State&") &&
            (text_holds("(<", found[length]) || (found[length] == '_' && strstr(found, "_Benchmark"))))
            add_function(program, f->address, seen, &print);
    }
    free(seen);
    return print;
}
