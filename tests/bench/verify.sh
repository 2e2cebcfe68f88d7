#!/usr/bin/env bash
# The check before a race: that it accuses no correct variant, and how long the whole takes.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
RUNS=${RUNS:-100}
variants=scalar,table,sse2
! grep -qw avx2 /proc/cpuinfo || variants+=,avx2
hex=("$here/../../examples/hex.c" --function "$variants" --args 'u8[n], n, u8[2*n]')

cat >"$work/dot.c" <<'C'
float dot(const float *a, const float *b, long n) { float s = 0; for (long i = 0; i < n; i++) s += a[i] * b[i]; return s; }
C

# verdicts ARGUMENT...: adds those of one process, and a line that says whether it gave any.
verdicts() {
    rm -f "$work/run.jsonl"
    "$BARETICK" versus "$@" --budget 0.001 -o "$work/run.jsonl" >/dev/null 2>&1 || true
    jq -cs 'map(select(.type == "versus").verdict) | length > 0 and all(. != "differs")' "$work/run.jsonl" >>"$work/cleared"
}

# The seeds are the same in every run, so each run takes other sizes.
for ((run = 1; run <= RUNS; run++)); do
    verdicts "${hex[@]}" --arg $((run * run))
    verdicts "$work/dot.c" --cflags -O2 --cflags '-O3 -ffast-math -march=native' --args 'f32[n], f32[n], n' --arg $((run * run * run))
done
for _ in 1 2 3 4 5; do
    seconds_of "$BARETICK" versus "${hex[@]}" --arg 64,1K,16K,128K,1M >>"$work/seconds"
done
targets_heading "The check before a race"
target "Correct encoders and reordered sums that were accused or not judged, in $((2 * RUNS)) runs" "$(of cleared 'map(select(not)) | length')" == 0
target "The variants of \`examples/hex.c\` at five sizes, the longest of 5 processes, in s" "$(of seconds max)" '<=' 5
finish
