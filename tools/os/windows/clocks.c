/* Windows' clocks as counters. */
#include "tools/os/windows/win32.h"

/* A LARGE_INTEGER or a FILETIME. */
static uint64_t answer;

static uint64_t read_returned(const struct clock_source *clock) {
    return ((uint64_t(*)(uintptr_t))clock->call.function)(clock->call.arguments[0]);
}

static uint64_t read_stored(const struct clock_source *clock) {
    read_returned(clock);
    return answer;
}

static struct clock_source clock_from(const char *function, struct clock_source clock) {
    clock.mask = UINT64_MAX;
    clock.call.function = windows_function("kernel32.dll", function);
    clock.call.arguments[0] = (uintptr_t)&answer;
    return clock;
}

const struct clock_source *os_clocks(size_t *count) {
    static struct clock_source clocks[3];
    LARGE_INTEGER hz;
    QueryPerformanceFrequency(&hz);
    /* The performance counter is the one that the time service does not steer. */
    clocks[0] = clock_from("QueryPerformanceCounter",
                           (struct clock_source){"qpc", "os", .read = read_stored, .hz = (double)hz.QuadPart});
    clocks[1] = clock_from("GetTickCount64", (struct clock_source){"tickcount64", .read = read_returned, .hz = 1e3});
    clocks[2] = clock_from("GetSystemTimePreciseAsFileTime",
                           (struct clock_source){"precise-filetime", .read = read_stored, .hz = 1e7});
    *count = COUNT_OF(clocks);
    return clocks;
}
