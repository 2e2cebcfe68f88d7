#include "tools/assemble.h"

#include <ctype.h>
#include <elf.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "kernel/measure/harness.h"
#include "tools/process.h"

#define OBJECT_LIMIT_BYTES (4 * MIB)
enum { MESSAGES_SHOWN = 10 };

/* One statement to a line, so that the assembler's line numbers name statements. A `;` in quotes or in a comment
 * separates nothing. */
static char *split_statements(const char *text) {
    char *source = allocate_text(".intel_syntax noprefix\n%s\n", text);
    bool quoted = false, comment = false;
    for (char *c = source; *c; c++) {
        if (*c == '\n')
            quoted = comment = false;
        else if ((*c == '\'' || (*c == '\\' && quoted)) && c[1] != '\n')
            c += 1 + (*c == '\'' && c[2] == '\'');
        else if (*c == '"')
            quoted = !quoted;
        else if (*c == '#' && !quoted)
            comment = true;
        else if (*c == ';' && !quoted && !comment)
            *c = '\n';
    }
    return source;
}

static struct span line_of(const char *text, unsigned long number) {
    struct span rest = span_of(text), line = {text, 0};
    while (number-- > 0 && rest.length > 0)
        line = span_cut(&rest, "\n", NULL);
    return span_trim(line);
}

/* Rewrites "FILE:LINE: Error: ..." to name the flag and quote the statement. */
static void relay_messages(const char *flag, const char *source, const char *path, char *messages) {
    size_t shown = 0;
    for (char *line = strtok(messages, "\n"); line && shown < MESSAGES_SHOWN; line = strtok(NULL, "\n")) {
        char *rest = strncmp(line, path, strlen(path)) == 0 ? line + strlen(path) + 1 : line;
        unsigned long number = rest != line && isdigit((unsigned char)*rest) ? strtoul(rest, &rest, 10) : 0;
        rest += strspn(rest, ": ");
        if (number > 1)
            warn("--%s, statement %lu, '%.*s': %s", flag, number - 1, SPAN_ARGUMENTS(line_of(source, number)), rest);
        else if (!strstr(rest, "Assembler messages"))
            warn("--%s: %s", flag, rest);
        shown++;
    }
}

static _Noreturn void refuse_relocation(const char *flag, const char *object, const Elf64_Shdr *sections,
                                        const Elf64_Shdr *relocations) {
    const Elf64_Shdr *symbols = &sections[relocations->sh_link];
    const Elf64_Rela *first = (const Elf64_Rela *)(object + relocations->sh_offset);
    const Elf64_Sym *symbol = (const Elf64_Sym *)(object + symbols->sh_offset) + ELF64_R_SYM(first->r_info);
    const char *name = object + sections[symbols->sh_link].sh_offset + symbol->st_name;
    if (symbol->st_shndx == SHN_UNDEF && name[0])
        die(EXIT_BAD_INPUT, "--%s: undefined symbol '%s' (a misspelt register or label?)", flag, name);
    die(EXIT_BAD_INPUT, "--%s: the code at offset %lu needs a fixed address; use a label and [rip + label]", flag,
        first->r_offset);
}

/* The object comes straight from the assembler, so its offsets are taken on trust. */
static struct code find_code(const char *flag, const char *object) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(object + header->e_shoff);
    struct code code = {0};
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        const char *name = object + sections[header->e_shstrndx].sh_offset + section->sh_name;
        if (section->sh_type == SHT_RELA && section->sh_size > 0)
            refuse_relocation(flag, object, sections, section);
        if (text_equal(name, ".text"))
            code = (struct code){(const uint8_t *)object + section->sh_offset, section->sh_size};
        else if (section->sh_flags & SHF_ALLOC && section->sh_type != SHT_NOTE && section->sh_size > 0)
            die(EXIT_BAD_INPUT, "--%s: only code is kept, not the section %s; R14 points at memory for data", flag,
                name);
    }
    return code;
}

/* Returns the object file. The limit on file size stops `.fill` from taking all memory. */
static char *run_assembler(const char *flag, const char *text) {
    char *source = split_statements(text), *messages;
    struct memory_file input = memory_file(source, strlen(source)), output = memory_file(NULL, 0);
    struct rlimit saved;
    getrlimit(RLIMIT_FSIZE, &saved);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){OBJECT_LIMIT_BYTES, saved.rlim_max});
    (void)signal(SIGXFSZ, SIG_IGN);
    bool assembled =
        process_run((const char *[]){"as", "--64", "-o", output.path, input.path, NULL}, "binutils", NULL, &messages);
    setrlimit(RLIMIT_FSIZE, &saved);
    if ((size_t)lseek(output.fd, 0, SEEK_END) >= OBJECT_LIMIT_BYTES)
        die(EXIT_BAD_INPUT, "--%s is far longer than the limit of %d bytes", flag, SNIPPET_LIMIT_BYTES);
    relay_messages(flag, source, input.path, messages);
    size_t length = 0;
    char *object = assembled ? read_file(output.path, OBJECT_LIMIT_BYTES, &length) : NULL;
    if (length < sizeof(Elf64_Ehdr))
        die(EXIT_BAD_INPUT, "--%s does not assemble", flag);
    close(input.fd);
    close(output.fd);
    free(messages);
    free(source);
    return object;
}

static void assemble(struct plan *plan, enum setting_id from, enum setting_id to) {
    static char hex[2 * SNIPPET_LIMIT_BYTES + 1];
    const char *flag = settings[from].name, *text = plan_text(plan, from);
    if (!text)
        return;
    if (plan->values[to].source == SOURCE_ARGUMENTS)
        die(EXIT_BAD_INPUT, "give either --%s or --%s, not both", flag, settings[to].name);
    char *object = run_assembler(flag, text);
    struct code code = find_code(flag, object);
    if (code.length == 0)
        die(EXIT_BAD_INPUT, "--%s holds no instructions", flag);
    if (code.length > SNIPPET_LIMIT_BYTES)
        die(EXIT_BAD_INPUT, "--%s is %zu bytes; the limit is %d", flag, code.length, SNIPPET_LIMIT_BYTES);
    text_hex(hex, code.bytes, code.length);
    free(object);
    struct reason why;
    if (!plan_set(plan, to, span_of(hex), SOURCE_ARGUMENTS, &why))
        die(EXIT_BAD_INPUT, "%s", why.text);
}

void assemble_plan(struct plan *plan) {
    assemble(plan, SETTING_ASM, SETTING_ASM_HEX);
    assemble(plan, SETTING_INIT, SETTING_INIT_HEX);
}
