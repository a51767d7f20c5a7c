#!/usr/bin/env bash
# Usage: make-bundle.sh FOLDER LIBAV_PREFIX
# Gathers everything that tests a real card into a folder that needs only Linux and the card's driver.
set -euo pipefail
bundle=$(realpath -m "$1")
libav=$(realpath "$2")
cd "$(dirname "$0")/.."

device_tests=(internal/kernel/harness hwctx internal/device/opencl internal/ops internal/testkit/simdriver/translate test/acceptance)
limit_mib=40

rm -rf "$bundle"
mkdir -p "$bundle"/{bin,lib,tests}
cp scripts/run-bundle.sh "$bundle/run"
cp "$libav"/bin/{ffmpeg,ffprobe} "$(command -v xz)" "$bundle/bin"
go build -tags peers -trimpath -ldflags=-s -o "$bundle/bin/gofilter" ./cmd/gofilter
go build -trimpath -ldflags=-s -o "$bundle/tests/time-jobs" ./internal/bench/jobs

# Tests look for their data relative to their package, so the bundle repeats the repository's layout.
cp -r go.mod testdata "$bundle/tests"
for package in "${device_tests[@]}"; do
	go test -c -trimpath -ldflags=-s -o "$bundle/tests/$package/device.test" "./$package"
	[ ! -d "$package/testdata" ] || cp -r "$package/testdata" "$bundle/tests/$package"
done

# The C and C++ libraries must be the machine's own, since NVIDIA's driver depends on them too.
LD_LIBRARY_PATH=$libav/lib ldd "$bundle"/bin/{ffmpeg,ffprobe,gofilter,xz} |
	awk '$2 == "=>" && $1 !~ /^lib(c|m|mvec|dl|pthread|resolv|rt|gcc_s|stdc\+\+)\.so/ { print $3 }' | sort -u |
	xargs cp --dereference --target-directory "$bundle/lib"

# A VAAPI driver needs a libva as new as itself, so these are only for a machine that has none.
mkdir "$bundle/lib/spare"
mv "$bundle"/lib/lib{va,drm}*.so* "$bundle/lib/spare"

# The programs have much code in common, so they pack to half the size together.
tar -C "$bundle" -c tests | xz --x86 --lzma2=dict=32MiB >"$bundle/tests.tar.xz"
rm -r "$bundle/tests"

size_mib=$(du -sm "$bundle" | cut -f1)
echo "$bundle: $size_mib MiB"
if [ "$size_mib" -ge $limit_mib ]; then
	echo "The bundle must stay under $limit_mib MiB." >&2
	exit 1
fi
