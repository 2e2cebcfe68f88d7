#!/usr/bin/env bats
# The .deb, in a Debian that has nothing else.
load ../e2e/common

@test "the .deb, with what it recommends, runs assembly and C here and under QEMU" {
    ((EUID == 0)) || skip "needs the right to chroot"
    in_debian() { "$ROOT/tests/machines/debian.sh" trixie system "$@"; }
    in_debian true
    (cd "$ROOT" && scripts/deb.sh build "$BATS_TEST_TMPDIR/system/tmp")
    run -0 in_debian sh -c 'apt-get update -qq && apt-get install -qq --install-recommends /tmp/baretick_*_amd64.deb'
    echo 'long square(long n) { return n * n; }' >system/tmp/square.c
    run -0 in_debian baretick run --asm 'imul rax, rax' -o /tmp/host.jsonl
    holds system/tmp/host.jsonl 'result("asm").samples > 0'
    run -0 in_debian baretick run --asm 'imul rax, rax' --on qemu --icount 3 -o /tmp/bare.jsonl
    holds system/tmp/bare.jsonl 'head.target == "bare" and result("asm").ticks == 8'
    run -0 in_debian baretick run --code /tmp/square.c --function square --arg 3 --on qemu --icount 3
}
