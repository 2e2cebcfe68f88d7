#!/usr/bin/env bash
# core.* and cores.latency in fresh processes, against each other, and the reorder buffer against its maker's figure.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
RUNS=${RUNS:-20}

for ((run = 0; run < RUNS; run++)); do
    measure sizes 'core.*' cores.latency
done

declare -A makers_figures=([zen3]=256 [zen4]=320 [zen5]=448 [skylake]=224 [ice-lake]=352 [golden-cove]=512)
published=${makers_figures[$(core_name)]-}

targets_heading "The core's sizes, in $RUNS processes"
buffers='map(select(.name == "core.reorder-buffer" and .status == "ok").metrics.entries.value)'
# A sibling can only take entries away, so with no published figure the largest one stands in.
truth=${published:-$(of sizes "$buffers | max")}
target "Reorder buffers that are \`ok\` and more than 8% from $truth" \
    "$(of sizes "$buffers | map(select(. / $truth - 1 | fabs > 0.08)) | length")" '==' 0
target "Reorder buffers that are \`ok\`" "$(of sizes "$buffers | length")" '>=' $(((RUNS + 1) / 2))
# shellcheck disable=SC2016 # The variable is jq's.
target "Benchmarks with two \`ok\` figures whose intervals lie more than 8% apart" "$(of sizes 'map(select(.status == "ok")
    | .name as $name | .metrics | to_entries[] | select(.value.low) | .value + {name: ($name + .key)}) | group_by(.name)
    | map(select((map(.low) | max) > 1.08 * (map(.high) | min))) | length')" '==' 0
for name in $(of sizes 'map(.name) | unique[]' | tr -d '"'); do
    figure "\`$name\`: least, median and most where \`ok\`; runs that are not" "$(of sizes "map(select(.name == \"$name\"))
        | (map(select(.status == \"ok\") | first(.metrics[]).value) | [min, median, max])
        + [map(select(.status != \"ok\")) | length]")"
done
target "The longest process, in s" "$(of sizes.seconds max)" '<=' 15
finish
