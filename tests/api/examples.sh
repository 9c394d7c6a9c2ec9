#!/bin/bash
# Builds docs/examples against an installed copy, through pkg-config alone, and checks each result.
set -euxo pipefail

examples=$DROVE_SOURCE/docs/examples
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

installed() {
    find "$scratch/root" -name "$1" -type f | grep .
}

MAKEFLAGS='' make -C "$DROVE_BUILD" --silent install DESTDIR="$scratch/root"
installed drove.1
drove=$(installed drove)
LD_LIBRARY_PATH=$(dirname "$(installed libdrove.a)")
include=$(dirname "$(installed drove.h)")
export LD_LIBRARY_PATH

read -ra flags <<<"$(PKG_CONFIG_PATH=$LD_LIBRARY_PATH/pkgconfig:${PKG_CONFIG_PATH-} pkg-config \
    --define-variable=libdir="$LD_LIBRARY_PATH" --define-variable=includedir="$include" \
    --static --cflags --libs drove)"

# The library's own compiler and flags, since a sanitizer's runtime has to match.
read -ra c_compiler <<<"$DROVE_CC -Wall -Wextra -Wpedantic -Werror"
cxx_compiler=("${c_compiler[@]}")
cxx_compiler[0]=$(sed -E 's/clang([^/]*)$/clang++\1/; s/gcc([^/]*)$/g++\1/; s/cc$/c++/' \
    <<<"${c_compiler[0]}")

for name in arrays poisson serve threads; do
    "${c_compiler[@]}" -std=c11 -pthread -o $name "$examples/$name.c" "${flags[@]}"
done
"${cxx_compiler[@]}" -std=c++14 -o steering "$examples/steering.cpp" "${flags[@]}"

./arrays | grep -E '^chance of passing 0\.[89]'

for mode in sync hogwild; do
    ./poisson $mode | awk '{ print } ($2 - $4) ^ 2 < 0.03 ^ 2 { near++ } END { exit near != 3 }'
done

"$drove" generate sparse --rows 300 --features 40 --nonzeros 5 --classes 3 -o classes.svm
"$drove" generate sparse --rows 300 --features 40 --nonzeros 5 --classes 0 -o values.svm
./steering classes.svm model.drove >rates
diff <(cut -d, -f1 rates) <(printf 'rate %s\n' 0.4 0.2 0.1 0.05 0.025)

./threads model.drove >answers
printf '0 %s:1\n' {1..8} | "$drove" predict model.drove - | diff - answers

"$drove" generate sparse --rows 300 --features 40 --nonzeros 5 --classes 2 -o two.svm
"$drove" train two.svm -o two.drove --quiet
cut -d ' ' -f 2- two.svm | ./serve two.drove >chances
"$drove" predict two.drove two.svm --probabilities | cut -d ' ' -f 2 | diff - chances

# Debian's NumPy belongs to Debian's Python, which need not be first on PATH.
same_scores() {
    PATH=/usr/bin:$PATH python3 "$examples/scores.py" model.drove "$1" | tr ' ' '\n' >python
    "$drove" predict model.drove "$@" | tr ' ' '\n' | paste - python |
        awk 'NF != 2 || ($1 - $2) ^ 2 > 1e-8 { wrong++ } END { exit wrong > 0 || NR < 300 }'
}

same_scores classes.svm --scores
"$drove" train values.svm -o model.drove --model mlp --hidden 8,4 --scale maxabs --epochs 3 --quiet
same_scores values.svm
