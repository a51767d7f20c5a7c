#!/usr/bin/env bash
# Tests gofilter on this machine's NVIDIA card, going on past failures, and writes one report.
set -uo pipefail

usage() {
	echo "Usage: $0 [--report FILE] [--reference FOLDER_OF_PTX] [--step-limit SECONDS] [-- BENCH_OPTIONS]" >&2
	exit 2
}

report=gofilter-report.txt
step_limit=150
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

frames=20
key_job=(-i talk.mp4 -i studio.png -filter_complex '[0:v]chromakey=0x30A038:0.09:0.04[fg];[1:v][fg]overlay')
greenscreen_job=(-i talk.mp4 -i studio.png -filter_complex '[0:v]greenscreen[fg];[1:v][fg]overlay')
screen=(-f rawvideo -pix_fmt bgra -s 1920x1080 -r 60 -i screen.raw)
screen_job=("${screen[@]}" -vf 'band_hash=drop=1,colorconv=format=nv12')
deep_job=("${screen[@]}" -vf 'colorconv=format=p010')
# The status with which a step says that it does not apply to this machine.
skipped=77

limited() { timeout "$step_limit" "$@" </dev/null; }
gofilter() { limited "$bundle/bin/gofilter" "$@"; }
ffmpeg() { limited "$bundle/bin/ffmpeg" -v error -y "$@"; }
only_checksums() { awk '!/^#/ { print $NF }'; }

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

run_device_tests() (
	cd "$(dirname "$1")" || exit
	gzip -dc "$1" >"$work/device.test" && chmod +x "$work/device.test" || exit
	if ! limited "$work/device.test" -test.v >"$work/test.log" 2>&1; then
		grep -vE '^ *(===|--- PASS)' "$work/test.log" | head -n 300
		exit 1
	fi
	grep '^---' "$work/test.log"
)

make_inputs() {
	local subject='testsrc2=s=640x480:r=30[subject];color=0x30A038:s=1920x1080:r=30[wall]'
	ffmpeg -filter_complex "$subject;[wall][subject]overlay=x=200+40*n:y=300;sine=d=1" -frames:v $frames \
		-c:v libx264 -preset veryfast -c:a aac talk.mp4 &&
		ffmpeg -f lavfi -i smptehdbars=s=1920x1080 -frames:v 1 studio.png &&
		ffmpeg -f lavfi -i testsrc2=s=1920x1080:r=15,fps=60 -frames:v $frames -pix_fmt bgra -f rawvideo screen.raw
}

# Arguments: a file of checksums, and the options of a job.
write_checksums() {
	gofilter "${@:2}" -v warning -an -c:v rawvideo -f framemd5 - | only_checksums >"$1" && [ -s "$1" ]
}

same_checksums() {
	diff "$1" "$2" && echo "$(wc -l <"$1") frames are identical"
}

compare_devices() {
	write_checksums cpu.md5 --device cpu "$@" && write_checksums cuda.md5 --device cuda "$@" &&
		same_checksums cpu.md5 cuda.md5
}

encode_on_each_device() {
	local device
	for device in cpu cuda; do
		gofilter -y -nostdin --device $device "$@" $device.mp4 &&
			ffmpeg -xerror -i $device.mp4 -f null - || return
	done
}

# Arguments: an encoder, the pixel format that it is given, and the options of a job.
encode_losslessly() {
	ffmpeg -f lavfi -i "color=s=256x256:d=0.1,format=$2" -c:v "$1" -tune lossless -f null - || return $skipped
	write_checksums cpu.md5 --device cpu "${@:3}" &&
		gofilter -y -nostdin --device cuda "${@:3}" -c:v "$1" -tune lossless lossless.mp4 &&
		ffmpeg -i lossless.mp4 -fps_mode passthrough -pix_fmt "$2" -f framemd5 - | only_checksums >decoded.md5 &&
		same_checksums cpu.md5 decoded.md5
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
	"$skipped") verdict=skipped ;;
	*) verdict=FAILED failures=$((failures + 1)) ;;
	esac
	summary+=("$(printf '%-8s %4d s  %s' $verdict $((SECONDS - start)) "$1")")
}

all_steps() {
	step "machine" describe_machine
	step "libav comes from the bundle" find_bundled_libav
	step "doctor" gofilter doctor
	while read -r binary; do
		step "tests of $(dirname "${binary#"$bundle/tests/"}")" run_device_tests "$binary"
	done < <(find "$bundle/tests" -name device.test.gz | sort)
	step "inputs for the jobs" make_inputs
	step "keying job gives the same frames on CPU and CUDA" compare_devices "${key_job[@]}"
	step "keying job encodes" encode_on_each_device "${key_job[@]}"
	step "greenscreen gives the same frames on CPU and CUDA" compare_devices "${greenscreen_job[@]}"
	step "screen job gives the same frames on CPU and CUDA" compare_devices "${screen_job[@]}"
	step "screen job encodes" encode_on_each_device "${screen_job[@]}" -c:v h264
	step "NV12 passes unchanged through h264_nvenc" encode_losslessly h264_nvenc nv12 "${screen_job[@]}"
	step "P010 passes unchanged through hevc_nvenc" encode_losslessly hevc_nvenc p010le "${deep_job[@]}"
	step "GPU benchmarks" gofilter bench --device cuda --size 1920x1080,3840x2160 --sweep "${bench_options[@]}"
	step "CPU benchmarks" gofilter bench --device cpu --size 1920x1080 "${bench_options[@]}"
	printf '\n== Summary\n'
	printf '%s\n' "${summary[@]}"
	echo "This report is in $report"
	[ $failures = 0 ]
}

all_steps | tee "$report"
