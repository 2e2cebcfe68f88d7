#!/usr/bin/env bats
# The image under QEMU and OVMF. With --icount 3 the TSC is exactly 1 GHz, and every instruction takes 8 ticks.
load common

EXACT_PLAN=(timer.lfence lea.r32.latency noise.gaps --samples 30000 --duration 0.1 --icount 3 --verbose)
UNINTERRUPTED='result("lea.r32.latency") | .min == .max and .min * .samples >= 1e8'

# Boots once for all the tests that ask.
exact_run() {
    local file=$BATS_FILE_TMPDIR/$1.jsonl
    [[ -s $file ]] || baretick run --on "$1" "${EXACT_PLAN[@]}" -o "$file" --log "$BATS_FILE_TMPDIR/$1.log" >"$BATS_FILE_TMPDIR/$1.txt"
    cp "$BATS_FILE_TMPDIR/$1".* .
}

@test "calibration is exact, each clock within its own bound, in half a second" {
    exact_run qemu
    holds qemu.jsonl 'chosen | ppm(1e9) <= 1'
    holds qemu.jsonl '[clock("hpet", "pit", "pmtimer")] | all(ppm(1e9) <= ([5, .error_ppm] | min) and .seconds <= 0.5)'
    holds qemu.jsonl 'head | .target == "bare" and .emulated and .tsc_step_ticks == 8 and .settings.firmware == "exit"'
}

@test "nothing interrupts the image, and the same check fails with interrupts on" {
    exact_run qemu
    holds qemu.jsonl "$UNINTERRUPTED"
    holds qemu.jsonl 'result("noise.gaps") | .gaps == 0 and .max == null and .metrics.watched.value >= 0.1'
    run -0 baretick run --on qemu "${EXACT_PLAN[@]}" --interrupts on -o r.jsonl
    run -1 holds r.jsonl "$UNINTERRUPTED"
    holds r.jsonl 'result("lea.r32.latency") | .ticks == 8 and .events.interrupts > 100'
}

@test "firmware = keep gives the same figures as exit, on the second core too" {
    exact_run qemu
    local figures='select(.type == "result") | del(.seconds, .metrics.watched)'
    run -0 baretick run --on qemu "${EXACT_PLAN[@]}" --firmware keep -o keep.jsonl
    holds keep.jsonl "head.settings.firmware == \"keep\" and ($UNINTERRUPTED)"
    diff <(jq "$figures" qemu.jsonl) <(jq "$figures" keep.jsonl)
    run -0 baretick run --on qemu "${EXACT_PLAN[@]}" --firmware keep --cpu 1 -o second.jsonl
    holds second.jsonl 'head | .cpu.apic_id == 1 and .system.other_cpus == "halted"'
    diff <(jq "$figures" qemu.jsonl) <(jq "$figures" second.jsonl)
}

@test "the serial console carries the same report, and the runner shows none of the firmware's noise" {
    exact_run qemu
    grep -q BdsDxe qemu.log
    run -1 grep -E 'BdsDxe|@bt0' qemu.txt
    tr -d '\r' <qemu.log | sed -n '/^Run  /,/^Done/p' | diff - qemu.txt
    baretick show qemu.log -o again.jsonl | diff - qemu.txt
    cmp again.jsonl qemu.jsonl
}

@test "an LEA is 8 ticks under every timer, with no cycles, and the same code as on the host" {
    run -0 baretick run --on qemu --icount 3 lea.r32.latency --timer all -o r.jsonl
    says "emulated"
    holds r.jsonl 'results | map(select(.status != "skipped")) | length == 7 and
        all(.ticks == 8 and (.ns - 8 | fabs) < 1e-4 and .cycles == null and (.reason | test("emulator")))'
    baretick run lea.r32.latency --timer all --samples 20 -o host.jsonl
    jq -s '[.[] | select(.code)] | group_by(.timer) | map(select(length == 2) | .[0].code == .[1].code)' r.jsonl host.jsonl |
        jq -e 'length >= 5 and all'
}

@test "100,000 empty intervals are all equal, in 128 MiB" {
    run -0 baretick run --on qemu --icount 3 timer.lfence --samples 100000 -o r.jsonl -- -m 128
    holds r.jsonl 'results[0] | .samples == 100000 and .min == .max'
}

@test "with --icount 5 an LEA is 32 ticks, AVX works, and the board's clocks are timed, all above 4 GiB" {
    run -0 baretick run --on qemu --icount 5 lea.r32.latency add.throughput fma.latency clock.hpet clock.pit clock.pmtimer \
        --asm 'nop; nop' -o r.jsonl -- -m 5G
    holds r.jsonl '[result("lea.r32.latency", "add.throughput", "fma.latency", "asm").ticks] == [32, 32, 32, 64]'
    holds r.jsonl 'head.system | .arena_base == "0x100000000" and .arena_mib > 3000'
    holds r.jsonl '[result("clock.hpet", "clock.pit", "clock.pmtimer")] | all(.ticks > 0 and (.metrics.drift.value | fabs) <= .metrics.drift_error.value)'
    holds r.jsonl '[result("clock.hpet", "clock.pit").metrics.resolution.value | round] == [10, 838]'
}

@test "without icount the chosen rate is the host's own, within 50 ppm" {
    baretick run timer.lfence -o host.jsonl
    run -0 baretick run --on qemu --accel tcg -o r.jsonl
    holds r.jsonl "chosen | ppm($(jq 'select(.chosen).tsc_hz' host.jsonl)) <= 50"
    holds r.jsonl "results | length == $(baretick list 'timer.*' 'lea.*' 'add.*' 'imul.*' | wc -l)"
}

@test "Linux on the same machine has the same floor, a longer tail and a 250 Hz tick" {
    exact_run qemu
    exact_run qemu-linux
    holds qemu-linux.jsonl 'result("noise.gaps") | .gaps >= 10 and (.notes[0] | test("timer tick"))
        and (.metrics.period_hz.value | round | IN(100, 250, 300, 1000))'
    run -0 baretick compare qemu.jsonl qemu-linux.jsonl --fail-above 0 --csv c.csv
    says "the same floor; only the tail moved"
    [[ $output != *differs* ]]
    grep '^"lea.r32.latency".*"B"' c.csv | grep -q 'the same floor.*a longer tail'
}

@test "check passes in the image under QEMU, and names what an emulator lacks" {
    run -0 baretick check --on qemu --icount 3 -o r.jsonl
    says "check.counters: not available"
    holds r.jsonl 'results | map(select(.status == "ok").name) == ["check.clocks", "check.interrupt"]'
    holds r.jsonl 'results | map(select(.status != "ok")) | length == 4 and all(.reason | startswith("not available"))'
}
