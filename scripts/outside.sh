#!/usr/bin/env bash
# Usage: outside.sh [clone] [install] [import]
# Runs the main job from the last commit, away from the checkout: in a clone, with the command that
# go install builds, and in a module that imports gofilter, which also builds the tutorial's filters.
# The module's git URL is turned into this folder's.
set -euo pipefail
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- clone install import
checkout=$PWD
module=$(go list -m)
commit=$(git rev-parse HEAD)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The other modules come from this machine's cache, which this commit is kept out of.
go mod download
GOPROXY=file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)
GOFLAGS="$(go env GOFLAGS) -modcacherw -trimpath"
export GOPROXY GOFLAGS GOMODCACHE=$work/modules GOPRIVATE=${module%/*} GOBIN=$work/bin
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=url.file://$checkout.insteadOf GIT_CONFIG_VALUE_0=https://$module
cd "$work"

from_clone() {
	git clone --quiet "file://$checkout" clone
	make -C clone demo
	"$checkout/scripts/check-demo.sh" clone/bin/gofilter clone/build/demo/out.mp4
}

from_install() {
	[ ! -e bin/gofilter ] || return 0
	go install "$module/cmd/gofilter@$commit"
	bin/gofilter -version | grep "^gofilter v"
	"$checkout/scripts/demo.sh" bin/gofilter demo
	"$checkout/scripts/check-demo.sh" bin/gofilter demo/out.mp4
}

# Vendoring keeps only the folders of imported packages, so it shows a C file that needs another.
from_import() {
	from_install
	mkdir application
	git -C "$checkout" show "$commit:examples/keying/main.go" >application/main.go
	go mod init -C application example.com/application
	go get -C application "$module/pipeline@$commit"
	git -C "$checkout" archive --prefix=tutorial/ "$commit:examples/mandelbrot" | tar -x -C application --exclude='go.*' --exclude='*_test.go'
	go get -C application "$(go list -C "$checkout" -m -f '{{.Path}}@{{.Version}}' github.com/spf13/pflag)"
	go mod vendor -C application
	go run -C application . ../demo/talk.mp4 ../demo/studio.png ../imported.mp4
	"$checkout/scripts/check-demo.sh" bin/gofilter imported.mp4
	go run -C application ./tutorial --graph 'fractal=64x36:d=0.1:counts=1,band_hash,palette' ../tutorial.mp4
}

for way in "$@"; do
	echo "== The main job from $way"
	"from_$way"
done
