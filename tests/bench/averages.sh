#!/usr/bin/env bash
# Functions with rare work against a plain long loop, and verdicts on code that differs only in where it lies.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
RUNS=${RUNS:-3}

cat >"$work/batch.c" <<'C'
static unsigned long state = 1, pending;
void note(void) {
    if (++pending % PERIOD == 0)
        for (long i = 0; i < 100L * PERIOD; i++)
            state = state * state + 1;
}
unsigned long seen(void) { return state; }
C
# In cycles by a chain of additions, from the best of several short loops.
cat >"$work/loop.c" <<'C'
#include <stdio.h>
#include <x86intrin.h>
void note(void);
int main(void) {
    double calls = 1e18, adds = 1e18;
    for (int round = 0; round < 300; round++) {
        unsigned long start = __rdtsc(), x = 1;
        for (int i = 0; i < 4096; i++)
            note();
        unsigned long middle = __rdtsc();
        for (int i = 0; i < 4096; i++)
            __asm__ volatile(".rept 400; add %0, %0; .endr" : "+r"(x));
        unsigned long end = __rdtsc();
        calls = middle - start < calls ? middle - start : calls;
        adds = end - middle < adds ? end - middle : adds;
    }
    printf("%f\n", 400 * calls / adds);
}
C
periods=(16 128 1024 4096)
for period in "${periods[@]}"; do
    cc -O2 -DPERIOD="$period" "$work/batch.c" "$work/loop.c" -o "$work/loop"
    "$work/loop" >"$work/truth.$period"
done

# rare_work WHEN
rare_work() {
    for period in "${periods[@]}"; do
        for ((run = 0; run < RUNS; run++)); do
            measure "$1.$period" --code "$work/batch.c" --function note --cflags -DPERIOD="$period"
        done
        target "Once in $period calls, $1: worst of $(rounded "$(of "$1.$period" 'map(.cycles)')") against $(<"$work/truth.$period"), % off" \
            "$(of "$1.$period" "map(100 * (.cycles / $(<"$work/truth.$period") - 1) | fabs) | max")" '<=' 5
    done
}

targets_heading "Rare work, in $RUNS runs"
rare_work idle
mapfile -t cpus < <(seq 0 $(($(nproc --all) - 1)))
start_busy_loops "${cpus[@]}"
rare_work busy
stop_busy_loops

# shifted FILE BYTES QUARTERS: a tight loop behind that many bytes that never run.
shifted() {
    cat >"$1" <<C
__attribute__((noinline)) static void padding(void) { __asm__ volatile(".fill $2, 1, 0x90"); }
long mix(const unsigned char *bytes, unsigned long n) {
    long sum = 0, parity = 0;
    if (n == 1) padding();
    for (unsigned long i = 0; i < n * $3 / 5; i++) sum += bytes[i], parity ^= i;
    return sum + parity;
}
C
}

shifted "$work/old.c" 1 4
for ((layout = 0; layout < 16; layout++)); do
    for quarters in 4 5; do
        shifted "$work/new.c" $((1 + 16 * layout)) $quarters
        passed=true
        "$BARETICK" versus "$work/old.c" "$work/new.c" --function mix --bytes 5000 --may-differ --fail-above 3 \
            -o "$work/run.jsonl" >/dev/null 2>&1 || passed=false
        jq -c "select(.type == \"versus\") | .passed = $passed" "$work/run.jsonl" >>"$work/layouts.$quarters"
    done
done
targets_heading "One source at 16 layouts"
target "Identical: the worst ratio, % off" "$(of layouts.4 'map(100 * (.ratio - 1) | fabs) | max')" '<=' 3
target "Identical: passed \`--fail-above 3\`" "$(of layouts.4 'map(select(.passed)) | length')" == 16
target "A quarter more work: called slower" "$(of layouts.5 'map(select(.verdict == "slower")) | length')" == 16
figure "Its ratio: least, most" "$(of layouts.5 'map(.ratio) | [min, max]')"
finish
