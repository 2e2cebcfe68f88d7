#!/usr/bin/env bats
# The command on this machine's own CPU. Real timings are not asserted here; `make bench` scores them.
load common

@test "the default plan gives whole records and 80 columns of text" {
    run -0 baretick run -o r.jsonl
    [[ $(awk 'length > 80' <<<"$output") == "" && $output != *$'\r'* ]]
    local live=$output
    holds r.jsonl 'head | .type == "run" and .format == 1 and .target == "linux" and .cpu.vendor and .system.kernel'
    holds r.jsonl 'chosen.name == "os" and (last | .type == "end" and .ok + .noisy + .skipped == 21 and .failed == 0)'
    holds r.jsonl 'results | map(select(.status != "skipped") | . + .in_cycles) | all((.histogram | map(.[1]) | add) == .samples
        and .min <= .median and .median <= .p99 and .p99 <= .max and .events.context_switches >= 0)'
    holds r.jsonl 'results | map(select(.cycles)) | all(.cycles_low <= .cycles and .cycles <= .cycles_high)'
    holds r.jsonl 'results | all(.status == "ok" or .reason)'
    run -0 baretick show r.jsonl
    [[ $output == "$live" ]]
}

@test "every benchmark runs, or is skipped with a reason" {
    run -0 baretick run '*' --duration 0.05 --budget 0.005 -o r.jsonl
    holds r.jsonl "results | length == $(baretick list | wc -l)"
    holds r.jsonl 'result("clock.hpet") | .status == "skipped" and (.reason | test("image"))'
    holds r.jsonl 'result("clock.gettimeofday.vdso") | .metrics.resolution.value % 1000 == 0 and .metrics.drift.unit == "ppm"'
    holds r.jsonl 'result("noise.gaps") | .gaps == .samples and .metrics.watched.value >= 0.05 and .metrics.smi_gaps == null'
}

@test "--timer all gives one table, and --samples is exact" {
    run -0 baretick run lea.r32.latency --timer all --samples 333 --estimators -o r.jsonl
    says "Ticks by timer"
    says "geometric_mean"
    holds r.jsonl 'results | length == 11 and all(.samples == 333 or .status == "skipped")'
}

@test "a snippet shows its bytes, and gets registers and flags from init" {
    run -0 baretick run --init 'mov ebx, 7; cmp ebx, ebx' --asm 'jnz bad; lea ecx, [rbx - 7]; jrcxz 1f; bad: ud2; 1: # a; b' \
        --verbose -o r.jsonl
    says "75 05 8d 4b f9 e3 02 0f 0b"
    holds r.jsonl 'results | length == 1 and .[0].name == "asm" and .[0].ticks > 0'
}

@test "a snippet may destroy RSP and R15" {
    run -0 baretick run --asm 'xor esp, esp; or r15, 1'
    says "without one"
}

@test "each fault is named with its offset, and the run goes on" {
    while IFS='|' read -r code expected; do
        run -1 baretick run asm lea.r32.latency --asm "$code" --budget 0.002 --timeout 1 -o r.jsonl
        says "$expected"
        holds r.jsonl 'result("asm").status == "failed" and result("asm").ticks == null and result("lea.r32.latency").ticks > 0'
    done <<'CASES'
nop; ud2|#UD (invalid opcode) at offset 1 of the snippet
div rbx|#DE (divide error) at offset 0
xor esp, esp; mov rax, [8]|#PF (page fault) at offset 2 of the snippet, touching address 0x8
mov [rip], eax|#PF (page fault) at offset 0
add rdi, 4096; mov [rdi], eax|copies
int3|#BP (breakpoint) at offset 0
hlt|#GP
nop; mov rax, cr3|at offset 1 of the snippet: a move to or from a control register is privileged and needs ring 0
ret|outside the snippet
jmp .|timed out
mov eax, 60; xor edi, edi; syscall|its process exited
CASES
    run -1 baretick run --asm nop --init 'nop; nop; ud2'
    says "offset 2 of the init code"
}

@test "assembler errors point at the user's text" {
    while IFS='|' read -r code expected; do
        run -2 baretick run --asm "$code"
        says "$expected"
    done <<'CASES'
nop; imull rax, rax, rax, rax|--asm, statement 2, 'imull rax, rax, rax, rax': Error
add rax, rxb|undefined symbol 'rxb'
jmp nowhere|undefined symbol 'nowhere'
here: mov rax, [here]|needs a fixed address
mov eax, [rip + n]; .data; n: .long 1|is a variable
# nothing|holds no instructions
.fill 1048577, 1, 0x90|the limit is 1048576
.fill 2000000000, 1, 0x90|limit of 1048576
CASES
}

@test "--strict turns a noisy result into exit status 1" {
    run -0 baretick run imul.r32.latency --samples 3
    says "noisy"
    run -1 baretick run imul.r32.latency --samples 3 --strict
}

@test "bad usage is refused with its cause, and an older result file is left alone" {
    cp "$SAMPLES/host.jsonl" r.jsonl
    while IFS='|' read -r words expected; do
        # shellcheck disable=SC2086 # Several words.
        run -2 baretick $words
        says "$expected"
    done <<'CASES'
rnu|the nearest is 'run'
run lea.r32.latncy -o r.jsonl|nearest: lea.r32.latency
run --smaples 5 -o r.jsonl|did you mean 'samples'
run --samples|needs a value
run --cpu 1000 -o r.jsonl|no CPU 1000
run --on qemu --ovmf nothing.fd -o r.jsonl|cannot read nothing.fd
run --on qemu --qemu no-such-qemu -o r.jsonl|cannot run no-such-qemu
run --on qemu-linux --kernel nothing|cannot read nothing
run -o missing/r.jsonl|cannot write missing/r.jsonl
run --plan missing.cfg|cannot read missing.cfg
run -- -m 64|add --on qemu
list --html page.html|does not apply
list --fail-above 3|does not apply
image stick.bin|.img or .iso
show|usage
show /dev/null|holds no baretick records
show r.jsonl -o r.jsonl|would overwrite
compare r.jsonl|usage
CASES
    cmp r.jsonl "$SAMPLES/host.jsonl"
    [[ $(echo *) == r.jsonl ]]
}

@test "help covers every command, and the reference page is up to date" {
    for command in run versus leak nano list image show compare; do
        run -0 baretick "$command" --help
        says "Usage: baretick $command"
    done
    for command in run versus leak image; do
        run -0 baretick "$command" --help
        flags=$(grep -c '^  --' <<<"$output")
        ((flags >= 8 && flags <= 16))
        [[ $output != *--serial-width* ]]
        run -0 baretick "$command" --help-all
        says --serial-width
    done
    baretick --help-markdown | diff - "$ROOT/docs/settings.md"
}

@test "a plan from a stick runs here, with the image's settings noted as unused" {
    run -0 baretick run --plan "$SAMPLES/baretick.cfg" --samples 100 -o r.jsonl
    holds r.jsonl '(head | .unused == ["after"] and .settings.samples == 100) and (results | length == 3)'
}

@test "pinning is recorded" {
    cpu=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]\([0-9]*\)$/\1/p' /proc/self/status)
    run -0 baretick run timer.lfence --cpu "$cpu" -o r.jsonl
    holds r.jsonl "head.isolation == {asked: \"pinned\", in_force: \"pinned\", cpu: $cpu} and results[0].events.interrupts >= 0"
    for node in /sys/devices/system/cpu/cpu"$cpu"/node[0-9]*; do
        [[ ! -e $node ]] || holds r.jsonl "head | .cpu.topology.node == ${node##*node} and .cpu.apic_id >= 0"
    done
}

@test "a refused level is said, and what was in force is recorded" {
    local unprivileged=()
    [[ $EUID -ne 0 ]] || unprivileged=(setpriv --bounding-set=-sys_nice --inh-caps=-sys_nice)
    run -0 prlimit --rtprio=0 "${unprivileged[@]}" baretick run timer.lfence --isolation realtime -o r.jsonl
    says "realtime was refused: SCHED_FIFO"
    holds r.jsonl 'head.isolation | .asked == "realtime" and .in_force == "pinned"'
}

@test "realtime is really in force, and a snippet that hangs under it is stopped" {
    if ! chrt -f 1 true || [[ $EUID -ne 0 ]]; then
        skip "needs the right to SCHED_FIFO and locked memory"
    fi
    # sched_getscheduler(0) has to return SCHED_FIFO.
    local check='mov eax, 145; xor edi, edi; syscall; cmp eax, 1; je 1f; ud2; 1:'
    run -0 baretick run --isolation realtime --init "$check" --asm nop
    run -1 baretick run --isolation pinned --init "$check" --asm nop
    run -1 baretick run --isolation realtime --asm 'jmp .' --timeout 0.3
    says "timed out"
}

@test "a long run shows progress and the time left on a terminal, and not in a pipe" {
    local long='baretick run timer.lfence noise.gaps --duration 2'
    script -qec "$long | cat" /dev/null >piped.txt 3>&- &
    run -0 script -qec "$long" /dev/null
    says "[2/2] noise.gaps, about 1 s left"
    wait $!
    grep -q "gaps/s" piped.txt
    run -1 grep -E $'2/2|\e' piped.txt
}

@test "a snippet's answer comes first, and --verbose gives the rest" {
    run -0 baretick run --asm 'imul rax, rax' -o r.jsonl
    [[ $output != *"TSC MHz"* && ${lines[0]} == *cycles* && ${lines[1]} =~ asm.*[0-9] ]]
    [[ $(baretick show r.jsonl) == "$output" ]]
    run -0 baretick run --asm 'imul rax, rax' --verbose
    says "TSC MHz"
    says "min median mode"
    run -0 baretick run timer.lfence
    says "min median mode"
    [[ $output != *"TSC MHz"* ]]
}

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

@test "check fails for a wrong clock and for a wrong counter, each with its remedy" {
    STAND_IN=drifts run -1 stand_in run check.clocks
    says "check.clocks: FAILED: monotonic.vdso disagrees"
    says "go by cycles"
    STAND_IN=miscounts run -1 stand_in check
    says "check.counters: FAILED: the counter gives"
    says "--cycles-from chains"
}
