#!/usr/bin/env bats
# The stick as a user boots it: the screen, the keys, and the files that it leaves.
load common
load machine

teardown() {
    pull_the_plug
}

write_plan() {
    printf '%b' "$2" | mcopy -o -i "$1@@1M" - ::baretick.cfg
}

@test "with no serial port each boot leaves a new result, a lost run keeps what it finished, and no other disk changes" {
    baretick image stick.img timer.lfence lea.r32.latency --samples 200 --after poweroff --countdown 1
    baretick image other.img
    mdeltree -i other.img@@1M ::EFI
    cp other.img other.before
    boot_stick stick.img -serial none -drive format=raw,file=other.img
    powers_off
    # With no flash, Debian 13's OVMF keeps its own variables in a file on the first disk.
    if mdir -i other.img@@1M ::NvVars &>/dev/null; then
        mkdir after before
        mcopy -s -i other.img@@1M '::*' after
        mcopy -s -i other.before@@1M '::*' before
        diff -r --exclude NvVars before after
    else
        cmp other.img other.before
    fi
    fetch stick.img run-0001.jsonl run-0001.txt
    holds run-0001.jsonl '(results | map(.samples)) == [200, 200] and last.type == "end" and head.system.serial == null'
    baretick show --verbose run-0001.jsonl | diff - run-0001.txt
    mv run-0001.jsonl first.jsonl

    write_plan stick.img 'run = timer.lfence lea.r32.latency noise.gaps\nduration = 1000\nfirmware = keep\ncountdown = 0\n'
    boot_stick stick.img -serial none
    await shows '3 of 3: noise.gaps'
    grep -q '^  lea.r32.latency  *lfence' screen.txt
    [[ $(head -3 screen.txt) == *'QEMU TCG'*'core emulated; TSC '*'results/run-0002.jsonl'* ]]
    pull_the_plug
    sound_volume stick.img
    fetch stick.img run-0001.jsonl run-0002.jsonl
    cmp run-0001.jsonl first.jsonl
    holds run-0002.jsonl '(results | map(.name)) == ["timer.lfence", "lea.r32.latency"]'
    run -1 baretick show run-0002.jsonl
    says "cut short"
}

press() {
    for key in "$@"; do
        monitor "sendkey $key"
    done
}

@test "a USB keyboard drives the menu, pages through the report, runs it again and powers off" {
    baretick image stick.img imul.r32.latency --samples 200 --countdown 200 --timer all
    boot_stick stick.img -serial file:s.log -machine i8042=off -device usb-kbd -vga none -device VGA,xres=800,yres=600
    await shows 'Any key opens the menu'
    press spc
    await shows 'Choose the benchmarks: 1 of'
    press n ret
    await shows 'Nothing is marked'
    local downs
    downs=$(baretick list | awk -F '[. ]' '!seen[$1]++ { if ($1 == "lea") print n; n++ }')
    for ((i = 0; i < downs; i++)); do press down; done
    press spc right down spc
    await shows '[-] lea.* 3 of 4 [ ] lea.r32.latency'
    press ret
    await shows 'Saved on the stick as results/run-0001.jsonl'
    grep -q '^Done: ' screen.txt
    press home
    await shows 'on bare metal, with no OS'
    run -1 grep '^Done: ' screen.txt
    press r
    await shows 'Saved on the stick as results/run-0002.jsonl'
    press p
    powers_off
    fetch stick.img run-0001.jsonl run-0002.jsonl
    for file in run-000?.jsonl; do
        holds "$file" 'results | map(.name) | unique == ["lea.r64.latency", "lea.three-part.latency", "lea.throughput"]'
    done
    # OVMF mirrors its console on the serial port.
    [[ $(grep -c '^Done: ' s.log) -eq 2 && $(grep -c 'Press a key within' s.log) -eq 1 ]]
}

@test "a plan as Notepad saves it finds COM2, and a 4K screen shows the report after the firmware has gone" {
    baretick image stick.img
    write_plan stick.img '\xef\xbb\xbf  RUN = Timer.LFENCE \r\n\r\nSamples=42\r\nCountDown =\t0'
    boot_stick stick.img -serial none -chardev file,id=two,path=s.log -device isa-serial,chardev=two,index=1 \
        -vga none -device VGA,xres=3840,yres=2160,xmax=3840,ymax=2160,refresh_rate=30000,vgamem_mb=64
    await shows 'Done: 1 ok'
    [[ $(head -2 screen.ppm | tail -1) == '3840 2160' && $(wc -l <screen.txt) -eq $((3 + 3 * 63 + 1)) ]]
    await sent '"type":"end"'
    baretick show --verbose s.log -o r.jsonl | diff -B - <(sed '1,3d; $d' screen.txt | sed 's/ *$//')
    holds r.jsonl 'head.system.serial == "0x2f8" and head.settings.firmware == "exit" and (results | map(.samples)) == [42]'
    pull_the_plug
    run -1 mdir -i stick.img@@1M ::results
}

@test "results wait in memory while the serial line stalls, and the screen says so" {
    baretick image stick.img --asm '.rept N; nop; .endr' --sweep N=1..100:1 --once --samples 10 --firmware exit \
        --after poweroff --countdown 0
    mkfifo line.in line.out
    boot_stick stick.img -serial pipe:line
    await shows 'Waiting for the serial line'
    shows 'NOT all sent'
    cat line.out >s.log
    powers_off
    run -0 baretick show s.log -o r.jsonl
    holds r.jsonl 'results | length == 100'
}

@test "a mistake stays on an 800x600 screen with its line and the nearest word" {
    baretick image stick.img
    write_plan stick.img 'run = lea.*\nfirmware = kepp\n'
    boot_stick stick.img -serial file:s.log -vga none -device VGA,xres=800,yres=600
    await shows 'Nothing was measured'
    sleep 1
    shows "baretick.cfg: line 2: firmware must be exit|keep, not 'kepp'; the nearest is 'keep'"
    [[ $(head -2 screen.ppm | tail -1) == '800 600' ]]
    run -1 baretick show s.log
    says "baretick.cfg: line 2"
}

@test "a full stick gets a message on a display with no framebuffer, and the run goes on" {
    baretick image stick.img 'timer.[lmr]*' --samples 2000 --countdown 0
    local free
    free=$(mdir -i stick.img@@1M :: | sed -n 's/ bytes free//p' | tr -d ' ')
    head -c $((free - 7 * 1024)) /dev/zero | mcopy -i stick.img@@1M - ::filler
    boot_stick stick.img -serial file:s.log -vga none -device virtio-gpu-pci
    await shows 'Not saved: the stick is full; results/run-0001.jsonl holds what came before.'
    pull_the_plug
    baretick show s.log -o all.jsonl
    fetch stick.img run-0001.jsonl
    cmp -n "$(stat -c %s run-0001.jsonl)" run-0001.jsonl all.jsonl
    holds run-0001.jsonl 'head.type == "run" and last.type != "end"'
    sound_volume stick.img
}

@test "the ISO boots as a CD, which is write-protected, and as a stick with no serial port and no display" {
    baretick image cd.iso timer.lfence --samples 50 --after poweroff --countdown 0
    power_on -cdrom cd.iso -serial file:s.log
    powers_off
    sent 'Not saved: the stick is write-protected.'
    baretick show s.log
    boot_stick cd.iso -serial none -vga none
    powers_off
    local start
    start=$(xorriso -indev cd.iso -report_system_area plain 2>/dev/null | awk '/^GPT start and size *: *2 / { print $7 }')
    mcopy -i "cd.iso@@$((start * 512))" ::results/run-0001.jsonl .
    holds run-0001.jsonl 'results[0].samples == 50 and last.ok == 1'
}

@test "the bare application boots from the network, and after = reboot boots again" {
    mkdir tftp
    cp "$ROOT/build/baretick.efi" tftp
    power_on -serial file:s.log -netdev user,id=net,restrict=on,tftp=tftp,bootfile=baretick.efi \
        -device virtio-net-pci,netdev=net,bootindex=0,romfile=
    await sent '"type":"end"'
    pull_the_plug
    run -0 baretick show s.log
    rm s.log
    baretick image stick.img timer.lfence --after reboot --countdown 0
    boot_stick stick.img -serial file:s.log
    await sent 'results/run-0002.jsonl'
}

@test "the UEFI shell passes its words as options, over the plan on the volume" {
    baretick image stick.img lea.throughput --samples 33 --countdown 0
    mmove -i stick.img@@1M ::EFI/BOOT/BOOTX64.EFI ::baretick.efi
    printf 'fs0:\\baretick.efi timer.lfence after=poweroff\r\n' | mcopy -i stick.img@@1M - ::startup.nsh
    boot_stick stick.img -serial none
    powers_off
    fetch stick.img run-0001.jsonl
    holds run-0001.jsonl 'results | map([.name, .samples]) == [["timer.lfence", 33]]'
}

@test "with Secure Boot on, the signed image runs and the unsigned one is reported as refused" {
    local keys=/usr/share/ovmf/PkKek-1-snakeoil
    ovmf_file OVMF_CODE_4M.secboot.fd
    ovmf_file OVMF_VARS_4M.snakeoil.fd
    local secure=(run --on qemu timer.lfence --ovmf OVMF_CODE_4M.secboot.fd --ovmf-vars OVMF_VARS_4M.snakeoil.fd --
        -machine smm=on -global 'driver=cfi.pflash01,property=secure,value=on')
    run -1 baretick "${secure[@]}"
    says "the firmware refused the image"
    openssl rsa -in $keys.key -passin pass:snakeoil -out 'my key.pem' # Debian's published key for tests.
    baretick image signed.img lea.throughput --countdown 0 --sign 'my key.pem' $keys.pem
    run -0 baretick "${secure[@]}" -drive if=none,id=signed,format=raw,file=signed.img \
        -device usb-storage,drive=signed,bootindex=0
    says "lea.throughput lfence"
}

symbol() {
    echo "0x$(nm "$ROOT/build/baretick.elf" | awk -v name="$1" '$3 == name { print $1 }')"
}

# Leaves the address of a symbol of the image in RAX, going by the first gate of the IDT.
find_symbol() {
    echo "sidt [r14]; mov rbx, [r14 + 2]; mov eax, [rbx + 8]; shl rax, 16; mov ax, [rbx + 6]; shl rax, 16;" \
        "mov ax, [rbx]; add rax, $(($(symbol "$1") - $(symbol trap_stubs)))"
}

@test "a fault in baretick itself leaves a dump on the screen and no reset, on our tables or the firmware's" {
    baretick image stick.img --asm "$(find_symbol job_heartbeat); mov dr0, rax; mov eax, 1; mov dr7, rax" \
        --countdown 0 --after reboot
    boot_stick stick.img -serial file:s.log
    await shows "Image offsets on the stack: 0x"
    shows "#DB (debug trap) in baretick itself, at image offset $(printf '0x%x' "$(symbol job_heartbeat)"). rip="
    pull_the_plug
    sound_volume stick.img
    [[ $(grep -c '"type":"run"' s.log) -eq 1 ]]

    # The second word of `firmware` points at the system table.
    baretick image stick.img --asm "$(find_symbol firmware); bts qword ptr [rax + 8], 63" --countdown 0 --after reboot
    boot_stick stick.img -serial none
    await shows "#GP (general protection fault) in baretick itself"
}
