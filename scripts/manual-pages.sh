#!/usr/bin/env bash
# Usage: manual-pages.sh FOLDER
# Writes man1/gofilter.1 and man7/gofilter-filters.7 there, from docs/.
set -euo pipefail
folder=$(realpath -m "$1")
cd "$(dirname "$0")/.."
mkdir -p "$folder"/man{1,7}

# Arguments: the page's name, its section, a summary, and the other page. Its body comes as Markdown.
page() {
	{
		printf '# NAME\n\n%s - %s\n\n' "$1" "$3"
		awk -f scripts/manual-page.awk
		printf '\n# SEE ALSO\n\n%s, ffmpeg(1), ffmpeg-filters(1), and the whole manual in /usr/share/doc/gofilter/docs.\n' "$4"
	} | lowdown -s -Tman --out-no-smarty --parse-no-super --parse-no-math --parse-no-autolink --parse-no-metadata \
		-M "title=${1^^}" -M "section=$2" -M source=gofilter -M "date=$(date -u -d "@${SOURCE_DATE_EPOCH:-$EPOCHSECONDS}" +%F)" |
		for_terminals >"$folder/man$2/$1.$2"
}

# Terminals have no font C, and groff would print a plain "-" as a hyphen that cannot be searched for or pasted.
for_terminals() {
	sed -E -e 's/…/.../g' -e 's/\\fC|\\f\(CB/\\fB/g' -e '/^\./!s/-/\\-/g' -e '/^\.TH/a .nr HY 0\n.nh\n.ad l'
}

sed -E -e '1s/.*/# SYNOPSIS/' -e 's/^## (.*)/# \U\1/' -e 's/^###/##/' docs/command.md |
	page gofilter 1 "run FFmpeg's filter graphs on CUDA and SIMD" 'gofilter-filters(7)'
for file in docs/graphs.md docs/filters/*.md; do cat "$file" && echo; done |
	page gofilter-filters 7 "graphs and native filters of gofilter" 'gofilter(1)'
