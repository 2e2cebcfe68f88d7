#include "tools/os/event_names.h"

#include <perfmon/pfmlib.h>
#include <stdlib.h>

/* Bits of a code that say how to count, which is for the target to decide. */
#define SELECT_INTERRUPT (1U << 20)
#define SELECT_RINGS (SELECT_USER | SELECT_KERNEL)
#define SELECT_HOW (SELECT_RINGS | SELECT_INTERRUPT | SELECT_ENABLE)

static pfm_pmu_info_t pmu;

bool event_names_table(size_t n, struct event_names *out) {
    for (pfm_pmu_t id = PFM_PMU_NONE; pfm_initialize() == PFM_SUCCESS && id < PFM_PMU_MAX; id++) {
        pmu = (pfm_pmu_info_t){.size = sizeof pmu};
        if (pfm_get_pmu_info(id, &pmu) == PFM_SUCCESS && pmu.type == PFM_PMU_TYPE_CORE &&
            id != PFM_PMU_INTEL_X86_ARCH && n-- == 0) {
            *out = (struct event_names){pmu.name, pmu.is_present, strcasestr(pmu.desc, "E-Core") != NULL};
            return true;
        }
    }
    return false;
}

/* libpfm4 takes its choice of table only from the environment. */
bool event_names_open(const char *table, struct reason *why) {
    struct event_names names;
    pfm_terminate();
    setenv("LIBPFM_FORCE_PMU", table, true);
    (void)pfm_initialize();
    unsetenv("LIBPFM_FORCE_PMU");
    for (size_t n = 0; event_names_table(n, &names); n++)
        if (names.is_present && text_equal(names.name, table))
            return true;
    return fail(why, "the libpfm4 that this command was built with has no table of events for that CPU");
}

/* Intel SDM volume 3, "Off-core Response", "Load Latency" and "Frontend Retired". */
static uint32_t second_register(uint64_t select) {
    switch (select_code(select)) {
    case 0xb7:
        return select_umask(select) == 2 ? MSR_OFFCORE_RESPONSE_1 : MSR_OFFCORE_RESPONSE_0;
    case 0x2a:
        return MSR_OFFCORE_RESPONSE_0;
    case 0xbb:
    case 0x2b:
        return MSR_OFFCORE_RESPONSE_1;
    case 0x0b:
    case 0xcd:
    case 0xd0:
        return MSR_LOAD_LATENCY;
    default:
        return MSR_FRONTEND;
    }
}

static int encode(const char *name, uint64_t codes[2], int *count) {
    char qualified[2 * PMU_EVENT_LIMIT_BYTES];
    pfm_pmu_encode_arg_t argument = {codes, .size = sizeof argument, .count = 2};
    text_format(qualified, sizeof qualified, "%s::%s", pmu.name, name);
    int status = pfm_get_os_event_encoding(qualified, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &argument);
    *count = argument.count;
    return status;
}

/* Where libpfm4 has its own spelling of one of Intel's names. */
static void respell(char *name) {
    static const char *const starts[][2] = {
        {"offcore_response.", "offcore_response_0."},
        {"mem_trans_retired.load_latency_gt_", "mem_trans_retired.load_latency:ldlat="},
        {"cpu_clk_unhalted.thread", "cpu_clk_unhalted.thread_p"}};
    char old[PMU_EVENT_LIMIT_BYTES];
    text_format(old, sizeof old, "%s", name);
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncasecmp(old, starts[i][0], strlen(starts[i][0])) == 0)
            text_format(name, PMU_EVENT_LIMIT_BYTES, "%s%s", starts[i][1], old + strlen(starts[i][0]));
}

/* Intel's OCR.DEMAND_DATA_RD.L3_MISS is one unit mask there, with an underscore for the second dot. */
static void join_masks(char *name) {
    char *first = strchr(name, '.');
    for (char *dot; first && (dot = strchr(first + 1, '.'));)
        *dot = '_';
}

bool event_names_encode(struct span text, struct pmu_event *out, struct reason *why) {
    static void (*const retries[])(char *name) = {respell, join_masks};
    char name[PMU_EVENT_LIMIT_BYTES];
    uint64_t codes[2] = {0};
    int count;
    text_format(name, sizeof name, "%.*s", (int)text.length, text.start);
    int first_status = encode(name, codes, &count), status = first_status;
    for (size_t i = 0; status != PFM_SUCCESS && i < COUNT_OF(retries); i++) {
        retries[i](name);
        status = encode(name, codes, &count);
    }
    if (status != PFM_SUCCESS)
        return fail(why, "%s", pfm_strerror(first_status));
    *out = (struct pmu_event){PMU_RAW, codes[0] & ~(uint64_t)SELECT_HOW, .extra = codes[1]};
    out->extra_msr = count > 1 ? second_register(out->select) : 0;
    if ((codes[0] & SELECT_RINGS) != SELECT_RINGS)
        return fail(why, "--rings chooses where to count, for all events at once");
    return !(out->select & ~(strstr(pmu.name, "amd") ? SELECT_WHAT : SELECT_WHAT & ~(uint64_t)SELECT(0xf00, 0))) ||
           fail(why, "of the modifiers, only c, e, i, t, ldlat and fe_thres are supported");
}

static void offer(const char *event, const char *mask, const char *description,
                  void (*visit)(void *ctx, const char *name, const char *description), void *ctx) {
    char name[PMU_EVENT_LIMIT_BYTES];
    struct pmu_event unused;
    text_format(name, sizeof name, "%s%s%s", event, mask ? "." : "", mask ? mask : "");
    for (char *c = name; *c; c++)
        *c = text_lower(*c);
    if (event_names_encode(span_of(name), &unused, &(struct reason){0}))
        visit(ctx, name, description);
}

void event_names_list(void (*visit)(void *ctx, const char *name, const char *description), void *ctx) {
    for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index)) {
        pfm_event_info_t event = {.size = sizeof event};
        if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
            continue;
        offer(event.name, NULL, event.desc, visit, ctx);
        for (int n = 0; n < event.nattrs; n++) {
            pfm_event_attr_info_t mask = {.size = sizeof mask};
            if (pfm_get_event_attr_info(index, n, PFM_OS_NONE, &mask) == PFM_SUCCESS && mask.type == PFM_ATTR_UMASK)
                offer(event.name, mask.name, mask.desc, visit, ctx);
        }
    }
}
