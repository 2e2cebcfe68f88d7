#include "tools/compile/pieces.h"

#include <stdlib.h>

#include "tools/assembly/listing.h"

#define NO_VARIABLES                                                                                                   \
    "a snippet has only code and constants; R14 points at memory for data, and --code takes a file with variables"

struct piece *pieces_at(const struct pieces *pieces, uint64_t address) {
    struct piece *low = pieces->first;
    for (struct piece *high = pieces->end; high - low > 1;) {
        struct piece *middle = low + (high - low) / 2;
        *(middle->start <= address ? &low : &high) = middle;
    }
    return low;
}

uint8_t *pieces_bytes(const struct pieces *pieces, uint64_t address) {
    const struct elf_file *elf = &pieces->object->elf;
    return (uint8_t *)elf->bytes + elf->sections[address >> 32].sh_offset + (uint32_t)address;
}

static struct piece piece_in(const struct elf_file *elf, size_t index, uint64_t offset) {
    const Elf64_Shdr *section = &elf->sections[index];
    bool is_constant = matches(elf_section_name(elf, section), "^(" CONSTANTS_PREFIX "|\\.data\\.rel\\.ro)");
    return (struct piece){ADDRESS(index, offset), ADDRESS(index, section->sh_size), section,
                          .kind = is_constant                         ? PIECE_CONSTANTS
                                  : section->sh_flags & SHF_EXECINSTR ? PIECE_CODE
                                  : section->sh_flags & SHF_WRITE     ? PIECE_VARIABLES
                                                                      : PIECE_CONSTANTS};
}

static int by_address(const void *left, const void *right) {
    const struct piece *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->name && !a->alignment) + a->is_function - (b->name && !b->alignment) - b->is_function;
}

static struct cross_reference *add_reference(const struct pieces *pieces, struct cross_reference reference) {
    struct piece *from = pieces_at(pieces, reference.field);
    reference.next = from->references;
    return from->references = memcpy(kept(sizeof reference), &reference, sizeof reference);
}

/* Code is cut only where a symbol could name a function. */
static struct pieces cut(const struct object *object, const Elf64_Shdr *first, const Elf64_Shdr *end) {
    const struct elf_file *elf = &object->elf;
    const Elf64_Shdr *table = elf_section(elf, ".symtab");
    const Elf64_Sym *symbols = (const Elf64_Sym *)elf_contents(elf, table).bytes;
    size_t symbol_count = table->sh_size / sizeof *symbols;
    struct pieces pieces = {object, allocate(symbol_count + (size_t)(end - first), sizeof(struct piece))};
    pieces.end = pieces.first;
    for (const Elf64_Shdr *section = first; section < end; section++)
        if (section == first || elf_takes_memory(section))
            *pieces.end++ = piece_in(elf, (size_t)(section - elf->sections), 0);
    for (const Elf64_Sym *symbol = symbols; symbol < symbols + symbol_count; symbol++) {
        const char *name = elf_symbol_name(elf, table, symbol);
        if (symbol->st_shndx < first - elf->sections || symbol->st_shndx >= end - elf->sections || !name[0] ||
            !elf_takes_memory(&elf->sections[symbol->st_shndx]) ||
            symbol->st_value > elf->sections[symbol->st_shndx].sh_size)
            continue;
        *pieces.end = piece_in(elf, symbol->st_shndx, symbol->st_value);
        pieces.end->name = kept_span((struct span){name, 1 + strcspn(name + 1, "$")});
        if (starts_with(span_of(name), ALIGNMENT_PREFIX))
            pieces.end->alignment = symbol->st_size;
        pieces.end->is_function = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
        pieces.end += pieces.end->kind != PIECE_CODE || pieces.end->is_function ||
                      (name[0] != '.' && !matches(name, "^(LBB|Ltmp)"));
    }
    qsort(pieces.first, (size_t)(pieces.end - pieces.first), sizeof *pieces.first, by_address);
    for (struct piece *piece = pieces.first + 1; piece < pieces.end; piece++)
        if (piece->section == piece[-1].section)
            piece[-1].end = piece->start;
    for (const Elf64_Sym *symbol = symbols; symbol < symbols + symbol_count; symbol++) {
        const char *name = elf_symbol_name(elf, table, symbol);
        uint64_t address = ADDRESS(symbol->st_shndx, symbol->st_value);
        if (starts_with(span_of(name), MISSING_PREFIX) && address >= pieces.first->start &&
            address < pieces.end[-1].end)
            add_reference(&pieces,
                          (struct cross_reference){.field = address, .problem = name + strlen(MISSING_PREFIX)});
    }
    return pieces;
}

/* Compilers call these only when something has gone wrong: sqrt, to set errno for a negative number. */
static bool trap_error_call(const struct pieces *pieces, struct instruction *call, const char *callee) {
    bool takes_roots = false;
    for (const struct instruction *at = call;
         starts_with(span_of(callee), "sqrt") && at-- > pieces->object->instructions;)
        takes_roots |= statement_is(&at->text, "sqrtsd sqrtss vsqrtsd vsqrtss");
    if (!call || call->end - call->start != 5 || !statement_is(&call->text, "call jmp") ||
        !list_holds(takes_roots ? "sqrt sqrtf" : "__stack_chk_fail __assert_fail abort", span_of(callee)))
        return false;
    static const uint8_t ud2_and_nop[] = {0x0f, 0x0b, 0x0f, 0x1f, 0};
    memcpy(pieces_bytes(pieces, call->start), ud2_and_nop, sizeof ud2_and_nop);
    statement_set(&call->text, "ud2");
    return true;
}

static bool writes_memory_at_rip(const struct instruction *instruction) {
    return instruction && matches(instruction->text.operands, "^[^,]*\\[rip") &&
           !matches(instruction->text.text,
                    "^(\\w+ )?(cmp|test|bt|push|call|jmp|i?div|i?mul|nop|v?ldmxcsr) |^(prefetch|clf|clwb|f[^s])");
}

static void add_relocation(const struct pieces *pieces, const Elf64_Shdr *table, const Elf64_Rela *relocation,
                           const char *what) {
    const struct object *object = pieces->object;
    const Elf64_Shdr *symbols = &object->elf.sections[table->sh_link];
    const Elf64_Sym *symbol =
        (const Elf64_Sym *)elf_contents(&object->elf, symbols).bytes + ELF64_R_SYM(relocation->r_info);
    const char *name = elf_symbol_name(&object->elf, symbols, symbol);
    uint64_t type = ELF64_R_TYPE(relocation->r_info), field = ADDRESS(table->sh_info, relocation->r_offset);
    const struct piece *from = pieces_at(pieces, field);
    struct instruction *user =
        from->kind == PIECE_CODE && object->instructions ? object_instruction(object, field) : NULL;
    if (user)
        user->is_relocated = true;
    if (user && symbol->st_shndx == SHN_UNDEF && trap_error_call(pieces, user, name))
        return;
    /* An instruction counts from its end, and an entry of a jump table from the table's start. */
    int64_t bias = type == R_X86_64_64 ? 0
                                       : (int64_t)(field - (user                       ? user->end
                                                            : from->kind == PIECE_CODE ? field + 4
                                                                                       : from->start));
    int64_t offset = (int64_t)symbol->st_value + relocation->r_addend - bias;
    struct cross_reference *reference =
        add_reference(pieces, (struct cross_reference){NULL, field, ADDRESS(symbol->st_shndx, offset), bias,
                                                       type == R_X86_64_64 ? 8 : 4});
    struct piece *to = pieces_at(pieces, ADDRESS(symbol->st_shndx, offset > 0 ? offset : 0));
    bool is_own = to->section - object->elf.sections == symbol->st_shndx;
    if (symbol->st_shndx == SHN_UNDEF && name[0])
        reference->problem = kept_text(
            "%s: undefined symbol '%s' (a misspelt register or label? To call a library, use --code)", what, name);
    else if (symbol->st_shndx == SHN_COMMON || (is_own && (to->kind == PIECE_VARIABLES || writes_memory_at_rip(user))))
        reference->problem =
            kept_text("%s: '%s' is a variable, and " NO_VARIABLES, what, is_own ? text_or(to->name, "?") : name);
    else if (!is_own && symbol->st_shndx != SHN_UNDEF && symbol->st_shndx < SHN_LORESERVE)
        reference->problem =
            kept_text("%s: the code at offset %lu refers to a label outside it; R14 points at memory for data", what,
                      relocation->r_offset);
    else if (!is_own ||
             (type != R_X86_64_PC32 && type != R_X86_64_PLT32 && (type != R_X86_64_64 || from->kind == PIECE_CODE)))
        reference->problem = kept_text(
            "%s: the code at offset %lu needs a fixed address; use a label and [rip + label], or compile with -fpie",
            what, relocation->r_offset);
    else
        reference->to = to;
    if (user)
        user->target = reference->to ? reference->target : 0;
}

/* Within a section the assembler leaves no relocation, so the field is found by its value. */
static void add_resolved(const struct pieces *pieces, const struct instruction *instruction) {
    int32_t distance = (int32_t)(instruction->target - instruction->end);
    size_t width = instruction->end - instruction->start < 5 ? 1 : 4;
    uint64_t field = instruction->end - width;
    while (field > instruction->start && memcmp(pieces_bytes(pieces, field), &distance, width) != 0)
        field--;
    struct piece *to = pieces_at(pieces, instruction->target);
    if (to->section == pieces_at(pieces, field)->section)
        add_reference(pieces, (struct cross_reference){NULL, field, instruction->target,
                                                       (int64_t)(field - instruction->end), width, .to = to});
}

struct pieces pieces_read(const struct object *object, const Elf64_Shdr *section, const char *what) {
    const struct elf_file *elf = &object->elf;
    const Elf64_Shdr *end = object_next_part(object, section);
    struct pieces pieces = cut(object, section, end);
    for (const Elf64_Shdr *table = section; table < elf->sections_end; table++) {
        if (table->sh_type != SHT_RELA || table->sh_info < section - elf->sections ||
            table->sh_info >= end - elf->sections ||
            (elf->sections + table->sh_info != section && !elf_takes_memory(elf->sections + table->sh_info)))
            continue;
        for (size_t i = 0; i < table->sh_size / sizeof(Elf64_Rela); i++)
            add_relocation(&pieces, table, (const Elf64_Rela *)elf_contents(elf, table).bytes + i, what);
    }
    FOR_EACH_PIECE (piece, &pieces)
        FOR_EACH_INSTRUCTION (instruction, object, piece)
            if (instruction->target && !instruction->is_relocated)
                add_resolved(&pieces, instruction);
    return pieces;
}
