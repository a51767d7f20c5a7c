#!/usr/bin/env bash
# Tests gofilter on this machine's GPUs, through CUDA, OpenCL and VAAPI, going on past failures, and writes one report.
set -uo pipefail

usage() {
	echo "Usage: $0 [--report FILE] [--reference FOLDER_OF_PTX] [--step-limit SECONDS] [-- BENCH_OPTIONS]" >&2
	exit 2
}

report=gofilter-report.txt
step_limit=240
bench_options=()
while [ $# -gt 0 ] && [ "$1" != -- ]; do
	[ $# -ge 2 ] || usage
	case $1 in
	--report) report=$2 ;;
	--reference) bench_options=(--reference "$(realpath -m "$2")") ;;
	--step-limit) step_limit=$2 ;;
	*) usage ;;
	esac
	shift 2
done
bench_options+=("${@:2}")

bundle=$(dirname "$(realpath "$0")")
report=$(realpath -m "$report")
: >"$report" || exit 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
export LD_LIBRARY_PATH=$bundle/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} GOFILTER_TEST_GPU=real
! ldd "$bundle/bin/gofilter" | grep -q 'not found' || LD_LIBRARY_PATH+=:$bundle/lib/spare

# The bundle's libav lacks the decoders for third-party footage.
unset GOFILTER_SHARED
export PATH=$bundle/bin:$PATH GOFILTER_TEST_COMMAND=$bundle/bin/gofilter

limited() { timeout "$step_limit" "$@" </dev/null; }

# Arguments: a pattern for a line of the doctor's.
doctor_finds() { grep -qE "$1" "$work/doctor.txt"; }

run_doctor() { limited gofilter doctor | tee doctor.txt && doctor_finds '^GPU 0|--device (opencl|vaapi):'; }

describe_machine() {
	date -u
	uname -srm
	grep -m1 'model name' /proc/cpuinfo
	echo "$(nproc) threads"
	nvidia-smi --query-gpu=name,driver_version,memory.total --format=csv 2>/dev/null || echo "no nvidia-smi"
}

find_bundled_libav() {
	ldd "$bundle/bin/gofilter" | grep -E 'lib(av|sw)' | tee libraries.txt &&
		! grep -qvF "$bundle/lib/" libraries.txt
}

unpack_tests() { xz -dc "$bundle/tests.tar.xz" | tar -x --no-same-owner; }

# Arguments: a program, and its options.
run_device_tests() (
	cd "$(dirname "$1")" || exit
	if ! limited ./device.test -test.v "${@:2}" >"$work/test.log" 2>&1; then
		grep -vE '^ *(===|--- PASS)' "$work/test.log" | head -n 300
		exit 1
	fi
	# A test that is skipped says why on the line before its verdict.
	grep -E '^---|^ +--- SKIP|^ +\w+\.go:[0-9]+: ' "$work/test.log"
)

# The tests of whole jobs have failed if NVENC is there and does not work.
time_jobs() {
	local options=(--frames 900)
	doctor_finds 'h264_nvenc +works' || options+=(--nvenc=false)
	! doctor_finds 'Simulated GPU' || options+=(--excuse-peers --size 320x180 --frames 30 --rounds 1)
	limited tests/time-jobs --device cuda --gofilter gofilter "${options[@]}"
}

summary=()
failures=0

# Arguments: a title, and a command.
step() {
	local start=$SECONDS verdict
	printf '\n== %s\n' "$1"
	"${@:2}" 2>&1
	case $? in
	0) verdict=passed ;;
	*) verdict=FAILED failures=$((failures + 1)) ;;
	esac
	summary+=("$(printf '%-8s %4d s  %s' $verdict $((SECONDS - start)) "$1")")
}

cuda_steps() {
	local binary options
	while read -r binary; do
		# These write their PTX as they run, and outside a checkout nothing can translate it for the simulator.
		[[ $binary == */translate/* ]] && doctor_finds 'Simulated GPU' && continue
		[[ $binary == */opencl/* ]] && continue
		options=(-test.skip 'OnOpenCL|OnVAAPI')
		[[ $binary != */harness/* ]] || options=(-gpu cuda)
		step "tests of $(dirname "${binary#tests/}")" run_device_tests "$binary" "${options[@]}"
	done < <(find tests -name device.test | sort)
	step "compiling, and GPU benchmarks" limited env CUDA_CACHE_DISABLE=1 \
		gofilter bench --device cuda --size 1920x1080,3840x2160 --sweep "${bench_options[@]}"
	step "whole jobs beside FFmpeg" time_jobs
}

opencl_steps() {
	local options=(--frames 900)
	doctor_finds 'It is not a GPU' && ! doctor_finds '^OpenCL 1' && options=(--size 320x180 --frames 30 --rounds 1)
	step "OpenCL: the kernels" run_device_tests tests/internal/kernel/harness/device.test -gpu opencl
	step "OpenCL: memory and arithmetic" run_device_tests tests/internal/device/opencl/device.test
	step "OpenCL: whole jobs" run_device_tests tests/test/acceptance/device.test -test.run OnOpenCL
	step "OpenCL beside the CPU" limited tests/time-jobs --device opencl --gofilter gofilter "${options[@]}"
}

vaapi_steps() {
	step "VAAPI: whole jobs" run_device_tests tests/test/acceptance/device.test -test.run OnVAAPI
	step "VAAPI beside FFmpeg" limited tests/time-jobs --gofilter gofilter --frames 900 \
		--device "$(grep -om1 'vaapi:.*' doctor.txt)"
}

all_steps() {
	step "machine" describe_machine
	step "libav comes from the bundle" find_bundled_libav
	step "doctor finds a GPU" run_doctor
	step "unpacking the tests" unpack_tests
	! doctor_finds '^GPU 0' || cuda_steps
	! doctor_finds '^OpenCL 0' || opencl_steps
	! doctor_finds 'device vaapi:' || vaapi_steps
	step "CPU benchmarks" limited gofilter bench --device cpu --size 1920x1080 "${bench_options[@]}"
	printf '\n== Summary\n'
	printf '%s\n' "${summary[@]}"
	echo "This report is in $report"
	[ $failures = 0 ]
}

all_steps | tee "$report"
