#!/usr/bin/env bash
# Runs a command in a minimal Debian, in a copy of the source. Usage: debian.sh SUITE FOLDER COMMAND...
# The system is made in the folder on first use, from the Debian mirror of this system's apt. It needs root.
set -euo pipefail

suite=$1 root=$(realpath -m "$2")
shift 2
cd "$(dirname "$0")/../.."
[[ $EUID -eq 0 ]] || exec sudo tests/machines/debian.sh "$suite" "$root" "$@"

if [[ ! -d $root/source ]]; then
    # shellcheck disable=SC2016 # A field of apt's.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    # Where apt has no Debian mirror, as on Ubuntu, debootstrap takes its own.
    unshare --mount debootstrap --variant=minbase "$suite" "$root" ${mirror:+"$mirror"} >/dev/null
    echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/quick"
    printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d" # Packages start no service.
    mkdir "$root/source"
fi
cp /etc/hosts /etc/resolv.conf "$root/etc"
find "$root/source" -mindepth 1 -maxdepth 1 ! -name build -exec rm -r {} +
tar --create --exclude=./build --exclude=./.git . | tar --extract --directory "$root/source"

# The mounts belong to a namespace that ends with the command, so the folder can be deleted like any other. A process
# in a chroot may make no user namespace unless its root is the mount namespace's own, hence the move.
# shellcheck disable=SC2016 # For the inner shell.
exec unshare --mount sh -ec 'mount --bind "$0" "$0" && cd "$0"
    for folder in dev proc sys; do mount --rbind "/$folder" "$folder"; done
    mount --move . /
    exec chroot . env -i -C /source HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"' \
    "$root" "$@"
