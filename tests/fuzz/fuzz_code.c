/* Any bytes as the machine code in a plan: an executable, 0.2's C module, and the packed parts of a snippet. Whatever
 * is accepted has to load, or be laid out, within the memory that it asked for. */
#include "kernel/measure/harness/layout.h"
#include "kernel/measure/plan/executable.h"
#include "kernel/measure/plan/parts.h"
#include "tests/fuzz/fuzz.h"

static void load(const struct executable *executable) {
    uint64_t end;
    const char *name = executable_symbol(executable, executable->header.entry, &end);
    REQUIRE(!name || strlen(name) < executable->symbols.length);
    if (executable->header.memory_bytes > 4 * MIB)
        return;
    uint8_t *memory = allocate(executable->header.memory_bytes, 1);
    executable_load(executable, memory, executable->header.code_alignment % PAGE_BYTES);
    free(memory);
}

static void lay_out(const struct parts *parts) {
    static struct slots slots;
    const struct part three[LINKED_PARTS] = {parts_get(parts, 2), parts_get(parts, 1), parts_get(parts, 0)};
    const struct linkage linkage[LINKED_PARTS] = {three[0].linkage, three[1].linkage, three[2].linkage};
    const struct snippet snippet = {three[0].code, three[1].code, three[2].code, .linkage = linkage};
    const struct shape shape = {3, 2, .drains = parts->longest % 2};
    struct layout sizing = harness_lay_out(NULL, NULL, &snippet, LFENCE_TIMER, shape);
    uint8_t *memory = allocate(sizing.length, 1);
    struct layout layout = harness_lay_out(memory, &slots, &snippet, LFENCE_TIMER, shape);
    REQUIRE(layout.length == sizing.length && layout.alignment % linkage[2].alignment == 0);
    REQUIRE((layout.body_at - layout.init_at) % linkage[0].alignment == 0);
    REQUIRE((layout.body_at - layout.late_init_at) % linkage[1].alignment == 0);
    for (size_t i = 0; i < LINKED_PARTS; i++)
        REQUIRE((layout.pool_at[i] - layout.body_at) % linkage[i].pool_alignment == linkage[i].pool_offset);
    free(memory);
}

FUZZ_TARGET(code) {
    static struct executable executable;
    const struct code bytes = {data, size};
    struct parts parts;
    for (size_t i = 0; i < 2; i++)
        if (executable_at(bytes, i, &executable))
            load(&executable);
    if (executable_from_c_hex(bytes, &executable))
        load(&executable);
    if (parts_read(bytes, &parts))
        lay_out(&parts);
}
