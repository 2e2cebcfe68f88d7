/* The table of isa.*, which scripts/isa writes when baretick is built and isa.c reads. It holds no address, so nothing
 * in it is relocated, and none of its pages is touched until a plan asks for isa.*:
 *
 *     struct isa_table, its entries, the offset of each piece and of the end of the last, the pieces
 *
 * A piece is a run of bytes, stored once however many entries use it. Texts end in a NUL. */
#pragma once

#include <stdint.h>

enum { ISA_NAME_BYTES = 64, ISA_CODE_BYTES = 512 };

#define ISA_LATENCY 1 /* Otherwise it is a throughput. */
#define ISA_ALIAS 4   /* It is another entry under another spelling of the mnemonic. */

/* One result. Its fields of 16 bits number pieces. */
struct isa_entry {
    uint16_t mnemonic, operands;
    uint16_t extension; /* The CPU_ bits that it needs, in 8 bytes, and then the title of its group. */
    uint16_t remark;    /* With no instructions, why it has no figure. Otherwise a note, or an empty text. */
    uint16_t init;
    /* Its first byte is no part of the code, and stands for `opcode` wherever it comes again. So forms that differ in
     * nothing else share a body. */
    uint16_t body;
    uint8_t opcode;
    uint8_t instructions; /* Copies of the form in the body. */
    uint8_t flags;
    uint8_t unused;
};

struct isa_table {
    uint32_t entry_count, piece_count;
    struct isa_entry entries[];
};
