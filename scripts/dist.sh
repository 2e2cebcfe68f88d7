#!/usr/bin/env bash
# Gathers the files of a release, from a finished build. Usage: dist.sh BUILD OUT
set -euo pipefail
export LC_ALL=C

build=$1 out=$2
name=$("$build/baretick" --version | tr ' ' -)

# Of a clone, what git tracks, as it is now: that is what was built. Of an unpacked archive, all but the build.
sources() {
    if [[ -e .git ]]; then
        [[ -z $(git status --porcelain) ]] ||
            echo "The tree differs from its last commit. The archive has the changes, but no untracked file." >&2
        git ls-files -z | while read -rd '' file; do [[ ! -e $file ]] || printf '%s\0' "$file"; done
    else
        find . \( -path ./build -o -samefile "$build" -o -samefile "$work" \) -prune -o ! -type d -printf '%P\0'
    fi | sort -z
}

source_time() {
    if [[ -e .git ]]; then git log -1 --format=%ct; else stat -c %Y Makefile; fi
}

mkdir -p "$out"
work=$(mktemp -d "$out.XXXXXX")
trap 'rm -rf "$work"' EXIT
seconds=${SOURCE_DATE_EPOCH:-$(source_time)}
sources | tar --create --null --files-from=- --transform="s,^,$name/,S" --owner=0 --group=0 --numeric-owner \
    --mode=u+w,go-w,a+rX --mtime="@$seconds" | gzip -9n >"$work/$name.tar.gz"

install -s "$build/baretick" "$work"
install -m 644 "$build/baretick.efi" "$work/$name.efi"
install -m 644 LICENSE THIRD-PARTY.md "$work"
[[ ! -e $build/baretick.exe ]] || install "$build/baretick.exe" "$work"
# By the released command, so that the sticks carry the released programs.
"$work/baretick" image "$work/$name.img" >/dev/null
"$work/baretick" image "$work/$name.iso" >/dev/null
! command -v dpkg-deb >/dev/null || SOURCE_DATE_EPOCH=$seconds scripts/deb.sh "$build" "$work"
sums=$(cd "$work" && sha256sum -- *)
echo "$sums" >"$work/SHA256SUMS"

# Only what an earlier release left is replaced.
[[ ! -e $out/SHA256SUMS ]] || (cd "$out" && cut -c 67- SHA256SUMS | xargs -d '\n' rm -f --)
mv "$work"/* "$out"
echo "The release is in $out:"
ls "$out"
