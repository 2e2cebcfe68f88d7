// Each macro changes the program in a way that reaches other benchmarks.
#include <benchmark/benchmark.h>
#include <cstdio>

#ifndef UNUSED
#define UNUSED 1
#endif
#ifndef CALLED
#define CALLED 1
#endif
#ifndef VARIABLE
#define VARIABLE 10000
#endif
#ifndef VIRTUAL
#define VIRTUAL 1
#endif
#ifndef CAPTURED
#define CAPTURED 1
#endif

using benchmark::DoNotOptimize;
using benchmark::State;

int unused() {
    return UNUSED;
}

__attribute__((noinline)) int called(int x) {
    return x < 0 ? CALLED : x;
}

static void Calls(State &state) {
    for (auto _ : state)
        DoNotOptimize(called(state.threads()));
}
BENCHMARK(Calls);

size_t variable = VARIABLE;

static void Reads(State &state) {
    for (auto _ : state)
        DoNotOptimize(variable + state.threads());
    state.SetLabel(__FILE__);
}
BENCHMARK(Reads);

struct Shape {
    virtual int sides();
} shape, *volatile some_shape = &shape;

int Shape::sides() {
    return VIRTUAL;
}

static void Switches(State &state) {
    for (auto _ : state) {
        switch (state.threads()) {
#define CASE(n)                                                                                                        \
    case n:                                                                                                            \
        asm volatile("add $" #n ", %%eax" ::: "eax");                                                                  \
        break;
            CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5)
        }
        DoNotOptimize(some_shape->sides());
    }
}
BENCHMARK(Switches);

__attribute__((noipa)) static void Captures(State &state, int value) {
    for (auto _ : state)
        DoNotOptimize(value);
}
BENCHMARK_CAPTURE(Captures, value, CAPTURED);
BENCHMARK_MAIN();
