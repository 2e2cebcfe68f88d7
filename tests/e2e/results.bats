#!/usr/bin/env bats
# show and compare, on files that this release wrote. The samples stand for every release's files: never rewrite them.
load common

slower() {
    edit "$SAMPLES/host.jsonl" "$2" "if .cycles then (.cycles, .cycles_low, .cycles_high, .ticks) *= $1 else . end"
}

@test "a file of format 1 opens whole" {
    run -0 baretick show "$SAMPLES/host.jsonl" -o again.jsonl
    cmp again.jsonl "$SAMPLES/host.jsonl"
    says "imul.r64.latency"
    run -0 baretick show - <"$SAMPLES/serial.log"
    says "8.000"
}

@test "a capture with timestamps, colours and two boots reads like the clean log" {
    baretick show "$SAMPLES/serial.log" -o clean.jsonl
    cat "$SAMPLES/serial.log" "$SAMPLES/serial.log" | sed 's/^/[2026-01-02 03:04:05] \x1b[1m/; s/"name"/\x1b[0m&/' >captured.log
    run -0 baretick show captured.log -o both.jsonl
    cat clean.jsonl clean.jsonl | cmp - both.jsonl
    baretick show captured.log --boot 2 -o second.jsonl
    cmp clean.jsonl second.jsonl
    run -0 baretick compare clean.jsonl captured.log
    says "B is boot 2 of the 2"
}

@test "a damaged record is reported with its line, and the rest is kept" {
    line=$(grep -an '"type":"result","name":"lea' "$SAMPLES/serial.log" | cut -d: -f1)
    sed "${line}s/\"ticks\":8/\"ticks\":9/" "$SAMPLES/serial.log" >damaged.log
    run -1 baretick show damaged.log -o r.jsonl
    says "line $line: a record is damaged"
    holds r.jsonl 'results | map(.name) == ["timer.lfence", "noise.gaps"]'
}

@test "a newer format and an oversized file are refused" {
    edit "$SAMPLES/host.jsonl" new.jsonl 'if .format then .format = 2 else . end'
    run -2 baretick compare "$SAMPLES/host.jsonl" new.jsonl --csv c.csv
    says "format 2 is newer"
    truncate -s 300M big.log
    run -2 baretick show big.log
    says "limit of 256 MiB"
    [[ ! -e c.csv ]]
}

@test "the gate fails on a floor that moved beyond the limit and the intervals" {
    slower 1.1 b.jsonl
    run -1 baretick compare "$SAMPLES/host.jsonl" b.jsonl --fail-above 5
    says "the floor moved up (+10.00% in cycles, beyond the intervals)"
    run -0 baretick compare "$SAMPLES/host.jsonl" b.jsonl --fail-above 15
    run -0 baretick compare b.jsonl "$SAMPLES/host.jsonl" --fail-above 5
    says "the floor moved down"
    slower 1.001 c.jsonl
    run -0 baretick compare "$SAMPLES/host.jsonl" c.jsonl --fail-above 0.01
    says "within the intervals"
}

@test "the gate fails on a new failure, and on having nothing to check" {
    edit "$SAMPLES/host.jsonl" b.jsonl 'if .name == "imul.r64.latency" then {type, name, timer, status: "failed"} else . end'
    run -1 baretick compare "$SAMPLES/host.jsonl" b.jsonl --fail-above 50
    edit "$SAMPLES/host.jsonl" c.jsonl 'if .timer then .timer = "other" else . end'
    run -1 baretick compare "$SAMPLES/host.jsonl" c.jsonl --fail-above 50
    says "nothing was checked"
}

@test "the exit status agrees with the gate, whichever boot of a capture is broken" {
    { head -n 10 "$SAMPLES/serial.log"; cat "$SAMPLES/serial.log"; } >two.log
    run -0 baretick compare "$SAMPLES/serial.log" two.log --fail-above 3
    says "Gate: passed"
    run -0 baretick show two.log --boot 2
    for bytes in 300 3000; do
        { cat "$SAMPLES/serial.log"; grep -a @baretick "$SAMPLES/serial.log" | head -c $bytes; } >last.log
        run -1 baretick compare "$SAMPLES/serial.log" last.log --fail-above 3
        says "B is incomplete"
    done
    says "missing: noise.gaps"
    grep -av '"type":"result","name":"timer' "$SAMPLES/serial.log" >lost.log
    run -1 baretick compare "$SAMPLES/serial.log" lost.log --fail-above 3
    says "B is incomplete, so not everything was checked. Gate: missing: timer.lfence"
}

@test "differences of machine, settings and code are warned of, and unmatched results listed" {
    edit "$SAMPLES/host.jsonl" b.jsonl 'if .type == "run" then .cpu.model = 99 | .hypervisor = "other" | .settings.samples = 5
        elif .name == "timer.lfence" then .code = "0" elif .name == "lea.r32.latency" then .params = {size: 4} else . end'
    run -0 baretick compare "$SAMPLES/host.jsonl" b.jsonl
    says "The CPU differs"
    says "The hypervisor differs"
    says "The setting samples differs"
    says "The code hash differs between A and B, so they timed different bytes, in: timer.lfence."
    says "only in A: lea.r32.latency (lfence) only in B: lea.r32.latency (lfence, size=4)"
}

@test "samples of different lengths are scaled before they stand side by side" {
    baretick show "$SAMPLES/serial.log" -o a.jsonl
    edit a.jsonl b.jsonl 'if .ticks then (.min, .median, .p99, .max, .histogram[][0]) += 8 * .copies | .copies *= 2 else . end'
    run -0 baretick compare a.jsonl b.jsonl --fail-above 0
    says "scaled"
    says "B 8.000 8.000 8.000 8.000"
    says "B against A: the same floor, and a similar tail"
}

hostile() {
    edit "$SAMPLES/host.jsonl" "$1" 'if .cpu then .cpu.brand = "=HYPERLINK(\"x\")<script>document.title=\"run\"</script>"
        elif .name == "lea.r32.latency" then .name = "=1+1,\"<script>alert(1)</script><img src=x>\u001b[2J" else . end'
}

@test "names stay text in the CSV and on the terminal" {
    hostile h.jsonl
    run -0 baretick show h.jsonl --csv h.csv
    [[ $output != *$'\e'* ]]
    grep -qF "\"'=1+1,\"\"<script>" h.csv
    grep -qF "\"'=HYPERLINK(\"\"x\"\")" h.csv
    run -1 grep -E '(^|,)"?=' h.csv
}

# Loads page.html in a frame and prints what inspect.html found there, as JSON.
inspect() {
    local flags=(--headless --disable-gpu --disable-background-networking --disable-component-update --no-first-run
        --allow-file-access-from-files "--user-data-dir=$PWD/profile")
    [[ $EUID -ne 0 ]] || flags+=(--no-sandbox)
    cp "$BATS_TEST_DIRNAME/inspect.html" .
    timeout 120 chromium "${flags[@]}" "$@" --dump-dom "file://$PWD/inspect.html" 2>/dev/null 3>&- |
        sed -n 's/.*<pre id="found">\(.*\)<\/pre>.*/\1/p' >found.json
}

@test "in Chromium the page is whole, readable in light and dark, and keeps names as text" {
    hostile h.jsonl
    baretick compare h.jsonl "$SAMPLES/serial.log" "$SAMPLES/host.jsonl" --html page.html
    inspect --blink-settings=preferredColorScheme=1
    holds found.json 'first | .first == "verdict" and .active == 0 and .fetched == 0 and .charts >= 8 and .emptyPaths == 0
        and .showsScriptAsText and (.sections | index("Calibration") and index("Machine A")) and .overflows == false'
    holds found.json 'first | .paper > 0.9 and .leastContrast >= 4.5'
    inspect --blink-settings=preferredColorScheme=0
    holds found.json 'first | .paper < 0.1 and .leastContrast >= 4.5'
}

# A catalogue's records, with markup in every text that the page's tables and charts take from them.
catalogue() {
    jq -cs --argjson slower "$2" '"<img src=x>" as $bad | first, (({
        name: "op.a.latency", form: $bad, group: $bad, cycles: 1, cycles_low: 0.99, cycles_high: 1.01, reason: "\u0027><img>"
    }, {
        name: "stream.\($bad)", path: $bad, counted_bytes: 3e8, samples: 10, min: (1e7 * $slower), median: (1.02e7 * $slower),
        metrics: ({best: 30, median: 29, worst: 20} | map_values({value: (. / $slower), unit: $bad}))
    }, {
        name: "memory.a", page_bytes: 4096, series: [[4096, 1], [65536, 4], [1e8, 90]], series_y: $bad,
        levels: [{name: $bad, bytes: 32768, cpuid_bytes: 32768, ticks: 3}]
    }, {
        name: "frequency.a", idle: $bad, series: [[0, 1], [9, 3]], phases: [{name: $bad, from_ms: 0}]
    }) | {type: "result", timer: "lfence", status: "ok"} + .), {type: "end", ok: 4}' "$SAMPLES/host.jsonl" >"$1"
}

@test "the gate holds a bandwidth to the spread of its passes" {
    catalogue a.jsonl 1
    catalogue b.jsonl 1.03
    catalogue c.jsonl 1.2
    run -0 baretick compare a.jsonl b.jsonl --fail-above 1
    says "within the spread of the passes"
    run -1 baretick compare a.jsonl c.jsonl --fail-above 10
    says "+20.00% in time a byte"
}

@test "in Chromium the catalogue's tables and charts fit, and keep their texts as text" {
    catalogue a.jsonl 1
    catalogue b.jsonl 1.2
    baretick compare a.jsonl b.jsonl --html page.html
    inspect
    holds found.json 'first | .active == 0 and .charts == 3 and .emptyPaths == 0 and .overflows == false and .leastContrast >= 4.5'
}

@test "a warning, a returned value and counts reach the comparison, the page and the table" {
    edit "$SAMPLES/host.jsonl" c.jsonl 'if .type == "result" then . + {warning: "it does not grow", returned: "55",
        counters: [{event: "instructions", value: 2}, {event: "flops", reason: "no PMU"}]} else . end'
    run -0 baretick compare c.jsonl c.jsonl --html c.html --csv c.csv
    says "it does not grow; returned 55; instructions 2.000; flops unavailable"
    for file in c.html c.csv; do
        grep -q 'it does not grow' $file
        grep -q 'returned 55; instructions 2.000; flops unavailable' $file
    done
}

@test "a run that was cut short inside the instruction table shows its last row" {
    baretick run op.xor-r64.latency op.and-r64.latency -o whole.jsonl
    head -n -1 whole.jsonl >cut.jsonl
    run -1 baretick show cut.jsonl
    says "and r64, r64"
}

@test "the plan and the results of a stick of release 0.2 open whole, compiled code and all" {
    run -0 baretick show "$SAMPLES/stick-0.2.jsonl" -o again.jsonl
    cmp again.jsonl "$SAMPLES/stick-0.2.jsonl"
    says "returned 5050"
    run -0 baretick run --plan "$SAMPLES/stick-0.2.cfg" 'mine.*' -o r.jsonl
    local own='select(.type == "result" and (.name | test("^(asm|mine|c)\\b")) and .name != "mine.cr3")
        | [.name, .returned // .code]' # A function's hash covers the code that calls it, which is each release's own.
    diff <(jq -c "$own" r.jsonl | sort) <(jq -c "$own" again.jsonl | sort)
}

@test "a result file, a capture and a stick's plan of release 0.3 open and run whole" {
    run -0 baretick show "$SAMPLES/host-0.3.jsonl" -o again.jsonl --html page.html --csv table.csv
    cmp again.jsonl "$SAMPLES/host-0.3.jsonl"
    run -0 baretick show "$SAMPLES/stick-0.3.log" -o stick.jsonl
    sed -n 's/^@baretick \(.*\) \*[0-9a-f]*\r$/\1/p' "$SAMPLES/stick-0.3.log" | grep -Ev '^\{"type":"(start|progress)"' |
        cmp - stick.jsonl
    run -0 baretick run --plan "$SAMPLES/stick-0.3.cfg" -o r.jsonl
    holds r.jsonl 'results | map(.returned | strings) == ["55", "5050"]'
    local own='select(.type == "result") | [.name, .params, .bytes, .returned]'
    diff <(jq -c "$own" r.jsonl | sort) <(jq -c "$own" stick.jsonl | sort)
}
