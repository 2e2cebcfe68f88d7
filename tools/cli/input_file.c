#include "tools/cli/input_file.h"

#include <errno.h>

#include "kernel/measure/base/maths.h"
#include "kernel/measure/functions/items.h"
#include "tools/cli/commands.h"

void add_input_file(struct plan *plan) {
    const char *path = plan_text(plan, SETTING_INPUT), *args = text_or(plan_text(plan, SETTING_ARGS), "");
    size_t length;
    char *bytes = read_file(path, PLAN_CODE_LIMIT_BYTES, &length), text[32];
    if (!bytes)
        die(EXIT_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    if (length == 0 || length > PLAN_CODE_LIMIT_BYTES)
        die(EXIT_BAD_INPUT, "--input takes from 1 byte to the limit of %zu MiB, and %s is %s",
            PLAN_CODE_LIMIT_BYTES / MIB, path, length ? "larger" : "empty");
    if (plan->values[SETTING_ARG].source == SOURCE_ARGUMENTS || plan->values[SETTING_BYTES].source == SOURCE_ARGUMENTS)
        die(EXIT_BAD_INPUT, "with --input, n is the file's size; leave out --arg and --bytes");
    struct reason why;
    if (!plan_set_code(plan, SETTING_INPUT_BASE64, (struct code){(const uint8_t *)bytes, length}, SOURCE_ARGUMENTS,
                       &why))
        die(EXIT_BAD_INPUT, "%s", why.text);
    struct item item = {ITEM_NUMBER};
    struct number n = number_of(length);
    for (struct span rest = span_of(args); rest.length > 0 && item.kind != ITEM_BUFFER;)
        item_read(span_cut(&rest, ",", NULL), &n, &item, &(struct reason){0});
    size_t size = item.kind == ITEM_BUFFER && item.value.magnitude >= length ? larger_size(type_size(item.type), 1) : 1;
    text_format(text, sizeof text, "%zu", (length + size - 1) / size);
    set_or_die(plan, args[0] ? SETTING_ARG : SETTING_BYTES, span_of(text));
}
