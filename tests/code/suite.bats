#!/usr/bin/env bats
# Google Benchmark suites. Only differences of many times are asserted, but under --icount; `make bench` scores the rest.
load ../e2e/common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    c++ -O2 "$ROOT/tests/cases/suite_kinds.cc" -lbenchmark -o kinds
    mkdir data
    echo 50 >data/steps.txt
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp -r "$BATS_FILE_TMPDIR"/{kinds,data} .
}

# small NAME FLAG...: a suite in which Work takes STEPS steps, and lies SHIFT bytes further on. Moved takes
# longer in a program whose name begins with n.
small() {
    cat >small.cc <<'END'
#include <benchmark/benchmark.h>
#include <cerrno>
asm(".pushsection .text; .fill " SHIFT ", 1, 0x90; .popsection");
static void Work(benchmark::State &state) {
    for (auto _ : state)
        for (int i = 0; i < STEPS; i++)
            benchmark::ClobberMemory();
}
BENCHMARK(Work)->Name("Work<a|b>@me");
static void Moved(benchmark::State &state) {
    const int steps = *program_invocation_short_name == 'n' ? 3000 : 100;
    for (auto _ : state)
        for (int i = 0; i < steps; i++)
            benchmark::ClobberMemory();
}
BENCHMARK(Moved);
BENCHMARK(Work)->Name(ONLY);
BENCHMARK_MAIN();
END
    [[ $# == 0 ]] || c++ -O1 small.cc -lbenchmark -DONLY="\"Only_$1\"" -o "$@"
}

@test "a suite's kinds of benchmark come through, and those that go wrong lose nothing else" {
    run -1 baretick run --suite kinds --budget 0.01 --timeout 3 -o out.jsonl --benchmark-json out.json --markdown out.md
    holds out.jsonl '(results | length) == 15 and last.type == "end"'
    holds out.jsonl 'result("suite.Multiplies") | .ns > 100 and .ns < 100000 and .metrics.links.value == 1000
        and .metrics.bytes_per_second.value > 0 and .metrics.unknown == null and (.notes | index("a chain"))'
    holds out.jsonl 'result("suite.Multiplies") | .metrics.bytes_per_second.value * .ns / 8e9 | . > 0.5 and . < 1.001'
    holds out.jsonl '3 * result("suite.Rare").ns > result("suite.Multiplies").ns'
    holds out.jsonl 'result("suite.Data/Steps").metrics.steps.value == 50'
    holds out.jsonl 'result("suite.Add<int, char *>/1/repeats:3").ns > 0 and result("suite.Threads/1/threads:2").ns > 0'
    holds out.jsonl 'result("suite.ByHand/1/manual_time/again:1").ns | . > 5e5 and . < 2e6'
    holds out.jsonl 'result("suite.Sleeps").ns > 5e5 and result("suite.SleepsRarely").ns > 1000'
    holds out.jsonl 'result("suite.Brief/iterations:2") | .status == "noisy" and (.reason | test("raise its Iterations"))'
    says "it reported an error: no such device"
    says "it crashed: Aborted; it printed: giving up"
    holds out.jsonl 'result("suite.BadHang").reason | test("timed out")'
    jq -e '.context.caches and (.context.without_a_time | length) == 3 and (.benchmarks | length >= 8 and
        all(.run_type == "iteration" and .iterations > 0 and .real_time > 0 and .cpu_time > 0 and .time_unit == "ns"))' out.json
    grep -F '<code>suite.BadError</code>' out.md

    run -0 baretick versus kinds kinds --run removed --fail-above 50 --budget 0.01

    run -0 baretick list --suite kinds 'add<*>/1/*' suite.data/steps
    [[ ${#lines[@]} == 2 ]]
    run -2 baretick run --suite kinds suite.Multiplyes
    says "nearest: suite.Multiplies"
}

@test "a launch has its own pages and addresses, and stays on one CPU and reads its clock unless it has threads" {
    c++ -O1 "$ROOT/tests/cases/suite_launch.cc" -lbenchmark -o launch
    LD_PRELOAD=libm.so.6 baretick run --suite launch -o out.jsonl
    holds out.jsonl 'result("suite.Launch").metrics | [.cpus, .file_page, .fixed_addresses, .passed_on | .value] == [1, 0, 0, 1]'
    holds out.jsonl 'result("suite.Launch").metrics.clock_readings.value > 0
        and result("suite.Launch/threads:2").metrics.clock_readings.value == 0'
    holds out.jsonl "result(\"suite.Launch/threads:2\").metrics.cpus.value == $(nproc)"
}

# changed FLAG...: the benchmarks of suite_changes.cc that a build with these flags may have changed.
changed() {
    mkdir -p other
    cp base.cc other/head.cc
    c++ -O2 "$PWD/other/head.cc" -lbenchmark "$@" -o head
    baretick versus base head --budget 0.001 -o out.jsonl >/dev/null
    jq -sr 'map(select(.type == "versus" and (.unchanged | not)).name[6:]) | join(" ")' out.jsonl
}

@test "a benchmark is unchanged only if all that it can reach is" {
    cp "$ROOT/tests/cases/suite_changes.cc" base.cc
    c++ -O2 base.cc -lbenchmark -o base
    [[ $(changed -g -DUNUSED=2) == "" ]]
    [[ $(changed -DCALLED='puts("longer")') == Calls ]]
    [[ $(changed -DVARIABLE=10300) == Reads ]]
    [[ $(changed -DVIRTUAL=2) == "Calls Reads Switches Captures/value" ]]
    [[ $(changed -DCAPTURED=2) == "Calls Reads Switches Captures/value" ]]
}

@test "what is no suite is refused with the cause" {
    printf '#!/bin/sh\nexec sleep 60\n' >hangs
    printf '#!/bin/sh\necho no licence >&2; kill -SEGV $$\n' >crashes
    chmod +x hangs crashes
    run -2 baretick run --suite /bin/true
    says "does not answer --benchmark_list_tests"
    run -2 baretick run --suite hangs --timeout 1
    says "did not end within 1 s"
    run -2 baretick run --suite crashes
    says "Segmentation fault; it printed: no licence"
    run -2 baretick run --suite data/steps.txt
    says "Permission denied"
    run -2 baretick versus kinds absent
    says "cannot read absent"
    run -2 baretick run --suite kinds --markdown kinds
    printf 'suite-base64 = AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\n' >damaged.cfg
    run -2 baretick run --plan damaged.cfg
    says "suite-base64 is damaged"
}

@test "versus gates two suites, says what has only moved, and writes a comment in which names stay text" {
    small old -DSTEPS=100 -DSHIFT='"0"'
    small new -DSTEPS=3000 -DSHIFT='"80"'
    run -1 baretick versus old new --fail-above 50 --budget 0.01 -o out.jsonl --markdown comment.md
    says "suite.Only_new is new"
    says "only the old suite has it"
    holds out.jsonl 'map(select(.type == "versus") | [.verdict, (.note // "" | test("only moved"))])
        == [["slower", false], ["slower", true]]'
    grep -F 'The gate failed: more than 50% slower' comment.md
    grep -F '**Changed: 2**' comment.md
    grep -F '<code>suite.Work&#60;a&#124;b&#62;&#64;&#8203;me</code>' comment.md
    run -0 baretick versus new old --run 'work*' --fail-above 50 --budget 0.01 --markdown comment.md
    grep -F 'The gate passed' comment.md

    echo '# My notes' >notes.md
    run -2 baretick show out.jsonl --markdown notes.md
    [[ $(<notes.md) == '# My notes' ]]
}

@test "with no OS a suite has its libraries and data, and counts that repeat, from the runner and from a stick" {
    load ../e2e/machine
    chosen=(multiplies 'data/*' 'threads/*' sleeps badcrash)
    run -1 baretick run --suite kinds "${chosen[@]}" --on qemu --icount 3 -o runner.jsonl
    holds runner.jsonl 'result("suite.Multiplies").ticks / 8 | . >= 1002 and . < 1005'
    holds runner.jsonl 'result("suite.Data/Steps").metrics.steps.value == 50'
    holds runner.jsonl 'result("suite.Threads/1/threads:2") | .status == "skipped" and (.reason | test("threads"))'
    holds runner.jsonl 'result("suite.Sleeps") | .status == "skipped" and (.reason | test("nanosleep"))'
    holds runner.jsonl 'result("suite.BadCrash") | .status == "failed" and (.reason | test("printed: giving up"))'

    baretick image stick.img --suite kinds "${chosen[@]}" --after poweroff --countdown 0
    rm -r kinds data
    boot_stick stick.img -serial file:stick.log -icount shift=3,sleep=off
    powers_off
    baretick show stick.log -o stick.jsonl
    diff <(jq -c 'select(.type == "result") | [.name, .status, .ticks]' runner.jsonl) \
        <(jq -c 'select(.type == "result") | [.name, .status, .ticks]' stick.jsonl)
}

# step NUMBER: runs that step of the action, as GitHub's runner does.
step() {
    awk -v wanted="$1" '/^    - name:/ { step++; in_script = 0 } in_script && step == wanted { print substr($0, 9) }
        /^      run: \|/ { in_script = 1 }' "$ROOT/action.yml" >"$BATS_TEST_TMPDIR/step.sh"
    bash -eo pipefail "$BATS_TEST_TMPDIR/step.sh"
}

@test "the action builds the base and the head apart, fails a slower head, and writes the summary" {
    export RUNNER_TEMP=$PWD GITHUB_STEP_SUMMARY=$PWD/summary.md GITHUB_PATH=$PWD/path GITHUB_ACTION_PATH=$ROOT
    export BASE=HEAD^ TARGET=bench PROGRAM=bench FAIL_ABOVE=100 FLAGS='--budget 0.01'
    export CMAKE_FLAGS='-DCMAKE_CXX_FLAGS_RELEASE=-O1 -DCMAKE_CXX_COMPILER_FORCED=yes'
    git init -q project
    cd project
    small
    sed -i '1i #include "steps.h"' small.cc
    printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(sample CXX)' 'add_executable(bench small.cc)' \
        'target_link_libraries(bench benchmark)' >CMakeLists.txt
    for steps in 100 3000; do
        printf '#define %s\n' "STEPS $steps" 'SHIFT "0"' 'ONLY "Both"' >steps.h
        git add .
        git -c user.name=test -c user.email=test@example.org commit -qm "$steps steps"
    done
    step 1
    step 2
    run -1 step 3
    says "more than 100% slower"
    grep -E 'suite.Both.*slower' "$GITHUB_STEP_SUMMARY"
}
