#!/usr/bin/env bash
# Usage: make-deb.sh FOLDER
# Builds a Debian package there, for this machine's architecture and libav. VERSION overrides its version.
set -euo pipefail
destination=$(realpath -m "$1")
cd "$(dirname "$0")/.."
umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/gofilter
share=$root/usr/share

# Three commits after the tag v1.2.0, this is 1.2.0+3.gHASH, which dpkg sorts between the releases.
describe_version() {
	local tag
	if [ ! -e .git ]; then
		echo 0.0.0
	elif tag=$(git describe --tags --match 'v[0-9]*' 2>/dev/null); then
		sed -E -e 's/^v//' -e 's/-([0-9]+)-(g[0-9a-f]+)$/+\1.\2/' -e 's/-/~/g' <<<"$tag"
	else
		echo "0.0.0+$(git rev-list --count HEAD).g$(git rev-parse --short HEAD)"
	fi
}

licences() {
	local module folder
	cat scripts/debian/gpl-note
	printf '\n== gofilter\n\n' && cat LICENSE
	# Debian's Go keeps its licence with the other packages'.
	printf '\n== Go\n\n' && { cat "$(go env GOROOT)/LICENSE" 2>/dev/null || cat /usr/share/doc/golang-*-go/copyright; }
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/gofilter | sort -u |
		while read -r module folder; do
			printf '\n== %s\n\n' "$module"
			cat "$folder"/[Ll][Ii][Cc][Ee][Nn]*
		done
}

changelog() {
	printf 'gofilter (%s) unstable; urgency=medium\n\n  * Built from the source of this version.\n\n -- %s  %s\n' \
		"$version" "$(sed -n 's/^Maintainer: //p' scripts/debian/control)" "$(date -u -R -d "@$SOURCE_DATE_EPOCH")"
}

version=${VERSION:-$(describe_version)}
dpkg --validate-version "$version"
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}

go build -trimpath -buildmode=pie -o "$root/usr/bin/gofilter" \
	-ldflags "-s -X $(go list -m)/internal/cli.packageVersion=$version -extldflags=-Wl,-z,now,--as-needed" ./cmd/gofilter

# Off the PATH, the link shadows the real ffmpeg only for those who ask.
mkdir -p "$root/usr/libexec/gofilter"
ln -s ../../bin/gofilter "$root/usr/libexec/gofilter/ffmpeg"

install -D -m 644 internal/cli/completion/gofilter.bash "$share/bash-completion/completions/gofilter"
install -D -m 644 internal/cli/completion/gofilter.zsh "$share/zsh/vendor-completions/_gofilter"
install -D -m 644 internal/cli/completion/gofilter.fish "$share/fish/vendor_completions.d/gofilter.fish"
scripts/manual-pages.sh "$share/man"
mkdir -p "$share/doc/gofilter" "$root/DEBIAN"
cp -r --no-preserve=mode README.md docs "$share/doc/gofilter"
licences >"$share/doc/gofilter/copyright"
changelog | tee "$work/debian/changelog" >"$share/doc/gofilter/changelog"
gzip -9n "$share"/man/*/* "$share/doc/gofilter/changelog"

cp scripts/debian/control "$work/debian"
cd "$work"
dpkg-shlibdeps "$root/usr/bin/gofilter"
dpkg-gencontrol -P"$root"
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
mkdir -p "$destination"
dpkg-deb --root-owner-group --build "$root" "$destination"
