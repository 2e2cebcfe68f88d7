#include "kernel/measure/plan/plan.h"

#include "kernel/measure/base/maths.h"
#include "kernel/measure/harness/harness.h"
#include "kernel/measure/plan/code_text.h"

/* Longer code is shown as its hash. */
enum { SHOWN_LIMIT_BYTES = 8192 };

static bool has_room(const struct plan *plan, size_t length, struct reason *why) {
    return length + 32 <= sizeof plan->storage - plan->stored ||
           fail(why, "the settings are longer than %zu KiB in all", sizeof plan->storage / KIB);
}

static void hash_text(void *hash, const char *bytes, size_t length) {
    *(uint64_t *)hash = hash_bytes(*(uint64_t *)hash, (const uint8_t *)bytes, length);
}

bool plan_set_code(struct plan *plan, enum setting_id id, struct code code, enum source source, struct reason *why) {
    const struct setting *setting = &settings[id];
    bool shown = !setting->bulky && code.length <= SHOWN_LIMIT_BYTES;
    if (code.length == 0)
        return fail(why, "%s needs a value", setting->name);
    if (code.length > PLAN_CODE_LIMIT_BYTES)
        return fail(why, "%s is %zu bytes; the limit is %zu", setting->name, code.length, PLAN_CODE_LIMIT_BYTES);
    if (source < plan->values[id].source)
        return true;
    if (!has_room(plan, shown ? 2 * code.length : 0, why))
        return false;
    char *out = plan->storage + plan->stored;
    uint64_t hash = HASH_START;
    if (shown) {
        text_hex(out, code.bytes, code.length);
    } else {
        code_text_write(setting, code, &(struct sink){hash_text, &hash});
        text_format(out, 32, "hash %016jx", hash);
    }
    plan->values[id] = (struct plan_value){source, UNKNOWN, plan->stored, code.bytes, .code_bytes = code.length};
    plan->stored += strlen(out) + 1;
    return true;
}

static bool store_code(struct plan *plan, enum setting_id id, struct span text, enum source source,
                       struct reason *why) {
    size_t length, at = plan->stored;
    uint8_t *bytes = (uint8_t *)plan->storage + at;
    if (!code_text_measure(&settings[id], text, &length, why) || !has_room(plan, length, why))
        return false;
    code_text_read(&settings[id], text, bytes);
    plan->stored += length;
    if (!plan_set_code(plan, id, (struct code){bytes, length}, source, why))
        return false;
    if (plan->values[id].lent == bytes) {
        plan->values[id].lent = NULL;
        plan->values[id].code_at = at;
    }
    return true;
}

bool plan_move_code(struct plan *plan, struct arena *arena, struct reason *why) {
    for (struct plan_value *value = plan->values; value < plan->values + SETTING_COUNT; value++) {
        if (!value->lent)
            continue;
        const uint8_t *copy = arena_copy(arena, value->lent, value->code_bytes);
        if (!copy)
            return fail(why, "%zu KiB of code do not fit in memory", value->code_bytes / KIB);
        value->lent = copy;
    }
    return true;
}

bool plan_set(struct plan *plan, enum setting_id id, struct span value, enum source source, struct reason *why) {
    const struct setting *setting = &settings[id];
    value = setting->kind == KIND_TEXT ? value : span_trim(value);
    if (setting->kind == KIND_HEX)
        return store_code(plan, id, value, source, why);
    bool adds = (setting->kind == KIND_PATTERNS || setting->repeats) && plan->values[id].source == source &&
                plan->values[id].text_at;
    const char *earlier = adds ? plan_text(plan, id) : "";
    if (!has_room(plan, strlen(earlier) + value.length, why))
        return false;

    char *out = plan->storage + plan->stored;
    memcpy(out, earlier, strlen(earlier) + 1);
    double number = UNKNOWN;
    if (setting->kind == KIND_EVENTS && plan->keeps_event_names)
        text_format(out, value.length + 1, "%.*s", (int)value.length, value.start);
    else if (value.length > 0 && !normalise_value(setting, value, out, &number, why))
        return false;
    if (!out[0] || value.length == 0)
        return fail(why, "%s needs a value", setting->name);
    if (source < plan->values[id].source)
        return true;
    /* Or each of many patterns would leave a copy of all that came before it. */
    if (adds && earlier + strlen(earlier) + 1 == out) {
        plan->stored = plan->values[id].text_at;
        out = memmove(plan->storage + plan->stored, out, strlen(out) + 1);
    }
    plan->values[id].source = source;
    plan->values[id].number = number;
    plan->values[id].text_at = plan->stored;
    plan->stored += strlen(out) + 1;
    return true;
}

void plan_init(struct plan *plan) {
    memset(plan->values, 0, sizeof plan->values);
    plan->stored = 1;
    plan->keeps_event_names = false;
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        if (settings[id].fallback)
            plan_set(plan, id, span_of(settings[id].fallback), SOURCE_DEFAULT, &(struct reason){0});
}

void plan_copy(struct plan *to, const struct plan *from) {
    memcpy(to, from, offsetof(struct plan, storage) + from->stored);
}

bool plan_given(const struct plan *plan, enum setting_id id) {
    return plan->values[id].source != SOURCE_DEFAULT;
}

const char *plan_text(const struct plan *plan, enum setting_id id) {
    if (id == SETTING_RUN && !plan_given(plan, id) && plan_given(plan, SETTING_ASM_HEX))
        return "asm";
    if (id == SETTING_RUN && !plan_given(plan, id) &&
        (plan_given(plan, SETTING_SNIPPETS_HEX) || plan_given(plan, SETTING_C_HEX) ||
         plan_given(plan, SETTING_CODE_BASE64) || plan_given(plan, SETTING_SUITE_BASE64)))
        return "";
    if (id == SETTING_ISOLATION && !plan_given(plan, id) && plan_given(plan, SETTING_CPU))
        return "pinned";
    return plan->values[id].text_at ? plan->storage + plan->values[id].text_at : NULL;
}

double plan_number(const struct plan *plan, enum setting_id id) {
    return plan->values[id].text_at ? plan->values[id].number : UNKNOWN;
}

bool plan_is(const struct plan *plan, enum setting_id id, const char *choice) {
    const char *text = plan_text(plan, id);
    return text && text_equal(text, choice);
}

bool plan_flag(const struct plan *plan, enum setting_id id) {
    return plan_is(plan, id, "yes");
}

struct code plan_bytes(const struct plan *plan, enum setting_id id) {
    const struct plan_value *value = &plan->values[id];
    return (struct code){value->lent ? value->lent : (const uint8_t *)plan->storage + value->code_at,
                         value->code_bytes};
}

void plan_describe(const struct plan *plan, unsigned user, struct value *run) {
    struct value *used = value_object(run, "settings");
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        const struct setting *setting = &settings[id];
        if (setting->rare && !plan_given(plan, id))
            continue;
        if (!(setting->users & user)) {
            if (setting->users & USED_BY_PLAN && plan_given(plan, id))
                value_set_text(value_list(run, "unused"), NULL, setting->name);
        } else if (setting->kind == KIND_FLAG) {
            value_set_flag(used, setting->name, plan_flag(plan, id));
        } else if (known(plan_number(plan, id))) {
            value_set_number(used, setting->name, plan_number(plan, id));
        } else {
            value_set_text(used, setting->name, plan_text(plan, id));
        }
    }
}
