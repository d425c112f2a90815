#!/bin/sh
# Checks kld's vector kernels against the plain kernel: natively, and then under qemu-user for the
# kernels that this processor lacks. The native part needs only a C compiler.
set -eu
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

build() {
    "$1" -std=c11 -O2 -ffp-contract=off -Wall -Wextra -Werror -Wno-psabi ${2:+"$2"} -Isrc \
        tests/unit/test_kld_kernels.c src/tensor/processor.c src/tensor/kld/kernels/partial.c \
        src/tensor/kld/kernels/kernel*.c -lm -o "$scratch/test"
}

# check HOW [EMULATOR...] runs the test, and sets $passed to the kernels that it covered.
check() {
    how=$1
    shift
    "$@" "$scratch/test" >"$scratch/log" || {
        cat "$scratch/log"
        exit 1
    }
    passed=$(awk '/^ok/ && !/SKIP/ { print $4 }' "$scratch/log" | uniq | xargs)
    echo "kernels: passed $how: $passed"
}

# emulate KERNEL ARCHITECTURE PROCESSOR
emulate() {
    case " $native " in *" $1 "*) return ;; esac
    if command -v "$2-linux-gnu-gcc" >/dev/null && command -v "qemu-$2" >/dev/null; then
        build "$2-linux-gnu-gcc" -static
        check "under qemu-$2" "qemu-$2" -cpu "$3"
        case " $passed " in *" $1 "*) ;; *) exit 1 ;; esac
    else
        echo "kernels: skipped $1: it needs $2-linux-gnu-gcc and qemu-$2"
    fi
}

build "${CC:-cc}"
check natively
native=$passed
emulate neon aarch64 cortex-a72
emulate avx2 x86_64 max
case $native in
*avx512*) ;;
*) echo "kernels: skipped avx512, which qemu cannot emulate. 'portable' tests its source in plain C" ;;
esac
