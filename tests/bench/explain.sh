#!/usr/bin/env bash
# Scores `baretick explain` on 30 loops that are each built to have one limit, with llvm-mca beside it.
# shellcheck source=tests/bench/common.bash
source "$(dirname "$0")/common.bash"

# llvm-mca's bottleneck analysis of the same listing. It names no bottleneck where dispatch is the limit.
mca_limit() {
    jq -r 'select(.type == "explain") | .listing | sort_by(.address)[].text | sub("^(?<j>j[a-z]+) .*"; "\(.j) .")' \
        "$work/run.jsonl" | llvm-mca -x86-asm-syntax=intel -mcpu=native -bottleneck-analysis 2>/dev/null | awk '
        /No resource or data/ { limit = "front-end" }
        /Resource Pressure +\[/ { ports = $4 + 0 }
        /Data Dependencies: +\[/ { limit = $4 + 0 > ports ? "latency" : "ports" }
        END { print limit ? limit : "unknown" }' || true
}

# loop NAME LIMIT MNEMONICS ARGUMENT...: MNEMONICS matches those of the marked instructions, sorted, each once.
loop() {
    local seconds
    seconds=$(seconds_of "$BARETICK" explain "${@:4}" -o "$work/run.jsonl")
    jq -c --arg loop "$1" --arg built "$2" --arg wanted "^($3)\$" --arg mca "$(mca_limit)" --argjson seconds "$seconds" '
        select(.type == "explain") | (.instructions | map(split(" ")[0]) | unique | join(" ")) as $marked
        | {$loop, $built, $mca, $seconds, $marked, name, limit, reason, cycles, lifted_cycles, passes,
           is_marked: ($marked | test($wanted))}' "$work/run.jsonl" | tee -a "$work/loops" |
        jq -r '"| \(.loop) | \(.built) | \(.limit) | \(if .limit == "unknown" then .reason else .marked end) | \(.mca) | \(.seconds * 100 | round / 100) |"'
}

c_loop() {
    loop "$1" "$2" "$3" --code "$here/loops.c" --function "$1" "${@:4}"
}

# remedy NAME TIMES ARGUMENT...: the remedied code does TIMES the work.
remedy() {
    rm -f "$work/remedy"
    measure remedy "${@:3}"
    target "$1: the predicted gain over the real one, less 1" \
        "$(of loops "map(select(.loop == \"$1\")) | last | if .lifted_cycles then
            $(of remedy '.[0].cycles') / $2 / .lifted_cycles - 1 | fabs else null end")" '<=' 0.15
}

repeat() {
    printf '.irp r, %s\n%s\n.endr\n' "$1" "$2"
}

seed='rdtsc; mov rbx, 6364136223846793005; imul rax, rbx'
ring='lea rax, [r14 - 0x40000]; mov ecx, 64; 1: lea rdx, [rax + 4096]; mov [rax], rdx; mov rax, rdx; loop 1b
    lea rdx, [r14 - 0x40000]; mov [rax], rdx'
ones='mov eax, 3; cvtsi2sd xmm1, eax; movaps xmm2, xmm1'
toss='imul rax, rbx; add rax, rbx; test rax, rax; js 1f; add r8, r9; 1:'
divides="$(repeat 3,4,5,6 'movaps xmm\r, xmm1; divsd xmm\r, xmm2')"
stores="$(repeat 0,64,128,192,256,320,384,448 'mov [rsi + \r], rax')"

echo '| Loop | Built for | Found | Marked, or why not | llvm-mca | Seconds |'
echo '|---|---|---|---|---|--:|'
for ((run = 0; run < ${RUNS:-1}; run++)); do
    loop multiply-add latency 'add imul' --asm "imul rax, rbx; add rax, rcx; xor r8, r9; $(repeat 0,8,16,24,32,40 'mov r10, [rsi + \r]')"
    loop real-chain latency 'addsd mulsd' --asm 'mulsd xmm0, xmm1; addsd xmm0, xmm2; movsd [rsi], xmm0; add rax, rbx'
    loop near-pointer latency mov --asm 'mov rax, [rax]; add rbx, rcx; imul rdx, rax, 3' --init 'mov rax, r14; mov [rax], rax'
    c_loop fnv latency 'imul xor' --bytes 4K
    c_loop horner latency 'addsd mulsd' --bytes 64K
    c_loop table_crc latency '(mov )?movzx xor' --bytes 4K

    loop multiplies ports imul --asm "$(repeat 8,9,10,11,12,13 'imul r\r, rax, 5; imul r\r, rbx, 7'); add rcx, rdx"
    loop stores ports mov --asm "$stores; add rbx, rcx; xor rdx, r8"
    loop divides ports divsd --asm "$divides; add rax, rbx" --init "$ones"
    loop twenty ports vpmuludq --asm "$(repeat "$(seq -s , 2 15)" 'vpmuludq xmm\r, xmm0, xmm1')
        add rax, rbx; xor rcx, rdx; mov r8, [rsi]; sub r9, r10; nop; nop"
    c_loop quotients ports div --bytes 4K
    c_loop square_roots ports sqrtsd --arg 2000

    loop nops front-end '.*' --asm '.rept 19; nop; .endr; add rax, rbx'
    loop idioms front-end '.*' --asm "$(repeat 8,9,10,11,12,13 'xor r\r\()d, r\r\()d; xorps xmm\r, xmm\r; nop')"
    loop mixed front-end '.*' --asm "$(repeat 8,9,10,11 'add r\r, rax; mov rbx, [rsi]; movaps xmm\r, xmm0; nop; xor ecx, ecx')"
    loop jumps front-end '.*' --asm '.rept 4; jmp 1f; .nops 14; 1:; .endr'
    c_loop padded front-end '.*' --arg 500
    c_loop zeroing front-end '.*' --arg 10000

    loop toss branches js --asm "$toss" --init "$seed"
    loop two-tosses branches 'jb js' --asm "$toss; bt rax, 60; jc 2f; xor r10, r11; 2:" --init "$seed"
    c_loop sum_large branches 'j.*' --bytes 4K
    c_loop classify branches 'j.*' --bytes 64K
    c_loop rises branches 'j.*' --bytes 16K
    c_loop coin branches 'j.*' --arg 100000

    loop far-pointer memory mov --asm 'mov rax, [rax]' --one-time-init "$ring" --init 'lea rax, [r14 - 0x40000]'
    loop one-set memory add --asm "$(repeat "$(seq -s , 0 4096 126976)" 'add rax, [rsi + \r]')"
    c_loop chase memory movzx --bytes 4M --no-fresh
    c_loop gather memory movzx --bytes 8M --no-fresh
    c_loop columns memory movzx --bytes 1M --no-fresh
    c_loop lines memory movzx --bytes 256K --cold --no-fresh
done

targets_heading explain
per_run="/ ${RUNS:-1}"
target 'Loops of 30 with the right limit' "$(of loops "map(select(.limit == .built)) | length $per_run")" '>=' 27
target 'With a wrong one' "$(of loops "map(select(.limit != .built and .limit != \"unknown\")) | length $per_run")" '<=' 1
target 'With the right limit and the wrong instructions' \
    "$(of loops "map(select(.limit == .built and (.is_marked | not))) | length $per_run")" '<=' 0
figure 'llvm-mca: right' "$(of loops "map(select(.mca == .built)) | length $per_run")"
figure 'llvm-mca: wrong' "$(of loops "map(select(.mca != .built and .mca != \"unknown\")) | length $per_run")"
target 'Seconds for the slowest snippet' "$(of loops 'map(select(.name == "asm").seconds) | max')" '<=' 2
target 'Seconds for the slowest function' "$(of loops 'map(select(.name != "asm").seconds) | max')" '<=' 5

remedy real-chain 10 --asm "$(repeat "$(seq -s , 3 12)" 'mulsd xmm\r, xmm1; addsd xmm\r, xmm2; movsd [rsi], xmm\r; add rax, rbx')"
remedy stores 1 --asm 'add rbx, rcx; xor rdx, r8'
remedy fnv 1 --code "$here/loops.c" --function fnv_in_lanes --bytes 4K
remedy toss 1 --asm "$toss"
remedy sum_large 1 --code "$here/loops.c" --function sum_nearly_all --bytes 4K
remedy chase 1 --code "$here/loops.c" --function chase --bytes 16K --no-fresh
finish
