#include "tools/compile/packed.h"

#include "kernel/measure/base/maths.h"
#include "tools/compile/toolchain.h"

/* The room doubles whenever the length passes a power of two. */
static void append(struct code *whole, const void *bytes, size_t length) {
    size_t room = 1;
    while (room < whole->length + length)
        room *= 2;
    if (whole->length <= room / 2)
        whole->bytes = memcpy(kept(room), whole->length ? whole->bytes : (const uint8_t *)"", whole->length);
    memcpy((uint8_t *)whole->bytes + whole->length, length ? bytes : "", length);
    whole->length += length;
}

void packed_add(struct packed *packed, const char *what, const struct object *object, const Elf64_Shdr *section,
                uint32_t instructions) {
    struct linked linked = {packed->function};
    struct reason why;
    if (!link_part(object, section, what, &linked, &why))
        die(EXIT_BAD_INPUT, "%s", why.text);
    const struct linkage *linkage = &linked.part.linkage;
    struct code code = linked.part.code, *all = &packed->parts;
    struct part_header header = {
        (uint32_t)code.length, (uint32_t)linkage->pool.length, (uint32_t)linkage->fixups.length,
        linkage->alignment,    linkage->pool_alignment,        linkage->pool_offset,
        instructions};
    size_t start = all->length;
    append(all, &header, sizeof header);
    append(all, code.bytes, code.length);
    append(all, linkage->pool.bytes, linkage->pool.length);
    append(all, linkage->fixups.bytes, linkage->fixups.length);
    if (packed->count++ == 0) {
        packed->first = linked;
        packed->first_length = all->length;
    }
    packed->varies |= all->length - start != packed->first_length ||
                      memcmp(all->bytes, all->bytes + start, packed->first_length) != 0;
    packed->longest = larger_size(packed->longest, code.length);
    packed->most_padding = larger_size(packed->most_padding, linked.padding);
    if (all->length > PACKED_LIMIT_BYTES)
        die(EXIT_BAD_INPUT, "%s: the code for the sweep's first %zu values is longer than the limit of %zu MiB in all",
            what, packed->count, PACKED_LIMIT_BYTES / MIB);
}

void packed_remark(const struct packed *packed, const char *what, bool is_body, const char *title) {
    const struct linked *first = &packed->first;
    if (first->function.form == FORM_INLINED)
        warn("%s: a function that runs straight through, so it is measured without its ret", what);
    if (first->function.form == FORM_CALLED)
        warn("%s: a function, so each copy calls it with the same arguments, and the call counts", what);
    if (is_body && packed->most_padding > 0)
        warn("%s: %s%zu bytes of padding end each copy to align the next, and they count", what,
             packed->count > 1 ? "up to " : "", packed->most_padding);
    if (title && first->part.code.length > 0)
        toolchain_disassemble_code(title, first->part.code);
    if (title && first->function.form == FORM_CALLED)
        toolchain_disassemble_code(kept_text("%s, the function that it calls, and any constants", title),
                                   first->part.linkage.pool);
}

struct code packed_finish(const struct packed *packed, uint64_t sweep_hash) {
    struct code whole = {0};
    append(&whole, &(struct parts_header){PARTS_MARK, sweep_hash ? packed->count : 1, sweep_hash},
           sizeof(struct parts_header));
    if (packed->count == 0)
        append(&whole, &(struct part_header){.alignment = 1, .pool_alignment = 1}, sizeof(struct part_header));
    append(&whole, packed->parts.bytes, sweep_hash ? packed->parts.length : packed->first_length);
    return whole;
}

void packed_append(struct code *entries, struct packed_snippet head, const char *name,
                   const struct code parts[PART_COUNT]) {
    head.name_bytes = (uint16_t)strlen(name);
    append(entries, &head, sizeof head);
    append(entries, name, head.name_bytes);
    for (size_t i = 0; i < PART_COUNT; i++)
        append(entries, parts[i].bytes, parts[i].length);
}
