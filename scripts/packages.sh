#!/bin/sh
# Makes sure that the packages for a job are there. Usage: packages.sh [--name-only] JOB...
# On Debian and Ubuntu it installs the missing ones, saying so first. Elsewhere it names them and fails.
# With --name-only it names them and carries on.
set -eu

# Each line: the jobs that need it, the Debian package, and a command or a header that shows it is there.
needs() {
    cat <<'TABLE'
build gcc gcc
build libc6-dev stdio.h
build binutils objcopy
build gnu-efi efi/efi.h
build libstb-dev stb/stb_sprintf.h
build libzydis-dev Zydis/Zydis.h
build libjsmn-dev jsmn.h
optional libpfm4-dev perfmon/pfmlib.h
build mtools mformat
build fonts-spleen FONTS
run qemu-system-x86 qemu-system-x86_64
run ovmf OVMF
test nasm nasm
test valgrind valgrind
test u-boot-qemu /usr/lib/u-boot/qemu-x86_64/u-boot.rom
test seabios /usr/share/seabios/bios-256k.bin
test xorriso xorriso
unit libcmocka-dev cmocka.h
test bats bats
test jq jq
test dosfstools fsck.fat
test sbsigntool sbsign
test openssl openssl
test socat socat
test procps pgrep
test chromium chromium
test man-db man
test g++ g++
test libbenchmark-dev benchmark/benchmark.h
test cmake cmake
test git git
test rustc /usr/bin/rustc
test cargo cargo
test zlib1g-dev zlib.h
test libsodium-dev sodium.h
test ocl-icd-opencl-dev /usr/lib/x86_64-linux-gnu/libOpenCL.so
test pocl-opencl-icd /etc/OpenCL/vendors/pocl.icd
lint zlib1g-dev zlib.h
lint libsodium-dev sodium.h
lint libxxhash-dev xxhash.h
lint libssl-dev openssl/sha.h
lint opencl-c-headers CL/cl.h
lint libcmocka-dev cmocka.h
lint libbenchmark-dev benchmark/benchmark.h
lint g++ g++
lint clang-format clang-format
lint clang-tidy clang-tidy
lint shellcheck shellcheck
bench g++ g++
bench libbenchmark-dev benchmark/benchmark.h
bench libbenchmark-tools /usr/share/benchmark/compare.py
bench python3-scipy /usr/lib/python3/dist-packages/scipy
bench rt-tests oslat
bench jq jq
bench valgrind valgrind
bench zlib1g-dev zlib.h
bench libsodium-dev sodium.h
bench libxxhash-dev xxhash.h
bench libssl-dev openssl/sha.h
bench socat socat
bench likwid likwid-bench
bench time /usr/bin/time
machines bochs bochs
machines bochs-term /usr/lib/x86_64-linux-gnu/bochs/plugins/libbx_term_gui.so
machines vgabios /usr/share/vgabios/vgabios.bin
machines grub-efi-amd64-bin /usr/lib/grub/x86_64-efi/chain.mod
machines grub-common grub-mkimage
machines systemd-boot-efi /usr/lib/systemd/boot/efi/systemd-bootx64.efi
machines ipxe /boot/ipxe.efi
machines e2fsprogs mke2fs
machines bsdutils script
machines python3-labgrid /usr/lib/python3/dist-packages/labgrid
machines clang clang
machines debootstrap debootstrap
fuzz clang clang
fuzz libclang-rt-dev libFuzzer
windows gcc-mingw-w64-x86-64-win32 x86_64-w64-mingw32-gcc
wine wine wine
wine wine64 WINE64
dist xorriso xorriso
TABLE
}

present() {
    case $1 in
    /*) [ -e "$1" ] ;;
    *.h) [ -e "/usr/include/$1" ] || echo "#include <$1>" | ${CC:-gcc} -E - >/dev/null 2>&1 ;;
    FONTS) for folder in ${FONTS:-/usr/share/consolefonts}; do ls "$folder"/spleen-8x16.psfu* 2>/dev/null; done | grep -q . ;;
    OVMF) [ -d /usr/share/OVMF ] || [ -d /usr/share/edk2 ] || [ -d /usr/share/edk2-ovmf ] ;;
    WINE64) [ -x /usr/lib/wine/wine64 ] || present wine64 || [ -d /usr/lib/wine/x86_64-unix ] ;;
    libFuzzer) find "$(clang --print-resource-dir 2>/dev/null || echo /nonexistent)/" -name '*fuzzer*.a' 2>/dev/null | grep -q . ;;
    *) PATH=$PATH:/usr/sbin command -v "$1" >/dev/null ;;
    esac
}

# The build does without these, so they are wanted only where they can be installed.
case " $* " in
*" build "*) ! command -v apt-get >/dev/null || set -- "$@" optional ;;
esac
missing=$(needs | while read -r job package sign; do
    case " $* " in
    *" $job "*) present "$sign" || echo "$package" ;;
    esac
done | sort -u | tr '\n' ' ')
[ -n "$missing" ] || exit 0

if [ "$1" = --name-only ]; then
    echo "These Debian packages, or your system's counterparts, seem to be missing: $missing" >&2
    exit 0
fi
if ! command -v apt-get >/dev/null; then
    echo "Please install your system's counterparts of these Debian packages: $missing" >&2
    exit 1
fi
sudo=
[ "$(id -u)" -eq 0 ] || sudo=sudo
echo "Installing missing packages${sudo:+ with sudo}: $missing"
$sudo apt-get update -qq
# shellcheck disable=SC2086 # The list is meant to be split.
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
