#!/usr/bin/env bats
# The example for labs, on labgrid's own QEMU driver.
load ../e2e/common

@test "labgrid boots the image, sends it a plan and collects the records" {
    cp "$ROOT/examples/labgrid/qemu.yaml" .
    baretick image stick.img --serve
    run -0 timeout 400 "$ROOT/examples/labgrid/run_plan.py" qemu.yaml --asm 'mov rax, cr3' -o bare.jsonl
    holds bare.jsonl 'head.target == "bare" and result("asm").ticks > 0 and last.type == "end"'
}
