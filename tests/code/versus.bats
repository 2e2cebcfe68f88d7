#!/usr/bin/env bats
# `versus` as a command. Only differences of many times are asserted; `make bench` scores its resolution.
load ../e2e/common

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

# differs FILE RIVAL PATTERN: its reason matches, and it has no ratio and wins nothing.
differs() {
    holds "$1" "map(select(.type == \"versus\")) | all(.winner != \"$2\") and (map(select(.new == \"$2\")) |
        length > 0 and all(.verdict == \"differs\" and .ratio == null and (.reason | test(\"$3\"))))"
}

raced() {
    holds "$1" "map(select(.new == \"$2\")) | length > 0 and all(.verdict != \"differs\" and .new_cycles + .new_ticks != null)"
}

@test "versus names each planted fault, here and in the image, and races the other rivals" {
    cat >f.c <<'C'
#define RIVAL(name, count, value, more) \
    void name(const volatile unsigned char *in, unsigned long n, unsigned char *out) { \
        for (unsigned long i = 0; i < (count); i++) out[i] = value; \
        more; \
    }
RIVAL(plain, n, in[i] ^ 32, )
RIVAL(right, n, in[i] + (in[i] & 32 ? -32 : 32), )
RIVAL(drops_tail, n & ~3, in[i] ^ 32, )
RIVAL(writes_past, n, in[i] ^ 32, out[n] = 0)
RIVAL(writes_before, n, in[i] ^ 32, out[-1] = 0)
RIVAL(reads_past, n, in[i] ^ 32, in[n])
RIVAL(one_value, n, in[i] == 0x9c ? 0 : in[i] ^ 32, )
RIVAL(rbx, n, in[i] ^ 32, __asm__ volatile("xor %ebx, %ebx"))
RIVAL(backwards, n, in[i] ^ 32, __asm__ volatile("std"))
RIVAL(rounds, n, in[i] ^ 32, __builtin_ia32_ldmxcsr(0x7f80))
RIVAL(traps, n, in[i] ^ 32, __builtin_trap())
C
    for target in host 'qemu --accel tcg --icount 0'; do
        # shellcheck disable=SC2086
        run -1 baretick versus f.c --args 'u8[n], n, u8[n]' --arg 4 --on $target -o r.jsonl \
            --function plain,drops_tail,writes_past,writes_before,reads_past,one_value,right,rbx,backwards,rounds,traps
        says "drops_tail differs from plain"
        differs r.jsonl drops_tail 'n = 3, .* seed [0-9]+, parameter 3 .* offset 0: plain has [0-9a-f]{6}, and drops_tail has'
        differs r.jsonl writes_past 'it writes past the end of parameter 3 .* offset 4 of 4 bytes'
        differs r.jsonl writes_before 'it writes before the start of parameter 3'
        differs r.jsonl reads_past 'reads or writes past the end of parameter 1'
        differs r.jsonl one_value 'plain has bc.*one_value has 00'
        differs r.jsonl rbx RBX
        differs r.jsonl backwards 'direction flag'
        differs r.jsonl rounds MXCSR
        differs r.jsonl traps '#UD'
        raced r.jsonl right
    done
}

@test "floats may differ by rounding or by --tolerance, and anything by --may-differ" {
    cat >f.c <<'C'
#define SUM(name, type, from, step, factor) \
    float name(const float *x, long n) { type s = 0; for (long i = from; i >= 0 && i < n; i += step) s += x[i] * 0.1f; return s * factor; }
SUM(forwards, float, 0, 1, 1)
SUM(backwards, float, n - 1, -1, 1)
SUM(exact, double, 0, 1, 1)
SUM(scaled, float, 0, 1, 1.002f)
C
    set -- f.c --args 'f32[n], n' --budget 0.005 -o r.jsonl
    run -1 baretick versus "$@" --function forwards,backwards,exact,scaled --arg 5,20000
    raced r.jsonl backwards
    raced r.jsonl exact
    differs r.jsonl scaled 'forwards returns [0-9.]+, and scaled'
    run -0 baretick versus "$@" --function forwards,scaled --arg 1000 --tolerance 0.01
    run -1 baretick versus "$@" --function forwards,exact --arg 1000 --tolerance 0
    run -0 baretick versus "$@" --function forwards,scaled --arg 1000 --may-differ
}

@test "what the baseline cannot take, private state and addresses are no difference" {
    cat >f.c <<'C'
#include <stdlib.h>
#include <string.h>
long blocks(const char *p, long n) { if (n % 8) exit(0); if (p[0] == ' ') abort(); return p[n - 1]; }
long any(const char *p, long n) { return n % 8 || p[0] == ' ' ? -1 : p[n - 1]; }
char *find(char *p, long n) { return memchr(p, 'e', n); }
char *loop(char *p, long n) { while (n--) if (*p++ == 'e') return p - 1; return 0; }
char *last(char *p, long n) { while (n--) if (p[n] == 'e') return p + n; return 0; }
long total, other;
void add(long n) { total += n; }
void mix(long n) { other = other * 31 + n; }
long when(long n) { return __builtin_ia32_rdtsc(); }
long later(long n) { return __builtin_ia32_rdtsc() + n; }
const char *parity(long n) { return n & 1 ? "odd" : "even"; }
const char *copied(long n) { static char s[8]; return strcpy(s, parity(n)); }
const char *slip(long n) { return n % 256 == 77 ? "even" : parity(n); }
C
    set -- f.c --budget 0.01 -o r.jsonl
    run -1 baretick versus "$@" --function find,loop,last --args 'char[n], n' --arg 200
    raced r.jsonl loop
    differs r.jsonl last 'find returns parameter 1 [+] [0-9]+, and last parameter 1'
    run -0 baretick versus "$@" --function blocks,any --args 'char[n], n' --arg 8 --no-fresh
    echo 'long f(long n) { volatile long s = 0; for (long i = 0; i != n; i += 4) s++; return s; }' >fours.c
    echo 'long f(long n) { return n / 4; }' >quick.c
    run -0 baretick versus fours.c quick.c --arg 64 --timeout 2 --budget 0.005
    run -0 baretick versus "$@" --function add,mix --arg 7
    says "no output was compared"
    run -0 baretick versus "$@" --function when,later --arg 7
    says "is not the same twice"
    run -1 baretick versus "$@" --function parity,copied,slip --arg 300
    raced r.jsonl copied
    differs r.jsonl slip 'at n = 77, parity returns .odd., and slip .even.'
}
