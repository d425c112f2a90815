#!/bin/sh
# Installs the last commit from a clone, and a package, and checks each copy. make distcheck does the
# same for the tarball.
set -eu
package=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

git clone --quiet "file://$root" "$work/clone"
(
    cd "$work/clone"
    autoreconf --install
    ./configure --prefix="$work/prefix" CFLAGS=-O0
    make -j"$(getconf _NPROCESSORS_ONLN)" install
) >"$work/log" 2>&1 || { cat "$work/log" >&2 && exit 1; }
rm -rf "$work/clone"
"$root/tests/install/check.sh" "$work/prefix"

# Only a CI machine is ours to install on.
if [ -n "${CI:-}" ] && [ "$(id -u)" -eq 0 ]; then
    trap 'rm -rf "$work"; dpkg --purge reproaudit >/dev/null' EXIT
    dpkg --path-include='/usr/share/*' --install "$package" >/dev/null
    "$root/tests/install/check.sh" /usr
else
    dpkg --extract "$package" "$work/package"
    "$root/tests/install/check.sh" "$work/package/usr"
fi
