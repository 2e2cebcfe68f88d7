#!/usr/bin/env bash
# What baretick costs in time and memory, and its gap rate beside oslat's.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

# median_seconds RUNS COMMAND...
median_seconds() {
    local runs=$1
    shift
    for ((run = 0; run < runs; run++)); do
        seconds_of "$@"
    done | jq -s 'sort[length / 2 | floor]'
}

peak_mib() {
    /usr/bin/time -f %M -o "$work/peak" "$@" >/dev/null
    jq '. / 1024' "$work/peak"
}

# many_results COUNT FILE: a real run's results, repeated under new names.
many_results() {
    jq -cs --argjson count "$1" 'map(select(.type == "result")) as $real | .[0:3][],
        (range($count) as $i | $real[$i % ($real | length)] | .name += ".\($i)"), {type: "end", ok: $count}' \
        "$work/real.jsonl" >"$2"
}

targets_heading Speed
snippet=("$BARETICK" run --asm 'imul rax, rax')
target "\`run --asm 'imul rax, rax'\`, whole process, in ms" "1000 * $(median_seconds 21 "${snippet[@]}")" '<=' 100
target "The same, in MiB" "$(peak_mib "${snippet[@]}")" '<=' 32
target "The default plan under TCG, in s" "$(median_seconds 3 "$BARETICK" run --on qemu --accel tcg -- -m 128)" '<=' 10
target "Time for ten times the samples, as a multiple" \
    "$(median_seconds 5 "$BARETICK" run timer.lfence lea.r32.latency --samples 200000) /
     $(median_seconds 5 "$BARETICK" run timer.lfence lea.r32.latency --samples 20000)" '<=' 10

"$BARETICK" run -o "$work/real.jsonl" >/dev/null
many_results 10000 "$work/large.jsonl"
many_results 40000 "$work/larger.jsonl"
large=("$BARETICK" compare "$work/large.jsonl" "$work/large.jsonl")
large_seconds=$(median_seconds 5 "${large[@]}")
target "\`compare\` on twice 10,000 results, in s" "$large_seconds" '<' 2
target "The same, in MiB" "$(peak_mib "${large[@]}")" '<' 200
target "Time for four times the results, as a multiple" \
    "$(median_seconds 3 "$BARETICK" compare "$work/larger.jsonl" "$work/larger.jsonl") / $large_seconds" '<=' 5

# oslat counts a pass of under n microseconds in bucket n, so every bucket above the threshold's is a gap.
threshold_us=2 seconds=3
cpu=$(($(nproc) - 1))
"$BARETICK" run noise.gaps --cpu "$cpu" --duration "$seconds" --threshold "${threshold_us}000" -o "$work/gaps.jsonl" >/dev/null
our_rate=$(jq 'select(.gaps).metrics.rate.value' "$work/gaps.jsonl")
PATH=$PATH:/usr/sbin oslat --cpu-list "$cpu" --duration "$seconds" --json "$work/oslat.json" >/dev/null
oslat_rate=$(jq ".thread[] | ([.histogram | to_entries[] | select((.key | tonumber) > $threshold_us).value] | add) / .duration" "$work/oslat.json")
target "Gap rate (${our_rate%.*}/s) against oslat's (${oslat_rate%.*}/s), larger over smaller" \
    "[$our_rate, $oslat_rate] | max / min" '<=' 2
finish
