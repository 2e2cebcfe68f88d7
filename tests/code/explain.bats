#!/usr/bin/env bats
# `explain` as a command. A loaded machine may leave a limit unknown, but never wrong; `make bench` scores the answers.
load ../e2e/common

ANSWER='map(select(.type == "explain")) | first'

@test "explain finds a chain in a snippet and in a function, and the file and the page say the same" {
    run -0 baretick explain --asm 'imul rax, [rip + k]; imul rax, rax; mov [rsi], rbx; .section .rodata; k: .quad 3' \
        -o out.jsonl --html page.html --verbose
    says "with its chains cut"
    holds out.jsonl "$ANSWER"' | (.experiments | all(.cycles > 0)) and
        (.limit == "latency" and (.instructions | map(.[:4])) == ["imul", "imul"] or (.reason | test("vary too much")))'
    grep -q 'imul rax, rax' page.html

    cat >hash.cc <<'CODE'
namespace Text { unsigned long hash(const unsigned char *bytes, unsigned long count) {
    unsigned long sum = 1;
    for (unsigned long i = 0; i < count; i++)
        sum = (sum ^ bytes[i]) * sum;
    return sum;
} }
CODE
    baretick explain --code hash.cc --function Text::hash --bytes 16K --budget 0.005 -o out.jsonl
    holds out.jsonl "$ANSWER"' | .params.bytes == 16384 and (.passes / 16384 - 1 | fabs) < 0.01 and
        (.limit == "latency" or .limit == "unknown") and (.experiments | all(.cycles > 0))'
    run -0 baretick show out.jsonl
    says "hash.cc:4 sum = (sum ^ bytes[i]) * sum;"
}

@test "explain says what it can of code that it cannot take apart, and why no more" {
    cat >hard.c <<'CODE'
long flat(long x) { return x * x; }
long tree(long n) { return n < 2 ? n : tree(n - 1) + tree(n - 2); }
static long next(long x) { return x + 1; }
long (*volatile step)(long) = next;
long indirect(long n) { long x = 0; while (x < 10 * n) x = step(x); return x; }
CODE
    run -0 baretick explain --code hard.c --function flat,tree,indirect --cflags -O1 --arg 12 --budget 0.002 -o out.jsonl
    says "A call runs"
    holds out.jsonl 'map(select(.type == "explain")) | all(.limit == "unknown" and .call_instructions > 0) and
        (.[0].reason | test("no loop")) and (.[1].reason | test("loop")) and (.[2].reason | test("indirect jump"))'
    run -0 baretick explain --asm 'mov ecx, 9; 1: dec ecx; jnz 1b' --budget 0.002
    says "a loop of its own"
    run -0 baretick explain --asm '.rept 129; nop; .endr' --budget 0.002
    says "more than 128 instructions"
    run -1 baretick explain --asm ud2
    says "failed"
    run -2 baretick explain
    says "usage"
    run -2 baretick explain --asm nop --once
    says "takes no --once"
}

@test "under an emulator there is nothing to explain" {
    run -0 baretick explain --asm 'imul rax, rax' --on qemu --icount 3 -o out.jsonl
    says "nothing to explain"
    holds out.jsonl "$ANSWER"' | .limit == "unknown" and .instructions == [] and .cycles == null'
}
