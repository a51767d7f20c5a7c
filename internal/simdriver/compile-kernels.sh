#!/usr/bin/env bash
# Usage: compile-kernels.sh LIBRARY SOURCE PTX [compiler flags]
# Compiles a CUDA source for the host, exporting every entry of its PTX to the simulated driver.
set -euo pipefail
library=$1 source=$2 ptx=$3
here=$(dirname "$0")
shift 3
sed -n 's/^.*\.entry \([A-Za-z0-9_]*\)(.*/EXPORT_KERNEL(\1)/p' "$ptx" |
	clang++-19 -x c++ -std=c++17 -O2 -ffp-contract=off -fno-math-errno -Wall -Wextra -fPIC -shared \
		-I "$here/include" -include "$source" -include export_kernel.h "$@" -o "$library.new" - \
		-L "$here/../../build/simdriver" -l:libcuda.so.1
mv "$library.new" "$library"
