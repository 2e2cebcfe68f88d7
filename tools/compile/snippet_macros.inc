# BENCH, BODY and END for a user's snippet file, in place of those in benchmark.h. An entry is four parts (see
# tools/assembly/source.h): its head, its init code, its body, and what follows it. snippet_file.c reads them in order.
.set .Lpart, 0

.macro NEXT_PART from, to, kind, complaint
    .if .Lpart - \from
    .error "\complaint"
    .endif
    .set .Lpart, \to
    BARETICK_PART \kind
.endm

.macro BENCH name:req, summary, needs=0, instructions=1, flags=0
    NEXT_PART 0, 1, head, "the snippet before this BENCH has no END"
    .long \needs, \instructions, \flags
    .asciz "\name"
    BARETICK_PART init
.endm

.macro BODY
    NEXT_PART 1, 2, body, "BODY belongs once between BENCH and END"
.endm

.macro END
    NEXT_PART 2, 0, between, "END needs a BENCH and a BODY before it"
.endm

BARETICK_PART between
