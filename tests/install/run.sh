#!/bin/sh
# Installs reproaudit from a clone of the last commit and from the given Debian package, and tests
# both copies. make distcheck tests a copy that is installed from the tarball.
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

# Install system-wide only on a CI machine. Elsewhere, extract the package to a temporary folder.
if [ -n "${CI:-}" ] && [ "$(id -u)" -eq 0 ]; then
    trap 'rm -rf "$work"; dpkg --purge reproaudit >/dev/null' EXIT
    dpkg --path-include='/usr/share/*' --install "$package" >/dev/null
    "$root/tests/install/check.sh" /usr
else
    dpkg --extract "$package" "$work/package"
    "$root/tests/install/check.sh" "$work/package/usr"
fi
