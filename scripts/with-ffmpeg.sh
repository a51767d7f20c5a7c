#!/usr/bin/env bash
# Usage: with-ffmpeg.sh PREFIX COMMAND...
# Runs a command, such as go test, with the libraries and programs of the FFmpeg installed in PREFIX.
set -euo pipefail
prefix=$(realpath "$1")
shift

# Only FFmpeg's own programs go on the PATH; the prefix may hold a compiler or a pkg-config too.
programs=$(mktemp -d)
trap 'rm -rf "$programs"' EXIT
ln -s "$prefix/bin/ffmpeg" "$prefix/bin/ffprobe" "$programs"

# Go's cache does not notice a change in pkg-config's answers, but does notice one in a package's flags. Only those
# that use libav get one, which has no effect, so that the kernels are not compiled again.
module=github.com/gofilter/gofilter
GOFLAGS="$(go env GOFLAGS) -ldflags=-extldflags=-Wl,-rpath,$prefix/lib,--allow-shlib-undefined"
for package in internal/av internal/testkit/avuser; do
	GOFLAGS+=" -gcflags=$module/$package=-D=$prefix"
done
export GOFLAGS
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig PATH=$programs:$PATH
# The prefix may have an OpenCL loader, which would look for drivers only there.
export OCL_ICD_VENDORS=/etc/OpenCL/vendors
echo "Using libavcodec $(pkg-config --modversion libavcodec) from $prefix"
"$@"
