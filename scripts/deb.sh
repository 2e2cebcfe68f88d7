#!/bin/sh
# Packs a finished build for Debian and Ubuntu. Usage: deb.sh BUILD FOLDER
set -eu
umask 022

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
DESTDIR=$stage PREFIX=/usr scripts/install.sh install "$1" >/dev/null
strip "$stage/usr/bin/baretick"
gzip -9n "$stage/usr/share/man/man1/baretick.1"
cat LICENSE THIRD-PARTY.md >"$stage/usr/share/doc/baretick/copyright"

# The command is static, so it depends on nothing. docs/install.md says what each of the others is for.
mkdir "$stage/DEBIAN"
cat >"$stage/DEBIAN/control" <<CONTROL
Package: baretick
Version: $("$1/baretick" --version | cut -d ' ' -f 2)
Architecture: amd64
Maintainer: ${DEBFULLNAME:-The baretick project}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk "$stage" | cut -f 1)
Recommends: binutils, nasm, valgrind, libzydis4.0, gcc, libc6-dev, g++, mtools, xorriso, qemu-system-x86, ovmf
Suggests: rustc, sbsigntool
Section: devel
Priority: optional
Description: measure x86-64 code in cycles, under Linux or with no operating system
 Times assembly snippets and compiled functions, and writes a bootable image
 that takes the same measurements on the bare machine.
CONTROL
chmod 755 "$stage"
dpkg-deb --root-owner-group -Zgzip --build "$stage" "$2" >/dev/null
