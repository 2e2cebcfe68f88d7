#!/usr/bin/env bash
# `baretick nano` and C functions on this CPU, against what their code is known to cost.
# shellcheck disable=SC2317 # `repeat` calls the functions that seem unused.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

RUNS=${RUNS:-21}
examples=$here/../../examples

# repeat COMMAND...: what it prints in each run, as one JSON array.
repeat() {
    for ((run = 0; run < RUNS; run++)); do
        "$@"
    done | jq -cs .
}

median() {
    jq -n "$1 | map(numbers) | sort | .[length / 2 | floor]"
}

share() {
    jq -n "$1 | 100 * (map(select($2)) | length) / length"
}

core_cycles() {
    "$BARETICK" nano -f "$@" 2>/dev/null | awk '/^Core cycles:/ { found = $3 } END { print found == "" ? "null" : found }'
}

# from_results FILTER ARGUMENT...: applies a jq filter to the results of a run.
from_results() {
    "$BARETICK" run "${@:2}" -o "$work/r.jsonl" >/dev/null 2>&1
    jq -cs "map(select(.type == \"result\")) | $1" "$work/r.jsonl"
}

targets_heading "nano, in $RUNS runs"
additions=$(repeat core_cycles -asm "ADD RAX, RBX; ADD RBX, RAX")
target "Two dependent additions, median core cycles" "$(median "$additions")" == 2
target "The same, % of runs within 0.01 of 2" "$(share "$additions" '. >= 1.99 and . <= 2.01')" '>=' 90
chase=$(median "$(repeat core_cycles -asm_init "mov RAX, R14; sub RAX, 8; mov [RAX], RAX" -asm "mov RAX, [RAX]")")
load=$(median "$(repeat from_results '.[0].cycles' load.latency)")
target "The pointer chase ($chase cycles) against load.latency ($load), % apart" "100 * ($chase / $load - 1) | fabs" '<=' 1
target "\`nano -asm nop\`, whole process, in ms" "1000 * $(median "$(repeat seconds_of "$BARETICK" nano -asm nop 2>/dev/null)")" '<=' 150

targets_heading "C functions, in $RUNS runs"
multiply=$(median "$(repeat from_results '.[0].cycles' imul.r64.latency)")
ten_more=$(jq -n "10 * ($multiply | round)")
extra=$(repeat from_results 'map(.cycles | numbers) | if length == 2 then .[1] - .[0] else null end' \
    --code "$examples/multiplies.c" --function ten,twenty --arg 3)
target "Twenty multiplies less ten ($(median "$extra") cycles), distance from $ten_more" "$(median "$extra") - $ten_more | fabs" '<=' 2
target "The same, % of runs within 2" "$(share "$extra" "numbers - $ten_more | fabs <= 2")" '>=' 90
cat "$examples/empty.c" "$examples/sum.c" >"$work/both.c"
ordered=$(repeat from_results 'map(.ticks | numbers) | length == 2 and .[0] < .[1]' --code "$work/both.c" --function empty,sum --arg 100)
target "Empty costs less than the sum to 100, % of runs" "$(share "$ordered" .)" == 100
unused=('any(.warning)' --code "$examples/unused.c" --function unused --arg '100,1000')
target "The unused loop draws the warning at -O2, % of runs" "$(share "$(repeat from_results "${unused[@]}")" .)" == 100
target "The same at -O0" "$(share "$(repeat from_results "${unused[@]}" --cflags -O0)" .)" == 0
target "\`run --code\` with one result, whole process, in ms" \
    "1000 * $(median "$(repeat seconds_of "$BARETICK" run --code "$examples/sum.c" --function sum --arg 100)")" '<=' 300
finish
