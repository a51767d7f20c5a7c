#!/usr/bin/env bash
# Usage: compile-kernels.sh DRIVER_FOLDER LIBRARY SOURCE PTX [compiler flags]
# Compiles a CUDA source for the host, exporting every entry of its PTX to the simulated driver.
set -euo pipefail
driver=$1 library=$2 source=$3 ptx=$4
here=$(dirname "$0")
shift 4
sed -n 's/^.*\.entry \([A-Za-z0-9_]*\)(.*/EXPORT_KERNEL(\1)/p' "$ptx" |
	clang++-19 -x c++ -std=c++17 -O2 -ffp-contract=off -fno-math-errno -Wall -Wextra -fPIC -shared \
		-I "$here/include" "$@" -include "$source" -include export_kernel.h -o "$library.new" - \
		-L "$driver" -l:libcuda.so.1
mv "$library.new" "$library"
