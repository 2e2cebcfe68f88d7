#!/usr/bin/env bash
# Cycles by the stand-in counter of tests/stand_in/pmu.c, against those by the reference chains.
BARETICK=build/stand_in
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
RUNS=${RUNS:-10}
make -s "$BARETICK"

targets_heading "A stand-in counter against the chains, in $RUNS processes"
for function in varies blocks; do
    for ((run = 0; run < RUNS; run++)); do
        measure "$function" --code tests/stand_in/counted.c --function "$function" --events cycles
    done
    errors='map(100 * (.counters[0].value / (.cycles_by_chains // .cycles) - 1 | fabs))'
    figure "A function that $function: the median difference, in %" "$(of "$function" "$errors | median")"
    target "The largest, in %" "$(of "$function" "$errors | max")" '<=' 2
done
finish
