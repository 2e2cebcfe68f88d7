#!/usr/bin/env bats
# The files that the build and `baretick image` make.
load common

@test "the USB image is MBR and FAT32, with the application and the plan" {
    run -0 baretick image stick.img 'lea.*' --samples 77 --asm 'imul rax, rax'
    [[ $(od -An -tx1 -j 450 -N 1 stick.img) == " 0c" && $(od -An -tu4 -j 454 -N 4 stick.img) -eq 2048 ]]
    minfo -i stick.img@@1M | grep -q FAT32
    mtype -i stick.img@@1M ::EFI/BOOT/BOOTX64.EFI | cmp - "$ROOT/build/baretick.efi"
    [[ $(mtype -i stick.img@@1M ::baretick.cfg | grep '^[a-z]') == $'run = lea.*\nsamples = 77\nasm-hex = 480fafc0' ]]
}

@test "the command is static, and no section of the application is writable and executable" {
    [[ $(readelf --program-headers "$ROOT/build/baretick") != *INTERP* ]]
    [[ $(objdump --section-headers "$ROOT/build/baretick.efi" | grep CODE) == *"READONLY, CODE" ]]
    objcopy --set-section-flags .data=contents,alloc,load,code "$ROOT/build/baretick.efi" wx.efi
    run -1 "$ROOT/scripts/check-image.sh" "$ROOT/build/baretick.elf" wx.efi
    says "both writable and executable"
}

@test "the build fails on a relocation that start-up code cannot apply" {
    printf '.data\n.quad elsewhere\n' | as -o bad.o
    ld -shared -o bad.elf bad.o
    run -1 "$ROOT/scripts/check-image.sh" bad.elf "$ROOT/build/baretick.efi"
    says "cannot apply"
}
