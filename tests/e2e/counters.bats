#!/usr/bin/env bats
# The command's counters under Linux, with tests/e2e/stand_in_pmu.c in the kernel's place.
load common

# Wide enough for a busy machine, and far short of a floor taken for an average. tests/bench/counters.sh holds it to 2%.
# shellcheck disable=SC2016 # For jq.
NEAR='def near($a; $b): $a / $b | . > 0.8 and . < 1.25;'

@test "a count survives context switches, and is the same average as the chains give" {
    run -0 stand_in run --code "$ROOT/tests/e2e/counted.c" --function varies --events cycles -o r.jsonl
    holds r.jsonl "$NEAR"'result("c.varies") | near(.counters[0].value; .cycles_by_chains // .cycles)'
    run -0 stand_in run --asm 'imul rax, rax' --events instructions -o r.jsonl
    holds r.jsonl 'result("asm").counters[0] | [.low, .value, .high] | all(. > 0.9999 and . < 1.0001)'
    run -0 stand_in run --asm 'imul rax, rax' --unroll 100 --aggregate max --events instructions,cycles -o r.jsonl
    holds r.jsonl 'result("asm").counters[0] | [.low, .value, .high] == [1, 1, 1]'
}

@test "a function that blocks is counted whole, and keeps the chains' cycles where the counter stops meanwhile" {
    run -0 stand_in run --code "$ROOT/tests/e2e/counted.c" --function blocks --events cycles -o r.jsonl
    holds r.jsonl 'result("c.blocks") | .counters[0].value > 100000 and .ns > 290000'
    STAND_IN=halts run -0 stand_in run --code "$ROOT/tests/e2e/counted.c" --function blocks --events cycles -o r.jsonl
    holds r.jsonl 'result("c.blocks") | .cycles_from == "chains" and .cycles > 4 * .counters[0].value'
}

@test "a multiplexed event gets a reason, and no scaled count" {
    STAND_IN=multiplexes run -0 stand_in run --asm 'imul rax, rax' --events cycles -o r.jsonl
    holds r.jsonl 'result("asm") | .cycles_from != "counter" and (.counters[0] | .value == null and (.reason | test("off its counter")))'
}
