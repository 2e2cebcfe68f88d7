#include "kernel/measure/report/machine_facts.h"

#include "kernel/measure/plan/settings.h"

#define ADD(fact, ...) text_append((fact)->text, sizeof(fact)->text, __VA_ARGS__)

/* Appends a pattern, with each {path} in it replaced by that field of the object, or by "unknown". Adds nothing and
 * returns false if the first field is absent. */
static bool add_fields(struct fact *out, const struct value *object, const char *pattern) {
    struct span rest = span_of(pattern);
    for (bool is_first = true; rest.length > 0; is_first = false) {
        struct span words = span_cut(&rest, "{", NULL), path = span_cut(&rest, "}", NULL);
        const struct value *field = path.length ? value_at(object, path) : NULL;
        if (is_first && !field)
            return false;
        ADD(out, "%.*s%s", (int)words.length, words.start, path.length && !field ? "unknown" : "");
        value_describe(field, out->text, sizeof out->text);
    }
    return true;
}

bool machine_is_bare(const struct value *run) {
    return value_text_is(run, "target", "bare");
}

const char *machine_system(const struct value *run) {
    return machine_is_bare(run)                      ? "no OS"
           : value_text_is(run, "target", "linux")   ? "Linux"
           : value_text_is(run, "target", "windows") ? "Windows"
                                                     : value_text(run, "target", "an unknown target");
}

static void target(const struct value *run, struct fact *out) {
    ADD(out, "baretick %s on %s", value_text(run, "version", "?"),
        machine_is_bare(run) ? "bare metal, with no OS" : machine_system(run));
}

static void cpu(const struct value *run, struct fact *out) {
    ADD(out, "%s", value_text(value_get(run, "cpu"), "brand", "unknown"));
    add_fields(
        out, value_get(run, "cpu"),
        " ({vendor}, family {family}, model {model}, stepping {stepping}), microcode {microcode}, APIC ID {apic_id}");
}

static void core(const struct value *run, struct fact *out) {
    const struct value *topology = value_get(value_get(run, "cpu"), "topology");
    double cores = value_number(topology, "cores"), packages = value_number(topology, "packages");
    add_fields(out, topology, "package {package}, core {core}, thread {thread}");
    if (value_get(topology, "kind"))
        ADD(out, "%s%s %s", out->text[0] ? ", " : "", value_text_is(topology, "kind", "E-core") ? "an" : "a",
            value_text(topology, "kind", "core"));
    else if (value_flag(topology, "hybrid"))
        ADD(out, "%sone of two kinds that CPUID does not tell apart", out->text[0] ? ", " : "");
    if (add_fields(out, topology, out->text[0] ? ", on node {node}" : "on node {node}") &&
        value_number(value_get(run, "system"), "memory_node") != value_number(topology, "node"))
        add_fields(out, run, ", but its memory is on node {system.memory_node}");
    if (!value_get(topology, "cpus"))
        return;
    add_fields(out, topology, "; CPU {number} of {cpus}");
    ADD(out, ", in %s core%s and %s package%s", figure(cores, 0).text, cores == 1 ? "" : "s", figure(packages, 0).text,
        packages == 1 ? "" : "s");
    if (!value_first(value_get(topology, "siblings")) ||
        !add_fields(out, topology, "; its SMT sibling is CPU {siblings}"))
        ADD(out, "; no SMT sibling");
    add_fields(out, run, "; the others: {system.other_cpus}");
}

static void add_gigahertz(struct fact *out, const char *before, const struct value *object, const char *key) {
    if (known(value_number(object, key)))
        ADD(out, "%s%s GHz", before, figure(value_number(object, key) / 1e9, 3).text);
}

static void frequency(const struct value *run, struct fact *out) {
    const struct value *fields = value_get(run, "frequency");
    if (!fields)
        return;
    out->is_caution = value_get(fields, "holds") && !value_flag(fields, "holds");
    ADD(out, "%s", value_text(fields, "control", "as the firmware left it"));
    if (add_fields(out, fields, "; not measured: {reason}"))
        return;
    add_gigahertz(out, "; measured ", fields, "measured_hz");
    add_gigahertz(out, ", by APERF/MPERF ", fields, "aperf_hz");
    add_gigahertz(out, ", against a base of ", fields, "base_hz");
    if (value_get(fields, "holds"))
        ADD(out, value_flag(fields, "holds") ? ": the setting holds" : ": the setting does NOT hold");
    add_fields(out, fields, "; throttled: {throttled}");
}

static void watchdog(const struct value *run, struct fact *out) {
    const char *route = value_text(value_get(run, "system"), "watchdog", NULL);
    out->is_caution = route && text_equal(route, "none");
    if (out->is_caution)
        ADD(out, "none: no NMI came in the self-test, so a benchmark that never returns will hang the machine");
    else if (route)
        ADD(out, "an NMI from %s; passed its self-test", route);
}

static void hypervisor(const struct value *run, struct fact *out) {
    ADD(out, "%s", value_text(run, "hypervisor", "unknown"));
    if (value_flag(run, "emulated"))
        ADD(out, ": an emulator, so all timings are emulated");
    else if (value_flag(run, "root_partition"))
        ADD(out, ": under this Windows, which still owns the hardware; CPUID traps");
    else if (value_get(run, "hypervisor") && !value_text_is(run, "hypervisor", "none"))
        ADD(out, ": virtualised, so CPUID traps and the host can take the core");
}

static void tsc(const struct value *run, struct fact *out) {
    double step = value_number(run, "tsc_step_ticks");
    ADD(out, "%s; ", value_flag(value_get(run, "cpu"), "invariant_tsc") ? "invariant" : "not declared invariant");
    if (known(step))
        ADD(out, "advances in steps of %.4g %s", step, step == 1 ? "tick" : "ticks");
    else
        ADD(out, "its step is unknown");
}

static void system_state(const struct value *run, struct fact *out) {
    const struct value *system = value_get(run, "system");
    add_fields(
        out, system,
        "kernel {kernel}, clock source {clock_source}, governor {governor}, turbo {turbo}, SMT {smt}, load {load}");
    add_fields(out, system, "{os}");
    add_fields(out, system, "firmware {firmware}");
    add_fields(out, system, "; {arena_mib} MiB at {arena_base}; LFENCE {lfence}");
    add_fields(out, system, "; ACPI tables used despite a bad checksum: {bad_checksums}");
}

static void mitigations(const struct value *run, struct fact *out) {
    FOR_EACH_VALUE (flaw, value_get(value_get(run, "system"), "mitigations"))
        if (flaw->key && flaw->kind == VALUE_TEXT &&
            span_is(span_cut(&(struct span){flaw->text, strlen(flaw->text)}, ":;", NULL), "mitigation"))
            ADD(out, "%s%s", out->text[0] ? ", " : "", flaw->key);
}

static void isolation(const struct value *run, struct fact *out) {
    const struct value *fields = value_get(run, "isolation");
    add_fields(out, fields, "{in_force}");
    add_fields(out, fields, " on CPU {cpu}");
    out->is_caution = value_get(fields, "refused") != NULL;
    if (out->is_caution)
        add_fields(out, fields, "; {asked} was refused: {refused}");
}

/* Only what differs from the defaults, and no machine code: the result shows that. */
static void plan(const struct value *run, struct fact *out) {
    FOR_EACH_VALUE (setting, value_get(run, "settings")) {
        char value[300] = "";
        enum setting_id id;
        value_describe(setting, value, sizeof value);
        bool ours = setting->key && setting_find(span_of(setting->key), &id, &(struct reason){0});
        if (ours && (settings[id].kind == KIND_HEX ||
                     (id != SETTING_RUN && settings[id].fallback && text_equal(settings[id].fallback, value))))
            continue;
        ADD(out, "%s%s = %s", out->text[0] ? "; " : "", setting->key ? setting->key : "?", value);
    }
    add_fields(out, run, out->text[0] ? "; from {system.plan_source}" : "from {system.plan_source}");
}

static void unused(const struct value *run, struct fact *out) {
    out->is_caution = true;
    value_describe(value_get(run, "unused"), out->text, sizeof out->text);
    if (out->text[0])
        ADD(out, " (no effect on this target)");
    ADD(out, "%s", out->text[0] && value_get(value_get(run, "system"), "skipped_options") ? "; " : "");
    add_fields(out, run, "load options that are not baretick's: {system.skipped_options}");
}

static const struct {
    const char *label;
    void (*describe)(const struct value *run, struct fact *out);
} facts[] = {
    {"Run", target},
    {"CPU", cpu},
    {"Core", core},
    {"Hypervisor", hypervisor},
    {"TSC", tsc},
    {"Frequency", frequency},
    {"System", system_state},
    {"Watchdog", watchdog},
    {"Mitigated", mitigations},
    {"Isolation", isolation},
    {"Plan", plan},
    {"Unused", unused},
};

void machine_fact(const struct value *run, const char *label, struct fact *out) {
    *out = (struct fact){0};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (text_equal(facts[i].label, label))
            facts[i].describe(run, out);
}

void lay_out_machine(struct view *view, const char *title, const struct value *run, bool cautions_only) {
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        struct fact fact = {0};
        facts[i].describe(run, &fact);
        if (fact.text[0] && (fact.is_caution || !cautions_only))
            section_say(section_for(view, PLACE_MACHINE, title), fact.is_caution ? TONE_WARNING : TONE_PLAIN,
                        facts[i].label, "%s", fact.text);
    }
}
