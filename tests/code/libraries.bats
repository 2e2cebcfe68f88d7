#!/usr/bin/env bats
# Code with its real libraries, in C, C++ and Rust, and what it is given. `make bench` scores the timings.
load ../e2e/common

EXAMPLES=$ROOT/examples

write_users_of_libraries() {
    cat >users.c <<'C'
#include <assert.h>
#include <pthread.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
unsigned long checksum(const void *, size_t), squeeze(const void *, size_t);
static const unsigned char zeros[1000];
static _Thread_local int seven = 7;
__attribute__((constructor)) static void begin(void) { seven += sodium_init(); }
unsigned long crc(int n) { return checksum("123456789", 9); }
unsigned long squeezed(int n) { return squeeze(zeros, n); }
int blake(int n) { unsigned char out[64]; crypto_generichash(out, 64, (const void *)"abc", 3, 0, 0); return out[0] << 8 | out[1]; }
__attribute__((target_clones("avx2", "default"))) int local(int n) { return *(volatile int *)&seven * n; }
int parent(int n) { return getppid() != 0; }
long deep(int n) { volatile char a[7 << 20]; a[n] = 1; return a[n]; }
long too_deep(int n) { volatile char a[64 << 20]; a[n] = 1; return a[n]; }
static __attribute__((noinline)) size_t helper(const char *text) { return strlen(text) + 1; }
size_t crash(int n) { return 3 * helper((const char *)(long)n); }
int asserts(int n) { assert(n == 0); return n; }
static void *same(void *value) { return value; }
long thread(int n) { pthread_t t; void *out; pthread_create(&t, 0, same, (void *)(long)n); pthread_join(t, &out); return (long)out; }
C
}

@test "one stick's C, C++ and Rust return the same under Linux and with no OS, and fail in the same words" {
    write_users_of_libraries
    [[ ! -x /usr/bin/rustc ]] || export RUSTC=/usr/bin/rustc
    run -0 baretick image stick.img --code "users.c,$EXAMPLES/zlib.c,$EXAMPLES/sort.cc,$EXAMPLES/primes.rs" --link '-lz -lsodium' \
        --function crc,squeezed,blake,sort,primes,local,deep,parent,too_deep,crash,asserts,thread --setup shuffle --arg 1000 --samples 8
    mtype -i stick.img@@1M ::baretick.cfg >baretick.cfg
    run -1 baretick run --plan baretick.cfg -o host.jsonl
    run -1 baretick run --plan baretick.cfg --on qemu --firmware exit -o bare.jsonl
    for file in host.jsonl bare.jsonl; do
        # The check value of CRC-32, and the start of RFC 7693's digest of "abc".
        holds $file 'results[:7] | map(.returned) == ["3421780262", "17", "47744", "500", "168", "7000", "1"]'
        holds $file 'results[:7] | all(.status != "failed" and .setup == "shuffle" and .input == "same" and .caches == "warm")'
        holds $file 'result("c.crc").system_calls == null and result("c.primes").unanswered_calls == null'
        holds $file 'result("c.parent") | .system_calls == "getppid" or any(.notes[]; test("would go unseen"))'
        holds $file 'result("c.too_deep").reason | test("stack of 8 MiB ran out.* in too_deep")'
        holds $file 'result("c.crash").reason | test("#PF.* in _*strlen.*, called from helper.* call of crash")'
        holds $file 'result("c.asserts").reason | test("aborted, during a call of asserts")'
    done
    holds bare.jsonl "results[:7] | map(.code) == $(jq -cs 'map(select(.type == "result").code)[:7]' host.jsonl)"
    holds bare.jsonl 'result("c.parent") | .status == "skipped" and (.reason | test("cannot answer.*getppid"))'
    holds bare.jsonl 'result("c.parent").unanswered_calls == "getppid" and (result("c.asserts").reason | test("n == 0"))'
    holds bare.jsonl 'result("c.thread").reason | test("threads and processes need an OS")'
    holds host.jsonl 'result("c.thread").returned == "1000"'
}

@test "a buffer holds the same bytes in every run, and a result says what input and caches it had" {
    run -0 baretick run --code "$EXAMPLES/zlib.c" --link -lz --function checksum --bytes 16,4K --throughput --budget 0.002 -o r.jsonl
    holds r.jsonl 'results | map([.name, .params.bytes]) == [["c.checksum", 16], ["c.checksum", 4096], ["c.checksum.throughput", 16], ["c.checksum.throughput", 4096]]'
    holds r.jsonl 'results[1] | .returned == "2772514498" and (.cycles == null or (.metrics.cycles_per_byte.value * 4096 / .cycles - 1 | fabs < 1e-5))'
    cat >f.c <<'C'
static int a[256];
static long last;
void fill(void) { for (int i = 0; i < 256; i++) a[i] = 256 - i; }
__attribute__((constructor)) static void first(void) { fill(); }
long sort(void) {
    long moves = 0;
    for (int i = 1, j, x; i < 256; a[j] = x, i++)
        for (x = a[j = i]; j > 0 && a[j - 1] > x; j--, moves++)
            a[j] = a[j - 1];
    return moves;
}
void check(void) { if (a[0] != 256) __builtin_trap(); a[0] = 0; }
void differs(void *words, unsigned long bytes) { if (*(long *)words == last) __builtin_trap(); last = *(long *)words; }
char overruns(char *buffer, unsigned long bytes) { return buffer[bytes]; }
unsigned long whole(unsigned long x) { return x; }
double real(double x) { return x; }
C
    run -0 baretick run --code f.c --function sort --budget 0.002
    says "restore its input with --setup"
    run -0 baretick run --code f.c --function sort,check --setup fill --cold --budget 0.002 -o r.jsonl
    holds r.jsonl 'result("c.sort") | .returned == "32640" and .warning == null and .caches == "cold"'
    run -1 baretick run --code f.c --function differs,overruns --bytes 4K --budget 0.002 -o r.jsonl
    holds r.jsonl 'result("c.differs").input == "fresh" and (results | map(.status == "failed") == [false, true])'
    run -1 baretick run --code f.c --function differs --bytes 4K --no-fresh --budget 0.002
    says "#UD"
    run -0 baretick run --code f.c --function whole --arg 18405487871128833280 --budget 0.002
    says "returned 18405487871128833280"
    run -0 baretick run --code f.c --function real --arg 1e-40 --budget 0.002 -o r.jsonl
    holds r.jsonl 'result("c.real") | .returned == "1e-40" and .params.arg == 1e-40'
}

@test "objects, archives and assembly link, a header gives them types, and a sweep builds each value" {
    echo 'int negate(int x) { return -x; }' >r.c
    cc -O2 -c r.c && ar rcs r.a r.o
    echo 'int negate(int);' >r.h
    printf '\xef\xbb\xbfadd: lea N(%%rdi), %%rax\nret\n' >add.s
    run -0 baretick run --code r.o --function negate --arg -5 --budget 0.002
    says "returned 5"
    run -0 baretick run --code r.h,r.a,add.s --function negate,add --arg 5 --sweep N=1,2 --budget 0.002 -o r.jsonl
    holds r.jsonl 'results | map([.params.N, .returned]) == [[1, "-5"], [2, "-5"], [1, "6"], [2, "7"]]'
    for line in {1..40}; do echo "int f$line(void) { return missing$line; }"; done >bad.c
    run -2 baretick run --code bad.c --function f1
    says "missing40"
}

@test "leak finds a comparison that exits early, and never calls code constant-time" {
    run -1 baretick leak --code "$EXAMPLES/compare.c" --link -lsodium --function early_exit --bytes 512 --samples 20000 -o r.jsonl
    holds r.jsonl 'map(select(.type == "leak")) | length == 1 and (first | .name == "c.early_exit" and .verdict == "leak" and .t > 5 and .samples == 20000)'
    echo 'void ignores(void *buffer, unsigned long bytes) {}' >f.c
    run -0 baretick leak --code f.c --function ignores --bytes 8 --samples 2000
    says "no leak was found in 2000 samples"
    [[ $output != *constant* ]]
}

@test "shared libraries and their threads run under Linux, and the image refuses them" {
    local words=(--code "$EXAMPLES/opencl/saxpy.c" --link -lOpenCL --function 'unwaited,waited,device_ns' --setup idle --arg 4K)
    POCL_CACHE_DIR=$PWD/cache run -0 baretick run "${words[@]}" --samples 8 --timeout 100 -o r.jsonl
    holds r.jsonl '(results | length == 3) and (result("c.device_ns").returned | tonumber > 0)'
    run -2 baretick image stick.img "${words[@]}"
    says "needs shared libraries (libOpenCL.so.1)"
}

@test "code moves through a cache line as its alignment allows, and an unrelated allocation moves no block" {
    cat >where.cc <<'C'
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
alignas(64) static const char table[64] = {7};
void *first = malloc(6000), *volatile other = malloc(OTHER), *second = malloc(6000);
[[gnu::noinline]] static void fails(int n) { if (n) throw std::runtime_error("no"); }
static int calls;
int where(int n) {
    const char *volatile constant = table;
    if (!calls++)
        fprintf(stderr, "at %ld %ld %ld\n", (long)where % 64, (long)constant % 64, ((long)second - (long)first) & 63);
    try { fails(n); } catch (const std::exception &) { return constant[0]; }
    return 0;
}
C
    for flags in '-DOTHER=24' '-DOTHER=40 -falign-functions=32'; do
        run -0 baretick run --code where.cc --function where --arg 1..8:1 --cflags "$flags" --budget 0.02 -o r.jsonl
        holds r.jsonl 'results | all(.returned == "7")'
        for column in 2 3 4; do grep '^at ' <<<"$output" | cut -d' ' -f$column | sort -nu | xargs; done
    done >seen
    diff seen <(printf '%s\n' '0 16 32 48' 0 '0 16 32 48' '0 32' 0 '0 16 32 48')
}

leak() {
    baretick leak --samples 2000 -o r.jsonl "$@"
}

# found NAME CAUSE INSTRUCTION WHERE: the last two are patterns.
found() {
    holds r.jsonl "map(select(.type == \"leak\" and .name == \"c.$1\")) | length == 1 and (first | .verdict == \"leak\" and
        .memcheck and .cause == \"$2\" and (.instruction | test(\"$3\")) and (.where | test(\"$4\")))"
}

# Whatever the clock made of it on this CPU.
passed_memcheck() {
    holds r.jsonl "map(select(.type == \"leak\" and .name == \"c.$1\")) | length == 1 and (first | .memcheck and
        .where == null and .verdict == (if .t > 5 then \"leak\" else \"none-found\" end) and (.reason | test(\"by the clock only\")))"
}

@test "leak names the branch or the address that follows a secret, and clears their twins" {
    cat >f.c <<'C'
#include <sodium.h>
#include <string.h>
unsigned char box[256] = {7}, tag[32] = "not zeros, as no real secret is";
unsigned rounds[4][256] = {{1}};
int lookup(const unsigned char *s, size_t n) { return box[s[n - 1]]; }
int scan(const unsigned char *s, size_t n) { int r = 0; for (unsigned i = 0; i < 256; i++) r |= box[i] & ((i ^ s[0]) - 1) >> 8; return r; }
int early(const unsigned char *s, size_t n) { for (size_t i = 0; i < n; i++) if (s[i] != tag[i]) return 0; return 1; }
int library(const unsigned char *s, size_t n) { return memcmp(s, tag, n) == 0; }
int verdict(const unsigned char *s, size_t n) { return sodium_memcmp(s, tag, n) == 0; }
int poly(const unsigned char *key, size_t n) { unsigned char mac[16]; crypto_onetimeauth(mac, box, sizeof box, key); return mac[0]; }
unsigned divide(const unsigned *s, size_t n) { return s[n - 1] / rounds[0][0]; }
unsigned aes_round(const unsigned char *key, size_t n) {
    unsigned column = 0;
    for (int row = 0; row < 4; row++) column ^= rounds[row][tag[5 * row] ^ key[5 * row]];
    return column;
}
C
    run -1 leak --code f.c --link -lsodium --bytes 32 --function lookup,scan,early,library,verdict,poly,divide,aes_round
    says "depends on the secret, at f.c:5, in lookup"
    found lookup address '^movzx' '^f.c:5,'
    found early branch '^j' '^f.c:7,'
    found aes_round address 'PTR' '^f.c:14,'
    holds r.jsonl 'any(.name == "c.library" and .verdict == "leak" and (.where | test("^f.c:8, in .*memcmp")))'
    for name in scan verdict poly divide; do
        passed_memcheck $name
    done
}

@test "leak follows --args through --setup, in C++ and in Rust" {
    cat >f.cc <<'C'
#include <vector>
static std::vector<int> table(256);
static unsigned char schedule;
void expand(int rounds, const unsigned *key, double) { schedule = key[rounds] ^ 0x36; }
int encrypt(int rounds, const unsigned *, double) { return table[schedule]; }
C
    run -1 leak --code f.cc --function encrypt --setup expand --args 'n-1, u32[n], 0.5' --arg 4
    found encrypt address '^mov' '^f.cc:5,'
    cat >f.rs <<'R'
static TABLE: [u8; 256] = { let mut t = [0; 256]; t[9] = 1; t };
pub fn lookup(s: &[u8]) -> u8 { TABLE[s[0] as usize] }
R
    run -1 leak --code f.rs --function lookup --bytes 8
    found lookup address '^mov' '^f.rs:2,'
}

@test "leak clears nothing that memcheck has not run" {
    cat >f.c <<'C'
#include <valgrind/valgrind.h>
int ignores(const char *s, long n) { return 1; }
int unknown(const char *s, long n) { if (RUNNING_ON_VALGRIND) __asm__ volatile("vpxord %zmm0, %zmm0, %zmm0"); return 1; }
C
    run -0 leak --code f.c --function ignores --bytes 8
    says "no leak was found in 2000 samples"
    run -1 leak --code f.c --function unknown --bytes 8
    says "does not know one of the instructions"
    holds r.jsonl 'any(.type == "leak" and .verdict == "undecided" and .memcheck == false)'
    run -1 leak --code f.c --function ignores --bytes 8 --on qemu --accel tcg --icount 0
    says "only the timing test ran"

    mkdir bin
    ln -s "$(command -v baretick)" /usr/bin/{cc,as,ld,nm,env,readelf,objcopy} bin
    PATH=$PWD/bin leak --code f.c --function ignores --bytes 8 >out.txt && false
    tr -s ' \n' ' ' <out.txt | grep -q 'secret: it is not installed'
}
