#!/usr/bin/env bash
# `compare --fail-above 3` on runs of the same code, and on code that takes a tenth longer.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
RUNS=${RUNS:-20}
PATTERN=${PATTERN:-op.*}

# record FILE ARGUMENT...
record() {
    "$BARETICK" run "${@:2}" -o "$work/$1" >/dev/null
}

# gate OUTCOMES FIRST SECOND: adds true to the file if a limit was exceeded, and false if the gate passed.
gate() {
    if "$BARETICK" compare "$work/$2" "$work/$3" --fail-above 3 >"$work/verdict"; then
        echo false >>"$work/$1"
    else
        grep -A 2 -E '^Gate: (exceeded|undecided|missing|no result)' "$work/verdict" >>"$work/$1.reasons"
        echo true >>"$work/$1"
    fi
}

# again NAME ARGUMENT...: one more run, judged against the last. So N pairs take N + 1 runs.
again() {
    record next "${@:2}"
    [[ ! -e $work/$1.jsonl ]] || gate "$1" "$1.jsonl" next
    mv "$work/next" "$work/$1.jsonl"
}

chain_in_c "$work/old.c" 1000
chain_in_c "$work/new.c" 1100
for ((run = 0; run <= RUNS; run++)); do
    again table "$PATTERN" --asm "$(chain_in_assembly 10)"
    again default
    for ((i = 0; i < (run > 0 ? 5 : 1); i++)); do
        again sum --code "$here/../../examples/sum.c" --function sum --arg 1000
    done
    again chain --code "$work/old.c" --function chain --arg 3
    ((run > 0)) || continue
    record next --code "$work/new.c" --function chain --arg 3
    gate slower-function chain.jsonl next
    # The table's last run, with its snippet's result taken from a run of the longer chain.
    record next --asm "$(chain_in_assembly 11)"
    jq -c --slurpfile new "$work/next" 'if .name == "asm" then $new[] | select(.name == "asm") else . end' \
        "$work/table.jsonl" >"$work/spliced"
    gate slower-snippet table.jsonl spliced
done

failures='map(select(.)) | length'
targets_heading "\`compare --fail-above 3\`, in $RUNS pairs of runs"
target "False alarms on \`$PATTERN\`" "$(of table "$failures")" == 0
target "False alarms on the default plan" "$(of default "$failures")" == 0
target "False alarms on \`examples/sum.c\`, in $((5 * RUNS)) pairs" "$(of sum "$failures")" '<=' $((RUNS / 20))
target "False alarms on a chain of multiplies in C" "$(of chain "$failures")" == 0
target "That chain a tenth longer, caught" "$(of slower-function "$failures")" == "$RUNS"
target "A snippet a tenth longer, among \`$PATTERN\`, caught" "$(of slower-snippet "$failures")" == "$RUNS"
cat "$work"/{table,default,sum,chain}.reasons 2>/dev/null || true
finish
