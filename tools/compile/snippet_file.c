#include "tools/compile/snippet_file.h"

#include <stdlib.h>
#include <unistd.h>

#include "kernel/measure/run/user_code.h"
#include "tools/assembly/entries.h"
#include "tools/compile/assembler.h"
#include "tools/compile/texts.h"
#include "tools/compile/toolchain.h"

/* The core's headers give only their #defines. The caller frees the text. */
static char *preprocess(const char *path, const struct reading *reading) {
    struct memory_file headers = memory_file(NULL, 0), source = memory_file(NULL, 0),
                       preprocessed = memory_file(NULL, 0);
    struct command_line line = compiler_command();
    char *text = read_source(path), *name = kept_text("%s", path), *messages;
    for (char *c = name; (c = strpbrk(c, "\"\\\n\r"));)
        *c = '_';
    entries_prepare(kept_text("%s%s", text_features_h, text_benchmark_h), NULL, headers.fd);
    dprintf(source.fd, "#line 1 \"%s\"\n", name);
    if (!entries_prepare(text, reading->constant, source.fd))
        die(EXIT_BAD_INPUT,
            "%s: --sweep makes %s a symbol of the assembler's, so test it with .if and do not #define it", path,
            reading->constant);
    /* The two macros that compilers define with names that anyone might use. */
    COMMAND_ADD(&line, "-E", "-x", "assembler-with-cpp", "-Ulinux", "-Uunix", "-imacros", headers.path, source.path,
                "-o", preprocessed.path, "-I", reading->folder);
    bool good = toolchain_run(&line, "gcc", SOURCE_LIMIT_BYTES, &messages);
    toolchain_relay(messages);
    if (!good)
        die(EXIT_BAD_INPUT, "%s does not assemble", path);
    free(text);
    text = read_source(preprocessed.path);
    close(headers.fd);
    close(source.fd);
    close(preprocessed.fd);
    free(messages);
    return text;
}

struct entry {
    char name[USER_NAME_BYTES];
    const char *what;
    struct packed_snippet head;
    uint32_t instructions; /* For the value at hand. */
    struct packed init, body;
};

struct file {
    struct assembly assembly;
    const struct stretch *stretches;
    struct entry entries[FILE_SNIPPETS_LIMIT];
    size_t count;
};

static void name_entry(struct file *file, struct entry *entry, const char *written) {
    const char *path = file->assembly.what;
    for (size_t i = 0; written[i] && i + 1 < USER_NAME_BYTES; i++)
        entry->name[i] = text_lower(written[i]);
    if (strlen(written) >= USER_NAME_BYTES || !is_benchmark_name(span_of(entry->name)) ||
        text_equal(entry->name, USER_SNIPPET_NAME))
        die(EXIT_BAD_INPUT, "%s: '%s' cannot name a snippet: use up to %d letters, digits, . - and _, and not just asm",
            path, written, USER_NAME_BYTES - 1);
    for (const struct entry *other = file->entries; other < entry; other++)
        if (text_equal(other->name, entry->name))
            die(EXIT_BAD_INPUT, "%s: two snippets are named %s", path, entry->name);
    entry->what = kept_text("%s: %s", path, entry->name);
}

static void read_head(struct file *file, struct entry *entry, const struct object *object, const Elf64_Shdr *section) {
    struct {
        uint32_t needs, instructions, flags;
    } head;
    struct code bytes = elf_contents(&object->elf, section);
    memcpy(&head, bytes.bytes, sizeof head);
    const char *name = (const char *)bytes.bytes + sizeof head;
    if (!entry->what)
        name_entry(file, entry, name);
    else if (!span_is(span_of(name), entry->name) || head.needs != entry->head.needs || head.flags != entry->head.flags)
        die(EXIT_BAD_INPUT, "%s: its name, needs or flags differ over the sweep", entry->what);
    packed_add(&(struct packed){0}, entry->what, object, section, 0); /* A misspelt feature is an undefined symbol. */
    if (!are_features(head.needs) || head.flags > UINT16_MAX)
        die(EXIT_BAD_INPUT, "%s: needs takes only CPU_ names, and flags only BENCH_ names", entry->what);
    entry->head = (struct packed_snippet){head.needs, head.instructions ? head.instructions : 1, (uint16_t)head.flags};
    entry->instructions = head.instructions;
}

/* What follows the prefix in the section's name, if it starts a part of that kind. */
static const char *part_of_kind(const struct object *object, const Elf64_Shdr *section, const char *prefix) {
    const char *name = section < object->elf.sections_end ? elf_section_name(&object->elf, section) : "";
    return starts_with(span_of(name), prefix) ? name + strlen(prefix) : NULL;
}

static void add_part(const struct file *file, struct entry *entry, bool is_body, const struct object *object,
                     const Elf64_Shdr *section) {
    struct packed *packed = is_body ? &entry->body : &entry->init;
    const char *index = part_of_kind(object, object_next_part(object, section), PART_PREFIX "nasm.");
    const struct stretch *stretch = file->stretches;
    struct object own = {0};
    for (size_t i = index ? strtoul(index, NULL, 10) : 0; i > 0 && stretch->next; i--)
        stretch = stretch->next;
    if (index &&
        (section->sh_size > 0 ||
         part_of_kind(object, object_next_part(object, object_next_part(object, section)), PART_PREFIX "nasm.")))
        die(EXIT_BAD_INPUT, "%s: put BENCH, BODY and END on lines of their own around text for NASM", entry->what);
    if (index)
        own = assembly_run(&file->assembly, &stretch->found, packed->count, 1, &section);
    if (is_body && ((entry->instructions == 0 && section->sh_size > 0) || entry->instructions > SNIPPET_LIMIT_BYTES))
        die(EXIT_BAD_INPUT, "%s: instructions must be from 1 to %d", entry->what, SNIPPET_LIMIT_BYTES);
    packed_add(packed, entry->what, index ? &own : object, section, is_body ? entry->instructions : 0);
    object_free(&own);
}

static void add_value(struct file *file, size_t index) {
    const char *path = file->assembly.what;
    struct source_file source;
    size_t count = 0, total = 0;
    source_begin(&source, false);
    source_add_text(&source, NULL, text_snippet_macros);
    assembly_set_symbol(&file->assembly, &source, index);
    entries_write(file->stretches, &source);
    struct object object = object_assemble(path, &source, file->assembly.reading.folder);
    FOR_EACH_SECTION (section, object.elf) {
        bool is_body = part_of_kind(&object, section, PART_PREFIX "body");
        if (part_of_kind(&object, section, PART_PREFIX "head")) {
            if (count == FILE_SNIPPETS_LIMIT)
                die(EXIT_BAD_INPUT, "%s holds more than the limit of %d snippets", path, FILE_SNIPPETS_LIMIT);
            read_head(file, &file->entries[count++], &object, section);
        } else if (count > 0 && (is_body || part_of_kind(&object, section, PART_PREFIX "init"))) {
            add_part(file, &file->entries[count - 1], is_body, &object, section);
            total += is_body ? file->entries[count - 1].body.parts.length : file->entries[count - 1].init.parts.length;
        } else if (section->sh_size > 0 && section->sh_flags & SHF_EXECINSTR &&
                   part_of_kind(&object, section, PART_PREFIX)) {
            die(EXIT_BAD_INPUT, "%s has code that is not between BENCH and END", path);
        }
    }
    if (count == 0)
        die(EXIT_BAD_INPUT, "%s holds no snippet; each is BENCH name, then BODY, its instructions and END", path);
    if (index > 0 && count != file->count)
        die(EXIT_BAD_INPUT, "%s: the number of snippets differs over the sweep", path);
    if (total > PACKED_LIMIT_BYTES)
        die(EXIT_BAD_INPUT, "the snippets of %s are longer than the limit of %zu MiB in all", path,
            PACKED_LIMIT_BYTES / MIB);
    file->count = count;
    object_free(&object);
}

void assemble_snippet_file(struct plan *plan) {
    const char *path = plan_text(plan, SETTING_SNIPPETS);
    struct file *file = kept(sizeof *file);
    struct sweep_setting *sweep = &file->assembly.sweep;
    struct code entries = {0}, empty = packed_finish(&(struct packed){0}, 0);
    struct reason why;
    bool names_symbol = false, shows = plan_flag(plan, SETTING_DISASSEMBLE);
    file->assembly = assembly_begin(plan, path, (struct location){path, LINE_OF_PREPROCESSED, 1});
    char *text = preprocess(path, &file->assembly.reading);
    if (!(file->stretches = entries_read(span_of(text), file->assembly.reading, &why)))
        die(EXIT_BAD_INPUT, "%s", why.text);
    for (const struct stretch *stretch = file->stretches; stretch; stretch = stretch->next) {
        assembly_remark(location_text(&stretch->location), &stretch->found);
        names_symbol |= found_mentions(&stretch->found, file->assembly.reading.constant);
    }
    if (!names_symbol)
        *sweep = (struct sweep_setting){0};
    for (size_t i = 0; i == 0 || i < sweep->count; i++)
        add_value(file, i);
    for (struct entry *entry = file->entries; entry < file->entries + file->count; entry++) {
        if (entry->body.longest == 0)
            die(EXIT_BAD_INPUT, "%s holds no instructions after BODY", entry->what);
        packed_remark(&entry->init, entry->what, false, shows ? kept_text("%s, init", entry->name) : NULL);
        packed_remark(&entry->body, entry->what, true, shows ? entry->name : NULL);
        /* An entry that is the same for every value is measured once. */
        const struct code parts[PART_COUNT] = {
            packed_finish(&entry->init, entry->init.varies ? sweep->hash : 0), empty,
            packed_finish(&entry->body, entry->body.varies || sweep->count == 1 ? sweep->hash : 0), empty};
        packed_append(&entries, entry->head, entry->name, parts);
    }
    plan_set_bytes(plan, SETTING_SNIPPETS_HEX, entries);
    free(text);
}
