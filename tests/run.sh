#!/usr/bin/env bash
# Runs the unit tests and the end-to-end tests, and closes with the count of both.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

log=build/test.tap
{
    CMOCKA_MESSAGE_OUTPUT=TAP build/unit | grep -Ev '^(not )?ok - unit$' || echo "not ok - the unit tests did not all pass"
    bats --tap tests/e2e || echo "not ok - the end-to-end tests did not all pass"
} 2>&1 | tee "$log"

skipped=$(grep -c '^ok .* # skip' "$log")
passed=$(($(grep -c '^ok ' "$log") - skipped))
failed=$(grep -c '^not ok [0-9]' "$log")
# A crash or a sanitizer's report fails no numbered test.
((failed > 0)) || failed=$(grep -c '^not ok' "$log")
if ((skipped > 0)); then
    echo "$passed passed, $failed failed, $skipped skipped"
else
    echo "$passed passed, $failed failed"
fi
((failed == 0 && passed > 0))
