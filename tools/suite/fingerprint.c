#include "tools/suite/fingerprint.h"

#include <stdlib.h>

#include "kernel/measure/base/maths.h"
#include "kernel/measure/harness/harness.h"
#include "tools/compile/elf_file.h"
#include "tools/suite/disassembly.h"
#include "tools/support/process.h"

struct program_image {
    struct disassembly code;
    struct elf_file file;
    uint8_t *data;  /* By address, with zeros for the pointers that the loader writes. */
    bool *is_named; /* By address: an instruction or a pointer names it, so an object may begin there. */
    size_t data_end;
    struct disassembled_function pointers; /* As if one function named all that they point at. */
    bool *seen;                            /* For each function. */
};

static bool holds_data(const Elf64_Shdr *section) {
    return elf_takes_memory(section) && section->sh_type != SHT_NOBITS && !(section->sh_flags & SHF_EXECINSTR);
}

/* Not the symbols or the build's ID, which differ by the folder that a library was built in. */
static uint64_t hash_libraries(const char *path) {
    uint64_t hash = HASH_START;
    char *listing = NULL;
    process_run((const char *[]){"ldd", path, NULL}, "libc-bin", NULL, &listing);
    for (char *at = listing, *end; (at = strchr(at, '/')) && (end = strstr(at, " (0x")); at = end + 1) {
        *end = '\0';
        struct elf_file library = elf_read(at);
        FOR_EACH_SECTION (section, library)
            if (elf_takes_memory(section) && section->sh_type == SHT_PROGBITS)
                hash = hash_bytes(hash, elf_contents(&library, section).bytes, section->sh_size);
        free(library.bytes);
    }
    free(listing);
    return hash;
}

static void load_data(struct program_image *image) {
    FOR_EACH_SECTION (section, image->file)
        image->data_end = larger_size(image->data_end, holds_data(section) ? section->sh_addr + section->sh_size : 0);
    image->data = allocate(image->data_end + sizeof(uint64_t), 1);
    image->is_named = allocate(image->data_end + 1, sizeof(bool));
    FOR_EACH_SECTION (section, image->file) {
        if (!holds_data(section))
            continue;
        image->is_named[section->sh_addr + section->sh_size] = true;
        if (section->sh_type == SHT_PROGBITS)
            memcpy(image->data + section->sh_addr, elf_contents(&image->file, section).bytes, section->sh_size);
    }
    FOR_EACH_SECTION (section, image->file) {
        const Elf64_Rela *relocations = (const Elf64_Rela *)elf_contents(&image->file, section).bytes;
        size_t count = section->sh_type == SHT_RELA && holds_data(section) ? section->sh_size / sizeof *relocations : 0;
        for (size_t i = 0; i < count; i++) {
            memset(image->data + smaller_size(relocations[i].r_offset, image->data_end), 0, sizeof(uint64_t));
            if (ELF64_R_TYPE(relocations[i].r_info) == R_X86_64_RELATIVE)
                add_target(&image->pointers, (uint64_t)relocations[i].r_addend);
        }
    }
}

static void name_targets(struct program_image *image, const struct disassembled_function *function) {
    for (size_t i = 0; i < function->target_count; i++)
        image->is_named[smaller_size(function->targets[i], image->data_end)] = true;
}

/* Up to the next object, without the zeros that align that. A jump table changes when its function moves, and __FILE__
 * with the folder of the build. */
static uint64_t hash_object(const struct program_image *image, const struct disassembled_function *user, uint64_t at) {
    if (at < image->file.sections[1].sh_addr || at >= image->data_end || function_at(&image->code, at))
        return 0;
    const char *ending = strrchr((const char *)image->data + at, '.');
    size_t end = at + 1;
    int32_t first_entry;
    memcpy(&first_entry, image->data + at, sizeof first_entry);
    if (function_at(&image->code, at + (uint64_t)first_entry) == user ||
        (ending && list_holds(".c .cc .cpp .cxx .h .hh .hpp", span_of(ending))))
        return 0;
    while (end < image->data_end && !image->is_named[end])
        end++;
    while (end > at && image->data[end - 1] == 0)
        end--;
    return end > at ? hash_bytes(HASH_START, image->data + at, end - at) : 0;
}

static void hash_objects(const struct program_image *image, struct disassembled_function *function) {
    for (size_t i = 0; i < function->target_count; i++)
        function->hash += hash_object(image, function, function->targets[i]);
}

static void hash_data(struct program_image *image) {
    name_targets(image, &image->pointers);
    FOR_EACH_FUNCTION (f, image->code)
        name_targets(image, f);
    hash_objects(image, &image->pointers);
    FOR_EACH_FUNCTION (f, image->code)
        hash_objects(image, f);
}

static void add_function(const struct program_image *image, uint64_t address, struct fingerprint *print) {
    const struct disassembled_function *function = function_at(&image->code, address);
    if (!function || image->seen[function - image->code.functions])
        return;
    image->seen[function - image->code.functions] = true;
    print->own += function->hash;
    print->addresses += hash_bytes(HASH_START, (const uint8_t *)&function->address, sizeof address);
    for (size_t i = 0; i < function->target_count; i++)
        add_function(image, function->targets[i], print);
}

/* From the entry point and from each pointer to a function, in data or in a relocation. Skips what has been `seen`. */
static struct fingerprint print_from_start(const struct program_image *image) {
    struct fingerprint print = {image->pointers.hash};
    add_function(image, image->file.header->e_entry, &print);
    FOR_EACH_SECTION (section, image->file) {
        const uint64_t *words = (const uint64_t *)elf_contents(&image->file, section).bytes;
        size_t count =
            holds_data(section) && section->sh_addralign >= sizeof *words ? section->sh_size / sizeof *words : 0;
        for (size_t i = 0; i < count; i++) {
            const struct disassembled_function *function = function_at(&image->code, words[i]);
            if (function && function->address == words[i])
                add_function(image, words[i], &print);
        }
    }
    return print;
}

/* `Sort<int>/8` is the function Sort, and a fixture's `Table/Find` the class Table_Find_Benchmark. */
static bool bears_name(const char *function, const char *benchmark) {
    size_t length = strcspn(benchmark, "/<");
    const char *found = memmem(function, strlen(function), benchmark, length);
    return found && strstr(found, "(benchmark::State&") &&
           (text_holds("(<", found[length]) || (found[length] == '_' && strstr(found, "_Benchmark")));
}

struct fingerprint *fingerprints_of(const struct suite_listing *suite) {
    struct program_image image = {disassemble_program(suite->path)};
    image.file = image.code.count > 0 ? elf_read(suite->path) : image.file;
    if (!image.file.bytes)
        return NULL;
    struct fingerprint *prints = allocate(suite->count, sizeof *prints);
    bool *is_benchmark = allocate(image.code.count, sizeof(bool));
    image.seen = allocate(image.code.count, sizeof(bool));
    load_data(&image);
    hash_data(&image);
    const struct fingerprint whole = print_from_start(&image);
    for (size_t i = 0; i < suite->count; i++) {
        memset(image.seen, 0, image.code.count * sizeof(bool));
        FOR_EACH_FUNCTION (f, image.code) {
            if (bears_name(f->name, suite->names[i])) {
                is_benchmark[f - image.code.functions] = true;
                add_function(&image, f->address, &prints[i]);
            }
        }
        prints[i] = prints[i].own != 0 ? prints[i] : whole;
    }
    free(image.seen);
    image.seen = is_benchmark;
    uint64_t common = print_from_start(&image).own + hash_libraries(suite->path);
    for (size_t i = 0; i < suite->count; i++)
        prints[i].common = common;
    free(image.file.bytes);
    free(image.pointers.targets);
    free(image.data);
    free(image.is_named);
    free(is_benchmark);
    return prints;
}
