#!/usr/bin/env bash
# Checks that `make demo` and `make test` each work alone on a new Debian 12 with only Go and make.
set -euo pipefail
cd "$(dirname "$0")/.."
if [ "$(id -u)" != 0 ]; then
	exec sudo env "PATH=$PATH" "$PWD/scripts/new-machine.sh"
fi

work=$(mktemp -d -p /var/tmp)
trap 'rm -rf --one-file-system "$work"' EXIT

/usr/sbin/debootstrap --variant=minbase --include=make bookworm "$work/base" >"$work/debootstrap.log" ||
	{ tail "$work/debootstrap.log" && exit 1; }
cp -a "$(go env GOROOT)/." "$work/base/usr/local/go"
mkdir "$work/base/gofilter"
git ls-files -z | xargs -0 cp --parents --target-directory "$work/base/gofilter"

# Modules come from this machine's cache, so the check does not depend on how it reaches a proxy.
for module in go.mod examples/*/go.mod; do
	GOMODCACHE=$work/modules GOFLAGS=-modcacherw go mod download -C "$(dirname "$module")"
done
cp -a "$work/modules/cache/download" "$work/base/modules"

for target in demo test; do
	echo "== make $target on a new machine"
	cp -a "$work/base" "$work/$target"
	# The namespace takes the mount of /proc away with it.
	unshare --mount --pid --fork --mount-proc="$work/$target/proc" chroot "$work/$target" \
		env -i HOME=/root PATH=/usr/local/go/bin:/usr/sbin:/usr/bin:/sbin:/bin GOPROXY=file:///modules \
		make -C /gofilter "$target"
	rm -rf --one-file-system "${work:?}/$target"
done
