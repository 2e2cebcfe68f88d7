#include "tools/compile/object.h"

#include <stdlib.h>
#include <unistd.h>

#include "kernel/measure/harness/harness.h"
#include "tools/compile/toolchain.h"

#define OBJECT_LIMIT_BYTES (PACKED_LIMIT_BYTES + 4 * MIB)
enum { SLOT_BYTES = 32, FILLER = 0xcc };

static void add_instruction(struct object *object, const Elf64_Shdr *section, char *line) {
    char *text;
    uint64_t first = ADDRESS(section - object->elf.sections, 0), start = first + strtoul(line, &text, 16);
    if (object->instruction_count > 0 && object->instructions[object->instruction_count - 1].end > start)
        object->instructions[object->instruction_count - 1].end = start;
    object->instructions = grow(object->instructions, object->instruction_count, sizeof *object->instructions);
    struct instruction *added = &object->instructions[object->instruction_count++];
    *added = (struct instruction){start, first + section->sh_size, {.kind = INSTRUCTION}};
    text += strspn(text, ":" BLANKS);
    statement_set(&added->text, kept_span(span_trim((struct span){text, strcspn(text, "#<")})));
    if (statement_branches(&added->text) && matches(added->text.operands, "^(0x)?[0-9a-f]+$"))
        added->target = first + strtoul(added->text.operands, NULL, 16);
    else if (strchr(text, '#'))
        added->target = first + strtoul(strchr(text, '#') + 1, NULL, 16);
}

static void disassemble(struct object *object, const char *path) {
    static const char heading[] = "Disassembly of section ";
    char *listing = toolchain_objdump(path, (const char *[]){"--disassemble", "--disassemble-zeroes", NULL});
    const Elf64_Shdr *section = object->elf.sections;
    for (char *line = strtok(listing, "\n"); line; line = strtok(NULL, "\n")) {
        if (starts_with(span_of(line), heading)) {
            line[strlen(line) - 1] = '\0';
            while (section + 1 < object->elf.sections_end &&
                   !text_equal(elf_section_name(&object->elf, section), line + strlen(heading)))
                section++;
        } else if (line[0] == ' ') {
            add_instruction(object, section, line);
        }
    }
    free(listing);
}

struct object object_assemble(const char *what, struct source_file *source, const char *folder) {
    struct span text = source_text(source);
    struct memory_file input = memory_file(text.start, text.length), output = memory_file(NULL, 0);
    struct command_line line = {0};
    struct sink errors = file_sink(stderr);
    char *messages;
    if (source->is_nasm)
        COMMAND_ADD(&line, "nasm", "-felf64", "-w+zeroing", "--limit-rep", "1048576");
    else
        COMMAND_ADD(&line, "as", "--64", "--keep-locals");
    COMMAND_ADD(&line, "-o", output.path, input.path, folder ? "-I" : NULL, folder);
    bool assembled = toolchain_run(&line, source->is_nasm ? "nasm" : "binutils", OBJECT_LIMIT_BYTES, &messages);
    struct object object = {.size_bytes = (size_t)lseek(output.fd, 0, SEEK_END)};
    if (object.size_bytes >= OBJECT_LIMIT_BYTES)
        die(EXIT_BAD_INPUT, "%s is far longer than the limit of %d bytes", what, SNIPPET_LIMIT_BYTES);
    if (!source_relay(source, input.path, messages, &errors) && assembled)
        die(EXIT_BAD_INPUT, "%s does not assemble as it is written", what);
    if (!assembled || !(object.elf = elf_read(output.path)).bytes)
        die(EXIT_BAD_INPUT, "%s does not assemble", what);
    if (source->returns)
        disassemble(&object, output.path);
    close(input.fd);
    close(output.fd);
    free(messages);
    source_free(source);
    return object;
}

void object_free(struct object *object) {
    free(object->elf.bytes);
    free(object->instructions);
}

const Elf64_Shdr *object_next_part(const struct object *object, const Elf64_Shdr *section) {
    while (++section < object->elf.sections_end &&
           !starts_with(span_of(elf_section_name(&object->elf, section)), PART_PREFIX)) {
    }
    return section;
}

struct instruction *object_instruction(const struct object *object, uint64_t address) {
    size_t low = 0;
    for (size_t high = object->instruction_count; low < high;) {
        if (object->instructions[(low + high) / 2].end <= address)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    return object->instructions + low;
}

/* The text of a NOP does not tell its encoding, and that of a jump needs its label. */
static bool is_comparable(const struct statement *statement) {
    return statement->instead && starts_with(span_of(statement->instead), ".byte") &&
           !starts_with(statement->mnemonic, "nop") && !statement_ends_flow(statement) &&
           !strstr(statement->operands, ".Lat");
}

/* Each line gets a slot for its text and one for its bytes. With -Z, text that does not assemble leaves its empty. */
void object_check_listing(const struct found *found) {
    struct memory_file input = memory_file(NULL, 0), output = memory_file(NULL, 0);
    struct command_line line = {0};
    char *messages = NULL;
    size_t at = 0;
    dprintf(input.fd, found->syntax == SYNTAX_ATT ? "\n" : ".intel_syntax noprefix\n");
    FOR_EACH_STATEMENT (statement, &found->row)
        for (size_t i = 0; i < 2 && is_comparable(statement); i++)
            dprintf(input.fd, "%s\n.org %zu, %d\n", i ? statement->instead : statement->text, at += SLOT_BYTES, FILLER);
    COMMAND_ADD(&line, "as", "--64", "-Z", "-o", output.path, input.path);
    if (at > 0)
        toolchain_run(&line, "binutils", 8 * OBJECT_LIMIT_BYTES, &messages);
    struct elf_file object = elf_read(output.path);
    struct code slots = object.bytes ? elf_contents(&object, elf_section(&object, ".text")) : (struct code){0};
    for (const struct statement *s = found->row.first; s && slots.length >= 2 * SLOT_BYTES; s = s->next) {
        const uint8_t *pair = is_comparable(s) ? code_take(&slots, 2 * SLOT_BYTES).bytes : NULL;
        if (pair && pair[0] != FILLER && memcmp(pair, pair + SLOT_BYTES, SLOT_BYTES) != 0) {
            warn("%s: its bytes are measured, and its text assembles to others; if you edited the text, delete the "
                 "addresses and bytes",
                 location_text(&s->location));
            break;
        }
    }
    close(input.fd);
    close(output.fd);
    free(messages);
    free(object.bytes);
}
