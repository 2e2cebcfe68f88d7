/* Reads the core's clock at both ends of a suite's timed loops. Other guests can move that clock by a fifth every
 * millisecond, and so can the benchmark's own vector code, so readings from outside the launch will not do.
 *
 * Google Benchmark asks for its thread's CPU time at each end of a loop. The reading is taken then, and its own time
 * is left out of the answer. */
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>

#include "kernel/measure/base/maths.h"
#include "kernel/measure/platform/cpu.h"
#include "kernel/measure/platform/launch.h"

/* A chain takes about 4 us, of which the coarsest TSC's step is a quarter of a percent. A reading serves for several
 * times as long as it took, so a benchmark that pauses its timer in each iteration seldom meets one. */
enum { MULTIPLIES = 4096, ADDS = 3 * MULTIPLIES, FRESH_NS = 64000 };
enum { UNROLL = 64, NS_IN_SECOND = 1000000000 };

static struct clock_log *clock_log;
static int call_first(clockid_t id, struct timespec *time);
static int (*system_clock)(clockid_t id, struct timespec *time) = call_first;

#define TIME_CHAIN(link, count)                                                                                        \
    ({                                                                                                                 \
        uint32_t value = 3;                                                                                            \
        uint64_t start = tsc_read_fenced();                                                                            \
        for (int i = 0; i < (count) / UNROLL; i++)                                                                     \
            __asm__ volatile(".rept %c1; " link " %0, %0; .endr" : "+r"(value) : "i"(UNROLL));                         \
        (double)(tsc_read_fenced() - start);                                                                           \
    })

/* An interrupt or a sibling may slow either chain, but neither can run too fast. An ADD takes a cycle, and a multiply
 * three or more, but for Zhaoxin's two. */
static double ticks_per_cycle(void) {
    double empty = smaller(TIME_CHAIN("add", 0), TIME_CHAIN("add", 0));
    double add = (TIME_CHAIN("add", ADDS) - empty) / ADDS;
    double multiply = (TIME_CHAIN("imul", MULTIPLIES) - empty) / MULTIPLIES;
    return smaller(add, multiply / (multiply < 2.5 * add ? 2 : 3));
}

static int64_t thread_ns(void) {
    struct timespec time;
    system_clock(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * NS_IN_SECOND + time.tv_nsec;
}

static __attribute__((noinline)) int answer_and_read(struct timespec *time) {
    static __thread __attribute__((tls_model("initial-exec"))) struct {
        int64_t hidden_ns, asked_ns, read_ns;
        double reading;
    } last;
    int64_t now = thread_ns() - last.hidden_ns;
    if (now - last.read_ns >= FRESH_NS) {
        double reading = ticks_per_cycle();
        clock_log->spans[clock_log->count++ % CLOCK_LOG_LIMIT] =
            (struct clock_span){(double)(now - last.asked_ns), {last.read_ns ? last.reading : reading, reading}};
        last.reading = reading;
        last.read_ns = now;
        last.hidden_ns = thread_ns() - now;
    }
    last.asked_ns = now;
    *time = (struct timespec){now / NS_IN_SECOND, now % NS_IN_SECOND};
    return 0;
}

/* Another library's constructor may call it before ours has run. */
static int call_first(clockid_t id, struct timespec *time) {
    system_clock = dlsym(RTLD_NEXT, "clock_gettime");
    return system_clock(id, time);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
int clock_gettime(clockid_t id, struct timespec *time) {
    return id == CLOCK_THREAD_CPUTIME_ID && clock_log ? answer_and_read(time) : system_clock(id, time);
}

/* The seal says that the log is wanted, and that the file is no other's. */
__attribute__((constructor)) static void open_log(void) {
    if (fcntl(CLOCK_LOG_DESCRIPTOR, F_GET_SEALS) != F_SEAL_GROW)
        return;
    void *log = mmap(NULL, sizeof *clock_log, PROT_READ | PROT_WRITE, MAP_SHARED, CLOCK_LOG_DESCRIPTOR, 0);
    clock_log = log == MAP_FAILED ? NULL : log;
}
