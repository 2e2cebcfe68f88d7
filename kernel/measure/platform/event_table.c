#include "kernel/measure/platform/event_table.h"

/* The first that matches holds. */
static const struct event_table event_tables[] = {
    {"core", "core2 merom penryn", false, 6, {{0x0f}, {0x16, 0x17}, {0x1d}}},
    {"nhm", "nehalem", false, 6, {{0x1a}, {0x1e, 0x1f}}},
    {"nhm_ex", "nehalem-ex", false, 6, {{0x2e}}},
    {"wsm", "westmere", false, 6, {{0x25}}},
    {"wsm_dp", "westmere-ep", false, 6, {{0x2c}, {0x2f}}},
    {"snb", "sandybridge", false, 6, {{0x2a}}},
    {"snb_ep", "sandybridge-ep", false, 6, {{0x2d}}},
    {"ivb", "ivybridge", false, 6, {{0x3a}}},
    {"ivb_ep", "ivybridge-ep", false, 6, {{0x3e}}},
    {"hsw", "haswell", false, 6, {{0x3c}, {0x45, 0x46}}},
    {"hsw_ep", "haswell-ep", false, 6, {{0x3f}}},
    {"bdw", "broadwell", false, 6, {{0x3d}, {0x47}}},
    {"bdw_ep", "broadwell-ep", false, 6, {{0x4f}, {0x56}}},
    {"skl", "skylake kabylake coffeelake cometlake", false, 6, {{0x4e}, {0x5e}, {0x8e}, {0x9e}, {0xa5, 0xa6}}},
    {"skx", "skylake-server skylake-x", false, 6, {{0x55}}},
    {"clx", "cascadelake cooperlake", false, 6, {{0x55}}},
    {"icl", "icelake tigerlake rocketlake", false, 6, {{0x7d, 0x7e}, {0x8c, 0x8d}, {0xa7}}},
    {"icx", "icelake-server icelake-x", false, 6, {{0x6a}, {0x6c}}},
    {"spr", "sapphirerapids emeraldrapids emr", false, 6, {{0x8f}, {0xcf}}},
    {"adl_glc", "alderlake raptorlake goldencove", false, 6, {{0x97}, {0x9a}, {0xb7}, {0xba}, {0xbf}}},
    {"adl_grt", "gracemont", false, 6, {{0x97}, {0x9a}, {0xb7}, {0xba}, {0xbe, 0xbf}}},
    {"gnr", "graniterapids", false, 6, {{0xad, 0xae}}},
    {"slm", "silvermont airmont", false, 6, {{0x37}, {0x4c, 0x4d}}},
    {"glm", "goldmont", false, 6, {{0x5c}, {0x5f}}},
    {"tmt", "tremont", false, 6, {{0x86}}},
    {"amd64_fam15h_interlagos", "bulldozer piledriver", true, 0x15, {{0x00, 0xff}}},
    {"amd64_fam16h", "jaguar", true, 0x16, {{0x00, 0xff}}},
    {"amd64_fam17h_zen1", "zen1 zen", true, 0x17, {{0x00, 0x2f}}},
    {"amd64_fam17h_zen2", "zen2", true, 0x17, {{0x30, 0xff}}},
    {"amd64_fam19h_zen3", "zen3", true, 0x19, {{0x00, 0x0f}, {0x20, 0x5f}}},
    {"amd64_fam19h_zen4", "zen4", true, 0x19, {{0x10, 0x1f}, {0x60, 0xaf}}},
    {"amd64_fam1ah_zen5", "zen5", true, 0x1a, {{0x00, 0x4f}, {0x60, 0x7f}}},
};

static bool is_e_core(const struct cpu *cpu) {
    return cpu->intel && cpu->kind && text_equal(cpu->kind, "E-core");
}

static bool describes(const struct event_table *table, const struct cpu *cpu) {
    enum { CASCADE_LAKE_STEPPING = 5 };
    if (!(table->amd ? cpu->amd : cpu->intel) || table->family != cpu->family ||
        (text_equal(table->name, "skx") && cpu->stepping >= CASCADE_LAKE_STEPPING) ||
        (text_equal(table->name, "adl_glc") && is_e_core(cpu)))
        return false;
    for (size_t i = 0; i < COUNT_OF(table->models); i++) {
        uint32_t first = table->models[i].first, last = table->models[i].last ? table->models[i].last : first;
        if (last > 0 && cpu->model >= first && cpu->model <= last)
            return true;
    }
    return false;
}

const struct event_table *event_table_of(const struct cpu *cpu) {
    for (const struct event_table *table = event_tables; table < event_tables + COUNT_OF(event_tables); table++)
        if (describes(table, cpu))
            return table;
    return NULL;
}

struct span event_table_title(const struct event_table *table) {
    return span_cut(&(struct span){table->aliases, strlen(table->aliases)}, " ", NULL);
}

/* `Ice Lake`, `ice-lake` and `icelake` are one name. */
static void squeeze(struct span name, char *out, size_t capacity) {
    size_t length = 0;
    for (size_t i = 0; i < name.length && length + 1 < capacity; i++)
        if (!text_holds(" -_", name.start[i]))
            out[length++] = name.start[i];
    out[length] = '\0';
}

static size_t distance_of(struct span a, struct span b) {
    char first[64], second[64];
    squeeze(a, first, sizeof first);
    squeeze(b, second, sizeof second);
    return span_distance(span_of(first), span_of(second));
}

const struct event_table *event_table_named(struct span name, struct reason *why) {
    struct span alias, nearest = event_table_title(event_tables);
    for (const struct event_table *table = event_tables; table < event_tables + COUNT_OF(event_tables); table++) {
        if (distance_of(name, span_of(table->name)) == 0)
            return table;
        for (struct span rest = span_of(table->aliases); span_next_word(&rest, &alias);) {
            if (distance_of(name, alias) == 0)
                return table;
            nearest = distance_of(name, alias) < distance_of(name, nearest) ? alias : nearest;
        }
    }
    fail(why,
         "there are no events for a CPU named '%.*s'; the nearest is '%.*s', and 'baretick list --events' ends "
         "with them all",
         SPAN_ARGUMENTS(name), SPAN_ARGUMENTS(nearest));
    return NULL;
}

void event_table_signature(const struct cpu *cpu, bool e_core, char out[EVENT_SIGNATURE_BYTES]) {
    text_format(out, EVENT_SIGNATURE_BYTES, "cpuid-%x-%x%s", cpu->family, cpu->model, e_core ? "-e" : "");
}

bool event_table_suits(const char *name, const struct cpu *cpu, struct reason *why) {
    char signature[EVENT_SIGNATURE_BYTES];
    const struct event_table *own = event_table_of(cpu);
    event_table_signature(cpu, is_e_core(cpu), signature);
    if (text_equal(name, signature) || (own && own == event_table_named(span_of(name), &(struct reason){0})))
        return true;
    struct span title = own ? event_table_title(own) : span_of(signature);
    return fail(why, "refused: it is meant for %s, and this CPU is %.*s", name, SPAN_ARGUMENTS(title));
}
