#include "tools/code/pack.h"

#include <stdlib.h>

#include "kernel/measure/base/maths.h"
#include "tools/compile/elf_file.h"
#include "tools/support/plan_text.h"
#include "tools/support/process.h"

#define SYSTEM_LIBRARIES "libc libm libdl libpthread libgcc_s libstdc++ ld-linux-x86-64"
enum { SYMBOL_NAME_LIMIT = 100 };

struct memory_file linked_copy;

struct packing {
    const struct project *project;
    const char *path;
    struct elf_file file, slid;
    const Elf64_Phdr *loads[SEGMENTS_LIMIT];
    struct executable executable;
};

/* The bytes that will be loaded there, or NULL. */
static char *bytes_at(const struct packing *packing, uint64_t at) {
    for (size_t i = 0; i < packing->executable.header.segment_count; i++)
        if (at - packing->loads[i]->p_vaddr < packing->loads[i]->p_filesz)
            return packing->file.bytes + packing->loads[i]->p_offset + (at - packing->loads[i]->p_vaddr);
    return NULL;
}

static void add_segment(struct packing *packing, const Elf64_Phdr *load) {
    struct executable_header *header = &packing->executable.header;
    const char *files = packing->project->files;
    if (load->p_vaddr + load->p_memsz > EXECUTABLE_MEMORY_LIMIT_BYTES)
        die(EXIT_BAD_INPUT, "%s needs %lu MiB for its variables; the limit is %zu MiB", files,
            (load->p_vaddr + load->p_memsz + MIB - 1) / MIB, EXECUTABLE_MEMORY_LIMIT_BYTES / MIB);
    if (load->p_align > EXECUTABLE_ALIGNMENT_LIMIT)
        die(EXIT_BAD_INPUT, "%s asks for an alignment above the limit of %zu MiB", files,
            EXECUTABLE_ALIGNMENT_LIMIT / MIB);
    if (header->segment_count == SEGMENTS_LIMIT || (load->p_flags & PF_X && load->p_flags & PF_W))
        die(EXIT_BAD_INPUT, "%s has code that is writable, or more than %d segments", files, SEGMENTS_LIMIT);
    packing->loads[header->segment_count] = load;
    header->segments[header->segment_count++] = (struct segment){
        (uint32_t)load->p_vaddr, (uint32_t)load->p_filesz, (uint32_t)load->p_memsz, load->p_flags & (PF_X | PF_W)};
    header->memory_bytes = (uint32_t)(load->p_vaddr + load->p_memsz);
    header->alignment = load->p_align > header->alignment ? (uint32_t)load->p_align : header->alignment;
}

static bool read_segments(struct packing *packing) {
    struct executable_header *header = &packing->executable.header;
    const Elf64_Ehdr *elf = packing->file.header;
    const Elf64_Phdr *first = (const Elf64_Phdr *)(packing->file.bytes + elf->e_phoff);
    bool has_thread_data = false;
    header->entry = (uint32_t)elf->e_entry;
    header->elf_headers_at = (uint32_t)elf->e_phoff; /* The first segment starts with the file. */
    header->elf_header_count = elf->e_phnum;
    for (const Elf64_Phdr *segment = first; segment < first + elf->e_phnum; segment++) {
        if (segment->p_type == PT_LOAD)
            add_segment(packing, segment);
        else if (segment->p_type == PT_INTERP)
            text_format(header->interpreter, sizeof header->interpreter, "%s", packing->file.bytes + segment->p_offset);
        has_thread_data = has_thread_data || segment->p_type == PT_TLS;
    }
    return !has_thread_data || header->linking != LINKED_ALONE;
}

/* Whether it needs the dynamic loader. Some compilers give every program a search path, which glibc's static start-up
 * refuses, so that gets a tag which nothing reads. */
static bool read_libraries(struct packing *packing) {
    char *names = packing->executable.header.libraries;
    const size_t capacity = sizeof packing->executable.header.libraries;
    const Elf64_Shdr *section = elf_section(&packing->file, ".dynamic");
    Elf64_Dyn *entries = (Elf64_Dyn *)(packing->file.bytes + section->sh_offset);
    Elf64_Dyn *slid = (Elf64_Dyn *)(packing->slid.bytes + section->sh_offset);
    const char *strings = (const char *)elf_contents(&packing->file, elf_section(&packing->file, ".dynstr")).bytes;
    bool needs = false;
    for (size_t i = 0; i < section->sh_size / sizeof *entries; i++) {
        needs = needs || entries[i].d_tag == DT_NEEDED;
        if ((entries[i].d_tag == DT_RUNPATH || entries[i].d_tag == DT_RPATH) &&
            packing->executable.header.linking != LINKED_SHARED)
            entries[i].d_tag = slid[i].d_tag = DT_LOOS;
        const char *name = entries[i].d_tag == DT_NEEDED ? strings + entries[i].d_un.d_val : NULL;
        if (name && !list_holds(SYSTEM_LIBRARIES, (struct span){name, strcspn(name, ".")}))
            text_append(names, capacity, "%s%s", names[0] ? ", " : "", name);
    }
    if (needs && !names[0])
        text_format(names, capacity, "the system's");
    return needs;
}

/* Each offset goes in its place. Only a program that stands alone leaves it to our loader to add the base. */
static bool write_relocations(struct packing *packing, FILE *out) {
    const Elf64_Shdr *table = elf_section(&packing->file, ".rela.dyn");
    const Elf64_Rela *relocations = (const Elf64_Rela *)elf_contents(&packing->file, table).bytes;
    const Elf64_Rela *slid = (const Elf64_Rela *)elf_contents(&packing->slid, table).bytes;
    bool alone = packing->executable.header.linking == LINKED_ALONE;
    bool simple =
        elf_section(&packing->file, ".rela.plt")->sh_size + elf_section(&packing->file, ".relr.dyn")->sh_size == 0;
    for (size_t i = 0; i < table->sh_size / sizeof *relocations; i++) {
        uint32_t place = (uint32_t)relocations[i].r_offset;
        char *bytes = ELF64_R_TYPE(relocations[i].r_info) == R_X86_64_RELATIVE ? bytes_at(packing, place) : NULL;
        simple = simple && bytes;
        if (bytes) {
            memcpy(bytes, &relocations[i].r_addend, sizeof(uint64_t));
            memcpy(packing->slid.bytes + (bytes - packing->file.bytes), &slid[i].r_addend, sizeof(uint64_t));
        }
        if (alone)
            packing->executable.header.relocation_count += (uint32_t)fwrite(&place, sizeof place, 1, out);
    }
    return simple || !alone;
}

/* The lowest byte of the slide is never 0, so the first byte that differs between two links starts a field. */
static uint32_t slide_of(const struct elf_file *file) {
    const Elf64_Shdr *own = elf_section(file, OWN_SECTION);
    bool slides = own->sh_size > PAGE_BYTES + 1 && own->sh_addralign <= UINT8_MAX;
    return slides ? (uint32_t)(PAGE_BYTES - own->sh_addralign) : 0;
}

uint32_t furthest_slide(const char *path) {
    struct elf_file file = elf_read(path);
    uint32_t slide = file.bytes ? slide_of(&file) : 0;
    free(file.bytes);
    return slide;
}

/* False unless the two links differ in that section only by fields that follow the slide. */
static bool find_references(const struct packing *packing, const Elf64_Shdr *section, FILE *out) {
    const Elf64_Shdr *twin = packing->slid.sections + (section - packing->file.sections);
    bool is_own = section == elf_section(&packing->file, OWN_SECTION);
    uint32_t slide = slide_of(&packing->file), before, after;
    size_t length = section->sh_size - (is_own ? PAGE_BYTES : 0);
    if (twin >= packing->slid.sections_end || twin->sh_addr != section->sh_addr || twin->sh_size != section->sh_size)
        return false;
    const uint8_t *first = elf_contents(&packing->file, section).bytes;
    const uint8_t *second = elf_contents(&packing->slid, twin).bytes + (is_own ? slide : 0);
    for (size_t i = 0; i < length; i++) {
        if (first[i] == second[i])
            continue;
        memcpy(&before, first + i, sizeof before);
        memcpy(&after, second + i, sizeof after);
        if (after - before != slide && before - after != slide)
            return false;
        uint32_t reference = (uint32_t)(section->sh_addr + i) | (after - before == slide ? 0 : REFERENCE_SHRINKS);
        (void)fwrite(&reference, sizeof reference, 1, out);
        i += sizeof reference - 1;
    }
    return true;
}

static void write_references(struct packing *packing, FILE *out) {
    struct executable_header *header = &packing->executable.header;
    const Elf64_Shdr *own = elf_section(&packing->file, OWN_SECTION);
    long start = ftell(out);
    if (slide_of(&packing->file) == 0)
        return;
    FOR_EACH_SECTION (section, packing->file)
        if (elf_takes_memory(section) && section->sh_type != SHT_NOBITS && !find_references(packing, section, out))
            die(EXIT_BAD_INPUT, "the code of %s cannot be moved: %s depends on its address in an unknown way",
                packing->project->files, elf_section_name(&packing->file, section));
    header->code_at = (uint32_t)own->sh_addr;
    header->code_bytes = (uint32_t)(own->sh_size - PAGE_BYTES);
    header->code_alignment = (uint32_t)own->sh_addralign;
    header->reference_count = (uint32_t)((size_t)(ftell(out) - start) / sizeof(uint32_t));
}

static void read_functions(struct packing *packing) {
    const struct project *project = packing->project;
    const Elf64_Shdr *section = elf_section(&packing->file, ".symtab");
    const Elf64_Sym *symbols = (const Elf64_Sym *)elf_contents(&packing->file, section).bytes;
    for (size_t i = 0; i < project->function_count; i++) {
        struct executable_function *function = &packing->executable.functions[i];
        char name[32];
        *function = project->functions[i].signature;
        function->returns = project->functions[i].declared ? function->returns : TYPE_UNDECLARED + 8;
        text_format(name, sizeof name, "baretick_function_%zu", i);
        for (size_t j = 0; j < section->sh_size / sizeof *symbols; j++)
            if (text_equal(elf_symbol_name(&packing->file, section, &symbols[j]), name))
                function->slot = (uint32_t)symbols[j].st_value;
        if (!function->slot)
            die(EXIT_BAD_INPUT, "the linker left no symbols to find %s by; leave out -s", function->name);
        function->place = function->slot;
        function->empty_slot = function->slot + (uint32_t)sizeof(uint64_t);
    }
}

static bool is_code(const struct packing *packing, uint64_t at, uint64_t *end) {
    for (size_t i = 0; i < packing->executable.header.segment_count; i++) {
        *end = packing->loads[i]->p_vaddr + packing->loads[i]->p_memsz;
        if (packing->loads[i]->p_flags & PF_X && at >= packing->loads[i]->p_vaddr && at < *end)
            return true;
    }
    return false;
}

static void write_symbol(FILE *out, uint64_t at, uint64_t end, const char *name) {
    const char *glue = strstr(name, "::baretick_function_"), *own = glue ? strstr(glue + 2, "::") : NULL;
    name = own ? own + 2 : name; /* See glue_rust.inc. */
    (void)fwrite((uint32_t[]){(uint32_t)at, (uint32_t)(end - at)}, sizeof(uint32_t), 2, out);
    (void)fprintf(out, "%.*s%c", SYMBOL_NAME_LIMIT, name, 0);
}

/* nm demangles C++ and Rust. Each symbol reaches to the next, since assembly often gives no sizes, and of several
 * names for one place the shortest is usually the one that people know. Naming the target spares it loading plug-ins.
 */
static void write_symbols(const struct packing *packing, FILE *out) {
    struct command_line line = {0};
    char *listing, *rest;
    const char *name = NULL;
    uint64_t at = 0, end = 0, limit;
    COMMAND_ADD(&line, "nm", "--target=elf64-x86-64", "--numeric-sort", "--demangle", "--defined-only", packing->path);
    if (!run_tool(&line, "binutils", &listing))
        die(EXIT_FELL_SHORT, "nm failed: %s", listing);
    for (char *row = strtok_r(listing, "\n", &rest); row; row = strtok_r(NULL, "\n", &rest)) {
        uint64_t address = strtoull(row, &row, 16);
        if (strlen(row) < 4 || !text_holds("tTwWi", row[1]) || !is_code(packing, address, &limit))
            continue;
        if (name && address > at)
            write_symbol(out, at, smaller_size(address, end), name);
        if (!name || address > at || strlen(row + 3) < strlen(name))
            name = row + 3;
        at = address;
        end = limit;
    }
    if (name)
        write_symbol(out, at, end, name);
    free(listing);
}

/* With a library, all of it would be far too much. */
static void disassemble(const struct packing *packing, struct code packed) {
    struct executable executable;
    executable_at(packed, 0, &executable);
    if (executable.header.linking == LINKED_ALONE) {
        const Elf64_Shdr *own = elf_section(&packing->file, OWN_SECTION);
        toolchain_disassemble_range(packing->path, own->sh_addr, own->sh_addr + own->sh_size - PAGE_BYTES - 1);
        return;
    }
    for (size_t i = 0; i < packing->project->function_count; i++) {
        uint64_t at = executable_word(&executable, executable.functions[i].slot), end;
        if (executable_symbol(&executable, at, &end))
            toolchain_disassemble_range(packing->path, at, end);
    }
}

static void check_size(const struct packing *packing) {
    size_t total = 0;
    for (size_t i = 0; i < packing->executable.header.segment_count; i++)
        total += packing->loads[i]->p_filesz;
    if (total > EXECUTABLE_LIMIT_BYTES)
        die(EXIT_BAD_INPUT,
            "%s makes %.1f MiB of code, constants and initialised data; the limit is %zu MiB. Variables that start as "
            "zeros do not count, so fill large tables in a constructor",
            packing->project->files, (double)total / MIB, EXECUTABLE_LIMIT_BYTES / MIB);
}

static bool write_executable(struct packing *packing, struct code *packed) {
    struct executable_header *header = &packing->executable.header;
    char *bytes;
    FILE *out = open_text(&bytes, &packed->length);
    (void)fwrite(header, sizeof *header, 1, out);
    (void)fwrite(packing->executable.functions, sizeof(struct executable_function), packing->project->function_count,
                 out);
    bool fits = write_relocations(packing, out);
    if (fits)
        write_references(packing, out);
    for (size_t i = 0; fits && i < header->segment_count; i++)
        (void)fwrite(packing->file.bytes + packing->loads[i]->p_offset, 1, packing->loads[i]->p_filesz, out);
    long symbols_at = ftell(out);
    if (fits)
        write_symbols(packing, out);
    (void)fclose(out);
    header->size_bytes = (uint32_t)packed->length;
    header->symbol_bytes = header->size_bytes - (uint32_t)symbols_at;
    packed->bytes = memcpy(bytes, header, sizeof *header);
    header->hash = executable_hash(*packed);
    memcpy(bytes, header, sizeof *header);
    if (!fits)
        free(bytes);
    return fits;
}

bool pack_executable(const struct project *project, enum linking linking, const char *path, const char *slid_path,
                     struct code *out) {
    bool has_setup = plan_given(project->plan, SETTING_SETUP);
    struct packing packing = {project, path, elf_read(path), elf_read(slid_path),
                              .executable.header = {EXECUTABLE_FORMAT, .linking = linking, .alignment = PAGE_BYTES,
                                                    .function_count = (uint32_t)project->function_count - has_setup,
                                                    .has_setup = has_setup}};
    text_format(packing.executable.header.rival, sizeof packing.executable.header.rival, "%s", project->rival);
    if (!packing.file.bytes || !packing.slid.bytes || packing.file.header->e_type != ET_DYN)
        die(EXIT_BAD_INPUT, "%s did not become x86-64 code that runs at any address; look at $CC, --cflags and --link",
            project->files);
    bool fits = read_segments(&packing) && (!read_libraries(&packing) || linking == LINKED_SHARED);
    if (fits) {
        check_size(&packing);
        read_functions(&packing);
        fits = write_executable(&packing, out);
    }
    if (fits && linked_copy.fd)
        process_run((const char *[]){"cp", path, linked_copy.path, NULL}, "coreutils", NULL, &(char *){0});
    if (fits && plan_flag(project->plan, SETTING_DISASSEMBLE))
        disassemble(&packing, *out);
    free(packing.file.bytes);
    free(packing.slid.bytes);
    return fits;
}
