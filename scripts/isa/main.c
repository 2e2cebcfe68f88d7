/* Usage: isa-generator TABLE MACROS [FORM...]
 * Writes the table of isa.*, and for op.* the code of the forms named, as in `add.r64-r64`. It runs no instruction that
 * it describes, so every machine builds the same table. */
#define STB_DS_IMPLEMENTATION
#include <inttypes.h>
#include <stb_ds.h>

#include "scripts/isa/extensions.h"
#include "scripts/isa/rules.h"
#include "scripts/isa/table.h"

/* By group and mnemonic; then registers before memory, and narrow before wide. */
static int compare_forms(const void *first, const void *second) {
    const struct form *a = first, *b = second;
    const ptrdiff_t differences[] = {
        group_of(a) - group_of(b), strcmp(a->name, b->name), (memory_operand(a) != NULL) - (memory_operand(b) != NULL),
        strverscmp(a->operand_names, b->operand_names), strcmp(a->twin_suffix, b->twin_suffix)};
    for (size_t i = 0; i < sizeof differences / sizeof *differences; i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

static void write_bytes(FILE *out, const struct machine_code *code) {
    for (size_t i = 0; i < code->length; i++)
        (void)fprintf(out, "%s%u", i ? ", " : ".byte ", code->bytes[i]);
}

/* One case of the assembler macro FROM_ISA, through which op.* takes code from isa.*: see benches/forms.h. */
static void macro_add(FILE *out, const struct form *form, const char *name, bool latency, const struct draft *draft) {
    (void)fprintf(out, ".ifc \\wanted,%s.%s\n", name, latency ? "latency" : "throughput");
    (void)fprintf(out, "BEGIN_FORM \\name, \"\\form\", %#" PRIx64 ", %u, %s, \"", needs_of(form), draft->instructions,
                  latency ? "BENCH_LATENCY" : "0");
    write_bytes(out, &draft->init);
    (void)fputs("\", generated=1\n", out);
    write_bytes(out, &draft->body);
    (void)fputs("\nEND\n.exitm\n.endif\n", out);
}

static bool is_among(const char *name, char *const *names) {
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static struct draft draft_of(const struct form *form, bool latency) {
    if (is_x87(form))
        return latency ? draft_x87_latency(form) : draft_x87_throughput(form);
    return latency ? draft_latency(form) : draft_throughput(form);
}

/* An idiom is no chain, and a branch has no result. */
static bool lists_latency(const struct form *form) {
    return !memory_operand(form) && form->variation != SAME_REGISTER && form->variation != NOT_TAKEN;
}

static void add_form(struct form *form, char *const *wanted, FILE *macros) {
    const char *reason = why_unmeasured(form);
    char operands[2 * ISA_NAME_BYTES], spelling[ISA_NAME_BYTES], name[4 * ISA_NAME_BYTES];
    (void)snprintf(operands, sizeof operands, "%s%s%s", form->operand_names, form->twin_suffix,
                   variation_suffix(form->variation));
    (void)snprintf(name, sizeof name, "%s.%s", form->name, operands);
    correct_actions(form);
    for (int latency = lists_latency(form); latency >= 0; latency--) {
        struct draft draft = reason ? (struct draft){.remark = reason} : draft_of(form, latency);
        table_add(form, form->name, operands, latency, &draft);
        for (size_t i = 0; other_spelling(form, i, spelling); i++)
            table_add(form, spelling, operands, latency, &draft);
        if (draft.instructions > 0 && is_among(name, wanted))
            macro_add(macros, form, name, latency, &draft);
    }
}

static FILE *create(const char *path) {
    FILE *file = fopen(path, "wb");
    if (!file)
        give_up(path, "cannot be created");
    return file;
}

static void finish(FILE *file, const char *path) {
    if (ferror(file) || fclose(file) != 0)
        give_up(path, "cannot be written");
}

int main(int count, char **arguments) {
    if (count < 3)
        give_up("its generator takes", "TABLE MACROS [FORM...]");
    FILE *table = create(arguments[1]), *macros = create(arguments[2]);
    struct form *forms = find_forms();
    qsort(forms, arrlenu(forms), sizeof *forms, compare_forms);
    (void)fputs(".macro FROM_ISA wanted, name, form\n", macros);
    for (size_t i = 0; i < arrlenu(forms); i++)
        for (enum variation variation = PLAIN; is_listed(&forms[i]) && variation < VARIATION_COUNT; variation++) {
            struct form form = forms[i];
            form.variation = variation;
            if (has_variation(&forms[i], variation))
                add_form(&form, arguments + 3, macros);
        }
    (void)fputs(".error \"isa.* has no code for \\wanted\"\n.endm\n", macros);
    table_write(table);
    finish(macros, arguments[2]);
    finish(table, arguments[1]);
    return 0;
}
