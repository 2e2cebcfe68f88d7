#include "tools/compile/function.h"

#include <stdlib.h>

/* Arguments are kept above where a function would look for eight more. */
enum { NAMES_SHOWN = 6, VECTOR_ARGUMENTS = 8, INTEGERS_AT = 64, VECTORS_AT = 128 };

/* The System V ABI's, in its order. */
static const struct {
    unsigned number;
    const char *names;
} integer_arguments[] = {{7, "rdi edi di dil"},   {6, "rsi esi si sil"}, {2, "rdx edx dx dl dh"},
                         {1, "rcx ecx cx cl ch"}, {8, "r8 r8d r8w r8b"}, {9, "r9 r9d r9w r9b"}};
enum { STRING_REGISTERS = 1 << 7 | 1 << 6 | 1 << 1 };

static bool pads(const struct instruction *instruction) {
    return strstr(instruction->text.text, "nop") || statement_is(&instruction->text, "int3") ||
           (statement_is(&instruction->text, "xchg") && text_equal(instruction->text.operands, "ax,ax"));
}

static struct instruction *last_acting(const struct pieces *pieces, const struct piece *piece) {
    struct instruction *last = NULL;
    FOR_EACH_INSTRUCTION (instruction, pieces->object, piece)
        last = pads(instruction) ? last : instruction;
    return last;
}

static bool runs_on(const struct pieces *pieces, const struct piece *piece) {
    const struct instruction *last = last_acting(pieces, piece);
    return piece->kind == PIECE_CODE && piece + 1 < pieces->end && piece[1].section == piece->section &&
           (last ? !statement_ends_flow(&last->text) : piece->is_used || piece->is_kept);
}

/* What main calls is as likely to be meant as main is. A jump back into the middle of a piece, as from a function's
 * cold part, does not make it a helper of the jumper. */
static bool is_function(const struct pieces *pieces) {
    const struct instruction *last = NULL;
    bool returns = false, is_named = false, is_declared = false, end_is_used = false;
    size_t acting = 0;
    FOR_EACH_PIECE (piece, pieces) {
        is_named |= piece->kind == PIECE_CODE && piece->name;
        is_declared |= piece->is_function;
        FOR_EACH_INSTRUCTION (instruction, pieces->object, piece) {
            returns |= statement_is(&instruction->text, "ret");
            acting += !pads(instruction);
            last = pads(instruction) ? last : instruction;
        }
    }
    if (!returns || (acting == 1 && !is_named))
        return false;
    FOR_EACH_PIECE (piece, pieces) {
        FOR_EACH_REFERENCE (reference, piece) {
            struct piece *to = reference->to;
            if (!to || to == piece || to->kind != PIECE_CODE || piece->kind != PIECE_CODE)
                continue;
            bool is_mains =
                to->is_function && reference->target == to->start && text_equal(text_or(piece->name, ""), "main");
            to->is_used |= !is_mains && (piece < to || reference->target == to->start);
        }
        FOR_EACH_REFERENCE (reference, piece)
            end_is_used |= reference->to && reference->to->kind == PIECE_CODE && reference->target >= last->end;
        if (runs_on(pieces, piece))
            piece[1].is_used = true;
    }
    return (statement_ends_flow(&last->text) && !end_is_used) || (is_declared && statement_is(&last->text, "call"));
}

/* The piece of that name, or else the only one that no other uses. */
static struct piece *find_entry(const struct pieces *pieces, const char *name, const char *what, struct reason *why) {
    struct piece *first = NULL, *found = NULL;
    char names[sizeof why->text / 2] = "";
    size_t listed = 0, count = 0;
    FOR_EACH_PIECE (piece, pieces) {
        if (name ? piece->kind != PIECE_CODE || !piece->name : !last_acting(pieces, piece))
            continue;
        first = first ? first : piece;
        if ((name || !piece->is_used) && listed++ <= NAMES_SHOWN)
            text_append(names, sizeof names, listed > NAMES_SHOWN ? "%s..." : "%s%s", listed > 1 ? ", " : "",
                        text_or(piece->name, "the code before the first label"));
        if (name ? text_equal(piece->name, name) : !piece->is_used) {
            found = piece;
            count++;
        }
    }
    if (count == 1 || (count == 0 && !name))
        return found ? found : first;
    if (name)
        fail(why, "%s has %s function named %s, among %s", what, count ? "more than one" : "no", name, names);
    else
        fail(why, "%s holds several functions (%s); name one with --function", what, names);
    return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): each piece is entered once. */
static void keep(const struct pieces *pieces, struct piece *piece) {
    for (; piece && !piece->is_kept; piece = runs_on(pieces, piece) ? piece + 1 : NULL) {
        piece->is_kept = true;
        FOR_EACH_REFERENCE (reference, piece)
            keep(pieces, reference->to);
    }
}

/* Whether some path from here reads the vector register before it is written. */
/* NOLINTNEXTLINE(misc-no-recursion): each instruction is entered once. */
static bool reads_vector(const struct object *object, struct instruction *at, unsigned number, const char *names) {
    for (; at < object->instructions + object->instruction_count && !(at->visited >> number & 1); at++) {
        const char *comma = text_or(strchr(at->text.operands, ','), "");
        at->visited |= 1U << number;
        if (mentions(at->text.operands, names)) {
            bool clears = matches(at->text.text, "(xor|pcmpeq|psub)\\w*\\s+(\\w+,)?(\\w+),\\3$");
            bool overwrites = matches(at->text.text, "^(mov[^hl]|cvt|pshuf[dlh]|pmov|sqrt|v)\\S*\\s+[xyz]mm[0-7],") &&
                              !matches(at->text.text, "^v(fn?m|pternlog|perm[it]2|pdp|p?gather)");
            return !clears && (!overwrites || mentions(comma, names));
        }
        if (statement_branches(&at->text) &&
            (!at->target || reads_vector(object, object_instruction(object, at->target), number, names)))
            return true;
        if (statement_ends_flow(&at->text))
            break;
    }
    return false;
}

/* Returns whether the function runs straight through to `last`. */
static bool survey(const struct pieces *pieces, const struct instruction *last, struct function *function) {
    bool is_straight = statement_is(&last->text, "ret") && !last->text.operands[0], acts = false;
    unsigned named = 0;
    FOR_EACH_PIECE (piece, pieces) {
        FOR_EACH_INSTRUCTION (at, pieces->object, piece) {
            const char *operands = at->text.operands, *vector = strstr(operands, "mm");
            if (!piece->is_kept || at >= last)
                break;
            acts |= !pads(at);
            function->has_padding |= pads(at);
            is_straight &= !statement_branches(&at->text) && !statement_ends_flow(&at->text) &&
                           !statement_is(&at->text, "enter (bad)") && !mentions(operands, "rsp esp") &&
                           !(at->target && pieces_at(pieces, at->target)->kind == PIECE_CODE);
            for (size_t i = 0; i < COUNT_OF(integer_arguments); i++)
                function->integers |= (unsigned)mentions(operands, integer_arguments[i].names)
                                      << integer_arguments[i].number;
            function->integers |= strstr(operands, "es:[rdi]") || strstr(operands, "ds:[rsi]") ? STRING_REGISTERS : 0;
            for (; vector; vector = strstr(vector + 1, "mm")) {
                unsigned bytes = vector == operands        ? 0
                                 : vector[-1] == 'z'       ? 64
                                 : vector[-1] == 'y'       ? 32
                                 : at->text.text[0] == 'v' ? 16
                                                           : 0;
                function->vector_bytes = bytes > function->vector_bytes ? bytes : function->vector_bytes;
                named |= is_digit(vector[2]) ? 1U << (strtoul(vector + 2, NULL, 10) & 31) : 0;
            }
        }
    }
    for (unsigned i = 0; i < VECTOR_ARGUMENTS; i++)
        if (named >> i & 1 && reads_vector(pieces->object, object_instruction(pieces->object, function->entry), i,
                                           kept_text("xmm%u ymm%u zmm%u", i, i, i)))
            function->vectors |= 1U << i;
    return is_straight && acts;
}

bool function_choose(const struct pieces *pieces, struct function *function, const char *what, struct reason *why) {
    bool is_one = is_function(pieces);
    if (!is_one && function->name)
        return fail(why, "--function picks one of several functions, and this assembly ends in no ret");
    struct piece *entry = is_one ? find_entry(pieces, function->name, what, why) : NULL;
    if (is_one && !entry)
        return false;
    keep(pieces, entry);
    FOR_EACH_PIECE (piece, pieces) /* A jump table goes with its function. */
        if (piece->kind == PIECE_CODE ? !function->name : piece->kind == PIECE_CONSTANTS && !piece->references)
            keep(pieces, piece);
    if (!is_one) {
        function->form = FORM_PLAIN;
        return true;
    }
    struct piece *ending = pieces->end - 1;
    for (; ending > entry && !(ending->is_kept && last_acting(pieces, ending)); ending--)
        ending->is_kept &= ending->kind != PIECE_CODE;
    const struct instruction *last = last_acting(pieces, ending);
    if (!last)
        return fail(why, "%s: %s holds no instructions", what, entry->name);
    function->entry = entry->start;
    function->form = survey(pieces, last, function) && function->form != FORM_CALLED ? FORM_INLINED : FORM_CALLED;
    ending->end = function->form == FORM_INLINED ? last->start : last->end;
    return true;
}

void function_move_arguments(const struct function *function, bool back, FILE *out) {
    enum { RSP_DISP8 = 0x44, RSP_DISP32 = 0x84, NO_INDEX = 0x24 };
    for (unsigned i = 0; i < COUNT_OF(integer_arguments); i++) {
        unsigned number = integer_arguments[i].number;
        if (function->integers >> number & 1) /* MOV */
            (void)fprintf(out, "%c%c%c%c%c", number < 8 ? 0x48 : 0x4c, back ? 0x8b : 0x89, RSP_DISP8 | number % 8 << 3,
                          NO_INDEX, INTEGERS_AT + 8 * i);
    }
    const char *prefix =
        (const char *[]){"\x0f", "\xc5\xf8", "\xc5\xfc", "", "\x62\xf1\x7c\x48"}[function->vector_bytes / 16];
    for (uint32_t i = 0; i < VECTOR_ARGUMENTS; i++) {
        if (function->vectors >> i & 1) { /* MOVUPS or VMOVUPS */
            (void)fprintf(out, "%s%c%c%c", prefix, back ? 0x10 : 0x11, RSP_DISP32 | i << 3, NO_INDEX);
            (void)fwrite(&(uint32_t){VECTORS_AT + 64 * i}, sizeof(uint32_t), 1, out);
        }
    }
}
