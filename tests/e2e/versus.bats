#!/usr/bin/env bats
# `versus` as a command. Only differences of many times are asserted; `make bench` scores its resolution.
load common

@test "versus finds the one function of two files, or names those to choose from" {
    echo 'static int loop(void) { volatile int i = 0; while (i < 999) i++; return 1; }' >old.c
    echo 'int nothing(void) { return 1; } int main(void) { return 0; }' >new.c
    run -0 baretick versus old.c new.c --budget 0.05 -o out.jsonl --html page.html --csv table.csv
    says "times as fast"
    grep -q '<h1>old.* against new' page.html
    grep -q "class='bar'" page.html
    grep -q '"versus"' table.csv
    holds out.jsonl 'result("c.loop").metrics.ratio.value < 0.5'

    echo 'int one(void) { return 1; } int two(void) { return 2; }' >both.c
    run -2 baretick versus old.c both.c
    says "both.c has several functions (one, two)"
    cc -O2 -S both.c
    run -2 baretick versus both.s both.s
    [[ $output == *--function* && $output != *"cannot be snippets"* ]]
}

@test "versus gates on an old function that takes no time, and links a compiler's output that has variables" {
    echo 'volatile int i; void f(void) { while (i < STEPS) i++; i = 0; }' >f.c
    echo 'void f(void) {}' | cc -O2 -S -x c - -o old.s
    cc -O2 -S -DSTEPS=999 f.c -o new.s
    printf '\t.addrsig\n\t.addrsig_sym i\n' >>new.s # As clang ends its output.
    run -1 baretick versus old.s new.s --budget 0.05 --fail-above 50
    says "built as by --code"
    says "the gate failed"
}

@test "the gate of versus passes what is surely within the limit, and nothing undecided" {
    echo 'imul rax, rax' >one.s
    printf '.rept 8\nimul rax, rax\n.endr\n' >eight.s
    run -0 baretick versus eight.s one.s --fail-above 0
    run -1 baretick versus one.s one.s --on qemu --accel tcg --fail-above 50
    says "the gate failed: undecided at a limit of 50%: asm"
}

@test "versus names the side that faults" {
    echo nop >old.s
    echo ud2 >new.s
    run -1 baretick versus old.s new.s
    says "in new.s: #UD"

    printf '#if 0\nud2\n#endif\nnop\n' >new.S
    run -2 baretick versus old.s new.S
    says "new.S: #endif is for the C preprocessor"
}
