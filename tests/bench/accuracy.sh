#!/usr/bin/env bash
# Scores baretick and Google Benchmark against published figures, in turns, each in fresh processes.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
PEER=${PEER:-build/peer}
[[ -x $PEER ]] || make -s "$PEER"
RUNS=${RUNS:-10}

core=$(core_name)
published=$(published_figures "$core" kernel)
mapfile -t kernels < <(jq -r 'keys_unsorted[]' <<<"$published")

peer() {
    seconds_of "$PEER" --benchmark_repetitions=200 --benchmark_min_time=0.0005 --benchmark_enable_random_interleaving=true \
        --benchmark_filter="^(reference$(printf '|%s' "${kernels[@]}"))$" --benchmark_out="$work/peer.json" \
        --benchmark_display_aggregates_only=true 2>/dev/null >>"$work/peer.seconds"
    jq -c '[.benchmarks[] | select(.run_type == "iteration")] | group_by(.name) | map(min_by(.real_time))
        | (.[] | select(.name == "reference").real_time) as $add
        | .[] | select(.name != "reference") | {name, status: "ok", cycles: (.real_time / $add)}' \
        "$work/peer.json" >>"$work/peer"
}

touch "$work/peer" "$work/peer.seconds"
has_peer=$(of machine 'first.cpu.features | any(. == "FMA")')
for ((run = 0; run < RUNS; run++)); do
    measure ours "${kernels[@]}"
    [[ $has_peer == false ]] || peer
    start_busy_loops 0
    measure busy "${kernels[@]}" --cpu 0
    stop_busy_loops
done
for tool in ours peer busy; do
    score "$tool" "$published"
done

jq -r --arg core "$core" '"\n\(.cpu.brand) (\($core)), hypervisor \(.hypervisor)"' "$work/machine"
printf '\n| Kernel | Published | baretick: median, median %% off, noisy of %d | Google Benchmark: median, median %% off |\n' "$RUNS"
echo '|---|--:|--:|--:|'
for kernel in "${kernels[@]}"; do
    printf "| \`%s\` | %s | %s | %s |\n" "$kernel" "$(jq -r ".\"$kernel\"" <<<"$published")" \
        "$(rounded "$(of ours.score "first.kernels.\"$kernel\" | [.median, .error, .noisy]")")" \
        "$(rounded "$(of peer.score "first.kernels.\"$kernel\" | [.median, .error]")")"
done

# both DESCRIPTION FIELD
both() {
    printf '| %s | %s | %s |\n' "$1" "$(rounded "$(of ours.score "first.$2")")" "$(rounded "$(of peer.score "first.$2")")"
}
printf '\n| Of every result | baretick | Google Benchmark |\n|---|--:|--:|\n'
both "Latencies within 1%, in %" latency.within_one
both "Median error of a latency, in %" latency.median_error
both "Throughputs within 1%, in %" throughput.within_one
both "Median error of a throughput, in %" throughput.median_error
both "Worst error of a throughput, in %" throughput.worst_error
both "Worst error given with no warning, in %" worst_ok.error
printf '| Median seconds for %d kernels | %s | %s |\n' "${#kernels[@]}" "$(rounded "$(of ours.seconds median)")" \
    "$(rounded "$(of peer.seconds median)")"

# against_peer DESCRIPTION SUFFIX FILTER LIMIT [EQUAL]: figures that differ by less than the last meet the target.
against_peer() {
    local theirs
    theirs=$(of "peer.$2" "$3")
    if [[ $theirs == null ]]; then
        not_scored "$1" "it needs published figures, and a CPU with FMA"
    elif [[ $(jq -n "($(of "ours.$2" "$3") - $theirs | fabs) < ${5:-0}") == true ]]; then
        target "$1, less the peer's" "$(of "ours.$2" "$3") - $theirs" '<' "$5"
    else
        target "$1, as a share of the peer's" "$(of "ours.$2" "$3") / ([$theirs, 1e-9] | max)" '<=' "$4"
    fi
}
targets_heading "Accuracy, in $RUNS runs"
target "Latencies within 1%, in %" "$(of ours.score first.latency.within_one)" '>=' 95
target "Median error of a latency, in %" "$(of ours.score first.latency.median_error)" '<=' 0.15
against_peer "Median error of a latency" score first.latency.median_error 0.5 0.02
against_peer "Median error of a throughput" score first.throughput.median_error 1 0.02
against_peer Time seconds median 0.25
target "Intervals that hold the published value, in %" "$(of ours.score first.covered)" '>=' 90
target "Median half-width, in %" "$(of ours.score first.half_width)" '<=' 1
target "Worst \`ok\` result ($(of ours.score first.worst_ok.name)), in % off" "$(of ours.score first.worst_ok.error)" '<=' 3
target "The same with a busy loop on its CPU ($(of busy.score first.worst_ok.name))" "$(of busy.score 'first.worst_ok.error // 0')" '<=' 3
finish
