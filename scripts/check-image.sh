#!/bin/sh
# Fails the build on what would otherwise fail at boot, in silence. Usage: check-image.sh ELF EFI
set -eu

# GNU-EFI's start-up code applies R_X86_64_RELATIVE and skips every other kind.
if readelf --wide --relocs "$1" | grep ' R_X86_64_' | grep -v ' R_X86_64_RELATIVE '; then
    echo "$1 has a relocation that the start-up code cannot apply" >&2
    exit 1
fi
if readelf --dynamic "$1" | grep -q TEXTREL; then
    echo "$1 has a relocation in a section that is not writable" >&2
    exit 1
fi
if objdump --section-headers "$2" | grep CODE | grep -v READONLY; then
    echo "$2 has a section that is both writable and executable" >&2
    exit 1
fi

# objcopy drops a section that it was not told about, and with it perhaps relocations or data.
loaded() {
    objdump --wide --section-headers "$1" | awk '/ALLOC/ && $2 !~ /^\.(dynsym|dynstr|hash)$/ { print $2 }'
}
if [ "$(loaded "$1")" != "$(loaded "$2")" ]; then
    echo "$1 has a section that is missing from $2; give it a place in linker.ld" >&2
    exit 1
fi
