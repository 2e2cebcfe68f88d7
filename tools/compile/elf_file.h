/* An ELF file straight from the assembler or the linker, so its offsets are taken on trust. */
#pragma once

#include <elf.h>

#include "kernel/measure/base/code.h"

struct elf_file {
    char *bytes; /* NULL if there is no file. The owner frees it. */
    const Elf64_Ehdr *header;
    const Elf64_Shdr *sections, *sections_end;
};

#define FOR_EACH_SECTION(section, file)                                                                                \
    for (const Elf64_Shdr *(section) = (file).sections; (section) < (file).sections_end; (section)++)

struct elf_file elf_read(const char *path);
const char *elf_section_name(const struct elf_file *file, const Elf64_Shdr *section);
/* One of size 0 if there is none. */
const Elf64_Shdr *elf_section(const struct elf_file *file, const char *name);
struct code elf_contents(const struct elf_file *file, const Elf64_Shdr *section);
/* Whether it is part of the program, and not empty. */
bool elf_takes_memory(const Elf64_Shdr *section);
const char *elf_symbol_name(const struct elf_file *file, const Elf64_Shdr *symbols, const Elf64_Sym *symbol);
