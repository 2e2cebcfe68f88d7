#!/usr/bin/env bats
# Events by name, whose codes are those of Intel's and AMD's manuals whatever this machine's CPU is; and counting under
# Linux, with tests/stand_in/pmu.c in the kernel's place.
load common

needs_libpfm() {
    run baretick list --events --event-cpu skylake
    [[ $status != 2 || $output != *"built without libpfm4"* ]] || skip "built without libpfm4, which is optional"
}

@test "vendors' names become raw events for the CPU that is named" {
    needs_libpfm
    run -0 baretick run --asm nop --budget 0.002 --event-cpu 'Ice Lake Server' -o r.jsonl --events \
        UOPS_ISSUED.ANY,uops_executed:thread:c=2:i,OCR.DEMAND_DATA_RD.L3_MISS,frontend_retired.dsb_miss,cache-misses
    holds r.jsonl 'head.settings | ."event-cpu" == "icelake-server" and (.events | split(",")) == ["uops_issued.any@0e.01",
        "uops_executed:thread:c=2:i@b1.01.inv.cmsk=2", "ocr.demand_data_rd.l3_miss@b7.01.msr_rsp0=0x3fbfc00001",
        "frontend_retired.dsb_miss@c6.01.msr_pf=0x11", "cache-misses"]'
    holds r.jsonl 'result("asm").counters | .[0].event == "uops_issued.any" and all(.value or .reason)'
    run -0 baretick run --asm nop --budget 0.002 --event-cpu core2 --events inst_retired.any_p
    says "it is meant for core2, and this CPU is"
}

@test "a stick needs its CPU named, and carries the raw event" {
    needs_libpfm
    run -2 baretick image stick.img --asm nop --events retired_ops
    says "--event-cpu"
    run -0 baretick image stick.img --asm nop --events retired_ops --event-cpu zen4
    run -0 mtype -i stick.img@@1M ::baretick.cfg
    says "events = retired_ops@c1.00"
    says "event-cpu = zen4"
}

@test "a name that is wrong is refused with the nearest, and list shows the right ones" {
    needs_libpfm
    run -2 baretick run --asm nop --events uops_isued.any --event-cpu skylake
    says "the nearest is 'uops_issued.any'"
    run -2 baretick run --asm nop --events cycels
    says "the nearest is 'cycles'"
    run -2 baretick run --asm nop --events cycles:u
    says "--rings"
    run -2 baretick list --events --event-cpu zen9
    says "no events for a CPU named 'zen9'"
    run -2 baretick run --asm nop --events c0.00 --event-cpu zen9
    says "no events for a CPU named 'zen9'"
    run -0 baretick list --events --event-cpu knl inst_retired.any_p # Only libpfm4 knows that name.
    says "c0.00"
    run -0 baretick list --events --event-cpu zen3 RETIRED_INSTR 'cache-m*'
    [[ ${lines[0]} == cache-misses* && ${lines[1]} =~ ^retired_instructions\ +c0\.00 ]]
}

# Wide enough for a busy machine, and far short of a floor taken for an average. tests/bench/counters.sh holds it to 2%.
# shellcheck disable=SC2016 # For jq.
NEAR='def near($a; $b): $a / $b | . > 0.8 and . < 1.25;'

@test "a count survives context switches, and is the same average as the chains give" {
    run -0 stand_in run --code "$ROOT/tests/stand_in/counted.c" --function varies --events cycles -o r.jsonl
    holds r.jsonl "$NEAR"'result("c.varies") | near(.counters[0].value; .cycles_by_chains // .cycles)'
    run -0 stand_in run --asm 'imul rax, rax' --events instructions -o r.jsonl
    holds r.jsonl 'result("asm").counters[0] | [.low, .value, .high] | all(. > 0.9999 and . < 1.0001)'
    run -0 stand_in run --asm 'imul rax, rax' --unroll 100 --aggregate max --events instructions,cycles -o r.jsonl
    holds r.jsonl 'result("asm").counters[0] | [.low, .value, .high] == [1, 1, 1]'
}

@test "a function that blocks is counted whole, and keeps the chains' cycles where the counter stops meanwhile" {
    run -0 stand_in run --code "$ROOT/tests/stand_in/counted.c" --function blocks --events cycles -o r.jsonl
    holds r.jsonl 'result("c.blocks") | .counters[0].value > 100000 and .ns > 290000'
    STAND_IN=halts run -0 stand_in run --code "$ROOT/tests/stand_in/counted.c" --function blocks --events cycles -o r.jsonl
    holds r.jsonl 'result("c.blocks") | .cycles_from == "chains" and .cycles > 4 * .counters[0].value'
}

@test "a multiplexed event gets a reason, and no scaled count" {
    STAND_IN=multiplexes run -0 stand_in run --asm 'imul rax, rax' --events cycles -o r.jsonl
    holds r.jsonl 'result("asm") | .cycles_from != "counter" and (.counters[0] | .value == null and (.reason | test("off its counter")))'
}
