#!/usr/bin/env bats
# `baretick check`, on sound machines and on ones with a planted fault.
load common

@test "check passes here, prints a line for each test, and writes its file" {
    run -0 baretick check
    for name in clocks chain.xor chain.mixed counters interrupt; do
        says "check.$name: "
    done
    says "check.frequency: not available"
    says "attach baretick-check.jsonl"
    holds baretick-check.jsonl 'last.failed == 0 and (results | length == 6 and all(.kind == "check"))'
    run -0 baretick list
    [[ $output != *check.* ]]
}

@test "check passes in the image under QEMU, and names what an emulator lacks" {
    run -0 baretick check --on qemu --icount 3 -o r.jsonl
    says "check.counters: not available"
    holds r.jsonl 'results | map(select(.status == "ok").name) == ["check.clocks", "check.interrupt"]'
    holds r.jsonl 'results | map(select(.status != "ok")) | length == 4 and all(.reason | startswith("not available"))'
}

@test "check fails for a wrong clock and for a wrong counter, each with its remedy" {
    STAND_IN=drifts run -1 stand_in run check.clocks
    says "check.clocks: FAILED: monotonic.vdso disagrees"
    says "go by cycles"
    STAND_IN=miscounts run -1 stand_in check
    says "check.counters: FAILED: the counter gives"
    says "--cycles-from chains"
}
