#!/usr/bin/env bats
# What a function costs over a series of calls. Exact figures come from --icount; on this CPU only differences of many
# times are asserted, and tests/bench/averages.sh scores the rest.
load ../e2e/common

# Each call takes `each` passes of a loop of two instructions, and each PERIODth one `rare` more.
write_spiky() {
    cat >"$1" <<'C'
static inline void spin(long passes) { __asm__ volatile("1: dec %0; jnz 1b" : "+r"(passes)); }
static long calls, grown = 1;
static void every(long period, long rare) { if (++calls % period == 0) spin(rare); }
void in_16(void) { every(16, 16 * 100); }
void in_50(void) { every(50, 50 * 100); }
void in_1024(void) { every(1024, 1024 * 100); }
void in_4096(void) { every(4096, 4096 * 100); }
void eager(void) { spin(25); }
void nothing(void) {}
void by_a_constant(void) { every(8, calls + 1); }
void by_doubling(void) { if (++calls == grown) spin(grown *= 2); spin(20); }
C
}

@test "under --icount the figure is the count over the same calls, rare work included" {
    write_spiky spiky.c
    baretick run --code spiky.c --function in_16,in_50,in_1024,in_4096,by_a_constant,by_doubling --on qemu --icount 0 -o out.jsonl
    # The usual call takes the median, and the rare one the maximum.
    # shellcheck disable=SC2016 # These are jq's variables.
    holds out.jsonl '[results[] | select(.name | test("in_")) | (.name[5:] | tonumber) as $period | (.metrics | map_values(.value)) as $m
        | $m.calls % $period == 0 and ($m.max_ticks - $m.median_ticks - 200 * $period | fabs) < 10
          and (.ticks - $m.median_ticks - ($m.max_ticks - $m.median_ticks) / $period | fabs) < 0.001] | length == 4 and all'
    holds out.jsonl 'result("c.by_a_constant") | .warning | test("no steady cost")'
    holds out.jsonl 'result("c.by_doubling").warning == null and result("c.by_a_constant").ticks > 2 * result("c.by_doubling").ticks'
}

@test "rare work counts in the average, with or without a set-up, in a loop of calls, and at the gate" {
    write_spiky spiky.c
    baretick run --code spiky.c --function in_1024 --throughput --budget 0.01 -o out.jsonl
    baretick run --code spiky.c --function in_1024 --setup nothing --budget 0.01 -o setup.jsonl
    holds out.jsonl 'results | length == 2 and all(.cycles > 25 and .metrics.calls.value % 1024 == 0)'
    holds out.jsonl 'result("c.in_1024").metrics | .median_cycles.value < 25 and .max_cycles.value > 25000 and has("first_cycles")'
    holds setup.jsonl 'result("c.in_1024").cycles > 25'
    run -1 baretick versus spiky.c --function eager,in_1024 --fail-above 2 --on qemu --icount 0
    says "the gate failed"
}

@test "a function that works only once, sinks into subnormal numbers or ignores its size says so" {
    cat >odd.c <<'C'
static long table[4096];
long remembered(long n) { for (long i = table[n] ? n + 1 : 1; i <= n; i++) table[i] = table[i - 1] * 31 / 7 + i; return table[n]; }
static volatile float level = 1, keep = 0.75f;
void fade(void) { for (int i = 0; i < 100; i++) level *= keep; }
long digits(const unsigned char *text, unsigned long n) { unsigned long i = 0; while (i < n && text[i] - 48U < 10) i++; return i; }
long total(const unsigned char *text, unsigned long n) { long sum = 0; while (n--) sum = sum * 31 + text[n]; return sum; }
C
    run -0 baretick run --code odd.c --function remembered --arg 4000 --budget 0.01 -o first.jsonl
    says "first call"
    holds first.jsonl 'results[0] | .metrics.first_leads and .metrics.first_cycles.value > 100 * .cycles'
    baretick run --code odd.c --function fade --budget 0.01 -o fade.jsonl
    holds fade.jsonl 'results[0].warning | test("subnormal")'
    baretick run --code odd.c --function digits,total --bytes 64K --budget 0.01 -o size.jsonl
    holds size.jsonl 'result("c.digits") | .metrics.cycles_per_byte == null and (.warning | test("does not depend on the size"))'
    holds size.jsonl 'result("c.total") | .warning == null and .metrics.cycles_per_byte.low > 0'
}

@test "a snippet whose later copies cost less than its first says so" {
    # RBX passes of a loop, after which RBX is 1.
    run -0 baretick run --asm '1: imul rax, rax; dec ebx; jnz 1b; inc ebx' --init 'mov ebx, 40'
    says "less than the first"
    run -0 baretick run --asm 'imul rax, rax' --init 'mov eax, 40'
    [[ $output != *"than the first"* ]]
}
