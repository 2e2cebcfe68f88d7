/* Linked into the command in place of a kernel with a PMU, after the comments in linux/perf_event.h. RDPMC faults on a
 * counter that the real kernel has not lent out, and a signal handler answers it. Cycles are the time between a
 * sample's two reads of the TSC, at the clock that a chain of multiplies has just shown.
 *
 * The task is switched out between samples, in the middle of a reading, and whenever it blocks. Each time, its events
 * move to other counters, with other offsets. STAND_IN in the environment adds one of these:
 *
 *     halts        a blocked task's counters stand still, as real ones do
 *     multiplexes  events spend some of their time off the counters
 *     miscounts    there are a fifth too many cycles
 *     drifts       CLOCK_MONOTONIC runs 1% fast
 */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "kernel/measure/base/maths.h"
#include "tools/os/linux/programs.h"
#include "tools/os/os.h"

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names for what it wraps. */
long __real_syscall(long number, ...);
void *__real_mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset);
ssize_t __real_read(int fd, void *buffer, size_t length);
int __real_close(int fd);
int __real_sigaction(int number, const struct sigaction *action, struct sigaction *old);
int __real_clock_gettime(clockid_t clock, struct timespec *out);
bool __real_os_execute(void *ctx, const struct program *program, struct fault *fault);

enum { EVENTS = 4, WIDTH = 48, FIRST_INDEX = 0x101, BLOCKED_TICKS = 100000, SWITCH_EVERY = 7, CHAIN_LINKS = 1024 };

static struct perf_event {
    int fd; /* 0 if it is free. */
    bool counts_instructions;
    struct perf_event_mmap_page *page;
    int64_t count;
} events[EVENTS];

static const struct program *running;
static void (*fault_handler)(int number, siginfo_t *info, void *context);
static uint64_t turns, switches, counted_until_ticks, blocked_ticks;
static double cycles_per_tick;
static bool halts, multiplexes, miscounts, drifts;

__attribute__((constructor)) static void read_mode(void) {
    const char *mode = text_or(getenv("STAND_IN"), "");
    halts = text_equal(mode, "halts");
    multiplexes = text_equal(mode, "multiplexes");
    miscounts = text_equal(mode, "miscounts");
    drifts = text_equal(mode, "drifts");
}

static struct perf_event *event_of(int fd) {
    for (struct perf_event *event = events; event < events + EVENTS; event++)
        if (event->fd == fd)
            return event;
    return NULL;
}

/* The hardware counter starts below zero, so that it wraps, and needs its sign extended. */
static void switch_task(void) {
    switches++;
    for (size_t i = 0; i < EVENTS; i++) {
        struct perf_event_mmap_page *page = events[i].fd ? events[i].page : NULL;
        if (!page)
            continue;
        page->lock += 2;
        page->index = FIRST_INDEX + (uint32_t)((i + switches) % EVENTS);
        page->offset = events[i].count + (int64_t)(switches % 5 * 3000);
        page->time_enabled += 1000;
        page->time_running += multiplexes && switches % 3 == 0 ? 500 : 1000;
    }
}

/* At the first reading after the TSC's second read. */
static void count_sample(void) {
    const struct slots *slots = running->slots;
    uint64_t ticks = slots->stop_ticks - slots->start_ticks;
    if (slots->stop_ticks == counted_until_ticks)
        return;
    counted_until_ticks = slots->stop_ticks;
    double cycles = (double)(halts && ticks > BLOCKED_TICKS ? BLOCKED_TICKS / 10 : ticks) * cycles_per_tick;
    for (struct perf_event *event = events; event < events + EVENTS; event++)
        event->count += event->counts_instructions
                            ? 20 + (int64_t)running->shape.unroll * (running->shape.loops ? running->shape.loops : 1)
                            : (int64_t)(cycles * (miscounts ? 1.2 : 1));
    blocked_ticks = ticks > BLOCKED_TICKS ? ticks : 0;
}

static void on_fault(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const uint8_t *code = (const uint8_t *)registers[REG_RIP];
    if (!running || code < running->entry || code >= running->end || code[0] != 0x0f || code[1] != 0x33) {
        fault_handler(number, info, context);
        return;
    }
    count_sample();
    if (blocked_ticks || ++turns % SWITCH_EVERY == 0) /* The program has read the index, and will read the offset. */
        switch_task();
    blocked_ticks = 0;
    uint64_t value = 0x123456789; /* Another task's. */
    for (const struct perf_event *event = events; event < events + EVENTS; event++)
        if (event->fd && event->page && event->page->index - 1 == (uint32_t)registers[REG_RCX])
            value = (uint64_t)(event->count - event->page->offset) % ((uint64_t)1 << WIDTH);
    registers[REG_RAX] = (greg_t)(uint32_t)value;
    registers[REG_RDX] = (greg_t)(value >> 32);
    registers[REG_RIP] += 2;
}

static double chain_ticks(uint64_t links, bool of_multiplies) {
    double least = UNKNOWN;
    for (int try = 0; try < 5; try++) {
        uint64_t start = tsc_read_fenced(), x = 3, left = links / 16;
        if (of_multiplies)
            __asm__ volatile("1: .rept 16; imul %k0, %k0; .endr; dec %1; jnz 1b" : "+r"(x), "+r"(left));
        else
            __asm__ volatile("1: .rept 16; add %0, %0; .endr; dec %1; jnz 1b" : "+r"(x), "+r"(left));
        least = smaller(least, (double)(tsc_read_fenced() - start));
    }
    return least;
}

static void find_clock(void) {
    double multiplies = chain_ticks(9 * CHAIN_LINKS, true) - chain_ticks(CHAIN_LINKS, true);
    double additions = chain_ticks(9 * CHAIN_LINKS, false) - chain_ticks(CHAIN_LINKS, false);
    cycles_per_tick = 8 * CHAIN_LINKS * nearest_whole(multiplies / additions) / multiplies;
}

bool __wrap_os_execute(void *ctx, const struct program *program, struct fault *fault) {
    if (++turns % SWITCH_EVERY == 0)
        switch_task();
    running = program;
    counted_until_ticks = program->slots->stop_ticks;
    bool finished = __real_os_execute(ctx, program, fault);
    running = NULL;
    return finished;
}

int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (!action || !(action->sa_flags & SA_SIGINFO) || (number != SIGSEGV && number != SIGILL))
        return __real_sigaction(number, action, old);
    fault_handler = action->sa_sigaction;
    return __real_sigaction(number, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = action->sa_flags}, old);
}

long __wrap_syscall(long number, ...) {
    long words[6];
    va_list list;
    va_start(list, number);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = va_arg(list, long);
    va_end(list);
    const struct perf_event_attr *attributes = (const struct perf_event_attr *)words[0];
    if (number != SYS_perf_event_open || attributes->type != PERF_TYPE_HARDWARE || !event_of(0))
        return __real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    struct perf_event *event = event_of(0);
    *event =
        (struct perf_event){open("/dev/null", O_RDONLY), (uint32_t)attributes->config == PERF_COUNT_HW_INSTRUCTIONS};
    find_clock();
    return event->fd;
}

void *__wrap_mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset) {
    struct perf_event *event = fd > 0 ? event_of(fd) : NULL;
    if (!event)
        return __real_mmap(address, length, protection, flags, fd, offset);
    event->page = __real_mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    event->page->cap_user_rdpmc = 1;
    event->page->pmc_width = WIDTH;
    switch_task();
    return event->page;
}

ssize_t __wrap_read(int fd, void *buffer, size_t length) {
    if (fd <= 0 || !event_of(fd))
        return __real_read(fd, buffer, length);
    memset(buffer, 0, length);
    return (ssize_t)length;
}

int __wrap_close(int fd) {
    if (fd > 0 && event_of(fd))
        event_of(fd)->fd = 0;
    return __real_close(fd);
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *out) {
    int status = __real_clock_gettime(clock, out);
    int64_t nanoseconds = out->tv_sec * 1000000000 + out->tv_nsec;
    nanoseconds += drifts && clock == CLOCK_MONOTONIC ? nanoseconds / 100 : 0;
    *out = (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
    return status;
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
