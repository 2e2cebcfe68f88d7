#include "tools/compile/link.h"

#include <stdlib.h>

#include "kernel/measure/base/maths.h"
#include "tools/assembly/listing.h"
#include "tools/assembly/nops.h"
#include "tools/support/plan_text.h"

enum { CACHE_LINE = 64, FUNCTION_ALIGNMENT = 16, JMP_BYTES = 5 };
enum { OPCODE_CALL = 0xe8, OPCODE_JMP = 0xe9, OPCODE_INT3 = 0xcc, PREFIX_CS = 0x2e };

/* The code or the pool, as it grows. */
struct area {
    FILE *out;
    char *bytes;
    size_t length, alignment;
    bool is_pool;
    const struct piece *first, *last;
};

/* As the assembler pads: a long stretch is jumped over. Returns the new length. */
static size_t pad(struct area *area, size_t alignment) {
    size_t end = align_up((size_t)ftell(area->out), alignment), length = end - (size_t)ftell(area->out);
    if (length > CACHE_LINE) {
        (void)fputc(OPCODE_JMP, area->out);
        (void)fwrite(&(uint32_t){(uint32_t)(length -= JMP_BYTES)}, sizeof(uint32_t), 1, area->out);
    }
    for (uint8_t nop[NOP_LIMIT_BYTES]; length > 0; length -= smaller_size(length, NOP_QUICK_BYTES)) {
        nop_bytes(smaller_size(length, NOP_QUICK_BYTES), nop);
        if (area->is_pool && length > NOP_PLAIN_BYTES + 1) /* GNU as makes the last of several prefixes CS. */
            nop[smaller_size(length, NOP_QUICK_BYTES) - NOP_PLAIN_BYTES - 1] = PREFIX_CS;
        (void)fwrite(nop, 1, smaller_size(length, NOP_QUICK_BYTES), area->out);
    }
    area->alignment = larger_size(area->alignment, alignment);
    return end;
}

/* A piece whose neighbour was dropped is aligned as well as it was. In a listing it keeps its distance instead. */
static void lay_out(const struct pieces *pieces, struct piece *piece, struct area *area) {
    const char *section = elf_section_name(&pieces->object->elf, piece->section);
    size_t offset = (uint32_t)piece->start, alignment = larger_size(piece->section->sh_addralign, 1);
    bool follows = area->last && area->last->section == piece->section;
    for (uint64_t at = follows && strstr(section, LISTED_BYTES) ? area->last->end : piece->start; at < piece->start;
         at++)
        (void)fputc(OPCODE_INT3, area->out);
    if (!follows || area->last->end != piece->start)
        pad(area, offset ? smaller_size(alignment, offset & -offset) : alignment);
    piece->place = pad(area, larger_size(piece->alignment, 1));
    (void)fwrite(pieces_bytes(pieces, piece->start), 1, piece->end - piece->start, area->out);
    area->first = area->first ? area->first : piece;
    area->last = piece;
}

static struct code close_area(struct area *area) {
    if (fclose(area->out) != 0)
        die(EXIT_FELL_SHORT, "out of memory");
    return (struct code){keep_block(area->bytes), area->length};
}

static bool check(const struct pieces *pieces, enum form form, const char *what, struct reason *why) {
    const Elf64_Shdr *code = NULL;
    FOR_EACH_PIECE (piece, pieces) {
        if (!piece->is_kept)
            continue;
        if (larger_size(piece->section->sh_addralign, piece->alignment) > SNIPPET_LIMIT_BYTES)
            return fail(why, "%s asks for an alignment above the limit of %d bytes", what, SNIPPET_LIMIT_BYTES);
        FOR_EACH_REFERENCE (reference, piece)
            if (reference->problem)
                return fail(why, "%s", reference->problem);
        if (piece->kind != PIECE_CODE || piece->start == piece->end || form != FORM_PLAIN)
            continue;
        if (code && code != piece->section)
            return fail(why, "%s: some of it is in another section than the code before, so it would never run", what);
        code = piece->section;
    }
    return true;
}

/* The harness adds the distance between the two areas to each of the `fixups`. */
static bool resolve(const struct pieces *pieces, bool calls, struct area areas[2], FILE *fixups, const char *what,
                    struct reason *why) {
    FOR_EACH_PIECE (piece, pieces) {
        FOR_EACH_REFERENCE (reference, piece) {
            if (!piece->is_kept || reference->field >= piece->end)
                continue;
            bool from_pool = calls || piece->kind != PIECE_CODE, to_pool = calls || reference->to->kind != PIECE_CODE;
            uint32_t field = (uint32_t)(piece->place + reference->field - piece->start);
            bool is_pointer = reference->width == sizeof(uint64_t);
            int64_t value = (int64_t)(reference->to->place + reference->target - reference->to->start) +
                            reference->bias - (is_pointer ? 0 : field);
            if (from_pool && !to_pool)
                return fail(why, "%s: its constants refer to its code, which only those of a function may", what);
            if (reference->width == 1 && value != (int8_t)value)
                return fail(why, "%s: a short jump no longer reaches its target without the other functions", what);
            memcpy(areas[from_pool].bytes + field, &value, reference->width);
            if (is_pointer || (to_pool && !from_pool))
                (void)fwrite(&(uint32_t){field + (is_pointer ? FIXUP_POINTER : 0)}, sizeof field, 1, fixups);
        }
    }
    return true;
}

static int by_value(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

static bool link_pieces(const struct pieces *pieces, const char *what, struct linked *out, struct reason *why) {
    const struct function *function = &out->function;
    struct area areas[3] = {{.alignment = 1}, {.alignment = CACHE_LINE, true}}, *code = areas, *pool = areas + 1,
                *fixups = areas + 2;
    bool calls = function->form == FORM_CALLED;
    for (size_t i = 0; i < COUNT_OF(areas); i++)
        areas[i].out = open_text(&areas[i].bytes, &areas[i].length);
    for (enum piece_kind kind = PIECE_CODE; kind <= PIECE_CONSTANTS; kind++)
        FOR_EACH_PIECE (piece, pieces)
            if (piece->is_kept && piece->kind == kind && (piece->start < piece->end || piece->name))
                lay_out(pieces, piece, calls || kind != PIECE_CODE ? pool : code);
    if (calls) {
        function_move_arguments(function, false, code->out);
        uint32_t field = (uint32_t)ftell(code->out) + 1;
        (void)fputc(OPCODE_CALL, code->out);
        (void)fwrite(&(uint32_t){(uint32_t)pieces_at(pieces, function->entry)->place - field - 4}, sizeof field, 1,
                     code->out);
        (void)fwrite(&field, sizeof field, 1, fixups->out);
        function_move_arguments(function, true, code->out);
    }
    /* What compilers put before every function would, between copies, be NOPs that nobody asked for. */
    if (function->form == FORM_INLINED && !function->has_padding &&
        (function->name || code->alignment <= FUNCTION_ALIGNMENT))
        code->alignment = 1;
    size_t length = (size_t)ftell(code->out);
    out->padding = pad(code, code->alignment) - length;
    out->part = (struct part){close_area(code),
                              {close_area(pool), .alignment = (uint32_t)code->alignment, (uint32_t)pool->alignment}};
    bool good = resolve(pieces, calls, areas, fixups->out, what, why);
    struct linkage *linkage = &out->part.linkage;
    linkage->fixups = close_area(fixups);
    qsort(fixups->bytes, fixups->length / sizeof(int32_t), sizeof(int32_t), by_value);
    const char *listed = calls ? strstr(elf_section_name(&pieces->object->elf, pool->first->section), LISTED_AT) : NULL;
    if (listed)
        linkage->pool_offset =
            (uint32_t)(strtoul(listed + strlen(LISTED_AT), NULL, 10) + pool->first->start) % CACHE_LINE;
    if (fixups->length == 0)
        *linkage = (struct linkage){.alignment = linkage->alignment, .pool_alignment = 1};
    if (larger_size(length, linkage->pool.length) > SNIPPET_LIMIT_BYTES)
        return fail(why, "%s%s is %zu bytes; the limit is %d", what,
                    length > linkage->pool.length ? "" : ": what it calls and reads",
                    larger_size(length, linkage->pool.length), SNIPPET_LIMIT_BYTES);
    return good;
}

bool link_part(const struct object *object, const Elf64_Shdr *section, const char *what, struct linked *out,
               struct reason *why) {
    struct pieces pieces = pieces_read(object, section, what);
    bool good = function_choose(&pieces, &out->function, what, why) && check(&pieces, out->function.form, what, why) &&
                link_pieces(&pieces, what, out, why);
    free(pieces.first);
    return good;
}
