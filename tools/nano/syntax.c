#include "tools/nano/syntax.h"

#include <ctype.h>
#include <stdlib.h>

#include "kernel/measure/harness/harness.h"
#include "tools/assembly/nops.h"
#include "tools/support/plan_text.h"

enum { REPEAT_LIMIT = SNIPPET_LIMIT_BYTES };

static void put_nop(FILE *out, unsigned long length) {
    uint8_t bytes[NOP_LIMIT_BYTES];
    nop_bytes(length, bytes);
    for (size_t i = 0; i < length; i++)
        (void)fprintf(out, bytes[i] ? "%s0x%02x" : "%s%d", i ? "," : ".byte ", bytes[i]);
    (void)fputc(';', out);
}

/* Where the repeated text starts if `n*|` stands at `c`, and otherwise NULL. */
static const char *repeat_at(const char *c, unsigned long *times) {
    char *end;
    if (!isdigit((unsigned char)*c))
        return NULL;
    *times = strtoul(c, &end, 10);
    end += strspn(end, " \t");
    if (*end != '*')
        return NULL;
    end += 1 + strspn(end + 1, " \t");
    return *end == '|' ? end + 1 : NULL;
}

/* Both extensions stand where a statement would, so a bar within an operand is still the assembler's OR. */
static bool expand(const char *c, FILE *out, struct reason *why) {
    bool starts_statement = true, repeating = false;
    while (*c) {
        unsigned long number;
        const char *repeated = starts_statement ? repeat_at(c, &number) : NULL;
        if (repeated && (repeating || number > REPEAT_LIMIT))
            return repeating ? fail(why, "one n*|...| cannot stand inside another")
                             : fail(why, "n*|...| can repeat at most %d times", REPEAT_LIMIT);
        if (repeated) {
            (void)fprintf(out, ".rept %lu;", number);
            repeating = true;
            c = repeated;
        } else if (*c == '|' && starts_statement && isdigit((unsigned char)c[1]) && !repeat_at(c + 1, &number)) {
            char *end;
            number = strtoul(c + 1, &end, 10);
            if (number < 1 || number > NOP_LIMIT_BYTES)
                return fail(why, "'%.*s': a NOP has from 1 to %d bytes", (int)(end - c), c, NOP_LIMIT_BYTES);
            put_nop(out, number);
            c = end;
        } else if (*c == '|' && repeating) {
            (void)fputs(";.endr;", out);
            repeating = false;
            starts_statement = true;
            c++;
        } else {
            size_t length = *c == '#' ? strcspn(c, "\r\n") : 1;
            starts_statement = text_holds(";:\r\n", *c) || (starts_statement && isspace((unsigned char)*c));
            (void)fwrite(c, 1, length, out);
            c += length;
        }
    }
    return !repeating || fail(why, "an n*|...| has no closing bar");
}

char *nano_expand(const char *snippet, struct reason *why) {
    char *text;
    size_t length;
    FILE *out = open_text(&text, &length);
    bool expanded = expand(snippet, out, why);
    if (fclose(out) != 0)
        die(EXIT_FELL_SHORT, "out of memory");
    if (expanded)
        return text;
    free(text);
    return NULL;
}

static bool read_event(struct span line, struct nano_event *out, struct reason *why) {
    struct pmu_event event;
    out->spec = span_cut(&line, " \t", NULL);
    line = span_trim(line);
    out->name = line.length == 0 || line.start[0] == '#' ? out->spec : span_cut(&line, " \t", NULL);
    for (size_t i = 0; i < out->spec.length; i++)
        if ((uint8_t)out->spec.start[i] >= 0x80)
            return fail(why, "it is not plain ASCII; a no-break space, perhaps");
    if (!pmu_event_parse(out->spec, &event, why))
        return false;
    out->obstacle = NULL;
    out->special = event.alone || event.extra_msr;
    return true;
}

bool nano_read_events(struct span text, struct nano_event *events, size_t *count, struct reason *why) {
    for (size_t number = 1; text.length > 0; number++) {
        struct span line = span_trim(span_cut_line(&text));
        if (line.length == 0 || line.start[0] == '#')
            continue;
        if (*count == NANO_EVENTS_LIMIT)
            return fail(why, "line %zu: more than the limit of %d events", number, NANO_EVENTS_LIMIT);
        if (!read_event(line, &events[*count], why))
            return fail(why, "line %zu: %s", number, why->text);
        ++*count;
    }
    return true;
}
