#include "kernel/measure/record/value.h"

#include "kernel/measure/base/maths.h"

static bool is_container(const struct value *value) {
    return value && (value->kind == VALUE_OBJECT || value->kind == VALUE_LIST);
}

struct value *value_record(struct arena *arena, const char *type) {
    struct value *record = arena_copy(arena, &(struct value){.kind = VALUE_OBJECT, .arena = arena}, sizeof *record);
    value_set_text(record, "type", type);
    return record;
}

struct value *value_append(struct value *container, const char *key, enum value_kind kind) {
    struct value *member = is_container(container) ? value_record(container->arena, NULL) : NULL;
    if (!member)
        return NULL;
    member->key = key;
    member->kind = kind;
    *(container->last ? &container->last->next : &container->first) = member;
    container->last = member;
    return member;
}

static struct value *member_of_kind(struct value *container, const char *key, enum value_kind kind) {
    struct value *member = key ? (struct value *)value_get(container, key) : NULL;
    return member && member->kind == kind ? member : value_append(container, key, kind);
}

static double seven_digits(double number) {
    double scale = 1;
    while (absolute(number) * scale < 1e6 && scale < 1e18)
        scale *= 10;
    return nearest_whole(number * scale) / scale;
}

void value_set_number(struct value *container, const char *key, double number) {
    struct value *member = known(number) ? member_of_kind(container, key, VALUE_NUMBER) : NULL;
    if (member)
        member->number = seven_digits(number);
}

void value_set_count(struct value *container, const char *key, uint64_t count) {
    value_set_number(container, key, (double)count);
}

void value_set_flag(struct value *container, const char *key, bool flag) {
    struct value *member = member_of_kind(container, key, VALUE_FLAG);
    if (member)
        member->flag = flag;
}

void value_set_text(struct value *container, const char *key, const char *text) {
    size_t length = text && is_container(container) ? strlen(text) : 0;
    char *copy = length ? ARENA_ARRAY(container->arena, char, length + 1) : NULL;
    struct value *member = copy ? member_of_kind(container, key, VALUE_TEXT) : NULL;
    if (!member)
        return;
    for (size_t i = 0; i <= length; i++)
        copy[i] = (char)((uint8_t)text[i] < 0x80 ? text[i] : '?');
    member->text = copy;
}

void value_set_format(struct value *container, const char *key, const char *format, ...) {
    char text[1024];
    FORMAT_INTO(text, sizeof text, format);
    value_set_text(container, key, text);
}

void value_set_points(struct value *container, const char *key, const struct point *points, size_t count) {
    struct point *copy = is_container(container) ? ARENA_ARRAY(container->arena, struct point, count) : NULL;
    struct value *member = copy ? member_of_kind(container, key, VALUE_POINTS) : NULL;
    if (!member)
        return;
    for (size_t i = 0; i < count; i++)
        copy[i] = (struct point){seven_digits(points[i].x), seven_digits(points[i].y)};
    member->points = copy;
    member->point_count = (uint32_t)count;
}

struct value *value_object(struct value *container, const char *key) {
    return member_of_kind(container, key, VALUE_OBJECT);
}

struct value *value_list(struct value *container, const char *key) {
    return member_of_kind(container, key, VALUE_LIST);
}

const struct value *value_first(const struct value *container) {
    return is_container(container) ? container->first : NULL;
}

const struct value *value_get(const struct value *object, const char *key) {
    FOR_EACH_VALUE (member, object)
        if (member->key && member->key[0] == key[0] && text_equal(member->key, key))
            return member;
    return NULL;
}

const struct value *value_at(const struct value *value, struct span path) {
    while (path.length > 0) {
        char key[64];
        struct span step = span_cut(&path, ".", NULL);
        text_format(key, sizeof key, "%.*s", (int)step.length, step.start);
        value = value_get(value, key);
    }
    return value;
}

static const struct value *get_of_kind(const struct value *object, const char *key, enum value_kind kind) {
    const struct value *member = value_get(object, key);
    return member && member->kind == kind ? member : NULL;
}

double value_number(const struct value *object, const char *key) {
    const struct value *member = get_of_kind(object, key, VALUE_NUMBER);
    return member ? member->number : UNKNOWN;
}

bool value_flag(const struct value *object, const char *key) {
    const struct value *member = get_of_kind(object, key, VALUE_FLAG);
    return member && member->flag;
}

const char *value_text(const struct value *object, const char *key, const char *fallback) {
    const struct value *member = get_of_kind(object, key, VALUE_TEXT);
    return member ? member->text : fallback;
}

bool value_text_is(const struct value *object, const char *key, const char *text) {
    return text_equal(value_text(object, key, ""), text);
}

void value_describe(const struct value *value, char *out, size_t capacity) {
    if (!value)
        return;
    if (value->kind == VALUE_NUMBER)
        text_append(out, capacity, "%.15g", value->number);
    else if (value->kind == VALUE_TEXT)
        text_append(out, capacity, "%s", value->text);
    else if (value->kind == VALUE_FLAG)
        text_append(out, capacity, "%s", value->flag ? "yes" : "no");
    for (size_t i = 0; value->kind == VALUE_POINTS && i < value->point_count; i++)
        text_append(out, capacity, "%s%.15g:%.15g", i ? " " : "", value->points[i].x, value->points[i].y);
    FOR_EACH_VALUE (member, value) {
        text_append(out, capacity, "%s%s%s", member == value->first ? "" : " ", member->key ? member->key : "",
                    member->key ? "=" : "");
        value_describe(member, out, capacity);
    }
}
