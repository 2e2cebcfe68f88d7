// Twenty benchmarks of usual kinds, COPIES times over. Multiplies takes three cycles for each of its LINKS.
#include <algorithm>
#include <benchmark/benchmark.h>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

#ifndef LINKS
#define LINKS 1000
#endif
#ifndef COPIES
#define COPIES 1
#endif

using benchmark::State;

// Read at run time, so that no code moves when it changes.
static volatile int tens_of_links = LINKS / 10;

static std::vector<uint32_t> numbers(const State &state) {
    std::vector<uint32_t> all(state.range(0));
    std::generate(all.begin(), all.end(), std::mt19937(1));
    return all;
}

static void Multiplies(State &state) {
    uint64_t x = 3;
    const int tens = tens_of_links;
    for (auto _ : state)
        for (int i = 0; i < tens; i++)
            asm volatile(".rept 10; imul %0, %0; .endr" : "+r"(x));
}

static void Sum(State &state) {
    const auto all = numbers(state);
    for (auto _ : state)
        benchmark::DoNotOptimize(std::accumulate(all.begin(), all.end(), 0U));
}

static void Copy(State &state) {
    auto from = numbers(state), to = from;
    for (auto _ : state) {
        benchmark::DoNotOptimize(std::memcpy(to.data(), from.data(), 4 * from.size()));
        benchmark::ClobberMemory();
    }
    state.SetBytesProcessed(state.iterations() * state.range(0) * 4);
}

static void Sort(State &state) {
    const auto all = numbers(state);
    for (auto _ : state) {
        auto copy = all;
        std::sort(copy.begin(), copy.end());
        benchmark::DoNotOptimize(copy.data());
    }
}

static void Hash(State &state) {
    const auto all = numbers(state);
    for (auto _ : state) {
        uint64_t hash = 1;
        for (uint32_t number : all)
            hash = (hash ^ number) * 0x100000001b3;
        benchmark::DoNotOptimize(hash);
    }
}

static void Roots(State &state) {
    const auto all = numbers(state);
    for (auto _ : state)
        for (uint32_t number : all)
            benchmark::DoNotOptimize(std::sqrt(number));
}

static void Print(State &state) {
    const auto all = numbers(state);
    for (auto _ : state) {
        std::string text;
        for (uint32_t number : all)
            text += std::to_string(number);
        benchmark::DoNotOptimize(text.data());
    }
}

template <class Map> static void Find(State &state) {
    const auto all = numbers(state);
    Map map;
    for (uint32_t number : all)
        map[number] = number;
    for (auto _ : state)
        for (uint32_t number : all)
            benchmark::DoNotOptimize(map.find(number));
}

int main(int count, char **arguments) {
    for (int copy = 0; copy < COPIES; copy++) {
        auto add = [copy](const std::string &name, void (*function)(State &)) {
            return benchmark::RegisterBenchmark((copy ? name + "/copy:" + std::to_string(copy) : name).c_str(),
                                                function);
        };
        add("Multiplies", Multiplies);
        add("Sum", Sum)->Arg(64)->Arg(1024)->Arg(16384);
        add("Copy", Copy)->Arg(64)->Arg(1024)->Arg(16384);
        add("Hash", Hash)->Arg(16)->Arg(256)->Arg(4096);
        add("Sort", Sort)->Arg(16)->Arg(256);
        add("Roots", Roots)->Arg(16)->Arg(256);
        add("Print", Print)->Arg(16)->Arg(256);
        add("Find<map>", Find<std::map<uint32_t, uint32_t>>)->Arg(16)->Arg(256);
        add("Find<unordered_map>", Find<std::unordered_map<uint32_t, uint32_t>>)->Arg(16)->Arg(256);
    }
    benchmark::Initialize(&count, arguments);
    benchmark::RunSpecifiedBenchmarks();
}
