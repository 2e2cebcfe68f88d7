#!/usr/bin/env bats
# baretick.exe, under Wine. Real timings are not asserted here; `make bench` sets them beside Linux's.
load common
load ../wine

EXE=$ROOT/build/baretick.exe

setup_file() {
    [[ $(wine_lacks "$EXE") ]] || wine_begin "$BATS_FILE_TMPDIR/wine"
}

teardown_file() {
    wine_end "$BATS_FILE_TMPDIR/wine"
}

setup() {
    [[ ! $(wine_lacks "$EXE") ]] || skip "$(wine_lacks "$EXE")"
    cd "$BATS_TEST_TMPDIR" || return
}

exe() {
    wine "$EXE" "$@" </dev/null 3>&-
}

# hex TEXT: its machine code.
hex() {
    printf '.intel_syntax noprefix\n%s\n' "$1" | as -o snippet.o
    objcopy -O binary -j .text snippet.o snippet.bin
    od -An -v -tx1 snippet.bin | tr -d ' \n'
}

# The worker of the baretick.exe that was started in this test's folder.
worker() {
    local pid
    for pid in $(pgrep -f 'baretick.exe --worker'); do
        [[ $(readlink "/proc/$pid/cwd") != "$(pwd -P)" ]] || { echo "$pid" && return; }
    done
    return 1
}

no_worker() {
    ! worker
}

@test "baretick.exe needs only Windows' own libraries, and no section is writable and executable" {
    [[ $(objdump -p "$EXE" | sed -n 's/.*DLL Name: //p' | grep -Eiv '^(kernel32|advapi32|msvcrt)\.dll$') == "" ]]
    [[ $(objdump --section-headers "$EXE" | grep CODE) == *"READONLY, CODE"* ]]
    [[ $(objdump --section-headers "$EXE" | grep -c CODE) -eq 1 ]]
}

@test "it has Linux's release, benchmarks and code hashes, and Linux reads its file" {
    [[ $(exe --version | tr -d '\r') == "$(baretick --version)" ]]
    diff <(exe list | tr -d '\r') <(baretick list)
    local plan=(run 'lea.*' 'timer.*' imul.r64.latency --timer 'lfence,rdtscp' --samples 200)
    run -0 exe "${plan[@]}" -o windows.jsonl
    local live=${output//$'\r'/}
    run -0 baretick show windows.jsonl
    [[ $output == "$live" ]]
    says "on Windows"
    says "System Wine"
    baretick "${plan[@]}" -o linux.jsonl
    holds windows.jsonl 'head.target == "windows" and head.cpu.topology.node >= 0 and chosen.name == "os" and last.type == "end"'
    holds windows.jsonl 'result("lea.r32.latency") | .code and .ticks > 0 and (.histogram | map(.[1]) | add) == 200
        and .events.context_switches == null'
    local identity='select(.type == "result") | [.name, .timer, .code, .bytes]'
    diff <(jq -c "$identity" windows.jsonl) <(jq -c "$identity" linux.jsonl)
    run -0 baretick compare "$SAMPLES/serial.log" linux.jsonl windows.jsonl
    says "windows.jsonl: windows"
}

@test "show and compare print and write what they do under Linux" {
    cp "$SAMPLES/serial.log" "$SAMPLES/host.jsonl" .
    baretick show host.jsonl --html exe.html >/dev/null
    diff <(wine "$EXE" show - <serial.log 3>&- | tr -d '\r') <(baretick show - <serial.log)
    diff <(exe compare serial.log host.jsonl --html exe.html --csv exe.csv | tr -d '\r') \
        <(baretick compare serial.log host.jsonl --html linux.html --csv linux.csv)
    cmp exe.html linux.html
    cmp exe.csv linux.csv
}

@test "one benchmark of each quick family runs, or is skipped with a reason" {
    mapfile -t names < <(baretick list | awk '/^[a-z0-9]/ && !/^(memory|stream)/ { split($1, part, "."); if (!seen[part[1]]++) print $1 }')
    run -0 exe run "${names[@]}" --duration 0.02 --budget 0.002 -o r.jsonl
    holds r.jsonl "(results | map(.name) | unique | length) >= ${#names[@]}"
    holds r.jsonl 'results | all(.status == "ok" or .reason)'
}

@test "each OS measures its own clocks, and names the other for the rest" {
    local clocks=(clock.qpc clock.tickcount64 clock.precise-filetime clock.monotonic.vdso)
    run -0 exe run "${clocks[@]}" --budget 0.005 -o r.jsonl
    holds r.jsonl 'results[0:3] | all(.ticks > 0 and .metrics.resolution.value % 100 == 0)'
    holds r.jsonl 'result("clock.tickcount64").metrics.resolution.value % 1e6 == 0'
    holds r.jsonl 'result("clock.monotonic.vdso") | .status == "skipped" and (.reason | test("Linux"))'
    run -0 baretick run clock.qpc
    says "skipped: needs an OS that has it: Windows"
}

@test "a snippet that faults, hangs or takes its process down is a failed result, and the run goes on" {
    while IFS='|' read -r code expected; do
        run -1 exe run timer.lfence asm lea.r32.latency --asm-hex "$(hex "$code")" --samples 50 --timeout 1 -o r.jsonl
        says "$expected"
        holds r.jsonl 'result("asm") | .status == "failed" and .code and .ticks == null'
        holds r.jsonl 'result("lea.r32.latency").ticks > 0 and (last | .failed == 1 and .ok + .noisy == 2)'
    done <<'CASES'
nop; ud2|#UD (invalid opcode) at offset 1 of the snippet
div rbx|#DE (divide error) at offset 0
mov rax, [8]|#PF (page fault) at offset 0 of the snippet, touching address 0x8
mov [rip], eax|#PF (page fault) at offset 0
int3|#BP (breakpoint) at offset 0
bts rax, 63; mov rax, [rax]|#GP (general protection fault) at offset 5
xor esp, esp; ud2|faulted with RSP destroyed
jmp .|timed out
CASES
    run -0 exe run --asm-hex "$(hex 'xor esp, esp')" --samples 50
}

@test "a stick's plan runs, from a path with spaces and accents, whatever editor saved it" {
    mkdir 'clé à 測定'
    baretick image stick.img lea.r32.latency --asm 'imul rax, rax' --samples 60 --after poweroff
    { printf '\xef\xbb\xbf' && mtype -i stick.img@@1M ::baretick.cfg | sed 's/$/\r/'; } >'clé à 測定/baretick.cfg'
    cp "$EXE" 'clé à 測定'
    run -0 wine 'clé à 測定/baretick.exe' run --plan 'clé à 測定\baretick.cfg' -o 'clé à 測定/résultat.jsonl' 3>&-
    holds 'clé à 測定/résultat.jsonl' '(head.unused | contains(["after"])) and (result("asm") | .bytes == "480fafc0" and .samples == 60)'
    run -1 grep -c $'\r' 'clé à 測定/résultat.jsonl'
}

@test "a stick's snippet file and C function give the results that Linux gives, with no counters" {
    baretick image stick.img --snippets "$ROOT/examples/snippets.S" --code "$ROOT/examples/sum.c" --function sum --arg 10,20 \
        --samples 50 --events cycles
    mcopy -i stick.img@@1M ::baretick.cfg .
    run -0 exe run --plan baretick.cfg --rings user -o windows.jsonl
    says "no access to performance counters"
    baretick run --plan baretick.cfg -o linux.jsonl
    holds windows.jsonl '(head.unused | contains(["rings"])) and result("c.sum").ticks > 0 and (results | length > 2)'
    local identity='select(.type == "result") | [.name, .params, .code, .samples]'
    diff <(jq -c "$identity" windows.jsonl) <(jq -c "$identity" linux.jsonl)
    baretick image stick.img --code "$ROOT/examples/zlib.c" --link -lz --function checksum --bytes 16
    mcopy -o -i stick.img@@1M ::baretick.cfg .
    run -0 exe run --plan baretick.cfg
    says "it uses Linux's C library"
}

@test "a working set is on the pages that the result says" {
    run -0 exe run memory.cold.2m --budget 0.002
    says "asked for pages of 2 MiB, but some or all are of 4 KiB"
}

@test "patterns are not taken for files, and may keep the quotes that cmd.exe leaves" {
    touch lea.txt
    [[ $(exe list 'lea.*') == lea.r32.latency* && $(exe list "'lea.*'") == "$(exe list 'lea.*')" ]]
}

@test "what Windows cannot do is refused by name, and an older result file is left alone" {
    cp "$SAMPLES/host.jsonl" r.jsonl
    while IFS='|' read -r words expected; do
        # shellcheck disable=SC2086 # Several words.
        run -2 exe $words
        says "$expected"
    done <<'CASES'
image stick.img|'image' needs the Linux command
nano -asm nop|'nano' needs the Linux command
run --asm nop -o r.jsonl|--asm needs the Linux command, with its assembler
run --code sum.c -o r.jsonl|needs the Linux command, with its assembler and compiler
run --disassemble|--disassemble needs the Linux command
run --on qemu -o r.jsonl|--on qemu needs the Linux command
run --icount 3|--icount does not apply
run -- -m 64|QEMU, which takes the arguments after --, needs the Linux command
run lea.r32.latncy -o r.jsonl|nearest: lea.r32.latency
run --cpu 1000 -o r.jsonl|no CPU 1000
run -o missing/r.jsonl|cannot write missing/r.jsonl
run --plan missing.cfg|cannot read missing.cfg
run --plan r.jsonl -o .\R.JSONL|would overwrite
--worker 4|own use
CASES
    [[ $(cat r.jsonl) == "$(cat "$SAMPLES/host.jsonl")" && $(echo *) == r.jsonl ]]
}

@test "pinning is in force in the worker, and realtime is not claimed where it does nothing" {
    cpu=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]\([0-9]*\)$/\1/p' /proc/self/status)
    wine "$EXE" run timer.lfence noise.gaps --duration 60 --cpu "$cpu" --isolation realtime -o r.jsonl </dev/null &>/dev/null 3>&- &
    local supervisor=$!
    await grep -qs timer.lfence r.jsonl
    await grep -Eq "^Cpus_allowed_list:\s$cpu$" "/proc/$(worker)/status"
    kill -KILL "$supervisor"
    holds r.jsonl "head.isolation | .asked == \"realtime\" and .in_force == \"pinned\" and .cpu == $cpu and .refused"
    # Well before its minute is up.
    SECONDS=0
    await no_worker
    ((SECONDS < 30))
}

@test "outputs replace only their own kind, and - is standard output" {
    cat "$SAMPLES/host.jsonl" >r.jsonl
    cat "$SAMPLES/serial.log" >s.log
    run -2 exe show s.log --html R.JSONL
    says "which is a result file"
    run -2 exe show s.log --html x --csv '.\x'
    says "name the same file"
    exe show r.jsonl -o - --csv NUL 2>report | cat >piped.jsonl
    cmp piped.jsonl "$SAMPLES/host.jsonl"
    exe run timer.lfence -o r.jsonl >report
    holds r.jsonl 'head.target == "windows" and last.type == "end"'
    [[ $(find . -name '*.part') == "" ]]
}
