#include "kernel/measure/platform/pmu_event.h"

#include "kernel/measure/base/digits.h"

#define SELECT_COUNTER_MASK_SHIFT 24
enum { COUNTERS_LIMIT = 64, FIRST_FIXED_COUNTER = 32 };

static const char *const names[PMU_KIND_COUNT] = {
    [PMU_CYCLES] = "cycles",
    [PMU_INSTRUCTIONS] = "instructions",
    [PMU_BRANCHES] = "branches",
    [PMU_BRANCH_MISSES] = "branch-misses",
    [PMU_REFERENCE_CYCLES] = "ref-cycles",
    [PMU_CACHE_REFERENCES] = "cache-references",
    [PMU_CACHE_MISSES] = "cache-misses",
    [PMU_BUS_CYCLES] = "bus-cycles",
    [PMU_FRONTEND_STALLS] = "stalled-cycles-frontend",
    [PMU_BACKEND_STALLS] = "stalled-cycles-backend",
    [PMU_FLOPS] = "flops",
    [PMU_APERF] = "aperf",
    [PMU_MPERF] = "mperf",
    [PMU_PAGE_FAULTS] = "page-faults",
    [PMU_CONTEXT_SWITCHES] = "context-switches",
    [PMU_TASK_CLOCK] = "task-clock",
    [PMU_CPU_CLOCK] = "cpu-clock",
    [PMU_MINOR_FAULTS] = "minor-faults",
    [PMU_MAJOR_FAULTS] = "major-faults",
    [PMU_MIGRATIONS] = "cpu-migrations",
};

/* perf's second names. */
static const char *const aliases[PMU_KIND_COUNT] = {
    [PMU_CYCLES] = "cpu-cycles",
    [PMU_BRANCHES] = "branch-instructions",
    [PMU_FRONTEND_STALLS] = "idle-cycles-frontend",
    [PMU_BACKEND_STALLS] = "idle-cycles-backend",
    [PMU_PAGE_FAULTS] = "faults",
    [PMU_CONTEXT_SWITCHES] = "cs",
    [PMU_MIGRATIONS] = "migrations",
};

/* Both in the order of their numbers in perf_event_open(2). Each operation has its accesses and then its misses. */
static const char *const caches[] = {"l1-dcache", "l1-icache", "llc", "dtlb", "itlb", "branch", "node"};
static const char *const operations[] = {"loads",        "load-misses", "stores",
                                         "store-misses", "prefetches",  "prefetch-misses"};

/* As nanoBench's event files name them. */
static const struct {
    const char *name;
    uint32_t index;
} extra_msrs[] = {{"msr_rsp0", MSR_OFFCORE_RESPONSE_0},
                  {"msr_rsp1", MSR_OFFCORE_RESPONSE_1},
                  {"msr_3f6h", MSR_LOAD_LATENCY},
                  {"msr_pf", MSR_FRONTEND}};

const char *pmu_kind_name(enum pmu_kind kind) {
    return names[kind];
}

bool pmu_cache_name(size_t n, char *out) {
    if (n >= COUNT_OF(caches) * COUNT_OF(operations))
        return false;
    text_format(out, PMU_EVENT_LIMIT_BYTES, "%s-%s", caches[n / COUNT_OF(operations)],
                operations[n % COUNT_OF(operations)]);
    return true;
}

/* In `base`, or in hex after 0x. */
static bool read_digits(struct span text, unsigned base, uint64_t most, uint64_t *out) {
    if (text.length > 2 && text.start[0] == '0' && text_lower(text.start[1]) == 'x') {
        text = (struct span){text.start + 2, text.length - 2};
        base = 16;
    }
    *out = 0;
    for (size_t i = 0; i < text.length; i++) {
        int digit = digit_value(text.start[i]);
        if (digit < 0 || (unsigned)digit >= base || *out > (most - (unsigned)digit) / base)
            return false;
        *out = *out * base + (unsigned)digit;
    }
    return text.length > 0;
}

static bool read_extra(struct span name, struct span value, struct pmu_event *event) {
    for (size_t i = 0; i < COUNT_OF(extra_msrs) && !event->extra_msr; i++) {
        if (span_is(name, extra_msrs[i].name)) {
            event->extra_msr = extra_msrs[i].index;
            event->alone |= event->extra_msr == MSR_LOAD_LATENCY || event->extra_msr == MSR_FRONTEND;
            return read_digits(value, 16, UINT64_MAX, &event->extra);
        }
    }
    return false;
}

static bool read_part(struct span part, struct pmu_event *event) {
    bool has_value;
    uint64_t number;
    struct span name = span_cut(&part, "=", &has_value);
    if (!has_value && span_is(name, "edg")) {
        event->select |= SELECT_EDGE;
    } else if (!has_value && span_is(name, "inv")) {
        event->select |= SELECT_INVERT;
    } else if (!has_value && span_is(name, "anyt")) {
        event->select |= SELECT_ANY_THREAD;
    } else if (!has_value && span_is(name, "takenalone")) {
        event->alone = true;
    } else if (span_is(name, "cmsk") && read_digits(part, 10, 0xff, &number)) {
        event->select &= ~((uint64_t)0xff << SELECT_COUNTER_MASK_SHIFT);
        event->select |= number << SELECT_COUNTER_MASK_SHIFT;
    } else if (span_is(name, "ctr") && read_digits(part, 10, COUNTERS_LIMIT - 1, &number)) {
        event->only_counter = (uint32_t)number + 1;
    } else {
        return read_extra(name, part, event);
    }
    return true;
}

static bool read_raw(struct span text, struct pmu_event *out, struct reason *why) {
    struct span rest = text;
    uint64_t event, umask;
    bool more;
    if (!read_digits(span_cut(&rest, ".", NULL), 16, 0xfff, &event) ||
        !read_digits(span_cut(&rest, ".", &more), 16, 0xffff, &umask))
        return fail(
            why,
            "the event '%.*s' does not start with EVENT.UMASK in hex, up to FFF.FFFF; only the command looks names up",
            SPAN_ARGUMENTS(text));
    out->select = SELECT(event, umask % 256) | umask >> 8 << 40;
    while (more) {
        struct span part = span_cut(&rest, ".", &more);
        if (!read_part(part, out))
            return fail(why,
                        "the event '%.*s' has the part '%.*s'; expected CMSK=0..255, CTR=0..%d, EDG, INV, AnyT, "
                        "TakenAlone, or one of MSR_RSP0=, MSR_RSP1=, MSR_PF= and MSR_3F6H=",
                        SPAN_ARGUMENTS(text), SPAN_ARGUMENTS(part), COUNTERS_LIMIT - 1);
    }
    return true;
}

static bool read_generic(struct span text, struct pmu_event *out, struct reason *why) {
    char name[PMU_EVENT_LIMIT_BYTES], nearest[PMU_EVENT_LIMIT_BYTES] = "cycles";
    for (enum pmu_kind kind = 0; kind < PMU_KIND_COUNT; kind++) {
        out->kind = kind;
        if (names[kind] && (span_is(text, names[kind]) || (aliases[kind] && span_is(text, aliases[kind]))))
            return true;
        if (names[kind] && span_distance(text, span_of(names[kind])) < span_distance(text, span_of(nearest)))
            text_format(nearest, sizeof nearest, "%s", names[kind]);
    }
    out->kind = PMU_CACHE;
    for (size_t n = 0; pmu_cache_name(n, name); n++) {
        size_t operation = n % COUNT_OF(operations);
        out->select = n / COUNT_OF(operations) | operation / 2 << 8 | operation % 2 << 16;
        if (span_is(text, name))
            return true;
        if (span_distance(text, span_of(name)) < span_distance(text, span_of(nearest)))
            text_format(nearest, sizeof nearest, "%s", name);
    }
    return fail(why, "there is no event '%.*s'; the nearest is '%s', and a raw one is EVENT.UMASK in hex",
                SPAN_ARGUMENTS(text), nearest);
}

bool pmu_event_parse(struct span text, struct pmu_event *out, struct reason *why) {
    *out = (struct pmu_event){.kind = PMU_RAW};
    if (text.length >= PMU_EVENT_LIMIT_BYTES)
        return fail(why, "the event '%.*s...' is longer than %d characters", SPAN_ARGUMENTS(text),
                    PMU_EVENT_LIMIT_BYTES - 1);
    bool named, dotted;
    struct span rest = text;
    out->name = span_cut(&rest, "@", &named);
    if (named && (out->name.length == 0 || rest.length == 0))
        return fail(why, "the event '%.*s' needs a name before the @ and an event after it", SPAN_ARGUMENTS(text));
    for (size_t i = 0; named && i < out->name.length; i++)
        if (out->name.start[i] <= ' ' || out->name.start[i] > '~' || text_holds(",|", out->name.start[i]))
            return fail(why, "an event's name may hold only visible ASCII, and no comma or bar");
    text = named ? rest : text;
    span_cut(&(struct span){text.start, text.length}, ".", &dotted);
    if (dotted)
        return read_raw(text, out, why);
    if (text.length > 1 && text_lower(text.start[0]) == 'r' &&
        read_digits((struct span){text.start + 1, text.length - 1}, 16, UINT64_MAX, &out->select))
        return !(out->select & ~SELECT_WHAT) ||
               fail(why, "the event '%.*s' sets bits outside 0x%jx", SPAN_ARGUMENTS(text), SELECT_WHAT);
    out->select = 0;
    return read_generic(text, out, why);
}

void pmu_event_spell(const struct pmu_event *event, char *out) {
    uint64_t select = event->select;
    uint32_t counter_mask = select >> SELECT_COUNTER_MASK_SHIFT & 0xff;
    text_format(out, PMU_EVENT_LIMIT_BYTES, "%02x.%02x%s%s%s", select_code(select), select_umask(select),
                select & SELECT_EDGE ? ".edg" : "", select & SELECT_INVERT ? ".inv" : "",
                select & SELECT_ANY_THREAD ? ".anyt" : "");
    if (counter_mask)
        text_append(out, PMU_EVENT_LIMIT_BYTES, ".cmsk=%u", counter_mask);
    for (size_t i = 0; i < COUNT_OF(extra_msrs); i++)
        if (event->extra_msr == extra_msrs[i].index)
            text_append(out, PMU_EVENT_LIMIT_BYTES, ".%s=0x%jx", extra_msrs[i].name, event->extra);
}

/* Intel's tables give fixed counter N the event 00 with the unit mask N + 1, and nanoBench's the counter 32 + N. */
static bool fit_fixed(struct pmu_event *event, const struct cpu *cpu, struct reason *why) {
    static const enum pmu_kind kinds[] = {PMU_INSTRUCTIONS, PMU_CYCLES, PMU_REFERENCE_CYCLES};
    uint32_t number = event->only_counter > FIRST_FIXED_COUNTER ? event->only_counter - 1 - FIRST_FIXED_COUNTER
                                                                : select_umask(event->select) - 1;
    if (event->select >> 16)
        return fail(why, "it is a fixed counter's, and those take no CMSK, EDG, INV or AnyT here");
    if (number > PMU_FIXED_SLOTS)
        return fail(why, "it needs fixed counter %u, and only 0 to %d are supported", number, PMU_FIXED_SLOTS);
    if (number >= COUNT_OF(kinds) && number >= cpu->fixed_counters) /* Linux would count nothing, on a general one. */
        return fail(why, "it needs fixed counter %u, which this core lacks", number);
    *event = number < COUNT_OF(kinds) ? (struct pmu_event){kinds[number], .name = event->name}
                                      : (struct pmu_event){PMU_FIXED, number, .name = event->name};
    return true;
}

bool pmu_event_fit(struct pmu_event *event, const struct cpu *cpu, struct reason *why) {
    if (event->kind != PMU_RAW)
        return true;
    if (cpu->amd && (event->select & SELECT_ANY_THREAD || event->extra_msr))
        return fail(why, "%s is Intel's, and this CPU is AMD's", event->extra_msr ? "its MSR_ part" : "AnyT");
    if (event->select & SELECT_UMASK2 && !cpu->wide_unit_mask)
        return fail(why, "this core has no unit mask above FF");
    if (!cpu->amd && select_code(event->select) > 0xff)
        return fail(why, "an event number above FF is AMD's, and this CPU is not");
    bool is_fixed =
        event->only_counter > FIRST_FIXED_COUNTER || (select_code(event->select) == 0 && select_umask(event->select));
    return cpu->amd || !is_fixed || fit_fixed(event, cpu, why);
}
