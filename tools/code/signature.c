#include "tools/code/signature.h"

#include <stdlib.h>
#include <unistd.h>

#include "kernel/measure/functions/input.h"
#include "tools/compile/toolchain.h"
#include "tools/support/process.h"

/* DWARF 5, section 7.8. */
enum { ATE_BOOLEAN = 2, ATE_FLOAT = 4, ATE_SIGNED, ATE_SIGNED_CHAR, ATE_UNSIGNED, ATE_UNSIGNED_CHAR, ATE_UTF = 16 };

struct entry {
    uint64_t offset, depth, type, size_bytes, encoding; /* `type` is the offset of another, or 0 for void. */
    char tag[24], name[FUNCTION_NAME_LIMIT + 1];
};

/* As "    <2f>   DW_AT_name        : (indirect string, offset: 0x32): long int". */
static void read_attribute(struct entry *entry, struct span rest) {
    struct span name = span_trim(span_cut(&rest, ":", NULL)), value = span_trim(rest);
    const char *text = value.start[0] == '(' ? strstr(value.start, "): ") : NULL;
    if (span_is(name, "DW_AT_name"))
        text_format(entry->name, sizeof entry->name, "%s", text ? text + 3 : value.start);
    else if (span_is(name, "DW_AT_type"))
        entry->type = strtoull(value.start + 1, NULL, 16);
    else if (span_is(name, "DW_AT_byte_size"))
        entry->size_bytes = strtoull(value.start, NULL, 0);
    else if (span_is(name, "DW_AT_encoding"))
        entry->encoding = strtoull(value.start, NULL, 0);
}

/* An entry starts as " <1><2e>: Abbrev Number: 1 (DW_TAG_base_type)". */
static void read_line(struct debug_info *info, char *line) {
    const char *tag = strncmp(line, " <", 2) == 0 ? strstr(line, "(DW_TAG_") : NULL,
               *attribute = strstr(line, "DW_AT_");
    line[strcspn(line, "\n")] = '\0';
    if (tag) {
        info->entries = grow(info->entries, info->count, sizeof *info->entries);
        struct entry *entry = &info->entries[info->count++];
        *entry = (struct entry){.depth = strtoull(line + 2, &line, 10)};
        entry->offset = strtoull(line + 2, NULL, 16);
        tag += strlen("(DW_TAG_");
        text_format(entry->tag, sizeof entry->tag, "%.*s", (int)strcspn(tag, ")"), tag);
    } else if (attribute && info->count > 0) {
        read_attribute(&info->entries[info->count - 1], span_of(attribute));
    }
}

struct debug_info debug_info_read(const char *object, bool is_rust) {
    struct debug_info info = {.is_rust = is_rust};
    struct memory_file listing = memory_file(NULL, 0);
    char *messages, *line = NULL;
    size_t capacity = 0;
    process_run((const char *[]){"env", "LC_ALL=C", "readelf", "--debug-dump=info", object, NULL}, "binutils", &listing,
                &messages);
    FILE *file = fopen(listing.path, "re");
    while (file && getline(&line, &capacity, file) > 0)
        read_line(&info, line);
    if (file)
        (void)fclose(file);
    close(listing.fd);
    free(messages);
    free(line);
    return info;
}

void debug_info_free(struct debug_info *info) {
    free(info->entries);
}

static int by_offset(const void *offset, const void *entry) {
    uint64_t wanted = *(const uint64_t *)offset, own = ((const struct entry *)entry)->offset;
    return (wanted > own) - (wanted < own);
}

static bool is(const struct entry *entry, const char *tags) {
    return entry && list_holds(tags, span_of(entry->tag));
}

/* The type of an entry, under all its other names and its qualifiers. NULL for void. */
static const struct entry *type_of(const struct debug_info *info, const struct entry *entry) {
    do
        entry = bsearch(&entry->type, info->entries, info->count, sizeof *entry, by_offset);
    while (is(entry, "typedef const_type volatile_type restrict_type atomic_type enumeration_type"));
    return entry;
}

/* The child at that index among those with the tag, or NULL. */
static const struct entry *child(const struct debug_info *info, const struct entry *parent, const char *tag,
                                 size_t index) {
    for (const struct entry *entry = parent + 1; entry < info->entries + info->count && entry->depth > parent->depth;
         entry++)
        if (entry->depth == parent->depth + 1 && is(entry, tag) && index-- == 0)
            return entry;
    return NULL;
}

static uint32_t number_type(const struct entry *type) {
    static const uint32_t kinds[] = {
        [ATE_BOOLEAN] = TYPE_BOOL,       [ATE_FLOAT] = TYPE_REAL,        [ATE_SIGNED] = TYPE_SIGNED,
        [ATE_SIGNED_CHAR] = TYPE_SIGNED, [ATE_UNSIGNED] = TYPE_UNSIGNED, [ATE_UNSIGNED_CHAR] = TYPE_UNSIGNED,
        [ATE_UTF] = TYPE_UNSIGNED};
    uint32_t kind = is(type, "base_type") && type->encoding < COUNT_OF(kinds) ? kinds[type->encoding] : 0;
    if (!kind || type->size_bytes > sizeof(uint64_t) || (kind == TYPE_REAL && type->size_bytes < sizeof(float)))
        return type ? TYPE_OTHER : TYPE_VOID;
    return kind + (uint32_t)type->size_bytes;
}

/* Of what an entry's type refers to. An array or a vector stands for its own elements. */
static uint32_t with_element(const struct debug_info *info, uint32_t kind, const struct entry *entry) {
    do
        entry = type_of(info, entry);
    while (is(entry, "array_type"));
    bool is_char = entry && !info->is_rust && list_holds("char char8_t", span_of(entry->name));
    return kind + 8 + ((is_char ? TYPE_TEXT + 1 : number_type(entry)) << TYPE_ELEMENT_SHIFT);
}

/* Rust's slices have these members, and so have those that glue_cxx.inc makes. */
static bool is_slice(const struct debug_info *info, const struct entry *type) {
    const struct entry *first = is(type, "structure_type") ? child(info, type, "member", 0) : NULL;
    const struct entry *second = first ? child(info, type, "member", 1) : NULL;
    return second && text_equal(first->name, "data_ptr") && is(type_of(info, first), "pointer_type") &&
           text_equal(second->name, "length") && number_type(type_of(info, second)) == TYPE_UNSIGNED + 8 &&
           type->size_bytes == 2 * sizeof(uint64_t);
}

static uint32_t classify(const struct debug_info *info, const struct entry *type) {
    if (is(type, "pointer_type") || (is(type, "reference_type") && number_type(type_of(info, type)) != TYPE_OTHER))
        return with_element(info, TYPE_POINTER, type);
    if (!is_slice(info, type))
        return number_type(type);
    if (text_equal(type->name, "&str") || text_equal(type->name, "&mut str"))
        return TYPE_SLICE + 8 + ((TYPE_TEXT + 1) << TYPE_ELEMENT_SHIFT);
    return with_element(info, TYPE_SLICE, type_of(info, child(info, type, "member", 0)));
}

/* glue_rust.inc hands these back as slices. */
static uint32_t classify_returned(const struct debug_info *info, const struct entry *type) {
    if (info->is_rust && type && text_equal(type->name, "String"))
        return TYPE_SLICE + 8 + ((TYPE_TEXT + 1) << TYPE_ELEMENT_SHIFT);
    if (info->is_rust && type && strncmp(type->name, "Vec<", 4) == 0 && child(info, type, "template_type_param", 0))
        return with_element(info, TYPE_SLICE, child(info, type, "template_type_param", 0));
    return classify(info, type);
}

/* Only a definition has the parameters' names. Of several, the outermost is not some library's method. */
static const struct entry *find_definition(const struct debug_info *info, const char *name) {
    const struct entry *found = NULL;
    name = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    for (const struct entry *entry = info->entries; entry < info->entries + info->count; entry++)
        if (text_equal(entry->name, name) && is(entry, "subprogram") && (!found || entry->depth < found->depth))
            found = entry;
    return found;
}

static void read_parameters(const struct debug_info *info, const struct entry *type,
                            struct executable_function *function) {
    const struct entry *definition = find_definition(info, function->name);
    if (definition && child(info, definition, "formal_parameter", 0) &&
        child(info, type, "unspecified_parameters", 0) && !child(info, type, "formal_parameter", 0))
        die(EXIT_BAD_INPUT, "%s is defined in the old style, with no prototype; give it one", function->name);
    for (const struct entry *entry; (entry = child(info, type, "formal_parameter", function->parameter_count));) {
        size_t index = function->parameter_count++;
        if (index == FUNCTION_PARAMETERS_LIMIT)
            die(EXIT_BAD_INPUT, "%s has more than the limit of %d parameters", function->name,
                FUNCTION_PARAMETERS_LIMIT);
        struct function_parameter *parameter = &function->parameters[index];
        const struct entry *named = definition ? child(info, definition, "formal_parameter", index) : NULL;
        text_format(parameter->name, sizeof parameter->name, "%s", named ? named->name : "");
        parameter->type = (uint16_t)classify(info, type_of(info, entry));
        if (type_size(parameter->type) == 0)
            die(EXIT_BAD_INPUT,
                "%s is no number of up to 64 bits, pointer or slice; call it from a function that takes only those",
                parameter_name(function, index).text);
    }
}

bool signature_read(const struct debug_info *info, size_t number, struct executable_function *function) {
    const struct entry *entry = info->entries, *end = entry + info->count;
    char name[32];
    text_format(name, sizeof name, "baretick_type_%zu", number);
    while (entry < end && !text_equal(entry->name, name))
        entry++;
    if (entry == end)
        return false;
    const struct entry *pointer = type_of(info, entry), *type = pointer ? type_of(info, pointer) : NULL;
    if (!is(type, "subroutine_type"))
        die(EXIT_BAD_INPUT, "%s is not a function", function->name);
    read_parameters(info, type, function);
    function->returns = classify_returned(info, type_of(info, type));
    if (function->returns == TYPE_OTHER ||
        (type_kind(function->returns) == TYPE_SLICE && type_size(type_element(function->returns)) == 0))
        die(EXIT_BAD_INPUT,
            "%s has to return a number of up to 64 bits, a pointer, a string, a vector of numbers or nothing; call it "
            "from one that does",
            function->name);
    return true;
}
