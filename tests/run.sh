#!/usr/bin/env bash
# Runs the unit tests and the end-to-end tests, and closes with the count of both. Usage: run.sh [--unit]
set -uo pipefail
cd "$(dirname "$0")/.." || exit

log=build/test.tap
export UNIT_PARTS=8

# run_job FILE | PART: prints its report in one piece, since several run at once.
run_job() {
    local report
    if [[ $1 == *.bats ]]; then
        report=$(bats --tap "$1" 2>&1) || report+=$'\n'"not ok - $1 did not all pass"
    else
        report=$(set -o pipefail && CMOCKA_MESSAGE_OUTPUT=TAP build/unit "$1" "$UNIT_PARTS" 2>&1 | grep -Ev 'ok - unit$') ||
            report+=$'\n'"not ok - the unit tests did not all pass"
        set -- "unit tests, part $1"
    fi
    printf '# %s, %d s\n%s\n' "$1" "$SECONDS" "$report" | flock tests/run.sh cat
}
export -f run_job

# Those that boot the most come first, and the small parts fill the gaps at the end.
list_jobs() {
    [[ ${1-} == --unit ]] ||
        grep -cE -- '--on qemu|boot_stick|degraded|good_runs|as_user|qemu ' tests/{e2e,code}/*.bats | sort -t : -k 2 -rn | cut -d : -f 1
    seq 0 $((UNIT_PARTS - 1))
}

# One job more than there are cores, because a test spends some of its time waiting.
# shellcheck disable=SC2016 # The argument is for the inner shell.
list_jobs "$@" | xargs -P $(($(nproc) + 1)) -n 1 bash -c 'run_job "$0"' 2>&1 | tee "$log" |
    if [[ ${1-} == --unit ]]; then grep -Ev '^(ok |1\.\.|# unit tests, part)'; else cat; fi

skipped=$(grep -ci '^\(not \)\?ok .* # skip' "$log")
passed=$(grep '^ok ' "$log" | grep -civ ' # skip')
failed=$(grep '^not ok [0-9]' "$log" | grep -civ ' # skip')
# A crash or a sanitizer's report fails no numbered test.
((failed > 0)) || failed=$(grep -c '^not ok -' "$log")
# Only a right that this machine withholds, or an optional library, excuses a skip. A missing tool can be installed.
unexcused=$(grep '^ok .* # skip' "$log" | grep -Ev '# skip.*(not permitted|needs the right|which is optional)')
[[ ! $unexcused ]] || printf 'These did not run for want of a tool, which fails the run:\n%s\n' "$unexcused"
if ((skipped > 0)); then
    echo "$passed passed, $failed failed, $skipped skipped"
else
    echo "$passed passed, $failed failed"
fi
((failed == 0 && passed > 0)) && [[ ! $unexcused ]]
