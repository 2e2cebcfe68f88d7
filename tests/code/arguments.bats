#!/usr/bin/env bats
# How functions of any signature get their arguments, and how they are built. Only what they return is asserted.
load ../e2e/common

QUICK=(--samples 8 -o r.jsonl)

write_signatures() {
    cat >many.c <<'C'
#include <math.h>
#include <stdint.h>
#include <string.h>
enum side { LEFT = -1, RIGHT };
static double mixed(int8_t a, float b, const uint16_t *c, long d, double e, enum side f, _Bool g, size_t h, float *restrict i,
                    int j, const char *k, short l, void *m) {
    int odd = strlen(k) != h || m || (uintptr_t)c % 64 || (uintptr_t)__builtin_frame_address(0) % 16;
    for (size_t at = 0; at < h; at++)
        odd |= k[at] < ' ' || k[at] > '~' || !isnormal(i[2 * at + 1]);
    return odd ? -1 : a + b * 10 + d * 100 + e * 1e3 + f * 1e4 + g * 1e5 + j * 1e6 + l * 1e7;
}
C
}
MIXED='-3, 0.5, u16[n], n/2, 2*(n+1)/4.0, -1, 1, n, f32[2*n], n%4, char[n], 9, null'

@test "a C function gets any numbers and buffers, with values that suit them" {
    write_signatures
    run -0 baretick run --code many.c --function mixed --args "$MIXED" --arg 7,1K "${QUICK[@]}"
    holds r.jsonl 'results | map([.params.arg, .returned]) == [[7, "93094302"], [1024, "90653702"]]'
    holds r.jsonl 'results[0] | .input == "fresh" and (.cycles == null or (.metrics.cycles_per_element.value * 7 / .cycles - 1 | fabs < 1e-4))'
    echo 'double last(double a, double b, double c, double d, double e, double f, double g, double h, float i, double j) { return a + h * 10 + i * 100 + j * 1000; }' >reals.c
    run -0 baretick run --code reals.c --function last --args '1,0,0,0,0,0,0,2,3,4' --cflags -flto "${QUICK[@]}"
    holds r.jsonl 'result("c.last").returned == "4321"'
    printf 'sum: lea (%%rdi,%%rsi), %%rax\nadd %%rdx, %%rax\nret\n' >sum.s
    run -0 baretick run --code sum.s --function sum --args 'n, 2*n, 100' --arg 5 "${QUICK[@]}"
    holds r.jsonl 'result("c.sum").returned == "115"'
}

@test "a call that does not fit the function is refused, by the parameter's name" {
    while IFS='|' read -r source args words expected; do
        echo "$source" >f.c
        # shellcheck disable=SC2086 # Several words.
        run -2 baretick run --code f.c --function f ${args:+--args "$args"} $words
        says "$expected"
    done <<'CASES'
void f(char *in, long size, char *out) {}|u8[n], n|--arg 8|nothing for parameter 3 (out) of f
void f(char *in, long size) {}|u8[n], n, n|--arg 8|no parameter 3 of f
void f(char *in, long size) {}|n, n|--arg 8|parameter 1 (in) of f: it is a pointer
void f(char *in, long size) {}|u8[n], u8[n]|--arg 8|parameter 2 (size) of f: it is a number
void f(long size, int *out) {}|n, i32[n]|--arg 8,300M|parameter 2 (out) of f: a buffer of 314572800 i32
void f(float *x) {}|u32[n]|--arg 8|parameter 1 (x) of f: it points to f32, and not to u32
void f(char *in) {}|u9[8]||'u9' is not u8
void f(char *in) {}|u8[n-9]|--arg 8|parameter 1 (in) of f: a buffer of -1
void f(int x) {}|1/(n-8)|--arg 8|parameter 1 (x) of f: '1/(n-8)' has no value
void f(int x) {}|n||n has no value
long f(const int *a, unsigned long n) { return a[n - 1]; }||--bytes 1000|--args 'i32[n], n'
void f(char *p, unsigned short size) {}||--bytes 64K|parameter 2 (size) of f: it is an unsigned integer of 16 bits
void f(char *p, double size) {}||--bytes 64|--args 'char[n], 1'
__attribute__((ms_abi)) long f(char *p, long n) { return n; }||--bytes 64|calling convention
struct s { int a, b; }; void f(struct s pair) {}|1||parameter 1 (pair) of f is no number
int f(x) int x; { return x; }||--arg 1|no prototype
int f;|||f is not a function
void f(char *p) {}|u8[4]|--input f.c|parameter 1 (p) of f: its 4 bytes cannot hold
CASES
}

@test "C++ takes spans and string_views and returns strings, and Rust takes slices and strs" {
    cat >views.cc <<'C'
#include <span>
#include <string>
#include <string_view>
#include <vector>
namespace text {
std::string shout(std::string_view words, const std::span<const float> &gains, int times) noexcept {
    return std::string(words.substr(0, 5)) + std::string(gains.size() * times, '!');
}
}
struct table {
    static std::vector<short> fill(std::span<char> words, std::span<float> gains, long times) { return std::vector<short>(gains.size(), 0x4142); }
};
C
    cat >views.rs <<'RUST'
fn whisper(words: &str, gains: &mut [f32], times: u8) -> String { words[..5].to_lowercase() + &".".repeat(gains.len() * times as usize) }
unsafe fn first(words: *const u8, gains: &[f32], times: i64) -> i64 { *words as i64 * times + gains.len() as i64 }
RUST
    printf 'Hello, world' >words
    [[ ! -x /usr/bin/rustc ]] || export RUSTC=/usr/bin/rustc
    export MAKEFLAGS=--jobserver-auth=3,4 # As in a user's recipe, for which make has closed those two.
    run -0 baretick run --code views.cc,views.rs --cflags -std=c++20 --function text::shout,table::fill,whisper,first \
        --args 'char[n], f32[n/4], 2' --input words "${QUICK[@]}"
    [[ $output != *jobserver* ]]
    holds r.jsonl 'results | map(.returned) == ["\"Hello!!!!!!\"", "\"BABABA\"", "\"hello......\"", "147"]'
}

@test "Cargo builds a package with its dependencies" {
    command -v cargo >/dev/null || skip "cargo is not installed"
    mkdir -p mine/src helper/src
    printf '[package]\nname = "%s"\nversion = "0.1.0"\nedition = "2021"\n' helper >helper/Cargo.toml
    printf '[package]\nname = "%s"\nversion = "0.1.0"\nedition = "2021"\n' my-code >mine/Cargo.toml
    printf '[dependencies]\nhelper = { path = "../helper" }\n[profile.release]\nlto = true\npanic = "abort"\n' >>mine/Cargo.toml
    echo 'pub fn triple(x: usize) -> usize { 3 * x }' >helper/src/lib.rs
    echo 'pub mod sizes { pub fn count(words: &[u32]) -> usize { helper::triple(words.len()) } }' >mine/src/lib.rs
    run -0 baretick run --code mine/Cargo.toml --function sizes::count --bytes 40 "${QUICK[@]}"
    holds r.jsonl 'results[0].returned == "30"'
    [[ ! -e mine/target ]]
}

@test "libraries' functions need no wrapper, and a stick gives them the same input as Linux does" {
    printf '#include <string.h>\n#include <zlib.h>\n' >both.h
    printf 123456789 >digits
    write_signatures
    # The check value of CRC-32, and the Adler-32 of the same digits.
    run -0 baretick run --code /usr/include/zlib.h --link -lz --function crc32 --args '0, u8[n], n' --input digits "${QUICK[@]}"
    holds r.jsonl 'result("c.crc32").returned == "3421780262"'
    run -0 baretick run --code both.h --link '-lz -Wl,-rpath,/unused' --function adler32 --args '1, u8[n], n' --input digits "${QUICK[@]}" --on qemu
    holds r.jsonl 'result("c.adler32").returned == "152961502"'
    run -0 baretick run --code both.h --function strlen --args 'char[n]' --arg 0,4097 "${QUICK[@]}"
    holds r.jsonl 'results | map(.returned) == ["0", "4097"]'
    run -0 baretick run --code both.h --function memcpy --args 'u8[n], u8[n], n' --arg 100 "${QUICK[@]}"
    holds r.jsonl 'result("c.memcpy").returned == "parameter 1 + 0"'
    run -0 baretick image stick.img --code many.c --function mixed --args "$MIXED" --arg 7 --samples 8
    mtype -i stick.img@@1M ::baretick.cfg >baretick.cfg
    run -0 baretick run --plan baretick.cfg --on qemu --firmware exit -o r.jsonl
    holds r.jsonl 'result("c.mixed").returned == "93094302"'
}

@test "a plan from 0.3 gives its function the same buffer as it did then" {
    run -0 baretick run --plan "$SAMPLES/buffer-0.3.cfg" -o r.jsonl
    holds r.jsonl 'result("c.total") | .params.bytes == 16 and .returned == "2200"'
}

@test "versus races files, functions of one file, flags and compilers, each by its name" {
    echo 'long one(long n) { return n * STEP; } long two(long n) { return STEP * n; } long three(long n) { return n * STEP; }' >f.c
    while IFS='|' read -r words expected; do
        # shellcheck disable=SC2086 # Several words.
        run -0 baretick versus $words --arg 5 --budget 0.002 -o r.jsonl
        holds r.jsonl "map(select(.type == \"versus\")) | [first.old, .[].new] == $expected"
    done <<'CASES'
f.c --function one,two,three --cflags -DSTEP=3|["one", "two", "three"]
f.c ./f.c f.c --function two --cflags -DSTEP=3|["f.c", "./f.c", "f.c (3)"]
f.c --function one --cflags -DSTEP=3 --cflags -DSTEP=3u --cc cc --cc gcc|["cc -DSTEP=3", "cc -DSTEP=3u", "gcc -DSTEP=3", "gcc -DSTEP=3u"]
CASES
    run -2 baretick versus f.c --function one --arg 5 --cflags -DSTEP=3
    says "needs from 2 to 16 rivals"
    echo nop | tee a.s B.s >c.s
    run -0 baretick versus a.s B.s c.s --budget 0.002 -o r.jsonl
    holds r.jsonl 'map(select(.type == "versus")) | [first.old, .[].new] == ["a.s", "b.s", "c.s"]'
}
