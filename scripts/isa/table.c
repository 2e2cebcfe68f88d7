#include "scripts/isa/table.h"

#include <stb_ds.h>
#include <string.h>

#include "scripts/isa/extensions.h"
#include "scripts/isa/rules.h"

static struct isa_entry *entries;
static uint32_t *offsets;
static uint8_t *pieces;

static uint16_t add_piece(const void *bytes, size_t length) {
    static struct {
        char *key; /* The piece in hexadecimal. */
        uint16_t value;
    } * numbers;
    char key[2 * (ISA_CODE_BYTES + 1) + 1] = "";
    for (size_t i = 0; i < 2 * length; i++)
        key[i] = "0123456789abcdef"[((const uint8_t *)bytes)[i / 2] >> (i % 2 * 4) & 0xf];
    if (!numbers)
        sh_new_strdup(numbers);
    if (shgeti(numbers, key) < 0) {
        if (arrlen(offsets) > UINT16_MAX)
            give_up("the table", "has too many pieces");
        shput(numbers, key, (uint16_t)arrlen(offsets));
        arrput(offsets, (uint32_t)arrlen(pieces));
        for (size_t i = 0; i < length; i++)
            arrput(pieces, ((const uint8_t *)bytes)[i]);
    }
    return shget(numbers, key);
}

static uint16_t add_text(const char *text) {
    return add_piece(text, strlen(text) + 1);
}

static uint16_t add_extension(const struct form *form) {
    struct {
        uint64_t needs;
        char title[ISA_NAME_BYTES];
    } piece = {needs_of(form)};
    int length = snprintf(piece.title, sizeof piece.title, "%s", extension_of(form)->title);
    return add_piece(&piece, sizeof piece.needs + (size_t)length + 1);
}

static uint16_t add_body(const struct machine_code *body, uint8_t opcode) {
    uint8_t piece[ISA_CODE_BYTES + 1] = {UINT8_MAX};
    while (piece[0] != opcode && memchr(body->bytes, piece[0], body->length))
        piece[0]--;
    for (size_t i = 0; i < body->length; i++)
        piece[i + 1] = body->bytes[i] == opcode ? piece[0] : body->bytes[i];
    return add_piece(piece, body->length + 1);
}

void table_add(const struct form *form, const char *mnemonic, const char *operands, bool latency,
               const struct draft *draft) {
    struct isa_entry entry = {.opcode = form->instruction.opcode,
                              .instructions = (uint8_t)draft->instructions,
                              .flags =
                                  (latency ? ISA_LATENCY : 0) | (strcmp(mnemonic, form->name) != 0 ? ISA_ALIAS : 0)};
    if (strlen("isa...throughput") + strlen(mnemonic) + strlen(operands) >= ISA_NAME_BYTES)
        give_up(form->name, "has a name longer than ISA_NAME_BYTES");
    entry.mnemonic = add_text(mnemonic);
    entry.operands = add_text(operands);
    entry.extension = add_extension(form);
    entry.remark = add_text(draft->remark ? draft->remark : "");
    entry.init = add_piece(draft->init.bytes, draft->init.length);
    entry.body = add_body(&draft->body, entry.opcode);
    arrput(entries, entry);
}

void table_write(FILE *out) {
    struct isa_table head = {(uint32_t)arrlen(entries), (uint32_t)arrlen(offsets)};
    arrput(offsets, (uint32_t)arrlen(pieces));
    (void)fwrite(&head, sizeof head, 1, out);
    (void)fwrite(entries, sizeof *entries, arrlenu(entries), out);
    (void)fwrite(offsets, sizeof *offsets, arrlenu(offsets), out);
    (void)fwrite(pieces, 1, arrlenu(pieces), out);
}
