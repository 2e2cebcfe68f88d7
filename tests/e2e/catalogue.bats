#!/usr/bin/env bats
# The catalogue in the image and on this machine. Only exact guest time is asserted; `make bench` scores real timings.
load common

QUICK=(--budget 0.002 --duration 0.01)

fits_the_terminal() {
    [[ $(awk 'length > 80' <<<"$output") == "" ]]
}

@test "the table holds 150 forms or more, and none of them is in the default plan" {
    run -0 baretick list
    fits_the_terminal
    (($(baretick list 'op.*' | sed -E 's/\.(latency|throughput) .*//' | sort -u | wc -l) >= 150))
    [[ $(cut -d' ' -f1 <<<"$output" | sort | uniq -d) == "" ]]
    (($(baretick list 'lea.*' 'add.*' 'imul.*' | wc -l) == 10))
}

@test "in exact guest time, every instruction, load and byte of the catalogue is counted" {
    run -1 baretick run 'op.*' 'flops.*' 'ring0.*' 'cpuid.*' 'memory.*' 'stream.*' 'frequency.*' asm --asm ud2 \
        --on qemu --icount 3 "${QUICK[@]}" -o r.jsonl
    fits_the_terminal
    says "Instructions, in ticks each (emulated)"
    says "add r64, r64 8.000 8.000"
    holds r.jsonl 'results | map(select(.status == "noisy" or .status == "failed").name) == ["asm"]'
    # The handler that stepped over UD2 for ring0.exception is gone again.
    holds r.jsonl 'result("asm").reason | test("#UD")'
    holds r.jsonl 'results | map(select(.form)) | length > 280 and all(.ticks % 8 == 0 and .cycles == null)
        and all(select(.form | test("\\+ [a-z]{2,}[0-9a-z]*( |,|$)|div r|rep |mul r64, low|gather") | not) | .ticks == 8)'
    holds r.jsonl '[result("ring0.rdmsr", "ring0.cr3", "ring0.invlpg", "ring0.wbinvd", "ring0.in", "ring0.out").ticks] | unique == [8]'
    holds r.jsonl 'result("ring0.exception").ticks == 24 and result("cpuid.leaf-1").ticks == 24'
    holds r.jsonl 'result("flops.fma.f64x4").metrics | .per_second.value == 1 and .per_cycle == null'
    # A pass of the chase is 64 loads, a store, DEC and JNZ; a pass of the triad is 66 instructions and the loop.
    holds r.jsonl 'result("memory.latency.4k") | .page_bytes == 4096 and .levels == null and .series[-1][0] == 4194304
        and all(.series[]; .[1] - 8 * 67 / 64 | fabs < 0.01)'
    holds r.jsonl 'result("memory.cold.2m").page_bytes == 2097152'
    holds r.jsonl 'result("stream.triad") | .path == "AVX2" and .samples == 10 and .min == .max
        and (.metrics.best.value / (3 * 512 / (8 * 71)) - 1 | fabs < 0.001)'
    holds r.jsonl 'result("frequency.ramp") | .status == "skipped" and (.reason | test("emulator"))'
    holds r.jsonl 'result("op.vaddpd-zmm.latency").reason == "this CPU does not offer AVX-512"'
}

@test "on a CPU with nothing beyond SSE3, the whole catalogue completes with skips" {
    run -0 baretick run '*' --on qemu "${QUICK[@]}" -o r.jsonl -- -cpu qemu64
    fits_the_terminal
    says "skipped in op.popcnt"
    says "this CPU does not offer POPCNT"
    holds r.jsonl "(results | length == $(baretick list | wc -l)) and (last | .failed == 0 and .skipped > 100)"
    holds r.jsonl 'results | all(.status != "skipped" or .reason)'
    holds r.jsonl 'result("stream.triad.nt") | .path == "SSE2" and .metrics.best.value > 0'
}

@test "on this machine, curves, bandwidths and the trace reach the terminal, the page and the CSV" {
    run -0 baretick run 'op.imul*' flops.add.f64x2 memory.latency.2m stream.copy stream.drain 'frequency.*' ring0.cr3 \
        "${QUICK[@]}" -o r.jsonl --html live.html --csv live.csv
    fits_the_terminal
    local live=$output
    says "size found by CPUID"
    says "needs ring 0"
    holds r.jsonl 'result("memory.latency.2m") | (.page_bytes == 2097152 or (.notes | any(test("asked for pages"))))
        and .series[0][0] == 4096 and .series[-1][0] >= 4 * (.levels | map(.cpuid_bytes) | max)'
    holds r.jsonl 'result("stream.copy").array_bytes >= 4 * (result("memory.latency.2m").levels | map(.cpuid_bytes) | max)'
    holds r.jsonl 'result("stream.copy").metrics | .best.value >= .median.value and .median.value >= .worst.value'
    holds r.jsonl 'result("frequency.ramp") | (.phases | length == 3) and (.series | map(.[0]) | . == sort)'
    run -0 baretick show r.jsonl --html page.html --csv r.csv
    [[ $output == "$live" ]]
    cmp live.html page.html
    cmp live.csv r.csv
    grep -q "<th title='op.imul-r64'>imul r64, r64</th>" page.html
    grep -q "<rect class='bar'" page.html
    grep -q ">L1</text>" page.html
    grep -q ">from idle</text>" page.html
    grep -q '^"frequency.ramp".*from idle' r.csv
}

@test "a working set that cannot be had is skipped with the reason, and the rest of the curve is measured" {
    run -0 bash -c 'ulimit -v 65536; exec "$@"' - baretick run memory.cold.4k "${QUICK[@]}" -o r.jsonl
    holds r.jsonl 'result("memory.cold.4k") | .series[-1][0] < .skipped_bytes[0] and (.notes[0] | test("cannot be mapped"))'
}
