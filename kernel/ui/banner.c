#include "kernel/ui/banner.h"

#include "kernel/measure/base/maths.h"
#include "kernel/measure/record/record.h"
#include "kernel/measure/report/machine_facts.h"

void banner_set(struct screen *screen, enum banner_field field, const char *format, ...) {
    static const char *const labels[BANNER_FIELDS] = {"CPU", "Clock", "Results", "Core", "System", "Plan"};
    char *out = screen->banner[field];
    text_format(out, sizeof screen->banner[field], " %-8s ", labels[field]);
    FORMAT_INTO(out + strlen(out), sizeof screen->banner[field] - strlen(out), format);
}

static void read_run(struct screen *screen, const struct value *run) {
    const struct value *frequency = value_get(run, "frequency"), *system = value_get(run, "system");
    double hz = value_number(frequency, "measured_hz");
    bool broken = value_get(frequency, "holds") && !value_flag(frequency, "holds");
    if (known(hz))
        banner_set(screen, BANNER_CLOCK, "core %.3f GHz%s", hz / 1e9, broken ? ", NOT as asked" : "");
    else
        banner_set(screen, BANNER_CLOCK, "core %s", value_flag(run, "emulated") ? "emulated" : "not measured");

    struct fact core;
    machine_fact(run, "Core", &core);
    struct span place = span_cut(&(struct span){core.text, strlen(core.text)}, ";", NULL);
    banner_set(screen, BANNER_CORE, "%.*s", SPAN_ARGUMENTS(place));
    banner_set(screen, BANNER_SYSTEM, "baretick %s, %s, %s", value_text(run, "version", "?"),
               value_text_is(run, "hypervisor", "none") ? "no OS" : "virtual machine",
               value_text(system, "firmware", "?"));
    banner_set(screen, BANNER_PLAN, "%s", value_text(value_get(run, "settings"), "run", "your code"));
}

void banner_read(struct screen *screen, const struct value *record) {
    if (record_is(record, "run"))
        read_run(screen, record);
    if (record_is(record, "clock") && value_flag(record, "chosen"))
        text_append(screen->banner[BANNER_CLOCK], sizeof screen->banner[0], "; TSC %.3f MHz, by %s",
                    value_number(record, "tsc_hz") / 1e6, value_text(record, "name", "?"));
}
