#!/usr/bin/env bats
# A release as a stranger meets it: the archive is unpacked, built and installed by a user who is not root, in paths
# with spaces, and the source is then deleted.
load common

# Not under bats' own folder, which only its owner may enter.
setup_file() {
    PLACE=$(mktemp -d "${TMPDIR:-/tmp}/baretick à l'essai.XXXXXX")
    export PLACE INSTALLED="$PLACE/my prefix"
    (cd "$ROOT" && scripts/dist.sh build "$PLACE/dist")
    mkdir "$PLACE/source" "$PLACE/elsewhere"
    tar -xzf "$PLACE"/dist/*.tar.gz -C "$PLACE/source" --strip-components=1
    [[ $EUID -ne 0 ]] || chown -R 65534:65534 "$PLACE"
    as_user make -C "$PLACE/source" install PREFIX="$INSTALLED"
    # What the build made of it stands in for baretick.exe, so that this needs no mingw-w64.
    cp "$PLACE/source/build/baretick.efi" "$PLACE/source/build/baretick.exe"
    (cd "$PLACE/source" && as_user env DESTDIR="$PLACE/staged" PREFIX=/usr scripts/install.sh install build)
    rm "$PLACE/source/build/baretick.exe"
    (cd "$PLACE/source" && as_user scripts/dist.sh build "$PLACE/dist again")
    rm -r "$PLACE/source"
}

teardown_file() {
    rm -rf "$PLACE"
}

as_user() {
    local drop=()
    [[ $EUID -ne 0 ]] || drop=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    "${drop[@]}" env -u MAKEFLAGS -u MAKELEVEL -u DESTDIR HOME="$PLACE" PATH="$INSTALLED/bin:${PATH#*:}" "$@"
}

# completes LINE: what Tab offers at the end of the line.
completes() {
    # shellcheck disable=SC2016 # For the inner shell.
    bash -c 'source "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _baretick "$1"; echo "${COMPREPLY[*]}"' \
        - "$INSTALLED/share/bash-completion/completions/baretick" baretick "$@"
}

@test "a release has images, executables, the source and their checksums" {
    cd "$PLACE/dist"
    name=$(./baretick --version | tr ' ' -)
    [[ $name =~ ^baretick-[0-9]+\.[0-9]+\.[0-9]+$ ]]
    run -0 sha256sum --check --strict SHA256SUMS
    for file in "$name".{img,iso,efi,tar.gz} baretick LICENSE THIRD-PARTY.md; do
        says "$file: OK"
    done
    [[ ! -e $ROOT/build/baretick.exe ]] || says "baretick.exe: OK"
    ! command -v dpkg-deb || dpkg-deb --contents "${name/-/_}_amd64.deb" | grep ' ./usr/bin/baretick$'
    mtype -i "$name.img@@1M" ::EFI/BOOT/BOOTX64.EFI | cmp - "$name.efi"
    run -1 grep -E "^$name/(build|\.git)(/|$)" <(tar -tzf "$name.tar.gz")
}

@test "the archive, which has no .git, makes the same archive again" {
    cmp "$PLACE"/dist/*.tar.gz "$PLACE/dist again"/*.tar.gz
}

@test "installed, it boots the image for a user who is not root, from another folder" {
    cd "$PLACE/elsewhere"
    [[ $(as_user sh -c 'id -u; command -v baretick') == [1-9]*$'\n'"$INSTALLED/bin/baretick" ]]
    run -0 as_user baretick run timer.lfence --on qemu -o r.jsonl
    holds r.jsonl 'head.target == "bare" and result("timer.lfence").samples > 0'
}

@test "DESTDIR stages under the prefix, with baretick.exe only if it was built, and uninstall takes all away" {
    [[ -x $PLACE/staged/usr/bin/baretick && -e $PLACE/staged/usr/lib/baretick/baretick.exe && ! -e $INSTALLED/lib ]]
    touch "$PLACE/staged/usr/bin/another"
    env -u MAKEFLAGS make -C "$ROOT" uninstall DESTDIR="$PLACE/staged" PREFIX=/usr
    [[ $(find "$PLACE/staged" -type f) == "$PLACE/staged/usr/bin/another" ]]
}

@test "the man page has every command and flag that --help-all has, and formats with no warning" {
    run -0 --separate-stderr env LC_ALL=C.UTF-8 MANWIDTH=80 man --warnings -l "$INSTALLED/share/man/man1/baretick.1"
    # shellcheck disable=SC2154 # bats sets it.
    [[ $stderr == "" ]]
    says "$(baretick --version)"
    for command in run versus leak nano list image show compare; do
        says "baretick $command "
        for flag in $(baretick "$command" --help-all | sed -n 's/^  \(-[a-z0-9_-]*\).*/\1/p'); do
            grep -Eq -- "^ +$flag( |$)" <<<"$output"
        done
    done
}

@test "completion offers commands, their own flags, values and benchmarks" {
    [[ $(completes co) == compare ]]
    [[ $(completes compare --f) == --fail-above && $(completes list --f) == "" ]]
    [[ $(completes run --isolation '') == "none pinned realtime" && $(completes run --on = qemu-) == qemu-linux ]]
    [[ $(completes run --timer lfence,rdtscp) == lfence,rdtscp && $(completes run --samples '') == "" ]]
    [[ $(completes run --once lea.r32.l) == lea.r32.latency && $(completes run --samples 5 "'lea.r32.l") == lea.r32.latency ]]
    [[ $(completes image lea.r32.l) == "" && $(completes image --once a.img lea.r32.l) == lea.r32.latency ]]
    [[ $(completes nano -unr) == -unroll_count && $(completes nano --is) == --isolation && $(completes nano --sa) == "" ]]
    [[ $(completes nano --ic) == --icount && $(completes nano -asm -unr) == "" ]]
    [[ $(completes run -- --sam) == "" && $(completes image a.img --sign key cert lea.r32.l) == lea.r32.latency ]]
    [[ $(completes nonsense --) == "" && $(completes run --on '') == "host qemu qemu-linux" ]]
}
