#!/bin/sh
# Runs a command in a copy of the source, with compilers whose defaults are Ubuntu's and Arch's hardening.
# Usage: hardened.sh COMMAND...
set -eu
cd "$(dirname "$0")/../.."

# Not under the source, since some tests run the compilers as another user.
work=${TMPDIR:-/tmp}/baretick-hardened-$(id -u)
[ -O "$work" ] || mkdir -m 755 "$work"
mkdir -p "$work/bin" "$work/source"
# With the PATH of now, or a launcher such as ccache would find the wrapper again.
for compiler in cc gcc g++; do
    printf '#!/bin/sh\nPATH="%s" exec %s -fstack-protector-strong -D_FORTIFY_SOURCE=3 -fcf-protection "$@"\n' \
        "$PATH" "$compiler" >"$work/bin/$compiler"
    chmod +x "$work/bin/$compiler"
done
find "$work/source" -mindepth 1 -maxdepth 1 ! -name build -exec rm -r {} +
tar --create --exclude=./build --exclude=./.git . | tar --extract --directory "$work/source"
cd "$work/source"
PATH=$work/bin:$PATH exec "$@"
