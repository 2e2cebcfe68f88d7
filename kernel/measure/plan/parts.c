#include "kernel/measure/plan/parts.h"

#include "kernel/measure/base/maths.h"

static bool is_alignment(uint32_t bytes) {
    return bytes > 0 && bytes <= SNIPPET_LIMIT_BYTES && (bytes & (bytes - 1)) == 0;
}

static bool take_part(struct code *rest, struct part *out) {
    struct part_header header;
    if (rest->length < sizeof header)
        return false;
    memcpy(&header, code_take(rest, sizeof header).bytes, sizeof header);
    if (rest->length < (uint64_t)header.code_bytes + header.pool_bytes + header.fixup_bytes)
        return false;
    out->instructions = header.instructions;
    out->code = code_take(rest, header.code_bytes);
    out->linkage = (struct linkage){code_take(rest, header.pool_bytes), .alignment = header.alignment,
                                    header.pool_alignment, header.pool_offset};
    out->linkage.fixups = code_take(rest, header.fixup_bytes);
    return true;
}

static bool is_sound(const struct part *part) {
    const struct linkage *linkage = &part->linkage;
    if (part->code.length > SNIPPET_LIMIT_BYTES || linkage->pool.length > SNIPPET_LIMIT_BYTES ||
        !is_alignment(linkage->alignment) || part->code.length % linkage->alignment != 0 ||
        !is_alignment(linkage->pool_alignment) || linkage->pool_offset >= linkage->pool_alignment ||
        linkage->fixups.length % sizeof(uint32_t) != 0)
        return false;
    for (size_t i = 0; i < linkage->fixups.length; i += sizeof(uint32_t)) {
        uint32_t at;
        memcpy(&at, linkage->fixups.bytes + i, sizeof at);
        if (at >= FIXUP_POINTER ? at - FIXUP_POINTER + sizeof(uint64_t) > linkage->pool.length
                                : at + sizeof at > part->code.length)
            return false;
    }
    return true;
}

static bool is_packed(struct code bytes) {
    return bytes.length >= sizeof(struct parts_header) && memcmp(bytes.bytes, PARTS_MARK, sizeof PARTS_MARK) == 0;
}

bool parts_take(struct code *rest, struct parts *out) {
    struct parts_header header;
    if (!is_packed(*rest))
        return false;
    memcpy(&header, code_take(rest, sizeof header).bytes, sizeof header);
    *out = (struct parts){*rest, header.count, header.sweep_hash, .shortest = SIZE_MAX};
    for (size_t i = 0; i < header.count; i++) {
        struct part part;
        if (!take_part(rest, &part) || !is_sound(&part))
            return false;
        out->shortest = smaller_size(out->shortest, part.code.length);
        out->longest = larger_size(out->longest, part.code.length);
        out->most_beside = larger_size(out->most_beside, linkage_room(&part.linkage));
        out->most_aligned = (uint32_t)larger_size(out->most_aligned, part.linkage.alignment);
    }
    return header.count == 1 || (header.count > 1 && header.sweep_hash != 0);
}

bool parts_read(struct code bytes, struct parts *out) {
    if (is_packed(bytes))
        return parts_take(&bytes, out) && bytes.length == 0;
    *out = (struct parts){bytes, .shortest = bytes.length, .longest = bytes.length, .most_aligned = 1};
    return bytes.length <= SNIPPET_LIMIT_BYTES;
}

struct part parts_get(const struct parts *parts, size_t index) {
    struct part part = {parts->bytes, LINKAGE_NONE};
    struct code rest = parts->bytes;
    for (size_t i = 0; i <= index && i < parts->count; i++)
        take_part(&rest, &part);
    return part;
}
