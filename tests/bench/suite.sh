#!/usr/bin/env bash
# Google Benchmark suites: the gate on 20 benchmarks beside the library's own compare.py, the cycles, and the growth.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
RUNS=${RUNS:-20}

build() {
    c++ -O2 "$here/../cases/suite_twenty.cc" -lbenchmark "${@:2}" -o "$work/$1"
}

# gate RIVAL: adds whether the gate failed to RIVAL.failed, and whether Multiplies was called slower to RIVAL.named.
gate() {
    local start=$EPOCHREALTIME failed=false
    "$BARETICK" versus "$work/base" "$work/$1" --fail-above 2 -o "$work/run.jsonl" >/dev/null 2>&1 || failed=true
    jq -n "$EPOCHREALTIME - $start" >>"$work/seconds"
    echo "$failed" >>"$work/$1.failed"
    of run.jsonl 'any(.name == "suite.Multiplies" and .verdict == "slower")' >>"$work/$1.named"
}

# peer RIVAL: about as long as the gate took. It fails for a median more than 2% slower with p below its own 0.05.
peer() {
    local each side
    each=$(of seconds 'median / 2 / 20 / 9 / 1.4') # The library aims at 1.4 times the least time.
    for side in base "$1"; do
        "$work/$side" --benchmark_repetitions=9 --benchmark_min_time="$each" --benchmark_out="$work/$side.json" &>/dev/null
    done
    /usr/bin/python3 /usr/share/benchmark/compare.py -d "$work/diff.json" benchmarks "$work/base.json" "$work/$1.json" >/dev/null
    # shellcheck disable=SC2016 # A variable of jq.
    of diff.json 'first | map(select(.utest.cpu_pvalue | . and . < 0.05) | .name + "_median") as $found
        | any(.measurements[0].cpu > 0.02 and (.name | IN($found[])))' >>"$work/$1.peer"
}

build base
build slower -DLINKS=1030
build large -DCOPIES=10
cp "$work/base" "$work/same"
for ((run = 0; run < RUNS; run++)); do
    for rival in slower same; do
        gate "$rival"
        ((run >= (RUNS + 3) / 4)) || peer "$rival"
    done
    measure multiplies --suite "$work/base" suite.multiplies
done
targets_heading "A suite of 20 benchmarks"
target "One is 3% slower: \`--fail-above 2\` fails, in % of $RUNS runs" "$(of slower.failed 'share(.)')" '>=' 95
figure "And calls that one slower, in %" "$(of slower.named 'share(.)')"
target "Identical builds fail, in % of $RUNS runs" "$(of same.failed 'share(.)')" '<=' 5
target "The longest run, in s" "$(of seconds max)" '<=' 30
figure "compare.py in the same time fails the slower and the identical, in % of $(of same.peer length) runs" \
    "[$(of slower.peer 'share(.)'), $(of same.peer 'share(.)')]"
target "1,000 multiplies: the worst error of $RUNS runs, in %" "$(of multiplies 'map(.cycles / 30 - 100 | fabs) | max')" '<=' 1
measure twenty --suite "$work/base"
measure hundreds --suite "$work/large"
target "\`run\` of 200 over that of 20, in time" "$(of hundreds.seconds first) / $(of twenty.seconds first)" '<=' 12
seconds_of "$BARETICK" versus "$work/base" "$work/base" >"$work/twenty.seconds"
seconds_of "$BARETICK" versus "$work/large" "$work/large" >"$work/hundreds.seconds"
target "\`versus\` of 200 over that of 20, in time" "$(of hundreds.seconds first) / $(of twenty.seconds first)" '<=' 12
finish
