#include "kernel/cpu/pmu.h"

#include "kernel/cpu/hw.h"
#include "kernel/cpu/pmu_layout.h"

#define MSR_MPERF 0xe7U
#define MSR_APERF 0xe8U
#define MSR_FIXED_COUNT 0x309U
#define MSR_FIXED_CONTROL 0x38dU
#define MSR_PEBS_ENABLE 0x3f1U
#define FIXED_BOTH_RINGS 3U
#define RDPMC_FIXED (1U << 30)
#define AMD_FLOPS SELECT(0x003, 0)
#define AMD_MERGE SELECT(0xfff, 0)
/* Not zero, which is what a register that drops writes reads as; and so small that no counter overflows. */
#define FIRST_COUNT 0x1234U

static struct {
    struct pmu_layout layout;
    size_t running;
    /* Undone last to first. Each counter's count is noted before what enables it, so it is still when it is put back.
     */
    struct {
        uint32_t index;
        uint64_t old_value;
    } journal[8 * GAUGE_LIMIT];
    size_t changes;
} driver;

static void undo_down_to(size_t changes) {
    for (; driver.changes > changes; driver.changes--)
        hw_write_msr(driver.journal[driver.changes - 1].index, driver.journal[driver.changes - 1].old_value);
}

/* Keeps the bits in `kept` and adds `bits`. The old value is noted first, in case the benchmark is abandoned here. */
static bool change(uint32_t index, uint64_t kept, uint64_t bits, struct reason *why) {
    uint64_t old_value, now;
    if (!hw_read_msr(index, &old_value))
        return fail(why, "the PMU, or this part of it, is missing: reading MSR 0x%x faults", index);
    driver.journal[driver.changes].index = index;
    driver.journal[driver.changes++].old_value = old_value;
    uint64_t value = (old_value & kept) | bits;
    if (!hw_write_msr(index, value))
        return fail(why, "the PMU refuses it: writing 0x%lx to MSR 0x%x faults", value, index);
    return (hw_read_msr(index, &now) && now == value) ||
           fail(why, "there is no working PMU: MSR 0x%x does not keep what is written to it", index);
}

static bool enable_globally(uint32_t bit, struct reason *why) {
    return !driver.layout.global_control || change(driver.layout.global_control, UINT64_MAX, (uint64_t)1 << bit, why);
}

static uint64_t mask_of(uint32_t bits) {
    return bits < 64 ? ((uint64_t)1 << bits) - 1 : UINT64_MAX;
}

/* One whose register faults counts as free, so that programming it gives the reason. */
static bool general_is_free(uint32_t n) {
    uint64_t select;
    return n < driver.layout.general &&
           !(hw_read_msr(driver.layout.first_select + n * driver.layout.stride, &select) && select & SELECT_ENABLE);
}

static bool program_general(uint32_t n, uint64_t select, struct reason *why) {
    const struct pmu_layout *layout = &driver.layout;
    return change(layout->first_count + n * layout->stride, 0, select == AMD_MERGE ? 0 : FIRST_COUNT, why) &&
           change(layout->first_select + n * layout->stride, 0,
                  select | SELECT_ENABLE | (select == AMD_MERGE ? 0 : SELECT_USER | SELECT_KERNEL), why) &&
           enable_globally(n, why);
}

static enum pmu_answer refuse(struct reason *why, const char *text) {
    fail(why, "%s", text);
    return PMU_REFUSED;
}

static bool has_changed(uint32_t index) {
    for (size_t i = 0; i < driver.changes; i++)
        if (driver.journal[i].index == index)
            return true;
    return false;
}

/* Load latency counts only with PEBS enabled for its counter (Intel SDM volume 3, "Load Latency Performance Monitoring
 * Facility"). PEBS writes a record when the counter overflows, which here it never does. */
static bool program_extra(uint32_t n, const struct pmu_event *event, struct reason *why) {
    uint64_t enables = (uint64_t)1 << n | (uint64_t)driver.layout.latency_has_enable << (32 + n);
    return !event->extra_msr ||
           (change(event->extra_msr, 0, event->extra, why) &&
            (event->extra_msr != MSR_LOAD_LATENCY || change(MSR_PEBS_ENABLE, UINT64_MAX, enables, why)));
}

static enum pmu_answer start_general(const struct pmu_event *event, struct gauge *out, struct reason *why) {
    const struct pmu_layout *layout = &driver.layout;
    bool paired = layout->merges_flops && (event->select & SELECT_EVENT) == AMD_FLOPS;
    if (event->only_counter > layout->general) {
        fail(why, "it needs counter %u, and this CPU has %u", event->only_counter - 1, layout->general);
        return PMU_REFUSED;
    }
    uint32_t able = event->only_counter ? 1U << (event->only_counter - 1) : pmu_counters_for(layout, event->select);
    if (!able)
        return refuse(why, "none of this core's counters can count it");
    if (event->extra_msr && has_changed(event->extra_msr))
        return PMU_FULL;
    /* From the top, so that an event that any counter takes leaves the low ones to those that need them. */
    for (uint32_t n = layout->general; n-- > 0;) {
        if (!(able >> n & 1) || !general_is_free(n) || (paired && (n % 2 || !general_is_free(n + 1))))
            continue;
        *out = (struct gauge){GAUGE_RDPMC, n, mask_of(layout->general_bits)};
        /* The merge event has to be in place before its partner is enabled. */
        bool programmed = (!paired || program_general(n + 1, AMD_MERGE, why)) && program_extra(n, event, why) &&
                          program_general(n, event->select, why);
        return programmed ? PMU_STARTED : PMU_REFUSED;
    }
    fail(why, "no counter that could count it is free; the firmware may be using them");
    return driver.running > 0 ? PMU_FULL : PMU_REFUSED;
}

static bool fixed_is_free(uint32_t n) {
    uint64_t control;
    return hw_read_msr(MSR_FIXED_CONTROL, &control) && !(control >> 4 * n & FIXED_BOTH_RINGS);
}

static enum pmu_answer start_fixed(uint32_t n, struct gauge *out, struct reason *why) {
    *out = (struct gauge){GAUGE_RDPMC, RDPMC_FIXED | n, mask_of(driver.layout.fixed_bits)};
    bool programmed = change(MSR_FIXED_COUNT + n, 0, FIRST_COUNT, why) &&
                      change(MSR_FIXED_CONTROL, ~((uint64_t)0xf << 4 * n), FIXED_BOTH_RINGS << 4 * n, why) &&
                      enable_globally(32 + n, why);
    return programmed ? PMU_STARTED : PMU_REFUSED;
}

static enum pmu_answer place(const struct pmu_event *event, struct gauge *out, struct reason *why) {
    const struct pmu_layout *layout = &driver.layout;
    uint64_t unused;
    if (event->kind >= PMU_PAGE_FAULTS)
        return refuse(why, "only an OS counts it");
    if (event->kind == PMU_APERF || event->kind == PMU_MPERF) {
        *out = (struct gauge){GAUGE_RDMSR, event->kind == PMU_APERF ? MSR_APERF : MSR_MPERF, UINT64_MAX};
        return layout->has_aperf && hw_read_msr((uint32_t)out->selector, &unused)
                   ? PMU_STARTED
                   : refuse(why, "this CPU does not offer APERF and MPERF");
    }
    if (layout->general == 0)
        return refuse(why, "there is no PMU: CPUID reports no counters");
    if (event->kind == PMU_CACHE)
        return refuse(why, "only Linux knows which event that is on this CPU; give the vendor's name for it");
    if (event->kind == PMU_RAW)
        return start_general(event, out, why);
    bool is_portable = event->kind < PMU_FLOPS;
    uint64_t select = is_portable ? layout->portable[event->kind].select : 0;
    uint32_t fixed = is_portable ? layout->portable[event->kind].fixed : (uint32_t)event->select + 1;
    if (fixed && fixed_is_free(fixed - 1))
        return start_fixed(fixed - 1, out, why);
    if (select)
        return start_general(&(struct pmu_event){PMU_RAW, select}, out, why);
    if (fixed && driver.running > 0)
        return PMU_FULL;
    return refuse(why, fixed ? "the firmware is using its fixed counter" : "this CPU's PMU has no such event");
}

static enum pmu_answer start(const struct pmu_event *event, enum rings rings, struct gauge *out, struct reason *why) {
    size_t changes = driver.changes;
    enum pmu_answer answer = place(event, out, why);
    if (answer == PMU_STARTED)
        driver.running++;
    else
        undo_down_to(changes);
    return answer;
}

void pmu_close(void) {
    undo_down_to(0);
    driver.running = 0;
}

struct pmu *pmu_open(const struct cpu *cpu) {
    static struct pmu pmu = {start, pmu_close};
    pmu_find_layout(cpu, &driver.layout);
    return &pmu;
}
