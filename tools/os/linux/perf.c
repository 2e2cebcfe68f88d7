#include "tools/os/linux/perf.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/os/os.h"
#include "tools/support/tool.h"

#define DEVICES "/sys/bus/event_source/devices"

static struct {
    struct opened {
        int fd;
        struct perf_event_mmap_page *page; /* NULL for one that is read with read(). */
    } events[GAUGE_LIMIT];
    size_t count;
} running;

/* In a list such as 0-7,16. */
static bool lists_cpu(const char *list, size_t cpu) {
    for (char *end; *list >= '0' && *list <= '9'; list = end + (*end == ',')) {
        size_t first = strtoul(list, &end, 10), last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        if (cpu >= first && cpu <= last)
            return true;
    }
    return false;
}

uint32_t perf_hybrid_type(const char *devices, size_t cpu) {
    static const char *const names[] = {"cpu_core", "cpu_atom", "cpu_lowpower"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char path[256], line[1024];
        text_format(path, sizeof path, "%s/%s/cpus", devices, names[i]);
        read_first_line(path, line, sizeof line);
        if (!lists_cpu(line, cpu))
            continue;
        text_format(path, sizeof path, "%s/%s/type", devices, names[i]);
        read_first_line(path, line, sizeof line);
        return (uint32_t)strtoul(line, NULL, 10);
    }
    return 0;
}

bool perf_describe(const struct pmu_event *event, enum rings rings, uint32_t hybrid_type, struct perf_event_attr *out) {
    static const struct {
        bool exists;
        uint32_t type;
        uint64_t config;
    } kinds[PMU_KIND_COUNT] = {
        [PMU_CYCLES] = {true, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
        [PMU_INSTRUCTIONS] = {true, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
        [PMU_BRANCHES] = {true, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
        [PMU_BRANCH_MISSES] = {true, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
        [PMU_REFERENCE_CYCLES] = {true, PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
        [PMU_CACHE_REFERENCES] = {true, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
        [PMU_CACHE_MISSES] = {true, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
        [PMU_BUS_CYCLES] = {true, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES},
        [PMU_FRONTEND_STALLS] = {true, PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
        [PMU_BACKEND_STALLS] = {true, PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
        [PMU_CACHE] = {true, PERF_TYPE_HW_CACHE},
        [PMU_FIXED] = {true, PERF_TYPE_RAW, SELECT(0, PMU_FIXED_SLOTS + 1)},
        [PMU_RAW] = {true, PERF_TYPE_RAW},
        [PMU_PAGE_FAULTS] = {true, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
        [PMU_CONTEXT_SWITCHES] = {true, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
        [PMU_TASK_CLOCK] = {true, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
        [PMU_CPU_CLOCK] = {true, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
        [PMU_MINOR_FAULTS] = {true, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
        [PMU_MAJOR_FAULTS] = {true, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
        [PMU_MIGRATIONS] = {true, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
    };
    /* A switch happens in the kernel, so a count of user code alone would always be 0. Pinned, because the kernel
     * would otherwise take turns among too many events, and each would miss its share. */
    bool in_kernel = event->kind == PMU_CONTEXT_SWITCHES || event->kind == PMU_MIGRATIONS;
    *out = (struct perf_event_attr){
        .type = kinds[event->kind].type,
        .size = sizeof *out,
        .config = event->kind == PMU_RAW || event->kind == PMU_CACHE ? event->select : kinds[event->kind].config,
        .config1 = event->extra,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .pinned = true,
        .exclude_user = rings == RINGS_KERNEL,
        .exclude_kernel = rings == RINGS_USER && !in_kernel,
        .exclude_hv = rings == RINGS_USER || rings == RINGS_KERNEL,
    };
    if (event->extra_msr == MSR_LOAD_LATENCY) { /* It counts only under PEBS, which Linux allows only for sampling. */
        out->precise_ip = 1;
        out->sample_period = INT32_MAX;
    }
    if (hybrid_type && out->type == PERF_TYPE_RAW)
        out->type = hybrid_type;
    else if (out->type != PERF_TYPE_SOFTWARE)
        out->config |= (uint64_t)hybrid_type << PERF_PMU_TYPE_SHIFT;
    return kinds[event->kind].exists;
}

/* The program itself reads the count, in timer_code.S. `lock` changes whenever the kernel touches the event. */
_Static_assert(offsetof(struct perf_event_mmap_page, lock) == 8 && offsetof(struct perf_event_mmap_page, offset) == 16,
               "gauge_page");
bool perf_look(const volatile struct perf_event_mmap_page *page, struct snapshot *out) {
    uint32_t lock, index;
    do {
        lock = page->lock;
        index = page->index;
        out->missed_ns = page->time_enabled - page->time_running;
    } while (page->lock != lock);
    return index != 0;
}

static int open_event(struct perf_event_attr *attributes) {
    return (int)syscall(SYS_perf_event_open, attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static enum pmu_answer explain(const struct perf_event_attr *attributes, int error, struct reason *why) {
    bool has_pmu = access(DEVICES "/cpu", F_OK) == 0 || perf_hybrid_type(DEVICES, os_cpu_now());
    if (error == ENOSYS)
        fail(why, "this kernel has no perf_event_open");
    else if (error == EACCES || error == EPERM)
        fail(why, "perf_event_open is not permitted: it needs kernel.perf_event_paranoid at %d or less, or CAP_PERFMON",
             attributes->exclude_kernel ? 2 : 1);
    else if (attributes->type != PERF_TYPE_SOFTWARE && !has_pmu)
        fail(why, "there is no PMU: the kernel found none, as in most virtual machines");
    else
        fail(why, "the kernel does not offer this event here: %s", strerror(error));
    return PMU_REFUSED;
}

static bool read_count(int fd, struct snapshot *out) {
    struct {
        uint64_t count, enabled_ns, running_ns;
    } answer = {0};
    bool is_whole = read(fd, &answer, sizeof answer) == sizeof answer;
    *out = (struct snapshot){answer.count, answer.enabled_ns - answer.running_ns};
    return is_whole;
}

static struct perf_event_mmap_page *map_for_rdpmc(int fd) {
    struct perf_event_mmap_page *page = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, fd, 0);
    if (page == MAP_FAILED)
        return NULL;
    if (page->cap_user_rdpmc && page->pmc_width > 0 && page->pmc_width < 64)
        return page;
    munmap(page, PAGE_BYTES);
    return NULL;
}

static enum pmu_answer start(const struct pmu_event *event, enum rings rings, struct gauge *out, struct reason *why) {
    struct perf_event_attr attributes;
    uint32_t hybrid_type = perf_hybrid_type(DEVICES, os_cpu_now());
    if (!perf_describe(event, rings, hybrid_type, &attributes)) {
        fail(why, "it is read with RDMSR, which only the image can do");
        return PMU_REFUSED;
    }
    int fd = open_event(&attributes);
    if (fd < 0 && rings == RINGS_WIDEST && (errno == EACCES || errno == EPERM)) {
        perf_describe(event, RINGS_USER, hybrid_type, &attributes);
        fd = open_event(&attributes);
    }
    if (fd < 0)
        return explain(&attributes, errno, why);
    if (!read_count(fd, &(struct snapshot){0})) { /* A pinned event that found no counter reads as the end of a file. */
        close(fd);
        fail(why, "no counter that could count it is free; another program or the NMI watchdog may be using them");
        return running.count > 0 ? PMU_FULL : PMU_REFUSED;
    }
    struct perf_event_mmap_page *page = map_for_rdpmc(fd);
    running.events[running.count++] = (struct opened){fd, page};
    *out = (struct gauge){page ? GAUGE_PAGE : GAUGE_OUTSIDE, (uintptr_t)page,
                          .mask = page ? ((uint64_t)1 << page->pmc_width) - 1 : UINT64_MAX,
                          .user_only = attributes.exclude_kernel && event->kind != PMU_TASK_CLOCK &&
                                       event->kind != PMU_CPU_CLOCK};
    return PMU_STARTED;
}

static void stop_all(void) {
    for (; running.count > 0; running.count--) {
        const struct opened *event = &running.events[running.count - 1];
        if (event->page)
            munmap(event->page, PAGE_BYTES);
        close(event->fd);
    }
}

static bool look(size_t index, struct snapshot *out) {
    const struct opened *event = &running.events[index];
    return event->page ? perf_look(event->page, out) : read_count(event->fd, out);
}

struct pmu *os_pmu(void) {
    static struct pmu pmu = {start, stop_all, look};
    return &pmu;
}
