#!/bin/sh
# Copies a build to $DESTDIR$PREFIX, or removes it from there. Usage: install.sh install|uninstall BUILD
set -eu

action=$1 build=$2 PREFIX=${PREFIX-/usr/local}
# Not every shell expands the ~ of PREFIX=~/.local.
case $PREFIX in
\~ | \~/*) PREFIX=$HOME${PREFIX#\~} ;;
esac
root=${DESTDIR:-}$PREFIX

# place MODE FILE NAME
place() {
    if [ "$action" = uninstall ]; then
        rm -f -- "$root/$3"
    elif ! install -D -m "$1" -- "$2" "$root/$3"; then
        echo "Cannot install to $root. Use sudo, or choose a place of your own, such as PREFIX=~/.local" >&2
        exit 1
    fi
}

place 755 "$build/baretick" bin/baretick
place 644 "$build/baretick.1" share/man/man1/baretick.1
place 644 scripts/manual/completion.bash share/bash-completion/completions/baretick
for page in README.md LICENSE THIRD-PARTY.md docs/*.* examples/*.*; do
    place 644 "$page" "share/doc/baretick/$page"
done
# `baretick image` puts it on the stick, so one that an older release left must not stay.
if [ -e "$build/baretick.exe" ]; then
    place 755 "$build/baretick.exe" lib/baretick/baretick.exe
else
    rm -f -- "$root/lib/baretick/baretick.exe"
fi

if [ "$action" = uninstall ]; then
    rmdir -- "$root/share/doc/baretick/docs" "$root/share/doc/baretick/examples" \
        "$root/share/doc/baretick" "$root/lib/baretick" 2>/dev/null || true
    echo "Removed baretick from $root"
else
    echo "Installed $root/bin/baretick"
fi
