// Counters that tell how the program was launched.
#include <benchmark/benchmark.h>
#include <cstdlib>
#include <fcntl.h>
#include <sched.h>
#include <sys/personality.h>
#include <unistd.h>

// Bit 61 of a page's entry in pagemap (the kernel's admin-guide/mm/pagemap).
static bool is_file_page(const void *address) {
    uint64_t entry = 0;
    int fd = open("/proc/self/pagemap", O_RDONLY);
    if (pread(fd, &entry, sizeof entry, uintptr_t(address) / 4096 * sizeof entry) != sizeof entry)
        std::abort();
    close(fd);
    return entry >> 61 & 1;
}

// The first word of `struct clock_log`.
static uint64_t clock_readings() {
    uint64_t count;
    return pread(4, &count, sizeof count, 0) == sizeof count ? count : 0;
}

static void Launch(benchmark::State &state) {
    cpu_set_t cpus;
    for (auto _ : state)
        benchmark::ClobberMemory();
    sched_getaffinity(0, sizeof cpus, &cpus);
    state.counters["cpus"] = benchmark::Counter(CPU_COUNT(&cpus), benchmark::Counter::kAvgThreads);
    state.counters["file_page"] = is_file_page((const void *)Launch);
    state.counters["fixed_addresses"] = personality(ADDR_NO_RANDOMIZE) != -1;
    state.counters["clock_readings"] = clock_readings();
    state.counters["passed_on"] = std::getenv("LD_PRELOAD") == std::string("libm.so.6");
}
BENCHMARK(Launch);
BENCHMARK(Launch)->Threads(2);
BENCHMARK_MAIN();
