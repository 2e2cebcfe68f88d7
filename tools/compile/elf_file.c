#include "tools/compile/elf_file.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "tools/support/tool.h"

struct elf_file elf_read(const char *path) {
    struct stat status;
    size_t length = 0;
    char *bytes = stat(path, &status) == 0 ? read_file(path, (size_t)status.st_size, &length) : NULL;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
    if (length < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_X86_64) {
        free(bytes);
        return (struct elf_file){0};
    }
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes + header->e_shoff);
    return (struct elf_file){bytes, header, sections, sections + header->e_shnum};
}

const char *elf_section_name(const struct elf_file *file, const Elf64_Shdr *section) {
    return file->bytes + file->sections[file->header->e_shstrndx].sh_offset + section->sh_name;
}

const Elf64_Shdr *elf_section(const struct elf_file *file, const char *name) {
    static const Elf64_Shdr none;
    FOR_EACH_SECTION (section, *file)
        if (text_equal(elf_section_name(file, section), name))
            return section;
    return &none;
}

struct code elf_contents(const struct elf_file *file, const Elf64_Shdr *section) {
    return (struct code){(const uint8_t *)file->bytes + section->sh_offset, section->sh_size};
}

bool elf_takes_memory(const Elf64_Shdr *section) {
    return section->sh_flags & SHF_ALLOC && section->sh_type != SHT_NOTE && section->sh_size > 0;
}

const char *elf_symbol_name(const struct elf_file *file, const Elf64_Shdr *symbols, const Elf64_Sym *symbol) {
    return file->bytes + file->sections[symbols->sh_link].sh_offset + symbol->st_name;
}
