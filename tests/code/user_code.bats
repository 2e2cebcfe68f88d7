#!/usr/bin/env bats
# C functions, snippet files and counters. Real timings are not asserted here; `make bench` scores them.
load ../e2e/common

EXAMPLES=$ROOT/examples

write_linked_c() {
    cat >linked.c <<'C'
#include <stddef.h>
#include <stdint.h>
#include <string.h>
static const char *const words[] = {"zero", "one", "three"};
static int calls = 40, primed;
static unsigned char big[3 << 20];
__attribute__((constructor)) static void prime(void) { primed = 1000; }
static __attribute__((noinline)) int twice(int x) { return 2 * x; }
int (*volatile through)(int) = twice;
static int statics(int n) { return primed + ++calls + through(n) + words[n][2] + big[sizeof big - n]; }
int memory(size_t n) {
    memset(big, 7, 16 * n); /* Enough to grow with n, in vectors too. */
    memcpy(big, "abcd", n / 16);
    memmove(big + 1, big, n / 16);
    return memcmp(big, "aabcd\7", n / 10) == 0 && memcmp(big, "ab", n / 32) < 0 ? -big[4] : 0;
}
uint64_t wide(uint64_t n) { return ((unsigned __int128)n << 70) / (n * n * n * 4096 + 1); }
float half(float x) { return x / 2; }
double third(void) { return 1.0 / 3; }
int main(void) { extern int puts(const char *); return puts("never linked"); }
C
}

@test "a C function gets its constants, statics, constructors, helpers and libgcc, and shows what it returns" {
    write_linked_c
    run -0 baretick run --code linked.c --function statics --arg 1,2 --budget 0.002 --cflags '-Wall -Wextra -Werror' -o r.jsonl
    holds r.jsonl 'results | map([.name, .params.arg, .returned]) == [["c.statics", 1, "1144"], ["c.statics", 2, "1159"]]'
    says "c.statics(2)"
    run -0 baretick run --code linked.c --function memory,wide,half,third --arg 64 --budget 0.002 -o r.jsonl
    holds r.jsonl 'results | map(.returned) == ["-100", "70368744112128", "32", "0.333333333333333"]'
    says "third takes no argument"
    run -0 baretick run --code linked.c --function half --arg -0.5 --budget 0.002 --disassemble
    says "returned -0.25"
    says "mulss"
}

@test "C that cannot run is refused with its cause, and a fault in it is placed" {
    while IFS='|' read -r source words expected; do
        echo "$source" >f.c
        # shellcheck disable=SC2086 # Several words.
        run -2 baretick run --code f.c $words
        says "$expected"
    done <<'CASES'
int lost(void); void f(void) { lost(); }|--function f|undefined reference to `lost'
void f(void *p, long n) {}|--function f|give its size with --bytes
void f(long a, long b) {}|--function f --bytes 8|as in --args 'n, n'
void f(void) {}|--function f --setup g|has no function g
void f(void) { x; }|--function f|f.c:1:
void f(void) {}|--function g|has no function g
void f(void) {}|--function f;g|not a C name
void f(void) {}||needs --function
void f(void) {}|--function f -o f.c|would overwrite
void f(int n) {}|--function f|give it with --arg
void f(unsigned n) {}|--function f --arg -1|cannot be -1
void f(char *p) {}|--function f --arg 1|as in --args 'char[n]'
struct s { long a[4]; } f(void) { return (struct s){0}; }|--function f|has to return a number
char t[25 << 20] = {1}; int f(void) { return t[1]++; }|--function f|the limit is 24 MiB
CASES
    echo 'static const int table[2] = {1, 2}; void f(int n) { ((volatile int *)table)[n] = 0; }' >f.c
    run -1 baretick run --code f.c --function f --arg 1
    says "#PF (page fault) at 0x"
    says "in the compiled code, in f"
}

@test "a snippet file takes the form of benches/, however it was saved" {
    run -0 baretick run --snippets "$ROOT/benches/load.S" --budget 0.002 -o own.jsonl
    run -0 baretick run load.latency --budget 0.002 -o built.jsonl
    holds own.jsonl "result(\"load.latency\").code == $(jq 'select(.name == "load.latency").code' built.jsonl)"
    { printf '\xef\xbb\xbf\r\n' && sed 's/mine\./MINE./; s/^BODY/body/; s/$/\r/' "$EXAMPLES/snippets.S"; } >'saved "here".S'
    run -0 baretick run --snippets 'saved "here".S' 'mine.[rc]*' --budget 0.002 -o r.jsonl
    holds r.jsonl 'results | map([.name, .bytes]) == [["mine.rotate", "48c1c007"], ["mine.cr3", null]]'
    while IFS='|' read -r source expected; do
        tr / '\n' <<<"$source" >f.S
        run -2 baretick run --snippets f.S
        says "$expected"
    done <<'CASES'
BENCH a/BODY/imull rax/END|f.S:3: Error
BENCH a/nop/END|END needs a BENCH and a BODY
BENCH a/BODY/nop|has no END
nop|not between BENCH and END
BENCH a/BODY/nop/END/BENCH A/BODY/nop/END|two snippets are named a
BENCH a/x: nop/BODY/jmp x/END|refers to a label outside it
BENCH a, "", needs=CPU_AXV/BODY/nop/END|undefined symbol 'CPU_AXV'
BENCH a/BODY/END|no instructions
|holds no snippet
CASES
}

@test "the kernel's own events are counted for each copy, and what cannot be counted is never zero" {
    # madvise(MADV_DONTNEED) on a page of the area at R14, and then a write to it.
    local refault='mov eax, 28; mov rdi, r14; mov esi, 4096; mov edx, 4; syscall; mov [r14], eax'
    run -0 baretick run --asm "$refault" --events page-faults,task-clock,instructions,aperf --budget 0.002 -o r.jsonl
    holds r.jsonl 'result("asm").counters | length == 4 and all(has("value") != has("reason"))'
    says "aperf (it is read with RDMSR"
    [[ $output != *"perf_event_open"* ]] || skip "perf_event_open is not permitted"
    holds r.jsonl 'result("asm").counters | .[0].value == 1 and .[1].value > 0'
}

@test "the image runs functions, snippet files and privileged code exactly, and names the counters that it lacks" {
    write_linked_c
    cat "$EXAMPLES"/{multiplies,unused,sum}.c >>linked.c
    run -0 baretick run --on qemu --icount 7 --samples 8 --asm 'mov rax, cr3' --snippets "$EXAMPLES/snippets.S" \
        --code linked.c --function ten,twenty,unused,sum,memory,third --arg 64,128 --events instructions \
        --timer lfence,rdpmc -o all.jsonl
    edit all.jsonl r.jsonl 'select(.timer != "rdpmc")'
    holds r.jsonl '[result("asm", "mine.cr3", "mine.rotate", "mine.divide", "mine.shuffle").ticks] == [128, 128, 128, 384, 128]'
    holds r.jsonl 'result("c.twenty").ticks - result("c.ten").ticks == 10 * 128 and result("c.unused").ticks == 0'
    holds r.jsonl 'result("c.memory").returned == "-100" and result("c.sum").returned == "2080"'
    holds r.jsonl 'results | map(select(.warning) | .name) == ["c.ten", "c.twenty", "c.unused"]'
    holds r.jsonl 'results | all(.counters[0] | .value == null and .reason)'
    holds all.jsonl 'results | map(select(.timer == "rdpmc")) | length == 16 and all(.status == "skipped" and .ticks == null)'
    run -0 baretick run --code linked.c --function ten,twenty,unused,sum,memory,third --arg 64 c.ten --budget 0.002 -o host.jsonl
    holds r.jsonl "result(\"c.ten\").code == $(jq 'select(.name == "c.ten").code' host.jsonl)"
}

@test "a stick carries the user's code, and its plan runs with no compiler" {
    run -0 baretick image stick.img --code "$EXAMPLES/sum.c" --function sum --arg 100 --snippets "$EXAMPLES/snippets.S"
    mtype -i stick.img@@1M ::baretick.cfg >baretick.cfg
    run -0 env PATH=/nowhere "$ROOT/build/baretick" run --plan baretick.cfg --budget 0.002 -o r.jsonl
    holds r.jsonl '(results | length == 5) and result("c.sum").returned == "5050"'
}
