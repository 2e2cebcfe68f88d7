#!/usr/bin/env bash
# Whether fresh runs of the instruction table agree with each other, which needs no published figures.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
RUNS=${RUNS:-5}
PATTERN=${PATTERN:-op.*}

# repeat FILE
repeat() {
    for ((run = 0; run < RUNS; run++)); do
        measure "$1" "$PATTERN"
    done
}

# forms_where FILE DESCRIPTION CONDITION LIMIT: the share of forms whose `ok` results meet the condition. Names them.
forms_where() {
    local groups="group_by(.name) | map(map(select(is_ok)))" condition="length > 1 and ($3)"
    target "$2 $(of "$1" "$groups | map(select($condition) | first.name)[:8]"), in % of $(of "$1" "$groups | length")" \
        "$(of "$1" "$groups | share($condition)")" '<=' "$4"
}

agreement() {
    forms_where "$1" "Forms with \`ok\` intervals that exclude each other" '(map(.cycles_low) | max) > (map(.cycles_high) | min)' 1
    forms_where "$1" "Forms with \`ok\` results over 3% apart" 'map(.cycles) | max > 1.03 * min' 0.5
    target "Median half-width of those that are \`ok\`, in %" "$(of "$1" 'map(select(is_ok) | half_width) | median')" '<=' 1
    figure "The same of all" "$(of "$1" 'map(half_width) | median')"
    figure "Seconds, each run" "$(of "$1.seconds" .)"
}

((RUNS >= 2)) || RUNS=2 # One run cannot disagree.
repeat idle
targets_heading "\`$PATTERN\` in $RUNS fresh runs"
target "\`ok\`, in %" "$(of idle 'share(is_ok)')" '>=' 90
agreement idle
target "Median seconds" "$(of idle.seconds median)" '<=' 10

mapfile -t cpus < <(seq 0 $(($(nproc --all) - 1)))
start_busy_loops "${cpus[@]}"
repeat busy
stop_busy_loops
targets_heading "The same with a busy loop on every CPU"
target "\`ok\`, in %" "$(of busy 'share(is_ok)')" '>=' 90
agreement busy
finish
