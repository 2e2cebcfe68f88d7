// One benchmark of each kind that Google Benchmark has, and some that go wrong. It reads data/steps.txt.
#include <benchmark/benchmark.h>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <unistd.h>

using benchmark::State;

static void Multiplies(State &state) {
    uint64_t x = 3;
    for (auto _ : state)
        asm volatile(".rept 1000; imul %0, %0; .endr" : "+r"(x));
    state.counters["links"] = 1000;
    state.counters["unknown"] = NAN;
    state.SetBytesProcessed(8 * state.iterations());
    state.SetLabel("a chain");
}
BENCHMARK(Multiplies)->Unit(benchmark::kMicrosecond);

// Eleven times as long on average as in a short loop.
static void Rare(State &state) {
    uint64_t x = 3, count = 0;
    for (auto _ : state)
        for (int i = ++count % 5000 == 0 ? 50001 : 1; i > 0; i--)
            asm volatile(".rept 100; imul %0, %0; .endr" : "+r"(x));
}
BENCHMARK(Rare);

struct Data : benchmark::Fixture {
    int steps = 0;
    void SetUp(const State &) override {
        std::ifstream("data/steps.txt") >> steps;
    }
};

BENCHMARK_F(Data, Steps)(State &state) {
    for (auto _ : state)
        for (int i = 0; i < steps; i++)
            benchmark::ClobberMemory();
    state.counters["steps"] = steps;
}

template <class A, class B> static void Add(State &state) {
    for (auto _ : state)
        benchmark::DoNotOptimize(A(state.range(0)) + B());
}
BENCHMARK_TEMPLATE(Add, int, char *)->Arg(1)->Arg(10)->Repetitions(3)->ReportAggregatesOnly();
BENCHMARK_TEMPLATE(Add, int, int)->Arg(1)->Name("Threads")->Threads(2);

static void ByHand(State &state) {
    for (auto _ : state)
        state.SetIterationTime(state.range(0) * 1e-3);
    state.counters["t"] = state.range(0);
}
BENCHMARK(ByHand)->Arg(1)->UseManualTime();
BENCHMARK(ByHand)->Arg(1)->UseManualTime();

static void Sleeps(State &state) {
    for (auto _ : state)
        usleep(1000);
}
BENCHMARK(Sleeps);

static void SleepsRarely(State &state) {
    uint64_t x = 3, count = 0;
    for (auto _ : state) {
        asm volatile(".rept 100; imul %0, %0; .endr" : "+r"(x));
        if (++count % 5000 == 0)
            usleep(10000);
    }
}
BENCHMARK(SleepsRarely);

static void Removed(State &state) {
    for (auto _ : state) {
    }
}
BENCHMARK(Removed);
BENCHMARK(Multiplies)->Name("Brief")->Iterations(2);

static void BadError(State &state) {
    state.SkipWithError("no such device");
}
BENCHMARK(BadError);

static void BadCrash(State &) {
    std::fputs("giving up\n", stderr);
    std::abort();
}
BENCHMARK(BadCrash);

static void BadHang(State &) {
    for (;;)
        benchmark::ClobberMemory();
}
BENCHMARK(BadHang);

int main(int count, char **arguments) {
    std::printf("Process %d\nloading... ", getpid());
    benchmark::Initialize(&count, arguments);
    benchmark::RunSpecifiedBenchmarks();
    std::puts("Bye");
}
