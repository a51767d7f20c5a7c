#!/usr/bin/env bash
# Usage: compile-kernels.sh DRIVER_FOLDER LIBRARY SOURCE PTX [compiler flags for SOURCE]
#        compile-kernels.sh --translate DRIVER_FOLDER LIBRARY PTX [compiler flags]
#        compile-kernels.sh --host DRIVER_FOLDER LIBRARY SOURCE PTX [compiler flags]
# Makes a library through which the simulated driver can launch the entries of a PTX module. The first
# form translates the PTX if it can, and otherwise compiles its CUDA source for the host.
set -euo pipefail
here=$(dirname "$0")

# Arguments: the driver's folder, the library, and flags. The C++ comes on standard input.
compile() {
	clang++-19 -x c++ -std=c++17 -ffp-contract=off -fno-math-errno -fPIC -fno-plt -shared -I "$here/include" "${@:3}" \
		-o "$2.new" - -L "$1" -l:libcuda.so.1
	mv "$2.new" "$2"
}

translate() {
	local code flags=(-O1 -fwrapv -fno-strict-aliasing)
	code=$("$1/ptx2cpp" translate "$3")
	# Without this flag an x86 processor calls the C library for each fused multiply-add.
	! grep -qw fma /proc/cpuinfo || flags+=(-mfma)
	compile "$1" "$2" "${flags[@]}" "${@:4}" <<<"$code"
}

host() {
	local code
	code=$("$1/ptx2cpp" export "$4")
	compile "$1" "$2" -O2 -Wall -Wextra "${@:5}" -include "$3" <<<"$code"
}

if [ "$1" = --translate ] || [ "$1" = --host ]; then
	"${1#--}" "${@:2}"
elif "$1/ptx2cpp" translate "$4" >/dev/null; then
	translate "$1" "$2" "$4"
elif [ -n "$3" ]; then
	echo "The simulator runs $3, compiled for the host, in place of that PTX. It will not detect races there." >&2
	host "$@"
else
	echo "There is no CUDA source to run in place of that PTX." >&2
	exit 1
fi
