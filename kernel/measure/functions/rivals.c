#include "kernel/measure/functions/rivals.h"

#include "kernel/measure/plan/parameter.h"

/* The plan has an executable for each value of the first build, then those of the second, and so on. */
struct row {
    size_t builds, values, functions;
};

static struct row read_row(const struct plan *plan) {
    struct row row = {0, 1, 0};
    struct executable executable;
    struct sweep_setting sweep;
    for (struct code rest = plan_bytes(plan, SETTING_CODE_BASE64); executable_take(&rest, &executable); row.builds++) {
        row.functions = executable.header.function_count;
        row.values = executable.header.sweep_hash && plan_sweep(plan, &sweep) ? sweep.count : 1;
    }
    row.builds /= row.values;
    return row;
}

size_t races_count(const struct plan *plan) {
    struct row row = read_row(plan);
    return row.builds > 1 ? row.functions : row.builds;
}

size_t rivals_count(const struct plan *plan) {
    struct row row = read_row(plan);
    return row.builds > 1 ? row.builds : row.functions;
}

bool rival_at(const struct plan *plan, size_t value, size_t race, size_t rival, struct rival_code *out) {
    struct row row = read_row(plan);
    const struct executable *executable = &out->executable;
    out->function = row.builds > 1 ? race : rival;
    if (!executable_at(plan_bytes(plan, SETTING_CODE_BASE64), (row.builds > 1 ? rival * row.values : 0) + value,
                       &out->executable) ||
        out->function >= executable->header.function_count)
        return false;
    const char *name = row.builds > 1 ? executable->header.rival : executable->functions[rival].name;
    text_format(out->name, sizeof out->name, "%s", name[0] ? name : rival == 0 ? "old" : "new"); /* 0.3 gave none. */
    return true;
}
