#!/bin/sh
# Unpacks the distribution's kernel for --on qemu-linux, without installing it: that would change how this machine
# boots. Usage: fetch-kernel.sh OUT
set -eu

for kernel in /boot/vmlinuz-* /usr/lib/modules/*/vmlinuz "$1"; do
    [ ! -r "$kernel" ] || exit 0
done
if ! command -v apt-get >/dev/null; then
    echo "Please install a Linux kernel that you can read, or copy one to $1" >&2
    exit 1
fi

find_package() {
    apt-cache depends linux-image-cloud-amd64 linux-image-virtual 2>/dev/null |
        sed -n 's/.*Depends: \(linux-image-[0-9].*\)/\1/p' | head -n 1
}

download() {
    package=$(find_package)
    [ -n "$package" ] && echo "Downloading $package, to unpack its kernel as $1" &&
        (cd "$work" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$package")
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
if ! download "$1"; then
    sudo=
    [ "$(id -u)" -eq 0 ] || sudo=sudo
    echo "Updating the package lists${sudo:+ with sudo}"
    $sudo apt-get update -qq
    download "$1"
fi
dpkg-deb --fsys-tarfile "$work"/*.deb | tar -x -C "$work" --wildcards '*/vmlinuz*'
mkdir -p "$(dirname "$1")"
cp "$(find "$work" -type f -name 'vmlinuz*' | head -n 1)" "$1"
