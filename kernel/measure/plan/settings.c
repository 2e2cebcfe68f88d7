#include "kernel/measure/plan/settings.h"

#include "kernel/measure/harness/timer.h"

const struct setting settings[SETTING_COUNT] = {
#define SETTING(id, ...) {__VA_ARGS__},
#include "kernel/measure/plan/settings.inc"
#undef SETTING
};

bool setting_find(struct span name, enum setting_id *out, struct reason *why) {
    char dashed[32] = "";
    for (size_t i = 0; i < name.length && i + 1 < sizeof dashed; i++)
        dashed[i] = (char)(name.start[i] == '_' ? '-' : name.start[i]);
    for (*out = 0; *out < SETTING_COUNT; (*out)++)
        if (span_is(span_of(dashed), settings[*out].name))
            return true;
    size_t nearest = SIZE_MAX;
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        size_t distance = span_distance(span_of(dashed), span_of(settings[id].name));
        if (distance < nearest) {
            nearest = distance;
            *out = id;
        }
    }
    fail(why, "unknown setting '%.*s'", SPAN_ARGUMENTS(name));
    text_append(why->text, sizeof why->text, nearest <= 2 ? "; did you mean '%s'?" : "; the nearest is '%s'",
                settings[*out].name);
    return false;
}
