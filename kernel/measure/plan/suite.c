#include "kernel/measure/plan/suite.h"

#include "kernel/measure/harness/harness.h"

bool suite_take(struct code *rest, enum suite_item_kind kind, struct suite_item *out) {
    const struct suite_item_head *head = &out->head;
    while (rest->length > sizeof *head) {
        memcpy(&out->head, rest->bytes, sizeof *head);
        size_t data_at = sizeof *head + head->name_bytes, end = data_at + head->data_bytes;
        bool has_text = head->kind < ITEM_FILE;
        if (head->name_bytes == 0 || end > rest->length || rest->bytes[data_at - 1] ||
            (has_text && (end == data_at || rest->bytes[end - 1])))
            return false;
        out->name = (const char *)code_take(rest, data_at).bytes + sizeof *head;
        out->data = code_take(rest, head->data_bytes);
        if (head->kind == kind)
            return true;
    }
    return false;
}

size_t suite_count(const struct plan *plan, enum suite_item_kind kind) {
    size_t count = 0;
    for (struct code rest = plan_bytes(plan, SETTING_SUITE_BASE64); suite_take(&rest, kind, &(struct suite_item){0});)
        count++;
    return count;
}

bool suite_find(const struct plan *plan, enum suite_item_kind kind, const char *name, struct suite_item *out) {
    for (struct code rest = plan_bytes(plan, SETTING_SUITE_BASE64); suite_take(&rest, kind, out);)
        if (text_equal(out->name, name))
            return true;
    return false;
}

void suite_filter(const char *name, char *out, size_t capacity) {
    text_format(out, capacity, "--benchmark_filter=^");
    for (; *name; name++)
        text_append(out, capacity, text_holds(".[\\()*+?{|^$", *name) ? "\\%c" : "%c", *name);
    text_append(out, capacity, "$");
}
