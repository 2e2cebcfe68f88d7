#include "kernel/measure/plan/executable.h"

#include "kernel/measure/harness/harness.h"

static uint32_t word_at(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* NULL if there is not that much. */
static const uint8_t *take(struct code *rest, uint64_t length) {
    const uint8_t *start = rest->bytes;
    if (length > rest->length)
        return NULL;
    *rest = (struct code){start + length, rest->length - length};
    return start;
}

static bool take_into(struct code *rest, void *out, size_t length) {
    const uint8_t *start = take(rest, length);
    if (start)
        memcpy(out, start, length);
    return start != NULL;
}

/* NULL unless one segment has them all in the file. */
static const uint8_t *bytes_at(const struct executable *executable, uint64_t at, uint64_t length) {
    const struct executable_header *header = &executable->header;
    const uint8_t *contents = executable->contents;
    for (const struct segment *s = header->segments; s < header->segments + header->segment_count; s++) {
        if (at >= s->at && at + length <= (uint64_t)s->at + s->file_bytes)
            return contents + (at - s->at);
        contents += s->file_bytes;
    }
    return NULL;
}

static bool holds_address(const struct executable *executable, uint64_t at) {
    return bytes_at(executable, at, sizeof(uint64_t)) != NULL;
}

uint64_t executable_word(const struct executable *executable, uint32_t at) {
    uint64_t word = 0;
    if (holds_address(executable, at))
        memcpy(&word, bytes_at(executable, at, sizeof word), sizeof word);
    return word;
}

static bool can_slide(const struct executable *executable) {
    const struct executable_header *header = &executable->header;
    for (size_t i = 0; i < header->reference_count; i++)
        if (!bytes_at(executable, word_at(executable->references + i * sizeof(uint32_t)) & ~REFERENCE_SHRINKS,
                      sizeof(uint32_t)))
            return false;
    return header->code_alignment == 0 ||
           (PAGE_BYTES % header->code_alignment == 0 &&
            bytes_at(executable, header->code_at, (uint64_t)header->code_bytes + PAGE_BYTES));
}

static bool is_type(uint32_t type) {
    return type_kind(type) > TYPE_VOID && type_kind(type) < TYPE_OTHER && type_size(type) >= 1 &&
           type_size(type) <= 8 && type_size(type_element(type)) <= 8;
}

static bool has_signature(const struct executable_function *function) {
    bool sound = function->parameter_count <= FUNCTION_PARAMETERS_LIMIT && !function->name[FUNCTION_NAME_LIMIT] &&
                 (function->returns == TYPE_VOID || is_type(function->returns));
    for (const struct function_parameter *p = function->parameters;
         sound && p < function->parameters + function->parameter_count; p++)
        sound = is_type(p->type) && !p->name[sizeof p->name - 1];
    return sound;
}

/* A migration: releases 0.2 and 0.3 had one type for all parameters, where a slice stood for a pointer and a size. */
static void migrate_parameters(struct executable_function *function) {
    uint16_t type = (uint16_t)function->parameter_count;
    bool is_pair = type_kind(type) == TYPE_SLICE;
    function->parameter_count = is_pair ? 2 : type != TYPE_VOID;
    function->parameters[0] = (struct function_parameter){is_pair ? TYPE_POINTER + 8 : type};
    function->parameters[1] = (struct function_parameter){TYPE_UNSIGNED + 8};
}

static bool is_sound(const struct executable *executable) {
    const struct executable_header *header = &executable->header;
    bool sound = header->memory_bytes <= EXECUTABLE_MEMORY_LIMIT_BYTES && header->alignment >= PAGE_BYTES &&
                 header->alignment <= EXECUTABLE_ALIGNMENT_LIMIT &&
                 (header->alignment & (header->alignment - 1)) == 0 && header->entry < header->memory_bytes &&
                 header->linking <= LINKED_SHARED && !header->interpreter[sizeof header->interpreter - 1] &&
                 !header->libraries[sizeof header->libraries - 1] && !header->rival[sizeof header->rival - 1];
    uint64_t end = 0;
    for (const struct segment *s = header->segments; s < header->segments + header->segment_count; s++) {
        sound = sound && s->at >= end && s->file_bytes <= s->memory_bytes;
        end = (uint64_t)s->at + s->memory_bytes;
    }
    for (size_t i = 0; i < header->function_count + header->has_setup; i++) {
        const struct executable_function *function = &executable->functions[i];
        sound = sound && holds_address(executable, function->slot) && holds_address(executable, function->empty_slot) &&
                has_signature(function);
    }
    for (size_t i = 0; sound && i < header->relocation_count; i++)
        sound = holds_address(executable, word_at(executable->relocations + i * sizeof(uint32_t)));
    return sound && end <= header->memory_bytes && can_slide(executable);
}

bool executable_take(struct code *row, struct executable *out) {
    const struct executable_header *header = &out->header;
    size_t before = row->length;
    bool is_old = before >= sizeof header->format && word_at(row->bytes) == 2; /* A migration, for plans from 0.3. */
    out->header = (struct executable_header){0};
    if (!take_into(row, &out->header, is_old ? offsetof(struct executable_header, code_at) : sizeof *header) ||
        (!is_old && header->format != EXECUTABLE_FORMAT) || header->segment_count > SEGMENTS_LIMIT ||
        header->function_count == 0 || header->function_count > FUNCTIONS_LIMIT || header->has_setup > 1)
        return false;
    for (struct executable_function *f = out->functions;
         f < out->functions + header->function_count + header->has_setup; f++) {
        if (!take_into(row, f, is_old ? offsetof(struct executable_function, parameters) : sizeof *f))
            return false;
        if (is_old)
            migrate_parameters(f);
    }
    uint64_t content_bytes = 0;
    for (size_t i = 0; i < header->segment_count; i++)
        content_bytes += header->segments[i].file_bytes;
    out->relocations = take(row, header->relocation_count * sizeof(uint32_t));
    out->references = take(row, header->reference_count * sizeof(uint32_t));
    out->contents = take(row, content_bytes);
    out->symbols = (struct code){take(row, header->symbol_bytes), header->symbol_bytes};
    return out->relocations && out->references && out->contents && out->symbols.bytes &&
           before - row->length == header->size_bytes &&
           (header->symbol_bytes == 0 || out->symbols.bytes[header->symbol_bytes - 1] == '\0') && is_sound(out);
}

bool executable_at(struct code row, size_t index, struct executable *out) {
    for (; index > 0; index--)
        if (row.length < offsetof(struct executable_header, sweep_hash) ||
            !take(&row, word_at(row.bytes + offsetof(struct executable_header, size_bytes))))
            return false;
    return executable_take(&row, out);
}

uint64_t executable_hash(struct code bytes) {
    size_t skipped = offsetof(struct executable_header, linking);
    return hash_bytes(HASH_START, bytes.bytes + skipped, bytes.length - skipped);
}

/* Header, names between commas, relocations, code at 0, data. In the data is a table of the constructors' runner, an
 * empty function, and then one entry for each name. */
bool executable_from_c_hex(struct code bytes, struct executable *out) {
    struct {
        uint32_t format, names_bytes, relocation_count, code_bytes, data_bytes;
        uint32_t data_at, memory_bytes, alignment, table_at;
    } old;
    struct {
        uint64_t at;
        uint32_t takes, returns;
    } entry;
    if (!take_into(&bytes, &old, sizeof old) || old.format != 1 || old.table_at < old.data_at)
        return false;
    struct span name, names = {(const char *)take(&bytes, old.names_bytes), old.names_bytes};
    *out = (struct executable){
        .header = {.memory_bytes = old.memory_bytes,
                   .alignment = old.alignment,
                   .segment_count = 2,
                   .relocation_count = old.relocation_count,
                   .segments = {{0, old.code_bytes, old.code_bytes, SEGMENT_CODE},
                                {old.data_at, old.data_bytes, old.memory_bytes - old.data_at, SEGMENT_WRITABLE}}},
        .relocations = take(&bytes, old.relocation_count * sizeof(uint32_t))};
    out->contents = bytes.bytes;
    if (!names.start || !out->relocations || bytes.length != (uint64_t)old.code_bytes + old.data_bytes ||
        !take(&bytes, (uint64_t)old.code_bytes + old.table_at - old.data_at) ||
        !take_into(&bytes, &entry, sizeof entry) || !take(&bytes, sizeof entry))
        return false;
    out->header.entry = (uint32_t)entry.at;
    out->header.hash = hash_bytes(HASH_START, out->contents, old.code_bytes);
    for (uint32_t i = 0; span_next_word(&names, &name); out->header.function_count = ++i) {
        if (i == FUNCTIONS_LIMIT || !take_into(&bytes, &entry, sizeof entry))
            return false;
        out->functions[i] = (struct executable_function){"",
                                                         old.table_at + (2 + i) * (uint32_t)sizeof entry,
                                                         old.table_at + (uint32_t)sizeof entry,
                                                         entry.takes,
                                                         entry.returns,
                                                         entry.at};
        text_format(out->functions[i].name, sizeof out->functions[i].name, "%.*s", SPAN_ARGUMENTS(name));
        migrate_parameters(&out->functions[i]);
    }
    return out->header.function_count > 0 && is_sound(out);
}

static void slide_code(const struct executable *executable, uint8_t *memory, uint32_t slide) {
    const struct executable_header *header = &executable->header;
    enum { INT3 = 0xcc };
    for (size_t i = 0; i < header->reference_count; i++) {
        uint32_t reference = word_at(executable->references + i * sizeof reference);
        uint8_t *place = memory + (reference & ~REFERENCE_SHRINKS);
        uint32_t field = reference & REFERENCE_SHRINKS ? word_at(place) - slide : word_at(place) + slide;
        memcpy(place, &field, sizeof field);
    }
    memmove(memory + header->code_at + slide, memory + header->code_at, header->code_bytes);
    memset(memory + header->code_at, INT3, slide);
}

void executable_load(const struct executable *executable, uint8_t *memory, uint32_t slide) {
    const struct executable_header *header = &executable->header;
    const uint8_t *contents = executable->contents;
    size_t filled = 0;
    for (const struct segment *s = header->segments; s < header->segments + header->segment_count; s++) {
        memset(memory + filled, 0, s->at - filled);
        memcpy(memory + s->at, contents, s->file_bytes);
        contents += s->file_bytes;
        filled = (size_t)s->at + s->file_bytes;
    }
    memset(memory + filled, 0, header->memory_bytes - filled);
    if (slide > 0)
        slide_code(executable, memory, slide);
    for (size_t i = 0; i < header->relocation_count; i++) {
        uint8_t *place = memory + word_at(executable->relocations + i * sizeof(uint32_t));
        uint64_t address;
        memcpy(&address, place, sizeof address);
        address += (uintptr_t)memory;
        memcpy(place, &address, sizeof address);
    }
}

const char *executable_symbol(const struct executable *executable, uint64_t at, uint64_t *end) {
    uint32_t extent[2];
    for (struct code rest = executable->symbols; take_into(&rest, extent, sizeof extent) && rest.length > 0;) {
        const char *name = (const char *)take(&rest, strlen((const char *)rest.bytes) + 1);
        *end = (uint64_t)extent[0] + extent[1];
        if (at >= extent[0] && at < *end)
            return name;
    }
    return NULL;
}
