#!/bin/bash
# Cross-compiles the kernels and their tests for 64-bit Arm, and runs them under qemu-user.
# On Debian it needs:
#
#     dpkg --add-architecture arm64 && apt-get update
#     apt-get install autoconf automake gcc-aarch64-linux-gnu libc6-dev-arm64-cross \
#         qemu-user check:arm64
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
host=aarch64-linux-gnu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The project's own probe for NEON, without those for libraries that the kernels do not use.
cat >configure.ac <<'END'
AC_INIT([drove-kernels], [0])
AC_CONFIG_HEADERS([config.h])
AC_PROG_CC
DROVE_ISA
AC_OUTPUT
END
ACLOCAL_PATH="$root/m4" autoreconf
./configure --quiet --host="$host"

"$host-gcc" -std=c11 -O2 -Wall -Wextra -Werror -ffp-contract=off -D_GNU_SOURCE -DFOR_NEON \
    -I. -I"$root/include" -I"$root/src" -I"$root/tests" \
    "$root"/src/base/{error,random}.c "$root"/src/kernels/{*,vector/*}.c \
    "$root"/src/kernels/bfloat16/{blocks,portable,trial}.c \
    "$root"/tests/support/support.c "$root"/tests/kernels/*.c \
    -static -pthread -lcheck -lsubunit -lm -o run

DROVE_SOURCE=$root qemu-aarch64 ./run
