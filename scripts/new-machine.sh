#!/usr/bin/env bash
# Usage: new-machine.sh [demo] [dist] [test]
# Checks that each of those targets works on a new Debian 12 with only Go and make, and that the
# package from `make dist` works on another with neither. `make dist` goes on where `make demo` ended.
set -euo pipefail
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- demo dist test
if [ "$(id -u)" != 0 ]; then
	exec sudo env "PATH=$PATH" "$PWD/scripts/new-machine.sh" "$@"
fi

work=$(mktemp -d -p /var/tmp)
trap 'rm -rf --one-file-system "$work"' EXIT

/usr/sbin/debootstrap --variant=minbase --include=make bookworm "$work/base" >"$work/debootstrap.log" ||
	{ tail "$work/debootstrap.log" && exit 1; }
echo force-unsafe-io >"$work/base/etc/dpkg/dpkg.cfg.d/throwaway"

# Modules come through this machine, so the check does not depend on how it reaches a proxy.
proxy=file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)
for module in go.mod cluster/go.mod examples/*/go.mod; do
	GOPROXY=$proxy GOMODCACHE=$work/modules GOFLAGS=-modcacherw go mod download -C "$(dirname "$module")"
done

# Argument: the name of a root, which is made unless it exists.
with_go() {
	[ ! -e "$work/$1" ] || return 0
	cp -a "$work/base" "$work/$1"
	cp -aL "$(go env GOROOT)/." "$work/$1/usr/local/go"
	cp -a "$work/modules/cache/download" "$work/$1/modules"
	git archive --prefix=gofilter/ HEAD | tar -x -C "$work/$1"
}

# Arguments: the name of a root, and a command. The mounts end with the namespace.
inside() {
	# shellcheck disable=SC2016 # the inner shell expands these
	unshare --mount --pid --fork --kill-child --mount-proc="$work/$1/proc" sh -ec '
		mount -t devpts -o newinstance,ptmxmode=666 devpts "$0/dev/pts"
		mount -t tmpfs tmpfs "$0/dev/shm"
		exec chroot "$0" env -i HOME=/root PATH=/usr/local/go/bin:/usr/sbin:/usr/bin:/sbin:/bin GOPROXY=file:///modules \
			DEBIAN_FRONTEND=noninteractive sh -c "\"\$@\"; exit" init "$@"' "$work/$1" "${@:2}"
}

try_demo() {
	with_go builder
	inside builder make -C /gofilter demo
	inside builder /gofilter/scripts/check-demo.sh /gofilter/bin/gofilter /gofilter/build/demo/out.mp4
}

try_dist() {
	with_go builder
	inside builder make -C /gofilter dist
	cp -a "$work/base" "$work/user"
	cp "$work"/builder/gofilter/dist/*.deb "$work/user/gofilter.deb"
	cp scripts/{demo,check-demo}.sh "$work/user"
	inside user sh -ec '
		apt-get -qq update
		apt-get -qq install --no-install-recommends /gofilter.deb man-db bash-completion >/dev/null
		/demo.sh gofilter /tmp/demo
		/check-demo.sh gofilter /tmp/demo/out.mp4
		readlink /usr/libexec/gofilter/ffmpeg | grep -Fx ../../bin/gofilter
		test ! -e /usr/bin/ffmpeg
		PATH=/usr/libexec/gofilter ffmpeg -version >/tmp/version
		grep "^ffmpeg version " /tmp/version
		grep gofilter /tmp/version
		man gofilter | grep -e "^ *-filter_complex GRAPH"
		man gofilter-filters | grep "^ *similarity$"
		bash -ec ". /usr/share/bash-completion/bash_completion; __load_completion gofilter; complete -p gofilter"
		apt-get -qq purge gofilter >/dev/null
		test ! -e /usr/bin/gofilter
		test ! -e /usr/libexec/gofilter'
}

try_test() {
	with_go tester
	inside tester make -C /gofilter test
}

for target in "$@"; do
	echo "== make $target on a new machine"
	"try_$target"
done
