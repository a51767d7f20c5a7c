#!/usr/bin/env bash
# Runs the kernels' harness as other processors would, and so requires the recorded bytes of them too.
set -euo pipefail
cd "$(dirname "$0")/.."

# These builds share nothing with the others, and emulated vectors draw false warnings.
unset CGO_CFLAGS

# It may get little time for as long as the other tests run.
harness() { go test -count=1 -vet=off -timeout 30m "$@" ./internal/kernel/harness -cpu-only; }

[ "$(go env GOHOSTARCH)" = amd64 ] || exit 0
# This takes the longest, on one core, so the others run beside it.
arm64_log=$(mktemp)
trap 'wait; rm "$arm64_log"' EXIT
GOARCH=arm64 CGO_ENABLED=1 CC=aarch64-linux-gnu-gcc harness -tags noopencl -exec "qemu-aarch64 -L /usr/aarch64-linux-gnu" >"$arm64_log" 2>&1 &
arm64=$!
if ! grep -qw avx512bw /proc/cpuinfo; then
	echo "== AVX-512, emulated"
	harness -tags simde,noopencl
fi
echo "== arm64 with NEON, emulated"
status=0
wait $arm64 || status=1
cat "$arm64_log"
exit $status
