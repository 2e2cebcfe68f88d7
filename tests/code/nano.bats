#!/usr/bin/env bats
# `baretick nano`. Only the emulator's timings are asserted; `make bench` scores the real ones.
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr.
load ../e2e/common

NUMBER='-?[0-9]+\.[0-9]{2}'

@test "the lines are nanoBench's, and remarks stay off standard output" {
    run -0 --separate-stderr baretick nano -f -asm "ADD RAX, RBX; ADD RBX, RAX" -range
    [[ ${lines[0]} =~ ^RDTSC:\ $NUMBER\ \[$NUMBER\;$NUMBER\]$ ]]
    [[ $output == *"Core cycles: "* || $stderr == *"unavailable: "*"Core cycles"* ]]
    [[ $(grep -Evc "^[A-Za-z ]+: $NUMBER \[" <<<"$output") == 0 ]]
    [[ -e /sys/bus/event_source/devices/cpu || $output != *"Core cycles"* || $stderr == *"is estimated"* ]]
}

@test "each part of the code runs when it should, from text or from a file" {
    printf '\x49\xff\x46\x08' >late.bin # inc qword ptr [r14 + 8]
    # One-time init has run once, and late init as often as init, which is more than 0.
    local check='cmp qword ptr [r14], 1; jne 1f; cmp rax, [r14 + 8]; jne 1f; test rax, rax; jnz 2f; 1: ud2; 2: 2*||3|'
    run -0 baretick nano -asm_one_time 'inc qword ptr [r14]' -asm_init 'inc qword ptr [r14 + 16]; mov rax, [r14 + 16]' \
        -code_late late.bin -asm="$check" -unroll 10 -loop 3 -n_m 4 -verb -df -align 5 --budget 0.002 --output r.jsonl
    says "Samples of RDTSC"
    holds r.jsonl 'result("asm") | (.bytes | endswith("0f0b0f1f000f1f00")) and (.tick_difference.readings | length == 4)'
    run -1 baretick nano -asm 'mov r15d, 1' -loop_count 10
    says "changes R15"
    run -1 baretick nano -asm 'mov rax, cr3'
    says "privileged and needs ring 0"
}

@test "an event file runs although some of it cannot, and nothing unavailable gets a line" {
    printf '\xef\xbb\xbf# Events\r\n\r\npage-faults FAULTS\r\n00.06.CTR=37 FAR\r\n1C7.01.AnyT.TakenAlone ALONE\r\n' >events.txt
    run -0 --separate-stderr baretick nano -config events.txt -asm nop --budget 0.002
    [[ $stderr == *"unavailable: FAR"* && $stderr =~ "ALONE ("(AnyT|"an event number") ]]
    [[ $output != *FAR* && $output != *ALONE* ]]
    [[ $stderr != *"FAULTS"* ]] || skip "perf_event_open is not permitted"
    says "FAULTS: 0.00"
    run -0 baretick nano -config events.txt -asm nop -remove_empty --budget 0.002
    [[ $output != *FAULTS* ]]
}

@test "a file of 512 events is taken, and past that the special ones give way" {
    for event in {1..512}; do printf '%02X.%02X E%d\n' $((0xa0 + event / 256)) $((event % 256)) "$event"; done >events.txt
    echo 'B7.01.MSR_RSP0=0x10001 FAR' >>events.txt
    run -0 baretick nano -config events.txt -fixed_counters -asm nop -unroll 10 -n_m 1 --budget 0.002
    says "E512"
    says "FAR (a run counts 512 events at the most"
    echo 'C0.00 LAST' >>events.txt
    run -2 baretick nano -config events.txt -asm nop
    says "more than 512 events"
}

@test "a flag that cannot be honoured is refused by name" {
    echo '3C.00.EGD X' >bad.txt
    while IFS='@' read -r words expected; do
        # shellcheck disable=SC2086 # Several words.
        run -2 baretick nano $words
        says "$expected"
    done <<'CASES'
-asm nop -debug@-debug is not supported
-asm nop -no_mem@-no_mem is not supported
-asm nop -msr_config x@-msr_config is not supported
-asm nop -os 0 --on qemu@-os 0 cannot be honoured
-asm nop -usr 0@would count nothing
-asm nop -cpu 1000@no CPU 1000
-asm nop -m@any of -median, -min, -max, -msr_config
-asm nop -unrol_count 1@the nearest is -unroll_count
-asm nop -unroll 0@-unroll_count: unroll must be
-asm nop -code bad.txt@either -asm or -code
-asm nop --samples 5@does not apply to nano
-asm nop -config bad.txt@bad.txt: line 1: the event '3C.00.EGD'
-asm |16@from 1 to 15
-asm nop -asm_init mov@-asm_init, statement 1, 'mov'
-f@no code to measure
CASES
}

@test "in the image under exact time, the arithmetic is exact" {
    run -0 --separate-stderr baretick nano -f -asm "ADD RAX, RBX; ADD RBX, RAX" --on qemu --icount 3
    [[ $output == "RDTSC: 16.00" && $stderr == *"Core cycles (no cycles under an emulator)"* && $stderr == *emulated* ]]
    run -0 --separate-stderr baretick nano -asm "mov rax, cr3; 2*||15|" -asm_late_init 'nop' -unroll 200 -loop 2 -basic \
        -no_norm -range -df -os 1 --on qemu --icount 7
    # Two passes of 600 instructions, and of the loop's own two: the base has no loop.
    [[ $output == "RDTSC: 154112.00 [154112.00;154112.00]" ]]
}
