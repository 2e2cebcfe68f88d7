/* Where this thread runs, and at what priority. */
#include <errno.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "kernel/measure/base/maths.h"
#include "tools/os/os.h"
#include "tools/support/tool.h"

#define NODES "/sys/devices/system/node"

static int ordinary_policy;
static struct sched_param ordinary_priority;

size_t os_cpu_now(void) {
    int cpu = sched_getcpu();
    return cpu < 0 ? 0 : (size_t)cpu;
}

struct cpu_set os_allowed_cpus(void) {
    struct cpu_set cpus;
    cpu_set_t mask = {0};
    sched_getaffinity(0, sizeof mask, &mask);
    for (size_t cpu = 0; cpu < OS_CPU_LIMIT; cpu++)
        cpus.has[cpu] = CPU_ISSET(cpu, &mask);
    return cpus;
}

bool os_run_on(const struct cpu_set *cpus, struct reason *why) {
    cpu_set_t mask = {0};
    for (size_t cpu = 0; cpu < OS_CPU_LIMIT; cpu++)
        if (cpus->has[cpu])
            CPU_SET(cpu, &mask);
    return sched_setaffinity(0, sizeof mask, &mask) == 0 || fail(why, "pinning: %s", strerror(errno));
}

size_t os_node_now(void) {
    unsigned node = 0;
    getcpu(NULL, &node);
    return node;
}

bool os_is_on_node(size_t cpu, size_t node) {
    char path[80];
    text_format(path, sizeof path, NODES "/node%zu/cpu%zu", node, cpu);
    return access(path, F_OK) == 0 || access(NODES, F_OK) != 0;
}

/* A container may not ask for its policy, so one node with memory is taken at its word. */
double os_memory_node(const void *address) {
    char nodes[32], *end;
    read_first_line(NODES "/has_memory", nodes, sizeof nodes);
    double only = strtod(nodes, &end);
    if (end > nodes && !*end)
        return only;
    int policy, node;
    bool told = syscall(SYS_get_mempolicy, &policy, NULL, 0, NULL, 0) == 0 &&
                syscall(SYS_get_mempolicy, &node, NULL, 0, address, MPOL_F_NODE | MPOL_F_ADDR) == 0;
    return told && policy != MPOL_INTERLEAVE ? node : UNKNOWN;
}

/* The lowest realtime priority is above every ordinary task, and below the kernel's own threads. */
bool os_become_realtime(struct reason *why) {
    ordinary_policy = sched_getscheduler(0);
    sched_getparam(0, &ordinary_priority);
    if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 1}) != 0)
        return fail(why, "SCHED_FIFO: %s (it needs root, CAP_SYS_NICE or an rtprio limit)", strerror(errno));
    /* Only the pages that get touched: bringing in the whole arena would take 25 ms in every worker. */
    return mlockall(MCL_CURRENT | MCL_ONFAULT) == 0 ||
           fail(why, "locking memory: %s (it needs root, CAP_IPC_LOCK or a higher memlock limit)", strerror(errno));
}

void os_become_ordinary(void) {
    munlockall();
    sched_setscheduler(0, ordinary_policy, &ordinary_priority);
}

void os_sleep(void *ctx, double seconds) {
    usleep((useconds_t)(seconds * 1e6));
}

struct busy_time os_busy_time(void *ctx) {
    struct rusage usage = {0};
    struct timespec time = {0};
    getrusage(RUSAGE_THREAD, &usage);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (struct busy_time){(double)time.tv_sec + (double)time.tv_nsec / 1e9, usage.ru_nvcsw};
}
