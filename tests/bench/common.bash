# Shared by the scripts of `make bench`. A missed target is marked and counted, and makes the exit status 1.
set -euo pipefail
export LC_ALL=C
BARETICK=${BARETICK:-build/baretick}
work=$(mktemp -d)
missed=0
# shellcheck disable=SC2064 # The folder is known now.
trap "rm -rf '$work'" EXIT

# target DESCRIPTION VALUE COMPARISON LIMIT: one row of a Markdown table.
target() {
    local outcome=met
    if [[ $(jq -n "($2) != null and ($2) $3 $4") != true ]]; then
        outcome=MISSED
        missed=$((missed + 1))
    fi
    printf '| %s | %s | %s %s | %s |\n' "$1" "$(jq -n "($2) | if . == null then \"none\" else . * 1000 | round / 1000 end")" "$3" "$4" "$outcome"
}

targets_heading() {
    printf '\n| %s | Measured | Target | |\n|---|--:|--:|---|\n' "$1"
}

# Prints the wall time of a command whose output is of no interest. It has to succeed.
seconds_of() {
    local start=$EPOCHREALTIME
    "$@" >/dev/null
    jq -n "$EPOCHREALTIME - $start"
}

finish() {
    exit $((missed > 0))
}
