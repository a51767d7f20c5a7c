#!/usr/bin/env bash
# Usage: client-tests.sh [GO_TEST_FLAG...]
# Runs test/clients. Those tests have no network but loopback, so all that they need is fetched first.
set -euo pipefail
cd "$(dirname "$0")/.."

mkdir -p build/clients
cp test/clients/testdata/package{,-lock}.json build/clients
(cd build/clients && npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier)
go build -C test/clients/ffmpeggo -o "$PWD/build/clients/ffmpeggo" .
go mod download

GOFILTER_LONG=1 exec go test -count=1 -timeout 30m "$@" ./test/clients
